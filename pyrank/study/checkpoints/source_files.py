"""Finds and hashes the source files of a study's custom rules and generators.

The hashes detect an edit that affects too few replicates for recomputation to find it.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, MethodType, ModuleType
from typing import Any

from pyrank.decision.loss import Loss
from pyrank.study.checkpoints.schema import SourceFile
from pyrank.study.combinators import Mixture
from pyrank.study.generators import WrappingGenerator

_LIBRARY_PACKAGES = sys.stdlib_module_names | {"pyrank"}
_INSTALLATION_DIRECTORIES = {"site-packages", "dist-packages"}


def hash_source_files(roots: Iterable[object]) -> list[SourceFile]:
    """Hash the files that define `roots` and the code that they reference, except libraries."""
    source_files = set()
    for path in _find_source_paths(roots):
        with suppress(OSError):  # code from a prompt or a notebook has no file
            source = path.read_bytes().replace(b"\r\n", b"\n")
            source_files.add(SourceFile(path.name, hashlib.sha256(source).hexdigest()))
    return sorted(source_files)


def _find_source_paths(roots: Iterable[object]) -> set[Path]:
    paths = set()
    pending = list(roots)
    visited: dict[int, object] = {}  # holds each object, so that its id is not reused
    while pending:
        value = pending.pop()
        if isinstance(value, str | bytes | int | float) or id(value) in visited:
            continue
        visited[id(value)] = value
        if isinstance(value, FunctionType | type | ModuleType) and _is_custom_code(value):
            file_name = _get_file_name(value)
            if file_name is not None:
                paths.add(Path(file_name))
        pending.extend(_list_references(value))
    return paths


def _get_module_name(definition: FunctionType | type | ModuleType) -> str:
    if isinstance(definition, FunctionType):  # `functools.wraps` overwrites `__module__`
        return str(definition.__globals__.get("__name__"))
    if isinstance(definition, ModuleType):
        return definition.__name__
    return str(definition.__module__)


def _get_file_name(definition: FunctionType | type | ModuleType) -> str | None:
    if isinstance(definition, FunctionType):
        return definition.__code__.co_filename
    if isinstance(definition, ModuleType):
        return getattr(definition, "__file__", None)
    return getattr(sys.modules.get(definition.__module__), "__file__", None)


def _is_custom_code(definition: FunctionType | type | ModuleType) -> bool:
    """Return whether `definition` is outside pyrank, the standard library and site-packages."""
    if _get_module_name(definition).partition(".")[0] in _LIBRARY_PACKAGES:
        return False
    return _INSTALLATION_DIRECTORIES.isdisjoint(Path(_get_file_name(definition) or "").parts)


def _list_references(value: Any) -> list[Any]:
    """Return the objects that `value` can call or read."""
    match value:
        case list() | tuple() | set() | frozenset():
            return list(value)
        case dict():
            return list(value.values())
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case staticmethod() | classmethod():
            return [value.__func__]
        case ModuleType():
            return []  # a function that references it selects the attributes
        case type():
            return [*value.__bases__, *vars(value).values()] if _is_custom_code(value) else []
        case FunctionType() if _is_custom_code(value):
            return _list_function_references(value)
    attributes = getattr(value, "__dict__", {})
    if isinstance(value, WrappingGenerator | Mixture | Loss) or _is_custom_code(type(value)):
        return [type(value), *attributes.values()]
    return [attributes.get("__wrapped__")]  # a library's decorator, such as `functools.cache`


def _list_function_references(function: FunctionType) -> list[Any]:
    names = set(_iterate_names(function.__code__))
    references = _look_up_names(function.__globals__, names)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # an unassigned variable
            references.append(cell.cell_contents)
    # The list grows during the loop, which follows `package.module.attribute`.
    searched_modules = set()
    for value in references:
        if isinstance(value, ModuleType) and value not in searched_modules:
            searched_modules.add(value)
            if _is_custom_code(value):
                references.extend(_look_up_names(vars(value), names))
    return [*references, function.__defaults__, function.__kwdefaults__]


def _iterate_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names in `code` and in the functions nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_names(constant)


def _look_up_names(namespace: dict[str, Any], names: set[str]) -> list[Any]:
    """Return the values of `names`, with lazy imports resolved as running the code would."""
    values = []
    for name in names & namespace.keys():
        value = namespace[name]
        if isinstance(value, LazyImportType):
            with suppress(ImportError):
                value = value.resolve()
        values.append(value)
    return values
