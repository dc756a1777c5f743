"""How a further observation would measure the items, in terms common to all model families."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.decision.design.comparisons import LOGISTIC_NOISE

# A ballot carries about half a unit of Fisher information on each item's log-odds.
_ORDINAL_REVIEW_NOISE = math.sqrt(2)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasurementModel:
    """Utilities, and the standard deviations of the errors with which they are observed.

    Attributes
    ----------
    utility_draws : ndarray
        Draws × items. Higher is better.
    judge_noises : ndarray
        Per judge: the error of a review, including the uncertainty about that judge's leniency.
    new_judge_noise : float
        The same for a judge who is not in the data.
    comparison_noise : float
        The error of a perceived difference between two items.
    """

    utility_draws: FloatArray
    judge_noises: FloatArray
    new_judge_noise: float
    comparison_noise: float

    @classmethod
    def from_log_odds(cls, utility_draws: FloatArray, judge_weights: FloatArray) -> Self:
        """Describe orders or pairs. A judge's weight multiplies the log-odds, and 1 is typical."""
        return cls(
            utility_draws=utility_draws,
            judge_noises=_ORDINAL_REVIEW_NOISE / np.asarray(judge_weights, float),
            new_judge_noise=_ORDINAL_REVIEW_NOISE,
            comparison_noise=LOGISTIC_NOISE,
        )
