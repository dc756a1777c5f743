"""A validated linear ordering problem, and conversion between its labels and solver indices."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrank.arrays import FloatArray
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, argsort_labels, find_label_indices, format_labels, validate_labels
from pyrank.limits import MAX_FIT_ITEMS
from pyrank.summary.note import Note

_RELATIVE_ROUNDING_ERROR = 2.0**-51

_UNIQUENESS_NOTES = {
    True: (),
    False: (Note("Other orders are equally good.", code="multiple_optima"),),
    None: (
        Note(
            "Other orders may be equally good: the search did not determine that.",
            code="uniqueness_unknown",
        ),
    ),
}


class OrderingProblem:
    """A count matrix whose rows and columns are sorted by label, as the solver receives it.

    Attributes
    ----------
    items : tuple of Label
        The labels, in the caller's order.
    margins : ndarray of float
        `counts[s, t] - counts[t, s]` in sorted order, scaled to at most 1 by a power of two.
    """

    def __init__(self, counts: Any, items: Iterable[Label] | None = None) -> None:
        matrix = _validate_square_matrix(counts, "counts")
        if items is None and _is_pandas_frame(counts):
            items = counts.columns
        self.items = validate_labels(items, len(matrix))
        self._sorted_indices = (
            np.arange(len(matrix)) if items is None else argsort_labels(self.items)
        )
        self._counts = self._sort_by_label(matrix, counts, "counts")
        self.margins, self._scale_exponent = _compute_scaled_margins(self._counts)

    def compute_tie_break_margins(self, tie_break: ArrayLike) -> FloatArray:
        """Return the scaled margins of a second count matrix on the same items."""
        matrix = _validate_square_matrix(tie_break, "tie_break")
        if len(matrix) != len(self.items):
            raise InputError(
                f"counts has {len(self.items)} rows, but tie_break has {len(matrix)}",
                code="shape_mismatch",
                parameter="tie_break",
                shape=matrix.shape,
            )
        margins, _ = _compute_scaled_margins(self._sort_by_label(matrix, tie_break, "tie_break"))
        return margins

    def build_optimal_ranking(self, order: list[int], unique: bool | None, *notes: Note) -> Ranking:
        """Return the ranking for a solver's `order` that is proved optimal."""
        positions = np.argsort(order)
        cost = float(self._counts.sum(where=positions[:, None] > positions))
        ranks = np.empty(len(order), dtype=np.int64)
        ranks[self._sorted_indices] = positions + 1
        return Ranking(
            self.items,
            ranks,
            value=cost,
            bound=cost,
            optimal=True,
            unique=unique,
            notes=_UNIQUENESS_NOTES[unique] + notes,
        )

    def build_unproved_ranking(self, order: list[int], scaled_gap: float) -> Ranking:
        """Return the ranking for a solver's `order` whose optimality gap is `scaled_gap`."""
        ranking = self.build_optimal_ranking(order, unique=None)
        assert ranking.value is not None
        gap = math.ldexp(scaled_gap, self._scale_exponent)
        note = Note(
            f"The time limit ended the search: another order may cost up to {gap:,.6g} less.",
            code="search_stopped_early",
            gap=gap,
        )
        return replace(ranking, bound=ranking.value - gap, optimal=False, notes=(note,))

    def _sort_by_label(self, matrix: FloatArray, source: Any, parameter: str) -> FloatArray:
        """Return a copy of `matrix` in label order, with a zero diagonal and a finite sum."""
        row_indices = column_indices = self._sorted_indices
        if _is_pandas_frame(source):
            item_columns = np.array(find_label_indices(list(source.columns), self.items))
            column_indices = item_columns[self._sorted_indices]
            row_indices = np.array(_match_rows_to_columns(source, parameter))[column_indices]
        matrix = matrix.take(row_indices, axis=0).take(column_indices, axis=1)
        np.fill_diagonal(matrix, 0)
        with np.errstate(over="ignore"):
            if math.isfinite(np.abs(matrix).sum()):
                return matrix
        if np.isfinite(matrix).all():
            raise InputError(
                f"{parameter} is too large: its sum overflows. Divide it by a constant",
                code="limit_exceeded",
                parameter=parameter,
            )
        sorted_row, sorted_column = np.argwhere(~np.isfinite(matrix))[0]
        row, column = int(row_indices[sorted_row]), int(column_indices[sorted_column])
        value = float(matrix[sorted_row, sorted_column])
        raise InputError(
            f"{parameter}[{row}, {column}] must be a finite number, not {value}",
            code="invalid_value",
            parameter=parameter,
            row=row,
            column=column,
            value=value,
        )


def _is_pandas_frame(value: object) -> bool:
    """Return whether `value` has labels for both rows and columns."""
    return hasattr(value, "columns") and hasattr(value, "index")


def _match_rows_to_columns(frame: Any, parameter: str) -> list[int]:
    """Return the row index for each column, by label unless one axis has default labels.

    A cross-tabulation has no row for an item that never won and no column for one that never lost,
    so a square one can still be misaligned.
    """
    row_labels = tuple(map(str, frame.index))
    column_labels = tuple(map(str, frame.columns))
    unmatched_labels = sorted(set(row_labels) ^ set(column_labels))
    if not unmatched_labels:
        return find_label_indices(row_labels, column_labels)
    default_labels = list(range(len(row_labels)))
    if default_labels not in (list(frame.index), list(frame.columns)):
        raise InputError(
            f"{parameter} must have both a row and a column for {format_labels(unmatched_labels)}",
            code="unknown_label",
            parameter=parameter,
            labels=unmatched_labels,
        )
    return default_labels


def _validate_square_matrix(values: ArrayLike, parameter: str) -> FloatArray:
    try:
        matrix = np.asarray(values)
        if matrix.ndim == 2 and 0 < len(matrix) == matrix.shape[1] <= MAX_FIT_ITEMS:
            if matrix.dtype == object:
                return matrix.astype(float)
            return matrix.astype(float, casting="same_kind", copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{parameter} must be a matrix of real numbers: {error}",
            code="invalid_type",
            parameter=parameter,
        ) from None
    raise InputError(
        f"{parameter} must be a square matrix of 1 to {MAX_FIT_ITEMS:,} items, "
        f"not of shape {matrix.shape}",
        code="shape_mismatch",
        parameter=parameter,
        shape=matrix.shape,
    )


def _compute_scaled_margins(counts: FloatArray) -> tuple[FloatArray, int]:
    """Return `counts - counts.T` divided by `2**exponent`, which is exact, and the exponent."""
    margins = counts - counts.T
    rounding_errors = np.abs(counts) * _RELATIVE_ROUNDING_ERROR
    margins[np.abs(margins) <= rounding_errors + rounding_errors.T] = 0  # 0.1 + 0.2 ties with 0.3
    _, exponent = math.frexp(margins.max())
    return np.ldexp(margins, -exponent, out=margins), exponent
