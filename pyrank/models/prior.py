"""The prior distributions of the model parameters, and the range of each parameter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.limits import MAX_PARAMETER
from pyrank.validation import validate_float

SHARED_PARAMETERS = ("alpha", "beta", "gamma")
"""The parameters that `fit` can fix, in the order of the core's parameter vector."""

_OPTIONAL_SCALES = ("alpha_mean", "beta_mean", "gamma_sd")
_MIN_HYPERPARAMETER = 1e-6


@dataclass(frozen=True)
class Prior:
    """Independent priors on the model parameters. The prior on the order is uniform.

    The default is proper, so the posterior exists even if the judges are unanimous.

    Parameters
    ----------
    alpha_mean : float or None
        α is exponential with this mean, or uniform if `None`.
    beta_mean : float or None
        β is exponential with this mean, or uniform if `None`.
    gamma_sd : float or None
        γ is normal with mean 0 and this standard deviation, or uniform if `None`.
    alpha_max : float
        The upper bound of α.
    beta_max : float
        The upper bound of β.
    gamma_max : float
        The upper bound of |γ|.
    sigma_mean : float
        In the utility model, the standard deviation σ of the utilities is exponential with this
        mean.
    reliability_spread : float
        With `reliability=True`, the standard deviation of the judges' reliabilities is half-normal
        with this scale.
    bias_spread : float
        With `bias="judge"` or `bias="group"`, the standard deviation of the biases is half-normal
        with this scale.

    Raises
    ------
    InputError
        If a value is not a number from 1e-6 to 100.

    Examples
    --------
    >>> from pyrank import Prior
    >>> Prior(gamma_sd=0.5).alpha_mean
    2.0
    """

    alpha_mean: float | None = 2.0
    beta_mean: float | None = 1.0
    gamma_sd: float | None = 2.0
    alpha_max: float = MAX_PARAMETER
    beta_max: float = MAX_PARAMETER
    gamma_max: float = MAX_PARAMETER
    sigma_mean: float = 2.0
    reliability_spread: float = 0.5
    bias_spread: float = 0.5

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.name in _OPTIONAL_SCALES:
                continue
            value = validate_float(field.name, value, _MIN_HYPERPARAMETER, MAX_PARAMETER)
            object.__setattr__(self, field.name, value)

    @classmethod
    def flat(cls) -> Prior:
        """Return Gordon and Truchon's uniform prior.

        Returns
        -------
        Prior
            Uniform on α ≤ 10, β ≤ 5 and |γ| ≤ 5.
        """
        return cls(
            alpha_mean=None, beta_mean=None, gamma_sd=None, alpha_max=10, beta_max=5, gamma_max=5
        )

    def table(self, fixed: Mapping[str, float]) -> FloatArray:
        """Return the priors of α, β and γ as a matrix.

        Parameters
        ----------
        fixed : mapping of str to float
            The values of the fixed parameters, by name.

        Returns
        -------
        ndarray of float
            Rows of scales, lower bounds and upper bounds, with a column for each parameter. A
            uniform prior has an infinite scale. Both bounds of a fixed parameter equal its value.
        """
        scales = [scale or math.inf for scale in (self.alpha_mean, self.beta_mean, self.gamma_sd)]
        lower_bounds = [0, 0, -self.gamma_max]
        upper_bounds = [self.alpha_max, self.beta_max, self.gamma_max]
        table = np.array([scales, lower_bounds, upper_bounds], dtype=float)
        for name, value in fixed.items():
            table[1:, SHARED_PARAMETERS.index(name)] = value
        return table


def validate_shared_parameter(name: str, value: object) -> float:
    """Return `value` as a float, if it is in the range of the parameter `name`."""
    minimum = -MAX_PARAMETER if name == "gamma" else 0
    return validate_float(name, value, minimum, MAX_PARAMETER)
