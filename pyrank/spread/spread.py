"""The public `generalized_variance` function and its result, `Spread`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from pyrank.arrays import FloatArray, Seed, resolve_seed
from pyrank.errors import InputError, Option
from pyrank.labels import Label, validate_labels
from pyrank.spread import exact, simulation
from pyrank.spread.populations import Populations
from pyrank.table import Table
from pyrank.tournament import Tournament
from pyrank.validation import get_choices, validate_float, validate_integer
lazy from pyrank.posterior import Posterior

type Method = Literal["exact", "monte_carlo", "weighted"]

DEFAULT_DRAW_COUNT = 10_000
_MAX_SIMULATED_VALUES = 10**8  # populations × draws
_MAX_INTERVAL_LEVEL = 1 - 1e-9


class Spread(Tournament):
    """A `Tournament` whose `probabilities[i, j]` is Pr(|Σ_i| < |Σ_j|).

    `pyrank.generalized_variance` creates it.

    Attributes
    ----------
    sizes : ndarray of int
        The number of observations in each sample.
    variables : tuple of Label
        The names of the measurements.
    log_determinants : ndarray of float
        The log determinant of each sample covariance matrix.
    method : str
        The method that computed the probabilities.
    se : ndarray of float
        Their Monte Carlo standard errors, which are 0 for the exact method.
    ess : float or None
        Their effective sample size, or `None` for the exact method.
    """

    def __init__(self, populations: Populations, method: Method, draws: int, seed: int) -> None:
        self._sorted_populations, self._inverse_indices = populations.sort_by_label()
        self._draw_count = draws
        self._seed = seed
        estimates = self._estimate_probabilities(method)
        input_order = np.ix_(self._inverse_indices, self._inverse_indices)
        super().__init__(estimates.probabilities[input_order], populations.items)
        self.method = method
        self.se = estimates.standard_errors[input_order]
        self.ess = estimates.effective_sample_size
        self.sizes = populations.sizes
        self.variables = populations.variables
        log_divisors = len(self.variables) * np.log(self.sizes - 1)
        self.log_determinants = populations.log_scatter_determinants - log_divisors

    @cached_property
    def posterior(self) -> Posterior:
        """Independent draws of the order, for use with any loss and for rank intervals."""
        sorted_draws = simulation.sample_log_variances(
            self._sorted_populations, self._draw_count, self._seed
        )
        draws = sorted_draws[self._inverse_indices].T
        posterior = Posterior.from_draws(draws, self.items, higher_is_better=False)
        posterior.settings["seed"] = self._seed
        return posterior

    def log_intervals(self, level: float = 0.9) -> FloatArray:
        """Compute the exact equal-tailed credible interval of each log |Σ|.

        Parameters
        ----------
        level : float
            The probability of each interval.

        Returns
        -------
        ndarray of float
            Items × 2: the lower and upper bounds.

        Raises
        ------
        InputError
            If `level` is not from 0 to 1 − 10⁻⁹.
        """
        tail_probability = (1 - validate_float("level", level, 0, _MAX_INTERVAL_LEVEL)) / 2
        quantiles = exact.compute_log_quantiles(
            self._sorted_populations, [tail_probability, 1 - tail_probability]
        )
        return quantiles[self._inverse_indices]

    def intervals(self, level: float = 0.9) -> FloatArray:
        """Compute the exact equal-tailed credible interval of each |Σ|.

        Parameters
        ----------
        level : float
            The probability of each interval.

        Returns
        -------
        ndarray of float
            Items × 2: the lower and upper bounds. In extreme units they overflow or underflow,
            which `log_intervals` avoids.

        Raises
        ------
        InputError
            If `level` is not from 0 to 1 − 10⁻⁹.
        """
        with np.errstate(over="ignore"):
            return np.exp(self.log_intervals(level))

    def table(self, level: float = 0.9) -> Table:
        """Summarize each population.

        Parameters
        ----------
        level : float
            The probability of the interval of log |Σ|.

        Returns
        -------
        Table
            The columns `item`, `size`, `log_determinant`, `log_low` and `log_high`.

        Raises
        ------
        InputError
            If `level` is not from 0 to 1 − 10⁻⁹.
        """
        lower_bounds, upper_bounds = self.log_intervals(level).T
        return Table(
            {
                "item": self.items,
                "size": self.sizes,
                "log_determinant": self.log_determinants,
                "log_low": lower_bounds,
                "log_high": upper_bounds,
            }
        )

    def _estimate_probabilities(self, method: Method) -> simulation.ProbabilityEstimates:
        populations = self._sorted_populations
        if method == "monte_carlo":
            return simulation.estimate_by_monte_carlo(populations, self._draw_count, self._seed)
        if method == "weighted":
            return simulation.estimate_by_importance_sampling(
                populations, self._draw_count, self._seed
            )
        probabilities = exact.compute_probabilities(populations)
        return simulation.ProbabilityEstimates(probabilities, np.zeros(probabilities.shape), None)


def generalized_variance(
    samples: Any = None,
    group: Label = None,
    *,
    columns: Iterable[Label] | None = None,
    covariances: Any = None,
    sizes: Any = None,
    items: Iterable[Label] | None = None,
    method: Method = "exact",
    draws: int = DEFAULT_DRAW_COUNT,
    rng: Seed = 0,
) -> Spread:
    """Compare the generalized variances of normal populations, under the diffuse prior.

    Parameters
    ----------
    samples : mapping, sequence or data frame, optional
        An observations × variables array for each population, by label or in a sequence, or a data
        frame with one row for each observation.
    group : Label, optional
        The data frame's column that identifies each row's population.
    columns : iterable of Label, optional
        The data frame's measurement columns. By default, all the others except an ID.
    covariances : mapping or sequence, optional
        Instead of `samples`, their covariance matrices, with the divisor N − 1.
    sizes : int, sequence or mapping, optional
        With `covariances`, the sample size N: one for all, in sequence, or by label.
    items : iterable of Label, optional
        Labels for a sequence of `samples` or `covariances`.
    method : {"exact", "monte_carlo", "weighted"}
        Numerical inversion, plain Monte Carlo, or Kim and Kim's importance sampling.
    draws : int
        The number of draws for the Monte Carlo methods, and for the result's `posterior`.
    rng : int or numpy.random.Generator
        The seed of those draws.

    Returns
    -------
    Spread
        A tournament in which the smaller generalized variance is preferred.

    Raises
    ------
    InputError
        If the arguments conflict, a value is missing, or a population has a singular covariance
        or no more observations than variables.

    Examples
    --------
    >>> spread = generalized_variance(covariances={"wide": 4.0, "narrow": 1.0}, sizes=30)
    >>> spread.optimal_order().order
    ['narrow', 'wide']
    """
    if method not in (methods := get_choices(Method)):
        raise InputError(
            f"method must be one of {', '.join(methods)}, not {method!r}",
            code="invalid_choice",
            parameter="method",
            value=method,
            choices=methods,
        )
    if (samples is None) == (covariances is None) or (covariances is None) != (sizes is None):
        raise InputError(
            "pass either samples, or covariances= with sizes=",
            code="conflicting_options",
            parameters=("samples", "covariances", "sizes"),
        )
    if covariances is not None:
        populations = Populations.from_covariances(_index_by_label(covariances, items), sizes)
    elif group is not None:
        populations = Populations.from_table(samples, group, columns)
    elif hasattr(samples, "columns") or columns is not None:
        raise InputError(
            t"name the data frame's column of populations with {Option('group')}",
            code="ambiguous_input",
            parameter="group",
        )
    else:
        populations = Populations.from_samples(_index_by_label(samples, items))
    max_draw_count = _MAX_SIMULATED_VALUES // len(populations.items)
    draw_count = validate_integer("draws", draws, 1, max_draw_count)
    return Spread(populations, method, draw_count, resolve_seed(rng))


def _index_by_label(arrays: Any, items: Iterable[Label] | None) -> Mapping[Label, Any]:
    if isinstance(arrays, Mapping):
        if items is not None:
            raise InputError(
                "items= labels a sequence; the labels of a mapping are its keys",
                code="conflicting_options",
                parameter="items",
            )
        return arrays
    if isinstance(arrays, str) or not np.iterable(arrays):
        raise InputError(
            f"expected a mapping or a sequence with an array for each group, not {arrays!r}",
            code="invalid_type",
        )
    array_list = list(arrays)
    return dict(zip(validate_labels(items, len(array_list)), array_list, strict=True))
