"""Simulation-based calibration: the rank of a true value among its posterior draws is uniform."""

import numpy as np
from scipy.stats import kstest

import pyrank as pr

ITEM_COUNT = 12
JUDGE_COUNT = 6
PRIOR = pr.Prior(alpha_mean=0.8, beta_mean=0.2, gamma_sd=1)


def simulate_profiles(profile_count):
    """Yield a model and true ranks from `PRIOR`, and a profile sampled from them."""
    rng = np.random.default_rng(0)
    groups = {"judge_groups": np.arange(JUDGE_COUNT) % 4, "item_groups": np.arange(ITEM_COUNT) % 6}
    for _ in range(profile_count):
        model = pr.VoteModel(
            alpha=rng.exponential(PRIOR.alpha_mean),
            beta=rng.exponential(PRIOR.beta_mean),
            gamma=rng.normal(0, PRIOR.gamma_sd),
        )
        true_ranks = rng.permutation(ITEM_COUNT) + 1
        yield model, true_ranks, model.sample(true_ranks, JUDGE_COUNT, rng, **groups)


def compute_min_p_value(sample_posterior, profile_count):
    """Test the parameters, an in-group item's rank, and the footrule distance from one ballot."""
    rng = np.random.default_rng(1)
    quantiles = []
    for model, true_ranks, profile in simulate_profiles(profile_count):
        parameter_draws, rank_draws = sample_posterior(profile, rng)
        ranks = np.vstack([true_ranks, rank_draws])
        distances = abs(ranks - profile.ranks[0]).sum(axis=1)
        statistics = np.c_[np.vstack([model.params, parameter_draws]), ranks[:, 0], distances]
        smaller_counts = (statistics < statistics[0]).sum(axis=0)
        equal_counts = (statistics == statistics[0]).sum(axis=0)
        quantiles.append((smaller_counts + rng.random(5) * equal_counts) / len(statistics))
    return min(kstest(column, "uniform").pvalue for column in np.transpose(quantiles))


def sample_with_fit(profile, rng):
    posterior = pr.fit(profile, model="mallows", prior=PRIOR, chains=1, draws=600, rng=rng)
    parameter_draws = np.column_stack([draws[0] for draws in posterior.params.values()])
    return parameter_draws, posterior.rank_draws[0]


def sample_with_wrong_normalizer(profile, rng):
    """Run Metropolis on exp(−θ · T) / Z(α, 0, 0), as if Z did not depend on β and γ."""

    def compute_log_density(parameters, ranks):
        alpha, beta, gamma = parameters
        if alpha <= 0 or beta < 0:
            return -np.inf
        displacements = profile.ranks - ranks
        inversion_count = profile.pair_counts[ranks[:, None] > ranks].sum()
        energy = (
            (alpha - beta) * inversion_count
            + beta * (displacements**2).sum() / 2
            + gamma * displacements[profile.own].sum()
        )
        log_z = np.log(np.expm1(-alpha * np.arange(1, ITEM_COUNT + 1)) / np.expm1(-alpha)).sum()
        log_prior = -alpha / PRIOR.alpha_mean - beta / PRIOR.beta_mean - gamma**2 / 2
        return log_prior - energy - JUDGE_COUNT * log_z

    state = np.array([0.8, 0.2, 0.0]), profile.ranks[0]
    log_density = compute_log_density(*state)
    states = []
    for step in range(1200):
        parameters, ranks = state
        if step % 2:
            parameters = parameters + rng.normal(0, [0.15, 0.05, 0.4])
        else:
            rank = rng.integers(1, ITEM_COUNT)
            ranks = ranks + (ranks == rank) - (ranks == rank + 1)
        proposed_log_density = compute_log_density(parameters, ranks)
        if np.log(rng.random()) < proposed_log_density - log_density:
            state = parameters, ranks
            log_density = proposed_log_density
        states.append(state)
    parameter_draws, rank_draws = zip(*states[600:], strict=True)
    return np.array(parameter_draws), np.array(rank_draws)


def test_fit_is_calibrated_with_twelve_items_and_bias():
    assert compute_min_p_value(sample_with_fit, 300) > 0.002


def test_calibration_fails_when_normalizer_is_wrong():
    assert compute_min_p_value(sample_with_wrong_normalizer, 50) < 1e-4
