"""Per-judge reliability and bias, against integration and simulation-based calibration."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support.reference_model import compute_log_likelihood, enumerate_rank_vectors

import pyrank as pr

PRIOR = pr.Prior(alpha_mean=1, beta_mean=0.3, gamma_sd=0.7, reliability_spread=0.6, bias_spread=0.8)


def transform_to_prior(uniforms, judge_count, bias_units):
    """Map uniform variates to draws from `PRIOR`, by the inverse distribution functions."""
    alpha, beta, gamma, sigma, tau, *effects = uniforms.T
    sigma = stats.halfnorm.ppf(sigma, scale=PRIOR.reliability_spread)
    tau = stats.halfnorm.ppf(tau, scale=PRIOR.bias_spread)
    gamma = stats.norm.ppf(gamma, scale=PRIOR.gamma_sd)
    return {
        "alpha": stats.expon.ppf(alpha, scale=PRIOR.alpha_mean),
        "beta": stats.expon.ppf(beta, scale=PRIOR.beta_mean),
        "gamma": gamma,
        "reliability_spread": sigma,
        "reliability": stats.gamma.ppf(effects[:judge_count], sigma**-2, scale=sigma**2).T,
        "bias_spread": tau,
        "bias": stats.norm.ppf(effects[judge_count:], gamma, tau)[bias_units].T,
    }


def compute_judge_parameters(params, judge_index):
    """Return the judge's (α, β, γ) in each draw."""
    reliability = params["reliability"][:, judge_index]
    bias = params["bias"][:, judge_index]
    return np.c_[reliability * params["alpha"], reliability * params["beta"], bias]


def integrate_posterior(profile, bias_units, has_reliability):
    """Return each parameter's (mean, sd) and the rank probabilities, by quasi-Monte Carlo."""
    judges, judge_indices = profile.by_judge
    uniforms = stats.qmc.Sobol(6 + len(judges) + max(bias_units), seed=0).random(2**15)
    params = transform_to_prior(uniforms, len(judges), bias_units)
    if not has_reliability:
        params["reliability"][:] = 1
    rank_vectors = enumerate_rank_vectors(len(profile.items))
    log_weights = np.zeros((len(rank_vectors), len(uniforms)))
    for index in range(len(judges)):
        ballots = profile.select(judge_indices == index)
        grid = compute_judge_parameters(params, index)
        log_weights += [compute_log_likelihood(ballots, ranks, grid) for ranks in rank_vectors]
    weights = np.exp(log_weights)
    weights /= weights.sum()

    moments = {}
    for name, draws in params.items():
        mean = weights.sum(axis=0) @ draws
        moments[name] = mean, np.sqrt(abs(weights.sum(axis=0) @ draws**2 - mean**2))
    rank_indicators = np.eye(len(profile.items))[rank_vectors - 1]
    return moments, np.tensordot(weights.sum(axis=1), rank_indicators, 1)


def compute_max_error(posterior, moments, rank_probabilities):
    """Return the largest error of a mean in sds, or of a rank probability in units of 0.25."""
    errors = [4 * abs(posterior.rank_probabilities() - rank_probabilities).max()]
    for name, draws in posterior.params.items():
        mean, sd = moments[name]
        errors.append(np.max(abs(draws.mean(axis=(0, 1)) - mean) / sd))
    return max(errors)


