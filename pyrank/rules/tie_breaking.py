"""Choice among a rule's multiple optimal orders, by expected loss under a posterior."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pyrank.arrays import IntArray
from pyrank.decision.linear_ordering import find_ordered_blocks, linear_ordering, optimal_orders
from pyrank.decision.loss import Loss
from pyrank.decision.losses.overtaking import Overtaking
from pyrank.posterior import Posterior
from pyrank.profile import Profile
from pyrank.rules.optimization import Optimum
from pyrank.rules.ranking_builder import build_notes
from pyrank.summary.note import Note


def select_minimum_risk_optimum(
    optimum: Optimum, profile: Profile, posterior: Posterior, loss: Loss, timeout_seconds: float
) -> Optimum:
    """Return the order with the minimum expected loss among those that tie with `optimum`."""
    if isinstance(loss.kind, Overtaking) and loss.eta == 1:
        pooled_draws = posterior.rank_draws.reshape(-1, len(optimum.items))
        solution = linear_ordering(
            optimum.costs,
            timeout_seconds,
            items=optimum.items,
            tie_break=loss.kind.compute_pair_costs(pooled_draws),
        )
        is_complete = bool(solution.optimal)
        ranks = solution.ranks if is_complete else optimum.ranks
    else:
        deadline = time.monotonic() + timeout_seconds
        ranks = _minimize_by_enumeration(optimum, posterior, loss, deadline)
        is_complete = time.monotonic() < deadline

    if is_complete:
        note = Note(
            "Of its equally good orders, this one has the least expected loss.",
            code="minimum_risk_optimum",
        )
    else:
        note = Note(
            "Time ran out among its equally good orders: another may have a lower expected loss.",
            code="tie_break_timeout",
        )
    return replace(optimum, ranks=ranks, notes=(note, *build_notes(profile, ranks)))


def _minimize_by_enumeration(
    optimum: Optimum, posterior: Posterior, loss: Loss, deadline: float
) -> IntArray:
    """Evaluate the optima until `deadline`. A separable loss is minimized block by block."""
    blocks = find_ordered_blocks(optimum.costs) if loss.kind.separable else [optimum.indices]
    ranks = optimum.ranks
    for block in blocks:
        if len(block) > 1:
            candidates = _enumerate_block_optima(optimum, ranks, block, deadline)
            ranks = min(candidates, key=partial(posterior.expected_loss, loss=loss))
    return ranks


def _enumerate_block_optima(
    optimum: Optimum, ranks: IntArray, block: IntArray, deadline: float
) -> Iterator[IntArray]:
    """Yield `ranks`, then a copy for each optimal order of the items in `block`."""
    yield ranks
    block_costs = optimum.costs[np.ix_(block, block)]
    block_items = [optimum.items[index] for index in block]
    rank_offset = ranks[block].min() - 1
    for block_ranking in optimal_orders(block_costs, items=block_items):
        if time.monotonic() > deadline:
            return
        candidate_ranks = ranks.copy()
        candidate_ranks[block] = rank_offset + block_ranking.ranks
        yield candidate_ranks
