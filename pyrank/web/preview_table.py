"""The cells that the preview shows, with those highlighted that an error or a question locates."""

from dataclasses import dataclass, field
from typing import Any

from pyrank.formats.preview import read_preview_rows
from pyrank.io import Column
from pyrank.web.reading_form import list_questions
from pyrank.web.upload import Upload

_MAX_COLUMNS = 300
_MAX_CELL_LENGTH = 200


@dataclass
class PreviewRow:
    """One row, with its number in the spreadsheet and any messages on it."""

    number: int
    cells: list[str]
    is_marked: bool = False
    marked_columns: set[int] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class PreviewTable:
    """The first rows and the marked ones. `columns` is empty if the rows are lines of text."""

    columns: tuple[Column, ...]
    rows: list[PreviewRow]
    row_count: int
    omitted_column_count: int

    @property
    def first_marked_row(self) -> int | None:
        return next((row.number for row in self.rows if row.is_marked), None)


def build_preview_table(upload: Upload) -> PreviewTable | None:
    """Return the preview of the upload's current reading, or None if it has no cells."""
    schema = upload.reading.schema
    if schema is None or not schema.preview:
        return None
    locations = _list_locations(upload)
    cells_by_row = schema.preview
    if later_numbers := {location["row"] for location in locations} - cells_by_row.keys():
        later_rows = read_preview_rows(upload.open_content(), schema, later_numbers)
        cells_by_row = cells_by_row | later_rows
    rows = {
        number: PreviewRow(number, list(map(_truncate_text, cells[:_MAX_COLUMNS])))
        for number, cells in sorted(cells_by_row.items())
    }
    index_by_name = {column.name: index for index, column in enumerate(schema.columns)}
    for location in locations:
        if row := rows.get(location["row"]):
            row.is_marked = True
            if location.get("column") in index_by_name:
                row.marked_columns.add(index_by_name[location["column"]])
            if "message" in location and location["message"] not in row.messages:
                row.messages.append(location["message"])
    return PreviewTable(
        columns=schema.columns[:_MAX_COLUMNS],
        rows=list(rows.values()),
        row_count=schema.row_count,
        omitted_column_count=len(schema.columns[_MAX_COLUMNS:]),
    )


def _list_locations(upload: Upload) -> list[dict[str, Any]]:
    """Return each located cell's `row`, and any `column` and `message`."""
    error = upload.reading.error
    if error is None:
        return [cell for question in list_questions(upload) for cell in question.cells]
    if error.fields.get("row") is not None:
        return [{"row": error.fields["row"], "column": error.fields.get("column")}]
    return list(error.fields.get("cells", ()))


def _truncate_text(text: str) -> str:
    return text if len(text) <= _MAX_CELL_LENGTH else text[:_MAX_CELL_LENGTH] + "…"
