"""Distributes tasks over local processes or a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

lazy import joblib

from pyrank.errors import InputError
from pyrank.study.interruption import WorkerError
from pyrank.validation import validate_integer
lazy from pyrank.study.cluster import connect_client, run_on_cluster

_MAX_WORKER_COUNT = 1024
_PARENT_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class WorkerPool:
    """Runs tasks on the workers of a Dask scheduler, or else through joblib's active backend."""

    n_jobs: int | None
    scheduler_address: str | None

    def __post_init__(self) -> None:
        if self.n_jobs is None:
            return
        if validate_integer("n_jobs", self.n_jobs, -_MAX_WORKER_COUNT, _MAX_WORKER_COUNT) == 0:
            raise InputError(
                "n_jobs cannot be 0: pass a number of workers, or -1 for one per core",
                code="invalid_value",
                parameter="n_jobs",
                value=0,
            )

    @contextmanager
    def run_tasks[T](
        self, function: Callable[..., T], argument_tuples: Iterable[tuple[Any, ...]]
    ) -> Iterator[Iterator[T]]:
        """Yield an iterator of results in completion order. Leaving the block cancels the rest."""
        with ExitStack() as stack:
            backend, _ = joblib.parallel.get_active_backend()
            client = getattr(backend, "client", None)  # that of joblib's Dask backend
            if self.scheduler_address is not None:
                client = stack.enter_context(connect_client(self.scheduler_address))
            if client is None:
                results = self._run_with_joblib(backend, function, argument_tuples)
            else:
                results = run_on_cluster(client, function, argument_tuples)
            yield stack.enter_context(closing(results))

    def _run_with_joblib[T](
        self, backend: Any, function: Callable[..., T], argument_tuples: Iterable[tuple[Any, ...]]
    ) -> Generator[T]:
        has_child_processes = (
            isinstance(backend, joblib.parallel.LokyBackend)
            and joblib.effective_n_jobs(self.n_jobs) > 1
        )
        options: dict[str, Any] = {}
        if has_child_processes and "initializer" not in backend.backend_kwargs:
            options = {"initializer": _initialize_worker, "initargs": (os.getpid(),)}
        parallel = joblib.Parallel(
            self.n_jobs, return_as="generator_unordered", batch_size=1, **options
        )
        tasks = (joblib.delayed(function)(*arguments) for arguments in argument_tuples)
        results = None
        try:
            with ExitStack() as stack:
                if has_child_processes:
                    stack.enter_context(_ignore_interrupts())
                results = parallel(tasks)
            for result in results:  # noqa: UP028 (`yield from` would close it outside the filter)
                yield result
        except BrokenProcessPool as error:
            raise WorkerError(
                "a worker process was killed or crashed, for example for lack of memory"
            ) from error
        finally:
            if results is not None:
                with warnings.catch_warnings(action="ignore"):  # joblib warns of unread results
                    results.close()


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Make the processes that start in this block ignore Ctrl-C, even while they import."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _initialize_worker(parent_id: int) -> None:
    """Leave Ctrl-C to the parent process, and exit as soon as that process has ended."""

    def exit_with_parent() -> None:
        while os.getppid() == parent_id:
            time.sleep(_PARENT_POLL_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere, a process's parent ID never changes.
        threading.Thread(target=exit_with_parent, daemon=True).start()
