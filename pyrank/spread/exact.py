"""The posterior distribution of log |Σ|, by numerical inversion of its characteristic function.

With independent G_l ~ Gamma(a_l) and shapes a_l = (N − l) / 2,

    log |Σ| = location − X,     location = log |V| − Σ_l log(2 a_l),     X = Σ_l log(G_l / a_l).

For any D with characteristic function φ, Pr(D > 0) = ½ + (1/π) ∫ Im φ(t) / t dt. The midpoint rule
with step h has an error of at most Pr(|D| > 2π/h) (Davies, 1973). Populations whose X have similar
widths share their nodes. The φ of a difference is a product, so all their pairs are computed in
one matrix product.
"""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import brentq
lazy from scipy.special import gammaln, loggamma

from pyrank.arrays import FloatArray
from pyrank.spread.populations import Populations

type _ComplexArray = NDArray[np.complex128]

_LOG_TRUNCATION_ERROR = -36.0  # applies to both the tail probabilities and |φ|
_EVEN_PAIR_TOLERANCE = 1e-11  # a smaller deviation from ½ is rounding error in the data
_QUANTILE_TOLERANCE = 1e-14
_MIN_STIRLING_SHAPE = 50
_MIN_NODE_COUNT = 32
# Candidate arguments for the Chernoff bound, as multiples of the optimum for a normal X. The
# moment-generating function diverges at minus the smallest shape, so those for the lower tail are
# also limited to fractions of that shape.
_CHERNOFF_MULTIPLES = (0.25, 0.5, 1, 2)
_MAX_SHAPE_FRACTIONS = (0.6, 0.7, 0.8, 0.9)


def compute_probabilities(populations: Populations) -> FloatArray:
    """Return the matrix whose `[i, j]` is Pr(|Σ_i| < |Σ_j|)."""
    shapes = populations.gamma_shapes
    locations = _compute_locations(populations)
    locations = locations - np.median(locations)
    lower_bounds, upper_bounds = _compute_support_bounds(shapes)
    widths = upper_bounds - lower_bounds
    width_classes = np.floor(np.log2(widths))

    deviations = np.zeros((len(shapes), len(shapes)))  # the probabilities minus ½
    for width_class in np.unique(width_classes):
        rows = np.flatnonzero(width_classes == width_class)
        columns = np.flatnonzero(width_classes <= width_class)
        nodes, weights = _build_quadrature(shapes[rows], period=2 * widths[rows].max())
        log_phi = _compute_log_characteristic_function(shapes[columns], nodes)
        phi = np.exp(log_phi - 1j * np.outer(locations[columns], nodes))
        block = ((phi[width_classes[columns] == width_class] * weights) @ phi.conj().T).imag
        deviations[np.ix_(columns, rows)] = -block.T
        deviations[np.ix_(rows, columns)] = block
    deviations = (deviations - deviations.T) / 2

    # The quadrature aliases pairs that are more than a period apart, but their order is certain.
    is_certainly_smaller = (locations - lower_bounds)[:, None] < locations - upper_bounds
    deviations[is_certainly_smaller] = 0.5
    deviations[is_certainly_smaller.T] = -0.5
    return np.where(abs(deviations) < _EVEN_PAIR_TOLERANCE, 0.5, 0.5 + deviations.clip(-0.5, 0.5))


def compute_log_quantiles(populations: Populations, probabilities: list[float]) -> FloatArray:
    """Return the quantiles of log |Σ|, as populations × `probabilities`."""
    _, first_indices, size_indices = np.unique(
        populations.sizes, return_index=True, return_inverse=True
    )
    distinct_shapes = populations.gamma_shapes[first_indices]
    offsets = np.array([_invert_survival_function(row, probabilities) for row in distinct_shapes])
    quantiles: FloatArray = _compute_locations(populations)[:, None] - offsets[size_indices]
    return quantiles


def _compute_locations(populations: Populations) -> FloatArray:
    log_scales: FloatArray = np.log(2 * populations.gamma_shapes).sum(axis=1)
    return populations.log_scatter_determinants - log_scales


