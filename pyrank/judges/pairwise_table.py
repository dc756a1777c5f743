"""The table of the judges of pairwise comparisons."""

from typing import Any

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.data.fields import TIE
from pyrank.decision.rank_distribution import compute_tail_probability
from pyrank.errors import InputError, Option
from pyrank.models.base import FittedModel
from pyrank.models.effects import predict_win_shares
from pyrank.table import Table


def build_pairwise_judge_table(fit: FittedModel, level: float) -> Table:
    """Compare each judge's verdicts with the fit's predictions. See `Result.judge_table`."""
    compute_tail_probability(level)  # Validates `level` even if there are no intervals.
    observations = fit.observations
    if not observations.judges:
        raise InputError(
            t"these comparisons name no judge; specify their column with {Option('judge')}",
            code="unsupported_data",
            parameter="judge",
        )

    def sum_by_judge(values: np.ndarray) -> FloatArray:
        return np.bincount(observations.judge_indices + 1, values)[1:].astype(float)

    shares = observations.values[0::2]
    weights = observations.weighted_counts * (shares != TIE)
    totals = sum_by_judge(weights)

    def average_decided(values: FloatArray) -> np.ndarray:
        means = sum_by_judge(weights * values) / np.where(totals > 0, totals, 1)
        return np.where(totals > 0, means, np.array(None))

    predictions = predict_win_shares(fit)
    columns: dict[str, Any] = {"judge": observations.judges}
    if observations.judge_groups:
        columns["group"] = observations.judge_groups
    columns |= {
        "comparisons": sum_by_judge(observations.counts).astype(np.int64),
        "agreement": average_decided(np.where(predictions > TIE, shares, 1 - shares)),
        "expected": average_decided(np.maximum(predictions, 1 - predictions)),
    }
    if (positions := observations.display_positions) is not None:
        columns["first_side"] = average_decided(np.where(positions[0::2] == 0, shares, 1 - shares))
    for name, estimate in fit.summary.estimate_judge_parameters(level).items():
        columns |= estimate.to_columns(name)
    return Table(columns)
