"""Conversion of posterior draws from arrays, data frames and xarray variables to rank draws."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals

from pyrank._core import loss as core
from pyrank.arrays import FloatArray, RankDraws, Seed, resolve_seed
from pyrank.errors import InputError
from pyrank.labels import (
    Label,
    Labels,
    argsort_labels,
    find_label_indices,
    format_labels,
    validate_labels,
)
from pyrank.limits import MAX_OBSERVED_ITEMS
from pyrank.validation import validate_integer

# Metadata that ArviZ, Stan and R's posterior package store with the draws.
_CHAIN_COLUMNS = ("chain", ".chain", "chain__")
_INDEX_COLUMNS = (*_CHAIN_COLUMNS, "draw", ".draw", ".iteration")
_STAN_METADATA_SUFFIX = "__"
_SAMPLE_DIMENSIONS = ("chain", "draw", "sample")


def extract_labeled_draws(source: Any, items: Iterable[Label] | None) -> tuple[FloatArray, Labels]:
    """Return `source` as a chains × draws × items array, and the items' labels."""
    requested_items = None if items is None else list(items)
    values, source_labels = _extract_values(source, requested_items or [])
    if values.ndim not in (2, 3) or values.size == 0:
        raise InputError(
            f"draws must be draws × items or chains × draws × items, not of shape {values.shape}",
            code="shape_mismatch",
            shape=values.shape,
        )
    values = values.reshape(-1, *values.shape[-2:])
    validate_integer("the number of items", values.shape[2], 1, MAX_OBSERVED_ITEMS)
    if requested_items and source_labels:
        values = values[..., find_label_indices(source_labels, tuple(requested_items))]
    labels = validate_labels(source_labels if items is None else requested_items, values.shape[2])
    is_missing = np.isnan(values)
    if is_missing.any():
        chain, draw, item_index = np.argwhere(is_missing)[0].tolist()
        raise InputError(
            f"draw {draw} of chain {chain} has no value for {labels[item_index]!r}",
            code="missing_value",
            chain=chain,
            draw=draw,
            item=labels[item_index],
        )
    return values, labels


def convert_to_rank_draws(keys: FloatArray, items: Labels, rng: Seed) -> tuple[RankDraws, int]:
    """Return ranks by ascending key, and the number of draws whose ties were broken at random."""
    sorted_indices = argsort_labels(items)
    pooled_keys = keys.reshape(-1, len(items)).take(sorted_indices, axis=1)
    orders = np.argsort(pooled_keys)
    ascending_keys = np.take_along_axis(pooled_keys, orders, axis=1)
    has_ties = (ascending_keys[:, 1:] == ascending_keys[:, :-1]).any(axis=1)
    tied_keys = pooled_keys[has_ties]
    tie_breakers = np.random.default_rng(resolve_seed(rng)).random(tied_keys.shape)
    orders[has_ties] = np.lexsort((tie_breakers, tied_keys))
    ranks = np.empty(pooled_keys.shape, dtype=np.int16)
    np.put_along_axis(ranks, sorted_indices[orders], np.arange(1, len(items) + 1), axis=1)
    return ranks.reshape(keys.shape), int(has_ties.sum())


def validate_rank_draws(rank_draws: NDArray[Any]) -> RankDraws:
    """Return a read-only int16 copy of chains × draws × items, if each draw is a permutation."""
    if rank_draws.ndim != 3 or rank_draws.size == 0 or rank_draws.dtype.kind not in "iu":
        raise InputError(
            "rank_draws must be integers, in the shape chains × draws × items, not "
            f"{rank_draws.dtype} of shape {rank_draws.shape}",
            code="invalid_value",
            parameter="rank_draws",
            shape=rank_draws.shape,
        )
    item_count = validate_integer("the number of items", rank_draws.shape[2], 1, MAX_OBSERVED_ITEMS)
    # Without clipping, an out-of-range value could wrap around to a valid int16 rank.
    clipped_draws = np.clip(rank_draws, 0, np.int16(item_count + 1))
    ranks: RankDraws = clipped_draws.astype(np.int16, order="C", copy=False)
    try:
        core.validate_rank_draws(ranks.reshape(-1, item_count))
    except ValueError as error:
        raise InputError(
            f"in rank_draws, {error}", code="invalid_value", parameter="rank_draws"
        ) from None
    ranks.flags.writeable = False
    return ranks


