"""Conversion of an array, a data frame or a file's cells to a labeled square matrix."""

from collections.abc import Iterable, Sized
from dataclasses import replace
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.data.label_encoding import normalize_label
from pyrank.decision.rank_draws import convert_to_floats
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.frames import convert_frame
from pyrank.formats.cells.numbers import parse_number
from pyrank.labels import Label, Labels, format_labels, validate_labels
from pyrank.limits import MAX_ITEMS, validate_limit


def convert_square_matrix(source: Any, items: Iterable[Label] | None) -> tuple[FloatArray, Labels]:
    """Return a float copy of `source` and its labels.

    If `items` is a permutation of the labels in `source`, it reorders the matrix. Otherwise it
    replaces those labels.
    """
    values, source_labels = _extract_values(source)
    matrix = _validate_square_shape(values)
    labels = validate_labels(source_labels if items is None else items, len(matrix))
    if source_labels is not None and set(source_labels) == set(labels):
        indices = _find_indices(source_labels, labels)
        matrix = matrix[np.ix_(indices, indices)]
    return matrix, labels


def _extract_values(source: Any) -> tuple[Any, Labels | None]:
    if isinstance(source, CellTable):
        if _is_header_numeric_row(source):
            return _parse_cells(source.demote_header(), first_column=0), None
        return _extract_from_cells(source)
    if hasattr(source, "columns"):
        return _extract_from_frame(source)
    return source, None


def _validate_square_shape(values: Any) -> FloatArray:
    if isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 2:
        row_count = len(values)
        validate_limit(row_count, MAX_ITEMS, "items")
        for row_index, row in enumerate(values):
            if isinstance(row, Sized) and len(row) != row_count:
                raise InputError(
                    f"the matrix must be square: it has {row_count} rows, "
                    f"and row {row_index} has {len(row)} columns",
                    code="shape_mismatch",
                    row=row_index,
                    shape=(row_count, len(row)),
                )
    matrix = convert_to_floats(values, "the matrix")
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(
            f"the matrix must be square, not of shape {matrix.shape}",
            code="shape_mismatch",
            shape=matrix.shape,
        )
    return matrix.copy()


def _extract_from_frame(frame: Any) -> tuple[FloatArray, Labels]:
    if hasattr(frame, "index") and set(frame.index) == set(frame.columns):
        labels = validate_labels(frame.columns, len(frame.columns))
        matrix = convert_to_floats(frame, "the matrix")
        return matrix[_match_rows_to_columns(list(frame.index), labels)], labels
    return _extract_from_cells(convert_frame(frame))


def _extract_from_cells(table: CellTable) -> tuple[FloatArray, Labels]:
    """Parse a table that has labels in its header, and possibly in its first column."""
    column_count = len(table.header)
    first_cells = table.get_column_cells(0)
    is_square = len(table) == column_count
    if is_square and table.header[0] != "" and all(map(_is_number, first_cells[1:])):
        return _parse_cells(table, first_column=0), validate_labels(table.header, column_count)
    labels = validate_labels(table.header[1:], column_count - 1)
    row_indices = _match_rows_to_columns(first_cells, labels)
    return _parse_cells(
        table.select_rows(np.array(row_indices, dtype=np.int64)), first_column=1
    ), labels


def _match_rows_to_columns(row_labels: list[Label], column_labels: Labels) -> list[int]:
    """Return the row index for each column. Labels are normalized if that keeps them distinct."""
    if len(row_labels) != len(column_labels):
        raise InputError(
            f"the matrix must be square, but it has {len(row_labels)} rows for the "
            f"{len(column_labels)} columns {format_labels(column_labels)}",
            code="shape_mismatch",
            shape=(len(row_labels), len(column_labels)),
        )
    label_by_key = {normalize_label(label): label for label in column_labels}
    if len(label_by_key) == len(column_labels):
        row_labels = [label_by_key.get(normalize_label(label), label) for label in row_labels]
    if unmatched_labels := set(column_labels).difference(row_labels):
        raise InputError(
            "rows and columns must name the same items, but no row is named "
            f"{format_labels(unmatched_labels)}",
            code="unknown_label",
            labels=list(unmatched_labels),
        )
    return _find_indices(row_labels, column_labels)


def _is_header_numeric_row(table: CellTable) -> bool:
    """Return whether the header is the first row of the matrix, as opposed to numeric labels."""
    corner, *headings = table.header
    if len(table) != len(headings) or not all(map(_is_number, headings)):
        return False
    first_column_repeats_header = sorted(map(str, table.get_column_cells(0))) == sorted(
        map(str, headings)
    )
    has_labels = first_column_repeats_header and (corner == "" or not _is_number(corner))
    return not has_labels


def _find_indices(labels: Iterable[Label], requested_labels: Labels) -> list[int]:
    index_by_label = {label: index for index, label in enumerate(labels)}
    return [index_by_label[label] for label in requested_labels]


def _is_number(cell: Any) -> bool:
    return any(candidate is not None for candidate in parse_number(cell))


def _parse_cells(table: CellTable, first_column: int) -> FloatArray:
    """Parse the columns from `first_column`. The diagonal is skipped: it may contain a dash."""
    codes = table.codes.copy()
    np.fill_diagonal(codes[:, first_column:], 0)  # the code of a blank cell
    return replace(table, codes=codes).parse_numbers(range(first_column, len(table.header)))
