"""Labels of items and judges: any hashable values, kept as given."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from pyrank.arrays import IntArray
from pyrank.errors import InputError

type Label = Hashable
type Labels = tuple[Label, ...]

_MAX_LISTED_KNOWN_LABELS = 12
_DIGITS = re.compile(r"([0-9]+)")


def convert_numpy_scalar(label: Label) -> Label:
    """Return a NumPy scalar as its Python value, so that it prints and serializes as one."""
    return label.item() if isinstance(label, np.generic) else label


def create_unhashable_label_error(cause: TypeError) -> InputError:
    """Return the error for a label whose hashing raised `cause`."""
    return InputError(f"a label must be a name or a number ({cause})", code="invalid_type")


def validate_labels(labels: Iterable[Label] | None, count: int, parameter: str = "items") -> Labels:
    """Return `count` distinct labels. The default is 0, 1, 2, …"""
    if labels is None:
        return tuple(range(count))
    if not isinstance(labels, Iterable):
        raise InputError(
            f"{parameter}= must be a list of labels, not {labels!r:.80}",
            code="invalid_type",
            parameter=parameter,
        )
    labels = tuple(map(convert_numpy_scalar, labels))
    if len(labels) != count:
        raise InputError(
            f"the data have {count} {parameter}, but {parameter}= names {len(labels)}",
            code="shape_mismatch",
            parameter=parameter,
        )
    try:
        distinct_count = len(set(labels))
    except TypeError as error:
        raise create_unhashable_label_error(error) from None
    if distinct_count < count:
        [(duplicate, _)] = Counter(labels).most_common(1)
        raise InputError(
            f"{duplicate!r} occurs more than once among the {parameter}",
            code="duplicate_label",
            parameter=parameter,
            label=duplicate,
        )
    return labels


def find_label_indices(data_labels: Sequence[Label], requested_labels: Labels) -> list[int]:
    """Return the index of each requested label in `data_labels`.

    Requested labels that are new, or that repeat, rename the data by position. It is an error if
    some would reorder the data and others rename it, as when one is mistyped.
    """
    indices = {label: index for index, label in enumerate(data_labels)}
    if len(indices) == len(data_labels) and len(set(requested_labels)) == len(requested_labels):
        unknown_labels = tuple(label for label in requested_labels if label not in indices)
        if not unknown_labels:
            return [indices[label] for label in requested_labels]
        is_reordered = any(
            indices.get(label, index) != index for index, label in enumerate(requested_labels)
        )
        if is_reordered and not _may_be_row_numbers(data_labels):
            raise InputError(
                f"the data have no {format_labels(unknown_labels)}: their labels are "
                f"{format_labels(data_labels, _MAX_LISTED_KNOWN_LABELS)}",
                code="unknown_label",
                labels=unknown_labels,
            )
    return list(range(len(data_labels)))


def is_keyed_by(values: Any, labels: Labels) -> bool:
    """Return whether `values` is a mapping, or a series indexed by `labels`, not by row numbers."""
    if isinstance(values, Mapping):
        return True
    keys = list(values.keys()) if hasattr(values, "keys") else []
    if len(set(keys)) < len(keys) or _may_be_row_numbers(keys):
        return False
    if labels and set(keys) >= set(labels):
        return True
    if len(keys) == len(labels):
        find_label_indices(keys, labels)  # raises for a series that names only some of the labels
    return False


def _may_be_row_numbers(labels: Sequence[Label]) -> bool:
    """Return whether all are integers, as in a data frame's index after filtering or sorting."""
    return all(isinstance(label, Integral) for label in labels)


def argsort_labels(labels: Sequence[Label]) -> IntArray:
    """Return the indices that sort the labels: numbers by value, then the others by `repr`.

    A computation in this order is invariant to the order of the input.
    """

    def get_sort_key(index: int) -> tuple[bool, Real | str]:
        label = labels[index]
        return (False, label) if isinstance(label, Real) else (True, repr(label))

    return np.array(sorted(range(len(labels)), key=get_sort_key), dtype=np.int64)


def argsort_labels_naturally(labels: Sequence[Label]) -> list[int]:
    """Return the indices that sort the labels for a reader: R2 before R10, ignoring case."""

    def get_sort_key(index: int) -> tuple[list[tuple[int, str]], str]:
        text = str(labels[index])
        parts = _DIGITS.split(unicodedata.normalize("NFKD", text).casefold())
        # Text and digits alternate. Among numbers without leading zeros, a longer one is larger.
        numbers = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
        key = [(0, part) for part in parts]
        key[1::2] = numbers
        return key, text

    return sorted(range(len(labels)), key=get_sort_key)


def format_labels(labels: Iterable[Label], max_count: int = 5) -> str:
    """Format up to `max_count` labels for a message: `'a', 'b' and 7 more`."""
    names = [repr(label) for label in labels]
    if len(names) > max_count:
        names[max_count:] = [f"{len(names) - max_count:,} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
