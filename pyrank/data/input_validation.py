"""`build_observations`: the validation that every source of ballots and pairs goes through."""

from itertools import compress
from typing import Any, Literal

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray, compute_competition_ranks
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.fields import Unranked
from pyrank.data.groups import collect_unique_groups, merge_similar_groups, resolve_member_groups
from pyrank.data.label_encoding import Similar, factorize_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_segment_ranks, find_segment_indices
from pyrank.errors import InputError, Option
from pyrank.labels import format_labels
from pyrank.limits import MAX_COMPARISONS, MAX_JUDGES, MAX_OBSERVATIONS, validate_limit
from pyrank.summary.note import Note
from pyrank.validation import validate_choice

type Zero = Literal["best", "unranked"]
type _Fields = dict[str, Any]
"""Keyword arguments of `Observations`."""


def build_observations(
    builder: ObservationsBuilder,
    *,
    unranked: Unranked | None = None,
    zero: Zero | None = None,
    drop_invalid: bool = False,
    similar: Similar | None = None,
) -> Observations:
    """Validate the builder's input. This consumes its entries; its labels and errors stay valid.

    The keywords are those of `Profile.from_ranks`.
    """
    validate_choice("unranked", unranked, Unranked)
    validate_choice("zero", zero, Zero)
    validate_choice("similar", similar, Similar)
    _validate_covariates(builder)
    if builder.is_pairwise:
        return _build_pairs(builder, drop_invalid, similar)
    builder.reject_entries(np.isinf(builder.values), lambda _: "infinity is not a rank or a score")
    if builder.lower_is_better is None:
        _validate_ranks(builder, zero)
    return _build_ballots(builder, builder.unranked or unranked, drop_invalid, similar)


def _build_pairs(
    builder: ObservationsBuilder, drop_invalid: bool, similar: Similar | None
) -> Observations:
    winners, losers = builder.item_indices.reshape(-1, 2).T
    counts, is_kept = _validate_counts(builder, drop_invalid)
    if not len(counts):
        raise InputError("there are no comparisons: every count is 0", code="empty_input")
    is_self_comparison = (winners == losers) & is_kept
    if is_self_comparison.any():
        builder.notes.append(_describe_self_comparisons(builder, is_self_comparison))
        counts = counts[~is_self_comparison[is_kept]]
        is_kept &= ~is_self_comparison
        if not len(counts):
            raise InputError("every comparison has the same item on both sides", code="empty_input")
    validate_limit(counts.sum(), MAX_COMPARISONS, "comparisons")
    if len(counts) < builder.ballot_count:
        builder.take_entries(np.flatnonzero(is_kept.repeat(2)))
    judge_groups, item_groups = merge_similar_groups(
        resolve_member_groups(builder.judge_groups, builder.judges, "judge"),
        resolve_member_groups(builder.item_groups, builder.items, "item"),
        similar,
    )
    return Observations(
        kind="pairs",
        items=builder.items,
        judges=builder.judges,
        contexts=builder.contexts,
        judge_groups=judge_groups,
        item_groups=item_groups,
        judge_indices=_filter_ballots(builder.judge_indices, is_kept),
        context_indices=_filter_ballots(builder.context_indices, is_kept),
        counts=counts.astype(np.int64),
        weights=_filter_ballots(builder.weights, is_kept),
        **_collect_entry_fields(builder, builder.ballot_offsets[: len(counts) + 1]),
        validate=False,
    )


def _describe_self_comparisons(builder: ObservationsBuilder, mask: BoolArray) -> Note:
    row_count, first_row = int(mask.sum()), int(mask.argmax())
    item = builder.items[builder.item_indices[2 * first_row]]
    subject = "1 row was" if row_count == 1 else f"{row_count:,} rows were"
    return Note(
        f"{subject} left out for having the same item on both sides, such as {item!r} in "
        f"{builder.format_ballot(first_row)}.",
        code="self_comparisons",
        row_count=row_count,
        item=item,
    )


def _validate_covariates(builder: ObservationsBuilder) -> None:
    if builder.covariates is None:
        return
    is_invalid = ~np.isfinite(builder.covariates) & ~np.isnan(builder.values)[:, None]
    builder.reject_entries(
        is_invalid.any(axis=1),
        lambda entry: (
            f"the covariate {builder.covariate_names[is_invalid[entry].argmax()]!r} must be a "
            "finite number"
        ),
    )


