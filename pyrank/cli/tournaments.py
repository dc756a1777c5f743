"""The tournament summary that `pyrank tournament` and `pyrank spread` both print."""

import itertools
import math
from typing import Any

from pyrank.decision.ranking import Ranking
from pyrank.labels import Labels, format_labels
from pyrank.tournament import Tournament

_MAX_TRIAD_EXAMPLES = 5


def summarize_tournament(tournament: Tournament, ranking: Ranking) -> dict[str, Any]:
    """Return the `--json` fields. Lists of numbers are aligned with `items`."""
    weak_triads = _list_triad_examples(tournament, strong=False)
    strong_triads = _list_triad_examples(tournament, strong=True)
    return {
        "order": ranking.order,
        "items": tournament.items,
        "probabilities": tournament.probabilities.tolist(),
        "value": ranking.value,
        "bound": ranking.bound,
        "optimal": ranking.optimal,
        "unique": ranking.unique,
        "notes": ranking.notes,
        "violations": tournament.violations(ranking),
        "backward_arcs": tournament.backward_arcs(ranking),
        "even_pairs": math.comb(len(tournament.items), 2) - int(tournament.arcs.sum()),
        "row_sums": tournament.row_sums().tolist(),
        "kendall_wei_scores": tournament.kendall_wei_scores().tolist(),
        "weakly_transitive": not weak_triads,
        "strongly_transitive": not strong_triads,
        "intransitive_examples": {"weak": weak_triads, "strong": strong_triads},
    }


def describe_tournament(summary: dict[str, Any]) -> list[str]:
    """Format the result of `summarize_tournament` as sentences."""
    lines = [_describe_violations(summary)]
    if even_pair_count := summary["even_pairs"]:
        lines.append(f"Pairs at exactly one half, which no order violates: {even_pair_count:,}.")
    for condition, triads in summary["intransitive_examples"].items():
        status = f"fails, as for {format_labels(triads[0])}" if triads else "holds"
        lines.append(f"{condition.capitalize()} transitivity {status}.")
    return [*lines, *summary["notes"]]


def _list_triad_examples(tournament: Tournament, *, strong: bool) -> list[Labels]:
    return list(itertools.islice(tournament.intransitive_triads(strong), _MAX_TRIAD_EXAMPLES))


def _describe_violations(summary: dict[str, Any]) -> str:
    arcs = [f"{winner} over {loser}" for winner, loser in summary["backward_arcs"]]
    if summary["optimal"]:
        status = "proved best"
    else:
        status = f"not proved: {summary['value']:g} against a bound of {summary['bound']:g}"
    text = f"Violations: {len(arcs):,} ({status})"
    return f"{text}: {format_labels(arcs)}." if arcs else f"{text}."
