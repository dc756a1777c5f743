"""Terminal output. Results go to stdout; progress and errors go to stderr."""

import json
import re
from collections.abc import Collection, Iterable, Mapping

import click
lazy from rich.box import Box
lazy from rich.cells import cell_len
lazy from rich.console import Console, RenderableType
lazy from rich.table import Column, Table

# Control characters and bidirectional formatting characters.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# A rich box with a horizontal line under the header and after each row that ends a section.
_TABLE_BOX = "    \n    \n ── \n    \n ── \n    \n    \n    \n"

_REDIRECTED_OUTPUT_WIDTH = 120

_MAX_WRAPPED_ROWS = 500  # rich takes about 0.5 ms to lay out a row.
_COLUMN_SEPARATOR = "   "


def escape_control_characters(value: object) -> str:
    """Return `value` as one line of text, without characters that a terminal would interpret."""
    return _CONTROL_CHARACTER.sub(_escape_match, str(value))


def print_text(text: str = "") -> None:
    """Print `text`, wrapped to the width of the terminal."""
    _print_renderable(_escape_lines(text))


def print_table(
    columns: Mapping[str, Iterable[object]],
    left_aligned: Collection[str] = (),
    line_after: int | None = None,
) -> None:
    """Print `columns`, which maps each header to its cells.

    Columns not in `left_aligned` are right-aligned. A line follows row `line_after`.
    """
    rows = [
        list(map(escape_control_characters, row)) for row in zip(*columns.values(), strict=True)
    ]
    if len(rows) > _MAX_WRAPPED_ROWS:
        header_row = list(map(escape_control_characters, columns))
        is_left_aligned = [header in left_aligned for header in columns]
        click.echo(_format_unwrapped_table([header_row, *rows], is_left_aligned, line_after))
        return
    headers = [
        Column(
            escape_control_characters(header),
            justify="left" if header in left_aligned else "right",
            overflow="fold",
        )
        for header in columns
    ]
    table = Table(*headers, box=Box(_TABLE_BOX), pad_edge=False, show_edge=False)
    for row_number, row in enumerate(rows, 1):
        table.add_row(*row, end_section=row_number == line_after)
    _print_renderable(table)


def print_json(value: object) -> None:
    """Print `value` as strict JSON. Labels of other types become strings."""
    click.echo(json.dumps(value, indent=2, allow_nan=False, default=str))


def print_error(error: object) -> None:
    """Print `error` to stderr."""
    click.echo(f"Error: {_escape_lines(str(error))}", err=True)


def _format_unwrapped_table(
    rows: list[list[str]], is_left_aligned: list[bool], line_after: int | None
) -> str:
    """Pad each column to its widest cell. The first row has the headers."""
    padded_columns = []
    for cells, is_left in zip(zip(*rows, strict=True), is_left_aligned, strict=True):
        lengths = list(map(cell_len, cells))
        width = max(lengths)
        padded_columns.append(
            [
                cell + " " * (width - length) if is_left else " " * (width - length) + cell
                for cell, length in zip(cells, lengths, strict=True)
            ]
        )
    lines = list(map(_COLUMN_SEPARATOR.join, zip(*padded_columns, strict=True)))
    rule = "─" * cell_len(lines[0])
    if line_after is not None and line_after < len(rows) - 1:
        lines.insert(line_after + 1, rule)
    return "\n".join([lines[0], rule, *lines[1:]])


def _escape_match(match: re.Match[str]) -> str:
    character = match.group()
    return " " if character in "\t\n" else character.encode("unicode_escape").decode()


def _escape_lines(text: str) -> str:
    return "\n".join(map(escape_control_characters, text.split("\n")))


def _print_renderable(renderable: RenderableType) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _REDIRECTED_OUTPUT_WIDTH
    console.print(renderable)
