"""Comparison of aggregation rules with the order of minimum expected loss, on one profile."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pyrank.arrays import IntArray, Seed
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.models.config import AUTO
from pyrank.posterior import Posterior
from pyrank.profile import Profile
from pyrank.rules import Optimum, Rule, RuleLike, apply, kemeny, maximum_likelihood, select
from pyrank.rules.selection import REGISTERED_RULES, list_default_rules
from pyrank.rules.tie_breaking import select_minimum_risk_optimum
from pyrank.summary.note import Note
from pyrank.table import Table
from pyrank.validation import validate_float, validate_type
lazy from pyrank.fitting import fit as fit_posterior

DEFAULT_COMPARISON_TIMEOUT = 10
OPTIMAL_ROW_NAME = "optimal"
_RESERVED_NAMES = (OPTIMAL_ROW_NAME, "item")  # the other columns of `Comparison.places`
_DEFAULT_LOSS = Loss()


class Comparison(Table):
    """The result of `pyrank.compare`: a table with one row for each rule.

    The first row is the reference: the optimal order or, without a fit, the first rule.

    | Column | Content |
    |---|---|
    | `rule` | the display name |
    | `pairs_reversed` | the number of pairs that the rule and the reference order oppositely |
    | `parts_at` | the ranges of the reference's ranks that contain those pairs |
    | `expected_loss` | with a fit, the posterior mean of the loss |
    | `extra_loss`, `extra_percent` | with a fit, its excess over that of the optimal order |

    Attributes
    ----------
    rankings : dict of str to Ranking
        The ranking of each row, by name.
    optimal : Ranking or None
        The order with the minimum expected loss, or `None` without a fit.
    posterior : Posterior or None
        The posterior that the expectations refer to, or `None` without a fit.
    """

    def __init__(
        self,
        rankings: dict[str, Ranking],
        posterior: Posterior | None,
        loss: Loss,
        time_limit: float | None = None,
    ) -> None:
        self.rankings = dict(rankings)
        self.posterior = posterior
        reference = next(iter(rankings.values()))
        self.optimal = None if posterior is None else reference
        rows = [
            {"rule": name} | _compute_order_differences(reference, ranking)
            for name, ranking in rankings.items()
        ]
        if posterior is not None:
            risks = [self._compute_risk(name, posterior, loss, time_limit) for name in rankings]
            for row, risk in zip(rows, risks, strict=True):
                row |= _compute_loss_columns(risk, risks[0], bool(reference.optimal))
        super().__init__(Table.from_rows(rows).columns)

    def places(self) -> Table:
        """Return each item's rank under each rule.

        Returns
        -------
        Table
            The column `item`, in the reference's order, and one column of ranks for each rule.
        """
        reference = next(iter(self.rankings.values()))
        indices = reference.indices
        rank_columns = {name: ranking.ranks[indices] for name, ranking in self.rankings.items()}
        return Table({"item": reference.order, **rank_columns})

    def _compute_risk(
        self, name: str, posterior: Posterior, loss: Loss, timeout_seconds: float | None
    ) -> float:
        """Return the expected loss of a ranking's best linear extension.

        If that search times out, a note is added to `self.rankings[name]`.
        """
        ranking = self.rankings[name]
        if len(set(ranking.ranks)) == len(ranking.ranks):
            return float(posterior.expected_loss(ranking, loss))
        best_extension = posterior.break_ties(ranking, loss, timeout_seconds)
        if not best_extension.optimal:
            note = Note(
                "Time ran out among its tied items: it may cost as little as "
                f"{best_extension.bound:.4g}.",
                code="tie_break_timeout",
                bound=best_extension.bound,
            )
            self.rankings[name] = replace(ranking, notes=(note, *ranking.notes))
        assert best_extension.value is not None
        return best_extension.value


def compare(
    profile: Profile,
    rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike] | None = None,
    *,
    loss: Loss = _DEFAULT_LOSS,
    fit: bool = True,
    model: str = AUTO,
    posterior: Posterior | None = None,
    time_limit: float = DEFAULT_COMPARISON_TIMEOUT,
    rng: Seed = 0,
) -> Comparison:
    """Compare each rule's order with the optimal order, by ranks and by expected loss.

    A rule that ties items, or has several optimal orders, is assigned the minimum expected loss
    over those orders.

    Parameters
    ----------
    profile : Profile
        The ballots.
    rules : str, callable, iterable or mapping, optional
        Names from `pyrank.rules`, user-defined functions, or `{name: rule}`. The default is the
        rules that rank all items, with `z_score` for scores and `mean_score` for scores in a
        common unit. It excludes `maximum_likelihood`, which needs estimates of α and β, if there is
        no fit or its family is "utility".
    loss : Loss
        The loss function.
    fit : bool
        `False` skips the fit, and with it the optimal order and the expected losses.
    model : {"auto", "mallows", "utility"}
        The model family of the fit, as in `pyrank.fit`.
    posterior : Posterior, optional
        An existing fit of `profile`, to use instead of a new one.
    time_limit : float
        The timeout of each search, in seconds. A ranking's `notes` report a timeout.
    rng : int or numpy.random.Generator
        The seed of the fit.

    Returns
    -------
    Comparison
        One row for the optimal order, if there is a fit, and one for each rule.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`, a rule is unknown or returns invalid ranks, or
        `posterior` has different items.
    ConvergenceError
        If the fit does not converge.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B", "C"], ["B", "C", "A"]], counts=[60, 40])
    >>> pr.compare(profile, ["kemeny", "borda"], fit=False).rows[1]
    {'rule': 'borda', 'pairs_reversed': 1, 'parts_at': '1–2'}
    """
    if not isinstance(profile, Profile):
        raise InputError(
            f"compare takes a Profile, not a {type(profile).__name__}",
            code="invalid_type",
            parameter="profile",
        )
    timeout_seconds = validate_float("time_limit", time_limit, 0)
    selected_rules = _select_rules(profile, rules)
    if posterior is None and fit:
        posterior = fit_posterior(profile, model=model, rng=rng)

    rankings = {}
    if posterior is not None:
        _validate_posterior(posterior, profile)
        rankings[OPTIMAL_ROW_NAME] = posterior.optimal_order(loss, timeout_seconds)
    if rules is None and (posterior is None or posterior.model not in (None, "mallows")):
        del selected_rules["maximum_likelihood"]  # It would require a second fit, for α and β.
    for name, rule in selected_rules.items():
        ranking = apply(_configure_rule(rule, posterior, timeout_seconds, rng), profile)
        may_have_other_optima = ranking.optimal and not ranking.unique
        if posterior is not None and isinstance(ranking, Optimum) and may_have_other_optima:
            ranking = select_minimum_risk_optimum(
                ranking, profile, posterior, loss, timeout_seconds
            )
        rankings[name] = ranking
    return Comparison(rankings, posterior, loss, timeout_seconds)


def _select_rules(
    profile: Profile,
    rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike] | None,
) -> dict[str, RuleLike]:
    selected_rules = select(list_default_rules(profile) if rules is None else rules)
    for name in _RESERVED_NAMES:
        if name in selected_rules:
            raise InputError(
                f"{name!r} cannot name a rule here: it is a reserved column name",
                code="invalid_value",
                parameter="rules",
                value=name,
            )
    return selected_rules


def _validate_posterior(posterior: Posterior, profile: Profile) -> None:
    if validate_type("posterior", posterior, Posterior).items != profile.items:
        raise InputError(
            "posterior must have the profile's items, in the same order",
            code="shape_mismatch",
            parameter="posterior",
        )


def _configure_rule(
    rule: RuleLike, posterior: Posterior | None, timeout_seconds: float, rng: Seed
) -> Rule:
    """Return the function for `rule`, with the timeout and parameter estimates bound to it."""
    if rule == "kemeny":
        return partial(kemeny, time_limit=timeout_seconds)
    if rule == "maximum_likelihood":
        params = {} if posterior is None else posterior.params
        means = {name: float(params[name].mean()) for name in params.keys() & {"alpha", "beta"}}
        return partial(
            maximum_likelihood,
            alpha=means.get("alpha"),
            beta=means.get("beta"),
            time_limit=timeout_seconds,
            rng=rng,
        )
    return rule if callable(rule) else REGISTERED_RULES[rule]


def _compute_order_differences(reference: Ranking, ranking: Ranking) -> dict[str, Any]:
    """Return the number of discordant pairs, and the ranges of positions that contain them."""
    ranks: IntArray = ranking.ranks[np.lexsort([ranking.ranks, reference.ranks])]
    prefix_maxima = np.maximum.accumulate(ranks)
    suffix_minima = np.minimum.accumulate(ranks[::-1])[::-1]
    # Element i is whether a discordant pair spans the boundary between positions i and i + 1.
    is_crossed = prefix_maxima[:-1] > suffix_minima[1:]
    range_bounds = np.flatnonzero(np.diff(is_crossed, prepend=False, append=False)) + 1
    discordant_count = sum(int((ranks[:index] > rank).sum()) for index, rank in enumerate(ranks))
    return {
        "pairs_reversed": discordant_count,
        "parts_at": ", ".join(f"{first}–{last}" for first, last in range_bounds.reshape(-1, 2)),
    }


def _compute_loss_columns(
    risk: float, reference_risk: float, is_reference_optimal: bool
) -> dict[str, Any]:
    extra_loss = risk - reference_risk
    if is_reference_optimal:
        # A negative value is rounding error or, under the all-or-nothing loss, Monte Carlo error.
        extra_loss = max(extra_loss, 0.0)
    extra_percent = 100 * extra_loss / reference_risk if reference_risk > 0 else None
    return {"expected_loss": risk, "extra_loss": extra_loss, "extra_percent": extra_percent}
