"""What a model family reports about one fit, in terms that are common to all families."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.summary.note import Note


class JudgeParameterEstimate(NamedTuple):
    """The posterior mean and interval of a per-judge parameter, aligned with the distinct judges.

    `is_identified` is false for a judge whose ballots carry no information on the parameter.
    """

    mean: FloatArray
    low: FloatArray
    high: FloatArray
    is_identified: BoolArray

    def to_columns(self, name: str) -> dict[str, Any]:
        """Return the columns `name`, `name_low` and `name_high`, with `None` if unidentified."""
        values_by_suffix = {"": self.mean, "_low": self.low, "_high": self.high}
        return {
            name + suffix: np.where(self.is_identified, values, np.array(None))
            for suffix, values in values_by_suffix.items()
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreEffects:
    """The estimates of a fit in which a judge's score is linear in an item's merit, plus noise.

    All are in points of the users' scale, and oriented so that higher is better.

    Attributes
    ----------
    merits : ndarray
        Per item: the score that the average judge would give.
    merit_spread, typical_noise : float
        The standard deviations of the merits, and of a typical judge's error.
    leniency, spread, noise : JudgeParameterEstimate
        See `JudgeExplanation`. A judge's `spread` is `merit_spread` times their scale.
    in_group_bonuses : ndarray
        Per judge: what they add for an item of their own group.
    parameter_names : tuple of str
        The per-judge parameters of the model that these estimates restate.
    """

    merits: FloatArray
    merit_spread: float
    typical_noise: float
    leniency: JudgeParameterEstimate
    spread: JudgeParameterEstimate
    noise: JudgeParameterEstimate
    in_group_bonuses: FloatArray
    parameter_names: tuple[str, ...]


class ModelSummary(Protocol):
    """The family-specific part of a result.

    Some members require a simulation or a regression, so each is computed on first use.
    """

    @property
    def item_columns(self) -> Mapping[str, Any]:
        """Additional columns of the result's table, by name. Each is aligned with the items."""

    @property
    def negated_columns(self) -> tuple[str, ...]:
        """The item columns that are negated for display, because the users' lower is better."""

    @property
    def parameter_statistics(self) -> dict[str, dict[str, Any]]:
        """Each parameter's `mean`, `sd` and 90% `interval`, and `p_positive` for in-group bias."""

    @property
    def findings(self) -> dict[str, Note]:
        """Sentences on `agreement`, `bias` and `judges`. A topic that does not apply is absent."""

    @property
    def notes(self) -> tuple[Note, ...]:
        """Remarks on how the model uses the observations."""

    @property
    def bias_probability(self) -> float | None:
        """The probability that the judges favor in-group items, or `None` if not estimated."""

    @property
    def bias_interval(self) -> tuple[float, float] | None:
        """The 90% interval of the preference rate that the `bias` finding states, if available."""

    @property
    def unmeasured_bias_note(self) -> Note | None:
        """The reason that in-group bias was not estimated, for the report's section on bias."""

    @property
    def has_judge_weights(self) -> bool:
        """Whether the fit weights each judge by an estimated reliability."""

    @property
    def has_heavy_tails(self) -> bool:
        """Whether the noise allows for outliers, so that clean data vary less than replicates."""

    @property
    def score_effects(self) -> ScoreEffects | None:
        """The judges' use of a common scale, or `None` if the fit does not estimate it."""

    def estimate_judge_parameters(self, level: float = 0.9) -> dict[str, JudgeParameterEstimate]:
        """Return the per-judge parameters by name, with equal-tailed intervals at `level`."""
