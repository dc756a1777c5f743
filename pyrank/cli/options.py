"""The options that several commands share, and the validation of their output paths."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pyrank.errors import InputError

OUTPUT_PATH = click.Path(dir_okay=False)
"""The type of an option that names an output file."""

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seed of the simulation."
)


def add_option_group(
    command: Callable[..., Any],
    keyword: str,
    group_type: type,
    options: Sequence[Callable[..., Any]],
) -> Callable[..., Any]:
    """Add `options`. `command` receives their values as `keyword`, in a `group_type`."""

    @wraps(command)
    def collect_options(**keywords: Any) -> Any:
        values = {field.name: keywords.pop(field.name) for field in fields(group_type)}
        return command(**keywords, **{keyword: group_type(**values)})

    decorated_command: Callable[..., Any] = collect_options
    for option in reversed(options):
        decorated_command = option(decorated_command)
    return decorated_command


def validate_output_paths(input_paths: Iterable[str], *output_paths: str | None) -> None:
    """Check, before any long computation, that each output is a distinct file in a directory."""
    used_files = set(map(_get_file_identity, input_paths))
    for path in filter(None, output_paths):
        if path == "-":
            raise InputError(
                "an output path must be a file, not -; use --json for standard output",
                code="invalid_value",
                path=path,
            )
        identity = _get_file_identity(path)
        if identity in used_files:
            raise InputError(
                f"{path} is also an input or another output, and would be overwritten",
                code="conflicting_options",
                path=path,
            )
        directory = Path(path).resolve().parent
        if not directory.is_dir():
            raise InputError(
                f"cannot write {path}: the directory {directory} does not exist",
                code="unwritable_file",
                path=path,
            )
        used_files.add(identity)


def _get_file_identity(path: str) -> Hashable:
    """Return a key that is equal for all paths of a file, even where letter case is ignored."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
