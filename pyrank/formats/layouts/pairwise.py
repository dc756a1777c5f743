"""Pairwise comparisons: a row for each result or each pair, or a square matrix of wins."""

from dataclasses import replace

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.fields import LOSS, TIE, WIN
from pyrank.data.label_encoding import BLANK_LABELS, factorize_labels, normalize_label
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.numbers import match_markers
from pyrank.formats.layouts.columns import BoundTable
from pyrank.formats.options import VERDICT_SHARES, Role
from pyrank.limits import MAX_COMPARISON_ROWS, validate_limit
from pyrank.validation import validate_float

TIE_WORDS = ("draw", "tie", "drawn", "tied", "tie (bothbad)", "both bad", "both good")

_TRUE_CELLS = ("1", "true", "yes", "y", *TIE_WORDS)
_FALSE_CELLS = ("", "0", "false", "no", "n")
_SHARE_BY_COUNT_ROLE: dict[Role, float] = {"first_wins": WIN, "second_wins": LOSS, "ties": TIE}


def parse_pairs(source: BoundTable) -> ObservationsBuilder:
    """Parse rows that have a winner and a loser, or two sides and their result."""
    validate_limit(len(source.table), MAX_COMPARISON_ROWS, "rows")
    has_sides = source.find_column("loser") is None
    side_roles: list[Role] = ["first", "second"] if has_sides else ["winner", "loser"]
    side_columns = list(map(source.get_column, side_roles))
    win_counts = None
    if count_roles := [
        role for role in _SHARE_BY_COUNT_ROLE if source.find_column(role) is not None
    ]:
        # Each nonzero count becomes a row. A blank beside other counts is 0.
        counts, is_text = source.table.parse_cells(source.schema.find_columns(*count_roles))
        counts[np.isnan(counts) & ~is_text & ~np.isnan(counts).all(axis=1, keepdims=True)] = 0
        rows, offsets = np.nonzero(counts)
        source = replace(source, table=source.table.select_rows(rows))
        win_counts = counts[rows, offsets]
        shares = np.array([_SHARE_BY_COUNT_ROLE[role] for role in count_roles])[offsets]
    table = source.table
    items = source.parse_labels(side_columns, "items")
    judges = source.parse_role_labels("judge")
    contexts = source.parse_role_labels("ballot")
    builder = ObservationsBuilder.from_pairs(
        (items[0], items[1].ravel()),
        _parse_numbers(source, "count"),
        judges and (judges[0], judges[1].ravel()),
        contexts and (contexts[0], contexts[1].ravel()),
        table.format_location,
    )
    builder.weights = _parse_numbers(source, "weight")
    if win_counts is None:
        shares = _parse_shares(source, builder, side_columns, has_sides)
    else:
        _apply_win_counts(builder, win_counts)
    if columns := source.schema.find_columns("covariate"):
        builder.set_pair_covariates(table.get_headings(columns), table.parse_cells(columns).values)
    builder.apply_outcomes(shares, is_display_order=has_sides)
    if groups := source.parse_groups(items, "first_group", "second_group"):
        builder.item_groups = dict(zip(builder.items, groups, strict=True))
    builder.set_items(tuple(source.options.items))
    if judges is not None:
        builder.judge_groups = source.parse_groups(judges, "judge_group")
    elif source.find_column("judge_group") is not None or source.options.judge_groups is not None:
        raise InputError(
            t"the judges' groups require a column of judges; specify it with {Option('judge')}",
            code="conflicting_options",
            parameter="judge",
        )
    return builder


def parse_win_matrix(source: BoundTable) -> ObservationsBuilder:
    """Parse a table in which a cell is the number of wins of its row over its column."""
    table = source.table
    item_column, columns = source.get_column("item"), source.schema.find_columns("value")
    labels = [*table.get_column_cells(item_column), *table.get_headings(columns)]
    _, key_indices = factorize_labels(map(normalize_label, labels))
    items = tuple(labels[index] for index in np.unique(key_indices, return_index=True)[1])
    row_items, column_items = np.split(key_indices, [len(table)])
    counts, is_text = table.parse_cells(columns)
    is_text &= ~table.match_cells(columns, [*BLANK_LABELS, *source.options.unseen])
    is_result = ((np.nan_to_num(counts) != 0) | is_text) & (row_items[:, None] != column_items)
    rows, offsets = np.nonzero(is_result)
    builder = ObservationsBuilder.from_pairs(
        (items, np.column_stack([row_items[rows], column_items[offsets]]).ravel()),
        None,
        None,
        None,
        lambda index: table.format_location(rows[index], columns[offsets[index]]),
    )
    _apply_win_counts(builder, counts[rows, offsets])
    builder.set_items(tuple(source.options.items))
    return builder


