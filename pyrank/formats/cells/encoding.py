"""Dictionary encoding of rows of Python values, or of Arrow columns, as a `CellTable`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count, filterfalse
from typing import Any

import numpy as np
lazy import pyarrow

from pyrank.arrays import IntArray
from pyrank.data.label_encoding import is_blank
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import BLANK_CODE, CellTable
from pyrank.labels import convert_numpy_scalar
from pyrank.limits import MAX_TABLE_CELLS, validate_limit
from pyrank.table import FORMULA_PREFIXES

_NONSTANDARD_WHITESPACE = re.compile(r"[^\S \n]")
# Invisible characters, and a Markdown code fence around pasted text.
_IGNORED_TEXT = re.compile(r"[\x00\u200b\ufeff]|\r(?=\n)|^```\w*$")
_NESTED_CELL = "{…}"


def clean_cell(text: str) -> str:
    """Normalize whitespace and Unicode, and remove the apostrophe that escapes a formula."""
    if not (text.isascii() and text.isprintable()) or "`" in text:
        text = unicodedata.normalize("NFC", _IGNORED_TEXT.sub("", text))
        text = _NONSTANDARD_WHITESPACE.sub(" ", text)
    text = text.strip()
    if text.startswith("'") and text.startswith(FORMULA_PREFIXES, 1):
        return text[1:]
    return text


def clean_value(value: Any) -> Any:
    """Return a hashable cell: `""` for a blank, and a tuple for a list of labels."""
    if isinstance(value, str):
        return clean_cell(value)
    if isinstance(value, list | np.ndarray):
        return tuple(map(clean_value, value))
    if isinstance(value, dict | set | bytearray):
        return _NESTED_CELL
    return "" if is_blank(value) else convert_numpy_scalar(value)


class CellEncoder:
    """Fills the codes of a table of a known shape."""

    def __init__(self, row_count: int, column_count: int) -> None:
        validate_limit(row_count * column_count, MAX_TABLE_CELLS, "cells in the table")
        self.codes: Any = np.zeros((row_count, column_count), np.int32, order="F")
        self._cells: list[Any] = [""]
        self._code_by_key: dict[Any, int] = {"": BLANK_CODE}
        self._number_blocks = [np.empty(0)]
        self._number_count = 0

    def encode_values(self, values: Iterable[Any]) -> IntArray:
        """Return the code of each value."""
        return np.fromiter(map(self._encode_value, values), np.int32)

    def encode_arrow_column(self, array: Any, column: int, first_row: int = 0) -> None:
        """Encode a `pyarrow.ChunkedArray` into `column`, from `first_row` on."""
        codes = self.codes[first_row : first_row + len(array), column]
        if pyarrow.types.is_floating(array.type):
            numbers = np.concatenate([_convert_chunk(chunk, np.nan) for chunk in array.chunks])
            codes[:] = ~np.arange(self._number_count, self._number_count + len(numbers))
            codes[np.isnan(numbers)] = BLANK_CODE
            self._number_blocks.append(numbers)
            self._number_count += len(numbers)
        elif pyarrow.types.is_nested(array.type):
            # Lists of labels may be ballots. Other values, such as conversations, are not read.
            is_record = "struct" in str(array.type) or pyarrow.types.is_map(array.type)
            codes[:] = self.encode_values([_NESTED_CELL] if is_record else array.to_pylist())
        elif not pyarrow.types.is_null(array.type):
            if not pyarrow.types.is_dictionary(array.type):
                array = array.dictionary_encode()
            chunks = array.unify_dictionaries().chunks
            code_by_index = self._encode_dictionary(chunks[0].dictionary)
            for chunk in chunks:
                code_by_index.take(
                    _convert_chunk(chunk.indices, -1), 0, codes[: len(chunk)], "wrap"
                )
                codes = codes[len(chunk) :]

    def build_table(self, header: Sequence[Any] | None = None, first_row: int = 1) -> CellTable:
        """Return the rows that are not blank. Without `header`, blank columns are dropped too."""
        row_numbers: Any = np.arange(first_row, first_row + len(self.codes), dtype=np.int32)
        numbers = np.concatenate(self._number_blocks, dtype=float)[::-1].copy()
        codes = self.codes
        if header is None:
            is_filled_column = codes.any(axis=0)
            codes = codes if is_filled_column.all() else codes[:, is_filled_column]
            header = [""] * codes.shape[1]
        table = CellTable(tuple(map(clean_value, header)), codes, self._cells, row_numbers, numbers)
        is_filled_row = codes.any(axis=1)
        if not is_filled_row.any():
            raise InputError("the table is empty: it has no rows", code="empty_input")
        return table if is_filled_row.all() else table.select_rows(is_filled_row)

    def _encode_dictionary(self, dictionary: Any) -> IntArray:
        """Return the code of each of Arrow's distinct values, and then that of a null."""
        if not pyarrow.types.is_integer(dictionary.type) or dictionary.null_count:
            return self.encode_values([*dictionary.to_pylist(), ""])
        # A column of identifiers may have millions, and integers need no cleaning.
        values = _convert_chunk(dictionary, 0).tolist()
        new_values = list(dict.fromkeys(filterfalse(self._code_by_key.__contains__, values)))
        self._code_by_key.update(zip(new_values, count(len(self._cells))))
        self._cells += new_values
        return np.fromiter(map(self._code_by_key.__getitem__, [*values, ""]), np.int32)

    def _encode_value(self, value: Any) -> int:
        cell = clean_value(value)
        is_own_key = isinstance(cell, str) or type(cell) is int
        key = cell if is_own_key else (type(cell), cell)  # 1, 1.0 and True differ.
        code = self._code_by_key.setdefault(key, len(self._cells))
        if code == len(self._cells):
            self._cells.append(cell)
        return code


def encode_rows(
    rows: Sequence[Sequence[Any]],
    hidden_columns: Iterable[int] = (),
    header: Sequence[Any] | None = None,
) -> CellTable:
    """Return `rows`, which may differ in length, as a table. The columns are indices into a row."""
    row_lengths = np.fromiter(map(len, rows), np.int64)
    encoder = CellEncoder(len(rows), int(row_lengths.max(initial=0)))
    is_given = np.arange(encoder.codes.shape[1]) < row_lengths[:, None]
    encoder.codes[is_given] = encoder.encode_values(chain.from_iterable(rows))
    filled_columns = np.flatnonzero(encoder.codes.any(axis=0))
    hidden_indices = np.flatnonzero(np.isin(filled_columns, list(hidden_columns)))
    return replace(encoder.build_table(header), hidden_columns=hidden_indices.tolist())


def _convert_chunk(chunk: Any, null_value: float) -> np.ndarray:
    """View the buffers of a numeric array. Arrow's own conversion would import pandas."""
    validity, data = chunk.buffers()
    is_float = pyarrow.types.is_floating(chunk.type)
    dtype = f"float{chunk.type.bit_width}" if is_float else str(chunk.type)
    end = chunk.offset + len(chunk)
    values = np.frombuffer(data or b"", dtype, end)[chunk.offset :]
    if not chunk.null_count:
        return values
    is_valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")
    return np.where(is_valid[chunk.offset :], values, np.array(null_value))
