"""Stochastic transitivity, tested on the margins `probabilities[i, j] - probabilities[j, i]`."""

from collections.abc import Iterator

import numpy as np

from pyrank._core import tournament as core
from pyrank.arrays import FloatArray


def is_transitive(margins: FloatArray, strong: bool) -> bool:
    """Test transitivity in quadratic time, without enumerating the triads.

    The weak condition holds if and only if `margins >= 0` is a weak order. The strong one also
    requires each column to be non-increasing along that order, with tied items in either direction.
    """
    is_weakly_preferred = margins >= 0
    scores = is_weakly_preferred.sum(axis=1)
    if not np.array_equal(is_weakly_preferred, scores[:, None] >= scores):
        return False
    if not strong:
        return True
    order = np.argsort(-scores, kind="stable")
    order_with_reversed_ties = np.argsort(scores, kind="stable")[::-1]
    return all(
        _are_columns_non_increasing(margins[rows]) for rows in (order, order_with_reversed_ties)
    )


def find_intransitive_triads(margins: FloatArray, strong: bool) -> Iterator[list[int]]:
    """Yield the row indices of each triad that violates the condition."""
    if is_transitive(margins, strong):
        return
    for first_index in range(len(margins)):
        yield from core.find_intransitive_triads(margins, first_index, strong)


def _are_columns_non_increasing(matrix: FloatArray) -> bool:
    running_minima = np.minimum.accumulate(matrix)
    return bool((matrix - core.MARGIN_TOLERANCE <= running_minima).all())
