"""The first side's advantage, covariates, weights and soft outcomes in the utility family."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, log_expit, logsumexp

import pyrank as pr


def build_games(firsts, seconds, outcomes, **options):
    pairs = list(zip(firsts, seconds, strict=True))
    return pr.Comparisons.from_pairs(pairs, outcomes=outcomes, first=[True] * len(pairs), **options)


def get_note_codes(result):
    return [getattr(note, "code", None) for note in result.notes]


def test_pair_posterior_matches_importance_sampling():
    rng = np.random.default_rng(0)
    firsts = rng.integers(3, size=14)
    seconds = (firsts + rng.integers(1, 3, size=14)) % 3
    lengths = 40.0 * (firsts - seconds) + rng.normal(0, 30, 14)
    outcomes = rng.choice([0, 0.3, 0.5, 0.9, 1, 1], 14)
    weights = rng.uniform(0.2, 1.5, 14)
    games = build_games(firsts, seconds, outcomes, weights=weights, covariates={"length": lengths})
    posterior = pr.fit(games, rng=0)

    size = 200_000
    merits = rng.exponential(2, (size, 1)) * rng.normal(size=(size, 3))
    effects = rng.normal(0, 2, (size, 2)) / [1, np.sqrt(np.average(lengths**2, weights=weights))]
    log_odds = merits[:, firsts] - merits[:, seconds] + effects[:, :1] + effects[:, 1:] * lengths
    samples = np.c_[merits - merits.mean(axis=1, keepdims=True), effects]
    draws = np.concatenate([posterior.params["merit"], posterior.params["effects"]], axis=2)

    def compute_error(shares, row_weights):
        terms = shares * log_expit(log_odds) + (1 - shares) * log_expit(-log_odds)
        means = np.average(samples, axis=0, weights=np.exp(terms @ row_weights))
        return (abs(draws.mean(axis=(0, 1)) - means) / draws.std(axis=(0, 1))).max()

    assert posterior.settings["effects"] == ["first_side", "length"]
    assert compute_error(outcomes, weights) < 0.12
    assert compute_error(outcomes.round(), weights) > 0.2
    assert compute_error(outcomes, np.ones(14)) > 0.2


@pytest.mark.parametrize(
    ("x_first_counts", "y_first_counts"), [((630, 270), (70, 30)), ((16, 0), (4, 0))]
)
def test_rank_reports_close_call_when_first_side_explains_wins(x_first_counts, y_first_counts):
    counts = [*x_first_counts, *y_first_counts]
    result = pr.rank(build_games("xxyy", "yyxx", [1, 0, 1, 0], counts=counts), rng=0)
    assert 0.1 < result.pairwise()[0, 1] < 0.9
    assert np.quantile(result.posterior.params["effects"], 0.05) > 0.5


def test_rank_adds_note_when_baseline_is_always_first():
    games = build_games(["base"] * 4, "aabb", [1, 0, 1, 0], counts=[10, 30, 30, 10])
    result = pr.rank(games, rng=0)
    assert result.order == ["a", "base", "b"]
    assert "effects" not in result.posterior.params
    assert (
        "'base' is always" in result.notes[get_note_codes(result).index("unidentified_first_side")]
    )


def test_rank_ties_items_only_when_sides_are_symmetric():
    balanced = build_games("xxyy", "yyxx", [1, 0, 1, 0], counts=[30, 10, 30, 10])
    assert pr.rank(balanced, rng=0).ranking.ranks.tolist() == [1, 1]
    equal_wins = build_games("xxyy", "yyxx", [1, 0, 1, 0], counts=[50, 30, 20, 0])
    assert pr.rank(equal_wins, rng=0).ranking.ranks.tolist() == [2, 1]


def test_fit_is_invariant_to_row_order_and_covariate_unit():
    rng = np.random.default_rng(1)
    firsts = rng.integers(4, size=40)
    seconds = (firsts + rng.integers(1, 4, size=40)) % 4
    outcomes, lengths = rng.integers(2, size=40), rng.normal(size=40)

    def sample_effects(rows, unit):
        covariates = {"length": lengths[rows] / unit, "constant": np.zeros(40)}
        games = build_games(firsts[rows], seconds[rows], outcomes[rows], covariates=covariates)
        return pr.fit(games, rng=0, draws=20).params["effects"] / [1, unit]

    expected = sample_effects(np.arange(40), 1)
    np.testing.assert_array_equal(sample_effects(rng.permutation(40), 1024), expected)


def test_fit_estimates_reliability_and_bias_of_pairwise_judges():
    rng = np.random.default_rng(0)
    firsts, judges = rng.integers(8, size=(2, 6000))
    seconds = (firsts + rng.integers(1, 8, size=6000)) % 8
    judges %= 4
    group_differences = (firsts % 4 == judges).astype(int) - (seconds % 4 == judges)
    log_odds = 0.5 * (firsts - seconds) * (judges > 0) + 1.5 * group_differences * (judges == 1)
    games = build_games(
        firsts,
        seconds,
        1.0 * (rng.random(6000) < expit(log_odds)),
        judges=judges,
        judge_groups={judge: judge for judge in range(4)},
        item_groups=np.arange(8) % 4,
    )
    posterior = pr.fit(games, reliability=True, bias="judge", rng=0, draws=300)
    means = {
        name: posterior.params[name].mean(axis=(0, 1))[np.argsort(games.judges)]
        for name in ("reliability", "bias")
    }
    np.testing.assert_allclose(means["reliability"], [0, 4 / 3, 4 / 3, 4 / 3], atol=0.25)
    np.testing.assert_allclose(means["bias"], [0, 1.5, 0, 0], atol=0.35)


def simulate_verbose_items(rng, judge_count):
    """Return the lengths and the perceptions of 6 items, where the worst are the longest."""
    lengths = 100 * (np.arange(6) + rng.normal(size=(judge_count, 6)))
    return lengths, 0.01 * lengths - 0.5 * np.arange(6)


def test_score_effect_matches_least_squares():
    rng = np.random.default_rng(0)
    lengths, perceptions = simulate_verbose_items(rng, 60)
    scores = 50 + 5 * (perceptions + rng.normal(0, 0.4, (60, 6)) + rng.normal(size=(60, 1)))
    profile = pr.Profile.from_scores(scores.round(), covariates={"length": lengths})
    posterior = pr.fit(profile, rng=0, draws=300)

    def center(table):
        return table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()

    slope = (center(lengths) * center(scores)).sum() / (center(lengths) ** 2).sum()
    effects = posterior.params["effects"]
    assert effects.mean() == pytest.approx(slope, abs=1.5 * effects.std())
    assert effects.std() == pytest.approx(2 / np.linalg.norm(center(lengths)), rel=0.3)
    assert posterior.optimal_order().order == list(range(6))


def build_ranks_with_lengths():
    rng = np.random.default_rng(0)
    lengths, perceptions = simulate_verbose_items(rng, 150)
    ranks = np.argsort(np.argsort(-perceptions - rng.gumbel(size=lengths.shape))) + 1
    observations = replace(
        pr.Profile.from_ranks(ranks).observations,
        covariate_names=("length",),
        covariates=lengths.reshape(-1, 1),
    )
    return pr.Profile(observations), ranks, lengths


def test_order_likelihood_includes_covariates():
    profile, ranks, lengths = build_ranks_with_lengths()
    posterior = pr.fit(profile, rng=0, draws=100)
    params = posterior.params
    assert params["effects"].mean() == pytest.approx(0.01, rel=0.2)
    predictors = (params["merit"][0, 0] + params["effects"][0, 0] * lengths[0])[ranks[0].argsort()]
    expected = sum(predictors[index] - logsumexp(predictors[index:]) for index in range(6))
    assert pr.judges.log_likelihood(posterior)[0, 0, 0] == pytest.approx(expected)
    assert not posterior.checks().panel["overall"].misfit


@pytest.mark.parametrize(
    "apply", [pr.rules.borda, pr.rules.kemeny, lambda profile: pr.fit(profile, model="mallows")]
)
def test_rules_and_mallows_family_reject_covariates_and_weights(apply):
    profile, ranks, _ = build_ranks_with_lengths()
    weighted = replace(pr.Profile.from_ranks(ranks).observations, weights=np.full(len(ranks), 0.5))
    for data, parameter in (profile, "covariates"), (pr.Profile(weighted), "weights"):
        with pytest.raises(pr.InputError, match=f"cannot use {parameter}"):
            apply(data)
