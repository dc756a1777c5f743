"""Location of the header row in raw cells."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import BLANK_CODE, CellTable, normalize_heading

NO_HEADER = 0

_SAMPLE_ROW_COUNT = 100
_MAX_TITLE_CELLS = 2
_QUALTRICS_METADATA = '{"ImportId"'


def find_header_row(raw_cells: CellTable, known_headings: Collection[str] = ()) -> int:
    """Return the number of the first row that is too wide for a title or has 2 known headings."""
    codes = raw_cells.codes[:_SAMPLE_ROW_COUNT]
    filled_counts = np.count_nonzero(codes, axis=1)
    table_width = filled_counts.max()
    # The top-left cell of a wide table may be blank.
    is_full_width = filled_counts + (codes[:, 0] == BLANK_CODE) >= table_width
    is_wider_than_title = filled_counts > max(_MAX_TITLE_CELLS, table_width // 2)
    first_wide_row = int(np.argmax(is_full_width | is_wider_than_title))
    for row in range(first_wide_row):
        if len(set(map(normalize_heading, raw_cells.get_row_cells(row))) & {*known_headings}) > 1:
            return int(raw_cells.row_numbers[row])
    return int(raw_cells.row_numbers[first_wide_row])


def apply_header(
    raw_cells: CellTable, row_number: int, known_headings: Collection[str] = ()
) -> CellTable:
    """Return the rows below the header. With `NO_HEADER`, the headings are `#1`, `#2`, …

    If the header has one of `known_headings`, its repetitions in concatenated files are removed.
    """
    if row_number == NO_HEADER:
        return replace(raw_cells, header=tuple(f"#{n + 1}" for n in range(len(raw_cells.header))))
    row = int(np.argmax(raw_cells.row_numbers == row_number))
    if raw_cells.row_numbers[row] != row_number:
        raise InputError(
            t"{Option('header')} refers to row {row_number!r}, which is blank or does not exist",
            code="invalid_value",
            parameter="header",
            value=row_number,
        )
    start = row + 1
    if start < len(raw_cells) and str(raw_cells.get_cell(start, 0)).startswith(_QUALTRICS_METADATA):
        start += 1
    if start == len(raw_cells):
        raise InputError(
            f"there is a header (row {row_number}) and no rows below it",
            code="empty_input",
            row=row_number,
        )
    header = tuple(raw_cells.get_row_cells(row))
    table = replace(raw_cells.select_rows(slice(start, None)), header=header)
    if table.find_columns(known_headings):
        is_repeated_header = (table.codes == raw_cells.codes[row]).all(axis=1)
        if is_repeated_header.any() and not is_repeated_header.all():
            return table.select_rows(~is_repeated_header)
    return table
