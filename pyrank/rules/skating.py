"""The International Skating Union's two rules for ordinals."""

from pyrank.decision.ranking import Ranking
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import apply_native_rule


def isu94(profile: Profile) -> Ranking:
    """Rank by the majority rule that was in force at the 1994 Olympics.

    Items are sorted by the best rank that a majority of their ordinals reach, then by the size of
    that majority, then by the sum of its ordinals, then by the sum of all ordinals. Items that are
    tied on a ballot share the better ordinal (1, 1, 3).

    On incomplete ballots, the majority is among the judges who ranked the item, sizes and sums
    become fractions and means, and ordinals are rescaled as in `median_rank`.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Items that are equal on all four keys are tied.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("isu94", profile)


def isu98(profile: Profile) -> Ranking:
    """Rank by the one-by-one rule that was adopted in 1998.

    Items are sorted by the number of pairs that they win, then by the total of judges in their
    favor. A judge who ties a pair is in favor of both items. A pair with a margin of 0 is a win
    for both, an interpretation that no official source confirms.

    On incomplete ballots, both totals become fractions of the observed comparisons.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Items that are equal on both keys are tied.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("isu98", profile)
