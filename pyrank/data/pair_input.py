"""A builder from (winner, loser) pairs in memory."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.data.arguments import convert_to_floats, validate_sequence
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.fields import LOSS, TIE, WIN
from pyrank.data.groups import Groups, collect_unique_groups
from pyrank.data.label_encoding import (
    FactorizedLabels,
    Similar,
    factorize_labels,
    is_blank,
    merge_similar_labels,
    take_labels,
)
from pyrank.errors import InputError
from pyrank.labels import Label, is_keyed_by
from pyrank.limits import MAX_COMPARISON_ROWS, validate_limit
from pyrank.validation import validate_choice, validate_mapping

_TIE_TYPES = (set, frozenset)
_PAIR_TYPES = (tuple, list, np.ndarray, *_TIE_TYPES)


def build_from_pairs(
    pairs: Iterable[Iterable[Label]],
    *,
    counts: Any,
    weights: Any,
    outcomes: Any,
    tie_flags: Iterable[bool] | None,
    first_flags: Iterable[bool] | None,
    covariates: Mapping[Label, Any] | None,
    judges: Iterable[Label] | None,
    contexts: Iterable[Label] | None,
    similar: Similar | None,
) -> ObservationsBuilder:
    """Create a ballot for each pair. See `Comparisons.from_pairs`."""
    validate_choice("similar", similar, Similar)
    if isinstance(pairs, Mapping):
        if counts is not None:
            raise InputError(
                "a mapping of pairs holds their counts, so counts= must be omitted",
                code="conflicting_options",
                parameter="counts",
            )
        counts, pairs = list(pairs.values()), list(pairs)
    rows = validate_sequence(pairs, "the pairs (from_frame takes a data frame)")
    row_count = len(rows)
    if not row_count:
        raise InputError("there are no comparisons", code="empty_input")
    validate_limit(row_count, MAX_COMPARISON_ROWS, "rows")
    _validate_pairs(rows)
    is_tie = np.array([isinstance(row, _TIE_TYPES) for row in rows])
    if tie_flags is not None:
        is_tie |= _convert_flags(tie_flags, row_count, "draws")
    items = merge_similar_labels(*factorize_labels(chain.from_iterable(rows)), "items", similar)
    if counts is not None:
        counts = _convert_numbers(counts, row_count, "counts")
    builder = ObservationsBuilder.from_pairs(
        items,
        counts,
        _factorize_column(judges, row_count, "judges", similar),
        _factorize_column(contexts, row_count, "ballots", "distinct"),
        lambda row: f"pair {row}",
    )
    if weights is not None:
        builder.weights = _convert_numbers(weights, row_count, "weights")
    shares = np.full(row_count, WIN)
    if outcomes is not None:
        shares = _convert_numbers(outcomes, row_count, "outcomes")
    shares[is_tie] = TIE
    is_share = (shares >= LOSS) & (shares <= WIN)
    builder.reject_ballots(~is_share, lambda _: "the outcome must be a number from 0 to 1")
    if first_flags is not None:
        if any(isinstance(row, _TIE_TYPES) for row in rows):
            raise InputError(
                "first= requires ordered pairs: give a tie with draws=, not as a set",
                code="conflicting_options",
                parameter="first",
            )
        is_second = ~_convert_flags(first_flags, row_count, "first")
        builder.take_entries(np.arange(2 * row_count) ^ is_second.repeat(2))
        shares[is_second] = WIN - shares[is_second]
    if covariates:
        validate_mapping("covariates", covariates)
        columns = [
            _convert_numbers(values, row_count, "covariates") for values in covariates.values()
        ]
        builder.set_pair_covariates(tuple(covariates), np.column_stack(columns))
    builder.apply_outcomes(shares, is_display_order=first_flags is not None)
    return builder


def resolve_pair_judge_groups(groups: Groups | None, builder: ObservationsBuilder) -> Groups | None:
    """Return `groups` keyed by judge. A sequence has one group per pair, like `judges=`."""
    if groups is None:
        return None
    if not builder.judges or builder.judge_indices is None:
        raise InputError(
            "judge_groups= needs judges=, which names the judge of each pair",
            code="conflicting_options",
            parameter="judge_groups",
        )
    if is_keyed_by(groups, builder.judges):
        return groups
    return collect_unique_groups(
        take_labels((*builder.judges, None), builder.judge_indices),
        _validate_column(groups, builder.ballot_count, "judge_groups"),
    )


def _validate_pairs(rows: Sequence[Any]) -> None:
    for index, row in enumerate(rows):
        if not isinstance(row, _PAIR_TYPES) or len(row) != 2:
            raise InputError(
                f"pair {index} must be (winner, loser), not {row!r:.80}",
                code="invalid_value",
                row=index,
            )


def _validate_column(column: Any, row_count: int, parameter: str) -> Sequence[Any]:
    values = validate_sequence(column, parameter)
    if len(values) != row_count:
        raise InputError(
            f"there are {row_count:,} pairs, but {parameter}= has {len(values):,} entries",
            code="shape_mismatch",
            parameter=parameter,
        )
    return values


def _convert_numbers(column: Any, row_count: int, parameter: str) -> FloatArray:
    """Return a number for each pair, with NaN for a non-numeric entry."""
    cells = np.fromiter(_validate_column(column, row_count, parameter), object, row_count)
    values, _ = convert_to_floats(cells)
    return values


def _convert_flags(flags: Iterable[bool], row_count: int, parameter: str) -> BoolArray:
    values, codes = factorize_labels(_validate_column(flags, row_count, parameter))
    for value in values:
        if is_blank(value) or value not in (True, False):
            raise InputError(
                f"{parameter}= must be True or False for each pair, not {value!r:.80}",
                code="invalid_value",
                parameter=parameter,
                value=value,
            )
    is_set: BoolArray = np.array(values, bool)[codes]
    return is_set


def _factorize_column(
    labels: Iterable[Label] | None, row_count: int, parameter: str, similar: Similar | None
) -> FactorizedLabels | None:
    if labels is None:
        return None
    column = _validate_column(labels, row_count, parameter)
    return merge_similar_labels(*factorize_labels(column), parameter, similar)