@pytest.mark.parametrize(
    ("labels", "bias_units", "options"),
    [
        ({"judge_groups": list("xxyy")}, [0, 1, 2, 3], {"reliability": True, "bias": "judge"}),
        ({"judge_groups": list("xxyy")}, [0, 0, 1, 1], {"reliability": False, "bias": "group"}),
        (
            {"judge_groups": list("xxxy"), "judges": "aabc", "ballots": "pqpq"},
            [0, 0, 1],
            {"reliability": True, "bias": "group"},
        ),
    ],
)
def test_fit_matches_numerical_integration(labels, bias_units, options):
    # The ballots have a tie, a missing item, and one judge who disagrees with the others.
    ranks = [[1, 2, 3, 4], [1, 2, 2, 4], [np.nan, 1, 2, 3], [4, 2, 3, 1]]
    profile = pr.Profile.from_ranks(ranks, item_groups=list("xyxy"), unranked="unseen", **labels)
    exact = integrate_posterior(profile, bias_units, options["reliability"])
    posterior = pr.fit(profile, model="mallows", prior=PRIOR, draws=32_000, rng=0, **options)
    assert compute_max_error(posterior, *exact) < 0.04
    wrong_prior = replace(PRIOR, reliability_spread=0.45, bias_spread=0.6)
    control = pr.fit(profile, model="mallows", prior=wrong_prior, draws=2000, rng=0, **options)
    assert compute_max_error(control, *exact) > 0.15


def simulate_profile(models, true_ranks, rng, judge_groups=None, item_groups=None, **labels):
    """Sample one ballot from each of `models`."""
    ranks = [
        model.sample(true_ranks, 1, rng, judge_groups=[group], item_groups=item_groups).ranks[0]
        for model, group in zip(models, judge_groups or [None] * len(models), strict=True)
    ]
    return pr.Profile.from_ranks(
        ranks, judge_groups=judge_groups, item_groups=item_groups, **labels
    )


def compute_calibration_p_value(prior, profile_count):
    """Return the smallest p-value that a true value's quantile among its draws is uniform."""
    rng = np.random.default_rng(1)
    groups = {"judge_groups": list("xxyz"), "item_groups": list("xxyyzzw")}
    quantiles = []
    for _ in range(profile_count):
        true_params = transform_to_prior(rng.random((1, 13)), 4, np.arange(4))
        true_ranks = rng.permutation(7) + 1
        models = [pr.VoteModel(*compute_judge_parameters(true_params, j)[0]) for j in range(4)]
        ranks = simulate_profile(models, true_ranks, rng, **groups).ranks
        profile = pr.Profile.from_ranks(np.minimum(ranks, [[7], [7], [7], [4]]), **groups)
        posterior = pr.fit(
            profile, reliability=True, bias="judge", prior=prior, chains=1, draws=600, rng=rng
        )
        parameter_quantiles = [
            np.ravel((posterior.params[name][0] < true_value).mean(axis=0))[-1]
            for name, true_value in true_params.items()
        ]
        rank_errors = posterior.rank_draws[0, :, 0] - true_ranks[0]
        rank_quantile = np.mean(rank_errors < 0) + rng.random() * np.mean(rank_errors == 0)
        quantiles.append([*parameter_quantiles, rank_quantile])
    return min(stats.kstest(column, "uniform").pvalue for column in np.transpose(quantiles))


def test_fit_is_calibrated():
    assert compute_calibration_p_value(PRIOR, 150) > 0.002


def test_calibration_fails_when_prior_is_wrong():
    assert compute_calibration_p_value(replace(PRIOR, reliability_spread=0.2), 50) < 0.002


def simulate_with_random_judges(**labels):
    """Sample six accurate judges, followed by three who vote uniformly at random."""
    models = [pr.VoteModel(0.7)] * 6 + [pr.VoteModel(0)] * 3
    return simulate_profile(models, np.arange(1, 21), np.random.default_rng(0), **labels)


def test_reliability_is_low_for_random_judges():
    posterior = pr.fit(simulate_with_random_judges(), reliability=True, beta=0, rng=0)
    reliability = posterior.params["reliability"].mean(axis=(0, 1))
    assert posterior.diagnostics().converged
    assert reliability[6:].max() < reliability[:6].min() / 3