def _invert_survival_function(shapes: FloatArray, probabilities: list[float]) -> list[float]:
    """For one population, return the x at which Pr(X > x) equals each of `probabilities`."""
    (lower_bound,), (upper_bound,) = _compute_support_bounds(shapes[None])
    nodes, weights = _build_quadrature(shapes[None], period=upper_bound - lower_bound)
    weighted_phi = np.exp(_compute_log_characteristic_function(shapes[None], nodes)[0]) * weights

    def compute_residual(x: float, probability: float) -> float:
        return float(0.5 + (weighted_phi @ np.exp(-1j * nodes * x)).imag - probability)

    return [
        brentq(
            compute_residual,
            lower_bound,
            upper_bound,
            args=(probability,),
            xtol=_QUANTILE_TOLERANCE,
        )
        for probability in probabilities
    ]


def _compute_support_bounds(shapes: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For each row of `shapes`, return the bounds outside which X has negligible probability."""
    variances = (1 / shapes).sum(axis=1, keepdims=True)
    upper_arguments = np.sqrt(-2 * _LOG_TRUNCATION_ERROR / variances) * _CHERNOFF_MULTIPLES
    lower_arguments = -np.minimum(upper_arguments, shapes[:, -1:] * _MAX_SHAPE_FRACTIONS)
    return (
        -_compute_chernoff_bounds(shapes, lower_arguments),
        _compute_chernoff_bounds(shapes, upper_arguments),
    )


def _compute_chernoff_bounds(shapes: FloatArray, arguments: FloatArray) -> FloatArray:
    """For each row, return the smallest tail distance that any of its `arguments` proves."""
    log_mgf = sum(
        gammaln(shape + arguments) - gammaln(shape) - arguments * np.log(shape)
        for shape in shapes.T[..., None]
    )
    bounds: FloatArray = ((log_mgf - _LOG_TRUNCATION_ERROR) / abs(arguments)).min(axis=1)
    return bounds


def _build_quadrature(shapes: FloatArray, period: float) -> tuple[FloatArray, FloatArray]:
    """Return midpoint nodes up to where every row's φ is negligible, and weights with 1 / (πt)."""
    step = 2 * np.pi / period
    node_count = _MIN_NODE_COUNT
    while _compute_max_log_modulus(shapes, node_count * step) > _LOG_TRUNCATION_ERROR:
        node_count += node_count // 2
    midpoints = np.arange(node_count) + 0.5
    return midpoints * step, 1 / (np.pi * midpoints)


def _compute_max_log_modulus(shapes: FloatArray, node: float) -> float:
    """Return the maximum of log |φ(`node`)| over the rows of `shapes`."""
    return float(_compute_log_characteristic_function(shapes, np.array([node])).real.max())


def _compute_log_characteristic_function(shapes: FloatArray, nodes: FloatArray) -> _ComplexArray:
    """Return log φ of X, as rows of `shapes` × `nodes`."""
    distinct_shapes, shape_indices = np.unique(shapes, return_inverse=True)
    is_small = distinct_shapes < _MIN_STIRLING_SHAPE
    small_shapes = distinct_shapes[is_small, None]
    direct_terms = (
        loggamma(small_shapes + 1j * nodes)
        - loggamma(small_shapes)
        - 1j * nodes * np.log(small_shapes)
    )
    stirling_terms = _compute_stirling_terms(distinct_shapes[~is_small, None], nodes)
    terms = np.vstack([direct_terms, stirling_terms])
    log_phi = np.zeros((len(shapes), len(nodes)), dtype=np.complex128)
    for variable_indices in shape_indices.reshape(shapes.shape).T:
        log_phi += terms[variable_indices]
    return log_phi


def _compute_stirling_terms(shapes: FloatArray, nodes: FloatArray) -> _ComplexArray:
    """Return log Γ(a + it) − log Γ(a) − it log a for shapes a and nodes t, without cancellation."""
    shifted_shapes = shapes + 1j * nodes
    log_ratios = np.log1p((nodes / shapes) ** 2) / 2 + 1j * np.arctan(nodes / shapes)
    terms: _ComplexArray = (
        (shifted_shapes - 0.5) * log_ratios
        - 1j * nodes
        + _evaluate_stirling_series(shifted_shapes)
        - _evaluate_stirling_series(shapes)
    )
    return terms


def _evaluate_stirling_series(z: NDArray[np.inexact]) -> NDArray[np.inexact]:
    return np.asarray((1 / 12 - (1 / 360 - 1 / 1260 / z**2) / z**2) / z)
