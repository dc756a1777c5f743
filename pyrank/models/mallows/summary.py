"""The `ModelSummary` of a Mallows fit."""

from functools import cached_property, lru_cache

import numpy as np

from pyrank._core import mallows as core
from pyrank.models.judge_summary import (
    NO_PREFERENCES_NOTE,
    UNIDENTIFIED_AGREEMENT_NOTE,
    JudgeSummary,
)
from pyrank.summary.formatting import format_estimate, format_percent
from pyrank.summary.note import Note

_DISTANT_GAP = 3  # The rank difference that the agreement finding reports besides 1.

# Each call runs a simulation.
_estimate_precedence_probabilities = lru_cache(core.estimate_precedence_probabilities)


class MallowsSummary(JudgeSummary):
    """See `ModelSummary`."""

    @property
    def findings(self) -> dict[str, Note]:
        findings = {"agreement": self._describe_agreement()}
        if self._has_bias_finding:
            findings["bias"] = self._describe_bias(
                "A judge puts an item of their own group ahead of its neighbor",
                self._estimate_preference_rate(float(self._fit.params["gamma"].mean())),
            )
        if estimates := self.estimate_judge_parameters():
            findings["judges"] = self._describe_judges(estimates)
        return findings

    @property
    def bias_interval(self) -> tuple[float, float] | None:
        if self.bias_probability is None:
            return None
        low, high = self._fit.draws.summarize_parameter("gamma")["interval"]
        return self._estimate_preference_rate(low), self._estimate_preference_rate(high)

    @cached_property
    def _mean_ballot_size(self) -> int:
        observations = self._fit.observations
        ballot_sizes = (observations.rank_matrix > 0).sum(axis=1)
        return round(np.average(ballot_sizes, weights=observations.counts))

    def _estimate_preference_rate(self, gamma: float) -> float:
        """Return Pr(an in-group item is ranked ahead of a true neighbor), averaged over both."""
        params = self._fit.params
        parameters = float(params["alpha"].mean()), float(params["beta"].mean()), gamma
        ballot_size = max(self._mean_ballot_size, 3)
        return float(_estimate_precedence_probabilities(parameters, ballot_size, (-1, 1)).mean())

    def _describe_agreement(self) -> Note:
        if not self._fit.observations.ballot_has_order.any():
            return NO_PREFERENCES_NOTE
        if not self._is_agreement_identified:
            return UNIDENTIFIED_AGREEMENT_NOTE
        alpha = self._fit.draws.summarize_parameter("alpha")
        beta = self._fit.draws.summarize_parameter("beta")
        ballot_size = max(self._mean_ballot_size, 2)
        adjacent_rate, distant_rate = _estimate_precedence_probabilities(
            (alpha["mean"], beta["mean"], 0.0), ballot_size, (1, _DISTANT_GAP)
        )
        fields = {"adjacent_agreement_rate": float(adjacent_rate)}
        text = (
            "A judge puts two neighbors in this order the right way round "
            f"{format_percent(adjacent_rate)} of the time"
        )
        if ballot_size > 2 * _DISTANT_GAP:
            fields["distant_agreement_rate"] = float(distant_rate)
            text += (
                f", and two items {_DISTANT_GAP} places apart {format_percent(distant_rate)} of "
                "the time"
            )
        text += f" ({format_estimate('α', alpha)}, {format_estimate('β', beta)})."
        return Note(text, code="agreement", alpha=alpha["mean"], beta=beta["mean"], **fields)