def _build_ballots(
    builder: ObservationsBuilder,
    unranked: Unranked | None,
    drop_invalid: bool,
    similar: Similar | None,
) -> Observations:
    counts, is_kept = _validate_counts(builder, drop_invalid)
    has_ranks, keeps_all = builder.lower_is_better is None, len(counts) == builder.ballot_count
    is_stored = ~np.isnan(builder.values)
    if not keeps_all:
        is_stored &= is_kept.repeat(np.diff(builder.ballot_offsets))
    stored_count = int(np.count_nonzero(is_stored))
    if not stored_count:
        raise InputError("no ballot ranks any item", code="empty_input")
    validate_limit(counts.sum(), MAX_JUDGES, "judges")
    item_count = len(builder.items)
    missing_fields = _collect_missing_fields(builder, is_kept)
    known_count = stored_count + len(missing_fields.get("missing_item_indices", ()))
    if has_ranks and unranked is None and known_count < len(counts) * item_count:
        raise _create_incomplete_error(builder, is_kept)

    matrix = None
    if len(builder.values) == builder.ballot_count * item_count:
        matrix = builder.values.reshape(-1, item_count)
        if has_ranks:
            matrix = compute_competition_ranks(matrix)
            builder.values = matrix.ravel()
    offsets = builder.ballot_offsets
    if stored_count < len(is_stored) or not keeps_all:
        entries = np.flatnonzero(is_stored)
        offsets = _compute_kept_offsets(builder, entries, is_kept)
        builder.take_entries(entries)
    if has_ranks and matrix is None:
        builder.values = compute_segment_ranks(builder.values, offsets)

    observations = Observations(
        kind="ranks" if has_ranks else "scores",
        items=builder.items,
        unranked=unranked or "unseen",
        counts=counts.astype(np.int64),
        weights=_filter_ballots(builder.weights, is_kept),
        lower_is_better=_filter_ballots(builder.lower_is_better, is_kept),
        **_collect_label_fields(builder, is_kept, similar),
        **_collect_entry_fields(builder, offsets),
        **missing_fields,
        validate=False,
    )
    if matrix is not None:
        observations.combined.seed_value_matrix(matrix if keeps_all else matrix[is_kept])
    return observations


def _filter_ballots(array: np.ndarray | None, is_kept: BoolArray) -> Any:
    return None if array is None else array[is_kept]


def _compute_kept_offsets(
    builder: ObservationsBuilder, entries: IntArray, is_kept: BoolArray
) -> IntArray:
    """Return the offsets of the kept ballots within `entries`, which all belong to them."""
    return entries.searchsorted(builder.ballot_offsets[np.append(is_kept, True)])


def _validate_counts(
    builder: ObservationsBuilder, drop_invalid: bool
) -> tuple[FloatArray, BoolArray]:
    """Return the counts and the mask of the ballots that are valid, with count and weight > 0.

    Raises all recorded errors, unless `drop_invalid` is set and some ballot is valid.
    """
    if builder.counts is None:
        counts = np.ones(builder.ballot_count)
    else:
        counts = builder.counts

        def describe_count(ballot_index: int) -> str:
            count = counts[ballot_index]
            value = "blank or text" if np.isnan(count) else f"{count:g}"
            return f"the count must be a whole number, 0 or more, not {value}"

        is_invalid = ~np.isfinite(counts) | (counts < 0) | (counts != np.floor(counts))
        builder.reject_ballots(is_invalid, describe_count)
    is_kept, errors = counts > 0, builder.errors
    if (weights := builder.weights) is not None:
        builder.reject_ballots(
            ~np.isfinite(weights) | (weights < 0),
            lambda _: "the weight must be a finite number, 0 or more",
        )
        is_kept &= weights > 0
    if errors.error_count:
        can_drop = len(errors.ballot_indices) < len(counts)
        if not (drop_invalid and can_drop):
            noun = "comparisons" if builder.is_pairwise else "ballots"
            raise errors.create_input_error(noun, can_drop)
        is_kept[list(errors.ballot_indices)] = False
    return counts[is_kept], is_kept


def _validate_ranks(builder: ObservationsBuilder, zero: Zero | None) -> None:
    ranks = builder.values
    if not (ranks < 1).any():
        return
    is_zero = ranks == 0
    if zero == "unranked":
        ranks[is_zero] = np.nan
    elif zero is None and is_zero.any():
        entries = np.flatnonzero(is_zero)[:1]
        ballot_index = find_segment_indices(builder.ballot_offsets, entries).item()
        item_index = builder.item_indices[entries].item()
        raise InputError(
            t"{builder.format_ballot(ballot_index, item_index)} has rank 0, which may mean best or "
            t"not ranked. Ranks start at 1: say which it is with {Option('zero', 'best')} or "
            t"{Option('zero', 'unranked')}",
            code="ambiguous_input",
            parameter="zero",
            judge=builder.judges[ballot_index],
            item=builder.items[item_index],
            cause=f"{builder.format_ballot(ballot_index, item_index)} has rank 0",
        )
    min_rank = 0 if zero == "best" else 1
    builder.reject_entries(
        (ranks < min_rank) & np.isfinite(ranks),
        lambda entry: f"{ranks[entry]:g} is not a rank, as ranks start at {min_rank}",
    )