def convert_to_floats(values: Any, description: str) -> FloatArray:
    """Return `values` as a float array, with NaN for each masked or missing element."""
    try:
        return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{description} must be an array of numbers: {error}", code="invalid_type"
        ) from None


def _extract_values(
    source: Any, requested_items: list[Label]
) -> tuple[FloatArray, list[Label] | None]:
    """Return the draws in `source`, and its item labels if it has any."""
    if hasattr(source, "data_vars") or hasattr(source, "posterior"):
        raise InputError(
            'pass one variable of the fit, such as trace.posterior["theta"]', code="invalid_type"
        )
    if hasattr(source, "dims"):
        return _extract_from_xarray(source)
    if isinstance(source, Mapping):
        return _extract_from_columns(source, requested_items)
    if hasattr(type(source), "columns"):
        return _extract_from_columns(_collect_columns(source), requested_items)
    return convert_to_floats(source, "draws"), None


def _collect_columns(frame: Any) -> dict[Label, NDArray[Any]]:
    """Return the columns of an eager or lazy data frame as arrays."""
    try:
        table = narwhals.from_native(frame)
        if isinstance(table, narwhals.LazyFrame):
            table = table.collect()
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot use this as a data frame: {error}", code="invalid_type") from None
    return {column.name: column.to_numpy() for column in table.iter_columns()}


def _extract_from_xarray(variable: Any) -> tuple[FloatArray, list[Label]]:
    sample_dimensions = [name for name in _SAMPLE_DIMENSIONS if name in variable.dims]
    item_dimensions = [name for name in variable.dims if name not in sample_dimensions]
    if not sample_dimensions or len(item_dimensions) != 1:
        raise InputError(
            "the variable must have the dimensions chain and draw (or sample), and one for the "
            f"items; it has {format_labels(variable.dims) or 'none'}",
            code="shape_mismatch",
            dimensions=tuple(variable.dims),
        )
    values = variable.transpose(*sample_dimensions, *item_dimensions).values
    return convert_to_floats(values, "draws"), list(variable[item_dimensions[0]].values)


def _extract_from_columns(
    columns: Mapping[Label, Any], requested_items: list[Label]
) -> tuple[FloatArray, list[Label]]:
    items = [name for name in columns if not _is_metadata_column(name) or name in requested_items]
    arrays = [convert_to_floats(columns[item], f"the draws of {item!r}") for item in items]
    if len({array.shape for array in arrays}) != 1:
        raise InputError(
            "the draws must have at least one item column, and the same length in each",
            code="shape_mismatch",
        )
    values = np.stack(arrays, axis=-1)
    chain_columns = [name for name in _CHAIN_COLUMNS if name in columns and name not in items]
    if chain_columns:
        values = _split_chains(values, columns[chain_columns[0]])
    return values, items


def _is_metadata_column(name: Label) -> bool:
    return name in _INDEX_COLUMNS or str(name).endswith(_STAN_METADATA_SUFFIX)


def _split_chains(values: FloatArray, chain_ids: Any) -> FloatArray:
    """Reshape draws × items to chains × draws × items, if all chains have the same length."""
    _, chain_lengths = np.unique(chain_ids, return_counts=True)
    if np.ptp(chain_lengths) != 0 or chain_lengths.sum() != len(values):
        return values
    grouped_values: FloatArray = values[np.argsort(chain_ids, kind="stable")]
    return grouped_values.reshape(len(chain_lengths), -1, values.shape[-1])
