"""A builder from unordered entries, each of which is one ballot's value for one item."""

from collections.abc import Callable

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.builder import CriterionScores, ObservationsBuilder
from pyrank.data.label_encoding import FactorizedLabels
from pyrank.data.segments import is_dense_enough
from pyrank.data.validation_errors import Location, find_located_cells
from pyrank.errors import Message
from pyrank.labels import Labels
from pyrank.limits import validate_profile_size

_MAX_LISTED_LOCATIONS = 5


def build_from_entries(
    judges: FactorizedLabels,
    items: FactorizedLabels,
    values: FloatArray,
    locate_entry: Callable[[int], str],
    contexts: Labels = (),
    *,
    is_marked_missing: BoolArray | None = None,
    criteria: CriterionScores | None = None,
    covariates: FloatArray | None = None,
    repeat_error: Message = "the item is given more than once",
) -> ObservationsBuilder:
    """Sort entries into ballots, and record an error for each repeated (ballot, item) cell.

    `judges` holds each ballot's judge and each entry's ballot index. An entry with a ballot or
    item index of -1 is skipped. `locate_entry` formats an entry's location in a file.
    """
    judge_labels, ballot_indices = judges
    item_labels, item_indices = items
    ballot_count, item_count = len(judge_labels), len(item_labels)
    validate_profile_size(ballot_count, item_count)
    cell_count = ballot_count * item_count
    cells = ballot_indices * item_count
    cells += item_indices
    cells[(ballot_indices < 0) | (item_indices < 0)] = cell_count

    def locate(ballot_index: int, item_index: int | None) -> str:
        if item_index is None:
            matches = np.flatnonzero(cells // item_count == ballot_index)[:1]
        else:
            matches = np.flatnonzero(cells == ballot_index * item_count + item_index)
        locations = dict.fromkeys(map(locate_entry, matches[:_MAX_LISTED_LOCATIONS].tolist()))
        return Location(" and ".join(locations), find_located_cells(*locations))

    sorted_cells, entries, repeated_cells = cells, None, cells[:0]
    if not ((cells[1:] > cells[:-1]).all() and (cells[-1:] < cell_count).all()):
        sorted_cells, entries, repeated_cells = _sort_cells(cells, cell_count)
    builder = ObservationsBuilder(
        items=item_labels,
        judges=judge_labels,
        contexts=contexts,
        ballot_offsets=sorted_cells.searchsorted(np.arange(0, cell_count + 1, item_count)),
        item_indices=item_indices,
        values=values,
        is_marked_missing=is_marked_missing,
        criteria=criteria,
        covariates=covariates,
        locate=locate,
    )
    if entries is not None:
        builder.take_entries(entries)
    builder.reject_cells(
        repeated_cells // item_count,
        repeated_cells % item_count,
        lambda ballot_index, item_index: repeat_error,
    )
    return builder


def _sort_cells(cells: IntArray, cell_count: int) -> tuple[IntArray, IntArray, IntArray]:
    """Return the sorted distinct cells below `cell_count`, each one's last entry, and repeats."""
    if is_dense_enough(cell_count, len(cells)):  # a counting sort
        last_entries = np.full(cell_count + 1, -1)
        last_entries[cells] = np.arange(len(cells))
        sorted_cells = np.flatnonzero(last_entries[:-1] >= 0)
        repeated_cells = sorted_cells[:0]
        if len(sorted_cells) < len(cells):
            repeated_cells = np.flatnonzero(np.bincount(cells)[:cell_count] > 1)
        return sorted_cells, last_entries[sorted_cells], repeated_cells
    order = cells.argsort(kind="stable")
    run_ends = np.flatnonzero(np.diff(cells[order], append=cell_count))
    entries = order[run_ends]
    sorted_cells = cells[entries]
    return sorted_cells, entries, sorted_cells[np.diff(run_ends, prepend=-1) > 1]
