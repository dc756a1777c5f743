"""The exit code for an error, and its message with options in command-line syntax."""

import shlex
from functools import partial

import click

from pyrank.errors import InputError, Option, format_message
lazy from pyrank.formats.questions import format_flags
lazy from pyrank.models.convergence import ConvergenceError

_INPUT_ERROR_EXIT_CODE = 2
_CONVERGENCE_ERROR_EXIT_CODE = 1
_FLAGS_BY_KEYWORD = {"n_jobs": "--jobs", "rng": "--seed"}


def get_exit_code(error: InputError | ConvergenceError) -> int:
    """Return the exit code with which the command reports `error`."""
    return _INPUT_ERROR_EXIT_CODE if isinstance(error, InputError) else _CONVERGENCE_ERROR_EXIT_CODE


def format_error(command: click.Command, error: InputError | ConvergenceError) -> str:
    """Return the message of `error`, with each `Option` in it as it is typed after `command`."""
    return format_message(error.message, partial(format_option, command))


def format_option(command: click.Command, option: Option) -> str:
    """Format a keyword argument as it is typed after `command`, such as `--unranked last`."""
    flag = _FLAGS_BY_KEYWORD.get(option.name, "--" + option.name.replace("_", "-"))
    if option.value is None:
        return flag
    if isinstance(option.value, list | dict):
        return format_flags({option.name: option.value})
    if option.value is True and _is_flag(command, flag):
        return flag
    if isinstance(option.value, bool):
        return f"{flag} {str(option.value).lower()}"
    return f"{flag} {_quote_argument(str(option.value))}"


def _is_flag(command: click.Command, flag: str) -> bool:
    return any(
        isinstance(parameter, click.Option) and parameter.is_flag and flag in parameter.opts
        for parameter in command.params
    )


def _quote_argument(value: str) -> str:
    """Quote `value` if a shell needs that. Unlike `shlex.quote`, accept non-ASCII letters."""
    return value if value.isalnum() else shlex.quote(value)
