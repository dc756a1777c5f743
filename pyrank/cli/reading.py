"""The reading options and input functions that the commands share."""

import functools
import re
import shlex
from collections.abc import Callable, Mapping
from typing import Any

import click

from pyrank.cli.options import validate_output_paths
from pyrank.cli.terminal import escape_control_characters
from pyrank.errors import InputError
from pyrank.formats.cells.cell_table import CellTable
from pyrank.formats.cells.document import read_cell_table
from pyrank.formats.cells.source import prefix_errors_with_source
from pyrank.formats.options import OPTION_SPECS, OptionSpec, convert_to_tuple
from pyrank.validation import get_choices
lazy from pyrank.formats.reading import read_observations
lazy from pyrank.pairwise import Comparisons
lazy from pyrank.profile import Profile

type ReadOptionValues = dict[str, Any]
"""The reading options on the command line, as keywords of `pyrank.read`."""

type _Command = Callable[..., Any]

# The prefix avoids collisions with a command's own parameters.
_PARAMETER_PREFIX = "read_"
_CLICK_SETTINGS: dict[str, dict[str, Any]] = {
    "text": {},
    "mapping": {},
    "boolean": {"type": click.BOOL},
    "flag": {"is_flag": True, "default": None},
    "row_number": {"type": click.IntRange(0)},
    "path": {"type": click.Path()},
}
_WEIGHTED_COLUMN = re.compile(r"(?P<column>.+)=\s*(?P<weight>-?\d*\.?\d+)")


_SCHEMA_SPECS = {
    "schema": OptionSpec("Read by this saved schema.", "FILE", value_type="path"),
    "save_schema": OptionSpec("Write the schema as JSON, even if questions are open.", "FILE"),
}


def reading_options(command: _Command) -> _Command:
    """Add every reading option to `command`, which receives them as the argument `reading`."""
    return _add_options(command, _SCHEMA_SPECS | OPTION_SPECS)


def sheet_options(command: _Command) -> _Command:
    """Like `reading_options`, but add only the options that apply to any table."""
    specs = {name: spec for name, spec in OPTION_SPECS.items() if spec.applies_to_any_table}
    return _add_options(command, specs)


def list_auxiliary_inputs(reading: ReadOptionValues) -> list[str]:
    """Return the paths among the values of `reading`."""
    specs = _SCHEMA_SPECS | OPTION_SPECS
    return [value for name, value in reading.items() if specs[name].value_type == "path"]


def read_data(path: str, reading: ReadOptionValues) -> Profile | Comparisons:
    """Read ballots or head-to-head results, and print their `origin` to stderr."""
    keywords = dict(reading)
    if "score" in reading:
        keywords["score"] = dict(map(_parse_weighted_column, reading["score"]))
    for name in reading.keys() & {"where", "roles", "verdicts"}:
        keywords[name] = parse_assignments(name, reading[name])
    schema_path = keywords.pop("save_schema", None)
    if schema_path is not None:
        validate_output_paths([path, *list_auxiliary_inputs(reading)], schema_path)
    observations = read_observations(path, keywords, _format_command_prefix(), schema_path)
    click.echo(escape_control_characters(observations.origin), err=True)
    return Comparisons(observations) if observations.kind == "pairs" else Profile(observations)


def read_profile(path: str, reading: ReadOptionValues) -> Profile:
    """Like `read_data`, but reject head-to-head results."""
    data = read_data(path, reading)
    if not isinstance(data, Profile):
        raise InputError(
            f"{path}: this command requires ballots; use `pyrank rank` for head-to-head results",
            code="unsupported_data",
            source=path,
        )
    return data


def read_table(path: str, reading: ReadOptionValues) -> CellTable:
    """Read the cells of a table, with the values of `sheet_options`."""
    with prefix_errors_with_source(path):
        return read_cell_table(path, **reading)


def _add_options(command: _Command, specs: Mapping[str, OptionSpec]) -> _Command:
    @functools.wraps(command)
    def collect_options(*arguments: Any, **keywords: Any) -> Any:
        values = {name: keywords.pop(_PARAMETER_PREFIX + name) for name in specs}
        reading = {name: value for name, value in values.items() if value not in (None, ())}
        return command(*arguments, reading=reading, **keywords)

    decorated_command: _Command = collect_options
    for name, spec in reversed(list(specs.items())):
        decorated_command = _create_click_option(name, spec)(decorated_command)
    return decorated_command


def _create_click_option(name: str, spec: OptionSpec) -> Callable[[_Command], _Command]:
    if spec.choices is None:
        settings = _CLICK_SETTINGS[spec.value_type]
    else:
        settings = {"type": click.Choice(get_choices(spec.choices))}
    return click.option(
        "--" + name.replace("_", "-"),
        _PARAMETER_PREFIX + name,
        help=spec.description,
        metavar=f"{spec.metavar}..." if spec.is_repeatable else spec.metavar,
        multiple=spec.is_repeatable,
        **settings,
    )


def _format_command_prefix() -> str:
    """Return the running command with the options that were typed, except the reading options."""
    context = click.get_current_context()
    words = ["pyrank", context.info_name or ""]
    for parameter in context.command.params:
        name = parameter.name or ""
        is_typed = context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
        if (
            not is_typed
            or not isinstance(parameter, click.Option)
            or name.startswith(_PARAMETER_PREFIX)
        ):
            continue
        value = context.params[name]
        if parameter.is_flag:
            words += parameter.secondary_opts[:1] if value is False else parameter.opts[:1]
            continue
        for argument in value if parameter.multiple else [value]:
            words += [parameter.opts[0], str(argument)]
    return shlex.join(words)


def parse_assignments(name: str, texts: tuple[str, ...]) -> dict[str, Any]:
    """Parse the `KEY=VALUE` arguments of `--where`, `--roles` or `--verdicts`."""
    mapping: dict[str, Any] = {}
    for text in texts:
        # A filter's value may contain "=", and so may a verdict such as A=B.
        key, sign, value = text.partition("=") if name == "where" else text.rpartition("=")
        if not sign:
            raise InputError(
                f"--{name} must be {OPTION_SPECS[name].metavar}, not {text!r}",
                code="invalid_value",
                parameter=name,
            )
        if name == "where":
            mapping[key] = [*convert_to_tuple(mapping[key]), value] if key in mapping else value
        else:
            mapping[key] = float(value) if re.fullmatch(r"\d*\.?\d+", value) else value
    return mapping


def _parse_weighted_column(text: str) -> tuple[str, float]:
    """Parse `COLUMN[=WEIGHT]`. The default weight is 1."""
    match = _WEIGHTED_COLUMN.fullmatch(text)
    if match is None:
        return text, 1.0
    return match["column"], float(match["weight"])
