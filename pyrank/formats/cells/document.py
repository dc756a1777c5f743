"""`Document`: a file or a data frame, which is read once however often its schema changes."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.delimited import SAMPLE_BYTES, infer_delimiter, parse_delimited_cells
from pyrank.formats.cells.frames import convert_frame, parse_json, parse_parquet
from pyrank.formats.cells.header import apply_header, find_header_row
from pyrank.formats.cells.numbers import DecimalMark
from pyrank.formats.cells.source import Source, convert_to_utf8, get_source_name, read_bytes
from pyrank.formats.cells.workbook import WORKBOOK_SIGNATURES, parse_workbook_cells

_PARQUET_SIGNATURE = b"PAR1"
_JSON_START = re.compile(rb'\s*(?:\{\s*(?:"(?:[^"\\]|\\.)*"\s*:|\}\s*$)|\[\s*[\[{\]])')


class Document:
    """The content of a source.

    Attributes
    ----------
    name
        The source's name in messages.
    text
        The UTF-8 bytes of plain text, or else empty.
    sample
        The first lines of `text`.
    encoding
        The original encoding of the text, unless that is UTF-8.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.text = b""
        self.sample = ""
        self.encoding: str | None = None
        self._workbook = b""
        self._records: CellTable | None = None
        self._raw_cells: dict[tuple[str | None, str | None], CellTable] = {}

    @classmethod
    def from_frame(cls, frame: Any) -> Document:
        document = cls("a data frame")
        document._records = convert_frame(frame)
        return document

    @classmethod
    def from_source(cls, source: Source, encoding: str | None = None) -> Document:
        """Read `source`. Its format follows from its content, not from its suffix."""
        document = cls(get_source_name(source))
        content = read_bytes(source)
        if content.startswith(WORKBOOK_SIGNATURES):
            document._workbook = content
            return document
        if content.startswith(_PARQUET_SIGNATURE) and b"\0" in content:
            document._records = parse_parquet(content)
            return document
        content, document.encoding = convert_to_utf8(content, encoding)
        if not content or content.isspace():
            raise InputError("the file is empty", code="empty_input")
        if _JSON_START.match(content):
            document._records = parse_json(content)
            return document
        document.text = content
        document.sample = content[:SAMPLE_BYTES].decode(errors="ignore")
        return document

    @property
    def suffix(self) -> str:
        """The lowercase suffix before any `.gz`, without its dot."""
        return PurePath(self.name.lower().removesuffix(".gz")).suffix.removeprefix(".")

    @property
    def has_typed_header(self) -> bool:
        """Whether the format itself names the columns, as a data frame or JSON does."""
        return self._records is not None and any(heading != "" for heading in self._records.header)

    @cached_property
    def default_delimiter(self) -> str:
        return infer_delimiter(self.sample)

    def read_cells(
        self, sheet: str | None, delimiter: str | None, decimal: DecimalMark | None
    ) -> CellTable:
        """Return the cells. Unless `has_typed_header`, the header is still among the rows."""
        if self.sample:
            delimiter = delimiter or self.default_delimiter
        key = (sheet, delimiter)
        if self._records is not None:
            self._raw_cells[key] = self._records
        elif key not in self._raw_cells and self._workbook:
            self._raw_cells[key] = parse_workbook_cells(self._workbook, sheet)
        elif key not in self._raw_cells and delimiter:
            self._raw_cells[key] = parse_delimited_cells(self.text, delimiter, decimal)
            if len(self.text) > SAMPLE_BYTES and ">" not in self.sample:
                self.text = b""  # Only lists with arrows may need the text again.
        return replace(self._raw_cells[key], decimal_mark=decimal)


def read_cell_table(
    source: Source,
    *,
    sheet: str | None = None,
    header: int | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> CellTable:
    """Read a table that has a header. The keywords are those of `Options`."""
    document = Document.from_source(source, encoding)
    cells = document.read_cells(sheet, delimiter, decimal)
    if document.has_typed_header:
        return cells
    return apply_header(cells, find_header_row(cells) if header is None else header)
