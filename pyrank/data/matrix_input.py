"""A builder from a ballots × items matrix in memory."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import numpy as np

from pyrank.data.arguments import convert_to_floats, validate_ballot_labels
from pyrank.data.builder import ObservationsBuilder
from pyrank.errors import InputError
from pyrank.labels import Label, find_label_indices, is_keyed_by, validate_labels
from pyrank.limits import validate_matrix_size
from pyrank.validation import validate_mapping


def build_from_matrix(
    matrix: Any,
    items: Iterable[Label] | None,
    judges: Iterable[Label] | None,
    contexts: Iterable[Label] | None = None,
) -> ObservationsBuilder:
    """Copy an array, nested lists, or a data frame, whose labels are the default labels."""
    if hasattr(matrix, "columns"):
        matrix, items, judges = _unpack_frame(matrix, items, judges)
    cells = _validate_matrix(matrix)
    ballot_count, item_count = cells.shape
    values, is_non_numeric = convert_to_floats(cells)
    if np.ma.isMaskedArray(matrix):
        values[np.ma.getmaskarray(matrix)] = np.nan
    judges, contexts = validate_ballot_labels(judges, contexts, ballot_count)
    builder = ObservationsBuilder.from_matrix(
        values, validate_labels(items, item_count), judges, contexts
    )
    if is_non_numeric is not None:
        builder.reject_entries(
            is_non_numeric.ravel(), lambda entry: f"{cells.item(entry)!r:.80} is not a number"
        )
    return builder


def attach_matrix_covariates(builder: ObservationsBuilder, covariates: Mapping[Label, Any]) -> None:
    """Set the covariates, each of which is a ballots × items table or has a value for each item."""
    validate_mapping("covariates", covariates)
    shape = (builder.ballot_count, len(builder.items))
    columns = []
    for name, table in covariates.items():
        if hasattr(table, "columns"):
            table, _, _ = _unpack_frame(table, builder.items, builder.judges)
        elif is_keyed_by(table, builder.items):
            table = [table.get(item) for item in builder.items]
        values, _ = convert_to_floats(np.array(table, object))
        if values.shape not in (shape, shape[1:]):
            raise InputError(
                f"the covariate {name!r} must have the shape {shape} or {shape[1:]}, "
                f"not {values.shape}",
                code="shape_mismatch",
                parameter="covariates",
            )
        columns.append(np.broadcast_to(values, shape).ravel())
    builder.covariate_names = tuple(covariates)
    builder.covariates = np.column_stack(columns)


def _unpack_frame(
    frame: Any, items: Iterable[Label] | None, judges: Iterable[Label] | None
) -> tuple[Any, Iterable[Label], Iterable[Label] | None]:
    column_names = list(getattr(frame, "column_names", frame.columns))
    columns, items = _align_rows(np.asarray(frame).T, column_names, items)
    if not hasattr(frame, "index"):
        return columns.T, items, judges
    rows, judges = _align_rows(columns.T, list(frame.index), judges)
    return rows, items, judges


def _align_rows(
    rows: Any, frame_labels: list[Label], requested_labels: Iterable[Label] | None
) -> tuple[Any, Iterable[Label]]:
    """Reorder the rows if `requested_labels` are the frame's labels, and otherwise rename them."""
    if requested_labels is None:
        return rows, frame_labels
    labels = tuple(requested_labels)
    if len(labels) == len(frame_labels):
        rows = rows[find_label_indices(frame_labels, labels)]
    return rows, labels


def _validate_matrix(matrix: Any) -> np.ndarray:
    if isinstance(matrix, list | tuple) and all(isinstance(row, Sized) for row in matrix):
        validate_matrix_size(len(matrix), max(map(len, matrix), default=0))
        for row_index, row in enumerate(matrix):
            if len(row) != len(matrix[0]):
                raise InputError(
                    f"ballot {row_index} has {len(row)} entries and ballot 0 has {len(matrix[0])}: "
                    "give every item a cell, with NaN where it is not ranked",
                    code="shape_mismatch",
                    row=row_index,
                )
    try:
        cells = np.asarray(matrix)
    except ValueError:
        raise InputError(
            "the table must hold one number for each judge and item", code="shape_mismatch"
        ) from None
    if cells.ndim != 2:
        raise InputError(
            f"the table must be judges × items, but its shape is {cells.shape}",
            code="shape_mismatch",
            shape=cells.shape,
        )
    validate_matrix_size(*cells.shape)
    return cells
