"""Writing of ranks or scores as a long table or as a PrefLib file."""

from collections import Counter, defaultdict
from datetime import date
from itertools import chain, repeat
from pathlib import PurePath
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.atomic_file import PathLike, atomic_write
from pyrank.data.label_encoding import take_labels
from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.formats.layouts.preflib import PREFLIB_TYPES
from pyrank.formats.options import UNSEEN_MARKER
from pyrank.table import Table

_DELIMITER_BY_SUFFIX = {"csv": ",", "tsv": "\t"}


def write_observations(observations: Observations, path: PathLike) -> None:
    """Write ranks or scores atomically, in the format that the suffix of `path` selects."""
    file_name = PurePath(path).name
    suffix = PurePath(path).suffix.removeprefix(".").lower()
    if suffix in _DELIMITER_BY_SUFFIX:
        text = build_long_table(observations).to_csv(delimiter=_DELIMITER_BY_SUFFIX[suffix])
    elif suffix in PREFLIB_TYPES:
        text = _format_preflib(observations, file_name, suffix)
    else:
        suffixes = [f".{name}" for name in (*_DELIMITER_BY_SUFFIX, *PREFLIB_TYPES)]
        raise InputError(
            f"cannot infer the format of {file_name!r}; "
            f"the suffix must be one of {', '.join(suffixes)}",
            code="invalid_choice",
            parameter="path",
            value=file_name,
            choices=suffixes,
        )
    with atomic_write(path) as file:
        file.write(text)


def build_long_table(observations: Observations) -> Table:
    """Return a row for each ballot and item, with a blank rank where the ballot omits the item."""
    rank_cells = _build_rank_cells(observations)  # First, because it checks the size limit.
    ballot_columns: dict[str, Any] = {
        "judge": take_labels(observations.judges, observations.judge_indices)
    }
    if observations.contexts:
        contexts = (*observations.contexts, None)  # The index -1 selects None.
        ballot_columns["ballot"] = take_labels(contexts, observations.context_indices)
    if observations.judge_groups:
        groups = take_labels(observations.judge_groups, observations.judge_indices)
        ballot_columns["judge_group"] = groups
    if (observations.counts > 1).any():
        ballot_columns["count"] = observations.counts.tolist()

    item_count = len(observations.items)
    columns: dict[str, Any] = {}
    for name, cells in ballot_columns.items():
        columns[name] = chain.from_iterable([repeat(cell, item_count) for cell in cells])
    columns["item"] = observations.items * observations.ballot_count
    if observations.item_groups:
        columns["item_group"] = observations.item_groups * observations.ballot_count
    columns["rank"] = rank_cells
    if observations.score_matrix is not None:
        columns["score"] = observations.score_matrix.ravel().tolist()
    return Table(columns)


def _build_rank_cells(observations: Observations) -> list[int | str | None]:
    ranks = observations.rank_matrix
    cells = np.nan_to_num(ranks).astype(np.int64).astype(object)
    cells[~observations.listed_matrix] = None
    if _has_unseen_and_last_items(observations):
        cells[np.isnan(ranks)] = UNSEEN_MARKER
    return list(cells.ravel().tolist())


def _has_unseen_and_last_items(observations: Observations) -> bool:
    """Return whether a blank cell could mean either an unseen item or one that is ranked last."""
    return bool(observations.missing_counts.any() and observations.implicit_last_counts.any())


def _format_preflib(observations: Observations, file_name: str, data_type: str) -> str:
    """Return a PrefLib file in which equal ballots are merged, most frequent first."""
    order_counts = _count_preflib_orders(observations, data_type)
    header = {
        "FILE NAME": file_name,
        "TITLE": file_name.rpartition(".")[0],
        "DESCRIPTION": "",
        "DATA TYPE": data_type,
        "MODIFICATION TYPE": "original",
        "RELATES TO": "",
        "RELATED FILES": "",
        "PUBLICATION DATE": date.today(),
        "MODIFICATION DATE": date.today(),
        "NUMBER ALTERNATIVES": len(observations.items),
        "NUMBER VOTERS": observations.vote_count,
        "NUMBER UNIQUE ORDERS": len(order_counts),
    }
    for number, item in enumerate(observations.items, 1):
        header[f"ALTERNATIVE NAME {number}"] = item
    lines = [f"# {key}: {' '.join(str(value).split())}" for key, value in header.items()]
    lines += [f"{count}: {order}" for order, count in order_counts.most_common()]
    return "\n".join(lines) + "\n"


def _count_preflib_orders(observations: Observations, data_type: str) -> Counter[str]:
    """Return the total count of each distinct order, if `data_type` can represent them all."""
    if _has_unseen_and_last_items(observations):
        raise InputError(
            "PrefLib cannot distinguish unseen items from items that are ranked last; use .csv",
            code="unsupported_data",
            data_type=data_type,
        )
    constraints = PREFLIB_TYPES[data_type]
    ranks = observations.rank_matrix
    if not constraints.is_complete:
        ranks = np.where(observations.listed_matrix, ranks, np.nan)
    elif np.isnan(ranks).any():
        raise InputError(
            f"some ballots have unseen items, which .{data_type} cannot represent; use .toi",
            code="unsupported_data",
            data_type=data_type,
        )
    order_counts: Counter[str] = Counter()
    for ballot_ranks, count in zip(ranks, observations.counts.tolist(), strict=True):
        order_counts[_format_preflib_order(ballot_ranks)] += count
    if constraints.is_strict and any("{" in order for order in order_counts):
        alternative_type = "toc" if constraints.is_complete else "toi"
        raise InputError(
            f"some ballots have ties, which .{data_type} cannot represent; use .{alternative_type}",
            code="unsupported_data",
            data_type=data_type,
        )
    return order_counts


def _format_preflib_order(ranks: FloatArray) -> str:
    """Return an order such as `3,{1,4},2`, without the items whose rank is NaN."""
    numbers_by_rank: dict[float, list[str]] = defaultdict(list)
    for number, rank in enumerate(ranks.tolist(), 1):
        if rank >= 1:
            numbers_by_rank[rank].append(str(number))
    rank_groups = (numbers_by_rank[rank] for rank in sorted(numbers_by_rank))
    return ",".join(
        "{" + ",".join(numbers) + "}" if len(numbers) > 1 else numbers[0] for numbers in rank_groups
    )
