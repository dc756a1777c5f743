"""A builder from orders: lists of labels, best first, with a set for each tie."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.arguments import validate_ballot_labels, validate_sequence
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.entry_input import build_from_entries
from pyrank.data.label_encoding import (
    FactorizedLabels,
    Similar,
    factorize_labels,
    is_blank,
    lookup_label_codes,
    merge_similar_labels,
    take_labels,
)
from pyrank.errors import InputError
from pyrank.labels import Label, Labels, argsort_labels, find_label_indices, validate_labels
from pyrank.limits import validate_profile_size
from pyrank.validation import validate_choice

_TIE_TYPES = (set, frozenset, list)


def build_from_orders(
    orders: Iterable[Iterable[Any]],
    items: Iterable[Label] | None = None,
    judges: Iterable[Label] | None = None,
    similar: Similar | None = None,
    contexts: Iterable[Label] | None = None,
) -> ObservationsBuilder:
    """Create a ballot for each order. See `Profile.from_orders`."""
    validate_choice("similar", similar, Similar)
    if isinstance(orders, Mapping):
        judges = tuple(orders if judges is None else judges)
        orders = _align_orders(orders, judges)
    ballots = [
        validate_sequence(order, "a ballot") for order in validate_sequence(orders, "the orders")
    ]
    validate_profile_size(len(ballots), 1)
    entry_labels, ballot_indices, ranks = _flatten_orders(ballots)
    distinct_labels, codes = factorize_labels(entry_labels)
    if items is None:
        item_labels, item_indices = infer_items(distinct_labels, codes, similar)
    else:
        items = validate_sequence(items, "items")
        item_labels = validate_labels(items, len(items))
        item_indices = lookup_label_codes(distinct_labels, item_labels)[codes]
    judges, contexts = validate_ballot_labels(judges, contexts, len(ballots))
    builder = build_from_entries(
        (judges, ballot_indices),
        (item_labels, item_indices),
        ranks,
        lambda entry: "",
        contexts,
    )
    if items is not None:
        is_blank_label = np.array([is_blank(label) for label in distinct_labels], bool)
        unknown_entries = np.flatnonzero((item_indices < 0) & ~is_blank_label[codes])

        def describe_unknown(error_index: int) -> str:
            entry = unknown_entries[error_index]
            ballot = builder.format_ballot(ballot_indices[entry])
            return f"{ballot}: {distinct_labels[codes[entry]]!r} is not one of the items"

        builder.errors.add_errors(ballot_indices[unknown_entries], describe_unknown)
    return builder


def _align_orders(orders: Mapping[Any, Any], judges: Labels) -> list[Any]:
    values = list(orders.values())
    if len(judges) != len(values):
        return values
    return [values[index] for index in find_label_indices(list(orders), judges)]


def _flatten_orders(orders: list[Sequence[Any]]) -> tuple[list[Label], IntArray, FloatArray]:
    """Return each entry's label, its ballot index, and a rank that increases along the ballot."""
    elements = list(chain.from_iterable(orders))
    ballot_indices = np.repeat(np.arange(len(orders)), list(map(len, orders)))
    ranks: FloatArray = np.arange(1, len(elements) + 1, dtype=np.float64)
    if not any(issubclass(element_type, _TIE_TYPES) for element_type in set(map(type, elements))):
        return elements, ballot_indices, ranks
    sizes = [len(element) if isinstance(element, _TIE_TYPES) else 1 for element in elements]
    labels = [
        label
        for element in elements
        for label in (element if isinstance(element, _TIE_TYPES) else (element,))
    ]
    return labels, np.repeat(ballot_indices, sizes), np.repeat(ranks, sizes)


def infer_items(labels: Labels, codes: IntArray, similar: Similar | None) -> FactorizedLabels:
    """Return the items that the orders name. They are sorted, because a set has no order."""
    for label in labels:
        if isinstance(label, tuple):
            raise InputError(
                f"{label!r} may be a tie or one item: write a tie as a set, or pass items=",
                code="ambiguous_input",
                item=label,
            )
    labels, codes = merge_similar_labels(labels, codes, "items", similar)
    order = argsort_labels(labels)
    return take_labels(labels, order), np.append(np.argsort(order), -1)[codes]
