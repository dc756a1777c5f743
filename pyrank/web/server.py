"""Runs the application on Waitress."""

import logging
import os
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from urllib.parse import urlencode

from waitress.server import create_server

from pyrank.errors import InputError, Option
from pyrank.web.app import create_app
from pyrank.web.config import DEFAULT_HOST, ServerConfig
from pyrank.web.examples import preload_libraries
from pyrank.web.security import TOKEN_PARAMETER
from pyrank.web.state import ServerState

_REQUEST_THREAD_COUNT = 8

# Waitress refuses a larger body unread. Below that, the application explains the limit.
_MAX_BODY_SIZE_FACTOR = 2


def run_server(config: ServerConfig, announce_url: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce_url` receives the start page's URL once it is ready."""
    # Waitress logs request paths, which contain the identifiers of uploads.
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    with _open_socket(config) as listening_socket, closing(ServerState(config)) as state:
        server = create_server(
            create_app(state),
            sockets=[listening_socket],
            threads=_REQUEST_THREAD_COUNT,
            max_request_body_size=_MAX_BODY_SIZE_FACTOR * config.max_upload_bytes,
            # Waitress writes a buffer that overflows to a temporary file.
            inbuf_overflow=sys.maxsize,
            outbuf_overflow=sys.maxsize,
        )
        preload_libraries()
        announce_url(format_start_url(config, listening_socket.getsockname()[1]))
        server.run()


def format_start_url(config: ServerConfig, port: int) -> str:
    """Return the URL of the start page, with any access token."""
    host = f"[{config.host}]" if config.host.version == 6 else str(config.host)
    if config.host.is_unspecified:
        fallback_host = "[::1]" if config.host.version == 6 else str(DEFAULT_HOST)
        host = next(iter(config.host_names), fallback_host)
    url = f"http://{host}:{port}/"
    if config.access_token is not None:
        url += "?" + urlencode({TOKEN_PARAMETER: config.access_token})
    return url


def _open_socket(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if config.host.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(config.host), config.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(
            t"cannot listen on {config.host}, port {config.port}: {cause}. "
            t"Check the address, or select a free port with {Option('port', 0)}",
            code="unavailable_address",
            host=str(config.host),
            port=config.port,
        ) from None
