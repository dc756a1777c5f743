"""The judges' and items' groups from `groups=`, `judge_groups=` and `item_groups=`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrank.data.builder import ObservationsBuilder
from pyrank.data.groups import Groups, collect_unique_groups, resolve_member_groups
from pyrank.data.label_encoding import normalize_label
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import MAX_LISTED_NAMES, CellTable
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.frames import convert_frame
from pyrank.formats.cells.header import NO_HEADER, apply_header, find_header_row
from pyrank.formats.cells.source import is_source, prefix_errors_with_source
from pyrank.formats.headings import GROUP_HEADINGS, IDENTIFIER_HEADINGS, KNOWN_HEADINGS
from pyrank.formats.options import Options
from pyrank.labels import Label, Labels, format_labels

type _GroupsByRole = dict[str, dict[Label, Label]]
"""For `"judge"` and for `"item"`, a mapping from label to group."""

_ROLES = ("judge", "item")
_GROUP_TABLE_HEADINGS = (*KNOWN_HEADINGS, *IDENTIFIER_HEADINGS, *GROUP_HEADINGS)


def resolve_groups(builder: ObservationsBuilder, options: Options) -> None:
    """Replace the groups of `builder` with those in `options`, where there are any."""
    shared_groups = {} if options.groups is None else _load_groups(options.groups)
    judge_groups = _select_groups(
        "judge", builder.judges, options.judge_groups, shared_groups, builder.judge_groups
    )
    item_groups = _select_groups(
        "item", builder.items, options.item_groups, shared_groups, builder.item_groups
    )
    if shared_groups and not (judge_groups or item_groups):
        labels = format_labels(builder.judges + builder.items, MAX_LISTED_NAMES)
        raise InputError(
            t"{Option('groups')} names none of {labels}", code="unknown_label", parameter="groups"
        )
    builder.judge_groups = judge_groups or None
    builder.item_groups = item_groups or None


def _select_groups(
    role: str,
    members: Labels,
    role_option: Any,
    shared_groups: _GroupsByRole,
    column_groups: Groups | None,
) -> Labels | None:
    """Return each member's group from `role_option`, else `shared_groups`, else `column_groups`."""
    groups = column_groups
    if is_source(role_option) or hasattr(role_option, "columns"):
        groups = _rekey_by_member(_load_groups(role_option)[role], members)
    elif role_option is not None:
        groups = role_option
    elif shared_groups:
        group_by_member = _rekey_by_member(shared_groups[role], members)
        if not group_by_member.keys().isdisjoint(members):
            groups = group_by_member
    return resolve_member_groups(groups, members, role)


def _rekey_by_member(group_by_label: dict[Label, Label], members: Labels) -> dict[Label, Label]:
    """Match labels as text, because the label 7 is a string in a file and a number in a frame."""
    member_by_text = {str(member): member for member in members}
    return {member_by_text.get(str(label), label): group for label, group in group_by_label.items()}


def _load_groups(source: Any) -> _GroupsByRole:
    """Return the groups in a mapping, a data frame or a file."""
    if isinstance(source, Mapping):
        return {role: dict(source) for role in _ROLES}
    if not is_source(source):
        return _parse_group_table(convert_frame(source))
    with prefix_errors_with_source(source):
        document = Document.from_source(source)
        cells = document.read_cells(None, None, None)
        if document.has_typed_header:
            return _parse_group_table(cells)
        table = apply_header(cells, find_header_row(cells))
        has_header = table.find_columns(_GROUP_TABLE_HEADINGS) or len(table.header) > 2
        # An unrecognized header that is read as data matches no label, so it has no effect.
        return _parse_group_table(table if has_header else apply_header(cells, NO_HEADER))


def _parse_group_table(table: CellTable) -> _GroupsByRole:
    role_column = _find_column_of_roles(table)
    columns = [column for column in range(len(table.header)) if column != role_column]
    group_column = next(iter(table.find_columns(["group"])), None)
    if len(columns) < 2 or (group_column is None and len(columns) > 2):
        raise InputError(
            "a table of groups requires a column of names and a column with the heading `group`; "
            f"the columns are {table.format_header()}",
            code="ambiguous_input",
            choices=table.header,
        )
    if group_column is None:
        group_column = columns[1]
    label_column = next(column for column in columns if column != group_column)

    def collect_groups(rows: CellTable) -> dict[Label, Label]:
        labels = rows.get_column_cells(label_column)
        groups = rows.get_column_cells(group_column)
        return collect_unique_groups(labels, groups, rows.format_location)

    if role_column is None:
        return dict.fromkeys(_ROLES, collect_groups(table))
    row_roles = np.array(list(map(normalize_label, table.get_column_cells(role_column))))
    return {role: collect_groups(table.select_rows(row_roles == role)) for role in _ROLES}


def _find_column_of_roles(table: CellTable) -> int | None:
    """Return the first column in which every cell is `judge` or `item`."""
    for column in range(len(table.header)):
        if set(map(normalize_label, table.get_column_cells(column))).issubset(_ROLES):
            return column
    return None
