"""Drives the web page through Flask's test client, and starts `pyrank serve` as a process."""

import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import numpy as np
from flask.testing import FlaskClient

from pyrank.web.app import create_app
from pyrank.web.config import ServerConfig
from pyrank.web.state import ServerState

TIMEOUT_SECONDS = 30
POLL_INTERVAL_SECONDS = 0.01


def wait_until(condition: Callable[[], object]) -> None:
    """Return once `condition()` is true, and fail after `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"the condition is false after {TIMEOUT_SECONDS} s"
        time.sleep(POLL_INTERVAL_SECONDS)


@contextmanager
def open_client(**settings) -> Iterator[FlaskClient]:
    """Yield a client, which opens no socket, of an application with `ServerConfig(**settings)`."""
    with closing(ServerState(ServerConfig(**settings))) as state:
        yield create_app(state).test_client()


def post_file(client: FlaskClient, text: str, file_name: str = "panel.csv", **options):
    """Submit the start page's form with a file that contains `text`."""
    return client.post("/uploads", data={"file": (io.BytesIO(text.encode()), file_name)}, **options)


@contextmanager
def run_server_process(*arguments: str, **environment: str):
    """Yield a `pyrank serve` process on a free port, and the URL that it printed."""
    with subprocess.Popen(
        [sys.executable, "-m", "pyrank", "serve", "--port", "0", "--no-browser", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            yield process, url
        finally:
            process.kill()


def simulate_score_table(item_count: int, judge_count: int, seed: int = 0) -> str:
    """Return a long CSV table in which three judges score each item."""
    rng = np.random.default_rng(seed)
    offsets = rng.normal(0, 0.7, judge_count)
    lines = ["judge,item,score"]
    for item, utility in enumerate(rng.normal(6, 1.2, item_count)):
        for judge in rng.choice(judge_count, 3, replace=False):
            lines.append(f"R{judge},P{item},{utility + offsets[judge] + rng.normal(0, 0.6):.1f}")
    return "\n".join(lines) + "\n"
