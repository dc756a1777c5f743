"""The `MeasurementModel` of a utility fit."""

import math

import numpy as np

from pyrank.models.base import FittedModel
from pyrank.models.measurement import MeasurementModel
from pyrank.models.utility.estimates import has_score_likelihood


def create_measurement_model(fit: FittedModel) -> MeasurementModel:
    """See `ModelFamily.create_measurement_model`."""
    params = fit.params
    utility_draws = params["merit"].reshape(-1, len(fit.items))
    judge_count = len(fit.observations.judges)
    if not has_score_likelihood(fit.observations):
        return MeasurementModel.from_log_odds(utility_draws, np.ones(judge_count))

    typical_noise = float(params["typical_noise"].mean())
    new_judge_noise = math.hypot(typical_noise, params["offset_spread"].mean())
    judge_noises = np.full(judge_count, new_judge_noise)
    if "offset" in params:
        offsets = params["offset"] - params["offset"].mean(axis=2, keepdims=True)
        noises = params["noise"].mean(axis=(0, 1), dtype=float)
        scales = params["scale"].mean(axis=(0, 1), dtype=float)
        judge_noises = np.hypot(noises, offsets.std(axis=(0, 1), dtype=float)) / abs(scales)
    return MeasurementModel(
        utility_draws=utility_draws,
        judge_noises=judge_noises,
        new_judge_noise=new_judge_noise,
        comparison_noise=math.sqrt(2) * typical_noise,
    )
