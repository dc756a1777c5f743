"""Reads the small files that accompany the data: the items' costs, and conflicts of interest."""

from pyrank.cli.reading import read_table
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.source import prefix_errors_with_source
from pyrank.labels import Label, Labels, format_labels


def read_costs(path: str, items: Labels) -> dict[Label, float]:
    """Read a column of items, and a column of costs that is the only other or is headed `cost`."""
    table = read_table(path, {})
    with prefix_errors_with_source(path):
        table, item_column = _find_item_column(table, items)
        cost_columns = table.find_columns(["cost"]) or _list_other_columns(table, item_column)
        if len(cost_columns) != 1:
            raise InputError(
                "expected a column of items and one of costs; with more columns, head the latter "
                f"'cost'. The columns are {table.format_header()}",
                code="ambiguous_input",
            )
        costs: dict[Label, float] = {}
        rows = zip(
            _match_labels(table, item_column, items),
            table.parse_column(cost_columns[0]).tolist(),
            strict=True,
        )
        for row, (item, cost) in enumerate(rows):
            if not cost >= 0:
                cause = "a cost must be a number of at least 0"
                raise table.create_cell_error(row, cost_columns[0], cause, code="invalid_value")
            if costs.setdefault(item, cost) != cost:
                cause = f"{item!r} already has another cost"
                raise table.create_cell_error(row, item_column, cause, code="duplicate_label")
    return costs


def read_conflicts(path: str, items: Labels, judges: Labels) -> list[tuple[Label, Label]]:
    """Read two columns: an item and a judge, in either order."""
    table = read_table(path, {})
    with prefix_errors_with_source(path):
        table, item_column = _find_item_column(table, items)
        judge_columns = table.find_columns(["judge"]) or _list_other_columns(table, item_column)
        if len(judge_columns) != 1:
            raise InputError(
                "expected a column of items and one of judges; with more columns, head the latter "
                f"'judge'. The columns are {table.format_header()}",
                code="ambiguous_input",
            )
        return list(
            zip(
                _match_labels(table, item_column, items),
                _match_labels(table, judge_columns[0], judges),
                strict=True,
            )
        )


def _find_item_column(table: CellTable, items: Labels) -> tuple[CellTable, int]:
    """Return the table, with a header that names an item as its first row, and the item column."""
    if columns := table.find_columns(["item"]):
        return table, columns[0]
    names = set(map(str, items))
    if names.intersection(map(str, table.header)):
        table = table.demote_header()
    match_counts = [
        sum(str(cell) in names for cell in table.get_column_cells(column))
        for column in range(len(table.header))
    ]
    if not any(match_counts):
        raise InputError(f"no column names the items {format_labels(items)}", code="unknown_label")
    return table, match_counts.index(max(match_counts))


def _list_other_columns(table: CellTable, item_column: int) -> list[int]:
    return [column for column in range(len(table.header)) if column != item_column]


def _match_labels(table: CellTable, column: int, labels: Labels) -> list[Label]:
    """Return the cells, each as the label that has the same text if there is one."""
    labels_by_text = {str(label): label for label in labels}
    return [labels_by_text.get(str(cell), cell) for cell in table.get_column_cells(column)]
