"""The decision sheet, and the pages of one item and of one judge."""

from dataclasses import replace
from http import HTTPStatus
from typing import Any

from flask import Blueprint, abort, render_template
from markupsafe import Markup

from pyrank.labels import Label, Labels, argsort_labels_naturally
from pyrank.rendering.report.page import render_decision_sheet, render_explanation, render_order
from pyrank.result.judge_names import JudgeNames
from pyrank.summary.decision_sheet import DecisionSheet
from pyrank.web.entries import list_item_entries, list_judge_entries
from pyrank.web.views.outcome import Outcome, get_outcome_or_abort

blueprint = Blueprint("result", __name__, url_prefix="/uploads/<upload_id>")

_MAX_LISTED_JUDGES = 300


@blueprint.get("/result")
def show_result(upload_id: str) -> str:
    outcome = get_outcome_or_abort(upload_id)
    result = outcome.result
    sheet = outcome.settings.build_sheet(result)
    has_ballots = result.profile.observations.kind != "pairs"
    judges = _list_judge_names(outcome, sheet)[:_MAX_LISTED_JUDGES]
    item_urls = outcome.map_label_urls(".show_item", result.items)
    judge_urls = outcome.map_label_urls(".show_judge", judges)
    summary = result.summarize(selection=sheet.selection)
    return _render_page(
        "web/result.html",
        outcome,
        sheet=sheet,
        sheet_html=Markup(render_decision_sheet(sheet, item_urls)),
        order_html=Markup(render_order(sheet, summary, has_ballots, item_urls)),
        explanation_html=Markup(render_explanation(sheet, item_urls, judge_urls)),
        judges=[judges[index] for index in argsort_labels_naturally(judges)],
        judge_urls=judge_urls,
    )


@blueprint.get("/items/<int:index>")
def show_item(upload_id: str, index: int) -> str:
    outcome = get_outcome_or_abort(upload_id)
    result = outcome.result
    label = _get_label_or_abort(result.items, index)
    sheet = outcome.settings.build_sheet(result)
    table = result.summarize(selection=sheet.selection).table
    return _render_page(
        "web/item.html",
        outcome,
        sheet=sheet,
        item=next(item for item in sheet.explanation.items if item.item == label),
        row=next(row for row in table if row["item"] == label),
        judge_names=_list_judge_names(outcome, sheet),
        listing=list_item_entries(result.profile.observations, index),
    )


@blueprint.get("/judges/<int:index>")
def show_judge(upload_id: str, index: int) -> str:
    outcome = get_outcome_or_abort(upload_id)
    result = outcome.result
    observations = result.profile.observations
    sheet = outcome.settings.build_sheet(result)
    label = _get_label_or_abort(_list_judge_names(outcome, sheet), index)
    judge_rows = tuple(row for row in sheet.explanation.judges if row.judge == label)
    judge_explanation = replace(sheet.explanation, items=(), judges=judge_rows)
    judge_sheet = replace(sheet, explanation=judge_explanation, selection=None)
    return _render_page(
        "web/judge.html",
        outcome,
        sheet=sheet,
        judge=label,
        explanation_html=Markup(render_explanation(judge_sheet)),
        row=None if observations.kind == "pairs" else result.judge_table().rows[index],
        listing=list_judge_entries(observations, index),
    )


def _list_judge_names(outcome: Outcome, sheet: DecisionSheet) -> Labels:
    """Return the names that `sheet` uses, which differ from the labels of unnamed ballots."""
    observations = outcome.result.profile.observations
    return tuple(JudgeNames(observations, sheet.explanation.judge_noun, is_anonymous=False).names)


def _get_label_or_abort(labels: Labels, index: int) -> Label:
    if index >= len(labels):
        abort(HTTPStatus.NOT_FOUND, f"The index must be below {len(labels):,}.")
    return labels[index]


def _render_page(template_name: str, outcome: Outcome, **context: Any) -> str:
    return render_template(
        template_name,
        outcome=outcome,
        upload=outcome.upload,
        upload_id=outcome.upload_id,
        observations=outcome.result.profile.observations,
        **context,
    )
