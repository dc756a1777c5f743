"""`TableSchema`: a complete, explicit description of how to parse a file."""

import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from pyrank.atomic_file import PathLike, atomic_write
from pyrank.errors import InputError
from pyrank.formats.cells.source import Source, prefix_errors_with_source, read_bytes
from pyrank.formats.options import Layout, Role, normalize_keywords
from pyrank.formats.questions import Answer, Question, format_flags, merge_options
from pyrank.labels import Label, format_labels
from pyrank.validation import validate_choice, validate_float

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Column:
    """One column of a `TableSchema`.

    Attributes
    ----------
    name : label
        The column's heading, or its position, such as `"#3"`, if that is blank or repeated.
    role : str or None
        One of `pyrank.io.ROLES`, or None while it depends on an open question.
    weight : float
        The weight of a `"score"` column among several.
    """

    name: Label
    role: Role | None
    weight: float = 1.0

    def __post_init__(self) -> None:
        validate_choice(f"the role of {self.name!r}", self.role, Role)
        validate_float(f"the weight of {self.name!r}", self.weight, 0)


@dataclass(frozen=True, kw_only=True)
class TableSchema:
    """How to parse a file. `pyrank.io.infer_schema` creates one, and `pyrank.read` follows it.

    Attributes
    ----------
    layout : str or None
        As in `Options`, or None while it depends on an open question.
    columns : tuple of Column
        Every column, in the file's order.
    options : dict
        The other keywords of `pyrank.read`, given or inferred. They include the direction of
        scores (`higher_is_better`, `lower_is_better`) and the meaning of blanks (`unranked`).
    questions : tuple of Question
        What must be answered before the file can be read.
    preview : dict
        From the number of each of the first 50 rows, as a spreadsheet shows it, to its cells.
    row_count : int
        The number of data rows.
    given_options : dict
        The keywords that were passed to `infer_schema`.
    """

    layout: Layout | None
    columns: tuple[Column, ...]
    options: dict[str, Any]
    questions: tuple[Question, ...] = ()
    preview: dict[int, list[str]] = field(default_factory=dict, repr=False, compare=False)
    row_count: int = field(default=0, compare=False)
    given_options: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def roles(self) -> dict[Label, Role | None]:
        """The role of each column, by name."""
        return {column.name: column.role for column in self.columns}

    @property
    def is_complete(self) -> bool:
        """Whether the layout and every role are set, and no question is open."""
        return bool(self.layout) and all(self.roles.values()) and not self.questions

    def find_columns(self, *roles: Role) -> list[int]:
        """Return the indices of the columns that have the first of `roles`, then the second, …"""
        columns = list(enumerate(self.columns))
        return [index for role in roles for index, column in columns if column.role == role]

    def merge_options(self, *options: Mapping[str, Any]) -> dict[str, Any]:
        """Add answers or role changes to `given_options`.

        Parameters
        ----------
        *options : mapping
            Such as `answer.options` or `{"roles": {"Final": "unused"}}`. Lists and mappings
            extend the earlier ones.

        Returns
        -------
        dict
            Keywords for `infer_schema` or `pyrank.read`.
        """
        return merge_options(self.given_options, *map(normalize_keywords, options))

    def replace_roles(self, roles: Mapping[Label, Role]) -> Self:
        """Return a copy in which some columns have new roles.

        Parameters
        ----------
        roles : mapping
            From a column's name to one of `pyrank.io.ROLES`.

        Returns
        -------
        TableSchema

        Raises
        ------
        InputError
            If a column or a role is unknown.
        """
        if unknown_names := roles.keys() - self.roles.keys():
            raise InputError(
                f"the schema has no column {format_labels(unknown_names)}", code="unknown_label"
            )
        columns = (
            replace(column, role=roles.get(column.name, column.role)) for column in self.columns
        )
        given_options = self.merge_options({"roles": dict(roles)})
        return replace(self, columns=tuple(columns), given_options=given_options)

    def format_command(self, path: PathLike, command: str = "pyrank rank") -> str:
        """Return the command line that reads `path` with `given_options`.

        Parameters
        ----------
        path : str or path-like
            The file's name in the command.
        command : str
            The words before it.

        Returns
        -------
        str
        """
        words = [command, shlex.quote(os.fspath(path)), format_flags(self.given_options)]
        return " ".join(words).strip()

    def to_json(self) -> str:
        """Return the schema as JSON text, without the preview."""
        content = {
            "version": _FORMAT_VERSION,
            "layout": self.layout,
            "columns": list(map(asdict, self.columns)),
            "options": self.options,
            "questions": [question.to_dict() for question in self.questions],
        }
        return json.dumps(content, ensure_ascii=False, indent=2, default=_encode_path) + "\n"

    def save(self, path: PathLike) -> None:
        """Write `to_json()` to `path`, for `TableSchema.load` or the command's `--schema`."""
        with atomic_write(path) as file:
            file.write(self.to_json())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Invert `to_json`. Raises `InputError` if `text` is not a valid schema."""
        try:
            content = json.loads(text)
            if content["version"] != _FORMAT_VERSION:
                raise ValueError(f"its version is {content['version']!r}, not {_FORMAT_VERSION}")
            validate_choice("layout", content["layout"], Layout)
            questions = [
                Question(**entry | {"answers": [Answer(**answer) for answer in entry["answers"]]})
                for entry in content.get("questions", ())
            ]
            schema = cls(
                layout=content["layout"],
                columns=tuple(Column(**column) for column in content["columns"]),
                options=normalize_keywords(content["options"]),
                questions=tuple(questions),
            )
            if len(schema.roles) < len(schema.columns):
                raise ValueError("a column's name is repeated")
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"the key {error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"this is not a schema: {cause}", code="unreadable_file") from None
        return schema

    @classmethod
    def load(cls, source: Source) -> Self:
        """Read the file that `save` wrote. Raises `InputError` if it is not a valid schema."""
        with prefix_errors_with_source(source):
            return cls.from_json(read_bytes(source))


def _encode_path(value: object) -> str:
    if not isinstance(value, os.PathLike):
        raise InputError(
            f"a saved schema cannot hold a {type(value).__name__}; pass a path or a mapping",
            code="invalid_type",
        )
    return str(value)
