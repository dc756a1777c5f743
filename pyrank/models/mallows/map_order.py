"""Finds the most probable order from the model's density. At 30 items, no draw may recur."""

import time
from typing import NamedTuple

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.linear_ordering import linear_ordering
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.models.base import FittedModel
from pyrank.models.config import FitConfig
from pyrank.models.mallows.chains import MallowsChains
from pyrank.models.mallows.predictive import find_tied_ballots, stack_shared_parameters
from pyrank.summary.note import Note

_RATIO_QUANTILES = np.linspace(0.01, 0.99, 7)
_SUBPROBLEMS_PER_TIMEOUT = 10  # Each initial candidate's search gets this fraction of the timeout.
_FREQUENT_DRAW_COUNT = 5
_NEIGHBOR_COUNT = 12
_STEPS_PER_ROUND = 5000
_MAX_ROUNDS = 20
_MIN_IMPROVEMENT_RATIO = 1.05
_MIN_UNIQUENESS_RATIO = 1.1


class _SearchResult(NamedTuple):
    ranks: IntArray
    is_proved: bool
    is_unique: bool | None


def find_map_order(fit: FittedModel, timeout_seconds: float) -> Ranking:
    """Return the order of highest posterior probability, with the parameters integrated out.

    For given parameters and without bias or ties, the most likely order solves a linear ordering
    problem. Its solutions across the posterior and the most frequent draws are the initial
    candidates of a local search under the full model.
    """
    ranks, is_proved, is_unique = _search_map_order(fit, timeout_seconds)
    value = float(fit.draws.ranks.compute_expected_loss(ranks, Loss.all_or_nothing()))
    notes = []
    if not is_proved:
        text = "This is the most probable order that a search found, unproved."
        notes.append(Note(text, code="unproved_mode"))
    if is_unique is False:
        notes.append(Note("Other orders are about as probable.", code="non_unique_mode"))
    return Ranking(
        fit.items,
        ranks,
        value=value,
        bound=value if is_proved else 0.0,
        optimal=is_proved,
        unique=is_unique,
        notes=tuple(notes),
    )


def _search_map_order(fit: FittedModel, timeout_seconds: float) -> _SearchResult:
    deadline = time.monotonic() + timeout_seconds
    subproblem_timeout = timeout_seconds / _SUBPROBLEMS_PER_TIMEOUT
    config = FitConfig.from_settings(fit.settings)
    chains = MallowsChains(fit.observations, config)
    parameter_vectors = _select_representative_parameters(fit)
    solutions = [
        linear_ordering(
            chains.compute_swap_energies(parameters) / 2, subproblem_timeout, items=fit.items
        )
        for parameters in parameter_vectors
    ]
    is_single_problem = len(solutions) == 1 and not config.has_judge_effects
    if is_single_problem and _is_pairwise_additive(fit, parameter_vectors[0]):
        solution = solutions[0]
        return _SearchResult(solution.ranks, bool(solution.optimal), solution.unique)

    candidates = [*_find_most_frequent_draws(fit), *(solution.ranks for solution in solutions)]
    if config.has_judge_effects:  # The swap energies ignore the judges' weights.
        kendall_loss = Loss(eta=1, theta=0)
        candidates.append(
            fit.draws.ranks.find_optimal_order(kendall_loss, subproblem_timeout).ranks
        )
    pairwise_probabilities = fit.draws.ranks.compute_pairwise_probabilities()
    return _run_local_search(chains, pairwise_probabilities, candidates, deadline)


def _select_representative_parameters(fit: FittedModel) -> FloatArray:
    """Return draws of (α, β, γ) that span β / α, which alone determines the most likely order."""
    draws = stack_shared_parameters(fit)
    alpha, beta, gamma = draws.T
    angles, first_indices = np.unique(np.arctan2(beta, alpha), return_index=True)
    quantile_indices = np.unique((_RATIO_QUANTILES * len(angles)).astype(int))
    selected: FloatArray = draws[first_indices[quantile_indices]]
    selected[:, -1] = gamma.mean()
    return selected


def _is_pairwise_additive(fit: FittedModel, parameters: FloatArray) -> bool:
    """Return whether the log-likelihood of an order is a sum over its pairs."""
    if np.any(fit.params.get("gamma", 0)):
        return False
    _, beta, _ = parameters
    return beta == 0 or not find_tied_ballots(fit.observations).any()


def _find_most_frequent_draws(fit: FittedModel) -> IntArray:
    draws = fit.draws.ranks.pooled_draws
    _, first_indices, counts = np.unique(draws, axis=0, return_index=True, return_counts=True)
    most_frequent = np.lexsort((first_indices, -counts))[:_FREQUENT_DRAW_COUNT]
    return np.asarray(draws[first_indices[most_frequent]], np.int64)


def _run_local_search(
    chains: MallowsChains,
    pairwise_probabilities: FloatArray,
    candidates: list[IntArray],
    deadline: float,
) -> _SearchResult:
    """Replace the candidates by the best one and its neighbors, until it no longer improves."""
    for round_index in range(_MAX_ROUNDS):
        candidates = list({ranks.tobytes(): ranks for ranks in candidates}.values())
        probabilities = chains.estimate_order_probabilities(candidates, _STEPS_PER_ROUND)
        best_ranks = candidates[int(probabilities.argmax())]
        # After the first round, candidate 0 is the previous best.
        has_stalled = (
            round_index > 0 and probabilities.max() < _MIN_IMPROVEMENT_RATIO * probabilities[0]
        )
        if has_stalled or time.monotonic() > deadline:
            break
        candidates = [best_ranks, *_list_neighbors(best_ranks, pairwise_probabilities)]
    second_probability, best_probability = np.sort([0, *probabilities])[-2:]
    is_separated = best_probability > _MIN_UNIQUENESS_RATIO * second_probability
    return _SearchResult(best_ranks, is_proved=False, is_unique=None if is_separated else False)


def _list_neighbors(ranks: IntArray, pairwise_probabilities: FloatArray) -> list[IntArray]:
    """Return `ranks` after each of the adjacent swaps that are most frequent in the draws."""
    order = np.argsort(ranks)
    adjacent_probabilities = pairwise_probabilities[order[:-1], order[1:]]
    swapped_ranks = np.argsort(adjacent_probabilities, kind="stable")[:_NEIGHBOR_COUNT] + 1
    return [ranks + (ranks == rank) - (ranks == rank + 1) for rank in swapped_ranks]
