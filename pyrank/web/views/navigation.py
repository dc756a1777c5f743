"""Redirects between the screens."""

from http import HTTPStatus
from typing import Any

from flask import redirect, url_for
from werkzeug import Response


def redirect_to(endpoint: str, **values: Any) -> Response:
    """Return a redirect to a GET of `endpoint`."""
    return redirect(url_for(endpoint, **values), HTTPStatus.SEE_OTHER)
