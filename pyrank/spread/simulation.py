"""Monte Carlo and importance sampling estimates of Pr(|Σ_i| < |Σ_j|)."""

from typing import NamedTuple

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.spread.populations import Populations

_SHRINKAGE_SCALE = 0.5


class ProbabilityEstimates(NamedTuple):
    """The matrix of Pr(|Σ_i| < |Σ_j|) and its accuracy. An exact one has no sample size."""

    probabilities: FloatArray
    standard_errors: FloatArray
    effective_sample_size: float | None


def sample_log_variances(populations: Populations, draw_count: int, seed: int) -> FloatArray:
    """Return populations × draws of log |Σ|. A Wishart determinant is a product of χ² variables."""
    rng = np.random.default_rng(seed)
    log_wishart_determinants = np.zeros((len(populations.items), draw_count))
    for index, shapes in enumerate(populations.gamma_shapes):
        for shape in shapes:
            log_wishart_determinants[index] += np.log(rng.chisquare(2 * shape, draw_count))
    return populations.log_scatter_determinants[:, None] - log_wishart_determinants


def estimate_by_monte_carlo(
    populations: Populations, draw_count: int, seed: int
) -> ProbabilityEstimates:
    """Estimate the probabilities from independent, equally weighted draws."""
    log_variances = sample_log_variances(populations, draw_count, seed)
    return _estimate_from_draws(log_variances, np.ones(draw_count))


def estimate_by_importance_sampling(
    populations: Populations, draw_count: int, seed: int
) -> ProbabilityEstimates:
    """Apply Kim and Kim's importance sampling to the eigenvalues λ of matrix beta variables R_k.

    R_k is the ratio of the sum of the first k Wishart matrices to that of the first k + 1. Its
    eigenvalues have the density Π λ^(A − 1) (1 − λ)^(B − 1) Π (λ_u − λ_v). The proposal has the
    same form with A and B shrunk toward 0, so its tails are heavier and the weights are bounded.
    The shrinkage decreases with the number of eigenvalues, which keeps the effective sample size
    high.
    """
    rng = np.random.default_rng(seed)
    population_count = len(populations.items)
    variable_count = len(populations.variables)
    degrees_of_freedom = populations.sizes - 1
    shrinkage = _SHRINKAGE_SCALE / np.sqrt(
        population_count * variable_count * (variable_count + 1) / 4
    )
    log_weights = np.zeros(draw_count)
    # These two omit log |S_1|, the first Wishart's log determinant, which cancels in every ratio.
    log_wishart_determinants = np.zeros((population_count, draw_count))
    log_sum_determinant = np.zeros(draw_count)  # log |S_1 + … + S_k|
    for index in range(1, population_count):
        shape_a = (degrees_of_freedom[:index].sum() - variable_count + 1) / 2
        shape_b = (degrees_of_freedom[index] - variable_count + 1) / 2
        log_ratio, log_complement = _sample_matrix_beta_determinants(
            shape_a * (1 - shrinkage), shape_b * (1 - shrinkage), variable_count, draw_count, rng
        )
        log_weights += shrinkage * (shape_a * log_ratio + shape_b * log_complement)
        log_sum_determinant -= log_ratio
        log_wishart_determinants[index] = log_sum_determinant + log_complement
    log_variances = populations.log_scatter_determinants[:, None] - log_wishart_determinants
    return _estimate_from_draws(log_variances, np.exp(log_weights - log_weights.max()))


def _sample_matrix_beta_determinants(
    shape_a: float, shape_b: float, dimension: int, draw_count: int, rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Return draws of Σ log λ and Σ log(1 − λ), which determine the weights and the order.

    The λ are the squared singular values of a bidiagonal matrix of independent beta variables
    (Edelman and Sutton, 2008), so both determinants are products of diagonal elements.
    """
    log_ratio = np.zeros(draw_count)
    log_complement = np.zeros(draw_count)
    for index in range(dimension):
        gamma_a = rng.gamma(shape_a + index / 2, size=draw_count)
        gamma_b = rng.gamma(shape_b + index / 2, size=draw_count)
        log_common_factor: FloatArray | float = 0.0
        if index > 0:
            common_factor = rng.beta(shape_a + shape_b + (index - 1) / 2, index / 2, draw_count)
            log_common_factor = np.log(common_factor)
        log_ratio += log_common_factor - np.log1p(gamma_b / gamma_a)
        log_complement += log_common_factor - np.log1p(gamma_a / gamma_b)
    return log_ratio, log_complement


def _estimate_from_draws(log_variances: FloatArray, weights: FloatArray) -> ProbabilityEstimates:
    """Apply the self-normalized estimator, with Geweke's standard error."""
    squared_weights = weights**2
    weight_powers = np.column_stack([weights, squared_weights])
    power_sums = np.array([(row < log_variances) @ weight_powers for row in log_variances])
    weight_sums, squared_weight_sums = power_sums.transpose(2, 0, 1)
    np.fill_diagonal(weight_sums, 1)
    probabilities = weight_sums / (weight_sums + weight_sums.T)
    squared_errors = (
        squared_weight_sums * probabilities.T**2 + squared_weight_sums.T * probabilities**2
    )
    return ProbabilityEstimates(
        probabilities,
        standard_errors=np.sqrt(squared_errors) / weights.sum(),
        effective_sample_size=float(weights.sum() ** 2 / squared_weights.sum()),
    )
