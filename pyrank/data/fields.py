"""The stored fields of `Observations`, and the validator of their invariants."""

from dataclasses import InitVar, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.errors import InputError
from pyrank.labels import Labels, validate_labels
from pyrank.limits import MAX_OBSERVATIONS, MAX_OBSERVED_ITEMS, validate_limit
from pyrank.summary.note import Note
from pyrank.validation import validate_choice

type ObservationKind = Literal["ranks", "scores", "pairs"]
type Unranked = Literal["unseen", "last"]

WIN, TIE, LOSS = 1.0, 0.5, 0.0
"""The entry values of a pairwise comparison. A soft outcome has `p` and `1 - p`, with p > ½."""

ENTRY_DTYPES: dict[str, type] = {
    "item_indices": np.int64,
    "values": np.float64,
    "criterion_indices": np.int64,
    "combined_scores": np.float64,
    "display_positions": np.int64,
    "covariates": np.float64,
}
BALLOT_DTYPES: dict[str, type] = {
    "judge_indices": np.int64,
    "context_indices": np.int64,
    "counts": np.int64,
    "weights": np.float64,
    "lower_is_better": np.bool_,
}
_ARRAY_DTYPES: dict[str, type] = {
    **ENTRY_DTYPES,
    **BALLOT_DTYPES,
    "ballot_offsets": np.int64,
    "missing_offsets": np.int64,
    "missing_item_indices": np.int64,
    "criterion_weights": np.float64,
    "criterion_lower_is_better": np.bool_,
}


def make_read_only(values: ArrayLike, dtype: type | None = None) -> NDArray[Any]:
    """Return a contiguous read-only view, so that values cached from it stay valid."""
    array: NDArray[Any] = np.ascontiguousarray(values, dtype).view()
    array.setflags(write=False)
    return array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ObservationFields:
    """One entry for each observed value, grouped into ballots. All arrays are read-only.

    The entries of a ballot of ranks or scores are sorted by item index, then by criterion index.
    A pairwise comparison is a ballot of two entries, with the winner first.

    Attributes
    ----------
    kind : {"ranks", "scores", "pairs"}
    items, judges, contexts, criteria, covariate_names : tuple
        Distinct labels. A context is the prompt or round that several ballots share.
    judge_groups, item_groups : tuple or None
        The group of each of `judges` and `items`, or None for a member without one.
    origin : str
        One line on how a file or a data frame was parsed.
    input_notes : tuple of Note
        What was dropped from the input.
    unranked : {"unseen", "last"}
        The meaning of an item without an entry on a ballot: not assessed, or tied behind all
        the listed items.
    ballot_offsets : ndarray
        Ballot i has the entries `ballot_offsets[i]:ballot_offsets[i + 1]`.
    item_indices, values : ndarray
        Per entry. A value is a competition rank (1, 1, 3), a score, or a share of one win.
    criterion_indices, combined_scores : ndarray or None
        Per entry, with criteria: its criterion, and the weighted mean of the scores that its
        ballot gives its item. The mean is stored because its rounding depends on the whole input.
    display_positions : ndarray or None
        Per entry: the 0-based position at which the judge was shown the item. In a pair, 0 is
        the first or home side.
    covariates : ndarray or None
        Entries × `covariate_names`. A pair has the difference between its sides on the entry that
        was shown first, or without `display_positions` on the first-listed one, and 0 on the other.
    judge_indices, context_indices : ndarray
        Per ballot, or -1 for none. Every ballot of ranks or scores has a judge.
    counts : ndarray
        Per ballot: how many times it was cast.
    weights : ndarray or None
        Per ballot: a real factor of its log-likelihood, in addition to its count.
    lower_is_better : ndarray or None
        Per ballot of scores: the direction of its score, or with criteria of its combined score.
    criterion_weights, criterion_lower_is_better : ndarray or None
        Per criterion. Where directions differ, lower-is-better criteria are negated in the mean.
    missing_offsets, missing_item_indices : ndarray or None
        The items that each ballot marks as not assessed, whatever `unranked` is.
    validate : bool
        Not stored. False skips conversion and validation, for arrays that are valid by
        construction and that the caller hands over.
    """

    kind: ObservationKind
    items: Labels
    judges: Labels
    ballot_offsets: IntArray
    item_indices: IntArray
    values: FloatArray
    judge_indices: IntArray
    context_indices: IntArray
    counts: IntArray
    contexts: Labels = ()
    judge_groups: Labels | None = None
    item_groups: Labels | None = None
    origin: str = ""
    input_notes: tuple[Note, ...] = ()
    unranked: Unranked = "unseen"
    lower_is_better: BoolArray | None = None
    weights: FloatArray | None = None
    missing_offsets: IntArray | None = None
    missing_item_indices: IntArray | None = None
    criteria: Labels = ()
    criterion_indices: IntArray | None = None
    criterion_weights: FloatArray | None = None
    criterion_lower_is_better: BoolArray | None = None
    combined_scores: FloatArray | None = None
    display_positions: IntArray | None = None
    covariate_names: Labels = ()
    covariates: FloatArray | None = None
    validate: InitVar[bool] = True

    def __post_init__(self, validate: bool) -> None:
        attributes = vars(self)
        for name, dtype in _ARRAY_DTYPES.items():
            if (array := attributes[name]) is None:
                continue
            if validate:
                attributes[name] = make_read_only(array, dtype)
            else:
                array.setflags(write=False)
        if not validate:
            return
        _validate_labels(self)
        _validate_ballots(self)
        _validate_entries(self)
        _validate_criteria(self)
        if self.kind == "pairs":
            _validate_pairs(self)
        else:
            _validate_item_order(self)


