"""Compares a result with the orders under other losses and under fixed rules."""

from collections.abc import Mapping

import numpy as np

from pyrank.comparison import Comparison, compare
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.posterior import Posterior
from pyrank.profile import Profile
from pyrank.rendering.item_table import format_header
from pyrank.summary.report_details import AlternativeOrder

_SEARCH_TIMEOUT = 2  # seconds for each order
_RULE_TITLES = {"isu94": "Skating majority (ISU-94)", "isu98": "Skating one-by-one (ISU-98)"}
_LOSSES_BY_TITLE = {
    "The top counts more": Loss(1, 1),
    "All places count alike": Loss(1, 0),
    "The top counts much more": Loss(1, 2),
    "Large errors count less": Loss(0.5, 1),
}


def compare_rules(
    reference: Ranking, profile: Profile, posterior: Posterior, loss: Loss
) -> list[AlternativeOrder]:
    """Compare `reference` with the order of each built-in rule."""
    comparison = compare(profile, loss=loss, posterior=posterior, time_limit=_SEARCH_TIMEOUT)
    rankings = {
        _RULE_TITLES.get(name) or format_header(name): ranking
        for name, ranking in comparison.rankings.items()
        if ranking is not comparison.optimal
    }
    return _compare_with_reference(reference, rankings, loss)


def compare_losses(
    reference: Ranking, posterior: Posterior, loss: Loss, top: int | None
) -> list[AlternativeOrder]:
    """Compare `reference` with the optimal orders under losses other than `loss`."""
    losses = dict(_LOSSES_BY_TITLE)
    if top is not None:
        losses[f"Only the top {top} count"] = Loss.top(top)
    rankings = {
        f"{title}: {other_loss!r}": posterior.optimal_order(other_loss, _SEARCH_TIMEOUT)
        for title, other_loss in losses.items()
        if other_loss != loss
    }
    return _compare_with_reference(reference, rankings, loss)


def _compare_with_reference(
    reference: Ranking, rankings: Mapping[str, Ranking], loss: Loss
) -> list[AlternativeOrder]:
    _, *rows = Comparison({"reference": reference, **rankings}, None, loss).rows
    return [
        AlternativeOrder(
            method=row["rule"],
            winners=ranking.order[: np.count_nonzero(ranking.ranks == 1)],
            reversed_pair_count=row["pairs_reversed"],
            differing_ranges=row["parts_at"].split(", ") if row["parts_at"] else [],
            has_ties=len(set(ranking.ranks)) < len(ranking.ranks),
            is_timed_out=ranking.optimal is False,
        )
        for row, ranking in zip(rows, rankings.values(), strict=True)
    ]
