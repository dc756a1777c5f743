"""Runs tasks on a Dask cluster.

joblib's Dask backend is not used: it never returns after a task fails on the scheduler, and it runs
the tasks of a one-thread cluster in the client.
"""

import itertools
import pickle
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

lazy import cloudpickle
lazy from distributed import Client, KilledWorker, wait

from pyrank.errors import InputError
from pyrank.study.interruption import WorkerError

_CONNECTION_TIMEOUT_SECONDS = 10
_NO_WORKER_TIMEOUT_SECONDS = 20
_POLL_SECONDS = 0.5
_PENDING_TASKS_PER_THREAD = 3


class _PickledCall:
    """Calls a function when it is unpickled.

    The scheduler then sees only bytes, and a failed import on a worker is the task's own error.
    """

    def __init__(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[Any, ...]]:
        return self._call


def connect_client(address: str) -> Any:
    """Return a client of the scheduler at `address`."""
    try:
        return Client(address, timeout=_CONNECTION_TIMEOUT_SECONDS)
    except ImportError as error:
        raise InputError(
            "a scheduler requires Dask: pip install distributed",
            code="missing_dependency",
            package="distributed",
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address}: {error}",
            code="invalid_value",
            parameter="scheduler",
            value=address,
        ) from error


def run_on_cluster[T](
    client: Any, function: Callable[..., T], argument_tuples: Iterable[tuple[Any, ...]]
) -> Generator[T]:
    """Yield the results in completion order, with a few tasks pending for each worker thread."""
    payloads = (cloudpickle.dumps(_PickledCall(function, values)) for values in argument_tuples)
    monitor = _WorkerMonitor(client)
    pending: set[Any] = set()
    try:
        while True:
            free_count = _PENDING_TASKS_PER_THREAD * max(monitor.count_threads(), 1) - len(pending)
            for payload in itertools.islice(payloads, max(free_count, 0)):
                pending.add(client.submit(pickle.loads, payload, pure=False))
            if not pending:
                return
            with suppress(TimeoutError, CancelledError):  # `_fetch_result` reports a cancellation
                wait(pending, _POLL_SECONDS, "FIRST_COMPLETED")
            for future in [future for future in pending if future.done()]:
                pending.remove(future)
                yield _fetch_result(future)
    finally:
        for future in pending:
            future.release()


class _WorkerMonitor:
    """Counts a cluster's threads, and raises `WorkerError` if it has none for too long."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._thread_count = 0
        self._next_poll_time = self._last_worker_time = time.monotonic()

    def count_threads(self) -> int:
        now = time.monotonic()
        if now < self._next_poll_time:
            return self._thread_count
        self._next_poll_time = now + _POLL_SECONDS
        if self._client.status != "running":
            raise WorkerError("the connection to the Dask scheduler was lost")
        try:
            self._thread_count = sum(self._client.nthreads().values())
        except OSError as error:
            raise WorkerError("the connection to the Dask scheduler was lost") from error
        if self._thread_count > 0:
            self._last_worker_time = now
        elif now - self._last_worker_time > _NO_WORKER_TIMEOUT_SECONDS:
            raise WorkerError(
                f"the Dask cluster has had no workers for {_NO_WORKER_TIMEOUT_SECONDS} s: they "
                "have not started, or they were killed or crashed"
            )
        return self._thread_count


def _fetch_result(future: Any) -> Any:
    try:
        return future.result()
    except KilledWorker as error:
        raise WorkerError(
            f"a task killed {error.allowed_failures + 1} Dask workers in a row, the last at "
            f"{error.last_worker.address}: a rule, metric or model crashes or runs out of memory"
        ) from error
    except CancelledError as error:
        raise WorkerError("the Dask scheduler cancelled a task, or was shut down") from error
    except ImportError as error:
        raise InputError(
            f"the Dask workers cannot import a module that the study needs ({error}): install it "
            "on every worker, or send a single file with Client.upload_file",
            code="missing_dependency",
            package=error.name,
        ) from error
