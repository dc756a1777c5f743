"""`Table`: the return type of every tabular result."""

import csv
import html
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
lazy import narwhals

from pyrank.atomic_file import PathLike, atomic_write
from pyrank.errors import InputError
from pyrank.labels import convert_numpy_scalar
from pyrank.markup import format_latex, format_markdown

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet evaluates text that starts with one of these as a formula."""

_MAX_DISPLAYED_ROWS = 60
_SIGNIFICANT_DIGITS = 4


class Table:
    """Named columns of equal length.

    `table["item"]` is a column, `len(table)` is the row count, and iteration yields the rows.

    Parameters
    ----------
    columns : mapping of str to iterable
        The cells of each column. NumPy scalars are converted to Python values.

    Attributes
    ----------
    columns : dict of str to list

    Raises
    ------
    InputError
        If the columns differ in length.

    Examples
    --------
    >>> table = Table({"item": ["A", "B"], "risk": [0.25, 1.5]})
    >>> table
    item  risk
       A  0.25
       B   1.5
    >>> table["item"]
    ['A', 'B']
    """

    def __init__(self, columns: Mapping[str, Iterable[Any]]) -> None:
        self.columns = {name: _convert_to_list(cells) for name, cells in columns.items()}
        lengths = {name: len(cells) for name, cells in self.columns.items()}
        if len(set(lengths.values())) > 1:
            raise InputError(
                f"the columns of a table must have the same length, not {lengths}",
                code="shape_mismatch",
                lengths=lengths,
            )

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]]) -> Table:
        """Create a table from one mapping per row.

        Parameters
        ----------
        rows : iterable of mapping
            Each maps column names to cells. A missing key becomes `None`.

        Returns
        -------
        Table
            With the columns in order of first appearance.
        """
        rows = list(rows)
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names})

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One dict per row, from column name to cell."""
        rows = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def to_frame(self, backend: str = "pandas") -> Any:
        """Convert the table to a data frame.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}
            The data frame library.

        Returns
        -------
        data frame
            The native table type of `backend`.

        Raises
        ------
        ImportError
            If `backend` is not installed.
        """
        frame = narwhals.from_dict(self.columns, backend=backend)  # type: ignore[arg-type]
        return frame.to_native()

    def to_csv(self, path: PathLike | None = None, delimiter: str = ",") -> str:
        """Format the table as CSV.

        NaN becomes an empty cell. Text that a spreadsheet would evaluate as a formula gets a
        leading apostrophe.

        Parameters
        ----------
        path : str or path-like, optional
            A file to which the text is also written, atomically.
        delimiter : str
            The character between cells.

        Returns
        -------
        str
            The CSV text, with a header row.

        Raises
        ------
        InputError
            If `path` cannot be written.
        """
        buffer = io.StringIO()
        columns = (_escape_csv_cells(chain([name], cells)) for name, cells in self.columns.items())
        csv.writer(buffer, delimiter=delimiter).writerows(zip(*columns, strict=True))
        text = buffer.getvalue()
        if path is not None:
            _write_text(path, text)
        return text

    def to_json(self, path: PathLike | None = None) -> str:
        """Format the table as a JSON array with one object per row.

        Parameters
        ----------
        path : str or path-like, optional
            A file to which the text is also written, atomically.

        Returns
        -------
        str
            The JSON text. NaN and infinity become `null`.

        Raises
        ------
        InputError
            If `path` cannot be written.
        """
        rows = [{name: _replace_non_finite(cell) for name, cell in row.items()} for row in self]
        text = json.dumps(rows, indent=2, allow_nan=False, default=str) + "\n"
        if path is not None:
            _write_text(path, text)
        return text

    def to_latex(self, path: PathLike | None = None) -> str:
        """Format the table as a LaTeX `tabular`, which requires the package booktabs.

        Parameters
        ----------
        path : str or path-like, optional
            A file to which the text is also written, atomically.

        Returns
        -------
        str
            Numbers have 4 significant digits, and special characters in labels are escaped.

        Raises
        ------
        InputError
            If `path` cannot be written.
        """
        return self._format_markup(format_latex, path)

    def to_markdown(self, path: PathLike | None = None) -> str:
        """Format the table as Markdown.

        Parameters
        ----------
        path : str or path-like, optional
            A file to which the text is also written, atomically.

        Returns
        -------
        str
            Numbers have 4 significant digits, and special characters in labels are escaped.

        Raises
        ------
        InputError
            If `path` cannot be written.
        """
        return self._format_markup(format_markdown, path)

    def to_html(self, notes: Iterable[str] = ()) -> str:
        """Format the first 60 rows as HTML, for display in a notebook.

        Parameters
        ----------
        notes : iterable of str
            Paragraphs to show below the table.

        Returns
        -------
        str
            An HTML fragment in which all cells and notes are escaped.
        """
        header, *rows = self._format_displayed_rows()
        head = _format_html_row(header, "th")
        body = "".join(_format_html_row(row, "td") for row in rows)
        paragraphs = [self._format_truncation_notice(), *notes]
        footer = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs if text)
        # The two classes prevent a notebook from typesetting labels with dollar signs as TeX.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{footer}</div>"
        )

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __repr__(self) -> str:
        rows = [list(map(_escape_unprintable, row)) for row in self._format_displayed_rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths, strict=True)) for row in rows]
        return "\n".join([*lines, self._format_truncation_notice()]).rstrip()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _format_markup(
        self, format_rows: Callable[[list[list[str]], list[bool]], str], path: PathLike | None
    ) -> str:
        rows = (self.columns, *zip(*self.columns.values(), strict=True))
        is_numeric = [
            not any(isinstance(cell, str) for cell in cells) for cells in self.columns.values()
        ]
        texts = [[_escape_unprintable(_format_cell(cell)) for cell in row] for row in rows]
        text = format_rows(texts, is_numeric)
        if path is not None:
            _write_text(path, text)
        return text

    def _format_displayed_rows(self) -> list[list[str]]:
        """Return the header and the first rows as text."""
        columns = (cells[:_MAX_DISPLAYED_ROWS] for cells in self.columns.values())
        rows = zip(*columns, strict=True)
        return [list(map(_format_cell, row)) for row in (self.columns, *rows)]

    def _format_truncation_notice(self) -> str:
        hidden_row_count = len(self) - _MAX_DISPLAYED_ROWS
        return f"… and {hidden_row_count:,} more rows" if hidden_row_count > 0 else ""


