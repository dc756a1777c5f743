"""The terms of a fit's linear predictor, for the code above `models`."""

import math

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.models.base import FittedModel
from pyrank.models.utility.covariates import Covariates
from pyrank.models.utility.estimates import (
    compute_mean_utilities,
    compute_win_probabilities,
    has_score_likelihood,
)
from pyrank.summary.parameter_labels import IN_GROUP_EFFECT

_LOGISTIC_TO_NORMAL_RATIO = 1.702  # The two distribution functions then differ by under 0.01.


def collect_effect_draws(fit: FittedModel) -> dict[str, FloatArray]:
    """Return the draws of each effect that `fit` measures, by name."""
    draws = {
        str(name): fit.params["effects"][..., index].ravel()
        for index, name in enumerate(fit.axis_labels["effect"])
    }
    if fit.summary.bias_probability is not None:
        draws[IN_GROUP_EFFECT] = fit.params["gamma"].ravel()
    return draws


def compute_log_odds_draws(fit: FittedModel) -> FloatArray:
    """Return a calibrated fit's draws × items, whose differences are log-odds of a preference."""
    merits = fit.params["merit"].reshape(-1, len(fit.items)).astype(float)
    if not fit.family.has_merits:  # They are then those of Thurstone's model.
        noise = 1.0
    elif has_score_likelihood(fit.observations):
        noise = float(fit.params["typical_noise"].mean())
    else:
        return merits
    return np.asarray(merits * _LOGISTIC_TO_NORMAL_RATIO / (math.sqrt(2) * noise))


def predict_win_shares(fit: FittedModel) -> FloatArray:
    """Return the share of each comparison that an average judge gives its winner."""
    observations = fit.observations
    predictors = compute_mean_utilities(fit)[observations.item_indices]
    if "gamma" in fit.params:
        predictors += fit.params["gamma"].mean() * observations.entry_in_group
    log_odds = predictors[0::2] - predictors[1::2]
    if "effects" in fit.params:
        covariates = Covariates(observations)
        for index, effect in enumerate(fit.params["effects"].mean(axis=(0, 1))):
            log_odds += effect * covariates.compute_column(index)
    return compute_win_probabilities(log_odds)
