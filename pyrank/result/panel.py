"""Compares each judge's ballots with a result."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pyrank._core.ballots import count_pairwise_wins
from pyrank.arrays import IntArray, compute_competition_ranks
from pyrank.data.ballot_ranks import (
    RankedEntries,
    build_rank_matrix,
    find_ranked_items,
    iterate_judge_chunks,
)
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.labels import Label
from pyrank.profile import Profile
from pyrank.result.judge_names import JudgeNames
from pyrank.summary.model_summary import JudgeParameterEstimate, ModelSummary
from pyrank.summary.report_details import InGroupRank, IntervalEstimate, JudgeDetails, PanelDetails

_MAX_LISTED_JUDGES = 300


def compute_panel_details(
    profile: Profile, ranking: Ranking, model_summary: ModelSummary, names: JudgeNames
) -> PanelDetails:
    """Compare the ballots with `ranking`. The judges are sorted by name, never by distance."""
    estimates = model_summary.estimate_judge_parameters()
    if (effects := model_summary.score_effects) is not None:  # The explanation shows these.
        estimates = {
            name: estimate
            for name, estimate in estimates.items()
            if name not in effects.parameter_names
        }
    judges = []
    if len(names.names) <= _MAX_LISTED_JUDGES:
        judges = [
            _compute_judge_details(profile, ranking, estimates, index, names.names[index])
            for index in names.order
        ]
    if names.is_anonymous:  # A group would identify its judge.
        judges = [replace(judge, group=None, in_group_ranks=[]) for judge in judges]
    return PanelDetails(
        distance=_compute_reversed_fraction(profile.observations, ranking.ranks),
        judges=judges,
        parameter_names=tuple(estimates),
    )


def _compute_judge_details(
    profile: Profile,
    ranking: Ranking,
    estimates: Mapping[str, JudgeParameterEstimate],
    judge_index: int,
    label: Label,
) -> JudgeDetails:
    """Compare one judge with `ranking`, which is restricted to the items of each ballot."""
    observations = profile.observations
    ballot_indices = np.flatnonzero(observations.judge_indices == judge_index)
    ballots = observations.select_ballots(ballot_indices)
    entries = RankedEntries.from_observations(ballots)
    item_indices = np.unique(entries.item_indices)
    ballot_ranks = build_rank_matrix(ballots, item_indices)
    result_ranks = ranking.ranks[item_indices]
    restricted_ranks = compute_competition_ranks(
        np.where(np.isnan(ballot_ranks), np.nan, result_ranks)
    )
    is_in_group = np.isin(item_indices, entries.item_indices[entries.is_in_group])
    in_group_ranks = [
        InGroupRank(
            item=profile.items[item_indices[column]],
            ballot_rank=float(np.nanmean(ballot_ranks[:, column])),
            result_rank=float(np.nanmean(restricted_ranks[:, column])),
        )
        for column in np.argsort(result_ranks)
        if is_in_group[column]
    ]
    parameters = {
        name: IntervalEstimate(
            mean=float(estimate.mean[judge_index]),
            low=float(estimate.low[judge_index]),
            high=float(estimate.high[judge_index]),
        )
        for name, estimate in estimates.items()
        if estimate.is_identified[judge_index]
    }
    return JudgeDetails(
        label=label,
        group=observations.judge_groups[judge_index] if observations.judge_groups else None,
        vote_count=ballots.vote_count,
        distance=_compute_reversed_fraction(ballots, ranking.ranks),
        in_group_ranks=in_group_ranks,
        parameters=parameters,
    )


def _compute_reversed_fraction(observations: Observations, ranks: IntArray) -> float | None:
    """Return the fraction of the strict preferences that `ranks` reverses, if there are any."""
    reversed_count = preference_count = 0.0
    for _, chunk in iterate_judge_chunks(observations, len(ranks)):
        items = find_ranked_items(chunk)
        wins = count_pairwise_wins(build_rank_matrix(chunk, items), chunk.counts.astype(float))
        reversed_count += wins.sum(where=ranks[items, None] > ranks[items])
        preference_count += wins.sum()
    return float(reversed_count / preference_count) if preference_count else None
