"""Validation of the matrices and orders that `Tournament` takes."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.rank_alignment import align_ranks
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.formats.inference.summaries import is_aggregate_label
from pyrank.labels import Label, Labels, format_labels
from pyrank.tournament.matrix import convert_square_matrix

_PAIR_SUM_TOLERANCE = 1e-6


def validate_probabilities(source: Any, items: Iterable[Label] | None) -> tuple[FloatArray, Labels]:
    """Return a read-only probability matrix with a diagonal of ½, and its labels."""
    matrix, labels = _validate_matrix(source, items, 1, "a probability, from 0 to 1")
    np.fill_diagonal(matrix, 0.5)
    is_inconsistent = abs(matrix + matrix.T - 1) > _PAIR_SUM_TOLERANCE
    if is_inconsistent.any():
        row, column = np.argwhere(is_inconsistent)[0]
        raise InputError(
            f"the probabilities for {labels[row]!r} and {labels[column]!r} are "
            f"{matrix[row, column]:.9g} and {matrix[column, row]:.9g}, which do not sum to 1",
            code="invalid_value",
            row=labels[row],
            column=labels[column],
        )
    matrix.flags.writeable = False
    return matrix, labels


def validate_wins(source: Any, items: Iterable[Label] | None) -> tuple[FloatArray, Labels]:
    """Return a matrix of win counts with a diagonal of 0, and its labels."""
    return _validate_matrix(source, items, math.inf, "a count of at least 0")


def validate_order(order: Ranking | Iterable[Label], items: Labels) -> IntArray:
    """Return the rank of each of `items` in a ranking, or in a sequence of labels."""
    if isinstance(order, Ranking):
        return align_ranks(order, items, "order")
    labels = tuple(order)
    if unknown_labels := set(labels).difference(items):
        raise InputError(
            f"order has labels that are not items: {format_labels(unknown_labels)}",
            code="unknown_label",
            parameter="order",
            labels=list(unknown_labels),
        )
    if len(labels) != len(items) or len(set(labels)) < len(labels):
        raise InputError(
            f"order must have each of the {len(items):,} items exactly once",
            code="invalid_value",
            parameter="order",
        )
    return align_ranks(Ranking(labels, np.arange(1, len(labels) + 1)), items, "order")


def _validate_matrix(
    source: Any, items: Iterable[Label] | None, maximum: float, requirement: str
) -> tuple[FloatArray, Labels]:
    """Return a copy with a diagonal of 0, if the other elements are from 0 to `maximum`."""
    matrix, labels = convert_square_matrix(source, items)
    np.fill_diagonal(matrix, 0)
    is_valid = np.isfinite(matrix) & (matrix >= 0) & (matrix <= maximum)
    if not is_valid.all():
        row, column = np.argwhere(~is_valid)[0]
        value = float(matrix[row, column])
        formatted_value = "missing" if math.isnan(value) else f"{value:g}"
        raise InputError(
            f"row {labels[row]!r}, column {labels[column]!r} is {formatted_value}: "
            f"it must be {requirement}",
            code="invalid_value",
            row=labels[row],
            column=labels[column],
            value=value,
        )
    if _has_totals_column(matrix, labels):
        raise InputError(
            f"{labels[-1]!r} contains the totals of the other items: remove its row and column",
            code="unsupported_data",
            column=labels[-1],
        )
    return matrix, labels


def _has_totals_column(matrix: FloatArray, labels: Labels) -> bool:
    if len(labels) <= 2 or not is_aggregate_label(labels[-1]):
        return False
    return np.array_equal(matrix[:-1, -1], matrix[:-1, :-1].sum(axis=1))
