"""Background fits, which can be cancelled, on a fixed number of threads."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from typing import Literal

from pyrank.progress import ProgressCallback
from pyrank.result import Result

type FitStatus = Literal["queued", "running", "finished", "failed", "cancelled"]


class FitJob:
    """One call of `run_fit(progress)` on `executor`.

    Attributes
    ----------
    stage : int
        The number of the current pass, from 1. The number of passes is not known in advance.
    fraction : float
        The completed fraction of that pass.
    future : Future
        Holds the result or the exception.
    """

    def __init__(self, executor: Executor, run_fit: Callable[[ProgressCallback], Result]) -> None:
        self.stage = 1
        self.fraction = 0.0
        self._submit_time = time.monotonic()
        self._cancel_event = threading.Event()
        self.future = executor.submit(run_fit, self._record_progress)

    @property
    def status(self) -> FitStatus:
        if self._cancel_event.is_set():
            return "cancelled"
        if self.future.running():
            return "running"
        if not self.future.done():
            return "queued"
        return "failed" if self.future.exception() else "finished"

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self._submit_time

    def cancel(self) -> None:
        """Remove the fit from the queue, or stop it at its next progress report."""
        self._cancel_event.set()
        self.future.cancel()

    def _record_progress(self, fraction: float) -> None:
        if self._cancel_event.is_set():
            raise CancelledError  # An exception in the callback stops the engine.
        if fraction < self.fraction:
            self.stage += 1
        self.fraction = fraction