def _create_incomplete_error(builder: ObservationsBuilder, is_kept: BoolArray) -> InputError:
    """Return the error for ballots that omit items when `unranked` is not given."""
    is_known = ~np.isnan(builder.values)
    if builder.is_marked_missing is not None:
        is_known |= builder.is_marked_missing
    entries = np.flatnonzero(is_known)
    offsets = entries.searchsorted(builder.ballot_offsets)
    incomplete_ballots = np.flatnonzero(is_kept & (np.diff(offsets) < len(builder.items)))
    ballot_index = int(incomplete_ballots[0])
    is_omitted = np.ones(len(builder.items), bool)
    ballot_entries = entries[offsets[ballot_index] : offsets[ballot_index + 1]]
    is_omitted[builder.item_indices[ballot_entries]] = False
    omitted_items = tuple(compress(builder.items, is_omitted))
    cause = f"{builder.format_ballot(ballot_index)} does not rank {format_labels(omitted_items)}"
    if len(incomplete_ballots) > 1:
        cause += f", and {len(incomplete_ballots) - 1:,} more ballots leave items out"
    return InputError(
        t"{cause}. Say what that means:\n"
        t"  {Option('unranked', 'unseen')} if the judge did not assess them (not assigned, or "
        t"recused)\n"
        t"  {Option('unranked', 'last')} if the judge puts them behind all the rest (a top-k list)",
        code="ambiguous_input",
        parameter="unranked",
        judge=builder.judges[ballot_index],
        items=omitted_items,
        cause=cause,
    )


def _collect_missing_fields(builder: ObservationsBuilder, is_kept: BoolArray) -> _Fields:
    if builder.is_marked_missing is None:
        return {}
    entries = np.flatnonzero(builder.is_marked_missing)
    is_on_kept_ballot = is_kept[find_segment_indices(builder.ballot_offsets, entries)]
    entries = entries[is_on_kept_ballot & np.isnan(builder.values[entries])]
    if not len(entries):
        return {}
    return {
        "missing_offsets": _compute_kept_offsets(builder, entries, is_kept),
        "missing_item_indices": builder.item_indices[entries],
    }


def _collect_label_fields(
    builder: ObservationsBuilder, is_kept: BoolArray, similar: Similar | None
) -> _Fields:
    """Return the distinct judges and contexts of the kept ballots, and the groups."""
    judges, contexts = builder.judges, builder.contexts
    judge_groups = resolve_member_groups(builder.judge_groups, judges, "judge")
    if judge_groups and contexts:
        judge_groups = tuple(map(collect_unique_groups(judges, judge_groups).get, judges))
    if not is_kept.all():
        judges, contexts = tuple(compress(judges, is_kept)), tuple(compress(contexts, is_kept))
        if judge_groups:
            judge_groups = tuple(compress(judge_groups, is_kept))
    judge_groups, item_groups = merge_similar_groups(
        judge_groups, resolve_member_groups(builder.item_groups, builder.items, "item"), similar
    )
    if contexts:
        if judge_groups:
            judge_groups = tuple(dict(zip(judges, judge_groups, strict=True)).values())
        judges, judge_indices = factorize_labels(judges)
        contexts, context_indices = factorize_labels(contexts)
    else:
        judge_indices, context_indices = np.arange(len(judges)), np.full(len(judges), -1)
    return {
        "judges": judges,
        "judge_indices": judge_indices,
        "contexts": contexts,
        "context_indices": context_indices,
        "judge_groups": judge_groups,
        "item_groups": item_groups,
    }


def _collect_entry_fields(builder: ObservationsBuilder, offsets: IntArray) -> _Fields:
    """Return the per-entry arrays, with each entry expanded to one per criterion."""
    fields: _Fields = {
        "item_indices": builder.item_indices,
        "values": builder.values,
        "display_positions": builder.display_positions,
        "covariates": builder.covariates,
    }
    criteria = builder.criteria
    criterion_count = 1 if criteria is None else len(criteria.names)
    validate_limit(len(builder.values) * criterion_count, MAX_OBSERVATIONS, "observations")
    if criteria is not None:
        fields = {
            name: array.repeat(criterion_count, axis=0)
            for name, array in fields.items()
            if array is not None
        }
        fields["combined_scores"] = fields["values"]
        fields["values"] = criteria.scores.ravel()
        fields["criteria"] = criteria.names
        fields["criterion_indices"] = np.tile(np.arange(criterion_count), len(builder.values))
        fields["criterion_weights"] = criteria.weights
        fields["criterion_lower_is_better"] = criteria.lower_is_better
        offsets = offsets * criterion_count
    return fields | {
        "ballot_offsets": offsets,
        "covariate_names": builder.covariate_names,
        "input_notes": tuple(builder.notes),
    }
