"""The plain values that only the report shows, because they are costly to compute."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pyrank.arrays import FloatArray
from pyrank.labels import Label


class IntervalEstimate(NamedTuple):
    """A posterior mean and its 90% interval."""

    mean: float
    low: float
    high: float


class ParameterDiagnostics(NamedTuple):
    """The estimate and the convergence diagnostics of a scalar parameter."""

    name: str
    estimate: IntervalEstimate
    rhat: float
    ess: float


class InGroupRank(NamedTuple):
    """An in-group item's mean rank among the items of a judge's ballots."""

    item: Label
    ballot_rank: float
    result_rank: float


@dataclass(frozen=True, kw_only=True)
class JudgeDetails:
    """One judge's ballots, compared with the result.

    `distance` is the fraction of the judge's strict preferences that the result reverses, or
    `None` if there are none. `parameters` holds the estimates that these ballots identify.
    """

    label: Label
    group: Label | None
    vote_count: int
    distance: float | None
    in_group_ranks: list[InGroupRank]
    parameters: Mapping[str, IntervalEstimate]


@dataclass(frozen=True, kw_only=True)
class PanelDetails:
    """All ballots, compared with the result. `judges` is empty if there are too many to list."""

    distance: float | None
    judges: list[JudgeDetails]
    parameter_names: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class AlternativeOrder:
    """The order under another loss or rule, compared with the result.

    `differing_ranges` lists the ranges of positions that contain the reversed pairs, as `"2–4"`.
    """

    method: str
    winners: list[Label]
    reversed_pair_count: int
    differing_ranges: list[str]
    has_ties: bool
    is_timed_out: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportDetails:
    """What the report needs besides a `ResultSummary`. Both matrices list the best item first.

    Attributes
    ----------
    panel : PanelDetails or None
        `None` for pairwise comparisons.
    rank_probabilities : ndarray or None
        Items × ranks. `None` above 5,000 items.
    pairwise_probabilities : ndarray or None
        Items × items. `None` above 5,000 items.
    bias_interval : tuple of float or None
        The 90% interval of the rate that the finding on bias states.
    unmeasured_bias_note : str or None
        The reason that bias was not estimated.
    alternative_losses, alternative_rules : list of AlternativeOrder
    parameter_diagnostics : list of ParameterDiagnostics
    provenance : mapping of str to str
        What is needed to reproduce the result, by label.
    """

    panel: PanelDetails | None
    rank_probabilities: FloatArray | None
    pairwise_probabilities: FloatArray | None
    bias_interval: tuple[float, float] | None
    unmeasured_bias_note: str | None
    alternative_losses: list[AlternativeOrder]
    alternative_rules: list[AlternativeOrder]
    parameter_diagnostics: list[ParameterDiagnostics]
    provenance: Mapping[str, str]
