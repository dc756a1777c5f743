"""The start page, and the creation and deletion of uploads."""

from http import HTTPStatus

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from pyrank.web.examples import EXAMPLES, load_example
from pyrank.web.state import get_state
from pyrank.web.upload import Upload, UploadSource
from pyrank.web.views.navigation import redirect_to

blueprint = Blueprint("start", __name__)

_PASTED_FILE_NAME = "pasted.txt"


@blueprint.get("/")
def show_start() -> str:
    return render_template("web/start.html", examples=EXAMPLES)


@blueprint.post("/uploads")
def create_upload() -> Response:
    upload_id = get_state().store.add_upload(_receive_upload())
    return redirect_to("preview.show_preview", upload_id=upload_id)


@blueprint.post("/uploads/<upload_id>/delete")
def delete_upload(upload_id: str) -> Response:
    get_state().store.remove_upload(upload_id)
    return redirect_to("start.show_start", deleted=1)


def _receive_upload() -> Upload:
    if (example_name := request.form.get("example")) is not None:
        if example_name not in EXAMPLES:
            abort(HTTPStatus.BAD_REQUEST, f"The examples are {', '.join(EXAMPLES)}.")
        return load_example(example_name)
    source: UploadSource = "file"
    if file := request.files.get("file"):
        file_name = file.filename or ""
        content = file.read()
    elif request.form.get("text", "").strip():
        source = "paste"
        file_name = _PASTED_FILE_NAME
        content = request.form["text"].encode()
    else:
        abort(HTTPStatus.BAD_REQUEST, "No file was chosen, and no cells were pasted.")
    if len(content) > get_state().config.max_upload_bytes:
        abort(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return Upload(file_name, content, source)
