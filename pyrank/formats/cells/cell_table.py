"""`CellTable`: dictionary-encoded cells with a header and source row numbers."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.label_encoding import FactorizedLabels, factorize_labels, normalize_label
from pyrank.data.validation_errors import Location
from pyrank.errors import InputError, Message
from pyrank.formats.cells.numbers import (
    DecimalMark,
    is_missing_value,
    match_markers,
    parse_number_candidates,
)
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer
from pyrank.labels import Label, Labels, format_labels

type Index = int | np.integer

BLANK_CODE = 0
"""The code of every blank cell."""

MAX_LISTED_NAMES = 40
"""The number of headings or sheet names that a message lists."""

_WORD_SEPARATORS = re.compile(r"[\s_.-]+")
_COLUMN_NUMBER = re.compile(r"#([1-9][0-9]{0,8})")


def normalize_heading(heading: Label) -> str:
    """Return a key under which `Judge Country`, `judge_country` and `JUDGE-COUNTRY` are equal."""
    return _WORD_SEPARATORS.sub(" ", normalize_label(heading)).strip()


class ParsedCells(NamedTuple):
    """Rows × columns of numbers, with NaN for any other cell, and a mask of the cells of text."""

    values: FloatArray
    is_text: BoolArray


@dataclass(frozen=True)
class CellTable:
    """A table in which equal cells share a code, so that each is cleaned and parsed once.

    Attributes
    ----------
    header
        The heading of each column, with `""` for a column without one.
    codes
        Rows × columns, in column-major order. A code indexes `cells`, or if negative `numbers`.
    cells
        The distinct cell values. `cells[BLANK_CODE]` is `""`.
    row_numbers
        The number of each row, as an editor or a spreadsheet displays it.
    numbers
        The cells of typed floating-point columns, which rarely repeat.
    decimal_mark, default_decimal_mark
        The value of `decimal=`, and the mark that is conventional with the file's delimiter.
    numeric_cells
        The cells that a workbook stored as numbers. They always have a decimal point.
    hidden_rows, hidden_columns
        The row numbers and the column indices that a workbook hides.
    row_noun
        What a message calls a row.
    """

    header: Labels
    codes: IntArray
    cells: Sequence[Any]
    row_numbers: IntArray
    numbers: FloatArray = field(default_factory=lambda: np.empty(0))
    decimal_mark: DecimalMark | None = None
    default_decimal_mark: DecimalMark = "."
    numeric_cells: Collection[str] = ()
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    row_noun: str = "row"

    def __len__(self) -> int:
        return len(self.codes)

    def get_cell(self, row: Index, column: int) -> Any:
        code = self.codes[row, column]
        return self.cells[code] if code >= 0 else float(self.numbers[code])

    def get_row_cells(self, row: int) -> list[Any]:
        return [self.get_cell(row, column) for column in range(len(self.header))]

    def get_column_cells(self, column: int) -> list[Any]:
        """Return the unparsed cells of `column`, with `""` for a blank."""
        return [self.get_cell(row, column) for row in range(len(self))]

    def get_headings(self, columns: Iterable[int]) -> Labels:
        return tuple(self.header[column] for column in columns)

    def get_column_name(self, column: int) -> Label:
        """Return the name of `column` in options: its heading if that is unique, or else `#3`."""
        heading = self.header[column]
        is_unique = heading != "" and len(self._columns_by_heading[heading]) == 1
        return heading if is_unique else f"#{column + 1}"

    def match_columns(self, name: Label) -> list[int]:
        """Return the columns with the heading `name`, or a similar one, or the number in `#3`."""
        matches = self._columns_by_heading.get(name) or self.find_columns([normalize_heading(name)])
        number = _COLUMN_NUMBER.fullmatch(str(name))
        if not matches and number and int(number[1]) <= len(self.header):
            return [int(number[1]) - 1]
        return matches

    def get_column_index(self, name: Label) -> int:
        """Return the index of the only column that matches `name`."""
        matches = self.match_columns(name)
        if len(matches) != 1:
            raise InputError(
                f"there is {'more than one' if matches else 'no'} column {name!r}; "
                f"the columns are {self.format_header()}",
                code="duplicate_label" if matches else "unknown_label",
                column=name,
            )
        return matches[0]

    def find_columns(self, normalized_headings: Collection[str]) -> list[int]:
        """Return the indices of the columns that have one of `normalized_headings`."""
        headings = enumerate(self.normalized_header)
        return [index for index, heading in headings if heading in normalized_headings]

    def format_header(self) -> str:
        return format_labels(self.header, MAX_LISTED_NAMES)

    def format_location(self, row: Index, column: int | None = None) -> Location:
        """Return text such as `row 4, column 'rank'`."""
        row_number = int(self.row_numbers[row])
        text = f"{self.row_noun} {row_number}"
        if column is None:
            return Location(text, [{"row": row_number, "column": None}])
        heading = self.header[column]
        return Location(f"{text}, column {heading!r}", [{"row": row_number, "column": heading}])

    def create_cell_error(
        self, row: Index, column: int, cause: Message, *, code: str
    ) -> InputError:
        """Return an error with the cell's location in its message and in its fields."""
        location = self.format_location(row, column)
        value = self.get_cell(row, column)
        return InputError(t"{location}: {cause}", code=code, value=value, **location.cells[0])

    def select_rows(self, rows: BoolArray | IntArray | slice) -> CellTable:
        if isinstance(rows, slice):
            return replace(self, codes=self.codes[rows], row_numbers=self.row_numbers[rows])
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        codes = self.codes.T.take(indices, axis=1).T
        return replace(self, codes=codes, row_numbers=self.row_numbers[indices])

    def demote_header(self) -> CellTable:
        """Return a table whose first row is this header, with columns numbered from 1."""
        header_codes = len(self.cells) + np.arange(len(self.header))
        return replace(
            self,
            header=tuple(range(1, len(self.header) + 1)),
            codes=np.vstack([header_codes, self.codes]),
            cells=[*self.cells, *self.header],
            row_numbers=np.r_[self.row_numbers[0] - 1, self.row_numbers],
        )

    def factorize(self, columns: int | list[int]) -> FactorizedLabels:
        """Return the distinct cells of `columns` by first appearance, and each cell's index."""
        codes, cells = self._get_codes(columns), self.cells
        if len(self.numbers) and (is_number := codes < 0).any():
            numbers, number_indices = np.unique(self.numbers[codes[is_number]], return_inverse=True)
            codes = codes.copy()
            codes[is_number] = len(cells) + number_indices
            cells = [*cells, *numbers.tolist()]
        first_indices = np.full(len(cells), codes.size, np.int32)
        np.minimum.at(first_indices, codes.ravel(), np.arange(codes.size, dtype=np.int32))
        used_codes = np.flatnonzero(first_indices < codes.size)
        used_codes = used_codes[np.argsort(first_indices[used_codes])]
        labels, label_indices = factorize_labels(map(cells.__getitem__, used_codes.tolist()))
        label_index_by_code = np.empty(len(cells), np.int64)
        label_index_by_code[used_codes] = label_indices
        return labels, label_index_by_code[codes]

    def match_cells(self, columns: list[int], markers: Iterable[Label]) -> BoolArray:
        """Return rows × `columns`: whether the cell equals one of `markers`."""
        if not (markers := tuple(markers)):
            return np.zeros((len(self), len(columns)), bool)
        cells, cell_indices = self.factorize(columns)
        return match_markers(cells, markers)[cell_indices]

    def parse_numbers(self, columns: Iterable[int]) -> FloatArray:
        """Return rows × `columns` of numbers, with NaN if missing. Other text is an error."""
        columns = list(columns)
        values, is_text = self.parse_cells(columns)
        self._reject_cells(is_text, columns, "is not a number", code="invalid_value")
        return values

    def parse_column(self, column: int) -> FloatArray:
        """Return the numbers in `column`, with NaN for every other cell."""
        return self.parse_cells([column]).values[:, 0]

    def parse_cells(self, columns: list[int], *, is_strict: bool = True) -> ParsedCells:
        """Parse `columns` as numbers. If `is_strict`, an ambiguous notation is an error."""
        codes = self._get_codes(columns)
        text_codes = codes.clip(BLANK_CODE) if len(self.numbers) else codes
        is_used = np.zeros(len(self.cells), bool)
        is_used[text_codes] = True
        cells = list(compress(self.cells, is_used.tolist()))

        def expand[T: np.generic](cell_values: np.typing.NDArray[T]) -> np.typing.NDArray[T]:
            if not cell_values.any():
                return np.zeros(codes.shape, cell_values.dtype)
            value_by_code = np.zeros(len(is_used), cell_values.dtype)
            value_by_code[is_used] = cell_values
            return value_by_code[text_codes]

        cell_values, is_ambiguous = self._parse_distinct_cells(cells)
        values = expand(cell_values)
        if len(self.numbers):
            np.copyto(values, self.numbers.take(codes, mode="wrap"), where=codes < 0)
        is_text = np.isnan(cell_values)
        is_text[is_text] = [not is_missing_value(cell) for cell in compress(cells, is_text)]
        if is_strict and is_ambiguous.any():
            row, offset = np.argwhere(expand(is_ambiguous))[0]
            raise OpenQuestionsError(self._create_decimal_question(row, columns[offset]))
        is_percentage = _match_substring("%", cells) & ~is_text
        if is_strict and is_percentage.any():
            is_percentage = expand(is_percentage)
            is_plain = ~np.isnan(values) & ~is_percentage & is_percentage.any(axis=0)
            cause = "has no % sign, but other numbers in its column have one"
            self._reject_cells(is_plain, columns, cause, code="ambiguous_input")
        return ParsedCells(values, expand(is_text))

    @cached_property
    def normalized_header(self) -> list[str]:
        return list(map(normalize_heading, self.header))

    @cached_property
    def _columns_by_heading(self) -> dict[Label, list[int]]:
        columns: dict[Label, list[int]] = {}
        for column, heading in enumerate(self.header):
            columns.setdefault(heading, []).append(column)
        return columns

    def _get_codes(self, columns: int | list[int]) -> IntArray:
        """Return the codes of `columns`, without a copy if there is one."""
        if isinstance(columns, list) and len(columns) == 1:
            return self.codes[:, columns[0], None]
        return self.codes[:, columns]

    def _parse_distinct_cells(self, cells: list[Any]) -> tuple[FloatArray, BoolArray]:
        """Return the values of `cells`, and a mask of those whose decimal mark is ambiguous.

        The mark is the one that the unambiguous numbers require, or else the default.
        """
        point_values, comma_values = parse_number_candidates(cells)
        if self.numeric_cells:
            is_numeric = np.array([cell in self.numeric_cells for cell in cells], bool)
            comma_values[is_numeric] = point_values[is_numeric]
        is_ambiguous = (point_values < comma_values) | (point_values > comma_values)
        if self.decimal_mark is not None:
            values = point_values if self.decimal_mark == "." else comma_values
            return values, np.zeros_like(is_ambiguous)
        requires_comma = (np.isnan(point_values) & ~np.isnan(comma_values)).any()
        requires_point = (np.isnan(comma_values) & ~np.isnan(point_values)).any()
        uses_comma = self.default_decimal_mark == ","
        if requires_comma != requires_point:
            uses_comma = bool(requires_comma)
            is_ambiguous[:] = False
        elif not requires_comma:
            is_ambiguous &= ~_match_substring(self.default_decimal_mark, cells)
        if uses_comma:
            return np.where(np.isnan(comma_values), point_values, comma_values), is_ambiguous
        return np.where(np.isnan(point_values), comma_values, point_values), is_ambiguous

    def _create_decimal_question(self, row: Index, column: int) -> Question:
        location = self.format_location(row, column)
        text = f"Which is the decimal mark in {self.get_cell(row, column)!r:.80} ({location})?"
        answers = [create_answer("A point", decimal="."), create_answer("A comma", decimal=",")]
        return Question("decimal", text, answers, cells=location.cells)

    def _reject_cells(
        self, is_rejected: BoolArray, columns: list[int], cause: Message, *, code: str
    ) -> None:
        """Raise an error for the first true entry of `is_rejected`, which is rows × `columns`."""
        if is_rejected.any():
            row, column_offset = divmod(int(is_rejected.argmax()), len(columns))
            column = columns[column_offset]
            message = t"{self.get_cell(row, column)!r:.80} {cause}"
            raise self.create_cell_error(row, column, message, code=code)


def _match_substring(substring: str, cells: list[Any]) -> BoolArray:
    return np.array([isinstance(cell, str) and substring in cell for cell in cells], bool)
