"""Conversion of an xlsx, xls or ods workbook to raw cells."""

import io
import re
from dataclasses import replace
from typing import Any, NamedTuple
lazy import zipfile
lazy from xml.etree import ElementTree

lazy from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pyrank.data.label_encoding import normalize_label
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import MAX_LISTED_NAMES, CellTable
from pyrank.formats.cells.encoding import encode_rows
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer
from pyrank.labels import format_labels
from pyrank.limits import MAX_CELLS, MAX_FILE_BYTES, validate_limit

_ZIP_SIGNATURE = b"PK\x03\x04"
WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")

_UNCALCULATED_CELL = "#UNCALCULATED!"
_MAX_UNCOMPRESSED_BYTES = 2 * MAX_FILE_BYTES
_MAX_SHEET_ROWS = 2**20
_ODS_NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_HIDDEN = rb'(?=[^<>]*\bhidden="(?:1|true)")'
_HIDDEN_ROW = re.compile(rb'<row\b%b[^<>]*\br="(\d+)"' % _HIDDEN)
_HIDDEN_COLUMNS = re.compile(rb'<col\b%b(?=[^<>]*\bmin="(\d+)")[^<>]*\bmax="(\d+)"' % _HIDDEN)
# A formula whose result is the empty string has the type "str".
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c\b(?![^<>]*\bt="str")[^<>]*\br="([A-Z]+)(\d+)"[^<>]*>'
    rb"<f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"
)


class _Markup(NamedTuple):
    """What calamine does not report. Indices are 0-based."""

    hidden_rows: list[int]
    hidden_columns: list[int]
    uncalculated_cells: list[tuple[int, int]]


def parse_workbook_cells(content: bytes, sheet_name: str | None) -> CellTable:
    """Return the raw cells of `sheet_name`, or else of the only visible sheet with a table."""
    try:
        archive = None
        if content.startswith(_ZIP_SIGNATURE):
            archive = zipfile.ZipFile(io.BytesIO(content))
            size = sum(member.file_size for member in archive.infolist())
            validate_limit(size, _MAX_UNCOMPRESSED_BYTES, "bytes in the uncompressed workbook")
        is_ods = archive is not None and "content.xml" in archive.namelist()
        sheet = _load_sheet(content, sheet_name, has_merged_cells=not is_ods)
        last_row, last_column = sheet.end or (0, 0)
        validate_limit((last_row + 1) * (last_column + 1), MAX_CELLS, "cells in the sheet")
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        markup = _Markup([], [], [])
        if archive is not None and is_ods:
            markup = _read_ods_markup(archive, sheet.name)
        elif archive is not None and "xl/workbook.xml" in archive.namelist():
            markup = _read_xlsx_markup(archive, sheet.name)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, KeyError, SyntaxError) as error:
        raise InputError(f"cannot open the workbook: {error}", code="unreadable_file") from None
    for row, column in markup.uncalculated_cells:
        rows += [[] for _ in range(len(rows), row + 1)]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = _UNCALCULATED_CELL
    if not is_ods:
        _fill_merged_cells(rows, sheet.merged_cell_ranges)
    numbers = {cell for row in rows for cell in row if isinstance(cell, float)}
    table = encode_rows([list(map(_format_cell, row)) for row in rows], markup.hidden_columns)
    hidden_rows = [row + 1 for row in markup.hidden_rows]
    return replace(table, numeric_cells=set(map(_format_cell, numbers)), hidden_rows=hidden_rows)


def _load_sheet(content: bytes, sheet_name: str | None, has_merged_cells: bool) -> CalamineSheet:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if sheet_name is None:
        metadata = workbook.sheets_metadata
        names = [sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible]
    else:
        key = normalize_label(sheet_name)
        names = [name for name in workbook.sheet_names if normalize_label(name) == key][:1]
        if not names:
            raise InputError(
                f"there is no sheet {sheet_name!r}; "
                f"the sheets are {format_labels(workbook.sheet_names, MAX_LISTED_NAMES)}",
                code="unknown_label",
                parameter="sheet",
                value=sheet_name,
            )
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=has_merged_cells) for name in names
    ]
    candidates = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 1]
    candidates = candidates or [sheet for sheet in sheets if sheet.height]
    if not candidates:
        raise InputError("the workbook is empty", code="empty_input")
    if len(candidates) > 1:
        answers = [create_answer(repr(sheet.name), sheet=sheet.name) for sheet in candidates]
        raise OpenQuestionsError(Question("sheet", "Which sheet has the data?", answers))
    return candidates[0]


def _read_xlsx_markup(archive: zipfile.ZipFile, sheet_name: str) -> _Markup:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[sheet_name]
    identifier = next((value for key, value in attributes.items() if key.endswith("}id")), None)
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    path = {entry.get("Id"): entry.attrib["Target"] for entry in relationships}[identifier]
    xml = archive.read(path[1:] if path.startswith("/") else f"xl/{path}")
    markup = _Markup([int(number) - 1 for number in _HIDDEN_ROW.findall(xml)], [], [])
    for first, last in _HIDDEN_COLUMNS.findall(xml):
        markup.hidden_columns.extend(range(int(first) - 1, min(int(last), 2**14)))
    for letters, number in _FORMULA_WITHOUT_VALUE.findall(xml):
        digits = enumerate(reversed(letters))
        column = sum((letter - ord("A") + 1) * 26**power for power, letter in digits)
        validate_limit(int(number) * column, MAX_CELLS, "cells in the sheet")
        markup.uncalculated_cells.append((int(number) - 1, column - 1))
    return markup


def _read_ods_markup(archive: zipfile.ZipFile, sheet_name: str) -> _Markup:
    tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS_NAMESPACE}table")
    table = {table.get(f"{_ODS_NAMESPACE}name"): table for table in tables}[sheet_name]

    def find_hidden(axis: str) -> list[int]:
        indices: list[int] = []
        end = 0
        for element in table.iter(f"{_ODS_NAMESPACE}table-{axis}"):
            start = end
            end += int(element.get(f"{_ODS_NAMESPACE}number-{axis}s-repeated", 1))
            if element.get(f"{_ODS_NAMESPACE}visibility", "visible") != "visible":
                indices += range(start, min(end, _MAX_SHEET_ROWS))
        return indices

    return _Markup(find_hidden("row"), find_hidden("column"), [])


def _fill_merged_cells(rows: list[list[Any]], merged_ranges: list[Any]) -> None:
    """Copy each cell that is merged down one column, such as a judge's name, to all its rows."""
    for (top, left), (bottom, right) in merged_ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < min(len(row), len(rows[top])):
                row[left] = rows[top][left]


def _format_cell(cell: Any) -> str:
    """Format `cell` as a CSV export does, so that the label 7 does not become 7.0."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return str(getattr(cell, "value", cell))
