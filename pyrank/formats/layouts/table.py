"""Parsing of a document by a complete schema: check that it fits, and call its layout's parser."""

from dataclasses import replace

from pyrank.data.builder import ObservationsBuilder
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import MAX_LISTED_NAMES, CellTable
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.header import NO_HEADER, apply_header
from pyrank.formats.headings import KNOWN_HEADINGS
from pyrank.formats.layouts.columns import BoundTable
from pyrank.formats.layouts.lists import convert_lines, parse_lists
from pyrank.formats.layouts.pairwise import parse_pairs, parse_win_matrix
from pyrank.formats.layouts.preflib import parse_preflib
from pyrank.formats.layouts.values import parse_value_table
from pyrank.formats.options import ROLES_BY_OPTION, Options
from pyrank.formats.schema import TableSchema
from pyrank.labels import format_labels

_BALLOT_ROLES = {"judge", "ballot", "count", "weight", "judge_group"}
_VALUE_ROLES = {*_BALLOT_ROLES, "item", "item_group", "covariate", "direction"}
_ROLES_BY_LAYOUT = {
    "long": {*_VALUE_ROLES, "rank", "score"},
    "seats": {*_VALUE_ROLES, "value"},
    "wide": {*_VALUE_ROLES, "value"},
    "form": {*_BALLOT_ROLES, "value", "choice"},
    "lists": {*_BALLOT_ROLES, "order", "choice"},
    "matrix": {"item", "value"},
    "pairs": {
        *_BALLOT_ROLES,
        *("winner", "loser", "first", "second", "verdict", "outcome", "draw", "covariate", "ties"),
        *(
            "first_score",
            "second_score",
            "first_wins",
            "second_wins",
            "first_group",
            "second_group",
        ),
    },
}
_SCALE_OPTIONS = ("higher_is_better", "lower_is_better", "last")
_PAIR_OPTIONS = ("rows", "values", "lower_is_better", "last", "unranked", "zero", "repeats")
_INAPPLICABLE_OPTIONS = {
    "long": ("rows", "question", "prefix", "verdicts"),
    "seats": ("question", "prefix", "verdicts"),
    "wide": ("question", "prefix", "verdicts"),
    "form": ("prefix", "verdicts"),
    "lists": (*_SCALE_OPTIONS, "question", "verdicts"),
    "matrix": (*_PAIR_OPTIONS, "higher_is_better", "verdicts"),
    "pairs": (*_PAIR_OPTIONS, "unseen", "question", "prefix", "item_group"),
    "preflib": (*_SCALE_OPTIONS, *ROLES_BY_OPTION, "roles", "ignore", "where", "verdicts"),
}


def load_table(document: Document, options: Options) -> CellTable:
    """Return all rows below the header."""
    if document.text and options.header == NO_HEADER and options.separator:
        return convert_lines(document.text, options)
    cells = document.read_cells(options.sheet, options.delimiter, options.decimal)
    if document.has_typed_header:
        return cells
    return apply_header(cells, 1 if options.header is None else options.header, KNOWN_HEADINGS)


def align_schema(schema: TableSchema, table: CellTable) -> TableSchema:
    """Return `schema` with its columns in the order of those of `table`, which must be the same."""
    names = [str(table.get_column_name(column)) for column in range(len(table.header))]
    column_by_name = {str(column.name): column for column in schema.columns}
    for message, labels in (
        (
            "the schema has no role for the column",
            [name for name in names if name not in column_by_name],
        ),
        ("the file lacks the schema's column", sorted(column_by_name.keys() - set(names))),
    ):
        if labels:
            raise InputError(
                f"{message} {format_labels(labels, MAX_LISTED_NAMES)}",
                code="unknown_label",
                parameter="schema",
                labels=labels,
            )
    return replace(schema, columns=tuple(map(column_by_name.__getitem__, names)))


def parse_document(
    document: Document, table: CellTable | None, schema: TableSchema, options: Options
) -> ObservationsBuilder:
    """Parse the selected rows in `table`, or without one a PrefLib file."""
    layout = schema.layout or ""
    description = f"read with the layout {layout!r}"
    options.reject_inapplicable(_INAPPLICABLE_OPTIONS[layout], description)
    if table is None:
        builder = parse_preflib(document.text, document.suffix)
        builder.set_items(tuple(options.items))
        return builder
    roles = {*_ROLES_BY_LAYOUT.get(layout, ()), "unused", "filter"}
    if layout == "wide":
        roles -= (
            {"judge", "judge_group", "count", "weight"}
            if options.rows == "items"
            else {"item", "item_group"}
        )
    if schema.find_columns("choice"):
        roles -= {"value", "order"}
        options.reject_inapplicable(_SCALE_OPTIONS, "a table of choices")
    if layout == "pairs" and not schema.find_columns("first_score"):
        options.reject_inapplicable(["higher_is_better"], description)
    for column in schema.columns:
        if column.role not in roles:
            raise InputError(
                t"the role {column.role!r} of {column.name!r} does not apply to this input, which "
                t"is {description}; see {Option('layout')}",
                code="conflicting_options",
                parameter=column.role,
                column=column.name,
            )
    source = BoundTable(table, schema, options)
    if layout == "lists" or schema.find_columns("choice"):
        return parse_lists(source)
    return {"pairs": parse_pairs, "matrix": parse_win_matrix}.get(layout, parse_value_table)(source)
