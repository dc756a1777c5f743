"""Assembles the report of a result."""

from dataclasses import replace

from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.posterior import Posterior, get_fitted_model
from pyrank.rendering.report.page import render_report
from pyrank.result.judge_names import JudgeNames
from pyrank.result.report_details import compute_report_details
from pyrank.summary.decision_sheet import DecisionSheet
from pyrank.summary.result_summary import ResultSummary


def build_report(
    sheet: DecisionSheet,
    summary: ResultSummary,
    ranking: Ranking,
    posterior: Posterior,
    calibrated: Posterior,
    loss: Loss,
) -> str:
    """Return the HTML page. Any pseudonyms of `sheet` apply to all of it."""
    explanation = sheet.explanation
    observations = get_fitted_model(posterior).observations
    names = JudgeNames(observations, explanation.judge_noun, explanation.is_anonymous)
    details = compute_report_details(summary, ranking, posterior, calibrated, loss, names)
    redacted_findings = names.redact_notes(summary.findings.values())
    findings = dict(zip(summary.findings, redacted_findings, strict=True))
    notes = [note for note in names.redact_notes(summary.notes) if note not in explanation.warnings]
    return render_report(sheet, replace(summary, findings=findings, notes=tuple(notes)), details)
