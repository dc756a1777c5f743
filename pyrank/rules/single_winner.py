"""Rules that are defined to elect one winner. Each also orders the other items."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pyrank._core import rules as core
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import apply_native_rule, build_ranking, validate_profile
from pyrank.validation import validate_choice, validate_float

type EliminationTies = Literal["parallel", "simultaneous"]

_MAX_POINTS = 1e12


@dataclass(frozen=True, init=False)
class ScoringRule:
    """A positional scoring rule. Call it with a `Profile`, or name it as `"scoring:3:2:1"`.

    Tied items share the mean of the points that they span. If items are unseen, each item's points
    are scaled by those that it would expect from random ballots on the same items.

    Parameters
    ----------
    points : iterable of float
        The points for the first rank, the second, and so on. Later ranks score 0.

    Raises
    ------
    InputError
        If `points` is empty or has a value that is not a finite number.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B", "C"], ["C", "B", "A"]], counts=[3, 2])
    >>> pr.rules.ScoringRule([1, 1])(profile).scores.tolist()
    [3.0, 5.0, 2.0]
    """

    points: tuple[float, ...]

    def __init__(self, points: Iterable[float]) -> None:
        is_sequence = isinstance(points, Iterable) and not isinstance(points, str)
        values = tuple(
            validate_float("each of points", value, -_MAX_POINTS, _MAX_POINTS)
            for value in (points if is_sequence else ())
        )
        if not values:
            raise InputError(
                f"points must be a list of at least one number, not {points!r}",
                code="invalid_value",
                parameter="points",
            )
        object.__setattr__(self, "points", values)

    @property
    def __name__(self) -> str:
        return ":".join(["scoring", *(repr(value).removesuffix(".0") for value in self.points)])

    def __call__(self, profile: Profile) -> Ranking:
        validate_profile(profile)
        ranks, scores, _ = core.apply_scoring_rule(self.points, profile.ranks, profile.counts)
        return build_ranking(profile, ranks, scores)


def plurality(profile: Profile) -> Ranking:
    """Rank by the number of first ranks. This is `ScoringRule([1])`.

    Parameters
    ----------
    profile : Profile
        The ballots. One that ties several items first splits its vote among them.

    Returns
    -------
    Ranking
        Its `scores` are the numbers of votes.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders(map(list, ["ABC", "BCA", "CBA"]), counts=[4, 3, 2])
    >>> print(pr.rules.plurality(profile))
    A > B > C
    """
    return apply_native_rule("plurality", profile, include_scores=True)


def plurality_with_runoff(profile: Profile) -> Ranking:
    """Elect whichever of the two plurality leaders a majority prefers.

    If ties allow several pairs, every item that wins some pair is ranked first.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        The winner, the runner-up, and then the other items by plurality.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("plurality_with_runoff", profile)


def instant_runoff(profile: Profile, ties: EliminationTies = "parallel") -> Ranking:
    """Repeatedly eliminate the item that is first on the fewest ballots, among those that remain.

    Parameters
    ----------
    profile : Profile
        The ballots. One that orders no two remaining items abstains.
    ties : {"parallel", "simultaneous"}
        If several items are last in a round, `"parallel"` tries eliminating each and gives every
        item its best outcome, so all possible winners are first. `"simultaneous"` eliminates all.

    Returns
    -------
    Ranking
        The reverse of the order of elimination. Items without a vote leave together.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`, or `ties` is invalid.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders(map(list, ["ABC", "BCA", "CBA"]), counts=[4, 3, 2])
    >>> print(pr.rules.instant_runoff(profile))
    B > A > C
    """
    return _apply_elimination_rule("instant_runoff", profile, ties)


def baldwin(profile: Profile, ties: EliminationTies = "parallel") -> Ranking:
    """Repeatedly eliminate the item with the lowest Borda score among those that remain.

    Parameters
    ----------
    profile : Profile
        The ballots.
    ties : {"parallel", "simultaneous"}
        As in `instant_runoff`.

    Returns
    -------
    Ranking
        The reverse of the order of elimination.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`, or `ties` is invalid.
    """
    return _apply_elimination_rule("baldwin", profile, ties)


def nanson(profile: Profile) -> Ranking:
    """Repeatedly eliminate all items whose Borda score is strictly below the remaining ones' mean.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        The reverse of the order of elimination, and within a round by score.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("nanson", profile)


def minimax(profile: Profile) -> Ranking:
    """Rank by each item's largest margin of defeat, smallest first.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Its `scores` are those margins, with 0 for an unbeaten item.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("minimax", profile, include_scores=True)


def black(profile: Profile) -> Ranking:
    """Elect the Condorcet winner if there is one, and otherwise Borda's.

    Parameters
    ----------
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        The other items follow in Borda's order.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`.
    """
    return apply_native_rule("black", profile)


def _apply_elimination_rule(name: str, profile: Profile, ties: EliminationTies) -> Ranking:
    validate_choice("ties", ties, EliminationTies)
    return apply_native_rule(f"{name}_simultaneous" if ties == "simultaneous" else name, profile)
