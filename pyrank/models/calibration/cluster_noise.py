"""The variance that clustering adds to the coefficients: a multi-way sandwich, as random noise.

Each factor adds its variance in excess of its parent's (Cameron, Gelbach and Miller, 2011), so the
result is never narrower than the posterior. A coefficient's variance is moderated towards that of
a random item × cluster effect (Smyth, 2004), and has the tails of Student's t if clusters are few.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.models.calibration.cluster_sums import BallotDerivatives, ClusterSums, divide_or_zero
from pyrank.models.calibration.factors import Factor
from pyrank.models.linearization import compute_matrix_root

MAX_DENSE_COEFFICIENTS = 1000
"""With more, the noise has each coefficient's own variance, but the posterior's correlations."""

# The weight of the pooled variance, in degrees of freedom: in a coefficient's variance, and in
# the fraction of it that is excess. The latter is truncated at 0, so its noise would be a bias.
_POOLED_DEGREES_OF_FREEDOM = 3
_POOLED_EXCESS_DEGREES_OF_FREEDOM = 20
_MIN_DEGREES_OF_FREEDOM = 2
_MIN_VARIANCE_RATIO = 0.02  # Truncates the tails of t, so that standard deviations are stable.
_MIN_JURY_Z_SCORE = 3.5  # Groups are often mere labels, so they count only on clear evidence.
_MIN_DRAWS_PER_COEFFICIENT = 2
_MIN_CLUSTERS_PER_DIRECTION = 4
_MIN_CORRELATION_EIGENVALUE = 1e-4  # A smaller one is the constraint that the merits sum to 0.


class _Level(NamedTuple):
    """What a factor passes to the coarser ones, for each coefficient."""

    variances: FloatArray
    squared_information: FloatArray


class ClusterNoise:
    """Samples noise for `deviations`: the centered posterior draws × coefficients."""

    def __init__(
        self,
        deviations: FloatArray,
        inverse_hessian: FloatArray | None,
        item_count: int,
        rng: np.random.Generator,
    ) -> None:
        self._deviations = deviations
        self._item_count = item_count
        self._rng = rng
        draw_count, coefficient_count = deviations.shape
        max_count = min(MAX_DENSE_COEFFICIENTS, draw_count // _MIN_DRAWS_PER_COEFFICIENT)
        if inverse_hessian is None and coefficient_count <= max_count:
            # The divisor cancels the variance that the covariance's Monte Carlo error would add.
            divisor = draw_count * np.sqrt(1 + coefficient_count / draw_count)
            inverse_hessian = deviations.T @ deviations / divisor
        self._inverse_hessian = inverse_hessian
        self._size = (draw_count + 1) // 2

    def sample(
        self, derivatives: BallotDerivatives, factors: Sequence[Factor]
    ) -> tuple[FloatArray, list[Factor]]:
        """Return noise for half of the draws, and the factors that were not rejected as labels."""
        noise = np.zeros((self._size, self._deviations.shape[1]), self._deviations.dtype)
        levels: dict[Factor | None, _Level] = {}
        sandwiches = []
        for factor in factors:
            sums = ClusterSums(derivatives, factor, self._item_count)
            single_votes = _Level(sums.information, np.zeros(len(sums.information)))
            parent = levels.get(factor.parent, single_votes)
            if factor.name == "jury" and not self._has_clear_excess(sums, parent):
                continue
            pooled = self._pool_variances(sums, parent)
            weights = _compute_weights(sums, _POOLED_EXCESS_DEGREES_OF_FREEDOM)
            variances = np.maximum(pooled + weights * (sums.variances - pooled), parent.variances)
            levels[factor] = _Level(variances, sums.squared_information)
            excess_fractions = divide_or_zero(variances - parent.variances, variances)
            root = self._compute_sandwich_root(sums)
            if excess_fractions.any():
                noise += np.sqrt(excess_fractions) * self._sample_factor(sums, pooled, root)
            if root is not None:
                sandwiches.append((root, np.median(sums.degrees_of_freedom[: self._item_count])))
        for root, degrees_of_freedom in sandwiches:
            if degrees_of_freedom >= _MIN_CLUSTERS_PER_DIRECTION * len(root):
                noise += self._sample_deficit(noise, root, degrees_of_freedom)
        return noise, [factor for factor in factors if factor in levels]

    def _average_items(self, sums: ClusterSums, values: FloatArray, parent: _Level) -> float:
        """Return the mean of `values` relative to the parent's variances, over the items."""
        items = slice(self._item_count)
        weights = sums.degrees_of_freedom[items]
        ratios = divide_or_zero(values, parent.variances)[items]
        return float(divide_or_zero(weights @ ratios, weights.sum()))

    def _has_clear_excess(self, sums: ClusterSums, parent: _Level) -> bool:
        """Test the mean variance ratio, whose cube root is nearly normal (Wilson and Hilferty)."""
        ratio = self._average_items(sums, sums.variances, parent)
        degrees_of_freedom = sums.degrees_of_freedom[: self._item_count].sum()
        degrees_of_freedom *= 1 - 1 / self._item_count  # The items' gradients sum to 0.
        return bool(ratio > _convert_to_variance_ratios(_MIN_JURY_Z_SCORE, degrees_of_freedom))

    def _pool_variances(self, sums: ClusterSums, parent: _Level) -> FloatArray:
        """Return the variances if all item × cluster effects have one variance, by moments."""
        overlaps = np.maximum(sums.squared_information - parent.squared_information, 0)
        excess = self._average_items(sums, sums.variances - parent.variances, parent)
        overlap = self._average_items(sums, overlaps, parent)
        # Another coefficient spans several items, whose effects are independent and average out.
        others = slice(self._item_count, None)
        overlaps[others] = np.minimum(overlaps[others], overlap * parent.variances[others])
        effect_variance = excess / overlap if excess > 0 and overlap > 0 else 0.0
        return np.asarray(parent.variances + effect_variance * overlaps)

    def _compute_sandwich_root(self, sums: ClusterSums) -> FloatArray | None:
        """Return R such that `R.T @ R` is the factor's sandwich covariance, if it is affordable."""
        if self._inverse_hessian is None:
            return None
        root = compute_matrix_root(sums.compute_covariance())
        return np.asarray(root @ self._inverse_hessian)

    def _sample_deficit(
        self, noise: FloatArray, root: FloatArray, degrees_of_freedom: float
    ) -> FloatArray:
        """Return further noise for the directions in which a sandwich still exceeds the draws.

        The difference of two anticorrelated items can have excess variance when neither has.
        """
        deviations = self._deviations
        covariance = deviations.T @ deviations / len(deviations) + noise.T @ noise / len(noise)
        scales = np.sqrt(np.diag(covariance), dtype=float)
        eigenvalues, axes = np.linalg.eigh(divide_or_zero(covariance, np.outer(scales, scales)))
        roots = np.sqrt(np.where(eigenvalues > _MIN_CORRELATION_EIGENVALUE, eigenvalues, 0))
        whitened = divide_or_zero(root, scales) @ divide_or_zero(axes, roots) @ axes.T
        ratios, directions = np.linalg.eigh(whitened.T @ whitened)
        # Sampling error alone gives the ratios this standard deviation (Marchenko and Pastur).
        tolerance = np.sqrt(len(root) * (1 / degrees_of_freedom + 1 / len(deviations)))
        deficits = np.maximum(ratios - 1 - tolerance, 0)
        loadings = (directions * np.sqrt(deficits)) @ directions.T @ (axes * roots) @ axes.T
        return np.asarray(self._rng.normal(size=noise.shape) @ (loadings * scales))

    def _sample_factor(
        self, sums: ClusterSums, pooled: FloatArray, root: FloatArray | None
    ) -> FloatArray:
        """Return noise with the factor's whole variance, including that of its parent."""
        rng = self._rng
        other_count = max(self._item_count - 2, 0)  # Two items have only one contrast to pool.
        pooled_count = np.minimum(
            _POOLED_DEGREES_OF_FREEDOM, other_count * sums.degrees_of_freedom.max()
        )
        weights = _compute_weights(sums, pooled_count)
        variances = (1 - weights) * pooled
        if root is None:
            variances += weights * sums.variances
        noise = self._deviations[rng.permutation(len(self._deviations))[: self._size]]
        noise *= np.sqrt(divide_or_zero(variances, sums.information))
        if root is not None:
            noise += np.sqrt(weights) * (rng.normal(size=noise.shape) @ root)
        z_scores = rng.normal(size=(self._size, 1))
        ratios = _convert_to_variance_ratios(z_scores, sums.degrees_of_freedom + pooled_count)
        return np.asarray(noise / np.sqrt(ratios))


def _compute_weights(sums: ClusterSums, pooled_count: float) -> FloatArray:
    """Return the weight of each coefficient's own variance, against the pooled one."""
    return divide_or_zero(sums.degrees_of_freedom, sums.degrees_of_freedom + pooled_count)


def _convert_to_variance_ratios(
    z_scores: FloatArray | float, degrees_of_freedom: FloatArray | float
) -> FloatArray:
    """Map normal quantiles to those of χ² over its degrees of freedom (Wilson and Hilferty)."""
    variances = 2 / (9 * np.maximum(degrees_of_freedom, _MIN_DEGREES_OF_FREEDOM))
    roots = 1 - variances + z_scores * np.sqrt(variances)
    return np.asarray(np.maximum(roots * roots * roots, _MIN_VARIANCE_RATIO))
