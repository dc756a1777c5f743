"""The connected components of the graph in which a ballot links the items that it observes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, IntArray
from pyrank.data.fields import ObservationFields, ObservationKind
from pyrank.data.label_encoding import take_labels
from pyrank.data.segments import compute_offsets, find_segment_indices
from pyrank.labels import Label, Labels, argsort_labels, format_labels
from pyrank.summary.note import Note

_MAX_LISTED_COMPONENTS = 5
_ENTRIES_PER_BATCH = 2**16


class Connectivity(NamedTuple):
    """The items that no ballot observes, and the components of the others, all in label order."""

    unobserved_items: Labels
    components: list[Labels]


def find_connected_components(observations: ObservationFields) -> Connectivity:
    """Partition the items. An item that is implicitly last on a ballot is observed by it."""
    items = observations.items
    ballot_count = len(observations.counts)
    if not observations.criteria and len(observations.values) == ballot_count * len(items):
        return Connectivity((), [take_labels(items, argsort_labels(items))])
    if observations.unranked == "last":
        roots = _find_roots_with_implicit_items(observations)
    else:
        roots = _find_roots(observations.ballot_offsets, observations.item_indices, len(items))
    items_by_root: dict[int, list[Label]] = {}
    order = argsort_labels(items)
    for index, root in zip(order.tolist(), roots[order].tolist(), strict=True):
        items_by_root.setdefault(root, []).append(items[index])
    unobserved_items = tuple(items_by_root.pop(-1, ()))
    return Connectivity(unobserved_items, [tuple(labels) for labels in items_by_root.values()])


def describe_connectivity(connectivity: Connectivity, kind: ObservationKind) -> tuple[Note, ...]:
    """Return a note on unobserved items and a note on disconnected components, where they exist."""
    unobserved_items, components = connectivity
    notes = []
    if unobserved_items:
        labels = format_labels(unobserved_items)
        if kind == "pairs":
            text = f"{labels} never played, so any place is a guess."
        else:
            ending = "it belongs" if len(unobserved_items) == 1 else "they belong"
            text = f"No judge saw {labels}, so the ballots do not say where {ending}."
        notes.append(Note(text, code="unobserved_items", items=unobserved_items))
    if len(components) > 1:
        relation = "that never met" if kind == "pairs" else "with no judge in common"
        source = "results" if kind == "pairs" else "ballots"
        text = (
            f"The items fall into {len(components):,} groups {relation} "
            f"({format_components(components)}), so the {source} do not compare items of "
            "different groups."
        )
        notes.append(Note(text, code="disconnected_items", components=tuple(components)))
    return tuple(notes)


def format_components(components: Sequence[Iterable[Label]]) -> str:
    """Format the first few components for a message: `'a' and 'b'; 'c' and 'd'; …`."""
    parts = [format_labels(component) for component in components[:_MAX_LISTED_COMPONENTS]]
    if len(components) > _MAX_LISTED_COMPONENTS:
        parts.append("…")
    return "; ".join(parts)


def _find_roots(offsets: IntArray, item_indices: IntArray, item_count: int) -> IntArray:
    """Return the lowest item index in each item's component, or -1 for an item with no entry.

    This is a vectorized union-find. SciPy's takes longer to import than most inputs take to read.
    """
    is_observed = np.zeros(item_count, bool)
    is_observed[item_indices] = True
    roots = np.arange(item_count)
    for start in range(0, len(item_indices), _ENTRIES_PER_BATCH):
        entries = np.arange(start, min(start + _ENTRIES_PER_BATCH, len(item_indices)))
        first_entries = offsets[find_segment_indices(offsets, entries)]
        roots = _merge_components(roots, item_indices[entries], item_indices[first_entries])
        if np.ptp(roots[is_observed]) == 0:
            break
    return np.where(is_observed, roots, -1)


def _merge_components(roots: IntArray, sources: IntArray, targets: IntArray) -> IntArray:
    """Return `roots` after adding the edges from `sources` to `targets`."""
    while True:
        sources, targets = roots[sources], roots[targets]
        is_crossing = sources != targets
        if not is_crossing.any():
            return roots
        sources, targets = sources[is_crossing], targets[is_crossing]
        np.minimum.at(roots, np.maximum(sources, targets), np.minimum(sources, targets))
        while not np.array_equal(compressed := roots[roots], roots):
            roots = compressed


def _find_roots_with_implicit_items(observations: ObservationFields) -> IntArray:
    """Like `_find_roots`, where a ballot observes every item that it does not mark as missing.

    The items of the ballot with the fewest marks are connected, so they are contracted to node 0.
    The remaining ballots × nodes matrix is no larger than the marks plus one column.
    """
    item_count = len(observations.items)
    offsets, missing_items = observations.missing_offsets, observations.missing_item_indices
    if offsets is None or missing_items is None:
        return np.zeros(item_count, np.int64)
    missing_counts = np.diff(offsets)
    ballot_count, fullest_ballot = len(missing_counts), missing_counts.argmin()
    other_items = missing_items[offsets[fullest_ballot] : offsets[fullest_ballot + 1]]
    node_count = len(other_items) + 1
    item_nodes = np.zeros(item_count, np.int64)
    item_nodes[other_items] = np.arange(1, node_count)
    cells = np.arange(ballot_count).repeat(missing_counts) * node_count + item_nodes[missing_items]
    mark_counts = np.bincount(cells, minlength=ballot_count * node_count).reshape(-1, node_count)
    is_observed: BoolArray = mark_counts < np.bincount(item_nodes, minlength=node_count)
    node_offsets = compute_offsets(is_observed.sum(axis=1))
    return _find_roots(node_offsets, is_observed.nonzero()[1], node_count)[item_nodes]
