"""User-defined rules: loading them from a file, and validating their return values."""

import reprlib
import runpy
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from pyrank.arrays import IntArray
from pyrank.decision.rank_alignment import align_ranks
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, format_labels
from pyrank.profile import Profile

type Rule = Callable[[Profile], Ranking | Mapping[Label, float] | ArrayLike]
"""Returns a `Ranking`, a rank for each of the profile's items, or a mapping from item to rank."""

type RuleLike = str | Rule
"""A `Rule`, or the name of a registered one."""


def get_rule_name(rule: str | Callable[..., object]) -> str:
    """Return the display name of a rule. A `functools.partial` has that of its function."""
    if not callable(rule):
        return str(rule)
    function = getattr(rule, "func", rule)
    return str(getattr(function, "__name__", type(rule).__name__))


def load_rule(reference: object, directory: Path = Path()) -> RuleLike:
    """Run the file in a `file.py:function` reference and return the function.

    The file is relative to `directory`. A reference without a file is returned as a rule name.
    """
    file_name, _, function_name = str(reference).rpartition(":")
    if not file_name or file_name.partition(":")[0].lower() == "scoring":
        return str(reference) if file_name else function_name
    path = directory / file_name
    if not path.is_file():
        raise InputError(
            f"there is no file {path}, for {reference!r}",
            code="unreadable_file",
            path=str(path),
            rule=reference,
        )
    rule: Rule | None = runpy.run_path(str(path)).get(function_name)
    if not callable(rule):
        raise InputError(
            f"{path} has no function {function_name!r}",
            code="invalid_value",
            path=str(path),
            rule=reference,
        )
    return rule


def apply(rule: Rule, profile: Profile) -> Ranking:
    """Call a rule and convert its return value to a `Ranking`.

    Parameters
    ----------
    rule : callable
        Takes `profile` and returns a `Ranking`, a rank for each item, or a mapping from item to
        rank.
    profile : Profile
        The ballots.

    Returns
    -------
    Ranking
        Aligned with `profile.items`.

    Raises
    ------
    InputError
        If the return value does not give every item a valid rank.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B", "C"], ["B", "C", "A"]])
    >>> print(pr.rules.apply(lambda profile: profile.ranks.min(axis=0), profile))
    A = B > C
    """
    output = rule(profile)
    rule_name = get_rule_name(rule)
    if not isinstance(output, Ranking):
        return Ranking(profile.items, _validate_rule_output(output, profile, rule_name))
    if output.items == profile.items:
        return replace(output, ranks=_validate_rule_output(output.ranks, profile, rule_name))
    rank_by_item = dict(zip(output.items, output.ranks, strict=True))
    ranks = _validate_rule_output(rank_by_item, profile, rule_name)
    return Ranking(profile.items, ranks, notes=output.notes)


def _validate_rule_output(output: Any, profile: Profile, rule_name: str) -> IntArray:
    """Return `output` as competition ranks that are aligned with `profile.items`."""
    if hasattr(output, "keys"):  # a mapping or a pandas series
        if missing_items := [item for item in profile.items if item not in output]:
            raise InputError(
                f"the rule {rule_name!r} returned no rank for {format_labels(missing_items)}",
                code="invalid_rule_output",
                rule=rule_name,
                items=missing_items,
            )
        output = [output[item] for item in profile.items]
    try:
        return align_ranks(output, profile.items, rule_name)
    except InputError:
        raise InputError(
            f"the rule {rule_name!r} must return a Ranking, or a rank for each of the "
            f"{len(profile.items)} items with 1 as the best (not an order of labels), but it "
            f"returned {reprlib.repr(output)}",
            code="invalid_rule_output",
            rule=rule_name,
        ) from None
