"""`SchemaDraft`: the roles and options that are settled so far, and the table's structure."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from re import Pattern
from typing import Any, NoReturn

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import BLANK_CODE, CellTable, ParsedCells
from pyrank.formats.options import (
    ROLES_BY_OPTION,
    UNSEEN_MARKER,
    Role,
    convert_to_tuple,
    parse_options,
)
from pyrank.formats.questions import Answer, OpenQuestionsError, Question, create_answer
from pyrank.formats.schema import TableSchema
from pyrank.labels import Label, Labels, format_labels

_MAX_STRUCTURE_ROWS = 100_000
_MAX_SAMPLE_ROWS = 1000
_MAX_SAMPLE_CELLS = 50_000
_MIN_SAMPLE_ROWS = 50
_DIGIT_DELETION = str.maketrans("", "", "0123456789")


class SchemaDraft:
    """The state of one inference. An ambiguity raises `OpenQuestionsError`, and ends it.

    Attributes
    ----------
    keywords, options
        The options, as a dict and as `Options`. Those in `explicit_names` were not inferred.
    table
        The selected rows below the header, once those are known.
    roles, weights
        By column. A column without a role is free.
    """

    table: CellTable

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        self.explicit_names = frozenset(keywords)
        self.keywords = dict(keywords)
        self.options = parse_options(keywords)
        self.roles: list[Role | None] = []
        self.weights: dict[int, float] = {}

    def set_options(self, **keywords: Any) -> None:
        self.keywords |= keywords
        self.options = parse_options(self.keywords)

    def apply_explicit_roles(self, table: CellTable, base: TableSchema | None) -> None:
        """Assign the roles in a passed schema, then those in column options, then `roles=`."""
        self.table = table
        self.roles = [None] * len(table.header)
        for column in base.columns if base else ():
            index = table.get_column_index(column.name)
            self.roles[index], self.weights[index] = column.role, column.weight
        for name in self.options.ignore:
            # The roles of a passed schema may have been edited since its `ignore=` applied.
            is_new = base is None or name not in base.options.get("ignore", ())
            self.assign(
                "unused",
                *(index for index in table.match_columns(name) if is_new or not self.roles[index]),
            )
        score_weights = self.options.score_weights
        option_by_column: dict[int, str] = {}
        for option, roles in ROLES_BY_OPTION.items():
            names = _list_column_names(option, self.keywords.get(option), len(roles))
            if names:
                self.roles = [None if role in roles else role for role in self.roles]
            for position, name in enumerate(names):
                index = table.get_column_index(name)
                if option_by_column.setdefault(index, option) == option:
                    self.roles[index] = roles[position % len(roles)]
                elif not option.endswith("_group"):  # A label may be its own group.
                    raise InputError(
                        f"{option_by_column[index]}= and {option}= both name the column {name!r}",
                        code="conflicting_options",
                        parameter=option,
                    )
                if option == "score":
                    self.weights[index] = score_weights[name]
                    self.roles[index] = "score" if score_weights[name] else "unused"
        for name, role in (self.options.roles or {}).items():
            self.assign(role, table.get_column_index(name))

    def assign(self, role: Role, *columns: int) -> None:
        for column in columns:
            self.roles[column] = role

    def find_columns(self, *roles: Role | None) -> list[int]:
        """Return the columns with the first of `roles`, then the second, … None means free."""
        return [index for role in roles for index, other in enumerate(self.roles) if other == role]

    def find_free_columns(self, headings: Collection[str]) -> list[int]:
        return [index for index in self.table.find_columns(headings) if self.roles[index] is None]

    def find_candidate(self, role: Role, *heading_lists: Collection[str]) -> int | None:
        """Return the column with `role`, or else the only free one in the first matching list."""
        if columns := self.find_columns(role):
            return columns[0]
        matches = next(filter(None, map(self.find_free_columns, heading_lists)), [])
        if len(matches) > 1:
            text = f"Which column has the {role.replace('_', ' ')}s?"
            answers = [
                create_answer(repr(name), **{role: name}) for name in self.get_names(matches)
            ]
            self.ask("column", text, answers, self.find_columns(None))
        return matches[0] if matches else None

    def claim(self, role: Role, *heading_lists: Collection[str]) -> int | None:
        """Assign `role` to the column that `find_candidate` returns."""
        column = self.find_candidate(role, *heading_lists)
        if column is not None:
            self.assign(role, column)
        return column

    def ask(
        self, code: str, text: str, answers: list[Answer], columns: Iterable[int] = ()
    ) -> NoReturn:
        raise OpenQuestionsError(Question(code, text, answers, list(columns)))

    def get_names(self, columns: Iterable[int]) -> list[Label]:
        return list(map(self.table.get_column_name, columns))

    def describe_column(self, column: int) -> str:
        """Return text such as `'Final' (7.1, 5.5, 7.9, …)`."""
        cells = [str(cell)[:30] for cell in self.list_cells(column)[:4]]
        cells[3:] = ["…"] if len(cells) > 3 else []
        return f"{self.table.get_column_name(column)!r} ({', '.join(cells)})"

    def describe_columns(self, columns: list[int]) -> str:
        return format_labels(self.get_names(columns), len(columns))

    @cached_property
    def head(self) -> CellTable:
        """The first rows, in which repetitions and dependencies between columns are sought."""
        return self.table.select_rows(slice(_MAX_STRUCTURE_ROWS))

    @cached_property
    def sample(self) -> CellTable:
        """Evenly spaced rows, from which the types of the columns are inferred."""
        size = np.clip(_MAX_SAMPLE_CELLS // len(self.roles), _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS)
        rows = np.linspace(0, len(self.table) - 1, min(size, len(self.table)))
        return self.table.select_rows(rows.round().astype(np.int64))

    @property
    def markers(self) -> Labels:
        return (*self.options.unseen, *self.options.last, UNSEEN_MARKER)

    @cached_property
    def sample_cells(self) -> ParsedCells:
        """The sample's numbers. Markers are blank."""
        columns = list(range(len(self.roles)))
        values, is_text = self.sample.parse_cells(columns, is_strict=False)
        is_marker = self.sample.match_cells(columns, self.markers)
        return ParsedCells(np.where(is_marker, np.nan, values), is_text & ~is_marker)

    def get_numbers(self, column: int) -> FloatArray:
        """Return the finite numbers in the sample of `column`."""
        values = self.sample_cells.values[:, column]
        return values[np.isfinite(values)]

    def is_text(self, column: int) -> bool:
        return bool(self.sample_cells.is_text[:, column].sum() > len(self.get_numbers(column)))

    def is_numeric(self, column: int) -> bool:
        return len(self.get_numbers(column)) > 0 and not self.is_text(column)

    def is_whole(self, column: int) -> bool:
        """Whether `column` consists of nonnegative integers."""
        numbers = self.get_numbers(column)
        return self.is_numeric(column) and bool(((numbers >= 0) & (numbers % 1 == 0)).all())

    def is_numbering(self, column: int) -> bool:
        """Whether `column` increases by 1 from row to row."""
        values = (
            self.head.select_rows(slice(_MAX_SAMPLE_ROWS))
            .parse_cells([column], is_strict=False)
            .values
        )
        return len(values) > 2 and bool((values[1:] == values[:-1] + 1).all())

    def list_cells(self, column: int) -> Labels:
        """Return the distinct nonblank cells in the sample of `column`."""
        cells, _ = self.sample.factorize(column)
        return tuple(cell for cell in cells if cell != "")

    def search_labels(self, columns: list[int], pattern: Pattern[str]) -> list[Label]:
        """Return the labels anywhere in `columns` that contain `pattern`, which has no digits."""
        if not columns or not pattern.search(self._worded_text):
            return []
        labels, _ = self.table.factorize(columns)
        return [label for label in labels if pattern.search(str(label))]

    @cached_property
    def _worded_text(self) -> str:
        """The distinct cells without their digits, so that numbered labels are searched once."""
        text = "\n".join(map(str, self.table.cells)).translate(_DIGIT_DELETION)
        return "\n".join(set(text.splitlines()))

    def compute_keys(self, columns: Iterable[int]) -> IntArray:
        """Return an index for each row of `head`, equal for rows that agree in all `columns`."""
        keys = np.zeros(len(self.head), np.int64)
        for column in columns:
            labels, indices = self.head.factorize(column)
            _, keys = np.unique(keys * len(labels) + indices, return_inverse=True)
        return keys

    def count_distinct(self, *columns: int) -> int:
        return int(self.compute_keys(columns).max()) + 1

    def is_determined_by(self, column: int, *key_columns: int) -> bool:
        """Whether rows that agree in `key_columns` also agree in `column`."""
        return self.count_distinct(*key_columns, column) == self.count_distinct(*key_columns)

    def has_blanks(self, column: int) -> bool:
        return bool((self.head.codes[:, column] == BLANK_CODE).any())

    def share_labels(self, column: int, other_column: int) -> bool:
        """Whether at least half of the labels of one column occur in the other."""
        labels, other_labels = set(self.list_cells(column)), set(self.list_cells(other_column))
        return 2 * len(labels & other_labels) >= max(1, min(len(labels), len(other_labels)))


def _list_column_names(option: str, value: Any, role_count: int) -> tuple[Label, ...]:
    takes_several = role_count > 1 or option in ("score", "columns", "covariates", "ballot")
    names = convert_to_tuple(value) if takes_several or value is None else (value,)
    if role_count > 1 and names and not 2 <= len(set(names)) == len(names) <= role_count:
        raise InputError(
            f"{option}= requires a different column for each side, not {format_labels(names)}",
            code="invalid_value",
            parameter=option,
        )
    return names
