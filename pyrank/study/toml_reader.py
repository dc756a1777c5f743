"""Reads a study from a TOML file, whose keys are `Study`'s parameters, with `seed` for `rng`."""

import inspect
import itertools
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pyrank.atomic_file import PathLike
from pyrank.decision.loss import LOSS_REGISTRY, Loss
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.rules.custom import load_rule
from pyrank.study import registry
from pyrank.study.generators import Model
from pyrank.study.study import Study
from pyrank.validation import validate_integer, validate_type
from pyrank.vote_model import VoteModel
lazy from pyrank.io import read

MODELS: dict[str, type[Model]] = {
    re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower(): generator_type
    for name, generator_type in vars(registry).items()
    if not name.startswith("_")
}
"""The vote models that a specification file can name: `PlackettLuce` is `plackett_luce`."""


def read_study(path: PathLike) -> Study:
    """Read a study from a TOML specification file.

    Parameters
    ----------
    path : str or path-like
        The file. A rule, loss or metric written as `file.py:function` executes that Python file,
        whose path is relative to the directory of `path`.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        If the file cannot be read or parsed, or a key or a value is invalid.
    """
    try:
        document = tomllib.loads(Path(path).read_text("utf-8-sig"))
        return _build_study(document, Path(path).parent)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}", code="unreadable_file", path=str(path)
        ) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}", code="unreadable_file", path=str(path)) from error
    except InputError as error:
        raise error.add_context(str(path), path=str(path)) from error


def _build_study(document: dict[str, Any], base_directory: Path) -> Study:
    arguments = dict(document)
    if "models" in document:
        arguments["models"] = _expand_tables(document["models"], MODELS, "models", base_directory)
    if "losses" in document:
        arguments["losses"] = list(_read_losses(document["losses"], base_directory))
    for key in document.keys() & {"rules", "metrics"}:
        arguments[key] = [load_rule(name, base_directory) for name in _ensure_list(document[key])]
    if "assumed" in document:
        table = _validate_table(document["assumed"], "assumed")
        arguments["assumed"] = _construct_from_table(VoteModel, table, "assumed")
    if "seed" in document:
        arguments["rng"] = validate_integer("seed", arguments.pop("seed"), 0)
    return _construct_from_table(Study, arguments, "the study")


def _read_losses(entries: Any, base_directory: Path) -> Iterator[object]:
    for entry in _ensure_list(entries):
        if isinstance(entry, str):
            yield load_rule(entry, base_directory)
            continue
        for kind in _expand_tables(entry, LOSS_REGISTRY, "losses", base_directory):
            yield Loss.named(kind.name, *kind.parameters)


def _read_profile(entry: Any, base_directory: Path) -> object:
    """Read a path, or a table of `path` and the options of `pyrank.read`."""
    options = dict(entry) if isinstance(entry, dict) else {"path": entry}
    path = validate_type("the path of a profile", options.pop("path", None), str)
    return read(base_directory / path, **options)


def _expand_tables[T](
    tables: Any, constructors: Mapping[str, Callable[..., T]], section: str, base_directory: Path
) -> Iterator[T]:
    """Yield an object for each table and each combination of the values that it lists."""
    default_kind = next(iter(constructors))
    for table in _ensure_list(tables):
        _validate_table(table, section)
        value_lists = {key: _ensure_list(value) for key, value in table.items()}
        for key in table.keys() & {"model", "models"}:
            value_lists[key] = list(_expand_tables(table[key], constructors, key, base_directory))
        for key in table.keys() & {"models", "weights"}:  # A mixture takes these lists whole.
            value_lists[key] = [value_lists[key]]
        if "profile" in table:
            entries = value_lists["profile"]
            value_lists["profile"] = [_read_profile(entry, base_directory) for entry in entries]
        for key, values in value_lists.items():
            if not values:
                raise InputError(
                    f"{key} is empty in {section}: at least one value is required",
                    code="empty_input",
                    parameter=key,
                )
        for combination in itertools.product(*value_lists.values()):
            arguments = dict(zip(value_lists, combination, strict=True))
            kind = str(arguments.pop("kind", default_kind))
            if kind not in constructors:
                kinds = format_labels(constructors, len(constructors))
                raise InputError(
                    f"{section} has no kind {kind!r}, only {kinds}",
                    code="invalid_choice",
                    parameter="kind",
                    value=kind,
                    choices=tuple(constructors),
                )
            yield _construct_from_table(constructors[kind], arguments, f"{kind!r} in {section}")


def _construct_from_table[T](
    constructor: Callable[..., T], table: dict[str, Any], location: str
) -> T:
    """Return `constructor(**table)`, after checking the table's keys against its signature."""
    parameters = inspect.signature(constructor).parameters
    for key in table:
        if key not in parameters:
            valid_keys = ["seed" if name == "rng" else name for name in parameters]
            listed_keys = format_labels(valid_keys, len(valid_keys)) or "none"
            raise InputError(
                f"{location} has no key {key!r}: it takes {listed_keys}",
                code="invalid_choice",
                value=key,
                choices=tuple(valid_keys),
            )
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in table:
            raise InputError(
                f"{location} needs the key {name!r}", code="invalid_value", parameter=name
            )
    return constructor(**table)


def _ensure_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _validate_table(value: Any, section: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(
            f"{section} must hold tables of keys and values, not {value!r}",
            code="invalid_type",
            parameter=section,
        )
    return value
