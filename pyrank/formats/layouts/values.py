"""Tables of ranks or scores: long, wide, with seats, or a form's grid.

All are rows × seats of entries, each with a judge and an item that come from a column or from the
headings. A long table has one seat. Memory is proportional to the number of cells.
"""

import re
from itertools import batched
from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.builder import CriterionScores, ObservationsBuilder
from pyrank.data.entry_input import build_from_entries
from pyrank.data.label_encoding import FactorizedLabels, factorize_labels, merge_similar_labels
from pyrank.errors import InputError, Message, Option
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.numbers import is_spreadsheet_error
from pyrank.formats.headings import split_grid_heading
from pyrank.formats.layouts.columns import Ballots, BoundTable, join_labels
from pyrank.formats.options import UNSEEN_MARKER, Repeats
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer
from pyrank.formats.selection import match_option_labels
from pyrank.labels import Labels

_MEAN_DIGITS = 12
_MAX_MARKER_COUNT = 8
_MAX_MARKER_CELLS = 200
_MARKER = re.compile(r"\D{1,20}")


class _Entries(NamedTuple):
    """`values` and `is_invalid` are entries × criteria, and the masks of markers are by entry."""

    values: FloatArray
    is_invalid: BoolArray
    is_unseen: BoolArray
    is_last: BoolArray


def parse_value_table(source: BoundTable) -> ObservationsBuilder:
    """Parse ranks or scores. Several score columns become criteria, with their weighted mean."""
    table, options = source.table, source.options
    columns, judges, items = _parse_labels(source)
    ballots = source.parse_ballots(judges)
    item_labels, item_grid = items
    seat_count = max(ballots.indices.shape[1], item_grid.shape[1])
    shape = (len(table), seat_count)
    ballot_indices = np.broadcast_to(ballots.indices, shape).ravel()
    item_indices = np.broadcast_to(item_grid, shape).ravel()
    entries = _parse_entries(source, columns, seat_count)
    criterion_count = entries.values.shape[1]

    def locate_cell(entry: int, criterion: int = 0) -> tuple[int, int]:
        row, seat = divmod(entry, seat_count)
        return row, columns[seat * criterion_count + criterion]

    def locate_entry(entry: int) -> str:
        row, column = locate_cell(entry)
        return table.format_location(row, column if seat_count > 1 else None)

    errors = _find_invalid_entries(entries, ballot_indices, item_indices)
    invalid_ballots = ballot_indices[errors[:, 0]]

    def describe_error(error_index: int) -> Message:
        entry, criterion = errors[error_index]
        cell = locate_cell(entry, criterion)
        location = table.format_location(*cell)
        if invalid_ballots[error_index] < 0 or item_indices[entry] < 0:
            role = "judge" if invalid_ballots[error_index] < 0 else "item"
            return t"{location} has no {role} (if it is as in the row above, fill the name down)"
        cause = _describe_invalid_cell(table.get_cell(*cell))
        judge, item = ballots.judges[invalid_ballots[error_index]], item_labels[item_indices[entry]]
        return t"judge {judge!r}, item {item!r} ({location}): {cause}"

    covariate_columns = source.schema.find_columns("covariate")
    covariates = None
    if covariate_columns:
        covariates = table.parse_cells(covariate_columns).values.repeat(seat_count, axis=0)
    if options.repeats is not None:
        weights = _parse_mark_weights(source).repeat(seat_count)
        keys = ballot_indices * (len(item_labels) + 1) + item_indices
        is_dropped = _combine_repeats(entries, keys, weights, options.repeats)
        ballot_indices = np.where(is_dropped, -1, ballot_indices)
    values, criteria, lower_is_better = _apply_directions(source, columns, entries, ballots)
    is_unseen = entries.is_unseen
    # A score has no value that means last, so last becomes the meaning of an omitted item.
    omits_last_items = entries.is_last.any() and options.unranked != "last"
    if omits_last_items and lower_is_better is None:
        values[entries.is_last] = values[np.isfinite(values)].max(initial=0) + 1
    elif omits_last_items:
        is_unseen = np.isnan(values) & ~entries.is_last
    builder = build_from_entries(
        (ballots.judges, ballot_indices),
        (item_labels, item_indices),
        values,
        locate_entry,
        ballots.contexts,
        is_marked_missing=is_unseen if is_unseen.any() else None,
        criteria=criteria,
        covariates=covariates,
        repeat_error=t"the item is given more than once (see {Option('ballot')} and "
        t"{Option('repeats')} if that is intended)",
    )
    builder.errors.add_errors(invalid_ballots, describe_error)
    builder.lower_is_better = lower_is_better
    builder.covariate_names = table.get_headings(covariate_columns)
    builder.item_groups = source.parse_groups(items, "item_group")
    source.attach_ballot_attributes(builder, ballots)
    builder.set_items(tuple(options.items))
    if omits_last_items and lower_is_better is not None:
        builder.mark_omitted_items_missing()
        builder.unranked = "last"
    return builder