def _require(condition: bool | np.bool_, name: str, requirement: str) -> None:
    if not condition:
        raise InputError(f"{name} must {requirement}", code="invalid_value", parameter=name)


def _validate_array(
    fields: ObservationFields,
    name: str,
    shape: tuple[int, ...],
    minimum: float = -np.inf,
    maximum: float = np.inf,
    *,
    is_expected: bool | None = True,
) -> None:
    """Check an array's shape and range. `is_expected=None` makes the array optional."""
    array = getattr(fields, name)
    if array is None:
        _require(not is_expected, name, "not be None")
        return
    _require(is_expected is not False, name, "be None for these observations")
    if array.shape != shape:
        raise InputError(
            f"{name} must have the shape {shape}, not {array.shape}",
            code="shape_mismatch",
            parameter=name,
        )
    is_valid = np.isfinite(array) & (array >= minimum) & (array <= maximum)
    _require(is_valid.all(), name, f"be finite and from {minimum} to {maximum}")


def _validate_offsets(fields: ObservationFields, name: str, entry_count: int) -> None:
    _validate_array(fields, name, (len(fields.counts) + 1,))
    offsets = getattr(fields, name)
    is_valid = offsets[0] == 0 and offsets[-1] == entry_count and (np.diff(offsets) >= 0).all()
    _require(is_valid, name, f"be nondecreasing from 0 to {entry_count:,}")


def _validate_labels(fields: ObservationFields) -> None:
    validate_choice("kind", fields.kind or "", ObservationKind)
    validate_choice("unranked", fields.unranked or "", Unranked)
    validate_limit(len(fields.items), MAX_OBSERVED_ITEMS, "items")
    for name in ("items", "judges", "contexts", "criteria", "covariate_names"):
        labels = getattr(fields, name)
        validate_labels(labels, len(labels), name)
    for name, members in (("judge_groups", fields.judges), ("item_groups", fields.items)):
        groups = getattr(fields, name)
        _require(groups is None or len(groups) == len(members), name, f"have {len(members)} labels")


