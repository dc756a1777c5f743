"""Conversion of delimited UTF-8 text to raw cells, with Arrow's CSV reader."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
lazy import pyarrow
lazy import pyarrow.csv

from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.encoding import CellEncoder
from pyrank.limits import MAX_TABLE_CELLS, validate_limit

SAMPLE_BYTES = 100_000
WHITESPACE = "whitespace"
"""The delimiter of columns that are aligned with spaces or tabs."""

_SAMPLE_ROW_COUNT = 100
_CANDIDATE_DELIMITERS = "\t;,"  # in order of precedence
_BLOCK_BYTES = 2**22
_MIN_TYPED_BYTES = 2**20
_END_SENTINEL = "\0"
_QUOTED = rb'("[^"]*")'
_PRECISE_NUMBER = re.compile(r"-?\d+\.\d{2,}(?:e[+-]?\d+)?")


def infer_delimiter(sample: str) -> str:
    """Return the delimiter that splits the most rows into the same number of cells."""

    def count_rows_by_length(delimiter: str) -> Counter[int]:
        return Counter(len(row) for row in _split_sample(sample, delimiter) if len(row) > 1)

    lengths = {delimiter: count_rows_by_length(delimiter) for delimiter in _CANDIDATE_DELIMITERS}
    delimiter = max(lengths, key=lambda candidate: max(lengths[candidate].values(), default=0))
    if delimiter != "\t" or len(lengths[delimiter]) == 1:
        return delimiter
    rows = [line.split() for line in sample.splitlines()[:_SAMPLE_ROW_COUNT] if line.strip()]
    widths = {len(row) for row in rows[1:]}
    is_aligned = len(widths) == 1 and len(rows) > 2 and max(widths) - len(rows[0]) in (0, 1)
    has_numbers = any(cell.isdigit() for row in rows[1:] for cell in row[1:])
    has_single_tabs = bool(lengths[delimiter]) and not re.search(r"\S\t\t+\S", sample)
    return WHITESPACE if is_aligned and has_numbers and not has_single_tabs else delimiter


def parse_delimited_cells(content: bytes, delimiter: str, decimal_mark: str | None) -> CellTable:
    """Return the raw cells of `content`."""
    if delimiter == WHITESPACE:
        content = _convert_whitespace_to_tabs(content)
    if delimiter in ("tab", "\\t", WHITESPACE):
        delimiter = "\t"
    if not (isinstance(delimiter, str) and re.fullmatch(r"[\t !#-~]", delimiter)):
        raise InputError(
            t'{Option("delimiter")} must be one ASCII character, "tab" or "{WHITESPACE}", '
            t"not {delimiter!r}",
            code="invalid_value",
            parameter="delimiter",
            value=delimiter,
        )
    has_quotes = b'"' in content
    if has_quotes and f'{delimiter} "'.encode() in content[:SAMPLE_BYTES]:
        padding = rb'|(?<=%b) +(?=")' % re.escape(delimiter.encode())
        content = re.sub(_QUOTED + padding, rb"\1", content)
    # An unclosed quote consumes the rest of the input, so the sentinel is then not its own row.
    has_odd_quotes = has_quotes and _count_bytes(content, '"') % 2
    if has_odd_quotes:
        content += f"\n{_END_SENTINEL}".encode()
    rows = _split_sample(content[:SAMPLE_BYTES].decode(errors="ignore"), delimiter)
    width = max([1, *map(len, rows)])
    has_decimal_point = decimal_mark == "." or (decimal_mark is None and delimiter != ";")
    parts = None
    if has_decimal_point and len(content) > _MIN_TYPED_BYTES:
        parts = _read_with_float_columns(content, delimiter, width, rows)
    parts = parts or [_read_text_columns(content, delimiter, width)]
    row_count = sum(part.num_rows for part in parts)
    if has_odd_quotes and parts[-1].column(0)[-1].as_py() != _END_SENTINEL:
        raise InputError(
            f"row {row_count}: a quotation mark is opened and never closed",
            code="unreadable_file",
            row=row_count,
        )
    encoder = CellEncoder(row_count, parts[0].num_columns)
    first_row = 0
    for part in parts:
        for column, array in enumerate(part.columns):
            encoder.encode_arrow_column(array, column, first_row)
        first_row += part.num_rows
    del parts, part, array  # Arrow's allocator keeps freed memory until it is told otherwise.
    pyarrow.default_memory_pool().release_unused()
    return replace(encoder.build_table(), default_decimal_mark="," if delimiter == ";" else ".")


def _split_sample(sample: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(sample, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    return list(islice(reader, _SAMPLE_ROW_COUNT))


def _count_bytes(content: bytes, character: str) -> int:
    """Like `bytes.count`, but several times faster."""
    blocks = np.array_split(np.frombuffer(content, np.uint8), len(content) // 2**18 + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _convert_whitespace_to_tabs(content: bytes) -> bytes:
    """A header that is one cell short lacks the heading of the row labels, as R writes it."""
    separator = re.compile(_QUOTED + rb"|[ \t]+")
    lines = [
        separator.sub(lambda match: match[1] or b"\t", line.strip())
        for line in content.splitlines()
    ]
    if len(lines) > 1 and lines[0].count(b"\t") + 1 == lines[1].count(b"\t"):
        lines[0] = b"\t" + lines[0]
    return b"\n".join(lines)


def _read_with_float_columns(
    content: bytes, delimiter: str, width: int, sample_rows: list[list[str]]
) -> list[Any] | None:
    """Return the first lines as text and the rest with typed measurements, if that is valid.

    Measurements rarely repeat, so parsing each distinct one in Python would be slow.
    """
    body_rows = [row for row in sample_rows[len(sample_rows) // 2 : -1] if len(row) == width]
    column_types = {
        str(column): pyarrow.float64()
        for column, cells in enumerate(zip(*body_rows, strict=True))
        if 2 * len(set(filter(_PRECISE_NUMBER.fullmatch, cells))) > len(cells)
    }
    head_end = content.rfind(b"\n", 0, SAMPLE_BYTES) + 1
    if not column_types or not head_end or content.count(b'"', 0, head_end) % 2:
        return None
    try:
        head = _read_csv(content[:head_end], delimiter, width, {})
        return [head, _read_csv(content, delimiter, width, column_types, start=head_end)]
    except pyarrow.ArrowInvalid:
        return None


def _read_text_columns(content: bytes, delimiter: str, width: int) -> Any:
    try:
        return _read_csv(content, delimiter, width, {})
    except pyarrow.ArrowInvalid as error:
        # A row below the sample may be wider than those in it.
        if match := re.search(r"Expected \d+ columns, got (\d+)", str(error)):
            return _read_text_columns(content, delimiter, max(int(match[1]), 2 * width))
        raise InputError(f"cannot parse the table: {error}", code="unreadable_file") from None


def _read_csv(
    content: bytes, delimiter: str, width: int, column_types: dict[str, Any], start: int = 0
) -> Any:
    if len(content) * width > MAX_TABLE_CELLS:
        line_count = _count_bytes(content, "\n") or _count_bytes(content, "\r")
        validate_limit(line_count * width, MAX_TABLE_CELLS, "cells in the table")
    return pyarrow.csv.read_csv(
        pyarrow.py_buffer(content)[start:],
        pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(width))),
            block_size=max(_BLOCK_BYTES, min(width * 2**13, 2**28)),
            use_threads=len(content) > _BLOCK_BYTES,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            pad_short_rows=True,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=column_types,
            default_column_type=pyarrow.dictionary(pyarrow.int32(), pyarrow.string()),
            null_values=["", "NA", "N/A"],
        ),
    )
