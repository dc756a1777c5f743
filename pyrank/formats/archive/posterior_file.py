"""The container of a saved posterior: a NumPy `.npz` file with a JSON member named `header`."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from pyrank.atomic_file import PathLike, atomic_write
from pyrank.errors import InputError
from pyrank.formats.archive import version1, version2
from pyrank.formats.archive.record import PosteriorRecord
from pyrank.limits import validate_limit
from pyrank.validation import validate_type

FORMAT_NAME = "pyrank posterior"
FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 4 * 2**30

_MEMBER_HEADER_BYTES = 256  # an upper bound for the .npy header
_DECODERS = {1: version1.decode_record, 2: version2.decode_record}
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


def write_archive(record: PosteriorRecord, path: PathLike) -> None:
    """Write `record` atomically, in the current format version."""
    header_keys, array_members = version2.encode_record(record)
    header = {"format": FORMAT_NAME, "version": FORMAT_VERSION, **header_keys}
    members: dict[str, Any] = dict(array_members)
    members["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    byte_count = sum(array.nbytes + _MEMBER_HEADER_BYTES for array in members.values())
    validate_limit(byte_count, MAX_UNPACKED_BYTES, "bytes")
    with atomic_write(path, "wb") as file:
        np.savez_compressed(file, **members)


def read_archive[T](path: PathLike, convert_record: Callable[[PosteriorRecord], T]) -> T:
    """Read an archive of any version, without pickle, and return `convert_record(record)`.

    The conversion validates the draws, so its errors are reported as errors in the file.
    """
    if isinstance(path, os.PathLike):
        name = os.fspath(path)
    else:
        name = validate_type("the path", path, str)
    try:
        with NpzFile(name, allow_pickle=False) as archive:  # type: ignore[arg-type]
            return convert_record(_decode_archive(archive))
    except OSError as error:
        raise InputError(
            f"cannot read {name}: {error.strerror or error}", code="unreadable_file", path=name
        ) from error
    except InputError as error:
        raise error.add_context(f"cannot load {name}", path=name) from error
    except _CORRUPTION_ERRORS as error:
        raise InputError(
            f"{name} is not a saved posterior, or is damaged ({error})",
            code="unreadable_file",
            path=name,
        ) from error


def _decode_archive(archive: Any) -> PosteriorRecord:
    byte_count = sum(member.file_size for member in archive.zip.infolist())
    validate_limit(byte_count, MAX_UNPACKED_BYTES, "bytes")
    header = json.loads(archive["header"].tobytes())
    if header["format"] != FORMAT_NAME:
        raise InputError(
            f"its format is {header['format']!r:.80}, not {FORMAT_NAME!r}", code="unreadable_file"
        )
    if header["version"] not in _DECODERS:
        raise InputError(
            f"it has format version {header['version']!r:.20}, and this release of pyrank reads "
            f"versions 1 to {FORMAT_VERSION}",
            code="unsupported_version",
            version=header["version"],
        )
    return _DECODERS[header["version"]](header, archive)