def _parse_labels(source: BoundTable) -> tuple[list[int], FactorizedLabels, FactorizedLabels]:
    """Return the columns of values, the judges and the items."""
    schema = source.schema
    columns = schema.find_columns("value")
    if schema.layout == "long":
        columns = schema.find_columns("rank", "score")
        if source.find_column("rank") is not None and len(columns) > 1:
            raise source.create_role_error("score", "ranks or scores, so no column")
    if not columns:
        raise source.create_role_error("score" if schema.layout == "long" else "value", "a column")
    items = source.parse_role_labels("item")
    judge_columns = schema.find_columns("judge")
    if schema.layout in ("wide", "form"):
        if source.options.rows != "items":
            return columns, source.parse_row_judges(), _parse_headings(source, columns, "items")
        numbered_items = tuple(range(len(source.table))), np.arange(len(source.table))[:, None]
        return columns, _parse_headings(source, columns, "judges"), items or numbered_items
    if items is None or not judge_columns:
        raise source.create_role_error("item" if items is None else "judge", "a column")
    if schema.layout == "long":
        return columns, source.parse_row_judges(), items
    if len(judge_columns) == 1:
        seats = _parse_headings(source, columns, "judges")
        return columns, join_labels(source.parse_row_judges(), seats), items
    if len(columns) % len(judge_columns):
        raise source.create_role_error("value", "for each judge column equally many columns")
    return columns, source.parse_labels(judge_columns, "judges"), items


def _parse_headings(source: BoundTable, columns: list[int], noun: str) -> FactorizedLabels:
    headings = source.table.get_headings(columns)
    if source.schema.layout == "form":
        headings = tuple(subheading for _, subheading in map(split_grid_heading, headings))
    headings = tuple(
        source.table.get_column_name(column) if heading == "" else heading
        for column, heading in zip(columns, headings, strict=True)
    )
    if error_cells := list(filter(is_spreadsheet_error, headings)):
        raise InputError(f"the heading {error_cells[0]} is a failed formula", code="invalid_value")
    labels, indices = merge_similar_labels(
        *factorize_labels(headings), noun, source.options.similar
    )
    if len(labels) < len(indices) and source.options.repeats is None:
        duplicate = labels[np.argmax(np.bincount(indices))]
        raise InputError(
            f"more than one column has the heading {duplicate!r}",
            code="duplicate_label",
            column=duplicate,
        )
    return labels, indices[None, :]


def _parse_entries(source: BoundTable, columns: list[int], seat_count: int) -> _Entries:
    table, options = source.table, source.options
    values, is_invalid = table.parse_cells(columns)
    unseen_markers = (*options.unseen, UNSEEN_MARKER) if is_invalid.any() else options.unseen
    is_unseen = table.match_cells(columns, unseen_markers)
    is_last = table.match_cells(columns, options.last)
    if unseen_markers or options.last:
        values[is_unseen | is_last] = np.nan
        is_invalid &= ~(is_unseen | is_last)
    if is_invalid.any() and not options.drop_invalid:
        _ask_about_markers(table, columns, is_invalid)
    shape = (len(table) * seat_count, -1)
    return _Entries(
        values.reshape(shape),
        is_invalid.reshape(shape),
        is_unseen.reshape(shape).any(axis=1),
        is_last.reshape(shape).any(axis=1),
    )


def _ask_about_markers(table: CellTable, columns: list[int], is_text: BoolArray) -> None:
    """Raise a question for each word among the numbers, unless some text is no plausible marker."""
    cells, cell_indices = table.factorize(columns)
    indices = np.unique(cell_indices[is_text]).tolist()
    texts = [str(cells[index]) for index in indices]
    are_markers = all(_MARKER.fullmatch(text) and not is_spreadsheet_error(text) for text in texts)
    if len(texts) > _MAX_MARKER_COUNT or not are_markers:
        return
    questions = []
    for index, text in zip(indices, texts, strict=True):
        positions = np.argwhere(cell_indices == index)[:_MAX_MARKER_CELLS]
        locations = [table.format_location(row, columns[offset]) for row, offset in positions]
        answers = [
            create_answer("The item was not assessed", unseen=[text]),
            create_answer("The item is behind all the others", last=[text]),
        ]
        text = f"{text!r} is not a number ({locations[0]}). If it is no mistake, what does it mean?"
        located_cells = [location.cells[0] for location in locations]
        questions.append(Question("marker", text, answers, cells=located_cells))
    raise OpenQuestionsError(*questions)


def _find_invalid_entries(
    entries: _Entries, ballot_indices: IntArray, item_indices: IntArray
) -> IntArray:
    """Return (entry, criterion) of each text cell, unlabeled value, and blank beside scores."""
    is_blank = np.isnan(entries.values) & ~entries.is_invalid
    is_error = entries.is_invalid.copy()
    if is_error.shape[1] > 1:
        requires_all = ~is_blank.all(axis=1) & ~entries.is_unseen & ~entries.is_last
        is_error |= is_blank & requires_all[:, None]
    is_error |= ((ballot_indices < 0) | (item_indices < 0))[:, None] & ~is_blank
    return np.argwhere(is_error) if is_error.any() else np.empty((0, 2), np.int64)