def test_bias_interval_separates_one_biased_judge():
    models = [pr.VoteModel(0.8, 0, gamma) for gamma in (1.5, 0, 0, 0) for _ in range(12)]
    profile = simulate_profile(
        models,
        np.arange(1, 9),
        np.random.default_rng(0),
        judge_groups=list(np.repeat(list("wxyz"), 12)),
        item_groups=list("xyzwxyzw"),
        judges=np.repeat(list("abcd"), 12),
        ballots=np.tile(range(12), 4),
    )
    table = pr.fit(profile, bias="judge", beta=0, rng=0).checks().judge_table()
    assert table["judge"] == list("abcd")
    assert table["bias_low"][0] > max(0.5, *table["bias_high"][1:])


def test_fit_is_invariant_to_row_order_and_thread_count():
    profile = simulate_with_random_judges(judges="abcdefghi")
    permutation = np.random.default_rng(0).permutation(9)
    options = {"reliability": True, "beta": 0, "draws": 50, "rng": 3}
    original = pr.fit(profile, n_jobs=1, **options)
    permuted = pr.fit(profile.select(permutation), n_jobs=2, **options)
    np.testing.assert_array_equal(original.rank_draws, permuted.rank_draws)
    np.testing.assert_array_equal(
        original.params["reliability"][..., permutation], permuted.params["reliability"]
    )


def test_fit_treats_count_as_separate_judges():
    ranks = np.array([[1, 2, 3], [3, 1, 2]])
    options = {"reliability": True, "draws": 50, "rng": 0}
    counted = pr.fit(pr.Profile.from_ranks(ranks, counts=[2, 1]), **options)
    repeated = pr.fit(pr.Profile.from_ranks(ranks[[0, 0, 1]]), **options)
    np.testing.assert_array_equal(
        counted.params["reliability"], repeated.params["reliability"][..., [0, 2]]
    )


def test_rank_treats_ballots_of_one_context_as_one_cluster():
    # Twenty identical judges on ten prompts carry as much information as one.
    ranks = np.tile([[1, 2, 3]] * 6 + [[2, 1, 3]] * 4, (20, 1))
    assert pr.rank(pr.Profile.from_ranks(ranks), rng=0).pairwise()[0, 1] > 0.97
    profile = pr.Profile.from_ranks(
        ranks, judges=np.repeat(range(20), 10), ballots=np.tile(range(10), 20)
    )
    expected = stats.t.cdf(0.1 / stats.sem([1] * 6 + [0] * 4), df=9)
    for reliability in (False, True):
        result = pr.rank(profile, reliability=reliability, rng=0)
        assert result.pairwise()[0, 1] == pytest.approx(expected, abs=0.06)


def test_loaded_fit_has_map_order_and_reliabilities(tmp_path):
    profile = pr.Profile.from_ranks([[1, 2, 3, 4]] * 4 + [[4, 2, 1, 3]])
    pr.fit(profile, reliability=True, draws=300, rng=0).save(tmp_path / "fit.npz")
    posterior = pr.load(tmp_path / "fit.npz")
    assert posterior.optimal_order(pr.Loss.all_or_nothing()).order == [0, 1, 2, 3]
    assert np.argmin(posterior.checks().judge_table()["reliability"]) == 4


@pytest.mark.parametrize(
    ("counts", "options", "pattern"),
    [
        (None, {"bias": "judge"}, "takes groups"),
        (None, {"bias": "country"}, '"judge" or "group"'),
        (None, {"reliability": "yes"}, "True or False"),
        ([10**8, 1], {"reliability": True}, "too many judges with their own parameters"),
    ],
)
def test_fit_raises_input_error_when_judge_effects_are_invalid(counts, options, pattern):
    with pytest.raises(pr.InputError, match=pattern):
        pr.fit(pr.Profile.from_ranks([[1, 2], [2, 1]], counts=counts), **options)


def test_fit_raises_input_error_when_judge_effects_lack_judges():
    with pytest.raises(pr.InputError, match="name no judge"):
        pr.fit(pr.Comparisons.from_pairs([("a", "b")]), reliability=True)
