"""Positional rules, which score each item by its ranks on the ballots."""

from dataclasses import replace

import numpy as np

from pyrank._core import rules as core
from pyrank.decision.ranking import Ranking
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import apply_native_rule, build_ranking, validate_profile
from pyrank.summary.note import Note
from pyrank.validation import validate_float


def borda(profile: Profile) -> Ranking:
    """Rank by Borda's rule, which on complete ballots sorts by mean rank.

    An item's score is the fraction of its pairwise comparisons that it wins, over all ballots,
    with a tie as half a win. A ballot on which the item is unseen has no comparisons for it.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Its `scores` are the win fractions.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B", "C"], ["B", "C", "A"]], counts=[60, 40])
    >>> print(pr.rules.borda(profile))
    B > A > C
    """
    return apply_native_rule("borda", profile, include_scores=True)


def median_rank(profile: Profile) -> Ranking:
    """Rank by ascending median rank.

    Items that are tied on a ballot take their midrank. The median is over the judges who ranked
    the item, and a rank among k of the m items is multiplied by (m + 1) / (k + 1).

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Its `scores` are the medians. Items with equal medians are tied.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("median_rank", profile, include_scores=True)


def reciprocal_rank_fusion(profile: Profile, k: float = 60) -> Ranking:
    """Rank by the descending sum of 1 / (`k` + rank) over the ballots that list the item.

    Tied items share the better rank. An item that a ballot omits scores 0 on it, under either
    value of `unranked`. That suits search results, where being listed is itself a vote. It does
    not suit a panel that divides the items among judges, where more reviews give a higher score.

    Parameters
    ----------
    profile : Profile
        The ballots.
    k : float
        The rank offset, at least 0. A larger value gives the first ranks less relative weight.

    Returns
    -------
    Ranking
        Its `scores` are the sums.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`, or `k` is negative.
    """
    validate_profile(profile)
    listed_ranks = np.where(profile.listed, profile.ranks, np.nan)
    rank_offset = validate_float("k", k, 0)
    ranks, scores, _ = core.apply_rank_fusion(rank_offset, listed_ranks, profile.counts)
    ranking = build_ranking(profile, ranks, scores)
    if np.isnan(profile.ranks).any() and np.ptp(profile.n_reviews) > 0:
        note = Note(
            "Rank fusion favors the items that more judges saw, and these were seen unequally.",
            code="unequal_review_counts",
        )
        return replace(ranking, notes=(*ranking.notes, note))
    return ranking
