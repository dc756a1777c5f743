"""Progress reporting for long computations."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import BarColumn, TimeElapsedColumn
lazy from rich.progress import Progress as ProgressBar

type ProgressCallback = Callable[[float], None]
"""A function that receives the completed fraction, from 0 to 1."""

type Progress = bool | ProgressCallback
"""The type of `progress=`: whether to show a bar on a terminal, or a callback."""


def ignore_progress(fraction: float) -> None:
    """A `ProgressCallback` that does nothing."""


@contextmanager
def track_progress(progress: Progress, description: str) -> Iterator[ProgressCallback]:
    """Yield the callback for `progress`. A bar is shown only if stderr is a terminal."""
    if callable(progress):
        yield progress
    elif progress and sys.stderr.isatty():
        columns = description, BarColumn(), TimeElapsedColumn()
        with ProgressBar(*columns, console=Console(stderr=True), transient=True) as bar:
            task_id = bar.add_task(description, total=1)
            yield lambda fraction: bar.update(task_id, completed=fraction)
    else:
        yield ignore_progress
