"""The preview screen: how the file was read, its open questions, and its invalid rows."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from pyrank.web.preview_table import build_preview_table
from pyrank.web.reading_form import (
    get_indexed_entry,
    list_questions,
    list_setting_fields,
    parse_adjustments,
)
from pyrank.web.state import get_state, get_upload_or_abort
from pyrank.web.views.navigation import redirect_to
from pyrank.web.wording import ROLE_LABELS_BY_SECTION, format_page_message

blueprint = Blueprint("preview", __name__, url_prefix="/uploads/<upload_id>")


@blueprint.get("/")
def show_preview(upload_id: str) -> str:
    upload = get_upload_or_abort(upload_id)
    with upload.lock:
        error = upload.reading.error
        error_message = None
        if error is not None and not error.fields.get("questions"):
            error_message = format_page_message(error.message, upload.file_name)
        return render_template(
            "web/preview.html",
            upload=upload,
            upload_id=upload_id,
            error_message=error_message,
            questions=list_questions(upload),
            table=build_preview_table(upload),
            setting_fields=list_setting_fields(upload),
            role_sections=ROLE_LABELS_BY_SECTION,
        )


@blueprint.post("/")
def update_reading(upload_id: str) -> Response:
    upload = get_upload_or_abort(upload_id)
    with upload.lock:
        if request.form.get("revision") != str(upload.revision):
            return redirect_to(".show_preview", upload_id=upload_id, outdated=1)
        if "undo" in request.form:
            undone = get_indexed_entry(list(upload.adjustments), request.form["undo"], "undo")
            upload.set_adjustments(entry for entry in upload.adjustments if entry is not undone)
        elif adjustments := parse_adjustments(upload, request.form):
            upload.add_adjustments(adjustments)
        if "fit" in request.form and upload.reading.data is not None:
            upload.start_fit(get_state().fit_executor)
            return redirect_to("fitting.show_progress", upload_id=upload_id)
    return redirect_to(".show_preview", upload_id=upload_id)
