"""Previews of any rows of a file, including a file for which no schema can be inferred."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.header import find_header_row
from pyrank.formats.cells.source import Source
from pyrank.formats.headings import KNOWN_HEADINGS
from pyrank.formats.layouts.table import load_table
from pyrank.formats.options import parse_options
from pyrank.formats.schema import Column, TableSchema

_PREVIEW_ROW_COUNT = 50


def format_first_rows(table: CellTable) -> dict[int, list[str]]:
    """Return the `TableSchema.preview` of a table."""
    return _format_rows(table.select_rows(slice(_PREVIEW_ROW_COUNT)))


def format_first_lines(document: Document) -> dict[int, list[str]]:
    """Return the `TableSchema.preview` of text that has no columns."""
    lines = document.sample.splitlines()[:_PREVIEW_ROW_COUNT]
    return {number: [line] for number, line in enumerate(lines, 1)}


def read_preview_rows(
    source: Source, schema: TableSchema, row_numbers: Collection[int]
) -> dict[int, list[str]]:
    """Return the rows that have `row_numbers`, in the form of `schema.preview`."""
    options = parse_options(schema.options)
    document = Document.from_source(source, options.encoding)
    if not schema.columns:
        lines = enumerate(document.text.splitlines(), 1)
        return {number: [line.decode()] for number, line in lines if number in row_numbers}
    table = load_table(document, options)
    rows = np.flatnonzero(np.isin(table.row_numbers, list(row_numbers)))
    return _format_rows(table.select_rows(rows))


def create_fallback_schema(source: Source, keywords: Mapping[str, Any]) -> TableSchema:
    """Return a schema with a preview and only the roles in `keywords`. It may have no columns."""
    schema = TableSchema(layout=None, columns=(), options=dict(keywords))
    options = parse_options(keywords)
    document = Document.from_source(source, options.encoding)
    try:
        if options.header is None:
            cells = document.read_cells(options.sheet, options.delimiter, options.decimal)
            options = replace(options, header=find_header_row(cells, KNOWN_HEADINGS))
        table = load_table(document, options)
    except InputError:
        return replace(schema, preview=format_first_lines(document))
    names = map(table.get_column_name, range(len(table.header)))
    return replace(
        schema,
        columns=tuple(Column(name, (options.roles or {}).get(name)) for name in names),
        options={**keywords, "header": options.header},
        preview=format_first_rows(table),
        row_count=len(table),
    )


def _format_rows(table: CellTable) -> dict[int, list[str]]:
    numbers = enumerate(table.row_numbers.tolist())
    return {number: list(map(str, table.get_row_cells(row))) for row, number in numbers}
