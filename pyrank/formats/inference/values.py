"""Inference for tables of ranks or scores: wide, with a column for each seat, or else long."""

import re
from itertools import takewhile

import numpy as np

from pyrank.errors import Option
from pyrank.formats.cells.cell_table import BLANK_CODE
from pyrank.formats.cells.numbers import is_spreadsheet_error
from pyrank.formats.headings import (
    FALLBACK_ITEM_HEADINGS,
    IDENTIFIER_HEADINGS,
    INDEX_HEADINGS,
    ITEM_HEADINGS,
    JUDGE_HEADINGS,
    split_words,
)
from pyrank.formats.inference.direction import classify_headings, infer_direction, infer_value_kind
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.label_columns import (
    MAX_CANDIDATES,
    claim_item_group,
    claim_judge_attributes,
    find_judge_column,
    list_label_columns,
)
from pyrank.formats.inference.long import infer_long
from pyrank.formats.inference.repetition import ask_about_repeats
from pyrank.formats.inference.summaries import (
    ask_about_summary_columns,
    ask_about_summary_rows,
    is_metadata_heading,
)
from pyrank.formats.inference.unknown_layout import ask_for_layout
from pyrank.formats.options import Role, RowKind
from pyrank.formats.questions import create_answer

# Matches `$0.50`, `120 ms`, `8/10` and `1:02.3`, but not metadata such as `7B` or `5-shot`.
_NUMBER_WITH_UNIT = re.compile(
    r"\W{0,3}\d[\d.,]*(?: ?/ ?\d+| ?(?:s|[a-z/]{2,5}|\W)|(?::\d\d)+[\d.,]*)?"
)


def infer_value_table(draft: SchemaDraft) -> None:
    """Infer the layout and the roles of a table that no other layout has claimed."""
    options = draft.options
    judge_column = find_judge_column(draft)
    item_column = draft.find_candidate("item", ["item"], ITEM_HEADINGS, FALLBACK_ITEM_HEADINGS)
    has_both = judge_column is not None and item_column is not None and options.rows is None
    is_long = bool(draft.find_columns("rank", "score")) or (
        has_both and not draft.find_columns("value")
    )
    layout = options.layout or ("long" if is_long else "seats" if has_both else "wide")
    if layout == "wide":
        infer_wide(draft, judge_column, item_column)
        return
    label_columns: dict[Role, int | None] = {"judge": judge_column, "item": item_column}
    for role, column in label_columns.items():
        if column is not None:
            draft.assign(role, column)
    draft.set_options(layout=layout)
    for role in label_columns:
        if not draft.find_columns(role):
            columns = list_label_columns(draft)
            answers = [
                create_answer(
                    draft.describe_column(column), **{role: draft.table.get_column_name(column)}
                )
                for column in columns
            ]
            draft.ask(
                "column", f"Which column names the {role}s?", answers, draft.find_columns(None)
            )
    if layout == "long":
        infer_long(draft)
    else:
        infer_scale(draft, draft.find_columns("value"))


def infer_wide(draft: SchemaDraft, judge_column: int | None, item_column: int | None) -> None:
    """Infer the roles and the scale. The two columns are candidates for the row labels."""
    row_kind = draft.options.rows or _infer_row_kind(draft, judge_column, item_column)
    role: Role = "item" if row_kind == "items" else "judge"
    label_column = item_column if row_kind == "items" else judge_column
    if label_column is None or row_kind is None:
        label_column = _infer_label_column(draft)
    if row_kind is None:
        ask_for_layout(draft, label_column)
    if label_column is not None:
        draft.assign(role, label_column)
        if (
            draft.roles[0] is None
            and draft.table.normalized_header[0] in INDEX_HEADINGS
            and draft.is_whole(0)
        ):
            draft.assign("unused", 0)
    if row_kind == "items":
        claim_item_group(draft)
        if not draft.find_columns("value") and _infer_seats(draft):
            return
    else:
        claim_judge_attributes(draft)
        draft.claim("direction", ["higher is better", "lower is better"])
    draft.set_options(layout="wide", rows=row_kind)
    if label_column is not None:
        free_columns = draft.find_columns(None)
        ask_about_repeats(
            draft, [label_column], sorted({*filter(draft.is_text, free_columns), *free_columns[:2]})
        )
    columns = draft.find_columns("value")
    if not columns or "columns" not in draft.explicit_names:
        free_columns = _find_value_columns(draft)
        if not columns + free_columns:
            ask_for_layout(draft, label_column)
        ask_about_summary_columns(draft, free_columns, sorted(columns + free_columns))
        draft.assign("value", *free_columns)
        columns = draft.find_columns("value")
    if label_column is not None:
        ask_about_summary_rows(draft, label_column, columns)
    infer_scale(draft, columns)


def infer_scale(draft: SchemaDraft, columns: list[int]) -> None:
    """Set whether `columns` have ranks or scores, and their direction."""
    if not columns:
        return  # The parser names the missing role.
    headings = draft.table.get_headings(columns)
    kind = infer_value_kind(draft, columns, headings, classify_headings(headings))
    infer_direction(draft, columns, headings, kind)
    draft.set_options(values=kind)


