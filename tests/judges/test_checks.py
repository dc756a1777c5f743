"""Posterior predictive checks of the rank displacement."""

import numpy as np
import pytest
from support.cli import invoke_cli
from support.judges import TRUE_RANKS, fit_and_check, sample_ranks
from support.reference_model import compute_ballot_distribution

import pyrank as pr


def list_failed_checks(checks):
    return [name for name, check in checks.panel.items() if check.misfit] + list(checks.outliers)


def test_expected_displacement_matches_enumeration():
    # The judge has two in-group items, ties items 3 and 4, and did not observe item 5.
    profile = pr.Profile.from_ranks(
        [[2, 1, 3, 4, 4, np.nan]],
        counts=[400],
        judge_groups=["x"],
        item_groups=list("yyxyxy"),
        unranked="unseen",
    )
    parameters = {"alpha": 0.6, "beta": 0.2, "gamma": 0.9}
    params = {name: np.full((1, 9), value) for name, value in parameters.items()}
    posterior = pr.Posterior(None, np.tile(range(1, 7), (1, 9, 1)), params, profile=profile)
    ballots, probabilities = compute_ballot_distribution(
        list(parameters.values()), np.arange(1, 6), in_group=[0, 0, 1, 0, 1]
    )
    midranks = np.array([1, 2, 3, 4.5, 4.5])
    displacements = abs(midranks[ballots - 1] - midranks).mean(axis=1)
    check = posterior.checks().panel["overall"]
    assert check.observed == pytest.approx(2 / 5)
    assert check.expected == pytest.approx(probabilities @ displacements, rel=0.01)


def test_checks_rarely_fail_when_model_is_correct():
    failure_count = 0
    for seed in range(30):
        true_ranks = TRUE_RANKS[: 4 + seed % 9]
        checks = fit_and_check(sample_ranks(0.3 + seed % 4 / 3, 5 + seed, true_ranks, seed))
        if list_failed_checks(checks) or checks.camps:
            failure_count += 1
    assert failure_count <= 1


def test_random_judges_are_outliers_and_not_a_cluster():
    rank_matrices = sample_ranks(1.3, 10), sample_ranks(0, 2, rng=1)
    checks = fit_and_check(*rank_matrices)
    assert (checks.outliers, checks.camps) == ((10, 11), None)
    assert checks.panel["spread"].misfit
    assert not list_failed_checks(fit_and_check(*rank_matrices, reliability=True))


def test_overall_check_fails_when_fixed_parameter_is_wrong():
    assert "overall" in list_failed_checks(fit_and_check(sample_ranks(0.5, 20), alpha=1))


def test_top_and_bottom_checks_fail_when_their_noise_differs():
    top_ranks = sample_ranks(3, 40, TRUE_RANKS[:6])
    bottom_ranks = 6 + sample_ranks(0.1, 40, TRUE_RANKS[:6], rng=1)
    panel = fit_and_check(np.hstack([top_ranks, bottom_ranks])).panel
    assert (panel["top"].misfit, panel["bottom"].misfit) == (True, True)
    assert panel["top"].observed < panel["top"].expected
    assert panel["bottom"].observed > panel["bottom"].expected


def test_checks_are_invariant_to_row_and_column_order():
    ranks = sample_ranks(0.8, 7)
    items = list("abcdefghijkl")
    judges = list("ABCDEFG")
    profile = pr.Profile.from_ranks(ranks, items, judges)
    reversed_profile = pr.Profile.from_ranks(ranks[::-1, ::-1], items[::-1], judges[::-1])
    checks = pr.fit(profile, draws=50, rng=0).checks()
    reversed_checks = pr.fit(reversed_profile, draws=50, rng=0).checks()
    assert checks.to_dict() == reversed_checks.to_dict()
    assert checks.judge_table().rows == reversed_checks.judge_table().rows[::-1]


def test_checks_are_empty_when_all_items_are_tied():
    result = pr.rank(pr.Profile.from_ranks(np.ones((5, 3))), draws=50, rng=0)
    assert "fit" not in result.findings()
    assert result.judge_table()["places_off"] == [None] * 5


def test_checks_raise_input_error_when_parameters_do_not_match_judges():
    posterior = fit_and_check(sample_ranks(1, 3)).posterior
    params = posterior.params | {"reliability": np.ones((4, 200, 2))}
    with pytest.raises(pr.InputError, match="not those of its ballots"):
        pr.Posterior(
            posterior.items, posterior.rank_draws, params, profile=posterior.profile
        ).checks()


def test_checks_raise_input_error_when_draws_have_no_model():
    with pytest.raises(pr.InputError, match="fit to ballots"):
        pr.Posterior.from_draws([[1, 2]]).checks()


def test_rank_command_prints_judge_tables_and_checks(tmp_path):
    path = tmp_path / "panel.csv"
    pr.write(pr.Profile.from_ranks(np.vstack([sample_ranks(2.5, 8), sample_ranks(0, 1)])), path)
    options = "--reliability", "--judges", "--influence", "--beta", 0, "--draws", 200
    output = " ".join(invoke_cli("rank", path, *options).output.split())
    for text in ("Reliability", "Without", "clearly count for under half: '8'", "model expects"):
        assert text in output
