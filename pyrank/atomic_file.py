"""Atomic file writes: the target is either completely replaced or left unchanged."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from pyrank.errors import InputError

type PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike, mode: Literal["w", "wb"] = "w") -> Iterator[IO[Any]]:
    """Yield an open file that replaces `path` when the block exits without an exception.

    Text is encoded as UTF-8, without newline translation. An `OSError` becomes an `InputError`.
    """
    target = Path(path)
    open_options: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if mode == "w" else {}
    try:
        if target.exists() and not target.is_file():
            # A rename would replace the pipe or device with a regular file.
            with target.open(mode, **open_options) as file:
                yield file
        else:
            with (
                _replace_on_success(target.resolve()) as temporary_path,
                temporary_path.open(mode, **open_options) as file,
            ):
                yield file
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise InputError(
            f"cannot write {os.fspath(path)}: {error.strerror or error}",
            code="unwritable_file",
            path=os.fspath(path),
        ) from error


@contextmanager
def _replace_on_success(target: Path) -> Iterator[Path]:
    """Yield a temporary path with the permissions of `target`, then rename it to `target`."""
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        temporary_path.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary_path)
        yield temporary_path
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)
