"""Selection of the rows that `where=`, `ignore=` and `hidden_rows=` keep."""

from collections.abc import Iterable

import numpy as np

from pyrank.arrays import BoolArray
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import MAX_LISTED_NAMES, CellTable, normalize_heading
from pyrank.formats.headings import LABEL_HEADINGS
from pyrank.formats.options import Options, Role, convert_to_tuple
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer
from pyrank.labels import Label, Labels, format_labels

LABEL_ROLES: tuple[Role, ...] = ("judge", "item", "winner", "loser", "first", "second")


def match_option_labels(option_name: str, names: Iterable[Label], labels: Labels) -> BoolArray:
    """Return which `labels` are in `names`, ignoring case. A name without a match is an error."""
    name_by_key = {normalize_heading(name): name for name in names}
    if not name_by_key:
        return np.zeros(len(labels), bool)
    label_keys = list(map(normalize_heading, labels))
    if unknown_names := [name for key, name in name_by_key.items() if key not in label_keys]:
        raise InputError(
            t"{Option(option_name)} names {format_labels(unknown_names)}, "
            t"not among {format_labels(labels, MAX_LISTED_NAMES)}",
            code="unknown_label",
            parameter=option_name,
            labels=unknown_names,
        )
    return np.array([key in name_by_key for key in label_keys])


def select_rows(table: CellTable, label_columns: list[int], options: Options) -> CellTable:
    """Return the rows to parse. `label_columns` are known to contain judges or items."""
    is_kept = np.ones(len(table), bool)
    for name, values in (options.where or {}).items():
        is_kept &= _match_filter(table, table.get_column_index(name), convert_to_tuple(values))
    if options.ignore:
        columns = [0, *label_columns, *table.find_columns(LABEL_HEADINGS)]
        labels, label_indices = table.factorize(columns)
        names = tuple(map(table.get_column_name, range(len(table.header)))) + table.header
        is_ignored = match_option_labels("ignore", options.ignore, labels + names)
        is_kept &= ~is_ignored[label_indices].any(axis=1)
    if table.hidden_rows and options.hidden_rows != "include":
        is_hidden = np.isin(table.row_numbers, table.hidden_rows) & is_kept
        if is_hidden.any() and options.hidden_rows is None:
            raise OpenQuestionsError(_create_hidden_question(table.select_rows(is_hidden)))
        is_kept &= ~is_hidden
    if not is_kept.any():
        raise InputError(
            t"no row is left after {Option('where')}, {Option('ignore')} and "
            t"{Option('hidden_rows')}",
            code="empty_input",
        )
    return table if is_kept.all() else table.select_rows(is_kept)


def _match_filter(table: CellTable, column: int, values: Labels) -> BoolArray:
    is_match = np.zeros(len(table), bool)
    for value in values:
        has_value = table.match_cells([column], [value])[:, 0]
        if not has_value.any():
            cells, _ = table.factorize(column)
            raise InputError(
                t"{Option('where')}: no row has {value!r} in the column {table.header[column]!r}, "
                t"which has {format_labels(cells, MAX_LISTED_NAMES)}",
                code="unknown_label",
                parameter="where",
                value=value,
            )
        is_match |= has_value
    return is_match


def _create_hidden_question(rows: CellTable) -> Question:
    row_numbers = rows.row_numbers.tolist()
    return Question(
        "hidden_rows",
        f"The sheet hides row {format_labels(row_numbers)}, which starts with "
        f"{rows.get_cell(0, 0)!r:.80}. Do hidden rows count?",
        [
            create_answer("No, leave them out", hidden_rows="exclude"),
            create_answer("Yes", hidden_rows="include"),
        ],
        cells=[{"row": number, "column": None} for number in row_numbers],
    )
