"""Rules that minimize a pairwise disagreement cost over all orders."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pyrank._core import rules as core
from pyrank.arrays import FloatArray, Seed
from pyrank.decision.linear_ordering import linear_ordering, optimal_orders
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import build_notes, center_unobserved_items, validate_profile
from pyrank.validation import validate_float
lazy from pyrank.fitting import fit


@dataclass(frozen=True, eq=False, repr=False)
class Optimum(Ranking):
    """The `Ranking` that an optimization rule returns. Other orders may have the same cost.

    Attributes
    ----------
    costs : ndarray of float
        The linear ordering problem: `[t, s]` is the cost of ranking s ahead of t.
    """

    costs: FloatArray = field(kw_only=True, repr=False)

    def all_optima(self) -> Iterator[Ranking]:
        """Enumerate the optimal orders lazily.

        Returns
        -------
        iterator of Ranking
            Each order with the minimum cost, once.
        """
        return optimal_orders(self.costs, items=self.items)


def kemeny(profile: Profile | Comparisons, time_limit: float | None = None) -> Optimum:
    """Rank by Kemeny's rule: minimize the number of disagreements over all judges and pairs.

    A ballot that ties a pair, or lacks either item, disagrees with neither order of that pair.

    Parameters
    ----------
    profile : Profile or Comparisons
        The ballots, or head-to-head results.
    time_limit : float, optional
        Seconds after which the best order so far is returned, with `optimal=False`.

    Returns
    -------
    Optimum
        Its `value` is the number of disagreements, and `unique` is whether no other order has it.

    Raises
    ------
    InputError
        If `profile` is of another type, or has covariates or more than 5,000 items, or
        `time_limit` is negative.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B", "C"], ["B", "C", "A"]], counts=[60, 40])
    >>> pr.rules.kemeny(profile)
    <Ranking: A > B > C; value 80, optimal>
    """
    validate_profile(profile, accepts_pairs=True)
    return _minimize_pair_costs(profile, profile.pair_counts, time_limit)


def maximum_likelihood(
    profile: Profile,
    alpha: float | None = None,
    beta: float | None = None,
    *,
    time_limit: float | None = None,
    rng: Seed = 0,
) -> Optimum:
    """Find the order that maximizes the likelihood of the vote model without in-group bias.

    Reversing a pair on a ballot costs α if the items are adjacent there, plus β for each position
    between them. So β = 0 gives Kemeny's rule, and a larger β moves the result toward Borda's.
    Items that are tied on a ballot take their midrank, and positions are counted among the items
    that the judge ranked.

    Parameters
    ----------
    profile : Profile
        The ballots.
    alpha : float, optional
        The model's α. By default, its posterior mean from `pyrank.fit`.
    beta : float, optional
        The model's β. By default, its posterior mean from `pyrank.fit`.
    time_limit : float, optional
        Seconds after which the search returns the best order so far, with `optimal=False`.
    rng : int or numpy.random.Generator
        The seed of the fit, if `alpha` or `beta` is omitted.

    Returns
    -------
    Optimum
        Its `value` is the total cost of the reversed pairs.

    Raises
    ------
    InputError
        If `profile` is not a `Profile`, `alpha` or `beta` is negative, or both are 0.
    ConvergenceError
        If a fit is needed and does not converge.
    """
    validate_profile(profile)
    if alpha is None or beta is None:
        alpha, beta = _estimate_missing_parameters(profile, alpha, beta, rng)
    alpha = validate_float("alpha", alpha, 0)
    beta = validate_float("beta", beta, 0)
    if alpha == beta == 0:
        raise InputError(
            "alpha and beta are both 0, which makes every order equally likely",
            code="conflicting_options",
            parameters=("alpha", "beta"),
        )
    costs = core.compute_likelihood_costs(profile.ranks, profile.counts, alpha, beta)
    return _minimize_pair_costs(profile, costs, time_limit)


def _estimate_missing_parameters(
    profile: Profile, alpha: float | None, beta: float | None, rng: Seed
) -> tuple[float, float]:
    """Return `alpha` and `beta`, with the posterior mean for each that is `None`."""
    parameter_draws = fit(profile, model="mallows", rng=rng, alpha=alpha, beta=beta, gamma=0).params
    if alpha is None:
        alpha = float(parameter_draws["alpha"].mean())
    if beta is None:
        beta = float(parameter_draws["beta"].mean())
    return alpha, beta


def _minimize_pair_costs(
    profile: Profile | Comparisons, costs: FloatArray, time_limit: float | None
) -> Optimum:
    solution = linear_ordering(costs, time_limit, items=profile.items)
    sort_keys = center_unobserved_items(profile, solution.ranks)
    ranks = np.lexsort([solution.ranks, sort_keys]).argsort() + 1
    return Optimum(
        profile.items,
        ranks,
        value=solution.value,
        bound=solution.bound,
        optimal=solution.optimal,
        unique=solution.unique,
        notes=(*solution.notes, *build_notes(profile, ranks)),
        costs=costs,
    )
