"""The log determinant of one population's scatter or covariance matrix, with singularity checks."""

import numpy as np
lazy from scipy.linalg.lapack import dpotrf

from pyrank.arrays import FloatArray
from pyrank.errors import InputError
from pyrank.labels import Label, Labels

# A column is collinear if its residual on the preceding columns is below this fraction of its norm.
_COLLINEARITY_TOLERANCE = 1e-7
_SYMMETRY_TOLERANCE = 1e-6
_ROUNDING_ERROR_PER_VALUE = 4 * np.finfo(float).eps


def validate_sample_size(item: Label, sample_size: int, variable_count: int) -> None:
    """Raise `InputError` if the sample is too small to have a non-singular covariance."""
    if sample_size <= variable_count:
        raise InputError(
            f"group {item!r} has {sample_size} observations of {variable_count} variables, "
            f"and needs at least {variable_count + 1}",
            code="insufficient_data",
            item=item,
            sample_size=int(sample_size),
            variable_count=variable_count,
        )


def compute_log_scatter_determinant(item: Label, sample: FloatArray, variables: Labels) -> float:
    """Return log |V|, where V is the scatter matrix of observations × variables.

    A QR decomposition of the standardized columns avoids losing precision to units or squaring.
    """
    _validate_sample(item, sample, variables)
    _, exponents = np.frexp(abs(sample).max(axis=0))
    scaled_sample = np.ldexp(sample, -exponents)
    centered_sample = scaled_sample - scaled_sample.mean(axis=0)
    norms = np.linalg.norm(centered_sample, axis=0)
    residuals = abs(np.diagonal(np.linalg.qr(centered_sample / norms, mode="r")))
    # If a column's mean is far from 0, its rounding error is large relative to its deviations.
    rounding_errors = (
        _ROUNDING_ERROR_PER_VALUE * np.sqrt(len(sample)) / np.minimum.accumulate(norms)
    )
    is_collinear = residuals < np.maximum(_COLLINEARITY_TOLERANCE, rounding_errors)
    if is_collinear.any():
        variable = variables[is_collinear.argmax()]
        raise InputError(
            f"in group {item!r}, column {variable!r} is collinear with the preceding columns, "
            "so the generalized variance is 0: exclude it",
            code="singular_covariance",
            item=item,
            column=variable,
        )
    return float(2 * (np.log(residuals * norms).sum() + np.log(2) * exponents.sum()))


def compute_log_covariance_determinant(item: Label, covariance: FloatArray) -> float:
    """Return log |`covariance`|, from the Cholesky factor of the correlation matrix."""
    _validate_covariance(item, covariance)
    standard_deviations = np.sqrt(covariance.diagonal())
    correlation = covariance / standard_deviations / standard_deviations[:, None]
    is_asymmetric = abs(correlation - correlation.T) > _SYMMETRY_TOLERANCE
    if is_asymmetric.any():
        row, column = np.argwhere(is_asymmetric)[0].tolist()
        raise InputError(
            f"the covariance of group {item!r} is not symmetric at row {row}, column {column}",
            code="invalid_value",
            item=item,
            row=row,
            column=column,
        )
    factor, failed_pivot = dpotrf(correlation)  # `failed_pivot` is 1-based, and 0 on success
    residuals = factor.diagonal().copy()
    if failed_pivot > 0:
        residuals[failed_pivot - 1] = 0
    is_collinear = residuals < _COLLINEARITY_TOLERANCE
    if is_collinear.any():
        column = int(is_collinear.argmax())
        raise InputError(
            f"the covariance of group {item!r} is not positive definite: column {column} is "
            "collinear with the preceding columns",
            code="singular_covariance",
            item=item,
            column=column,
        )
    return float(2 * np.log(residuals * standard_deviations).sum())


def _validate_sample(item: Label, sample: FloatArray, variables: Labels) -> None:
    validate_sample_size(item, *sample.shape)
    is_finite = np.isfinite(sample)
    if not is_finite.all():
        row, column = np.argwhere(~is_finite)[0].tolist()
        problem = "missing" if np.isnan(sample[row, column]) else "infinite"
        raise InputError(
            f"group {item!r}, row {row}, column {variables[column]!r} is {problem}",
            code="invalid_value",
            item=item,
            row=row,
            column=variables[column],
        )
    is_constant = (sample == sample[0]).all(axis=0)
    if is_constant.any():
        variable = variables[is_constant.argmax()]
        raise InputError(
            f"in group {item!r}, column {variable!r} is constant",
            code="singular_covariance",
            item=item,
            column=variable,
        )


def _validate_covariance(item: Label, covariance: FloatArray) -> None:
    row_count, column_count = covariance.shape
    if row_count != column_count:
        raise InputError(
            f"the covariance of group {item!r} must be square, not of shape {covariance.shape}",
            code="shape_mismatch",
            item=item,
            shape=covariance.shape,
        )
    is_finite = np.isfinite(covariance)
    if not is_finite.all():
        row, column = np.argwhere(~is_finite)[0].tolist()
        raise InputError(
            f"the covariance of group {item!r} is missing or infinite at row {row}, "
            f"column {column}",
            code="invalid_value",
            item=item,
            row=row,
            column=column,
        )
    is_non_positive = covariance.diagonal() <= 0
    if is_non_positive.any():
        column = int(is_non_positive.argmax())
        raise InputError(
            f"the covariance of group {item!r} has a non-positive variance in column {column}",
            code="singular_covariance",
            item=item,
            column=column,
        )
