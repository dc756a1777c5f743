"""Small profiles, and their posterior by enumeration and quadrature."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

import pyrank as pr
from support.reference_model import compute_log_likelihood, enumerate_rank_vectors

PARAMETER_NAMES = "alpha", "beta", "gamma"
PRIOR = pr.Prior(alpha_mean=1, beta_mean=0.5, gamma_sd=1, alpha_max=3, beta_max=1.5, gamma_max=3)

SMALL_PROFILES = {
    "plain": {"ranks": [[1, 2, 3, 4], [2, 1, 4, 3], [1, 3, 2, 4]]},
    "bias": {
        "ranks": [[1, 2, 3, 4], [3, 1, 4, 2], [2, 3, 1, 4]],
        "judge_groups": list("abc"),
        "item_groups": list("abcb"),
    },
    "imputed ties with bias": {
        "ranks": [[1, 2, 2, 2], [3, 1, 4, 1], [1, 3, 1, 3]],
        "judge_groups": list("abb"),
        "item_groups": list("baab"),
    },
    "summed ties with counts": {
        "ranks": [[1, 2, 2, 2], [2, 1, 3, 3], [2, 4, 2, 1]],
        "counts": [3, 2, 2],
        "judge_groups": list("aba"),
        "item_groups": list("abab"),
    },
    "missing items, ties and bias": {
        "ranks": [[1, np.nan, 2, 2], [np.nan, 1, 3, 2], [2, 1, np.nan, np.nan], [1, 1, np.nan, 3]],
        "judge_groups": list("abab"),
        "item_groups": list("abba"),
        "unranked": "unseen",
    },
}
"""Keyword arguments of `Profile.from_ranks`."""


class ExactPosterior(NamedTuple):
    order_probabilities: np.ndarray  # aligned with `enumerate_rank_vectors`
    parameter_means: np.ndarray
    parameter_sds: np.ndarray


def compute_exact_posterior(profile, fixed_parameters=None, node_count=20):
    """Integrate over the parameters under `PRIOR`, by Gauss–Legendre quadrature."""
    fixed_parameters = dict(fixed_parameters or {})
    if not profile.own.any():
        fixed_parameters.setdefault("gamma", 0)
    nodes, node_weights = np.polynomial.legendre.leggauss(node_count)
    nodes_by_parameter = {
        "alpha": (nodes + 1) / 2 * PRIOR.alpha_max,
        "beta": (nodes + 1) / 2 * PRIOR.beta_max,
        "gamma": nodes * PRIOR.gamma_max,
    }
    axes = []
    for name, values in nodes_by_parameter.items():
        if name in fixed_parameters:
            axes.append([(fixed_parameters[name], 1)])
        else:
            axes.append(list(zip(values, node_weights, strict=True)))
    grid, weights = np.array(list(itertools.product(*axes))).transpose(2, 0, 1)
    alpha, beta, gamma = grid.T
    log_prior = (
        np.log(weights).sum(axis=1)
        - alpha / PRIOR.alpha_mean
        - beta / PRIOR.beta_mean
        - (gamma / PRIOR.gamma_sd) ** 2 / 2
    )
    rank_vectors = enumerate_rank_vectors(len(profile.items))
    log_joint = log_prior + [compute_log_likelihood(profile, ranks, grid) for ranks in rank_vectors]
    joint = np.exp(log_joint - logsumexp(log_joint))
    grid_probabilities = joint.sum(axis=0)
    means = grid_probabilities @ grid
    return ExactPosterior(
        joint.sum(axis=1), means, np.sqrt(grid_probabilities @ (grid - means) ** 2)
    )
