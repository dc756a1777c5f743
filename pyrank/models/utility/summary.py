"""The `ModelSummary` of a utility fit to orders or pairs."""

from typing import Any

import numpy as np

from pyrank.data.fields import TIE
from pyrank.models.judge_summary import (
    NO_PREFERENCES_NOTE,
    UNIDENTIFIED_AGREEMENT_NOTE,
    JudgeSummary,
)
from pyrank.models.utility.estimates import compute_win_probabilities
from pyrank.summary.formatting import format_estimate, format_percent
from pyrank.summary.note import Note
from pyrank.summary.parameter_labels import FIRST_SIDE_EFFECT

# The agreement finding averages over a subsample: the first draws, and evenly spaced quantiles.
_AGREEMENT_DRAWS_PER_CHAIN = 50
_MAX_AGREEMENT_ITEMS = 100


class UtilitySummary(JudgeSummary):
    """The summary of a fit to orders or pairs, whose merits are log-odds. See `ModelSummary`."""

    @property
    def item_columns(self) -> dict[str, Any]:
        statistics = self._summarize_parameter("merit")
        low, high = np.transpose(statistics["interval"])
        columns = {
            "merit": np.array(statistics["mean"]),
            "merit_sd": np.array(statistics["sd"]),
            "merit_low": low,
            "merit_high": high,
        }
        if self._fit.observations.kind == "pairs":
            return columns | {"played": self._fit.observations.item_vote_counts}
        return columns | super().item_columns

    @property
    def findings(self) -> dict[str, Note]:
        findings = {"agreement": self._describe_agreement()}
        if self._has_bias_finding:
            findings["bias"] = self._describe_shared_bias()
        if "effects" in self._fit.params:
            findings["effects"] = self._describe_effects()
        if estimates := self.estimate_judge_parameters():
            findings["judges"] = self._describe_judges(estimates)
        return findings

    @property
    def notes(self) -> tuple[Note, ...]:
        observations = self._fit.observations
        if observations.kind != "pairs":
            return super().notes
        if (observations.values == TIE).any():
            return (Note("A draw counts as half a win for each side.", code="ties_split"),)
        return ()

    @property
    def bias_interval(self) -> tuple[float, float] | None:
        if self.bias_probability is None:
            return None
        low, high = compute_win_probabilities(
            np.array(self._summarize_parameter("gamma")["interval"])
        )
        return float(low), float(high)

    @property
    def unmeasured_bias_note(self) -> Note | None:
        return None if self._fit.observations.kind == "pairs" else super().unmeasured_bias_note

    def _describe_effects(self) -> Note:
        statistics = self._summarize_parameter("effects")
        names = self._fit.axis_labels["effect"]
        sentences = []
        for name, mean, interval in zip(
            names, statistics["mean"], statistics["interval"], strict=True
        ):
            if name == FIRST_SIDE_EFFECT:
                rate, low, high = map(
                    format_percent, compute_win_probabilities(np.r_[mean, interval])
                )
                sentences.append(
                    f"Between equals, the first or home side wins {rate} of the time (90% range: "
                    f"{low} to {high})."
                )
            else:
                sentences.append(
                    f"Each unit of {name!r} adds {mean:.3g} to the apparent merit (90% range: "
                    f"{interval[0]:.3g} to {interval[1]:.3g})."
                )
        sentences.append(f"The order is corrected for {'these' if len(names) > 1 else 'this'}.")
        return Note(" ".join(sentences), code="effects", effects=list(names))

    def _describe_shared_bias(self) -> Note:
        return self._describe_bias(
            "A judge picks an item of their own group over one of equal merit",
            float(compute_win_probabilities(self._fit.params["gamma"]).mean()),
        )

    def _describe_agreement(self) -> Note:
        observations = self._fit.observations
        if observations.kind != "pairs" and not observations.ballot_has_order.any():
            return NO_PREFERENCES_NOTE
        if not self._is_agreement_identified:
            return UNIDENTIFIED_AGREEMENT_NOTE
        item_count = len(self._fit.items)
        draws = self._fit.params["merit"][:, :_AGREEMENT_DRAWS_PER_CHAIN]
        sorted_utilities = np.sort(draws, axis=2).reshape(-1, item_count)
        quantiles = sorted_utilities[:, :: item_count // _MAX_AGREEMENT_ITEMS + 1]
        worse_indices, better_indices = np.triu_indices(quantiles.shape[1], 1)
        differences = quantiles[:, better_indices] - quantiles[:, worse_indices]
        win_rate = float(compute_win_probabilities(differences).mean())
        sigma = self._fit.draws.summarize_parameter("sigma")
        return Note(
            f"Of two items taken at random, the better wins {format_percent(win_rate)} of the time "
            f"({format_estimate('σ', sigma)}). Merits are in log-odds: a lead of 1 wins 73% of the "
            "time.",
            code="utility_scale",
            win_rate=win_rate,
            sigma=sigma["mean"],
        )
