"""Reading and decoding of a path, standard input or an open file."""

import codecs
import io
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
lazy import gzip
lazy import zlib

lazy import charset_normalizer

from pyrank.atomic_file import PathLike
from pyrank.errors import InputError, Option
from pyrank.limits import MAX_FILE_BYTES, validate_limit

type Source = PathLike | IO[Any]
"""A path, `"-"` for standard input, or an open file."""

_DEFAULT_ENCODINGS = ("utf_8", "utf_16", "cp1252")
_GZIP_SIGNATURE = b"\x1f\x8b"


def get_source_name(source: Source) -> str:
    """Return the name under which messages refer to `source`."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
    return str(getattr(source, "name", "the input"))


def is_source(value: object) -> bool:
    """Return whether `value` is a path or an open file."""
    return isinstance(value, str | os.PathLike | io.IOBase)


@contextmanager
def prefix_errors_with_source(source: Source) -> Iterator[None]:
    """Add the name of `source` to the message and the fields of any `InputError`."""
    try:
        yield
    except InputError as error:
        name = get_source_name(source)
        # In a nested read, `row` and `column` refer to the innermost source.
        raise error.add_context(name, source=error.fields.get("source", name)) from None


def read_bytes(source: Source) -> bytes:
    """Return the content of `source`, decompressed. It must not exceed `MAX_FILE_BYTES`."""
    content = _read_source(source)
    if not content.startswith(_GZIP_SIGNATURE):
        return content
    try:
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(content)))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot decompress the file: {error}", code="unreadable_file") from None


def _read_source(source: Source) -> bytes:
    try:
        if isinstance(source, str) and source == "-":
            return _read_within_limit(sys.stdin.buffer)
        if isinstance(source, str | os.PathLike):
            validate_limit(Path(source).stat().st_size, MAX_FILE_BYTES, "bytes")
            with Path(source).open("rb") as file:
                return _read_within_limit(file)
        if hasattr(source, "read"):
            return _read_within_limit(source)
    except OSError as error:
        raise InputError(
            f"cannot read the file: {error.strerror or error}", code="unreadable_file"
        ) from error
    message = f"source must be a path or an open file, not a {type(source).__name__}"
    if hasattr(source, "columns"):
        message += "; use Profile.from_frame for a data frame"
    raise InputError(message, code="invalid_type", parameter="source")


def convert_to_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """Decode with `encoding`, or as UTF-8, UTF-16 or Windows-1252, and name it unless UTF-8."""
    if encoding is None and content.isascii() and b"\0" not in content:
        return content, None
    # The infinite threshold accepts every valid decoding, because labels can resemble mojibake.
    matches = charset_normalizer.from_bytes(
        content,
        cp_isolation=[encoding] if encoding else list(_DEFAULT_ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    # Most byte strings are valid Windows-1252, so it has the lowest precedence.
    best_match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if best_match is None:
        raise InputError(
            t"the file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; "
            t"specify its encoding with {Option('encoding')}",
            code="unreadable_file",
            parameter="encoding",
            value=encoding,
        )
    name = {"cp1252": "Windows-1252", "utf_8": None}.get(best_match.encoding, best_match.encoding)
    return str(best_match).encode().removeprefix(codecs.BOM_UTF8), name


def _read_within_limit(file: Any) -> bytes:
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"the input exceeds the limit of {MAX_FILE_BYTES:,} bytes",
            code="limit_exceeded",
            limit=MAX_FILE_BYTES,
        )
    return content.encode() if isinstance(content, str) else bytes(content)
