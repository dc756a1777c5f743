"""Findings on the order and on convergence, in sentences that need no statistical training."""

import numpy as np

from pyrank.data.observations import Observations
from pyrank.decision.diagnostics import Diagnostics
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.summary.note import Note

_MAX_LISTED_SCORES = 10
_MIN_REPORTED_NORMALIZER_ERROR = 0.005  # A smaller error would be shown as 0%.


def describe_order(ranking: Ranking, loss: Loss) -> Note:
    """Describe what `ranking` optimizes, and whether the search proved it optimal."""
    if loss == Loss.all_or_nothing():
        qualifier = "" if ranking.optimal else " that was found"
        text = f"This is the most probable order{qualifier}."
    else:
        status = "the best that was found"
        if ranking.optimal:
            status = "proved best of all possible orders"
        text = (
            f"This order is {status} under {loss!r}, with an expected loss of {ranking.value:.4g}."
        )
    code = "order_optimal" if ranking.optimal else "order_not_proved"
    return Note(text, code=code, loss=repr(loss), expected_loss=ranking.value)


def describe_direction(
    observations: Observations, ranking: Ranking, has_common_unit: bool
) -> Note | None:
    """State the direction of the scores beside the winner's own, so that a reversal is seen.

    Without `has_common_unit`, one judge is the example of each direction.
    """
    scores, winner = observations.combined, int(ranking.ranks.argmin())
    is_winner = scores.item_indices == winner
    if scores.lower_is_better is None or not is_winner.any():
        return None
    is_lower = scores.lower_is_better[scores.entry_ballot_indices]
    judge_indices = scores.judge_indices[scores.entry_ballot_indices]
    sentences = []
    for direction, has_direction in (("higher", ~is_lower), ("lower", is_lower)):
        if not (has_direction & is_winner).any():
            continue
        is_included, scope = has_direction, "all scores"
        source = ""
        if not has_common_unit:
            judge_index = judge_indices[has_direction & is_winner][0]
            is_included = has_direction & (judge_indices == judge_index)
            source, scope = f" from {scores.judges[judge_index]!r}", "that judge's scores"
        own_scores, all_scores = scores.values[is_included & is_winner], scores.values[is_included]
        listed_scores = ", ".join(f"{score:.4g}" for score in own_scores)
        if len(own_scores) > _MAX_LISTED_SCORES:
            listed_scores = f"a median of {np.median(own_scores):.4g}"
        subject = f"{direction.capitalize()} scores are taken as better"
        if not has_direction.all():
            subject = f"Where {direction} scores are taken as better"
        sentences.append(
            f"{subject}: {scores.items[winner]!r} has {listed_scores}{source}, and {scope} run "
            f"from {all_scores.min():.4g} to {all_scores.max():.4g}."
        )
    return Note(" ".join(sentences), code="score_direction", item=scores.items[winner])


def describe_convergence(diagnostics: Diagnostics, normalizer_error: float) -> Note:
    """Describe the diagnostics. `normalizer_error` is in posterior standard deviations."""
    status = "converged" if diagnostics.converged else "has not converged, so run it for longer"
    text = f"The simulation {status}: {diagnostics}."
    if normalizer_error >= _MIN_REPORTED_NORMALIZER_ERROR:
        text += (
            f" The normalizer's error moves no mean by more than about {normalizer_error:.0%} of "
            "its sd."
        )
    return Note(
        text,
        code="converged" if diagnostics.converged else "not_converged",
        max_rhat=diagnostics.worst_rhat,
        min_ess=diagnostics.least_ess,
        normalizer_error=normalizer_error,
    )
