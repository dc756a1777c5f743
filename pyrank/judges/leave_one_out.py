"""The influence of each judge, from fits that exclude one judge at a time."""

from pyrank.data.observations import Observations
from pyrank.decision.loss import Loss
from pyrank.errors import InputError
from pyrank.judges.clustering import count_judges
from pyrank.judges.fitted_posterior import FittedPosterior, validate_fit
from pyrank.limits import validate_limit
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.progress import Progress, track_progress
from pyrank.table import Table

MAX_REFITS = 500


def influence(
    posterior: FittedPosterior, loss: Loss | None = None, progress: Progress = False
) -> Table:
    """Refit the model without each judge in turn.

    If a ballot has a count, one of its judges is excluded.

    Parameters
    ----------
    posterior : Posterior
        The result of a fit to ballots, or to comparisons that name their judges.
    loss : Loss, optional
        The loss that the orders minimize. The default is `Loss(1, 1)`.
    progress : bool or callable
        Whether to show a bar on a terminal, or a function that receives the completed fraction.

    Returns
    -------
    Table
        A row for each `judge`. `order` is the optimal order without them, and `first` is its first
        item. `p_first` is the probability that the whole panel's first item is truly first.
        `pairs_reversed` counts the pairs that differ from the whole panel's order, and
        `largest_shift` is the largest change in a pairwise probability.

    Raises
    ------
    InputError
        If `posterior` is not from a fit, or has fewer than 2 or more than 500 judges.
    ConvergenceError
        If a refit does not converge.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["a", "b", "c"], ["b", "a", "c"]], counts=[2, 2])
    >>> pr.judges.influence(pr.fit(profile, draws=500, rng=0))["first"]
    ['b', 'a']
    """
    fit = validate_fit(posterior)
    loss = loss or Loss()
    judges = fit.observations.judges
    validate_limit(len(judges), MAX_REFITS, "judges to leave out in turn")
    is_pairwise = fit.observations.kind == "pairs"
    judge_count = len(judges) if is_pairwise else count_judges(fit.observations)
    if judge_count < 2:
        raise InputError(
            f"influence() requires at least 2 judges; the profile has {judge_count}",
            code="unsupported_data",
            judge_count=judge_count,
        )

    full_ranking = posterior.optimal_order(loss)
    full_probabilities = posterior.pairwise()
    is_ahead = full_ranking.ranks[:, None] < full_ranking.ranks
    rows = []
    with track_progress(progress, "Leaving out each judge") as report_progress:
        for judge_index, judge in enumerate(judges):
            refitted = posterior.refit(_exclude_judge(fit.observations, judge_index))
            ranking = refitted.optimal_order(loss)
            rows.append(
                {
                    "judge": judge,
                    "first": ranking.order[0],
                    "p_first": refitted.top_probabilities(1)[full_ranking.indices[0]],
                    "pairs_reversed": (is_ahead & (ranking.ranks[:, None] > ranking.ranks)).sum(),
                    "largest_shift": abs(refitted.pairwise() - full_probabilities).max(),
                    "order": ranking.order,
                }
            )
            report_progress((judge_index + 1) / len(judges))
    return Table.from_rows(rows)


def _exclude_judge(observations: Observations, judge_index: int) -> Profile | Comparisons:
    is_excluded = observations.judge_indices == judge_index
    if observations.kind == "pairs":
        return Comparisons(observations.select_ballots(~is_excluded))
    counts = observations.counts.copy()
    if observations.contexts:
        counts[is_excluded] = 0
    else:
        counts[is_excluded] -= 1  # A ballot with count n represents n judges.
    return Profile(observations.replace_counts(counts))
