"""How much the expected loss of a decision falls for each unit of posterior variance removed.

A decision is a set of signs: of each utility less the cutoff, or of each difference between two
utilities. A sign with the standard score z has the Brier score Φ(z) Φ(-z), which is within a factor
of 2 of its error probability. Observations that remove the fraction ρ of its variance lower the
expected Brier score at the rate exp(-z² / (1 + ρ)) / (2π √(1 - ρ²)). Unlike the error probability,
this rate does not vanish for a sign that only several observations together could change.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.special import ndtr

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.design.approximation import GaussianApproximation

_LOOKAHEAD_FRACTION = 0.5  # ρ: allows for the rest of the batch, and for later batches
_MAX_EXPONENT = 50  # Keeps the weights of settled signs positive, so that a batch can be filled.
_MAX_REFERENCE_ITEMS = 300
_CUTOFF_CENTERING_COUNT = 2
_MIN_VARIANCE_FRACTION = 1e-3
_CUTOFF_BISECTION_COUNT = 40
_CUTOFF_BRACKET_DEVIATIONS = 10


@dataclass(frozen=True)
class DesignObjective:
    """The decision that the observations serve.

    Attributes
    ----------
    top : int or None
        The number of selected items, below the item count. `None` means the whole order.
    rank_exponent : float
        For the whole order, θ of `Loss`: how much more a reversed pair costs near the top.
    """

    top: int | None = None
    rank_exponent: float = 0.0

    def compute_item_weights(self, approximation: GaussianApproximation) -> FloatArray:
        """Return the fall in loss for each unit of each item's variance, up to a common factor."""
        means, variances = approximation.means, approximation.variances
        if self.top is not None:
            return _compute_sign_weights(*_subtract_cutoff(approximation, self.top))
        # Evenly spaced items stand for the others, so that the cost is linear in the item count.
        references = np.argsort(means, kind="stable")[:: len(means) // _MAX_REFERENCE_ITEMS + 1]
        weights = self._compute_pair_weights(
            means, np.arange(len(means)), references, variances[:, None] + variances[references]
        )
        return np.asarray(weights.sum(axis=1))

    def compute_weight_matrix(
        self, approximation: GaussianApproximation, indices: IntArray
    ) -> FloatArray:
        """Return W: removing the covariance C among `indices` lowers the loss by trace(W C)."""
        if self.top is None:
            variances = compute_difference_variances(approximation.compute_covariance(indices))
            np.fill_diagonal(variances, 1)
            weights = self._compute_pair_weights(approximation.means, indices, indices, variances)
        else:
            # The cutoff moves with the items near it, so only their differences matter.
            item_weights = self.compute_item_weights(approximation)[indices]
            weights = np.outer(item_weights, item_weights) / item_weights.sum()
            np.fill_diagonal(weights, 0)
        return np.asarray(np.diag(weights.sum(axis=1)) - weights)

    def _compute_pair_weights(
        self, means: FloatArray, rows: IntArray, columns: IntArray, variances: FloatArray
    ) -> FloatArray:
        """Return a weight for each row and column item, whose difference has `variances`."""
        weights = _compute_sign_weights(means[rows, None] - means[columns], variances)
        weights[rows[:, None] == columns] = 0
        costs = (np.sort(means).searchsorted(means, "right") / len(means)) ** self.rank_exponent
        return np.asarray(weights * np.maximum.outer(costs[rows], costs[columns]))


def _subtract_cutoff(
    approximation: GaussianApproximation, top: int
) -> tuple[FloatArray, FloatArray]:
    """Return the means and variances of the utilities less the cutoff.

    The cutoff moves with the items near it, so the error that they share cancels.
    """
    means, variances = approximation.means, approximation.variances
    if approximation.correlations is not None:
        covariance = approximation.compute_covariance(np.arange(len(means)))
        for _ in range(_CUTOFF_CENTERING_COUNT):
            offsets = means - _find_cutoff(means, variances, top)
            shares = _compute_sign_weights(offsets, variances) * variances
            shares /= shares.sum()
            cutoff_covariances = covariance @ shares
            variances = covariance.diagonal() - 2 * cutoff_covariances + shares @ cutoff_covariances
            variances = np.maximum(variances, _MIN_VARIANCE_FRACTION * covariance.diagonal())
    return means - _find_cutoff(means, variances, top), variances


def _find_cutoff(means: FloatArray, variances: FloatArray, top: int) -> float:
    """Return the utility that `top` items are expected to exceed."""
    deviations = np.sqrt(variances)
    margin = _CUTOFF_BRACKET_DEVIATIONS * deviations.max()
    low, high = means.min() - margin, means.max() + margin
    signs = np.ones(len(means))
    signs[np.argsort(-means, kind="stable")[:top]] = -1
    for _ in range(_CUTOFF_BISECTION_COUNT):
        cutoff = (low + high) / 2
        # Summing tail probabilities keeps the precision where the selection is nearly certain.
        if signs @ ndtr(signs * (means - cutoff) / deviations) > 0:
            low = cutoff
        else:
            high = cutoff
    return float(low + high) / 2


def compute_difference_variances(covariance: FloatArray) -> FloatArray:
    """Return the matrix whose `[a, b]` is the variance of utility a less utility b."""
    return np.asarray(np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance)


def _compute_sign_weights(means: FloatArray, variances: FloatArray) -> FloatArray:
    exponents = means**2 / variances / (1 + _LOOKAHEAD_FRACTION)
    return np.asarray(np.exp(-np.minimum(exponents, _MAX_EXPONENT)) / variances)
