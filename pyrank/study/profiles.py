"""Converts the core's simulated ballots to a `Profile`."""

import numpy as np

from pyrank.arrays import FloatArray, compute_competition_ranks
from pyrank.data.observations import Observations
from pyrank.profile import Profile


def build_profile(ranks: FloatArray, scores: FloatArray, has_groups: bool) -> Profile:
    """Return the ballots that have an item. With `has_groups`, judge j is in item j mod m's group.

    In `ranks`, NaN is an unseen item and infinity is one that a top-k list omits. `scores` is empty
    unless the ballots have scores.
    """
    item_count = ranks.shape[1]
    judges = np.flatnonzero(np.isfinite(ranks).any(axis=1))
    if len(judges) == 0:
        ranks, scores, judges = np.ones((1, item_count)), np.empty(0), np.zeros(1, int)
    ranks = ranks[judges]
    judge_groups = tuple((judges % item_count).tolist()) if has_groups else None
    item_groups = tuple(range(item_count)) if has_groups else None
    if scores.size:
        return Profile.from_scores(scores[judges])
    is_omitted = np.isinf(ranks)
    if is_omitted.any():
        if not np.isnan(ranks).any():
            return Profile.from_ranks(
                np.where(is_omitted, np.nan, ranks),
                judge_groups=judge_groups,
                item_groups=item_groups,
                unranked="last",
            )
        ranks = compute_competition_ranks(ranks)
    return Profile(Observations.from_rank_matrix(ranks, judge_groups, item_groups))
