"""The part of a `ModelSummary` on the ballots and the judges, which all families share."""

from typing import Any

import numpy as np

from pyrank.arrays import BoolArray
from pyrank.labels import Label, argsort_labels, format_labels
from pyrank.models.base import FittedModel
from pyrank.models.bias_identifiability import (
    explain_unidentified_bias,
    find_bias_informative_ballots,
)
from pyrank.models.bias_summary import BiasSummary
from pyrank.summary.model_summary import JudgeParameterEstimate, ScoreEffects
from pyrank.summary.note import Note

NO_PREFERENCES_NOTE = Note(
    "No ballot puts one item ahead of another, so any order is as likely as the next.",
    code="no_preferences",
)

UNIDENTIFIED_AGREEMENT_NOTE = Note(
    "No preference is confirmed or contradicted by another, so the judges' agreement cannot be "
    "measured, and the chances and ranges rest on the prior.",
    code="unidentified_noise",
)

_LOW_RELIABILITY = 0.5  # relative to the mean


class JudgeSummary(BiasSummary):
    """Adds the columns, estimates and findings that describe ballots and judges."""

    def __init__(self, fit: FittedModel, has_common_unit: bool) -> None:
        super().__init__(fit)
        self._has_common_unit = has_common_unit

    @property
    def item_columns(self) -> dict[str, Any]:
        observations = self._fit.observations
        columns: dict[str, Any] = {}
        if self._has_common_unit and (mean_scores := observations.mean_scores) is not None:
            columns["mean_score"] = [None if np.isnan(score) else score for score in mean_scores]
        if observations.kind == "scores" or not observations.is_complete:
            columns["reviews"] = observations.item_vote_counts
        return columns

    @property
    def negated_columns(self) -> tuple[str, ...]:
        return ()

    @property
    def notes(self) -> tuple[Note, ...]:
        observations = self._fit.observations
        notes = []
        if observations.kind == "scores":
            text = "Only each judge's order is used, not the size of their scores."
            notes.append(Note(text, code="scores_used_as_ranks"))
        uninformative_indices = observations.judge_indices[~observations.ballot_has_order]
        if judges := [observations.judges[index] for index in uninformative_indices]:
            text = (
                "These ballots put no item ahead of another, so add nothing: "
                f"{format_labels(judges)}."
            )
            notes.append(Note(text, code="uninformative_ballots", judges=judges))
        return tuple(notes)

    @property
    def unmeasured_bias_note(self) -> Note | None:
        if reason := explain_unidentified_bias(self._fit.observations):
            return Note(f"Not measurable: {reason}.", code="unidentified_bias", reason=reason)
        draws = np.ravel(self._fit.params.get("gamma", 0.0))
        if np.ptp(draws) > 0:
            return None
        gamma = float(draws[0])
        return Note(f"Not measured: γ was fixed at {gamma:g}.", code="bias_fixed", gamma=gamma)

    @property
    def has_judge_weights(self) -> bool:
        return "reliability" in self._fit.params

    @property
    def has_heavy_tails(self) -> bool:
        return False

    @property
    def score_effects(self) -> ScoreEffects | None:
        return None

    def estimate_judge_parameters(self, level: float = 0.9) -> dict[str, JudgeParameterEstimate]:
        estimates = {}
        if "reliability" in self._fit.params:
            estimates["reliability"] = self._estimate_judge_parameter("reliability", level)
        if "bias" in self._fit.params:
            estimates["bias"] = self._estimate_judge_bias(level)
        return estimates

    @property
    def _is_agreement_identified(self) -> bool:
        """Whether the votes have more comparisons than it takes to link their items once."""
        observations = self._fit.observations
        sizes = observations.combined.ballot_sizes + observations.implicit_last_counts
        comparison_count = observations.counts.astype(float) @ np.maximum(sizes - 1, 0)
        link_count = sum(len(items) - 1 for items in observations.connectivity.components)
        return bool(comparison_count > link_count)

    def _estimate_judge_parameter(self, name: str, level: float) -> JudgeParameterEstimate:
        statistics = self._summarize_parameter(name, level)
        mean = np.array(statistics["mean"])
        low, high = np.transpose(statistics["interval"])
        return JudgeParameterEstimate(mean, low, high, is_identified=np.ones(len(mean), bool))

    def _estimate_judge_bias(self, level: float) -> JudgeParameterEstimate:
        observations = self._fit.observations
        estimate = self._estimate_judge_parameter("bias", level)
        informative_ballot_counts = np.bincount(
            observations.judge_indices + 1, find_bias_informative_ballots(observations)
        )[1:]
        return estimate._replace(is_identified=informative_ballot_counts > 0)

    def _describe_judges(self, estimates: dict[str, JudgeParameterEstimate]) -> Note:
        sentences = []
        fields: dict[str, Any] = {}
        if reliability := estimates.get("reliability"):
            unreliable_judges = self._select_judges(reliability.high < _LOW_RELIABILITY)
            fields["unreliable_judges"] = unreliable_judges
            sentences.append(
                f"Each judge is weighed by their reliability, from {reliability.mean.min():.2f} to "
                f"{reliability.mean.max():.2f} where 1 is average."
            )
            if unreliable_judges:
                sentences.append(
                    f"These clearly count for under half: {format_labels(unreliable_judges)}."
                )
        if bias := estimates.get("bias"):
            positive_judges = self._select_judges(bias.is_identified & (bias.low > 0))
            negative_judges = self._select_judges(bias.is_identified & (bias.high < 0))
            fields["positive_bias_judges"] = positive_judges
            fields["negative_bias_judges"] = negative_judges
            for direction, judges in ("towards", positive_judges), ("against", negative_judges):
                if judges:
                    sentences.append(
                        f"By their 90% intervals, these judges lean {direction} their own: "
                        f"{format_labels(judges)}."
                    )
            if not positive_judges and not negative_judges:
                sentences.append("No judge's own bias is clearly other than zero.")
        return Note(" ".join(sentences), code="judge_effects", **fields)

    def _select_judges(self, mask: BoolArray) -> list[Label]:
        """Return the labels of the judges in `mask`, sorted."""
        judges = [self._fit.observations.judges[index] for index in np.flatnonzero(mask)]
        return [judges[index] for index in argsort_labels(judges)]
