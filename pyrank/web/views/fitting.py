"""The progress screen, its polled status, and cancellation."""

from concurrent.futures import wait
from typing import Any

from flask import Blueprint, render_template
from werkzeug import Response

from pyrank.errors import InputError
from pyrank.models.convergence import ConvergenceError
from pyrank.web.fits import FitJob
from pyrank.web.state import get_upload_or_abort
from pyrank.web.views.navigation import redirect_to
from pyrank.web.wording import format_page_message

blueprint = Blueprint("fitting", __name__, url_prefix="/uploads/<upload_id>")

# A fit that ends within this time leads directly to the result.
_COMPLETION_TIMEOUT_SECONDS = 0.25


@blueprint.get("/fit")
def show_progress(upload_id: str) -> str | Response:
    upload = get_upload_or_abort(upload_id)
    if (job := upload.job) is not None:
        wait([job.future], _COMPLETION_TIMEOUT_SECONDS)
    if job is None or job.status == "cancelled":
        return redirect_to("preview.show_preview", upload_id=upload_id)
    if job.status == "finished":
        return redirect_to("result.show_result", upload_id=upload_id)
    context: dict[str, Any] = {"upload": upload, "upload_id": upload_id}
    if job.status != "failed":
        return render_template("web/progress.html", progress=_describe_progress(job), **context)
    try:
        job.future.result()  # Any other exception reaches the handler of internal errors.
    except (InputError, ConvergenceError) as error:
        context["message"] = format_page_message(error.message)
    return render_template("web/failure.html", **context)


@blueprint.get("/fit/status")
def get_status(upload_id: str) -> dict[str, Any]:
    job = get_upload_or_abort(upload_id).job
    return {"status": "cancelled"} if job is None else _describe_progress(job)


@blueprint.post("/fit/cancel")
def cancel_fit(upload_id: str) -> Response:
    get_upload_or_abort(upload_id).cancel_fit()
    return redirect_to("preview.show_preview", upload_id=upload_id, cancelled=1)


def _describe_progress(job: FitJob) -> dict[str, Any]:
    status = job.status
    if status == "queued":
        text = "Waiting for other calculations to finish"
    else:
        text = f"Pass {job.stage}: {job.fraction:.0%}"
    text += f" ({job.elapsed_seconds:.0f} s so far)"
    return {"status": status, "fraction": job.fraction, "text": text}
