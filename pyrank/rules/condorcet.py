"""Condorcet rules, which depend only on the pairwise margins.

The margin of a pair is the number of judges who prefer one item minus the number who prefer the
other. A ballot that ties the pair, or lacks either item, contributes 0. For `Comparisons` it is
the difference of the weighted wins, with no correction for the first side's advantage.
"""

from pyrank.decision.ranking import Ranking
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import apply_pairwise_rule


def copeland(profile: Profile | Comparisons) -> Ranking:
    """Rank by Copeland score: the number of pairwise majorities won minus the number lost.

    A pair with a margin of 0, including one that no judge compared, scores 0.

    Parameters
    ----------
    profile : Profile or Comparisons
        The ballots, or head-to-head results.

    Returns
    -------
    Ranking
        Its `scores` are the Copeland scores.

    Raises
    ------
    InputError
        If `profile` is of another type, or has covariates.
    """
    return apply_pairwise_rule("copeland", profile, include_scores=True)


def schulze(profile: Profile | Comparisons) -> Ranking:
    """Rank by Schulze's rule: s beats t if the strongest path from s to t is the stronger one.

    The strength of a path of majorities is its minimum margin. Each margin is counted among the
    judges who ranked both items.

    Parameters
    ----------
    profile : Profile or Comparisons
        The ballots, or head-to-head results.

    Returns
    -------
    Ranking
        The unbeaten items share the first rank, the items that only they beat share the next, and
        so on.

    Raises
    ------
    InputError
        If `profile` is of another type, or has covariates.
    """
    return apply_pairwise_rule("schulze", profile)


def ranked_pairs(profile: Profile | Comparisons) -> Ranking:
    """Rank by Tideman's rule: accept majorities by descending margin, unless they close a cycle.

    Each margin is counted among the judges who ranked both items. Equal margins are processed
    together, and those that jointly close a cycle are all rejected, so no tie-break is needed.

    Parameters
    ----------
    profile : Profile or Comparisons
        The ballots, or head-to-head results.

    Returns
    -------
    Ranking
        The unbeaten items share the first rank, the items that only they beat share the next, and
        so on.

    Raises
    ------
    InputError
        If `profile` is of another type, or has covariates.
    """
    return apply_pairwise_rule("ranked_pairs", profile)
