"""Lists the scores, ranks or comparisons of one item or one judge."""

from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray
from pyrank.data.observations import Observations
from pyrank.labels import Label

MAX_LISTED_ENTRIES = 500


class Entry(NamedTuple):
    """One observed value: a score, a rank, or the item's share of a win against an opponent."""

    item_index: int
    judge_index: int | None
    context: Label | None
    opponent_index: int | None
    value: float
    vote_count: int


class EntryList(NamedTuple):
    """The first `MAX_LISTED_ENTRIES` entries in the file's order, and the number of the others."""

    entries: list[Entry]
    omitted_count: int


def list_item_entries(observations: Observations, item_index: int) -> EntryList:
    """Return the entries of the item with `item_index`."""
    combined = observations.combined
    return _list_entries(combined, combined.item_indices == item_index)


def list_judge_entries(observations: Observations, judge_index: int) -> EntryList:
    """Return the entries of the judge with `judge_index`, with one for each comparison."""
    combined = observations.combined
    is_listed = combined.judge_indices[combined.entry_ballot_indices] == judge_index
    if combined.kind == "pairs":
        is_listed[1::2] = False
    return _list_entries(combined, is_listed)


def _list_entries(observations: Observations, is_listed: BoolArray) -> EntryList:
    indices = np.flatnonzero(is_listed).tolist()
    entries = [_create_entry(observations, index) for index in indices[:MAX_LISTED_ENTRIES]]
    return EntryList(entries, len(indices) - len(entries))


def _create_entry(observations: Observations, index: int) -> Entry:
    ballot_index = observations.entry_ballot_indices[index]
    judge_index = context = opponent_index = None
    if observations.judge_indices[ballot_index] >= 0:
        judge_index = int(observations.judge_indices[ballot_index])
    if observations.contexts and observations.context_indices[ballot_index] >= 0:
        context = observations.contexts[observations.context_indices[ballot_index]]
    if observations.kind == "pairs":
        opponent_index = int(observations.item_indices[index - 1 if index % 2 else index + 1])
    return Entry(
        item_index=int(observations.item_indices[index]),
        judge_index=judge_index,
        context=context,
        opponent_index=opponent_index,
        value=float(observations.values[index]),
        vote_count=int(observations.counts[ballot_index]),
    )
