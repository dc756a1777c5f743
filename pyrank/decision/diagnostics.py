"""Convergence diagnostics: rank-normalized split R̂ and bulk ESS (Vehtari and others, 2021)."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyrank._core import diagnostics as core
from pyrank.arrays import FloatArray

MAX_RHAT = 1.01
MIN_ESS = 1000


@dataclass(frozen=True)
class Diagnostics:
    """R̂ and bulk ESS of each parameter and rank that varies, by name.

    With fewer than 8 draws in each chain, R̂ is infinite and the ESS is 0.

    Attributes
    ----------
    rhat : dict of str to float
        Near 1 if the halves of all chains have the same distribution.
    ess : dict of str to float
        The number of independent draws that would give the same precision.
    draws : int
        The number of draws in all chains.
    """

    rhat: dict[str, float]
    ess: dict[str, float]
    draws: int

    @classmethod
    def of(cls, quantities: Iterable[tuple[str, NDArray[Any]]], draws: int) -> Self:
        """Compute the diagnostics of scalar quantities.

        Parameters
        ----------
        quantities : iterable of (str, ndarray)
            Each name, with its chains × draws values.
        draws : int
            The number of draws in all chains.

        Returns
        -------
        Diagnostics
        """
        return cls.from_blocks((([name], values[..., None]) for name, values in quantities), draws)

    @classmethod
    def from_blocks(cls, blocks: Iterable[tuple[Sequence[str], NDArray[Any]]], draws: int) -> Self:
        """Compute the diagnostics of vector quantities.

        Parameters
        ----------
        blocks : iterable of (sequence of str, ndarray)
            The names of the components, with their chains × draws × components values.
        draws : int
            The number of draws in all chains.

        Returns
        -------
        Diagnostics
        """
        rhat: dict[str, float] = {}
        ess: dict[str, float] = {}
        for names, values in blocks:
            is_varying = values.min(axis=(0, 1)) < values.max(axis=(0, 1))
            statistics = _compute_rhat_and_ess(values).tolist()
            for index in np.flatnonzero(is_varying).tolist():
                rhat[names[index]], ess[names[index]] = statistics[index]
        return cls(rhat, ess, draws)

    @property
    def worst_rhat(self) -> float:
        """The largest R̂, or 1 if no quantity varies."""
        return max(self.rhat.values(), default=1.0)

    @property
    def least_ess(self) -> float:
        """The smallest ESS, or the number of draws if no quantity varies."""
        return min(self.ess.values(), default=float(self.draws))

    @property
    def worst_rhat_of(self) -> str | None:
        """The name of the quantity with the largest R̂. Of several, the first by name."""
        return min(self.rhat, key=lambda name: (-self.rhat[name], name), default=None)

    @property
    def least_ess_of(self) -> str | None:
        """The name of the quantity with the smallest ESS. Of several, the first by name."""
        return min(self.ess, key=lambda name: (self.ess[name], name), default=None)

    @property
    def converged(self) -> bool:
        """Whether every R̂ is below 1.01 and every ESS is at least 1,000."""
        return self.worst_rhat < MAX_RHAT and self.least_ess >= MIN_ESS

    def __repr__(self) -> str:
        return f"<Diagnostics: {self}>"

    def __str__(self) -> str:
        if not self.rhat:
            return f"nothing varies in {self.draws:,} draws"
        return (
            f"worst R-hat {self.worst_rhat:.3f} ({self.worst_rhat_of}), "
            f"least ESS {self.least_ess:,.0f} ({self.least_ess_of})"
        )


class MonteCarloEstimate(float):
    """A mean over draws: a float with its Monte Carlo standard error as `se`."""

    _chains: FloatArray

    @classmethod
    def from_chains(cls, chains: FloatArray) -> Self:
        """Return the mean of chains × draws values."""
        estimate = cls(chains.mean())
        estimate._chains = chains
        return estimate

    @cached_property
    def se(self) -> float:
        """The standard error, allowing for autocorrelation. NaN if the chains are too short."""
        if self._chains.shape[1] < core.MIN_DRAWS:
            return math.nan
        return float(self._chains.std(ddof=1)) / math.sqrt(core.compute_mean_ess(self._chains))


def _compute_rhat_and_ess(values: NDArray[Any]) -> FloatArray:
    """Return a row of R̂ and ESS for each component of chains × draws × components."""
    chain_count, draw_count, component_count = values.shape
    if draw_count < core.MIN_DRAWS:
        return np.tile([math.inf, 0.0], (component_count, 1))
    pooled = values.reshape(chain_count * draw_count, component_count)
    return core.compute_rhat_and_ess(pooled, chain_count, os.process_cpu_count() or 1)
