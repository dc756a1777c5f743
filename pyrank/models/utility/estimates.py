"""Point estimates from the draws of a utility fit."""

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.data.observations import Observations
from pyrank.models.base import FittedModel
from pyrank.models.utility.score_scaling import ScoreScaling


def has_score_likelihood(observations: Observations) -> bool:
    """Return whether the scores are modeled. An item that is implicitly last has only a rank."""
    return observations.kind == "scores" and not observations.implicit_last_counts.any()


def has_common_unit(observations: Observations) -> bool:
    """Return whether there are scores, and a mean across the judges is meaningful."""
    return observations.kind == "scores" and ScoreScaling(observations).has_common_unit


def compute_reliabilities(scales: FloatArray, noises: FloatArray) -> FloatArray:
    """Return each judge's precision about a merit, relative to the mean over the last axis."""
    precisions = (scales / noises) ** 2
    precisions /= precisions.mean(axis=-1, keepdims=True)
    return precisions


def compute_mean_utilities(fit: FittedModel) -> FloatArray:
    """Return each item's posterior mean utility."""
    return np.asarray(fit.params["merit"].mean(axis=(0, 1), dtype=float))


def compute_win_probabilities(log_odds: FloatArray) -> FloatArray:
    """Return the logistic function of `log_odds`, without overflow."""
    return (1 + np.tanh(log_odds / 2)) / 2
