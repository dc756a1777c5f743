"""The sufficient statistics of each population: its sample size and log scatter determinant."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.rank_draws import convert_to_floats
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.frames import convert_frame
from pyrank.labels import Label, Labels, argsort_labels, format_labels, validate_labels
from pyrank.limits import MAX_ITEMS
from pyrank.spread.determinants import (
    compute_log_covariance_determinant,
    compute_log_scatter_determinant,
    validate_sample_size,
)
from pyrank.validation import validate_integer

_MAX_SAMPLE_SIZE = 10**10
_ID_HEADINGS = ("", "id", "index", "unnamed: 0")


@dataclass(frozen=True)
class Populations:
    """For each population, the sample size N and log |V|, where V is the scatter matrix."""

    items: Labels
    sizes: IntArray
    log_scatter_determinants: FloatArray
    variables: Labels

    @classmethod
    def from_samples(cls, samples: Mapping[Label, Any], variables: Labels | None = None) -> Self:
        """Summarize samples that are observations × variables, or vectors of one variable."""
        items = _validate_group_labels(samples)
        matrices = [_convert_sample(item, sample) for item, sample in samples.items()]
        variable_count = _validate_variable_count(items, matrices)
        sample_variables = [
            variables or _get_column_labels(sample, variable_count) for sample in samples.values()
        ]
        _validate_same_variables(sample_variables)
        log_determinants = list(
            map(compute_log_scatter_determinant, items, matrices, sample_variables, strict=True)
        )
        sizes = np.array([len(matrix) for matrix in matrices])
        return cls(items, sizes, np.array(log_determinants), sample_variables[0])

    @classmethod
    def from_table(cls, source: Any, group: Label, columns: Iterable[Label] | None) -> Self:
        """Summarize a `CellTable` or data frame that has one row for each observation."""
        table = source if isinstance(source, CellTable) else convert_frame(source)
        group_column = table.get_column_index(group)
        if columns is None:
            variable_columns = _find_variable_columns(source, table, group_column)
        elif isinstance(columns, str):
            variable_columns = [table.get_column_index(columns)]
        else:
            variable_columns = [table.get_column_index(heading) for heading in columns]
        if not variable_columns:
            raise InputError(
                f"there is no column of measurements besides {group!r}",
                code="empty_input",
                parameter="columns",
            )

        values = table.parse_numbers(variable_columns)
        is_missing = np.column_stack([table.codes[:, group_column] == 0, np.isnan(values)])
        if is_missing.any():
            row, index = np.argwhere(is_missing)[0].tolist()
            column = [group_column, *variable_columns][index]
            raise table.create_cell_error(row, column, "the cell is missing", code="missing_value")

        items, group_indices = table.factorize(group_column)
        grouped_values = values[np.argsort(group_indices, kind="stable")]
        samples = np.split(grouped_values, np.bincount(group_indices).cumsum()[:-1])
        variables = table.get_headings(variable_columns)
        return cls.from_samples(dict(zip(items, samples, strict=True)), variables)

    @classmethod
    def from_covariances(cls, covariances: Mapping[Label, Any], sizes: Any) -> Self:
        """Summarize covariances with divisor N − 1. `sizes` is one N, a sequence or a mapping."""
        items = _validate_group_labels(covariances)
        matrices = [
            np.atleast_2d(convert_to_floats(matrix, f"the covariance of {item!r}"))
            for item, matrix in covariances.items()
        ]
        variable_count = _validate_variable_count(items, matrices)
        sample_sizes = _validate_sizes(sizes, items)
        for item, sample_size in zip(items, sample_sizes, strict=True):
            validate_sample_size(item, sample_size, variable_count)
        log_determinants = np.array(
            list(map(compute_log_covariance_determinant, items, matrices, strict=True))
        )
        log_divisors = variable_count * np.log(sample_sizes - 1)
        variables = tuple(range(variable_count))
        return cls(items, sample_sizes, log_determinants + log_divisors, variables)

    @property
    def gamma_shapes(self) -> FloatArray:
        """Populations × variables: the shape parameters (N − l) / 2, for l = 1 … variable count."""
        return (self.sizes[:, None] - np.arange(1, len(self.variables) + 1)) / 2

    def sort_by_label(self) -> tuple[Populations, IntArray]:
        """Return a copy in label order, and the indices that restore the original order."""
        sorted_indices = argsort_labels(self.items)
        sorted_populations = Populations(
            tuple(self.items[index] for index in sorted_indices),
            self.sizes[sorted_indices],
            self.log_scatter_determinants[sorted_indices],
            self.variables,
        )
        return sorted_populations, np.argsort(sorted_indices)


def _validate_group_labels(groups: Mapping[Label, Any]) -> Labels:
    group_count = validate_integer("the number of groups", len(groups), 1, MAX_ITEMS)
    return validate_labels(groups, group_count)


def _convert_sample(item: Label, sample: Any) -> FloatArray:
    values = convert_to_floats(sample, f"the sample of {item!r}")
    return values[:, None] if values.ndim == 1 else values


def _get_column_labels(sample: Any, variable_count: int) -> Labels:
    if hasattr(sample, "column_names"):  # an Arrow table, whose `columns` are the data
        return tuple(sample.column_names)
    return tuple(getattr(sample, "columns", range(variable_count)))


def _validate_same_variables(sample_variables: list[Labels]) -> None:
    """Check that all samples with named columns have the same set of names."""
    name_sets = [set(names) for names in sample_variables if names != tuple(range(len(names)))]
    if not name_sets:
        return
    unshared_names = sorted(set.union(*name_sets) - set.intersection(*name_sets), key=str)
    if unshared_names:
        raise InputError(
            f"only some groups have the measurements {format_labels(unshared_names)}",
            code="unknown_label",
            labels=unshared_names,
        )


def _find_variable_columns(source: Any, table: CellTable, group_column: int) -> list[int]:
    """Return all columns except the group, IDs, and the leading ones from a pandas index."""
    column_count = len(table.header)
    index_column_count = column_count - len(getattr(source, "columns", table.header))
    excluded_columns = {group_column, *table.find_columns(_ID_HEADINGS)}
    return [
        column
        for column in range(index_column_count, column_count)
        if column not in excluded_columns
    ]


def _validate_variable_count(items: Labels, matrices: Sequence[FloatArray]) -> int:
    """Return the number of columns, which must be positive and the same in all `matrices`."""
    first_matrix = matrices[0]
    for item, matrix in zip(items, matrices, strict=True):
        if matrix.ndim != 2 or matrix.shape[1] == 0:
            raise InputError(
                f"group {item!r} must be a matrix, not of shape {matrix.shape}",
                code="shape_mismatch",
                item=item,
                shape=matrix.shape,
            )
        if matrix.shape[1] != first_matrix.shape[1]:
            raise InputError(
                f"group {item!r} has {matrix.shape[1]} variables, "
                f"and group {items[0]!r} has {first_matrix.shape[1]}",
                code="shape_mismatch",
                item=item,
                shape=matrix.shape,
            )
    return int(first_matrix.shape[1])


def _validate_sizes(sizes: Any, items: Labels) -> IntArray:
    if hasattr(sizes, "keys"):
        size_list = [sizes.get(item) for item in items]
    elif np.iterable(sizes):
        size_list = list(sizes)
    else:
        size_list = [sizes] * len(items)
    if len(size_list) != len(items):
        raise InputError(
            f"there are {len(items)} covariances and {len(size_list)} sizes",
            code="shape_mismatch",
            parameter="sizes",
        )
    return np.array(
        [
            validate_integer(f"the size of group {item!r}", size, 1, _MAX_SAMPLE_SIZE)
            for item, size in zip(items, size_list, strict=True)
        ]
    )
