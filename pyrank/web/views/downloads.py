"""The downloads. Each is built in memory, and has a fixed file name."""

import io
import threading
from http import HTTPStatus

from flask import Blueprint, abort, send_file
from werkzeug import Response

from pyrank.errors import InputError
from pyrank.result.report import build_report
from pyrank.table import Table
from pyrank.web.views.outcome import get_outcome_or_abort

blueprint = Blueprint("downloads", __name__, url_prefix="/uploads/<upload_id>/downloads")

_SPREADSHEET_ENCODING = "utf-8-sig"  # Excel recognizes UTF-8 only by its byte order mark.

_report_lock = threading.Lock()  # Matplotlib is not thread-safe.


@blueprint.get("/report.html")
def download_report(upload_id: str) -> Response:
    outcome = get_outcome_or_abort(upload_id)
    result = outcome.result
    sheet = outcome.settings.build_sheet(result, outcome.settings.anonymize)
    summary = result.summarize(selection=sheet.selection)
    with _report_lock:
        page = build_report(
            sheet, summary, result.ranking, result.posterior, result.calibrated, result.loss
        )
    return _send_attachment(page.encode(), "report.html")


@blueprint.get("/ranking.csv")
def download_table(upload_id: str) -> Response:
    outcome = get_outcome_or_abort(upload_id)
    selection = outcome.settings.build_sheet(outcome.result).selection
    return _send_table(outcome.result.summarize(selection=selection).table, "ranking.csv")


@blueprint.get("/suggestions.csv")
def download_suggestions(upload_id: str) -> Response:
    outcome = get_outcome_or_abort(upload_id)
    result, settings = outcome.result, outcome.settings
    if result.profile.observations.kind == "pairs":
        pairs = result.suggest_comparisons(settings.suggestion_count, top=settings.top)
        table = Table.from_rows({"first": first, "second": second} for first, second in pairs)
    else:
        try:
            table = result.suggest_reviews(settings.suggestion_count, top=settings.top)
        except InputError as error:
            if error.code != "no_eligible_judges":
                raise
            message = "No review is left to suggest: each one is made or has a conflict."
            abort(HTTPStatus.NOT_FOUND, message)
    return _send_table(table, "suggestions.csv")


@blueprint.get("/schema.json")
def download_schema(upload_id: str) -> Response:
    schema = get_outcome_or_abort(upload_id).schema
    return _send_attachment(schema.to_json().encode(), "schema.json")


@blueprint.get("/command.txt")
def download_command(upload_id: str) -> Response:
    command = get_outcome_or_abort(upload_id).format_command()
    return _send_attachment(f"{command}\n".encode(), "command.txt")


@blueprint.get("/input")
def download_input(upload_id: str) -> Response:
    """Send pasted text or an example, of which the user has no file to give to the command."""
    upload = get_outcome_or_abort(upload_id).upload
    if upload.source == "file":
        abort(HTTPStatus.NOT_FOUND, "An uploaded file is not sent back.")
    return _send_attachment(upload.content, upload.file_name)


def _send_table(table: Table, file_name: str) -> Response:
    return _send_attachment(table.to_csv().encode(_SPREADSHEET_ENCODING), file_name)


def _send_attachment(content: bytes, file_name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=file_name)
