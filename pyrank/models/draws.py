"""Joint posterior draws of the true ranks and the parameters."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrank.arrays import FloatArray
from pyrank.decision.diagnostics import Diagnostics
from pyrank.decision.rank_distribution import RankDistribution, compute_tail_probability
from pyrank.errors import InputError
from pyrank.labels import Label

_VALUES_PER_CHUNK = 2**17


class Draws:
    """Validated draws, independent of the model that produced them.

    Attributes
    ----------
    ranks : RankDistribution
        The items and their chains × draws × items ranks.
    params : dict of str to ndarray
        Each parameter's chains × draws values, with a further axis if it is a vector.
    """

    def __init__(
        self, items: Iterable[Label] | None, rank_draws: ArrayLike, params: Mapping[str, ArrayLike]
    ) -> None:
        self.ranks = RankDistribution(items, rank_draws)
        self.params: dict[str, FloatArray] = {
            name: _convert_to_float(values) for name, values in params.items()
        }
        for name, values in self.params.items():
            if values.shape[:2] != self.shape or not _is_finite(values):
                raise InputError(
                    f"parameter {name!r} must have a finite value in each of the "
                    f"{self.shape[0]:,} chains × {self.shape[1]:,} draws",
                    code="invalid_value",
                    parameter=name,
                )

    @property
    def shape(self) -> tuple[int, int]:
        """The number of chains, and the number of draws in each."""
        chain_count, draw_count, _ = self.ranks.rank_draws.shape
        return chain_count, draw_count

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """R̂ and bulk ESS of the parameters and ranks that vary."""
        return Diagnostics.from_blocks(self._iterate_blocks(), self.ranks.draw_count)

    def summarize_parameters(self, level: float = 0.9) -> dict[str, dict[str, Any]]:
        """Return `summarize_parameter` of every parameter, by name."""
        compute_tail_probability(level)  # Validates `level` even if there are no parameters.
        return {name: self.summarize_parameter(name, level) for name in self.params}

    def summarize_parameter(
        self, name: str, level: float = 0.9, thinning: int = 1
    ) -> dict[str, Any]:
        """Return the `mean`, `sd` and equal-tailed `interval`, as floats or lists of floats."""
        tail_probability = compute_tail_probability(level)
        chains = self.params[name][:, ::thinning]
        shape = chains.shape[2:]
        draw_count = chains.shape[0] * chains.shape[1]
        columns = chains.reshape(*chains.shape[:2], math.prod(shape))
        statistics = np.empty((columns.shape[2], 4))
        chunk_size = max(1, _VALUES_PER_CHUNK // draw_count)
        for start in range(0, len(statistics), chunk_size):
            chunk = columns[..., start : start + chunk_size].reshape(draw_count, -1)
            statistics[start : start + chunk_size] = _summarize_rows(chunk.T, tail_probability)
        return {
            "mean": statistics[:, 0].reshape(shape).tolist(),
            "sd": statistics[:, 1].reshape(shape).tolist(),
            "interval": statistics[:, 2:].reshape(*shape, 2).tolist(),
        }

    def compute_positive_probability(self, name: str) -> Any:
        """Return Pr(parameter > 0), as a float or a list of floats."""
        return (self.params[name] > 0).mean(axis=(0, 1)).tolist()

    def _iterate_blocks(self) -> Iterator[tuple[list[str], NDArray[Any]]]:
        """Yield the component names and the draws of each parameter, then those of the ranks."""
        for name, values in self.params.items():
            indices = np.ndindex(values.shape[2:])
            names = [f"{name}{list(index)}" if index else name for index in indices]
            yield names, values.reshape(*self.shape, len(names))
        yield [f"rank of {item!r}" for item in self.ranks.items], self.ranks.rank_draws


def _summarize_rows(rows: FloatArray, tail_probability: float) -> FloatArray:
    """Return each row's mean, standard deviation, and lower and upper quantile."""
    values = rows.copy(order="C")
    draw_count = values.shape[1]
    first = values[:, 0].astype(float)
    offsets = values - first[:, None]  # A fixed parameter then has an exact mean and an sd of 0.
    values.sort()  # Several times faster than the partition in `np.quantile`.
    positions = (draw_count - 1) * np.array([tail_probability, 1 - tail_probability])
    below, above = (values[:, limit(positions).astype(int)] for limit in (np.floor, np.ceil))
    quantiles = below + (above - below) * (positions % 1)
    deviations = offsets.std(axis=1, ddof=min(1, draw_count - 1))
    return np.column_stack([first + offsets.mean(axis=1), deviations, quantiles])


def _convert_to_float(values: ArrayLike) -> FloatArray:
    """Keep float32, in which the draws of a large fit take half the memory."""
    is_single_precision = getattr(values, "dtype", None) == np.float32
    return np.asarray(values, dtype=None if is_single_precision else float)


def _is_finite(values: FloatArray) -> bool:
    """Allocate no mask. A NaN or an infinity propagates to an extreme."""
    return bool(np.isfinite([values.min(initial=0), values.max(initial=0)]).all())
