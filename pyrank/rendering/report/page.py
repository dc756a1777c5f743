"""Renders the templates of the report."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

lazy import jinja2

from pyrank.decision.diagnostics import MAX_RHAT, MIN_ESS
from pyrank.labels import Label, argsort_labels_naturally
from pyrank.rendering.item_table import format_item_table
from pyrank.rendering.report import charts
from pyrank.summary.decision_sheet import DecisionSheet
from pyrank.summary.formatting import (
    CONFIDENCE_THRESHOLD,
    format_amount,
    format_interval_estimate,
    format_percent,
    format_score,
    format_scores,
    format_tied_ranks,
)
from pyrank.summary.parameter_labels import get_parameter_label
from pyrank.summary.report_details import ReportDetails
from pyrank.summary.result_summary import ResultSummary

type LabelUrls = Mapping[Label, str]
"""The link targets of labels, on the web page. The report has none."""

_NO_URLS: LabelUrls = frozendict()
_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"

STYLESHEET_PATH = _TEMPLATE_DIRECTORY / "page.css"
"""The CSS that the fragments need."""

_MAX_JUDGE_DECIMALS = 8


def render_report(sheet: DecisionSheet, summary: ResultSummary, details: ReportDetails) -> str:
    """Return the report as a self-contained HTML page."""
    context = _create_order_context(sheet, summary, has_ballots=details.panel is not None)
    return _render_template("page.html", sheet, details=details, **context)


def render_decision_sheet(sheet: DecisionSheet, item_urls: LabelUrls = _NO_URLS) -> str:
    """Return an HTML fragment with the title, the warnings and the tiers."""
    return _render_template("decision_sheet.html", sheet, item_urls=item_urls)


def render_order(
    sheet: DecisionSheet, summary: ResultSummary, has_ballots: bool, item_urls: LabelUrls
) -> str:
    """Return an HTML fragment with the close calls, the notes and each item's rank interval."""
    context = _create_order_context(sheet, summary, has_ballots) | {"item_urls": item_urls}
    template_names = ("overview.html", "order.html")
    return "".join(_render_template(name, sheet, **context) for name in template_names)


def render_explanation(
    sheet: DecisionSheet, item_urls: LabelUrls = _NO_URLS, judge_urls: LabelUrls = _NO_URLS
) -> str:
    """Return an HTML fragment with each item's scores and reason, and each judge's row."""
    return _render_template("explanation.html", sheet, item_urls=item_urls, judge_urls=judge_urls)


def _create_order_context(
    sheet: DecisionSheet, summary: ResultSummary, has_ballots: bool
) -> dict[str, Any]:
    return {
        "summary": summary,
        "has_ballots": has_ballots,
        "item_table": format_item_table(summary),
        "item_count": len(summary.table),
        "item_noun": sheet.explanation.item_noun,
        "judge_noun": sheet.explanation.judge_noun,
    }


def _render_template(name: str, sheet: DecisionSheet, **context: Any) -> str:
    """Render with `sheet`, and with the cells whose format depends on a whole column."""
    items = sheet.explanation.items
    labels = [item.item for item in items]
    mean_scores = format_scores([item.mean_score for item in items])
    adjusted_scores = format_scores([item.adjusted_score for item in items])
    selection_rows = () if sheet.selection is None else sheet.selection.rows
    template = _create_environment().get_template(name)
    return template.render(
        sheet=sheet,
        places=format_tied_ranks([item.place for item in items]),
        mean_scores=dict(zip(labels, mean_scores, strict=True)),
        adjusted_scores=any(adjusted_scores) and dict(zip(labels, adjusted_scores, strict=True)),
        selection_rows={row.item: row for row in selection_rows},
        unobserved_items={item.item for item in items if not item.is_observed},
        judge_decimals=_count_judge_decimals(sheet),
        **context,
    )


def _count_judge_decimals(sheet: DecisionSheet) -> int:
    """Return the decimals that show 2 digits of the widest interval of a judge's leniency."""
    widths = [judge.leniency.high - judge.leniency.low for judge in sheet.explanation.judges]
    decimals = 1 - math.floor(math.log10(max(widths, default=0) or 1))
    return min(max(decimals, 0), _MAX_JUDGE_DECIMALS)


def _sort_naturally(labels: Sequence[Label]) -> list[Label]:
    return [labels[index] for index in argsort_labels_naturally(labels)]


TEMPLATE_FILTERS: dict[str, Callable[..., Any]] = {
    "amount": format_amount,
    "percent": format_percent,
    "score": format_score,
    "sort_naturally": _sort_naturally,
    "thousands": "{:,}".format,
    "threshold": lambda probability: f"{100 * probability:g}%",
    "upper_first": lambda text: text[:1].upper() + text[1:],
}


@cache
def _create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= TEMPLATE_FILTERS
    environment.globals |= {
        "CONFIDENCE": f"{CONFIDENCE_THRESHOLD:.0%}",
        "MAX_RHAT": MAX_RHAT,
        "MIN_ESS": MIN_ESS,
        "item_urls": _NO_URLS,
        "judge_urls": _NO_URLS,
        "charts": charts,
        "format_interval_estimate": format_interval_estimate,
        "get_parameter_label": get_parameter_label,
    }
    return environment
