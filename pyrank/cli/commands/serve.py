"""`pyrank serve`: the local web page."""

import os
import secrets
import signal
import threading
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address
lazy import webbrowser

import click

from pyrank.errors import InputError
from pyrank.limits import MAX_FILE_BYTES
from pyrank.web.config import (
    BYTES_PER_MEGABYTE,
    DEFAULT_EXPIRY_MINUTES,
    DEFAULT_HOST,
    DEFAULT_MAX_CONCURRENT_FITS,
    DEFAULT_MAX_UPLOAD_MEGABYTES,
    DEFAULT_PORT,
    ServerConfig,
    is_local,
)
lazy from pyrank.web.server import run_server

_TOKEN_VARIABLE = "PYRANK_ACCESS_TOKEN"
_EXTRA_MODULES = ("flask", "waitress", "werkzeug")
_MAX_PORT = 65535
_MAX_EXPIRY_MINUTES = 365 * 24 * 60


@click.command("serve", short_help="A local web page: drop a spreadsheet, get the decision.")
@click.option(
    "--port",
    type=click.IntRange(0, _MAX_PORT),
    default=DEFAULT_PORT,
    metavar="N",
    help="The port, or 0 for any free one.",
    show_default=True,
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option(
    "--host",
    type=ip_address,
    default=str(DEFAULT_HOST),
    metavar="ADDRESS",
    help="The IP address to listen on. Any but the default requires the access token.",
    show_default=True,
)
@click.option(
    "--host-name",
    "host_names",
    multiple=True,
    metavar="NAME...",
    help="A DNS name of this server or of its proxy. It also requires the access token.",
)
@click.option(
    "--max-upload",
    "max_upload_megabytes",
    type=click.IntRange(1, MAX_FILE_BYTES // BYTES_PER_MEGABYTE),
    default=DEFAULT_MAX_UPLOAD_MEGABYTES,
    metavar="MB",
    help="The size limit of an upload.",
    show_default=True,
)
@click.option(
    "--expiry",
    "expiry_minutes",
    type=click.IntRange(1, _MAX_EXPIRY_MINUTES),
    default=DEFAULT_EXPIRY_MINUTES,
    metavar="MINUTES",
    help="Remove an upload this long after its last use.",
    show_default=True,
)
@click.option(
    "--max-fits",
    "max_concurrent_fits",
    type=click.IntRange(1),
    default=DEFAULT_MAX_CONCURRENT_FITS,
    metavar="N",
    help="Concurrent fits. Further ones are queued.",
    show_default=True,
)
def command(
    port: int,
    no_browser: bool,
    host: IPv4Address | IPv6Address,
    host_names: tuple[str, ...],
    max_upload_megabytes: int,
    expiry_minutes: int,
    max_concurrent_fits: int,
) -> None:
    """Start a web page that reads a spreadsheet, asks what is ambiguous, and shows the decision.

    Uploads stay in memory, and are removed on expiry and on exit. The access token is random, or
    the value of PYRANK_ACCESS_TOKEN, and is part of the printed address.

    \b
    Examples:
      pyrank serve
      pyrank serve --port 9000 --no-browser
    """
    access_token = os.environ.get(_TOKEN_VARIABLE) or None
    if access_token is None and not is_local(host, host_names):
        access_token = secrets.token_urlsafe()
    config = ServerConfig(
        host=host,
        port=port,
        host_names=host_names,
        access_token=access_token,
        max_upload_bytes=max_upload_megabytes * BYTES_PER_MEGABYTE,
        expiry_seconds=expiry_minutes * 60,
        max_concurrent_fits=max_concurrent_fits,
    )
    try:
        run_server(config, partial(_announce_url, config, not no_browser))
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package not in _EXTRA_MODULES:
            raise
        raise InputError(
            f"pyrank serve requires the web extra, and {package} is not installed; "
            'run pip install ".[web]" in the checkout of pyrank',
            code="missing_dependency",
            module=package,
        ) from None


def _announce_url(config: ServerConfig, should_open_browser: bool, url: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Shut down as on Ctrl-C.
    click.echo(url)
    if not config.host.is_loopback:
        click.echo("The connection is not encrypted. Use a trusted network or a proxy.", err=True)
    click.echo("Open this address in a browser. Ctrl-C stops the server.", err=True)
    if should_open_browser:
        # `webbrowser.open` blocks while a text-mode browser runs.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
