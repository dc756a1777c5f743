"""The steps of an inference: locate the header, select the rows, and try each layout in turn."""

import re
from collections import Counter

import numpy as np

from pyrank.formats.cells.cell_table import CellTable, normalize_heading
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.header import NO_HEADER, find_header_row
from pyrank.formats.headings import IDENTIFIER_HEADINGS, KNOWN_HEADINGS, split_grid_heading
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.forms import infer_form, select_form_question
from pyrank.formats.inference.label_columns import claim_judge_attributes, find_judge_column
from pyrank.formats.inference.lists import (
    are_list_rows,
    ask_about_choice_markers,
    infer_lines,
    infer_list_roles,
    infer_order_column,
)
from pyrank.formats.inference.pairs import infer_pairs, infer_win_matrix
from pyrank.formats.inference.repetition import ask_about_repeats
from pyrank.formats.inference.summaries import ask_about_counts
from pyrank.formats.inference.values import infer_value_table
from pyrank.formats.layouts.preflib import is_preflib
from pyrank.formats.layouts.table import load_table
from pyrank.formats.options import ROLES_BY_OPTION
from pyrank.formats.questions import create_answer
from pyrank.formats.schema import TableSchema
from pyrank.formats.selection import LABEL_ROLES, select_rows
from pyrank.labels import format_labels

_SAMPLE_ROW_COUNT = 100
_MAX_MAGNITUDE_RATIO = 3  # A larger heading, such as a year above ranks, is a label.


def complete_draft(
    draft: SchemaDraft, document: Document, base: TableSchema | None, expects_pairs: bool
) -> None:
    """Settle the layout, every role and the options, or raise `OpenQuestionsError`."""
    layout = draft.options.layout
    if document.sample and (
        layout == "preflib" or (layout is None and is_preflib(document.sample, document.suffix))
    ):
        draft.set_options(layout="preflib")
        return
    if not document.has_typed_header:
        infer_lines(draft, document)
        if draft.options.header is None:
            _infer_header(draft, document)
    draft.apply_explicit_roles(load_table(document, draft.options), base)
    draft.table = select_rows(draft.table, draft.find_columns(*LABEL_ROLES), draft.options)
    # A filtered column may still be the judges', but its constant numbers are no ballot.
    filter_columns = list(map(draft.table.get_column_index, draft.options.where or {}))
    for column in filter_columns:
        if (
            draft.roles[column] is None
            and draft.table.normalized_header[column] not in KNOWN_HEADINGS
        ):
            draft.assign("filter", column)
    _infer_layout(draft, expects_pairs)
    draft.assign("unused", *draft.find_columns(None))


def _infer_layout(draft: SchemaDraft, expects_pairs: bool) -> None:
    layout = draft.options.layout
    if layout in (None, "matrix") and infer_win_matrix(draft):
        return
    if expects_pairs and layout is None:
        draft.set_options(layout="pairs")
    if draft.options.layout in (None, "pairs") and infer_pairs(draft):
        return
    columns = []
    if layout == "lists" and (draft.options.header == NO_HEADER or not draft.find_columns("order")):
        infer_list_roles(draft)
    elif (
        layout in (None, "form")
        and not draft.find_columns("order")
        and (columns := select_form_question(draft))
    ):
        _claim_respondent_columns(draft)
        infer_form(draft, columns)
    elif (
        layout in (None, "lists")
        and not draft.find_columns("item", "rank", "score", "value")
        and infer_order_column(draft)
    ):
        _claim_respondent_columns(draft)
    else:
        infer_value_table(draft)
        return
    ask_about_choice_markers(draft)
    if judge_columns := draft.find_columns("judge"):
        ask_about_repeats(draft, judge_columns, draft.find_columns(None))
    ask_about_counts(draft, draft.find_columns("order", "choice", "value"))


def _claim_respondent_columns(draft: SchemaDraft) -> None:
    if (column := find_judge_column(draft)) is not None:
        draft.assign("judge", column)
    claim_judge_attributes(draft)


def _infer_header(draft: SchemaDraft, document: Document) -> None:
    options = draft.options
    raw_cells = document.read_cells(options.sheet, options.delimiter, options.decimal)
    names = [
        *(options.roles or {}),
        *(draft.keywords[name] for name in ROLES_BY_OPTION if name in draft.keywords),
    ]
    names_headings = not all(re.fullmatch(r"#\d+", str(name)) for name in names)
    if not names_headings and (
        options.layout == "lists" or (options.layout is None and are_list_rows(draft, raw_cells))
    ):
        draft.set_options(layout="lists", header=NO_HEADER)
        return
    row_number = find_header_row(raw_cells, KNOWN_HEADINGS)
    row = int(np.argmax(raw_cells.row_numbers[:_SAMPLE_ROW_COUNT] == row_number))
    rows = raw_cells.select_rows(slice(row, row + _SAMPLE_ROW_COUNT))
    if len(rows) > 2 and _has_second_header(rows):
        row_number = int(rows.row_numbers[1])
    elif not names_headings and _is_header_missing(
        rows, options.values != "scores" and options.rows != "items"
    ):
        answers = [
            create_answer("Data", header=NO_HEADER),
            create_answer("The headings", header=row_number),
        ]
        draft.ask(
            "header",
            f"Is row {row_number}, {format_labels(rows.get_row_cells(0))}, data or the headings?",
            answers,
        )
    draft.set_options(header=row_number)


def _has_second_header(rows: CellTable) -> bool:
    """Whether the second row alone has headings like `Rank these - Pizza`, as in Qualtrics."""
    counts = []
    for row in range(3):
        questions = Counter(split_grid_heading(cell)[0] for cell in rows.get_row_cells(row))
        counts.append(
            max(
                (count for question, count in questions.items() if re.search(r"[^\W\d]", question)),
                default=0,
            )
        )
    return counts[1] > 1 and counts[0] == counts[2] == 0


def _is_header_missing(rows: CellTable, rows_may_be_rankings: bool) -> bool:
    """Return whether no heading is known, and each numeric column's heading resembles its values.

    Consecutive integers from 0 are column numbers. So are those from 1, unless
    `rows_may_be_rankings`.
    """
    if set(map(normalize_heading, rows.get_row_cells(0))) & {*KNOWN_HEADINGS, *IDENTIFIER_HEADINGS}:
        return False
    values, _ = rows.parse_cells(list(range(len(rows.header))), is_strict=False)
    values = values[:, ~np.isnan(values[1:]).all(axis=0)]
    if not values.size:
        return False
    if (
        values[0].min() in ((0,) if rows_may_be_rankings else (0, 1))
        and (np.diff(values[0]) == 1).all()
    ):
        return False
    return bool(abs(values[0]).max() <= _MAX_MAGNITUDE_RATIO * np.nanmax(abs(values[1:])))
