"""The `ModelSummary` of a utility fit to scores."""

import math
from functools import cached_property
from statistics import NormalDist
from typing import override

import numpy as np

from pyrank.models.judge_summary import NO_PREFERENCES_NOTE
from pyrank.models.utility.score_scaling import ScoreScaling
from pyrank.models.utility.summary import UtilitySummary
from pyrank.summary.formatting import format_scores
from pyrank.summary.model_summary import JudgeParameterEstimate, ScoreEffects
from pyrank.summary.note import Note

_SCALE_PARAMETERS = ("offset", "scale", "noise")


class ScoreSummary(UtilitySummary):
    """States every effect in points of the users' scale, if the judges share one."""

    @property
    def negated_columns(self) -> tuple[str, ...]:
        lower_is_better = self._fit.observations.lower_is_better
        assert lower_is_better is not None
        return ("merit",) if self._has_common_unit and lower_is_better.all() else ()

    @property
    def findings(self) -> dict[str, Note]:
        findings = super().findings
        if not self._has_repeated_scores or not findings.get("judges"):
            findings.pop("judges", None)
        return findings

    @property
    def notes(self) -> tuple[Note, ...]:
        if self._has_common_unit:
            text = "Merit is the score that the average judge would give, without their noise."
            if self._has_merit_outside_scores():
                text += (
                    " It can lie outside the scores given: it allows for harsh and lenient "
                    "judges, and for a scale that ends too soon to separate items."
                )
            return (Note(text, code="merit_in_points"),)
        text = (
            "The judges do not share one scale, so merit is in standard units (standard "
            "deviations of a judge's scores), higher is better, and no mean score is shown."
        )
        return (Note(text, code="merit_standardized"),)

    @property
    def bias_interval(self) -> None:
        return None

    @property
    def has_judge_weights(self) -> bool:
        return "noise_spread" in self._fit.params

    @property
    def has_heavy_tails(self) -> bool:
        return True

    @cached_property
    def score_effects(self) -> ScoreEffects | None:
        params = self._fit.params
        is_identified = self._has_repeated_scores and len(self._fit.observations.judges) > 1
        if not (self._has_common_unit and is_identified and "offset" in params):
            return None
        estimates = self.estimate_judge_parameters()
        scale, merit_spread = estimates["scale"], self._compute_merit_spread()
        bonuses = np.full(len(scale.mean), np.mean(params.get("gamma", 0.0)))
        return ScoreEffects(
            merits=np.array(self._summarize_parameter("merit")["mean"]),
            merit_spread=merit_spread,
            typical_noise=self._summarize_parameter("typical_noise")["mean"],
            leniency=estimates["offset"],
            spread=scale._replace(
                mean=merit_spread * scale.mean,
                low=merit_spread * scale.low,
                high=merit_spread * scale.high,
            ),
            noise=estimates["noise"],
            in_group_bonuses=estimates["bias"].mean if "bias" in estimates else bonuses,
            parameter_names=_SCALE_PARAMETERS,
        )

    def estimate_judge_parameters(self, level: float = 0.9) -> dict[str, JudgeParameterEstimate]:
        observations = self._fit.observations
        has_scores = np.bincount(observations.judge_indices, observations.ballot_sizes) > 0
        estimates = {
            name: self._estimate_judge_parameter(name, level)._replace(is_identified=has_scores)
            for name in _SCALE_PARAMETERS
            if name in self._fit.params
        }
        if estimates and self._has_common_unit:
            estimates = self._allow_for_standardization(estimates, level)
        return estimates | super().estimate_judge_parameters(level)

    def _allow_for_standardization(
        self, estimates: dict[str, JudgeParameterEstimate], level: float
    ) -> dict[str, JudgeParameterEstimate]:
        """Widen each interval to its sampling error, if each judge's scores were standardized.

        The draws treat the mean and the standard deviation of a judge's scores as known.
        """
        scaling = ScoreScaling(self._fit.observations)
        if np.ptp(scaling.locations) == 0 or level == 1:
            return estimates
        score_counts = np.bincount(scaling.judge_indices, minlength=len(scaling.locations))
        errors = estimates["noise"].mean / np.sqrt(np.maximum(score_counts, 1))
        min_radii = NormalDist().inv_cdf((1 + level) / 2) * errors
        radii = {
            "offset": min_radii,
            "scale": min_radii / self._compute_merit_spread(),
            "noise": min_radii / math.sqrt(2),
        }
        widened = {
            name: estimate._replace(
                low=np.minimum(estimate.low, estimate.mean - radii[name]),
                high=np.maximum(estimate.high, estimate.mean + radii[name]),
            )
            for name, estimate in estimates.items()
        }
        return widened | {"noise": widened["noise"]._replace(low=widened["noise"].low.clip(0))}

    @cached_property
    def _has_repeated_scores(self) -> bool:
        """Whether some item has two scores. Otherwise only the prior separates merit from noise."""
        return bool((self._fit.observations.item_vote_counts > 1).any())

    @override
    def _describe_agreement(self) -> Note:
        if np.ptp(self._fit.observations.combined.values) == 0:
            return NO_PREFERENCES_NOTE
        if len(self._fit.observations.items) == 1:
            return Note("There is only one item, so there is no order.", code="single_item")
        if not self._has_repeated_scores:
            text = (
                "No item has two scores, so the judges' agreement cannot be measured, and the "
                "chances and ranges rest on the prior."
            )
            return Note(text, code="unidentified_noise")
        spread = self._compute_merit_spread()
        noise = self._summarize_parameter("typical_noise")["mean"]
        return Note(
            f"The merits have a standard deviation of {self._format_points(spread)}, and a "
            f"typical judge's score is off by about {self._format_points(noise)}.",
            code="score_scale",
            merit_spread=spread,
            typical_noise=noise,
        )

    def _has_merit_outside_scores(self) -> bool:
        """Return whether a mean merit is outside the range of the scores, as after censoring."""
        scores = self._fit.observations.combined.values
        sign = -1 if self.negated_columns else 1
        merits = sign * np.array(self._summarize_parameter("merit")["mean"])
        is_outside = merits.min() < scores.min() or merits.max() > scores.max()
        return bool(np.ptp(scores) > 0 and is_outside)

    def _compute_merit_spread(self) -> float:
        """Return that of these items, since `sigma` is mostly the prior where they are few."""
        means = self._summarize_parameter("merit")["mean"]
        return float(np.sqrt(np.var(means) + self._compute_merit_variance()))

    def _compute_merit_variance(self) -> float:
        """Return the mean posterior variance of a merit about the mean of all merits."""
        level_variance = self._fit.params["merit"].mean(axis=2).var()
        variance = np.mean(np.square(self._summarize_parameter("merit")["sd"]))
        return max(float(variance - level_variance), 0.0)

    @override
    def _describe_shared_bias(self) -> Note:
        gamma = self._summarize_parameter("gamma")["mean"]
        return self._describe_bias_effect(
            f"A judge scores an item of their own group {self._format_points(abs(gamma))} "
            f"{'better' if gamma > 0 else 'worse'} than one of equal merit"
        )

    @override
    def _describe_judges(self, estimates: dict[str, JudgeParameterEstimate]) -> Note:
        """Put the judges' leniency before any other effects. The text is empty without either."""
        note = super()._describe_judges(estimates)
        offset = estimates.get("offset")
        if offset is None or not self._has_common_unit or len(offset.mean) < 2:
            return note
        lenient_judges = self._select_judges(offset.is_identified & (offset.low > 0))
        harsh_judges = self._select_judges(offset.is_identified & (offset.high < 0))
        text = "No judge is clearly more lenient or harsher than the average."
        if lenient_judges or harsh_judges:
            low, high = offset.mean.min(), offset.mean.max()
            text = (
                "The order allows for lenient and harsh judges: the most lenient scores "
                f"{self._format_points(high - low)} better than the harshest."
            )
        fields = {"lenient_judges": lenient_judges, "harsh_judges": harsh_judges, **note.fields}
        return Note(f"{text} {note}".strip(), code=note.code, **fields)

    def _format_points(self, value: float) -> str:
        unit = "points" if self._has_common_unit else "standard units"
        return f"{format_scores([value])[0]} {unit}"
