"""Least squares of rank scores on the items and the in-group indicator, within each ballot."""

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.models.linearization import compute_matrix_root, quantize_columns

_PRIOR_VARIANCE = 1 / 12  # of a coefficient: that of a uniform score
_PENALTY = 0.01  # in votes; it only makes the Hessian invertible
_MIN_NOISE_VARIANCE = 1e-6
_PRIOR_VOTE_COUNT = 2  # with the pooled variance, so that no item is free of noise
# A variance times 1 + this / degrees of freedom allows for leverage and for t's 95% quantile.
_SMALL_SAMPLE_CORRECTION = 3.5


class RankRegression:
    """The normal approximation, with each vote as a cluster. Its unit is the residuals' sd.

    Parameters
    ----------
    scores : ndarray
        Ballots × items, from −½ to ½ with a mean of 0 on each ballot. NaN is missing.
    is_in_group : ndarray
        Ballots × items. γ is the last coefficient, if any is true.
    counts, scales : ndarray
        Each ballot's count, and its factor of the utilities.

    Attributes
    ----------
    residuals : ndarray
        Ballots × items, and 0 where missing.
    inverse_hessian : ndarray
    """

    def __init__(
        self, scores: FloatArray, is_in_group: BoolArray, counts: IntArray, scales: FloatArray
    ) -> None:
        item_count = scores.shape[1]
        observed = (~np.isnan(scores)).astype(float)
        scores = np.where(observed, scores, 0)
        sizes = np.maximum(observed.sum(axis=1), 1)
        weights = counts * scales**2
        hessian = np.diag(weights @ observed) - (observed.T * (weights / sizes)) @ observed
        sums = (counts * scales) @ scores
        regressor = None
        if is_in_group.any():
            regressor = _center_rows(is_in_group, observed)
            cross_products = (counts * scales) @ regressor
            square = counts @ (regressor**2).sum(axis=1)
            hessian = np.block([[hessian, cross_products[:, None]], [cross_products, square]])
            sums = np.r_[sums, counts @ (regressor * scores).sum(axis=1)]

        inverse = np.linalg.inv(hessian + _PENALTY * np.eye(len(sums)))
        inverse[:item_count] -= inverse[:item_count].mean(axis=0)
        means = inverse @ sums
        residuals = scores - scales[:, None] * _center_rows(means[:item_count], observed)
        if regressor is not None:
            residuals -= means[-1] * regressor
        square_sum = counts @ np.einsum("ij,ij->i", residuals, residuals)
        variance = max(square_sum / (counts @ sizes), _MIN_NOISE_VARIANCE)
        residuals /= np.sqrt(variance)

        gradients = residuals * np.sqrt(weights)[:, None]
        if regressor is not None:
            bias_gradients = (regressor * residuals).sum(axis=1) * np.sqrt(counts)
            gradients = np.column_stack([gradients, bias_gradients])
        unobserved_term = _PENALTY**2 * _PRIOR_VARIANCE / variance
        prior_terms = np.where(np.diag(hessian) > 0, _PRIOR_VOTE_COUNT, unobserved_term)
        covariance = gradients.T @ gradients + np.diag(prior_terms)
        self._means = means / np.sqrt(variance)
        self._root = compute_matrix_root(covariance) @ inverse.T
        if regressor is not None:
            # γ may rest on a few judges, such as those of a small group.
            partialled = regressor + _center_rows(inverse[:-1, -1] / inverse[-1, -1], observed)
            informations = (partialled**2).sum(axis=1) + _PENALTY**2
            degrees_of_freedom = (counts @ informations) ** 2 / (counts @ informations**2) - 1
            excess = _SMALL_SAMPLE_CORRECTION / max(degrees_of_freedom, 1)
            deviation = np.linalg.norm(self._root[:, -1]) * np.sqrt(excess)
            self._root = np.vstack([self._root, deviation * inverse[:, -1] / inverse[-1, -1]])
        self._has_gamma = regressor is not None
        self.residuals = residuals
        self.inverse_hessian = inverse.T

    def sample(self, shape: tuple[int, int], seed: int) -> FloatArray:
        """Return chains × draws × (the utilities, then γ)."""
        normals = np.random.default_rng(seed).normal(size=(*shape, len(self._root)))
        deviations = np.linalg.norm(self._root, axis=0)
        values = quantize_columns(self._means + normals @ self._root, deviations)
        return values if self._has_gamma else np.pad(values, ((0, 0), (0, 0), (0, 1)))


def _center_rows(values: FloatArray | BoolArray, observed: FloatArray) -> FloatArray:
    """Return ballots × items: `values` less their mean over each ballot, and 0 where missing."""
    products = observed * values
    products -= observed * (products.sum(axis=1) / np.maximum(observed.sum(axis=1), 1))[:, None]
    return products
