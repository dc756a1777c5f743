"""A Gaussian approximation to the posterior of the items' utilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pyrank.arrays import FloatArray, IntArray

MAX_CORRELATED_ITEMS = 300
"""Above this, the Monte Carlo error of the covariance matrix outweighs the correlations in it."""


@dataclass(frozen=True, eq=False)
class GaussianApproximation:
    """The utilities' means and positive variances. A higher utility is better.

    Without `correlations`, which is items × items, the utilities are independent.
    """

    means: FloatArray
    variances: FloatArray
    correlations: FloatArray | None = None

    @classmethod
    def from_draws(cls, utilities: FloatArray, min_variance: float) -> Self:
        """Match the moments of draws × items, less each draw's mean, plus `min_variance`."""
        means = utilities.mean(axis=0, dtype=float)
        deviations = utilities - means.astype(utilities.dtype)
        deviations -= deviations.mean(axis=1, keepdims=True)
        variances = np.einsum("di,di->i", deviations, deviations, dtype=float) / len(utilities)
        variances += min_variance
        if len(means) > MAX_CORRELATED_ITEMS:
            return cls(means, variances)
        standardized = deviations / np.sqrt(variances)
        correlations = standardized.T @ standardized / len(utilities)
        np.fill_diagonal(correlations, 1)
        return cls(means, variances, correlations)

    def compute_covariance(self, indices: IntArray) -> FloatArray:
        """Return the covariance matrix of the items at `indices`."""
        if self.correlations is None:
            return np.diag(self.variances[indices])
        deviations = np.sqrt(self.variances[indices])
        return self.correlations[np.ix_(indices, indices)] * np.outer(deviations, deviations)
