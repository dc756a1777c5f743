"""Simulated panels for the tests of `pyrank.judges`."""

import numpy as np

import pyrank as pr

TRUE_RANKS = np.arange(1, 13)


def sample_ranks(alpha, judge_count, true_ranks=TRUE_RANKS, rng=0):
    """Return a judges × items matrix from the Mallows model."""
    return pr.VoteModel(alpha).sample(true_ranks, judge_count, rng).ranks


def fit_and_check(*rank_matrices, **fit_options):
    """Fit the Mallows model to the stacked `rank_matrices`, and return its checks."""
    profile = pr.Profile.from_ranks(np.vstack(rank_matrices))
    return pr.fit(profile, beta=0, draws=200, rng=0, **fit_options).checks()
