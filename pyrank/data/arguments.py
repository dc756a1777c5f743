"""Validation of the per-ballot arguments that several constructors share."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.data.label_encoding import is_blank
from pyrank.errors import InputError, Option
from pyrank.labels import (
    Label,
    Labels,
    convert_numpy_scalar,
    format_labels,
    is_keyed_by,
    validate_labels,
)

_CONVERSION_ERRORS = (TypeError, ValueError, OverflowError)
_NON_SEQUENCE_TYPES = (str, bytes, set, frozenset, Mapping, np.ndarray)


def validate_sequence(value: Any, name: str) -> Sequence[Any]:
    """Return an ordered collection as a list or a tuple. `name` describes it in the error."""
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value.tolist())
    is_frame = hasattr(value, "columns")
    if isinstance(value, _NON_SEQUENCE_TYPES) or is_frame or not isinstance(value, Iterable):
        raise InputError(
            f"{name} must be a list, not {value!r:.80}", code="invalid_type", parameter=name
        )
    return list(value)


def validate_ballot_labels(
    judges: Iterable[Label] | None, contexts: Iterable[Label] | None, ballot_count: int
) -> tuple[Labels, Labels]:
    """Return each ballot's judge and context. With contexts, only the pairs must be distinct."""
    if contexts is None:
        return validate_labels(judges, ballot_count, "judges"), ()
    if judges is None:
        raise InputError(
            "ballots= needs judges=, which names the judge of each row",
            code="conflicting_options",
            parameter="ballots",
        )
    judges = tuple(map(convert_numpy_scalar, judges))
    contexts = tuple(map(convert_numpy_scalar, contexts))
    if len(judges) != ballot_count or len(contexts) != ballot_count:
        raise InputError(
            f"judges= and ballots= must each have a label for all {ballot_count:,} rows, not "
            f"{len(judges):,} and {len(contexts):,}",
            code="shape_mismatch",
            parameter="ballots",
        )
    pairs = zip(judges, contexts, strict=True)
    validate_labels(pairs, ballot_count, "pairs of a judge and a ballot")
    return judges, contexts


def convert_to_floats(cells: np.ndarray) -> tuple[FloatArray, BoolArray | None]:
    """Return a float copy of `cells`, and a mask of the non-numeric ones if there may be any."""
    if cells.dtype.kind in "iufO":
        with suppress(*_CONVERSION_ERRORS):  # objects are most often numbers and None
            return np.array(cells, float, order="C"), None
    values = np.full(cells.shape, np.nan)
    is_non_numeric = np.zeros(cells.shape, bool)
    for index, cell in enumerate(cells.ravel().tolist()):
        try:
            values.flat[index] = np.nan if is_blank(cell) else float(cell)
        except _CONVERSION_ERRORS:
            is_non_numeric.flat[index] = True
    return values, is_non_numeric


def convert_counts(counts: Any, ballot_count: int, judges: Labels = ()) -> FloatArray | None:
    """Return one count per ballot, with NaN for a non-numeric one. It may be keyed by `judges`."""
    if counts is None:
        return None
    if is_keyed_by(counts, judges):
        counts = [counts.get(judge) for judge in judges]
    cells = counts if isinstance(counts, np.ndarray) else np.array(counts, object)
    if cells.shape != (ballot_count,):
        raise InputError(
            f"counts must hold one number for each of the {ballot_count:,} ballots, but its shape "
            f"is {cells.shape}",
            code="shape_mismatch",
            parameter="counts",
        )
    values, _ = convert_to_floats(np.asarray(cells))
    return values


def resolve_score_directions(
    judges: Labels, higher_is_better: bool, lower_is_better: Any
) -> BoolArray:
    """Return whether a lower score is better on each ballot. See `Profile.from_scores`."""
    if not isinstance(higher_is_better, bool | np.bool_):
        raise InputError(
            f"higher_is_better must be True or False, not {higher_is_better!r}",
            code="invalid_type",
            parameter="higher_is_better",
        )
    if isinstance(lower_is_better, bool | np.bool_):
        return np.full(len(judges), lower_is_better or not higher_is_better)
    reversed_judges = _find_reversed_judges(judges, lower_is_better)
    if unknown_judges := reversed_judges.difference(judges):
        raise InputError(
            t"{Option('lower_is_better')} names {format_labels(unknown_judges)}, not among "
            t"{format_labels(judges)}",
            code="unknown_label",
            parameter="lower_is_better",
            labels=tuple(unknown_judges),
        )
    return np.array([not higher_is_better or judge in reversed_judges for judge in judges])


def _find_reversed_judges(judges: Labels, lower_is_better: Any) -> set[Label]:
    """Return the judges given by one label, several labels, or a flag for each judge."""
    is_collection = isinstance(lower_is_better, Iterable) and not isinstance(lower_is_better, str)
    if not is_collection:
        return {lower_is_better}
    argument: Any = lower_is_better  # a mapping, a series or a sequence
    values = list(argument.values() if isinstance(argument, Mapping) else argument)
    if not values or not all(isinstance(value, bool | np.bool_) for value in values):
        return set(values)
    keys = list(argument.keys()) if is_keyed_by(argument, judges) else judges
    if len(keys) != len(values):
        raise InputError(
            f"lower_is_better= has {len(values)} flags, for {len(judges)} judges",
            code="shape_mismatch",
            parameter="lower_is_better",
        )
    return set(compress(keys, values))
