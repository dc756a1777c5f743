"""What a model family supplies for calibration: draws of utilities, and their derivatives."""

from typing import NamedTuple, Protocol

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.models.draws import Draws

_MIN_RELATIVE_EIGENVALUE = 1e-10  # A smaller one is rounding error.
_QUANTIZATION_BITS = 12


class EntryDerivatives(NamedTuple):
    """The derivatives of one vote's log-likelihood by each entry's linear predictor.

    Attributes
    ----------
    ballot_indices, item_indices : ndarray
        Per entry, sorted by ballot.
    merit_slopes, bias_slopes : ndarray or float
        Per entry: the predictor's derivatives by the item's merit and by γ.
    gradients : ndarray
        Per entry, at the posterior mean.
    informations : ndarray
        Per entry: the variance of its gradient under the model.
    covariates : ndarray or None
        Entries × effects: the predictor's derivatives by `params["effects"]`.
    """

    ballot_indices: IntArray
    item_indices: IntArray
    merit_slopes: FloatArray | float
    bias_slopes: FloatArray | BoolArray
    gradients: FloatArray
    informations: FloatArray
    covariates: FloatArray | None = None


class Linearization(Protocol):
    """A fit in terms of utilities, under the assumption that its votes are independent.

    Attributes
    ----------
    draws : Draws
        The ranks are those of `params["merit"]`.
    inverse_hessian : ndarray or None
        Of the merits in label order, then any estimated γ. `None` means the covariance of `draws`.
    is_ballot_variance_assumed : bool
        Whether the variance of a ballot's gradient rests on an assumption that the data can check.
    """

    draws: Draws
    inverse_hessian: FloatArray | None
    is_ballot_variance_assumed: bool

    def compute_derivatives(self) -> EntryDerivatives:
        """Return the derivatives. Their memory follows the entries, so they are built on demand."""


def compute_matrix_root(covariance: FloatArray) -> FloatArray:
    """Return R with `R.T @ R == covariance`. It is continuous, also where the rank is deficient."""
    scales = np.sqrt(np.diag(covariance))
    scales[scales == 0] = 1
    eigenvalues, eigenvectors = np.linalg.eigh(covariance / np.outer(scales, scales))
    eigenvalues[eigenvalues < _MIN_RELATIVE_EIGENVALUE * eigenvalues[-1]] = 0
    return np.asarray((eigenvectors * np.sqrt(eigenvalues)) @ eigenvectors.T * scales)


def quantize_columns(values: FloatArray, scales: FloatArray) -> FloatArray:
    """Round to a small fraction of each scale, which hides the order of floating-point sums."""
    steps = np.ldexp(1.0, np.frexp(scales)[1] - _QUANTIZATION_BITS)
    return np.asarray(np.round(values / steps) * steps)
