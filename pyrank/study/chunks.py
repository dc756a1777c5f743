"""Splits a grid point's replicates into chunks, the units of work and of checkpointing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyrank.arrays import FloatArray
from pyrank.decision.loss import Loss
from pyrank.decision.losses.base import NativeLoss
from pyrank.rules import RuleLike
from pyrank.study.grid_point import GridPoint

# A cost model in microseconds. Measured times would not repeat, and the chunk boundaries determine
# the rounding of the sums.
_TARGET_CHUNK_COST = 250_000
_RANK_COST = 0.01  # per judge and item
_ITEM_PAIRS_PER_MICROSECOND = 4000  # per judge
_CALLBACK_LOSS_COST = 10
_CALLBACK_RULE_COST = 300
_CALLBACK_METRIC_COST = 100
_NATIVE_RULE_COST = 0.1
_NATIVE_DRAW_COST = 0.02  # per item
_SUBSET_COST = 0.02  # per item, subset and loss
_ITEMS_SEARCHED_IN_ONE_MICROSECOND = 14
_SEARCH_COST_EXPONENT = 4


class Chunk(NamedTuple):
    """Consecutive replicates of one grid point."""

    point_index: int
    first_replicate: int
    replicate_count: int


class Probe(NamedTuple):
    """The sums over the first replicates of a chunk, which are recomputed on resuming."""

    replicate_count: int
    sums: FloatArray


class ChunkResult(NamedTuple):
    """A finished chunk."""

    chunk: Chunk
    sums: FloatArray
    probe: Probe | None = None


def iterate_chunks(chunk_sizes: Sequence[int], replicate_count: int) -> Iterator[Chunk]:
    """Yield every chunk of a study, given the chunk size of each grid point."""
    for point_index, chunk_size in enumerate(chunk_sizes):
        for first_replicate in range(0, replicate_count, chunk_size):
            remaining_count = replicate_count - first_replicate
            yield Chunk(point_index, first_replicate, min(chunk_size, remaining_count))


def estimate_chunk_size(point: GridPoint) -> int:
    """Return the number of replicates that take about a quarter of a second."""
    cost_per_rank = _RANK_COST + point.item_count / _ITEM_PAIRS_PER_MICROSECOND
    base_cost = point.item_count * point.ballot_count * cost_per_rank
    callback_loss_count = sum(
        not (isinstance(loss, Loss) and isinstance(loss.kind, NativeLoss)) for loss in point.losses
    )
    base_cost += _CALLBACK_LOSS_COST * callback_loss_count
    base_cost += _CALLBACK_METRIC_COST * sum(callable(slot.metric) for slot in point.metrics)
    replicate_cost = sum(base_cost + _estimate_rule_cost(rule, point) for rule in point.rules)
    return max(1, int(_TARGET_CHUNK_COST / replicate_cost))


def _estimate_rule_cost(rule: RuleLike, point: GridPoint) -> float:
    """Return the microseconds that `rule` takes in addition to reading the ballots."""
    item_count = point.item_count
    if point.is_sampled(rule):
        return item_count * point.draw_count * (_NATIVE_DRAW_COST if point.is_native(rule) else 1)
    if rule == "mel":
        return _SUBSET_COST * item_count * 2.0**item_count * len(point.objectives)
    if rule in ("kemeny", "maximum_likelihood"):
        return (item_count / _ITEMS_SEARCHED_IN_ONE_MICROSECOND) ** _SEARCH_COST_EXPONENT
    return _NATIVE_RULE_COST if point.is_native(rule) else _CALLBACK_RULE_COST