def _convert_to_list(cells: Iterable[Any]) -> list[Any]:
    cells = list(cells)
    if any(issubclass(cell_type, np.generic) for cell_type in set(map(type, cells))):
        return list(map(convert_numpy_scalar, cells))
    return cells


def _replace_non_finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _escape_csv_cells(cells: Iterable[Any]) -> Iterator[Any]:
    """Yield `cells` with formulas escaped and with `None` for NaN."""
    escape_formula = cache(_escape_formula)  # Labels repeat within a column.
    for cell in cells:
        if isinstance(cell, str):
            yield escape_formula(cell)
        elif isinstance(cell, float) and math.isnan(cell):
            yield None
        else:
            yield cell


def _escape_formula(text: str) -> str:
    return "'" + text if text.lstrip(" ").startswith(FORMULA_PREFIXES) else text


def _format_cell(cell: Any) -> str:
    if not isinstance(cell, float):
        return "" if cell is None else str(cell)
    if math.isnan(cell):
        return ""
    if abs(cell) >= 10**_SIGNIFICANT_DIGITS:  # The "g" format would use an exponent.
        return f"{cell:.0f}"
    return f"{cell:.{_SIGNIFICANT_DIGITS}g}"


def _escape_unprintable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]


def _format_html_row(cells: list[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text)
