"""Findings of the predictive checks, in sentences that need no statistical training."""

from collections.abc import Mapping, Sequence
from typing import Any

from pyrank.labels import Label, format_labels
from pyrank.summary.note import Note

_MIN_EXAMINED_BALLOTS = 2  # Fewer cannot disagree.
_LISTED_LEADING_ITEMS = 3
_DISPLACEMENT_SCOPES = {
    "overall": "Overall",
    "top": "At the top of the order",
    "bottom": "At the bottom",
}


def describe_judge_clusters(
    *,
    sizes: Sequence[int],
    judges: Sequence[Sequence[Label]],
    orders: Sequence[Sequence[Label]],
    within_correlations: Sequence[float],
    between_correlation: float,
    is_opposed: bool,
) -> Note:
    """Describe two clusters of judges. Each sequence has the larger cluster first."""
    larger, smaller = map(_describe_cluster, sizes, judges, orders, strict=True)
    larger_correlation, smaller_correlation = within_correlations
    if is_opposed:
        relation = "opposite"
        consequence = "No one order speaks for both, so the chances and ranges take in each camp's."
    else:
        relation = "different"
        consequence = "One order has to stand for both."
    return Note(
        f"The judges fall into two camps with {relation} tastes: {larger}, and {smaller}. Their "
        f"rank correlation is {larger_correlation:.2f} and {smaller_correlation:.2f} within the "
        f"camps, and {between_correlation:.2f} between them. {consequence}",
        code="judge_clusters",
        sizes=tuple(sizes),
        within_correlations=tuple(within_correlations),
        between_correlation=between_correlation,
        is_opposed=is_opposed,
    )


def describe_fit(
    checks: Mapping[str, Any], informative_count: int, has_judge_weights: bool
) -> Note | None:
    """Describe how well the model fits, or return `None` if too few ballots were examined.

    `checks` is `Checks.to_dict()`, and `informative_count` counts the ballots with a preference.
    """
    examined_count = checks["examined"]
    if examined_count < _MIN_EXAMINED_BALLOTS:
        return None
    if checks["camps"]:
        text = "The model does not fit: it has one true order, and the judges form two camps."
        return Note(text, code="misfit_judge_clusters", examined_count=examined_count)

    sentences = _describe_displacements(checks) + _describe_judges(checks, has_judge_weights)
    code = "misfit" if sentences else "adequate_fit"
    if not sentences:
        sentences.append(
            "The judges disagree about as the model expects: overall, one by one, and at the top "
            "and the bottom of the order."
        )
    if examined_count < informative_count:
        sentences.append(f"That is from {examined_count:,} of the ballots.")
    return Note(
        " ".join(sentences), code=code, examined_count=examined_count, outliers=checks["outliers"]
    )


def _describe_cluster(size: int, judges: Sequence[Label], order: Sequence[Label]) -> str:
    subject = f"{size:,} judges"
    if len(judges) == size:  # Otherwise a label stands for a ballot with a count.
        subject += f" ({format_labels(judges)})"
    return f"{subject} start their order with {format_labels(order[:_LISTED_LEADING_ITEMS])}"


def _describe_displacements(checks: Mapping[str, Any]) -> list[str]:
    sentences = []
    for name, scope in _DISPLACEMENT_SCOPES.items():
        check = checks[name]
        if check["misfit"]:
            sentences.append(
                f"{scope}, the judges disagree {_format_direction(check)} than the model expects: "
                f"an item is {check['observed']:.2f} places off on average, against "
                f"{check['expected']:.2f}."
            )
    return sentences


def _describe_judges(checks: Mapping[str, Any], has_judge_weights: bool) -> list[str]:
    outliers = checks["outliers"]
    dispersion = checks["spread"]
    sentences = []
    if outliers:
        sentences.append(
            "These judges stray further from the order than the model expects of any: "
            f"{format_labels(outliers)}."
        )
    if dispersion["misfit"]:
        sentences.append(
            f"The judges differ in accuracy {_format_direction(dispersion)} than the model expects."
        )
    is_overdispersed = dispersion["misfit"] and dispersion["observed"] > dispersion["expected"]
    if (outliers or is_overdispersed) and not has_judge_weights:
        sentences.append("A fit with the reliability option weighs each judge by their accuracy.")
    return sentences


def _format_direction(check: Mapping[str, Any]) -> str:
    return "more" if check["observed"] > check["expected"] else "less"
