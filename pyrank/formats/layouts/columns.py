"""Parsing of the columns that several layouts share: labels, groups, counts and weights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyrank.arrays import IntArray
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.label_encoding import FactorizedLabels, merge_similar_labels, take_labels
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.numbers import is_spreadsheet_error
from pyrank.formats.options import Options, Role
from pyrank.formats.schema import TableSchema
from pyrank.labels import Labels, format_labels


class Ballots(NamedTuple):
    """The judge and any context of each ballot, and each cell's ballot index, or -1."""

    judges: Labels
    contexts: Labels
    indices: IntArray


@dataclass(frozen=True)
class BoundTable:
    """A table with its complete schema. Label indices are rows × 1, or rows × several columns."""

    table: CellTable
    schema: TableSchema
    options: Options

    def find_column(self, role: Role) -> int | None:
        """Return the only column with `role`. A column of labels may also give their groups."""
        columns = self.schema.find_columns(role)
        if len(columns) > 1:
            raise self.create_role_error(role, "at most one column")
        if not columns and role in ("judge_group", "item_group"):
            name = getattr(self.options, role)
            return None if name is None else self.table.get_column_index(name)
        return columns[0] if columns else None

    def get_column(self, role: Role) -> int:
        column = self.find_column(role)
        if column is None:
            raise self.create_role_error(role, "a column")
        return column

    def create_role_error(self, role: Role, requirement: str) -> InputError:
        headings = format_labels(self.table.get_headings(self.schema.find_columns(role)))
        return InputError(
            t"the layout {self.schema.layout!r} requires {requirement} with the role {role!r}, "
            t"and has {headings or 'none'}; set the roles with {Option('roles')}",
            code="conflicting_options",
            parameter="roles",
            role=role,
        )

    def parse_labels(self, columns: list[int], noun: str) -> FactorizedLabels:
        """Return the labels that `columns` share, and each cell's index, or -1 if it is blank."""
        labels, indices = self.table.factorize(columns)
        for index, label in enumerate(labels):
            if is_spreadsheet_error(label):
                row, offset = np.argwhere(indices == index)[0]
                cause = f"{label} is a failed formula, not a name"
                raise self.table.create_cell_error(
                    row, columns[offset], cause, code="invalid_value"
                )
        similar = "distinct" if noun == "ballots" else self.options.similar
        labels, flat_indices = merge_similar_labels(labels, indices.ravel(), noun, similar)
        return labels, flat_indices.reshape(indices.shape)

    def parse_role_labels(self, role: Role) -> FactorizedLabels | None:
        """Return the labels in the columns with `role`. Several are joined: `Final / 3`."""
        labels = None
        for column in self.schema.find_columns(role):
            part = self.parse_labels([column], f"{role}s")
            labels = part if labels is None else join_labels(labels, part)
        return labels

    def parse_row_judges(self) -> FactorizedLabels:
        """Return the judges, or without their column a numbered judge for each row."""
        row_count = len(self.table)
        judges = self.parse_role_labels("judge")
        return judges or (tuple(range(row_count)), np.arange(row_count)[:, None])

    def parse_ballots(self, judges: FactorizedLabels) -> Ballots:
        """Return a ballot for each judge, or for each judge and context if there are contexts."""
        contexts = self.parse_role_labels("ballot")
        judge_labels, judge_indices = judges
        if contexts is None:
            return Ballots(judge_labels, (), judge_indices)
        _, context_indices = contexts
        lacks_context = ((judge_indices >= 0) & (context_indices < 0)).any(axis=1)
        if lacks_context.any():
            row, column = int(lacks_context.argmax()), self.schema.find_columns("ballot")[0]
            cause = "the ballot is not named"
            raise self.table.create_cell_error(row, column, cause, code="invalid_value")
        return Ballots(*_factorize_pairs(judges, contexts))

    def select_attribute_rows(self, columns: list[int], keys: FactorizedLabels) -> list[IntArray]:
        """Return the row and the column of each key's first filled cell among `columns`.

        The cells are an attribute of the key, such as a judge's country. Two values are an error.
        """
        key_labels, key_indices = keys
        labels, indices = self.table.factorize(columns)
        _, value_indices = merge_similar_labels(labels, indices.ravel(), "values", "same")
        key_indices, value_indices = np.broadcast_arrays(
            key_indices, value_indices.reshape(indices.shape)
        )
        width = key_indices.shape[1]
        key_indices, value_indices = key_indices.ravel(), value_indices.ravel()
        cell_by_key = np.zeros(len(key_labels) + 1, np.int64)
        cell_by_key[key_indices] = np.arange(len(key_indices))
        # In reverse order, so that the first cell of each key is assigned last.
        filled = np.flatnonzero((value_indices >= 0) & (key_indices >= 0))[::-1]
        cell_by_key[key_indices[filled]] = filled
        conflicts = filled[value_indices[filled] != value_indices[cell_by_key[key_indices[filled]]]]

        def locate(cells: IntArray) -> list[IntArray]:
            return [cells // width, np.array(columns)[cells % width % len(columns)]]

        if len(conflicts):
            key = key_indices[conflicts[-1]]
            first, second = np.transpose(locate(np.array([cell_by_key[key], conflicts[-1]])))
            cause = (
                f"{key_labels[key]!r} has {self.table.get_cell(*second)!r}, but "
                f"{self.table.get_cell(*first)!r} in {self.table.format_location(first[0])}"
            )
            raise self.table.create_cell_error(second[0], second[1], cause, code="invalid_value")
        return locate(cell_by_key[:-1])

    def parse_groups(self, keys: FactorizedLabels, *roles: Role) -> Labels | None:
        """Return the group of each of `keys`, from the columns with `roles`, if there are any."""
        columns = [column for role in roles if (column := self.find_column(role)) is not None]
        if not columns:
            return None
        return tuple(
            map(self.table.get_cell, *self.select_attribute_rows(columns, keys), strict=True)
        )

    def attach_ballot_attributes(self, builder: ObservationsBuilder, ballots: Ballots) -> None:
        """Set the judges' groups and the ballots' counts. A whole weight multiplies the count."""
        keys = (ballots.judges, ballots.indices)
        builder.judge_groups = self.parse_groups(keys, "judge_group")
        if (column := self.find_column("count")) is not None:
            rows, _ = self.select_attribute_rows([column], keys)
            builder.counts = self.table.parse_column(column)[rows]
        column = self.find_column("weight")
        if column is None or self.options.repeats in ("sum", "mean"):
            return
        rows, _ = self.select_attribute_rows([column], keys)
        weights = self.table.parse_column(column)[rows]
        if (np.isfinite(weights) & (weights >= 0) & (weights == weights.round())).all():
            builder.counts = weights if builder.counts is None else weights * builder.counts
        else:
            builder.weights = weights


def join_labels(first: FactorizedLabels, second: FactorizedLabels) -> FactorizedLabels:
    """Return labels such as `Albania / Jury A`. The indices are broadcast."""
    first_labels, second_labels, indices = _factorize_pairs(first, second)
    return tuple(map("{} / {}".format, first_labels, second_labels, strict=True)), indices


def _factorize_pairs(
    first: FactorizedLabels, second: FactorizedLabels
) -> tuple[Labels, Labels, IntArray]:
    """Return both labels of each distinct pair, and each cell's pair, or -1 if one is blank."""
    (first_labels, first_indices), (second_labels, second_indices) = first, second
    keys = first_indices * len(second_labels) + second_indices
    is_filled = (first_indices >= 0) & (second_indices >= 0)
    indices = np.full(keys.shape, -1)
    distinct_keys, indices[is_filled] = np.unique(keys[is_filled], return_inverse=True)
    first_indices, second_indices = divmod(distinct_keys, len(second_labels) or 1)
    return (
        take_labels(first_labels, first_indices),
        take_labels(second_labels, second_indices),
        indices,
    )