def match_winner_labels(table: CellTable, side_columns: list[int], column: int) -> FloatArray:
    """Return the first side's share where `column` has the label of one side, and else NaN.

    Labels are compared after normalization, and exactly if both sides then match.
    """
    labels, exact_indices = table.factorize([*side_columns, column])
    _, normalized_index_by_label = factorize_labels(map(normalize_label, labels))
    normalized_indices = normalized_index_by_label[exact_indices]
    is_match = normalized_indices[:, :2] == normalized_indices[:, 2:]
    is_exact_match = exact_indices[:, :2] == exact_indices[:, 2:]
    is_match = np.where(is_match.all(axis=1, keepdims=True), is_exact_match, is_match)
    return np.select(list(is_match.T), [WIN, LOSS], np.nan)


def _parse_numbers(source: BoundTable, role: Role) -> FloatArray | None:
    column = source.find_column(role)
    return None if column is None else source.table.parse_column(column)


def _apply_win_counts(builder: ObservationsBuilder, win_counts: FloatArray) -> None:
    """Multiply the counts by whole `win_counts`, and the weights by fractional ones."""
    if (win_counts > np.floor(win_counts)).any():
        builder.weights = win_counts if builder.weights is None else win_counts * builder.weights
    else:
        builder.counts = win_counts if builder.counts is None else win_counts * builder.counts


def _parse_shares(
    source: BoundTable, builder: ObservationsBuilder, side_columns: list[int], has_sides: bool
) -> FloatArray:
    """Return the first side's share of each win, and record an error where it is unknown."""
    table = source.table
    if (column := source.find_column("first_score")) is not None:
        columns = [column, source.get_column("second_score")]
        first_scores, second_scores = table.parse_cells(columns).values.T
        sign = -1 if source.options.higher_is_better is False else 1
        shares = TIE + sign * np.sign(first_scores - second_scores) / 2
        requirement = "both sides must have a score"
    elif (column := source.find_column("outcome")) is not None:
        shares = table.parse_column(column)
        shares[(shares < LOSS) | (shares > WIN)] = np.nan
        requirement = "it must be a number from 0 to 1"
    else:
        column = source.find_column("verdict")
        if column is None and has_sides:
            column = source.get_column("winner")
            shares = match_winner_labels(table, side_columns, column)
            requirement = "it must be the name of one of the two items, or a tie"
        else:
            shares = np.full(len(table), np.nan if has_sides else WIN)
            requirement = "it must be a known verdict"
        if column is not None:
            verdict_shares = _look_up_verdicts(source, *table.factorize(column))
            shares = np.where(np.isnan(verdict_shares), shares, verdict_shares)
    if (draw_column := source.find_column("draw")) is not None:
        is_tie = table.match_cells([draw_column], _TRUE_CELLS)[:, 0]
        shares[is_tie] = TIE
        builder.reject_ballots(
            ~is_tie & ~table.match_cells([draw_column], _FALSE_CELLS)[:, 0],
            lambda row: (
                f"a draw must be true or false, not {table.get_cell(row, draw_column)!r:.80}"
            ),
        )
    builder.reject_ballots(
        np.isnan(shares),
        lambda row: f"the result is {table.get_cell(row, column or 0)!r:.80}, but {requirement}",
    )
    return np.asarray(shares)


def _look_up_verdicts(
    source: BoundTable, cells: tuple[object, ...], indices: IntArray
) -> FloatArray:
    shares = np.full(len(cells), np.nan)
    for verdict, meaning in (source.options.verdicts or {}).items():
        share = VERDICT_SHARES.get(meaning, meaning) if isinstance(meaning, str) else meaning
        name = f"the meaning of the verdict {verdict!r}, unless it is first, second or tie,"
        shares[match_markers(cells, [verdict])] = validate_float(name, share, LOSS, WIN)
    return np.asarray(shares[indices])