def _describe_invalid_cell(cell: object) -> Message:
    if cell == "":
        return (
            "this score is blank, but the row has other scores (fill it in, or clear them to "
            "omit the review)"
        )
    if is_spreadsheet_error(cell):
        return f"{cell} is a formula without a result; correct it, recalculate, and save the file"
    return (
        t"{cell!r:.80} is not a number (if it is a marker, declare it with {Option('unseen')} "
        t"or {Option('last')})"
    )


def _parse_mark_weights(source: BoundTable) -> FloatArray:
    """Return the weight of each row in a sum or a mean of repeated marks."""
    table, column = source.table, source.find_column("weight")
    is_combined = source.options.repeats in ("sum", "mean")
    if is_combined and source.schema.find_columns("covariate"):
        raise source.create_role_error("covariate", "for a sum or a mean of marks no column")
    if column is None or not is_combined:
        return np.ones(len(table))
    weights = table.parse_column(column)
    if (is_invalid := ~np.isfinite(weights) | (weights < 0)).any():
        cause = "the weight must be a finite number, 0 or more"
        raise table.create_cell_error(is_invalid.argmax(), column, cause, code="invalid_value")
    return weights


def _combine_repeats(
    entries: _Entries, keys: IntArray, weights: FloatArray, repeats: Repeats
) -> BoolArray:
    """Combine the entries of each key into one of them, and return a mask of the others."""
    _, groups = np.unique(keys, return_inverse=True)
    is_filled = ~np.isnan(entries.values).any(axis=1)
    # The last assignment wins, so entries with a value come last.
    order = np.arange(len(keys))[:: 1 if repeats == "last" else -1]
    order = order[np.argsort(2 * is_filled[order] + entries.is_last[order], kind="stable")]
    kept_entries = np.zeros(groups.max() + 1, np.int64)
    kept_entries[groups[order]] = order
    if repeats in ("sum", "mean"):
        total_weights = np.bincount(groups, weights * is_filled)
        divisors = np.where(total_weights == 0, np.nan, total_weights if repeats == "mean" else 1)
        for values in entries.values.T:
            totals = np.bincount(groups, np.where(is_filled, weights * values, 0))
            values[kept_entries] = _round_scores(totals / divisors)
    is_dropped = np.ones(len(keys), bool)
    is_dropped[kept_entries] = False
    return is_dropped


def _apply_directions(
    source: BoundTable, columns: list[int], entries: _Entries, ballots: Ballots
) -> tuple[FloatArray, CriterionScores | None, BoolArray | None]:
    """Return each entry's value, any criteria, and for scores each ballot's direction."""
    schema, options = source.schema, source.options
    criterion_count = entries.values.shape[1]
    are_scores = options.values == "scores"
    if schema.layout == "long":
        are_scores = source.find_column("rank") is None
    if not are_scores:
        options.reject_inapplicable(("higher_is_better", "lower_is_better"), "a table of ranks")
        if criterion_count > 1:
            raise source.create_role_error("value", "for each judge one column of ranks")
        return entries.values[:, 0], None, None
    columns = list(next(batched(columns, criterion_count, strict=True)))
    names: Labels = ()
    if schema.layout == "long" or criterion_count > 1:
        names = source.table.get_headings(columns)
    is_named = match_option_labels(
        "lower_is_better", options.lower_is_better, names + ballots.judges
    )
    is_reversed = np.full(criterion_count, options.higher_is_better is False)
    is_reversed[: len(names)] |= is_named[: len(names)]
    # If every column is reversed, the ballots record that, and the scores keep their signs.
    lower_is_better = is_named[len(names) :] | is_reversed.all()
    if criterion_count == 1:
        return entries.values[:, 0], None, lower_is_better
    weights = np.array([schema.columns[column].weight for column in columns], float)
    signs = np.where(is_reversed & ~is_reversed.all(), -1.0, 1.0)
    is_infinite = np.isinf(entries.values)
    means = np.where(is_infinite, 0, entries.values) @ (signs * weights / weights.sum())
    means = np.where(is_infinite.any(axis=1), np.inf, _round_scores(means))
    return means, CriterionScores(names, weights, is_reversed, entries.values), lower_is_better


def _round_scores(scores: FloatArray) -> FloatArray:
    """Round relative to the largest score, so that summation error does not break ties."""
    largest_score = np.abs(scores[np.isfinite(scores)]).max(initial=0.0) or 1.0
    magnitude = 10.0 ** np.floor(np.log10(largest_score))
    return np.asarray(np.round(scores / magnitude, _MEAN_DIGITS) * magnitude)