def _validate_ballots(fields: ObservationFields) -> None:
    shape = (len(fields.counts),)
    _require(len(fields.counts) > 0, "counts", "have at least 1 ballot")
    _validate_array(fields, "counts", shape, 1)
    min_judge_index = -1 if fields.kind == "pairs" else 0
    _validate_array(fields, "judge_indices", shape, min_judge_index, len(fields.judges) - 1)
    _validate_array(fields, "context_indices", shape, -1, len(fields.contexts) - 1)
    _validate_array(fields, "weights", shape, 0, is_expected=None)
    _validate_array(fields, "lower_is_better", shape, is_expected=fields.kind == "scores")


def _validate_entries(fields: ObservationFields) -> None:
    entry_count, item_count = len(fields.values), len(fields.items)
    validate_limit(entry_count, MAX_OBSERVATIONS, "observations")
    _validate_offsets(fields, "ballot_offsets", entry_count)
    _validate_array(fields, "item_indices", (entry_count,), 0, item_count - 1)
    if fields.kind == "ranks":
        _validate_array(fields, "values", (entry_count,), 1, item_count)
    else:
        _validate_array(fields, "values", (entry_count,))
    _validate_array(fields, "display_positions", (entry_count,), 0, is_expected=None)
    covariate_shape = (entry_count, len(fields.covariate_names))
    _validate_array(fields, "covariates", covariate_shape, is_expected=bool(fields.covariate_names))
    if fields.missing_item_indices is None:
        _validate_array(fields, "missing_offsets", (), is_expected=False)
    else:
        missing_count = len(fields.missing_item_indices)
        _validate_offsets(fields, "missing_offsets", missing_count)
        _validate_array(fields, "missing_item_indices", (missing_count,), 0, item_count - 1)


def _validate_criteria(fields: ObservationFields) -> None:
    count, has_criteria = len(fields.criteria), bool(fields.criteria)
    _require(fields.kind == "scores" or not has_criteria, "criteria", "be empty without scores")
    shape = fields.values.shape
    _validate_array(fields, "criterion_indices", shape, 0, count - 1, is_expected=has_criteria)
    _validate_array(fields, "combined_scores", shape, is_expected=has_criteria)
    _validate_array(fields, "criterion_weights", (count,), 0, is_expected=has_criteria)
    _validate_array(fields, "criterion_lower_is_better", (count,), is_expected=has_criteria)


def _validate_pairs(fields: ObservationFields) -> None:
    _require((np.diff(fields.ballot_offsets) == 2).all(), "ballot_offsets", "step by 2 for pairs")
    has_only_entries = fields.unranked == "unseen" and fields.missing_offsets is None
    _require(has_only_entries, "unranked", 'be "unseen" for pairs, with no items marked missing')
    first_items, second_items = fields.item_indices.reshape(-1, 2).T
    _require((first_items != second_items).all(), "item_indices", "differ within each pair")
    first_values, second_values = fields.values.reshape(-1, 2).T
    is_outcome = (first_values >= TIE) & (second_values >= LOSS)
    is_outcome &= np.isclose(first_values + second_values, WIN, rtol=0)
    _require(is_outcome.all(), "values", "be (p, 1 - p) for each pair, with p from 0.5 to 1")


def _validate_item_order(fields: ObservationFields) -> None:
    """Check that no ballot repeats an item, either among its entries or as marked missing."""
    row_starts = np.arange(len(fields.counts)) * len(fields.items)
    cells = row_starts.repeat(np.diff(fields.ballot_offsets)) + fields.item_indices
    keys = cells
    if fields.criterion_indices is not None:
        keys = cells * len(fields.criteria) + fields.criterion_indices
    _require((np.diff(keys) > 0).all(), "item_indices", "increase within each ballot")
    if fields.missing_offsets is not None and fields.missing_item_indices is not None:
        missing = row_starts.repeat(np.diff(fields.missing_offsets)) + fields.missing_item_indices
        is_valid = (np.diff(missing) > 0).all() and not np.isin(missing, cells).any()
        _require(is_valid, "missing_item_indices", "increase within each ballot, and be unlisted")
