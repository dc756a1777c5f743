"""The indices of the linear predictor. They follow the labels, so input order cannot matter."""

import numpy as np
from numpy.typing import NDArray

from pyrank._core import utility as core
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.label_encoding import factorize_labels, rank_labels
from pyrank.data.observations import Observations
from pyrank.models.config import FitConfig
from pyrank.models.prior import SHARED_PARAMETERS

NO_INDEX = -1

_MAX_DOUBLE_PRECISION_VALUES = 20_000_000
_VALUES_PER_CHUNK = 2**20


class Design:
    """The core's numbering of the items and the bias units.

    Attributes
    ----------
    item_numbers : ndarray
        Each item's index in the core.
    judge_bias_units : ndarray
        Each judge's bias unit: the judge, the judge's group, or 0 if the bias is shared.
    bias_unit_count : int
        0 if the bias is shared.
    """

    def __init__(self, observations: Observations, config: FitConfig) -> None:
        self._config = config
        self.item_numbers = rank_labels(observations.items)
        self.judge_bias_units = np.zeros(len(observations.judges), np.int64)
        self.bias_unit_count = 0
        if config.has_judge_bias:
            labels = observations.judges if config.bias == "judge" else observations.judge_groups
            units, codes = factorize_labels(labels or ())
            self.judge_bias_units = rank_labels(units)[codes]
            self.bias_unit_count = len(units)

    def find_bias_units(self, judge_indices: IntArray, is_in_group: BoolArray) -> IntArray:
        """Return the bias unit of each entry, from its judge and whether it is in their group."""
        units = np.full(len(is_in_group), NO_INDEX)
        if self.bias_unit_count or self._config.fixed_parameters.get("gamma") != 0:
            units[is_in_group] = self.judge_bias_units[judge_indices[is_in_group]]
        return units

    def create_bias_prior(self, has_gamma: bool, unit: float = 1.0) -> core.BiasPrior:
        """Return the prior of γ, which is 0 unless `has_gamma`. A fixed γ is divided by `unit`."""
        fixed = self._config.fixed_parameters if has_gamma else {"gamma": 0.0}
        fixed = {name: value / unit for name, value in fixed.items()}
        prior = self._config.prior
        scale, minimum, maximum = prior.table(fixed)[:, SHARED_PARAMETERS.index("gamma")]
        return core.BiasPrior(scale, minimum, maximum, prior.bias_spread)


def permute_columns(table: NDArray[np.generic], column_indices: IntArray) -> None:
    """Replace the first columns of `table` by `column_indices`, without copying the whole table."""
    rows_per_chunk = max(1, _VALUES_PER_CHUNK // table.shape[1])
    for start in range(0, len(table), rows_per_chunk):
        chunk = table[start : start + rows_per_chunk]
        chunk[:, : len(column_indices)] = chunk.take(column_indices, axis=1)


def split_chains(table: NDArray[np.float32], chain_count: int) -> FloatArray:
    """Return the core's draws as chains × draws × columns. Only large fits stay in float32."""
    dtype = np.float64 if table.size <= _MAX_DOUBLE_PRECISION_VALUES else np.float32
    return np.asarray(table, dtype).reshape(chain_count, -1, table.shape[1])
