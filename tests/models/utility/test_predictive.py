"""Log-likelihoods, replicates and checks of utility fits, against closed forms."""

import numpy as np
import pytest
from scipy import stats

import pyrank as pr
from pyrank._core import utility as core
from pyrank.models.utility import scores as score_module


def simulate_scores(seed, judge_count=12, item_count=6):
    rng = np.random.default_rng(seed)
    offsets = rng.normal(50, 3, size=(judge_count, 1))
    return offsets + 2.0 * np.arange(item_count) + rng.normal(0, 2, (judge_count, item_count))


def test_log_likelihood_matches_bradley_terry_formula():
    posterior = pr.fit(pr.Comparisons.from_pairs({("b", "a"): 2, ("a", "c"): 1}), draws=20, rng=0)
    merits = dict(zip(posterior.items, np.moveaxis(posterior.params["merit"], 2, 0), strict=True))
    differences = [merits["b"] - merits["a"]] * 2 + [merits["a"] - merits["c"]]
    expected = stats.logistic.logcdf(np.stack(differences, axis=2))
    np.testing.assert_allclose(posterior.log_likelihood(), expected, atol=1e-5)
    assert posterior.to_arviz().log_likelihood["vote"].dims[-1] == "comparison"


def test_log_likelihood_matches_plackett_luce_formula():
    profile = pr.Profile.from_orders([["c", "a"], ["b", "d"]], items=list("abcd"), unranked="last")
    posterior = pr.fit(profile, draws=20, rng=0)
    a, b, c, d = np.moveaxis(np.exp(posterior.params["merit"]), 2, 0)
    expected = np.log(c / (a + b + c + d) * a / (a + b + d))
    np.testing.assert_allclose(posterior.log_likelihood()[..., 0], expected, atol=1e-5)


def test_log_likelihood_of_scores_matches_mixture_density_up_to_constant():
    scores = simulate_scores(0)
    scores[::2, :3] = scores[1::2, 4:] = np.nan
    groups = {"judge_groups": list("xyz") * 4, "item_groups": list("xyz") * 2}
    profile = pr.Profile.from_scores(scores, lower_is_better=True, **groups)
    posterior = pr.fit(profile, draws=20, rng=0)
    params = posterior.params
    merits = params["merit"][..., None, :]
    level = merits.mean(axis=-1, keepdims=True)
    means = level + params["offset"][..., None] + params["scale"][..., None] * (merits - level)
    means += params["gamma"][..., None, None] * profile.own
    components = zip(core.NOISE_PROBABILITIES, core.NOISE_STANDARD_DEVIATIONS, strict=True)
    densities = sum(
        probability * stats.norm.pdf(-scores, means, deviation * params["noise"][..., None])
        for probability, deviation in components
    )
    differences = posterior.log_likelihood() - np.nansum(np.log(densities), axis=-1)
    assert np.ptp(differences, axis=(0, 1)).max() < 1e-3


@pytest.mark.parametrize("has_scores", [False, True])
def test_simulate_ballots_matches_predicted_outcomes(has_scores):
    scores = simulate_scores(1, judge_count=60, item_count=3)
    ranks = stats.rankdata(-scores, axis=1)
    profile = pr.Profile.from_scores(scores) if has_scores else pr.Profile.from_ranks(ranks)
    fit = pr.fit(profile, model="utility", draws=50, rng=0).fitted_model
    midranks = fit.family.simulate_ballots(fit, np.arange(60), np.arange(200), seed=0)
    expected = fit.family.predict_outcomes(fit, np.array([1, 2]), np.array([0, 0]))
    simulated = (midranks[..., 1:] < midranks[..., :1]).mean(axis=(0, 1))
    assert simulated == pytest.approx(expected, abs=0.05)  # Judges vary about the typical one.
    assert simulated == pytest.approx((ranks[:, 1:] < ranks[:, :1]).mean(axis=0), abs=0.1)


def test_checks_find_random_judges_only_when_present():
    rng = np.random.default_rng(0)
    ranks = stats.rankdata(rng.gumbel(np.arange(20.0), size=(20, 20)) * -1, axis=1)
    ranks[:, 0] = np.nan
    profile = pr.Profile.from_scores(-ranks)
    ordinal = pr.Profile.from_ranks(profile.ranks, unranked="unseen")
    checks = pr.fit(ordinal, draws=100, rng=0).checks()
    assert not checks.outliers
    assert not any(check.misfit for check in checks.panel.values())
    noisy_ranks = profile.ranks.copy()
    noisy_ranks[3, 1:] = rng.permutation(noisy_ranks[3, 1:])
    noisy = pr.Profile.from_ranks(noisy_ranks, unranked="unseen")
    assert pr.fit(noisy, draws=100, rng=0).checks().outliers == (3,)


def test_checks_accept_scores_without_outliers():
    result = pr.rank(pr.Profile.from_scores(simulate_scores(4, 100, 12)), draws=100, rng=0)
    assert result.findings()["fit"].code == "adequate_fit"


def test_rank_allows_for_opposed_camps_of_scores():
    scores = simulate_scores(2, judge_count=600, item_count=12)
    scores[360:] = scores[360:, ::-1]
    result = pr.rank(pr.Profile.from_scores(scores), draws=50, rng=0)
    assert result.checks.camps.sizes == (360, 240)
    assert result.pairwise().max() <= 0.61


def test_checks_work_when_judge_draws_are_not_kept(monkeypatch):
    monkeypatch.setattr(score_module, "MAX_RECORDED_JUDGES", 10)
    result = pr.rank(pr.Profile.from_scores(simulate_scores(3, 100, 12)), draws=100, rng=0)
    assert "offset" not in result.judge_table().columns
    assert result.findings()["fit"].code == "adequate_fit"
    with pytest.raises(pr.InputError, match="each judge's draws"):
        result.posterior.log_likelihood()


def test_influence_excludes_each_judge_of_comparisons():
    pairs = pr.Comparisons.from_pairs([("a", "b"), ("b", "a")], counts=[9, 6], judges=["p", "q"])
    assert pr.rank(pairs, draws=200, rng=0).influence()["first"] == ["b", "a"]
