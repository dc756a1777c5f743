"""Checks the `Host`, the `Origin` and the access token of requests, and sets security headers."""

import hashlib
import hmac
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request, url_for
from werkzeug import Response

from pyrank.web.config import ServerConfig

TOKEN_PARAMETER = "token"

_PUBLIC_ENDPOINTS = ("static", "report_stylesheet")  # The error page needs them.
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With "no-referrer", forms send `Origin: null`.
    "X-Content-Type-Options": "nosniff",
}


def install_security_checks(app: Flask, config: ServerConfig) -> None:
    """Run the checks before every request of `app`, and add the headers to every response."""

    @app.before_request
    def validate_request() -> Response | None:
        if not _is_host_allowed(request.headers.get("Host", ""), config):
            abort(
                HTTPStatus.BAD_REQUEST,
                "The Host header is not an address of this server. Open the address that "
                "pyrank serve printed, or start it with --host-name.",
            )
        if _is_cross_origin():
            abort(HTTPStatus.FORBIDDEN, "The Origin of this request is another site.")
        if config.access_token is None or request.endpoint in _PUBLIC_ENDPOINTS:
            return None
        return _authenticate(config.access_token)

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_SECURITY_HEADERS)
        return response


def _is_host_allowed(host_header: str, config: ServerConfig) -> bool:
    """Reject unknown names, with which DNS rebinding would give another site access."""
    try:
        url = urlsplit(f"//{host_header}")
    except ValueError:
        return False
    if url.netloc != host_header or url.username is not None or url.hostname is None:
        return False
    with suppress(ValueError):
        return ip_address(url.hostname) == config.host or config.host.is_unspecified
    if url.hostname == "localhost":
        return config.host.is_loopback or config.host.is_unspecified
    return url.hostname in map(str.lower, config.host_names)


def _is_cross_origin() -> bool:
    origin = request.headers.get("Origin")
    if origin is not None:
        host = request.headers["Host"].lower()
        return origin.lower() not in (f"http://{host}", f"https://{host}")  # A proxy may add TLS.
    # Browsers send `Origin` or `Sec-Fetch-Site` with a form. Other clients send neither.
    fetch_site = request.headers.get("Sec-Fetch-Site", "none")
    return request.method == "POST" and fetch_site not in ("none", "same-origin")


def _authenticate(access_token: str) -> Response | None:
    """Exchange a token in the query for a cookie, or else require that cookie."""
    expected_digest = _hash_token(access_token)
    # Cookies are shared by all ports of a host, so two servers need different cookie names.
    cookie_name = f"pyrank_access_{request.environ['SERVER_PORT']}"
    query_token = request.args.get(TOKEN_PARAMETER)
    digest = (
        request.cookies.get(cookie_name, "") if query_token is None else _hash_token(query_token)
    )
    if not hmac.compare_digest(digest.encode(), expected_digest.encode()):
        abort(
            HTTPStatus.FORBIDDEN,
            "This page requires an access token. Open the whole link that pyrank serve printed.",
        )
    if query_token is None:
        return None
    response = redirect(url_for("start.show_start"), HTTPStatus.SEE_OTHER)
    response.set_cookie(cookie_name, expected_digest, httponly=True, samesite="Lax")
    return response


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
