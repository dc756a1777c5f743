"""`ObservationsBuilder`: unvalidated input, which `build_observations` validates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.fields import LOSS, TIE, WIN, Unranked
from pyrank.data.groups import Groups, resolve_member_groups
from pyrank.data.label_encoding import FactorizedLabels, lookup_label_codes, take_labels
from pyrank.data.segments import compute_offsets, find_segment_indices
from pyrank.data.validation_errors import Location, ValidationErrors, find_located_cells
from pyrank.errors import Message
from pyrank.labels import Labels, argsort_labels, validate_labels
from pyrank.limits import (
    MAX_OBSERVED_ITEMS,
    validate_limit,
    validate_matrix_size,
    validate_profile_size,
)
from pyrank.summary.note import Note

type Locator = Callable[[int, int | None], str]
"""Formats the location in a file of a ballot, or of one item on it. Empty if there is none."""

type CellDescriber = Callable[[int, int], Message]
"""Describes the error at a ballot index and an item index."""


class CriterionScores(NamedTuple):
    """The criteria behind combined scores. `scores` is entries × criteria."""

    names: Labels
    weights: FloatArray
    lower_is_better: BoolArray
    scores: FloatArray


def _omit_location(ballot_index: int, item_index: int | None) -> str:
    return ""


@dataclass(kw_only=True)
class ObservationsBuilder:
    """Entries as they were parsed, with the errors found so far.

    Attributes
    ----------
    items : tuple
    judges, contexts : tuple
        For ranks and scores, one label per ballot. `contexts` is empty unless a judge casts
        several ballots. For pairs, the distinct labels.
    judge_indices, context_indices : ndarray or None
        For pairs only: each ballot's index into `judges` and `contexts`, or -1.
    ballot_offsets, item_indices, values : ndarray
        As in `Observations`, but a NaN value is a blank, ranks are not normalized, and a pair's
        item index is -1 for a blank label.
    is_marked_missing : ndarray or None
        Per entry: whether the item is marked as not assessed, whatever a blank means.
    lower_is_better : ndarray or None
        Each ballot's direction. Setting it declares that the values are scores.
    judge_groups, item_groups : mapping, iterable or None
        Keyed by or aligned with `judges` and `items`.
    unranked : str or None
        The meaning of an omitted item, if the entries require one.
    """

    items: Labels
    judges: Labels
    ballot_offsets: IntArray
    item_indices: IntArray
    values: FloatArray
    contexts: Labels = ()
    is_pairwise: bool = False
    judge_indices: IntArray | None = None
    context_indices: IntArray | None = None
    counts: FloatArray | None = None
    judge_groups: Groups | None = None
    item_groups: Groups | None = None
    lower_is_better: BoolArray | None = None
    is_marked_missing: BoolArray | None = None
    criteria: CriterionScores | None = None
    display_positions: IntArray | None = None
    weights: FloatArray | None = None
    covariate_names: Labels = ()
    covariates: FloatArray | None = None
    unranked: Unranked | None = None
    notes: list[Note] = field(default_factory=list)
    locate: Locator = _omit_location
    errors: ValidationErrors = field(default_factory=ValidationErrors)

    @classmethod
    def from_matrix(
        cls,
        values: FloatArray,
        items: Labels,
        judges: Labels,
        contexts: Labels = (),
        *,
        is_marked_missing: BoolArray | None = None,
        locate: Locator = _omit_location,
    ) -> Self:
        """Create an entry for each cell of a ballots × items matrix, which the builder now owns."""
        ballot_count, item_count = values.shape
        return cls(
            items=items,
            judges=judges,
            contexts=contexts,
            ballot_offsets=np.arange(0, values.size + 1, item_count),
            item_indices=np.arange(item_count)[None].repeat(ballot_count, axis=0).ravel(),
            values=values.ravel(),
            is_marked_missing=None if is_marked_missing is None else is_marked_missing.ravel(),
            locate=locate,
        )

    @classmethod
    def from_pairs(
        cls,
        items: FactorizedLabels,
        counts: FloatArray | None,
        judges: FactorizedLabels | None,
        contexts: FactorizedLabels | None,
        locate_row: Callable[[int], str],
    ) -> Self:
        """Create a ballot for each two consecutive codes of `items`: a winner and a loser."""
        item_labels, item_indices = items
        row_count = len(item_indices) // 2
        unlabeled = (), np.full(row_count, -1)
        judge_labels, judge_indices = judges or unlabeled
        context_labels, context_indices = contexts or unlabeled
        return cls(
            is_pairwise=True,
            items=item_labels,
            judges=judge_labels,
            contexts=context_labels,
            ballot_offsets=np.arange(0, 2 * row_count + 1, 2),
            item_indices=item_indices,
            values=np.tile([WIN, LOSS], row_count),
            judge_indices=judge_indices,
            context_indices=context_indices,
            counts=counts,
            locate=lambda ballot_index, item_index: locate_row(ballot_index),
        )

    @property
    def ballot_count(self) -> int:
        """The number of ballots, including invalid ones."""
        return len(self.ballot_offsets) - 1

    def set_pair_covariates(self, names: Labels, differences: FloatArray) -> None:
        """Store pairs × `names` of differences on the first entry of each pair."""
        self.covariate_names = names
        self.covariates = np.zeros((len(self.values), len(names)))
        self.covariates[0::2] = differences

    def apply_outcomes(self, first_shares: FloatArray, *, is_display_order: bool) -> None:
        """Set the share of each win that goes to the pair's first entry, and put winners first.

        With `is_display_order`, the current order of the entries becomes `display_positions`.
        """
        self.values = np.column_stack([first_shares, WIN - first_shares]).ravel()
        if is_display_order:
            self.display_positions = np.tile([0, 1], self.ballot_count)
        entries = np.arange(len(self.values))
        entries ^= (first_shares < TIE).repeat(2)
        self.take_entries(entries)

    def format_ballot(self, ballot_index: int, item_index: int | None = None) -> str:
        """Identify a ballot or a cell for a message: `judge 'J1', item 'A' (row 4)`."""
        location = self.locate(ballot_index, item_index)
        if self.is_pairwise:
            return location
        text = f"judge {self.judges[ballot_index]!r}"
        if self.contexts:
            text += f", ballot {self.contexts[ballot_index]!r}"
        if item_index is not None:
            text += f", item {self.items[item_index]!r}"
        return Location(f"{text} ({location})", find_located_cells(location)) if location else text

    def reject_ballots(self, is_invalid: BoolArray, describe: Callable[[int], Message]) -> None:
        """Record an error for each ballot under the mask. `describe` takes a ballot index."""
        ballot_indices = np.flatnonzero(is_invalid)

        def describe_error(error_index: int) -> Message:
            ballot_index = int(ballot_indices[error_index])
            return t"{self.format_ballot(ballot_index)}: {describe(ballot_index)}"

        self.errors.add_errors(ballot_indices, describe_error)

    def reject_cells(
        self, ballot_indices: IntArray, item_indices: IntArray, describe: CellDescriber
    ) -> None:
        """Record an error for each (ballot, item) cell."""

        def describe_error(error_index: int) -> Message:
            cell = ballot_indices[error_index], item_indices[error_index]
            return t"{self.format_ballot(*cell)}: {describe(*cell)}"

        self.errors.add_errors(ballot_indices, describe_error)

    def reject_entries(self, is_invalid: BoolArray, describe: Callable[[int], Message]) -> None:
        """Record an error for each entry under the mask. `describe` takes an entry index."""
        if not is_invalid.any():
            return
        entries = np.flatnonzero(is_invalid)
        ballot_indices = find_segment_indices(self.ballot_offsets, entries)

        def describe_error(error_index: int) -> Message:
            entry = int(entries[error_index])
            cell = self.format_ballot(ballot_indices[error_index], int(self.item_indices[entry]))
            return t"{cell}: {describe(entry)}"

        self.errors.add_errors(ballot_indices, describe_error)

    def reject_omitted_items(self, ballot_mask: BoolArray, cause: Message) -> None:
        """Record an error for each item that has no entry on a ballot under the mask."""
        for ballot_index in np.flatnonzero(ballot_mask):
            start, end = self.ballot_offsets[ballot_index : ballot_index + 2]
            omitted = np.delete(np.arange(len(self.items)), self.item_indices[start:end])
            self.reject_cells(np.full(len(omitted), ballot_index), omitted, lambda *_: cause)

    def mark_omitted_items_missing(self) -> None:
        """Add an entry that is marked missing for each item that a ballot omits."""
        if not len(self.values):
            return
        item_count = len(self.items)
        validate_matrix_size(self.ballot_count, item_count)
        row_starts = np.arange(self.ballot_count + 1) * item_count
        entries = np.full(row_starts[-1], -1)
        cells = row_starts[:-1].repeat(np.diff(self.ballot_offsets)) + self.item_indices
        entries[cells] = np.arange(len(cells))
        if self.is_marked_missing is None:
            self.is_marked_missing = np.zeros(len(cells), bool)
        self.take_entries(entries)
        self.ballot_offsets = row_starts
        self.item_indices = np.tile(np.arange(item_count), self.ballot_count)
        self.values[entries < 0] = np.nan
        self.is_marked_missing[entries < 0] = True

    def set_items(self, items: Labels) -> None:
        """Use `items`, in this order, and record an error for each entry of another item.

        Pairs need this call even with empty `items`, which sorts the items that they name.
        """
        if self.is_pairwise:
            self._set_pair_items(items or take_labels(self.items, argsort_labels(self.items)))
        elif items:
            self._set_ballot_items(items)

    def _set_pair_items(self, items: Labels) -> None:
        items = validate_labels(items, len(items))
        validate_limit(len(items), MAX_OBSERVED_ITEMS, "items")
        old_items, old_indices = self.items, self.item_indices
        self.items = items
        self.item_indices = np.append(lookup_label_codes(old_items, items), -1)[old_indices]
        is_blank = old_indices < 0
        is_unknown = (self.item_indices < 0) & ~is_blank

        def describe_unknown(ballot_index: int) -> str:
            entry = 2 * ballot_index if is_unknown[2 * ballot_index] else 2 * ballot_index + 1
            return f"{old_items[old_indices[entry]]!r} is not one of the items"

        self.reject_ballots(is_blank[0::2] | is_blank[1::2], lambda _: "a name is missing")
        self.reject_ballots(is_unknown[0::2] | is_unknown[1::2], describe_unknown)

    def _set_ballot_items(self, items: Labels) -> None:
        items = validate_labels(items, len(items))
        validate_profile_size(self.ballot_count, len(items))
        new_indices = lookup_label_codes(self.items, items)
        old_indices = np.full(len(items), -1)
        old_indices[new_indices[new_indices >= 0]] = np.flatnonzero(new_indices >= 0)
        # If both 7 and "7" match one of `items`, only the later one is kept.
        is_known = np.isin(np.arange(len(self.items)), old_indices)[self.item_indices]
        self.reject_entries(
            ~is_known & ~np.isnan(self.values), lambda _: "this is not one of the items"
        )
        if groups := resolve_member_groups(self.item_groups, self.items, "item"):
            self.item_groups = take_labels((*groups, None), old_indices)
        entries = np.flatnonzero(is_known)
        ballot_indices = find_segment_indices(self.ballot_offsets, entries)
        self.ballot_offsets = compute_offsets(np.bincount(ballot_indices, None, self.ballot_count))
        self.item_indices = new_indices[self.item_indices]
        cells = ballot_indices * len(items) + self.item_indices[entries]
        self.take_entries(entries[cells.argsort(kind="stable")])
        locate_old = self.locate
        self.locate = lambda ballot_index, item_index: locate_old(
            ballot_index, None if item_index is None else old_indices[item_index]
        )
        self.items = items

    def take_entries(self, entries: IntArray) -> None:
        """Index every per-entry array by `entries`. The caller updates `ballot_offsets`."""
        self.item_indices = self.item_indices[entries]
        self.values = self.values[entries]
        if self.is_marked_missing is not None:
            self.is_marked_missing = self.is_marked_missing[entries]
        if self.criteria is not None:
            self.criteria = self.criteria._replace(scores=self.criteria.scores[entries])
        if self.display_positions is not None:
            self.display_positions = self.display_positions[entries]
        if self.covariates is not None:
            self.covariates = self.covariates.take(entries, axis=0)
