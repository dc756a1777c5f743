"""Validation of a caller's ranks, and their alignment with the items."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrank.arrays import IntArray, compute_competition_ranks
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Labels, format_labels
from pyrank.limits import MAX_OBSERVED_ITEMS
from pyrank.validation import validate_integer

type RanksLike = Ranking | Mapping[Any, float] | ArrayLike
"""A `Ranking`, a mapping from labels to ranks, or a sequence with one rank for each item."""


def get_rank_labels(ranks: RanksLike) -> Labels | None:
    """Return the labels of a `Ranking`, mapping or series, and `None` for a plain sequence."""
    if isinstance(ranks, Ranking):
        return ranks.items
    return tuple(ranks.keys()) if hasattr(ranks, "keys") else None


def align_ranks(ranks: RanksLike, items: Labels | None, parameter: str) -> IntArray:
    """Return the competition rank of each of `items`, matched by label if `ranks` has labels.

    `parameter` is the argument's name in error messages.
    """
    labels = get_rank_labels(ranks)
    values: Any = ranks
    if isinstance(ranks, Ranking):
        values = ranks.ranks
    elif isinstance(ranks, Mapping):
        values = list(ranks.values())
    rank_vector = _validate_rank_vector(values, parameter)
    if items is None:
        return rank_vector
    if len(rank_vector) != len(items):
        raise InputError(
            f"{parameter} has {len(rank_vector):,} ranks, for {len(items):,} items",
            code="shape_mismatch",
            parameter=parameter,
            rank_count=len(rank_vector),
            item_count=len(items),
        )
    if labels is None:
        return rank_vector
    index_by_label = {label: index for index, label in enumerate(labels)}
    if missing_items := [item for item in items if item not in index_by_label]:
        raise InputError(
            f"{parameter} has no rank for {format_labels(missing_items)}",
            code="missing_value",
            parameter=parameter,
            items=missing_items,
        )
    return rank_vector[[index_by_label[item] for item in items]]


def _validate_rank_vector(values: ArrayLike, parameter: str) -> IntArray:
    """Return the competition ranks of `values`, which must be finite numbers of at least 1."""
    objects = np.asarray(values, dtype=object)
    if objects.ndim != 1 or not all(
        issubclass(value_type, Real) for value_type in set(map(type, objects))
    ):
        raise InputError(
            f"{parameter} must be a Ranking, or a number for each item: its rank",
            code="invalid_type",
            parameter=parameter,
        )
    validate_integer(f"the number of items in {parameter}", len(objects), 1, MAX_OBSERVED_ITEMS)
    ranks = objects.astype(float)
    is_invalid = ~np.isfinite(ranks) | (ranks < 1)
    if is_invalid.any():
        index = int(is_invalid.argmax())
        raise InputError(
            f"{parameter}[{index}] is {ranks[index]:g}: a rank must be finite and at least 1",
            code="invalid_value",
            parameter=parameter,
            index=index,
            value=float(ranks[index]),
        )
    return compute_competition_ranks(ranks).astype(np.int64)
