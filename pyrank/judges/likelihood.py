"""The pointwise log-likelihood, for model comparison."""

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.judges.fitted_posterior import FittedPosterior, validate_fit
from pyrank.labels import Labels
from pyrank.limits import validate_limit

MAX_LOG_LIKELIHOOD_VALUES = 250_000_000


def log_likelihood(posterior: FittedPosterior) -> FloatArray:
    """Compute the log-likelihood of each vote under each draw.

    Parameters
    ----------
    posterior : Posterior
        The result of a fit.

    Returns
    -------
    ndarray of float
        Chains × draws × votes. A ballot or a comparison with count n is repeated n times.

    Raises
    ------
    InputError
        If `posterior` is not from a fit, if there would be over 250 million values, or
        if a value overflows.
    """
    fit = validate_fit(posterior)
    value_count = fit.draws.ranks.draw_count * fit.observations.vote_count
    validate_limit(value_count, MAX_LOG_LIKELIHOOD_VALUES, "log-likelihoods (draws × judges)")
    values = fit.family.compute_log_likelihood(fit)
    if not np.isfinite(values).all():
        raise InputError(
            "the log-likelihood is not finite, because the parameters are too large",
            code="limit_exceeded",
        )
    return np.repeat(values, fit.observations.counts, axis=1).reshape(*fit.draws.shape, -1)


def get_vote_axis(observations: Observations) -> tuple[str, Labels]:
    """Return the name and labels of the last axis of `log_likelihood`."""
    if observations.kind == "pairs":
        return "comparison", tuple(range(observations.vote_count))
    if observations.vote_count == len(observations.judges):
        return "judge", observations.judges
    return "ballot", tuple(range(observations.vote_count))
