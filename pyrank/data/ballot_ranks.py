"""The ranks on ballots of ranks or scores, without a matrix of all ballots by all items."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.groups import encode_groups
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets, compute_segment_ranks

_CELLS_PER_CHUNK = 2**21
_MIN_JUDGES_PER_CHUNK = 256


class RankedEntries(NamedTuple):
    """An entry for each item that a ballot ranks, even implicitly, by ballot and then by label."""

    offsets: IntArray
    ballot_indices: IntArray
    item_indices: IntArray
    centered_midranks: FloatArray
    is_in_group: BoolArray

    @classmethod
    def from_observations(cls, observations: Observations) -> Self:
        """Collect the entries. Memory follows their number."""
        if observations.unranked == "last":
            matrix = build_rank_matrix(observations, np.arange(len(observations.items)))
            ballots, items = np.nonzero(~np.isnan(matrix))
            ranks = matrix[ballots, items]
        else:
            combined = observations.combined
            ballots, items = combined.entry_ballot_indices, combined.item_indices
            ranks = compute_listed_ranks(observations)
        keys = ballots * len(observations.items) + rank_labels(observations.items)[items]
        order = np.argsort(keys, kind="stable")
        items, ranks = items[order], ranks[order]
        offsets = compute_offsets(count_ranked_items(observations))
        midranks = (ranks - compute_segment_ranks(-ranks, offsets)) / 2
        is_in_group = np.zeros(len(items), bool)
        if observations.has_groups:
            ballot_codes, item_codes = encode_ballot_groups(observations)
            is_in_group = ballot_codes[ballots] == item_codes[items]
        return cls(offsets, ballots, items, midranks, is_in_group)


def count_ranked_items(observations: Observations) -> IntArray:
    """Return the number of items that each ballot ranks, including those implicitly last."""
    return observations.combined.ballot_sizes + observations.implicit_last_counts


def compute_listed_ranks(observations: Observations) -> FloatArray:
    """Return the competition rank of each entry of `observations.combined` on its ballot."""
    combined = observations.combined
    if combined.lower_is_better is None:
        return combined.values
    is_ascending = combined.lower_is_better[combined.entry_ballot_indices]
    keys = np.where(is_ascending, combined.values, -combined.values)
    return compute_segment_ranks(keys, combined.ballot_offsets)


def find_ranked_items(observations: Observations) -> IntArray:
    """Return the indices of the items that the ballots can rank, sorted by label."""
    label_order = np.argsort(rank_labels(observations.items))
    if observations.unranked == "last":
        return label_order
    return label_order[observations.item_vote_counts[label_order] > 0]


def build_rank_matrix(observations: Observations, item_indices: IntArray) -> FloatArray:
    """Return the columns `item_indices` of `observations.rank_matrix`, without building it."""
    combined = observations.combined
    columns = np.full(len(observations.items), -1)
    columns[item_indices] = np.arange(len(item_indices))
    matrix = np.full((observations.ballot_count, len(item_indices)), np.nan)

    def assign_ranks(ballots: IntArray, items: IntArray, ranks: FloatArray) -> None:
        is_selected = columns[items] >= 0
        matrix[ballots[is_selected], columns[items[is_selected]]] = ranks[is_selected]

    if observations.unranked == "last":
        matrix[:] = combined.ballot_sizes[:, None] + 1
        ballots, items = list_missing_entries(observations)
        assign_ranks(ballots, items, np.full(len(items), np.nan))
    ranks = compute_listed_ranks(observations)
    assign_ranks(combined.entry_ballot_indices, combined.item_indices, ranks)
    return matrix


def list_missing_entries(observations: Observations) -> tuple[IntArray, IntArray]:
    """Return the ballot and the item of each entry that a top list marks as missing."""
    ballots = np.arange(observations.ballot_count).repeat(observations.missing_counts)
    items = observations.missing_item_indices
    return ballots, np.empty(0, np.int64) if items is None else items


def iterate_judge_chunks(
    observations: Observations, column_count: int
) -> Iterator[tuple[IntArray, Observations]]:
    """Yield the indices and the ballots of as many judges at a time as suit a small matrix."""
    judge_count = max(_CELLS_PER_CHUNK // column_count, _MIN_JUDGES_PER_CHUNK)
    chunk_indices = observations.judge_indices // judge_count
    if not chunk_indices.any():
        yield np.arange(observations.ballot_count), observations
        return
    for chunk_index in np.unique(chunk_indices):
        ballot_indices = np.flatnonzero(chunk_indices == chunk_index)
        yield ballot_indices, observations.select_ballots(ballot_indices)


def encode_ballot_groups(observations: Observations) -> tuple[IntArray, IntArray]:
    """Return a code for each ballot and each item. Codes are equal exactly within a group."""
    judge_codes, item_codes = encode_groups(
        observations.judge_groups or (), observations.item_groups or ()
    )
    return judge_codes[observations.judge_indices], item_codes
