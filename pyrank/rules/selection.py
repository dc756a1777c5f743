"""Resolution of a `rules=` argument against the registered rules."""

from collections.abc import Iterable, Mapping

from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.models.utility.score_scaling import ScoreScaling
from pyrank.profile import Profile
from pyrank.rules import registry, single_winner
from pyrank.rules.custom import Rule, RuleLike, get_rule_name

REGISTERED_RULES: dict[str, Rule] = {
    name: rule for name, rule in vars(registry).items() if not name.startswith("_")
}
"""Every rule that can be selected by name."""

SCORE_RULES = {name: REGISTERED_RULES[name] for name in ("mean_score", "z_score")}
"""The registered rules that require scores, by name."""

RULES = {name: rule for name, rule in REGISTERED_RULES.items() if name not in SCORE_RULES}
"""The registered rules that apply to any profile, by name."""

SHORT_NAMES = {
    "ml": "maximum_likelihood",
    "median": "median_rank",
    "rp": "ranked_pairs",
    "rrf": "reciprocal_rank_fusion",
    "irv": "instant_runoff",
}
"""Abbreviations that are accepted as rule names."""


def list_default_rules(profile: Profile) -> list[str]:
    """Return the names of the rules that `pyrank.compare` applies to `profile` by default."""
    names = [name for name, rule in RULES.items() if rule.__module__ != single_winner.__name__]
    if profile.observations.kind == "scores":
        if ScoreScaling(profile.observations).has_common_unit:
            names.append("mean_score")
        names.append("z_score")
    return names


def select(
    rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike], extra: Iterable[str] = ()
) -> dict[str, RuleLike]:
    """Validate a selection of rules and assign each a display name.

    Parameters
    ----------
    rules : str, callable, iterable or mapping
        Rule names or functions, or a mapping from display names to either. A name may use any
        letter case, hyphens for underscores, or an abbreviation from `SHORT_NAMES`.
        `"scoring:3:2:1"` is `ScoringRule([3, 2, 1])`.
    extra : iterable of str
        Names to accept in addition to those in `RULES` and `SCORE_RULES`.

    Returns
    -------
    dict
        Maps each display name to the canonical name of a registered or `extra` rule, or to a
        user-defined function.

    Raises
    ------
    InputError
        If `rules` is empty, has an unknown name, or has two rules with the same display name.

    Examples
    --------
    >>> select(["Borda", "rp"])
    {'Borda': 'borda', 'rp': 'ranked_pairs'}
    """
    rules_by_name = rules if isinstance(rules, Mapping) else _index_by_name(rules)
    if not rules_by_name:
        raise InputError("rules is empty: name at least one", code="empty_input", parameter="rules")
    valid_names = [*REGISTERED_RULES, *extra]
    return {str(name): _resolve_rule(rule, valid_names) for name, rule in rules_by_name.items()}


def _index_by_name(rules: RuleLike | Iterable[RuleLike]) -> dict[str, RuleLike]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        rules = [rules]
    rules_by_name: dict[str, RuleLike] = {}
    for rule in rules:
        name = get_rule_name(rule)
        if name in rules_by_name:
            raise InputError(
                f"two rules have the same name, {name!r}: pass them as {{name: rule}}",
                code="duplicate_label",
                parameter="rules",
                label=name,
            )
        rules_by_name[name] = rule
    return rules_by_name


def _resolve_rule(rule: RuleLike, valid_names: list[str]) -> RuleLike:
    """Return the canonical name of `rule`, or `rule` itself if it is an unregistered function."""
    if callable(rule):
        return next((name for name, other in REGISTERED_RULES.items() if other is rule), rule)
    normalized_name = str(rule).lower().replace("-", "_")
    if normalized_name.startswith("scoring:"):
        return _parse_scoring_rule(str(rule))
    name = SHORT_NAMES.get(normalized_name, normalized_name)
    if name not in valid_names:
        raise InputError(
            f"there is no rule {rule!r}: choose from "
            f"{format_labels(valid_names, len(valid_names))}, or points such as 'scoring:3:2:1'",
            code="invalid_choice",
            parameter="rules",
            value=rule,
            choices=tuple(valid_names),
        )
    return name


def _parse_scoring_rule(name: str) -> single_winner.ScoringRule:
    try:
        points = [float(value) for value in name.split(":")[1:]]
    except ValueError:
        raise InputError(
            f"the points of {name!r} must be numbers between colons, as in 'scoring:3:2:1'",
            code="invalid_value",
            parameter="rules",
            value=name,
        ) from None
    return single_winner.ScoringRule(points)
