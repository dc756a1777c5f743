"""`Observations`: the immutable long-form data behind `Profile` and `Comparisons`."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyrank.arrays import BoolArray, FloatArray, IntArray, compute_competition_ranks
from pyrank.data.connectivity import Connectivity, describe_connectivity, find_connected_components
from pyrank.data.fields import BALLOT_DTYPES, ENTRY_DTYPES, ObservationFields, make_read_only
from pyrank.data.groups import encode_groups
from pyrank.data.label_encoding import compact_codes, rank_labels, take_labels
from pyrank.data.pairwise_counts import PairwiseCounts
from pyrank.data.segments import (
    compute_offsets,
    compute_segment_ranks,
    is_dense_enough,
    select_segments,
)
from pyrank.errors import InputError
from pyrank.labels import Labels
from pyrank.limits import MAX_CELLS, MAX_ITEMS, validate_limit
from pyrank.summary.note import Note


class Observations(ObservationFields):
    """Validated ranks, scores or pairwise comparisons, in memory proportional to their entries.

    `ObservationFields` documents the stored fields. The `*_matrix` properties are dense ballots ×
    items views of ranks or scores. They are built on first use, and raise `InputError` above
    `MAX_CELLS` cells or `MAX_ITEMS` items.
    """

    @classmethod
    def from_rank_matrix(
        cls,
        ranks: FloatArray,
        judge_groups: Labels | None = None,
        item_groups: Labels | None = None,
    ) -> Self:
        """Wrap simulated competition ranks, unvalidated. NaN is unseen, and labels are 0, 1, …"""
        ballot_count, item_count = ranks.shape
        is_listed = ~np.isnan(ranks)
        observations = cls(
            kind="ranks",
            items=tuple(range(item_count)),
            judges=tuple(range(ballot_count)),
            ballot_offsets=compute_offsets(is_listed.sum(axis=1)),
            item_indices=np.flatnonzero(is_listed) % item_count,
            values=ranks[is_listed].astype(float, copy=False),
            judge_indices=np.arange(ballot_count),
            context_indices=np.full(ballot_count, -1),
            counts=np.ones(ballot_count, np.int64),
            judge_groups=judge_groups,
            item_groups=item_groups,
            validate=False,
        )
        observations.seed_value_matrix(ranks)
        return observations

    def __repr__(self) -> str:
        return (
            f"<Observations: {len(self.values):,} entries on {self.ballot_count:,} ballots, "
            f"{len(self.items):,} items, {self.kind}>"
        )

    @property
    def ballot_count(self) -> int:
        """The number of stored ballots."""
        return len(self.counts)

    @property
    def vote_count(self) -> int:
        """The sum of the ballots' counts."""
        return int(self.counts.sum())

    @property
    def weighted_counts(self) -> FloatArray:
        """Each ballot's count times its weight."""
        return self.counts * (1.0 if self.weights is None else self.weights)

    @property
    def ballot_sizes(self) -> IntArray:
        """The number of entries on each ballot."""
        return self.ballot_offsets[1:] - self.ballot_offsets[:-1]

    @property
    def missing_counts(self) -> IntArray:
        """The number of items that each ballot marks as missing."""
        if self.missing_offsets is None:
            return np.zeros(self.ballot_count, np.int64)
        return np.diff(self.missing_offsets)

    @property
    def implicit_last_counts(self) -> IntArray:
        """The number of items that each ballot ranks last by omitting them."""
        if self.unranked == "unseen":
            return np.zeros(self.ballot_count, np.int64)
        return len(self.items) - self.combined.ballot_sizes - self.missing_counts

    @property
    def is_complete(self) -> bool:
        """Whether every ballot lists every item."""
        return len(self.combined.values) == self.ballot_count * len(self.items)

    @property
    def is_dense(self) -> bool:
        """Whether the dense matrices are allowed, and small or proportional to the entries."""
        cell_count = self.ballot_count * len(self.items)
        is_allowed = cell_count <= MAX_CELLS and len(self.items) <= MAX_ITEMS
        return is_allowed and is_dense_enough(cell_count, len(self.values))

    @property
    def has_groups(self) -> bool:
        """Whether both the judges and the items have groups."""
        return bool(self.judge_groups and self.item_groups)

    @property
    def combined(self) -> Observations:
        """These observations with one entry per ballot and item: criteria become their mean."""
        return self._combined_criteria if self.criteria else self

    @cached_property
    def entry_ballot_indices(self) -> IntArray:
        """Each entry's ballot."""
        return make_read_only(np.arange(self.ballot_count).repeat(self.ballot_sizes))

    @cached_property
    def entry_in_group(self) -> BoolArray:
        """Whether each entry's item is in the group of its ballot's judge."""
        if not self.has_groups:
            return make_read_only(np.zeros(len(self.values), bool))
        ballot_codes, item_codes = self._encode_groups()
        entry_codes = ballot_codes.repeat(self.ballot_sizes)
        return make_read_only(entry_codes == item_codes[self.item_indices])

    @property
    def item_vote_counts(self) -> IntArray:
        """For each item, the sum of the counts of the ballots that list it."""
        combined = self.combined
        entry_counts = self.counts.astype(float).repeat(combined.ballot_sizes)
        return np.bincount(combined.item_indices, entry_counts, len(self.items)).astype(np.int64)

    @property
    def mean_scores(self) -> FloatArray | None:
        """Each item's mean score. None without scores, or where their directions differ."""
        if self.lower_is_better is None or len(np.unique(self.lower_is_better)) > 1:
            return None
        combined = self.combined
        if combined.is_dense and combined.score_matrix is not None:
            totals = self.counts @ np.nan_to_num(combined.score_matrix)
        else:
            weighted_scores = self.counts.repeat(combined.ballot_sizes) * combined.values
            totals = np.bincount(combined.item_indices, weighted_scores, len(self.items))
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / self.item_vote_counts)

    @property
    def ballot_has_order(self) -> BoolArray:
        """Whether each ballot of ranks or scores puts some item ahead of another."""
        if self.is_dense:
            return np.asarray((self.rank_matrix > 1).any(axis=1))
        combined = self.combined
        ranks = compute_segment_ranks(combined.values, combined.ballot_offsets)
        has_order = (combined.ballot_sizes > 0) & (self.implicit_last_counts > 0)
        has_order[combined.entry_ballot_indices[ranks > 1]] = True
        return has_order

    @property
    def cluster_indices(self) -> IntArray:
        """Each pair's resampling unit, in label order: its context, else its judge, else -1."""
        labels, indices = self.judges, self.judge_indices
        if self.contexts:
            labels, indices = self.contexts, self.context_indices
        cluster_indices: IntArray = np.append(rank_labels(labels), -1)[indices]
        return cluster_indices

    @cached_property
    def rank_matrix(self) -> FloatArray:
        """Competition ranks. NaN is unseen, and items that are implicitly last tie."""
        ranks = self.combined._value_matrix
        if self.lower_is_better is not None:
            signs = np.where(self.lower_is_better, 1.0, -1.0)
            ranks = compute_competition_ranks(ranks * signs[:, None])
        if self.unranked == "last" and not self.is_complete:
            last_ranks = self.combined.ballot_sizes + 1.0
            ranks = np.where(self.listed_matrix, ranks, last_ranks[:, None])
            if self.missing_item_indices is not None:
                ballot_indices = np.arange(self.ballot_count).repeat(self.missing_counts)
                ranks[ballot_indices, self.missing_item_indices] = np.nan
        return make_read_only(ranks)

    @property
    def score_matrix(self) -> FloatArray | None:
        """Combined scores, with NaN for no score. None unless `kind` is `"scores"`."""
        return self.combined._value_matrix if self.kind == "scores" else None

    @cached_property
    def listed_matrix(self) -> BoolArray:
        """Whether the ballot has an entry for the item."""
        return make_read_only(~np.isnan(self.combined._value_matrix))

    @cached_property
    def in_group_matrix(self) -> BoolArray:
        """Whether the item is in the group of the ballot's judge."""
        shape = self._validate_matrix_shape()
        if not self.has_groups:
            return make_read_only(np.zeros(shape, bool))
        return make_read_only(np.equal.outer(*self._encode_groups()))

    @cached_property
    def pairwise_counts(self) -> PairwiseCounts:
        """Pairwise comparisons aggregated by pair, with the items numbered in label order."""
        if self.kind != "pairs":
            raise InputError(
                f"pairwise_counts requires pairwise comparisons, not {self.kind}",
                code="unsupported_data",
                kind=self.kind,
            )
        item_indices = rank_labels(self.items)[self.item_indices]
        in_group = self.entry_in_group.view(np.int8)
        return PairwiseCounts.from_rows(
            len(self.items),
            winners=item_indices[0::2],
            losers=item_indices[1::2],
            group_differences=(in_group[0::2] - in_group[1::2]).astype(np.int64),
            winner_shares=self.values[0::2],
            weights=self.weighted_counts,
        )

    @cached_property
    def connectivity(self) -> Connectivity:
        """The unobserved items, and the connected components of the others."""
        return find_connected_components(self)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Warnings about dropped input, and about the items that are not compared."""
        if self.is_complete:
            return self.input_notes
        return self.input_notes + describe_connectivity(self.connectivity, self.kind)

    def select_ballots(self, selection: ArrayLike) -> Self:
        """Return the ballots at some indices, which may repeat, or under a mask.

        All items stay. The judges and contexts are those in use, in order of first appearance.
        """
        try:
            indices = np.arange(self.ballot_count)[selection]  # type: ignore[index]
        except IndexError as error:
            raise InputError(
                f"cannot select these of {self.ballot_count:,} rows: {error}", code="invalid_value"
            ) from None
        if indices.ndim != 1:
            raise InputError(
                f"rows must be a mask or a list of indices, not {selection!r:.80}",
                code="invalid_value",
            )
        if not len(indices):
            raise InputError("there are no ballots in the selection", code="empty_input")
        changes: dict[str, Any] = {}
        changes["ballot_offsets"], entry_indices = select_segments(self.ballot_offsets, indices)
        changes |= self._take_fields(ENTRY_DTYPES, entry_indices)
        changes |= self._take_fields(BALLOT_DTYPES, indices)
        if self.missing_offsets is not None and self.missing_item_indices is not None:
            changes["missing_offsets"], missing = select_segments(self.missing_offsets, indices)
            changes["missing_item_indices"] = self.missing_item_indices[missing]
        used_judges, changes["judge_indices"] = compact_codes(changes["judge_indices"])
        used_contexts, changes["context_indices"] = compact_codes(changes["context_indices"])
        changes["judges"] = take_labels(self.judges, used_judges)
        changes["contexts"] = take_labels(self.contexts, used_contexts)
        if self.judge_groups is not None:
            changes["judge_groups"] = take_labels(self.judge_groups, used_judges)
        return replace(self, **changes, validate=False)

    def replace_counts(self, counts: ArrayLike) -> Self:
        """Return these ballots with new `counts`. Ballots with a count of 0 are dropped."""
        new_counts = np.array(counts)
        is_integer = new_counts.dtype.kind in "iu"
        if new_counts.shape != self.counts.shape or not is_integer or (new_counts < 0).any():
            raise InputError(
                f"counts must be {self.ballot_count:,} integers of at least 0",
                code="invalid_value",
                parameter="counts",
            )
        observations = replace(self, counts=new_counts.astype(np.int64), validate=False)
        return observations if new_counts.all() else observations.select_ballots(new_counts > 0)

    def replace_origin(self, origin: str) -> Self:
        """Return a copy with a new `origin`, which shares the arrays and the cached values."""
        observations = object.__new__(type(self))
        vars(observations).update(vars(self), origin=origin)
        return observations

    def seed_value_matrix(self, matrix: FloatArray) -> None:
        """Cache `matrix`, which must equal the entries' values with NaN elsewhere."""
        if len(self.items) <= MAX_ITEMS and matrix.size <= MAX_CELLS:
            vars(self)["_value_matrix"] = make_read_only(matrix, np.float64)

    @cached_property
    def _value_matrix(self) -> FloatArray:
        shape = self._validate_matrix_shape()
        if self.is_complete:
            return self.values.reshape(shape)
        matrix = np.full(shape, np.nan)
        row_starts = np.arange(0, matrix.size, len(self.items))
        matrix.ravel()[row_starts.repeat(self.ballot_sizes) + self.item_indices] = self.values
        return make_read_only(matrix)

    @cached_property
    def _combined_criteria(self) -> Observations:
        cells = self.entry_ballot_indices * len(self.items) + self.item_indices
        first_entries = np.flatnonzero(np.diff(cells, prepend=-1))
        changes = self._take_fields(ENTRY_DTYPES, first_entries)
        changes["values"] = changes["combined_scores"]
        changes["ballot_offsets"] = first_entries.searchsorted(self.ballot_offsets)
        changes |= {"criteria": (), "criterion_indices": None, "combined_scores": None}
        changes |= {"criterion_weights": None, "criterion_lower_is_better": None}
        return replace(self, **changes, validate=False)

    def _take_fields(self, dtypes: dict[str, type], indices: IntArray) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in dtypes}
        return {name: array[indices] for name, array in arrays.items() if array is not None}

    def _encode_groups(self) -> tuple[IntArray, IntArray]:
        """Return a group code for each ballot and each item."""
        # The appended None is the group of the judge index -1.
        judge_groups = (*(self.judge_groups or ()), None)
        judge_codes, item_codes = encode_groups(judge_groups, self.item_groups or ())
        return judge_codes[self.judge_indices], item_codes

    def _validate_matrix_shape(self) -> tuple[int, int]:
        if self.kind == "pairs":
            raise InputError(
                "a ballots × items matrix requires ranks or scores, not pairwise comparisons",
                code="unsupported_data",
                kind=self.kind,
            )
        item_count = len(self.items)
        validate_limit(item_count, MAX_ITEMS, "items for a dense matrix")
        cell_count = self.ballot_count * item_count
        validate_limit(cell_count, MAX_CELLS, "cells (ballots × items) for a dense matrix")
        return self.ballot_count, item_count