def _infer_row_kind(
    draft: SchemaDraft, judge_column: int | None, item_column: int | None
) -> RowKind | None:
    # Numbers under a heading such as `Team` may be an item's ranks, except in column 0.
    if judge_column is not None and (
        judge_column == 0 or draft.roles[judge_column] or not draft.is_numeric(judge_column)
    ):
        return "judges"
    if item_column is not None and (
        item_column == 0 or draft.roles[item_column] or not draft.is_numeric(item_column)
    ):
        return "items"
    first_words = {"".join(split_words(heading)[:1]) for heading in draft.table.header[1:]}
    if first_words and first_words <= set(JUDGE_HEADINGS):
        return "items"
    return "judges" if first_words and first_words <= set(ITEM_HEADINGS) else None


def _infer_label_column(draft: SchemaDraft) -> int | None:
    """Return the first free column if it has the row labels, although no role names it."""
    columns = draft.find_columns(None)
    if not columns:
        return None
    heading = draft.table.normalized_header[columns[0]]
    if heading in IDENTIFIER_HEADINGS or (draft.is_text(columns[0]) and heading != "timestamp"):
        return columns[0]
    if draft.options.rows == "items":
        columns = list(filter(draft.is_text, columns))[:3] + columns[:1]
        answers = [
            create_answer(draft.describe_column(column), item=draft.table.get_column_name(column))
            for column in columns
        ]
        draft.ask("column", "Which column names the items?", answers, draft.find_columns(None))
    return None


def _find_value_columns(draft: SchemaDraft) -> list[int]:
    """Return the free columns that have numbers, or only the markers of those that do."""
    table, free_columns = draft.table, draft.find_columns(None)
    text_columns = [column for column in free_columns if not len(draft.get_numbers(column))]
    values, is_text = table.parse_cells(text_columns, is_strict=False)
    is_text &= ~table.match_cells(text_columns, draft.markers)
    is_text_only = is_text.any(axis=0) & np.isnan(values).all(axis=0)
    text_columns = [column for column, flag in zip(text_columns, is_text_only, strict=True) if flag]
    columns = [column for column in free_columns if column not in text_columns]
    markers = set(draft.sample.factorize(columns)[0])
    for column in text_columns:
        cells = draft.list_cells(column)
        if cells and all(cell in markers or is_spreadsheet_error(cell) for cell in cells):
            columns.append(column)
        has_units = 2 * sum(bool(_NUMBER_WITH_UNIT.fullmatch(str(cell))) for cell in cells) > len(
            cells
        )
        if (
            has_units
            and draft.options.rows == "items"
            and not is_metadata_heading(table.header[column], True)
        ):
            row = int(np.argmax(table.codes[:, column] != BLANK_CODE))
            cause = (
                t"{cells[0]!r} is not a plain number; remove the units and symbols from the "
                t"column, or exclude it with {Option('ignore')}"
            )
            raise table.create_cell_error(row, column, cause, code="invalid_value")
    return sorted(columns)


def _infer_seats(draft: SchemaDraft) -> bool:
    """Infer columns such as `Reviewer 1, Score 1, Reviewer 2, Score 2`, or return False."""
    header, free_columns = draft.table.header, draft.find_columns(None)
    text_columns = list(filter(draft.is_text, free_columns))
    judge_columns = [
        column
        for column in text_columns
        if len(words := split_words(header[column])) == 2
        and words[0] in JUDGE_HEADINGS
        and len(words[1]) <= 2
    ]
    are_named = len(judge_columns) > 1
    if not are_named:
        judge_columns = [
            column
            for column in text_columns[:MAX_CANDIDATES]
            if any(
                draft.share_labels(column, other)
                for other in text_columns[:MAX_CANDIDATES]
                if other != column
            )
        ]
    numeric_columns = list(filter(draft.is_numeric, free_columns))
    seats = []
    for column in judge_columns:
        number = split_words(header[column])[-1:]
        numbered = [other for other in numeric_columns if split_words(header[other])[-1:] == number]
        seats.append(
            numbered
            or list(takewhile(numeric_columns.__contains__, range(column + 1, len(header))))
        )
    seat_size = min(map(len, seats), default=0)
    columns = [column for seat in seats for column in seat[:seat_size]]
    if len(judge_columns) < 2 or not columns or columns != sorted(set(columns)):
        return False
    if not are_named:
        roles = dict.fromkeys(draft.get_names(judge_columns), "judge") | dict.fromkeys(
            draft.get_names(columns), "value"
        )
        answers = [
            create_answer("Yes", layout="seats", roles=roles),
            create_answer("No", ignore=draft.get_names(judge_columns)),
        ]
        text = (
            f"Does {draft.describe_column(judge_columns[0])} name the judge who gave "
            f"{draft.describe_column(columns[0])}?"
        )
        draft.ask("layout", text, answers, free_columns)
    draft.assign("judge", *judge_columns)
    draft.assign("value", *columns)
    draft.set_options(layout="seats", rows=None)
    infer_scale(draft, columns)
    return True
