"""Lists of labels, best first: a ballot in each line, in each row, or in each cell of a column."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from pyrank.data.builder import ObservationsBuilder
from pyrank.data.entry_input import build_from_entries
from pyrank.data.label_encoding import BLANK_LABELS, factorize_labels, merge_similar_labels
from pyrank.data.order_input import infer_items
from pyrank.data.segments import compute_offsets, select_segments
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.encoding import encode_rows
from pyrank.formats.cells.numbers import is_spreadsheet_error, match_markers
from pyrank.formats.headings import parse_choice_rank
from pyrank.formats.layouts.columns import BoundTable
from pyrank.formats.options import UNSEEN_MARKER, Options

COUNT_PREFIX = re.compile(r"(-?[\d.]+)\s*(?:[:,;\t*×]|x\b|\s)")
COUNT_SUFFIX = re.compile(r"\s*(?:[*×]|\sx)\s*(\d+)$|\s\((\d+)\)$")

_COMMENT = re.compile(r"#(?:\s|$)")
_TIE_SIGN = re.compile(r"(?<=\S) ?= ?(?=\S)")
_SPACED_TIE_SIGN = re.compile(" = ")


def split_lines(text: str) -> list[str]:
    """Return the stripped lines of `text`, with an empty line for each comment."""
    lines = map(str.strip, re.split(r"\r\n?|\n", text))
    return ["" if _COMMENT.match(line) else line for line in lines]


def convert_lines(text: bytes, options: Options) -> CellTable:
    """Return lines such as `Ann: A > B * 3` as the columns `judge`, `order` and `count`."""
    lines = split_lines(text.decode())
    heads = [line.partition(options.separator or ">")[0] for line in lines if line]
    delimiters = [sign for sign in ":,;\t" if all(sign in head for head in heads)]
    prefix = re.compile(f"(.*?){(*delimiters, ':')[0]}")
    if options.prefix == "count" or (not delimiters and all(map(COUNT_PREFIX.match, heads))):
        prefix = COUNT_PREFIX
    header = ["order"] if options.prefix in (None, "item") else [options.prefix, "order"]
    if options.suffix == "count":
        header.append("count")

    def split_line(number: int, line: str) -> list[str]:
        cells = [line]
        if header[0] != "order":
            if not (match := prefix.match(line)):
                raise InputError(
                    f"line {number} does not start with a {options.prefix}",
                    code="invalid_value",
                    parameter="prefix",
                    row=number,
                )
            cells = [match[1], line[match.end() :]]
        if options.suffix == "count":
            match = COUNT_SUFFIX.search(cells[-1])
            cells[-1:] = (
                [cells[-1][: match.start()], match[1] or match[2]] if match else [cells[-1], "1"]
            )
        return cells

    rows = [split_line(number, line) if line else [] for number, line in enumerate(lines, 1)]
    return replace(encode_rows(rows, header=header), row_noun="line")


def parse_lists(source: BoundTable) -> ObservationsBuilder:
    """Parse one column of whole ballots, or a column for each choice."""
    table, options = source.table, source.options
    columns = source.schema.find_columns("choice")
    separator = None
    if not columns:
        columns, separator = [source.get_column("order")], options.separator or ">"
    ranks = [parse_choice_rank(heading) for heading in table.get_headings(columns)]
    if all(ranks):
        columns = [column for _, column in sorted(zip(ranks, columns, strict=True))]
    cells, cell_indices = table.factorize(columns)
    # Unless the arrows are unspaced, `=` requires spaces too, so that `k=5` is one label.
    is_spaced = separator in (None, ",", ";") or any(
        f" {separator} " in str(cell) for cell in cells
    )
    tie_sign = _SPACED_TIE_SIGN if is_spaced else _TIE_SIGN
    orders = [_split_cell(cell, separator, tie_sign) for cell in cells]
    labels, codes = factorize_labels(label for order in orders for label, _ in order)
    positions = np.array([position for order in orders for _, position in order], float)
    cell_offsets = compute_offsets(np.fromiter(map(len, orders), np.int64))
    offsets, tokens = select_segments(cell_offsets, cell_indices.ravel())
    rows, column_offsets = divmod(
        np.arange(cell_indices.size).repeat(np.diff(offsets)), len(columns)
    )
    codes = codes[tokens]
    for code, label in enumerate(labels):
        if is_spreadsheet_error(label):
            entry = np.argmax(codes == code)
            column, cause = columns[column_offsets[entry]], f"{label} is a failed formula"
            raise table.create_cell_error(rows[entry], column, cause, code="invalid_value")
    is_marker = match_markers(labels, [*options.unseen, UNSEEN_MARKER, *BLANK_LABELS])
    labels = tuple("" if flag else label for label, flag in zip(labels, is_marker, strict=True))
    if source.schema.layout == "form":
        items = merge_similar_labels(labels, codes, "items", options.similar)
    else:
        items = infer_items(labels, codes, options.similar)
    ballots = source.parse_ballots(source.parse_row_judges())
    row_ballots = ballots.indices[:, 0].copy()
    kept_rows = np.full(len(ballots.judges) + 1, -1)
    order = np.arange(len(table))[:: 1 if options.repeats == "last" else -1]
    kept_rows[row_ballots[order]] = order
    is_repeat = (kept_rows[row_ballots] != np.arange(len(table))) & (row_ballots >= 0)
    is_invalid = row_ballots < 0
    if options.repeats not in ("first", "last"):
        is_invalid |= is_repeat
    invalid_rows = np.flatnonzero(is_invalid)
    invalid_ballots = row_ballots[invalid_rows]
    row_ballots[is_repeat] = -1
    builder = build_from_entries(
        (ballots.judges, row_ballots[rows]),
        items,
        1 + column_offsets * (positions.max(initial=0) + 1) + positions[tokens],
        lambda entry: table.format_location(rows[entry]),
        ballots.contexts,
    )

    def describe_error(error_index: int) -> Any:
        location, ballot = (
            table.format_location(invalid_rows[error_index]),
            invalid_ballots[error_index],
        )
        if ballot < 0:
            return t"{location} has no judge"
        first_location = table.format_location(kept_rows[ballot])
        return t"judge {ballots.judges[ballot]!r} has ballots in {first_location} and {location}"

    builder.errors.add_errors(invalid_ballots, describe_error)
    source.attach_ballot_attributes(builder, ballots)
    builder.set_items(tuple(options.items))
    return builder


def _split_cell(
    cell: Any, separator: str | None, tie_sign: re.Pattern[str]
) -> list[tuple[Any, int]]:
    """Return each label in `cell` with its position. A tuple is a list from JSON or a frame."""
    groups = cell if isinstance(cell, tuple) else [cell]
    if isinstance(cell, str) and separator:
        groups = cell.split(separator)
    entries = []
    for position, group in enumerate(groups):
        if isinstance(group, str):
            group = tie_sign.split(group.strip()) if "=" in group else [group.strip()]
        labels = group if isinstance(group, tuple | list) else [group]
        entries += [(label, position) for label in labels]
    return entries
