"""Evaluates and simulates ballots under the posterior draws of a Mallows fit."""

import numpy as np

from pyrank._core import mallows as core
from pyrank.arrays import BoolArray, FloatArray, IntArray, compute_centered_midranks
from pyrank.data.observations import Observations
from pyrank.labels import argsort_labels
from pyrank.models.base import FittedModel
from pyrank.models.prior import SHARED_PARAMETERS

# The cost model of the log-likelihood, in units of one ranked item.
_MAX_FAST_LIKELIHOOD_COST = 1e8
_LIKELIHOOD_BALLOT_OVERHEAD = 15
_BIAS_OR_TIE_COST_FACTOR = 15

# The cost model of simulating one ballot, in nanoseconds.
_NANOSECONDS_PER_BALLOT = 800
_NANOSECONDS_PER_COLUMN = 3
_NANOSECONDS_PER_OBSERVED_ITEM = 30
_NANOSECONDS_PER_DISPLACEMENT = 10
_UNIFORM_DECAY_SCALE = 4  # Under uniform ballots, displacements are about ballot size / 4.


def stack_shared_parameters(fit: FittedModel) -> FloatArray:
    """Return draws × (α, β, γ), with the chains concatenated. An absent γ is 0."""
    zeros = np.zeros(fit.draws.shape)
    return np.column_stack([fit.params.get(name, zeros).ravel() for name in SHARED_PARAMETERS])


def find_tied_ballots(observations: Observations) -> BoolArray:
    """Return a mask of the ballots that contain a tie."""
    sorted_ranks = np.sort(observations.rank_matrix)
    return np.asarray((sorted_ranks[:, 1:] == sorted_ranks[:, :-1]).any(axis=1))


def create_posterior_view(
    fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray
) -> core.PosteriorView:
    """Pass the selected ballots and draws to the core, with the items sorted by label."""
    observations = fit.observations
    label_order = argsort_labels(fit.items)
    chain_and_draw = np.unravel_index(draw_indices, fit.draws.shape)

    def select_judge_parameter(name: str) -> FloatArray:
        if name not in fit.params:
            return np.empty((len(draw_indices), 0))
        return fit.params[name][chain_and_draw]

    return core.PosteriorView(
        compute_centered_midranks(observations.rank_matrix[ballot_indices][:, label_order]),
        observations.in_group_matrix[ballot_indices][:, label_order],
        observations.judge_indices[ballot_indices],
        fit.rank_draws[chain_and_draw][:, label_order],
        stack_shared_parameters(fit)[draw_indices],
        select_judge_parameter("reliability"),
        select_judge_parameter("bias"),
    )


def predict_outcomes(
    fit: FittedModel, first_indices: IntArray, second_indices: IntArray
) -> FloatArray:
    """Average the pair marginals of a complete ballot, at the mean α and β, over the rank draws."""
    parameters = (float(fit.params["alpha"].mean()), float(fit.params["beta"].mean()), 0.0)
    marginals = core.compute_pair_probabilities(parameters, len(fit.items), [])
    ranks = fit.draws.ranks.pooled_draws
    probabilities = marginals[ranks[:, first_indices] - 1, ranks[:, second_indices] - 1]
    return np.asarray(probabilities.mean(axis=0))


def is_log_likelihood_fast(fit: FittedModel) -> bool:
    """Return whether the log-likelihood of all ballots and draws takes at most a few seconds."""
    observations = fit.observations
    is_expensive = observations.in_group_matrix.any(axis=1) | find_tied_ballots(observations)
    weighted_vote_count = observations.counts @ np.where(is_expensive, _BIAS_OR_TIE_COST_FACTOR, 1)
    cost_per_draw = float(weighted_vote_count) * (len(fit.items) + _LIKELIHOOD_BALLOT_OVERHEAD)
    return fit.draws.ranks.draw_count * cost_per_draw <= _MAX_FAST_LIKELIHOOD_COST


def estimate_simulation_nanoseconds(fit: FittedModel) -> float:
    """Return the approximate time to simulate one ballot. It grows with the items' displacement."""
    ranks = fit.observations.rank_matrix
    params = fit.params
    ballot_size = max(np.count_nonzero(ranks > 0) / len(ranks), 1)
    reliability: FloatArray | float = 1.0
    if "reliability" in params:
        # Sorting makes the sum below independent of the order of the judges.
        reliability = np.sort(params["reliability"].mean(axis=(0, 1)))
    decay = reliability * params["alpha"].mean() + 2 * np.sqrt(reliability * params["beta"].mean())
    displacement_cost = np.mean(
        _NANOSECONDS_PER_DISPLACEMENT / (decay + _UNIFORM_DECAY_SCALE / ballot_size)
    )
    return float(
        _NANOSECONDS_PER_BALLOT
        + _NANOSECONDS_PER_COLUMN * len(fit.items)
        + ballot_size * (_NANOSECONDS_PER_OBSERVED_ITEM + displacement_cost)
    )
