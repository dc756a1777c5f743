"""The part of a `ModelSummary` that describes the in-group bias γ, which all families share."""

from functools import cached_property
from typing import Any

import numpy as np

from pyrank.models.base import FittedModel
from pyrank.models.bias_identifiability import explain_unidentified_bias
from pyrank.summary.formatting import format_estimate, format_percent
from pyrank.summary.note import Note

_CONCLUSIVE_LOW = 0.05
_CONCLUSIVE_HIGH = 0.95
_SUMMARIZED_VALUES = 1_000_000
_MIN_SUMMARIZED_DRAWS = 500


class BiasSummary:
    """Base class of the families' summaries. Each member is computed on first use."""

    def __init__(self, fit: FittedModel) -> None:
        self._fit = fit
        self._statistics: dict[tuple[str, float], dict[str, Any]] = {}

    @property
    def parameter_statistics(self) -> dict[str, dict[str, Any]]:
        statistics = {name: dict(self._summarize_parameter(name)) for name in self._fit.params}
        if "gamma" in statistics:
            statistics["gamma"]["p_positive"] = self._positive_gamma_probability
        return statistics

    @cached_property
    def bias_probability(self) -> float | None:
        if not self._has_bias_finding or np.ptp(self._fit.params["gamma"]) == 0:
            return None
        return self._positive_gamma_probability

    def _summarize_parameter(self, name: str, level: float = 0.9) -> dict[str, Any]:
        """Return `Draws.summarize_parameter`. The draws of many judges' parameters are thinned."""
        if (name, level) not in self._statistics:
            draws = self._fit.draws
            thinning = 1
            if self._fit.family.parameter_axes.get(name, "item") != "item":
                max_thinning = draws.ranks.draw_count // _MIN_SUMMARIZED_DRAWS
                thinning = min(draws.params[name].size // _SUMMARIZED_VALUES, max_thinning) or 1
            self._statistics[name, level] = draws.summarize_parameter(name, level, thinning)
        return self._statistics[name, level]

    @property
    def _positive_gamma_probability(self) -> float:
        return float(self._fit.draws.compute_positive_probability("gamma"))

    @cached_property
    def _has_bias_finding(self) -> bool:
        """False if γ is fixed at 0, or is unidentified, which a note of the fit then explains."""
        if not np.any(self._fit.params.get("gamma", 0)):
            return False
        return explain_unidentified_bias(self._fit.observations) is None

    def _describe_bias(self, event: str, preference_rate: float) -> Note:
        """Return the finding on bias. `event` is a clause whose frequency is `preference_rate`."""
        effect = f"{event} {format_percent(preference_rate)} of the time, where 50% would be even"
        return self._describe_bias_effect(effect, preference_rate=preference_rate)

    def _describe_bias_effect(self, effect: str, **fields: Any) -> Note:
        """Return the finding on bias. `effect` is a clause that states its size."""
        gamma = self._fit.draws.summarize_parameter("gamma")
        estimate = format_estimate("γ", gamma)
        probability = self.bias_probability
        fields |= {"gamma": gamma["mean"], "bias_probability": probability}
        effect_size = f"{effect} ({estimate})."
        if probability is None:
            return Note(effect_size, code="bias_fixed", **fields)

        if not _is_conclusive(probability):
            code = "bias_inconclusive"
            verdict = "The ballots show no clear lean towards the judges' own, or against them"
        elif probability > 0.5:
            code = "bias_positive"
            verdict = "Taken together, the judges lean towards their own"
        else:
            code = "bias_negative"
            verdict = "Taken together, the judges lean against their own"
        return Note(
            f"{verdict}: the chance that they favor them is {format_percent(probability)}. "
            f"{effect_size}",
            code=code,
            **fields,
        )


def _is_conclusive(probability: float) -> bool:
    return not _CONCLUSIVE_LOW < probability < _CONCLUSIVE_HIGH
