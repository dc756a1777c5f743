"""`compare`: expected losses against enumeration, and differences from the reference order."""

import itertools

import numpy as np
import pytest

import pyrank as pr


@pytest.mark.parametrize("loss", [pr.Loss(1, 1), pr.Loss(2, 0.5), pr.Loss.top(2)], ids=repr)
@pytest.mark.parametrize("seed", range(6))
def test_compare_assigns_each_rule_minimum_risk_of_its_orders(loss, seed):
    rng = np.random.default_rng(seed)
    profile = pr.Profile.from_ranks(rng.random((2, 5)).argsort() + 1)
    posterior = pr.Posterior.from_draws(rng.normal(rng.random(5), size=(200, 5)))
    candidates = np.array(list(itertools.permutations(range(1, 6))))
    risks = np.array([posterior.expected_loss(ranks, loss) for ranks in candidates])
    is_ahead = candidates[:, :, None] < candidates[:, None]
    disagreements = (is_ahead * profile.pair_counts.T).sum(axis=(1, 2))
    is_kemeny_order = disagreements == disagreements.min()
    rank_sums = profile.ranks.sum(axis=0)
    is_borda_order = is_ahead[:, rank_sums[:, None] < rank_sums].all(axis=1)
    expected = np.array([risks.min(), risks[is_kemeny_order].min(), risks[is_borda_order].min()])

    comparison = pr.compare(profile, ["kemeny", "borda"], loss=loss, posterior=posterior)
    assert comparison["rule"] == ["optimal", "kemeny", "borda"]
    assert comparison["expected_loss"] == pytest.approx(expected)
    assert comparison["extra_percent"] == pytest.approx(100 * (expected / risks.min() - 1))
    assert min(comparison["extra_loss"]) == 0


def test_compare_finds_minimum_risk_optimum_when_optima_number_a_billion():
    first_ballot = np.arange(1, 61)
    second_ballot = first_ballot.reshape(-1, 2)[:, ::-1].ravel()  # swaps 30 adjacent pairs
    true_ranks = np.where(np.arange(60) % 6 < 2, first_ballot, second_ballot)
    profile = pr.Profile.from_ranks([first_ballot, second_ballot])
    posterior = pr.Posterior(None, [[true_ranks]])
    comparison = pr.compare(profile, "kemeny", loss=pr.Loss(2, 1), posterior=posterior)
    assert list(comparison.rankings["kemeny"].ranks) == list(true_ranks)


def test_compare_omits_extra_percent_when_minimum_risk_is_zero():
    posterior = pr.Posterior.from_draws([[3, 2, 1]] * 10)
    _, borda_row = pr.compare(pr.Profile.from_ranks([[2, 1, 3]]), "borda", posterior=posterior)
    assert borda_row["extra_loss"] == 3
    assert borda_row["extra_percent"] is None


def test_compare_uses_first_rule_as_reference_when_fit_is_skipped():
    rules = {"a": "borda", "b": lambda _: [2, 1, 3, 6, 4, 5], "c": lambda _: [1] * 6}
    comparison = pr.compare(pr.Profile.from_ranks([range(1, 7)]), rules, fit=False)
    assert comparison.optimal is None
    assert comparison.rows[1:] == [
        {"rule": "b", "pairs_reversed": 3, "parts_at": "1–2, 4–6"},
        {"rule": "c", "pairs_reversed": 0, "parts_at": ""},
    ]
    assert comparison.places()["b"] == [2, 1, 3, 6, 4, 5]


@pytest.mark.parametrize("ranks", [[[1]], [[1, 1, 1]], [[1, 2, np.nan], [2, 1, np.nan]]])
def test_compare_includes_every_rule_when_ballots_are_degenerate(ranks):
    comparison = pr.compare(pr.Profile.from_ranks(ranks, unranked="unseen"), model="mallows")
    assert comparison["rule"] == ["optimal", *list(pr.rules.RULES)[:10]]
    assert min(comparison["extra_loss"]) == 0


def test_compare_marks_ranking_unproved_when_search_times_out():
    profile = pr.Profile.from_ranks(np.random.default_rng(0).random((5, 150)).argsort() + 1)
    ranking = pr.compare(profile, "kemeny", fit=False, time_limit=0.05).rankings["kemeny"]
    assert ranking.optimal is False
    assert ranking.bound < ranking.value
