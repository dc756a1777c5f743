"""Conversion of typed records to a `CellTable`: data frames, Parquet, JSON and JSON Lines."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
lazy import narwhals
lazy import pyarrow
lazy import pyarrow.json
lazy import pyarrow.parquet

from pyrank.data.arguments import validate_sequence
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.encoding import CellEncoder, encode_rows
from pyrank.limits import MAX_TABLE_CELLS, validate_limit

type _Columns = list[tuple[Any, Any]]
"""Each column's name, with a list of cells or a `pyarrow.ChunkedArray`."""

_ARROW_INDEX_NAME = re.compile(r"__index_level_\d+__")


def convert_frame(frame: Any) -> CellTable:
    """Return the non-blank rows of a data frame or a mapping of columns, numbered from 0.

    A pandas index becomes the first column, unless it is the default range index.
    """
    if isinstance(frame, Mapping):
        return _encode_columns(_extract_mapping_columns(frame), first_row=0)
    return _encode_columns(_extract_frame_columns(frame), first_row=0)


def parse_parquet(content: bytes) -> CellTable:
    """Return the rows of a Parquet file, numbered from 1."""
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.py_buffer(content))
        cell_count = file.metadata.num_rows * len(file.schema_arrow)
        validate_limit(cell_count, MAX_TABLE_CELLS, "cells in the table")
        return _encode_columns(_extract_arrow_columns(file.read()), first_row=1)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"cannot read the Parquet file: {error}", code="unreadable_file") from None


def parse_json(content: bytes) -> CellTable:
    """Return the records of JSON or JSON Lines, numbered from 1. Arrays of arrays are raw rows."""
    is_json_lines = re.match(rb"\s*\{.*\}\s*[\r\n]\s*\{", content) is not None
    if is_json_lines:
        # Arrow rejects a field of mixed types, such as 7 and "COI", and does not locate errors.
        with suppress(pyarrow.ArrowException):
            table = pyarrow.json.read_json(pyarrow.py_buffer(content))
            return _encode_columns(_extract_arrow_columns(table), first_row=1)
    texts = content.splitlines() if is_json_lines else [content]
    records = [_load_json(text, row) for row, text in enumerate(texts) if text.strip()]
    if not is_json_lines:
        [records] = records
    if isinstance(records, dict):
        arrays = [value for value in records.values() if isinstance(value, list)]
        if len(arrays) == 1 and all(isinstance(record, dict) for record in arrays[0]):
            [records] = arrays  # such as {"version": 1, "battles": [...]}
        elif all(isinstance(value, list | dict) for value in records.values()):
            return _encode_columns(_extract_mapping_columns(records), first_row=1)
        else:
            records = [records]
    if all(isinstance(record, list) for record in records):
        return encode_rows(records)
    if not all(isinstance(record, dict) for record in records):
        raise InputError("each JSON record must be an object", code="unreadable_file")
    records = list(map(_flatten_record, records))
    names = dict.fromkeys(chain.from_iterable(records))
    validate_limit(len(records) * len(names), MAX_TABLE_CELLS, "cells in the table")
    columns = [(name, [record.get(name) for record in records]) for name in names]
    return _encode_columns(columns, first_row=1)


def _load_json(text: bytes, line_offset: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        row = line_offset + getattr(error, "lineno", 1)
        cause = getattr(error, "msg", error)
        raise InputError(
            f"line {row} is not valid JSON: {cause}", code="unreadable_file", row=row
        ) from None


def _flatten_record(record: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            fields |= {f"{name}.{key}": nested_value for key, nested_value in value.items()}
        else:
            fields[name] = value
    return fields


def _encode_columns(named_columns: _Columns, first_row: int) -> CellTable:
    lengths = sorted({len(cells) for _, cells in named_columns})
    if len(lengths) > 1:
        raise InputError(
            f"the columns have different lengths: {lengths}", code="shape_mismatch", lengths=lengths
        )
    if not any(lengths):
        raise InputError("the table is empty: it has no rows", code="empty_input")
    # Arrow appends a pandas index under a reserved name.
    is_index = {name: bool(_ARROW_INDEX_NAME.fullmatch(str(name))) for name, _ in named_columns}
    named_columns = sorted(named_columns, key=lambda column: not is_index[column[0]])
    encoder = CellEncoder(lengths[0], len(named_columns))
    for column, (_, cells) in enumerate(named_columns):
        if isinstance(cells, list):
            encoder.codes[:, column] = encoder.encode_values(cells)
        else:
            encoder.encode_arrow_column(cells, column)
    header = ["" if is_index[name] else name for name, _ in named_columns]
    return encoder.build_table(header, first_row)


def _extract_arrow_columns(table: Any) -> _Columns:
    table = table.flatten()
    return list(zip(table.column_names, table.columns, strict=True))


def _extract_frame_columns(frame: Any) -> _Columns:
    """Return each index level and each column."""
    try:
        wrapped_frame = narwhals.from_native(frame)
        if isinstance(wrapped_frame, narwhals.LazyFrame):
            wrapped_frame = wrapped_frame.collect()
    except (TypeError, ValueError) as error:
        raise InputError(
            f"cannot use a {type(frame).__name__} as a data frame: {error}", code="invalid_type"
        ) from None
    columns = [(series.name, _convert_series(series)) for series in wrapped_frame.iter_columns()]
    index = narwhals.maybe_get_index(wrapped_frame)
    if index is None or (not any(index.names) and np.array_equal(index, np.arange(len(index)))):
        return columns
    levels = enumerate(index.names)
    return [
        (name or "", index.get_level_values(level).tolist()) for level, name in levels
    ] + columns


def _convert_series(series: Any) -> Any:
    if series.dtype == narwhals.Object:
        return series.to_list()
    try:
        array = series.to_arrow()
    except pyarrow.ArrowException:  # mixed types
        return series.to_list()
    return array if isinstance(array, pyarrow.ChunkedArray) else pyarrow.chunked_array([array])


def _extract_mapping_columns(mapping: Mapping[Any, Any]) -> _Columns:
    """If the columns are mappings, as from pandas' `to_dict`, their keys are the index."""
    if not (mapping and all(isinstance(cells, Mapping) for cells in mapping.values())):
        return [(name, _convert_sequence(cells, name)) for name, cells in mapping.items()]
    index = list(dict.fromkeys(chain.from_iterable(mapping.values())))
    columns = [(name, list(map(cells.get, index))) for name, cells in mapping.items()]
    if list(map(str, index)) == list(map(str, range(len(index)))):
        return columns
    return [("", index), *columns]


def _convert_sequence(cells: Any, name: Any) -> Any:
    if isinstance(cells, np.ndarray) and cells.ndim == 1 and cells.dtype.kind in "biufU":
        return pyarrow.chunked_array([cells])
    return list(validate_sequence(cells, f"column {name!r}"))
