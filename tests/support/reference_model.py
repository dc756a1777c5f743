"""The vote model by enumeration, written from its definition. It shares no code with the core."""

import itertools

import numpy as np
from scipy.special import logsumexp


def enumerate_rank_vectors(item_count):
    """Return all permutations of 1 … `item_count`, one in each row."""
    return np.array(list(itertools.permutations(range(1, item_count + 1))))


def compute_inversion_statistics(ballots, true_ranks, in_group):
    """Return each ballot's sums, over its inverted pairs, of the coefficients of α, β and γ."""
    true_ranks = np.asarray(true_ranks)
    in_group = np.asarray(in_group, int)
    better, worse = np.nonzero(true_ranks[:, None] < true_ranks)
    gaps = true_ranks[worse] - true_ranks[better]
    coefficients = np.c_[np.ones(len(gaps)), gaps - 1, in_group[better] - in_group[worse]]
    return (ballots[:, better] > ballots[:, worse]) @ coefficients


def compute_ballot_distribution(parameters, true_ranks, in_group):
    """Return all strict ballots, and their probabilities under `parameters` = (α, β, γ)."""
    ballots = enumerate_rank_vectors(len(true_ranks))
    log_weights = -compute_inversion_statistics(ballots, true_ranks, in_group) @ parameters
    return ballots, np.exp(log_weights - logsumexp(log_weights))


def compute_log_likelihood(profile, true_ranks, parameter_grid):
    """Return the log probability of `profile` at each row (α, β, γ) of `parameter_grid`."""
    total = np.zeros(len(parameter_grid))
    for ranks, in_group, count in zip(profile.ranks, profile.own, profile.counts, strict=True):
        is_observed = ~np.isnan(ranks)
        observed_ranks = ranks[is_observed]
        relative_true_ranks = np.argsort(np.argsort(np.asarray(true_ranks)[is_observed]))
        ballots = enumerate_rank_vectors(len(observed_ranks))
        ahead, behind = np.nonzero(observed_ranks[:, None] < observed_ranks)
        is_extension = (ballots[:, ahead] < ballots[:, behind]).all(axis=1)
        statistics = compute_inversion_statistics(
            ballots, relative_true_ranks, in_group[is_observed]
        )
        weights = np.exp(-statistics @ np.transpose(parameter_grid))
        total += count * np.log(weights[is_extension].sum(axis=0) / weights.sum(axis=0))
    return total
