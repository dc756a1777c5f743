"""Creates the Flask application, with its templates and error pages."""

import io
import logging
import traceback
from http import HTTPStatus
from typing import IO, Any, override

import jinja2
from flask import Flask, Request, render_template, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from pyrank.errors import InputError
from pyrank.rendering.report.page import STYLESHEET_PATH, TEMPLATE_FILTERS
from pyrank.web.config import BYTES_PER_MEGABYTE
from pyrank.web.security import install_security_checks
from pyrank.web.state import EXTENSION_KEY, ServerState
from pyrank.web.views import downloads, fitting, preview, result, start
from pyrank.web.wording import format_page_message

_FORM_OVERHEAD_BYTES = 10_000

_logger = logging.getLogger(__name__)


class _InMemoryRequest(Request):
    """Keeps an uploaded file in memory, where Werkzeug would use a temporary file."""

    @override
    def _get_file_stream(self, *arguments: Any, **keywords: Any) -> IO[bytes]:
        return io.BytesIO()


def create_app(state: ServerState) -> Flask:
    """Return the WSGI application that serves `state`."""
    config = state.config
    app = Flask("pyrank.web")
    app.request_class = _InMemoryRequest
    app.extensions[EXTENSION_KEY] = state
    max_body_bytes = config.max_upload_bytes + _FORM_OVERHEAD_BYTES
    app.config.update(MAX_CONTENT_LENGTH=max_body_bytes, MAX_FORM_MEMORY_SIZE=max_body_bytes)

    size_limit = f"{config.max_upload_bytes / BYTES_PER_MEGABYTE:g} MB"
    size_message = f"The file is larger than this server’s limit of {size_limit}."
    _configure_templates(app)
    app.jinja_env.globals |= {"server_config": config, "size_message": size_message}
    app.add_url_rule("/report.css", "report_stylesheet", lambda: send_file(STYLESHEET_PATH))

    install_security_checks(app, config)
    for module in (start, preview, fitting, result, downloads):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(
        RequestEntityTooLarge, lambda error: _render_error(size_message, error.code)
    )
    app.register_error_handler(HTTPException, _handle_http_error)
    app.register_error_handler(InputError, _handle_input_error)
    app.register_error_handler(Exception, _handle_internal_error)
    return app


def _configure_templates(app: Flask) -> None:
    app.jinja_options = {
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= TEMPLATE_FILTERS


def _handle_http_error(error: HTTPException) -> tuple[str, int]:
    return _render_error(error.description or error.name, error.code or HTTPStatus.BAD_REQUEST)


def _handle_input_error(error: InputError) -> tuple[str, int]:
    return _render_error(format_page_message(error.message), HTTPStatus.BAD_REQUEST)


def _handle_internal_error(error: Exception) -> tuple[str, int]:
    """Log the stack, but neither the URL nor the message, which may identify or quote an upload."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    _logger.error("%s while handling a request:\n%s", type(error).__name__, stack)
    message = f"An internal error occurred ({type(error).__name__}). The server’s log locates it."
    return _render_error(message, HTTPStatus.INTERNAL_SERVER_ERROR)


def _render_error(message: str, status_code: int) -> tuple[str, int]:
    return render_template("web/error.html", message=message), status_code
