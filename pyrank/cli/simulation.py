"""What the commands that run a study share: their options, signal handling and number format."""

import math
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from pyrank.cli.errors import format_option
from pyrank.cli.terminal import print_error
from pyrank.errors import format_message
lazy from pyrank.study import Results, Study, WorkerError
lazy from pyrank.study.interruption import format_resume_advice

_WORKER_ERROR_EXIT_CODE = 1
_SIGNAL_EXIT_CODE_OFFSET = 128

_RUN_OPTIONS = (
    click.option(
        "--output",
        "-o",
        "output_directory",
        type=click.Path(path_type=Path),
        help="Directory for the results as CSV, and for finished chunks. Pass it again to resume.",
    ),
    click.option(
        "--jobs",
        "-j",
        "n_jobs",
        type=int,
        default=-1,
        help="Worker processes.  [default: one per core]",
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."
    ),
)


class _Termination(KeyboardInterrupt):
    """Raised on SIGTERM, so that the workers stop as they do on Ctrl-C."""


def run_options[F: Callable[..., Any]](function: F) -> F:
    """Add the options for the last three parameters of `run_study`."""
    for option in reversed(_RUN_OPTIONS):
        function = option(function)
    return function


def run_study(
    study: Study, output_directory: Path | None, n_jobs: int, scheduler: str | None
) -> Results:
    """Run `study`. After a signal or a lost worker, say how to resume it and exit."""

    def raise_termination(*_: object) -> None:
        raise _Termination

    previous_handler = signal.signal(signal.SIGTERM, raise_termination)
    try:
        return study.run(n_jobs, output=output_directory, scheduler=scheduler)
    except _Termination:
        cause, exit_code = "terminated", _SIGNAL_EXIT_CODE_OFFSET + signal.SIGTERM
    except KeyboardInterrupt:
        cause, exit_code = "interrupted", _SIGNAL_EXIT_CODE_OFFSET + signal.SIGINT
    except WorkerError as error:
        cause, exit_code = str(error), _WORKER_ERROR_EXIT_CODE
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    context = click.get_current_context()
    advice = format_resume_advice(output_directory)
    print_error(f"{cause}. {format_message(advice, partial(format_option, context.command))}")
    raise click.exceptions.Exit(exit_code)


def format_estimate(value: float | None, standard_error: float | None) -> str:
    """Round both numbers to the second significant digit of `standard_error`."""
    if value is None:
        return ""
    if not standard_error or math.isnan(standard_error):
        return f"{value:g}"
    decimals = max(0, 1 - math.floor(math.log10(standard_error)))
    return f"{value:,.{decimals}f} ± {standard_error:,.{decimals}f}"
