"""`Upload`: a file in memory, the user's adjustments to its reading, and its fit."""

import io
import re
import threading
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pyrank.aggregation import rank
from pyrank.errors import InputError
from pyrank.formats.options import OPTION_SPECS
from pyrank.formats.preview import create_fallback_schema
from pyrank.formats.questions import merge_options
from pyrank.io import TableSchema, infer_schema, read
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.web.fits import FitJob

type UploadSource = Literal["file", "paste", "example"]

SEED = 0
"""The default of `pyrank rank --seed`, so that the page and the command agree."""

_DEFAULT_FILE_NAME = "upload.csv"
_MAX_FILE_NAME_LENGTH = 120


@dataclass(frozen=True)
class Adjustment:
    """An answer, a role or a setting that the user selected.

    Attributes
    ----------
    subject, value
        What it concerns and what was selected, in plain language.
    options
        The keywords of `pyrank.read` that state it. If empty, it only removes its predecessor.
    field_name
        The form field that it came from, if any. It replaces that field's earlier adjustment.
    """

    subject: str
    value: str
    options: dict[str, Any]
    field_name: str | None = None


@dataclass(frozen=True)
class Reading:
    """The outcome of reading with `options`. `data` is None if a question or `error` is open."""

    options: dict[str, Any]
    schema: TableSchema | None = None
    data: Profile | Comparisons | None = None
    error: InputError | None = None


class Upload:
    """One uploaded file. Hold `lock` to change it, or to read several attributes consistently.

    Attributes
    ----------
    file_name : str
        For display only. It is never opened.
    source : {"file", "paste", "example"}
    adjustments : tuple of Adjustment
    reading : Reading
    revision : int
        Increases with each reading, so that a form from an outdated page is detected.
    job : FitJob or None
        The fit of the current reading.
    """

    def __init__(self, file_name: str, content: bytes, source: UploadSource = "file") -> None:
        self.file_name = sanitize_file_name(file_name)
        self.content = content
        self.source = source
        self.lock = threading.RLock()
        self.adjustments: tuple[Adjustment, ...] = ()
        self.revision = 0
        self.job: FitJob | None = None
        self._is_closed = False
        self.reading = self._read_content({})

    def open_content(self) -> io.BytesIO:
        """Return the content as an open file that has the upload's name."""
        file = io.BytesIO(self.content)
        file.name = self.file_name
        return file

    def add_adjustments(self, additions: list[Adjustment]) -> None:
        """Apply `additions`, each in place of any earlier adjustment from its form field."""
        replaced_names = {addition.field_name for addition in additions} - {None}
        retained = [entry for entry in self.adjustments if entry.field_name not in replaced_names]
        self.set_adjustments([*retained, *(entry for entry in additions if entry.options)])

    def set_adjustments(self, adjustments: Iterable[Adjustment]) -> None:
        """Read the content again with `adjustments`, and discard the fit."""
        adjustments = tuple(adjustments)
        reading = self._read_content(merge_options(*(entry.options for entry in adjustments)))
        self.cancel_fit()
        self.adjustments = adjustments
        self.reading = reading
        self.revision += 1

    def start_fit(self, executor: Executor) -> None:
        """Fit the data in the background, unless that is done or in progress."""
        data = self.reading.data
        if data is None or (self.job is not None and self.job.status != "failed"):
            return
        self.job = FitJob(executor, lambda progress: rank(data, rng=SEED, progress=progress))
        if self._is_closed:  # `close` does not take `lock`, which a long read may hold.
            self.cancel_fit()

    def cancel_fit(self) -> None:
        """Stop and discard any fit."""
        job, self.job = self.job, None
        if job is not None:
            job.cancel()

    def close(self) -> None:
        """Cancel the fit, and any that a concurrent request starts."""
        self._is_closed = True
        self.cancel_fit()

    def _read_content(self, options: dict[str, Any]) -> Reading:
        _reject_path_options(options)
        schema = None
        try:
            schema = infer_schema(self.open_content(), **options)
            if schema.questions:
                return Reading(options, schema)
            return Reading(options, schema, data=read(self.open_content(), **options))
        except InputError as error:
            with suppress(InputError):
                schema = schema or create_fallback_schema(self.open_content(), options)
            return Reading(options, schema, error=error.with_traceback(None))


def sanitize_file_name(file_name: str) -> str:
    """Return the last path component, without control characters or a leading hyphen or dot."""
    base_name = re.split(r"[/\\]", file_name)[-1]
    printable_name = "".join(filter(str.isprintable, base_name))[-_MAX_FILE_NAME_LENGTH:]
    return printable_name.lstrip("-. ") or _DEFAULT_FILE_NAME


def _reject_path_options(options: dict[str, Any]) -> None:
    for name in options:
        if OPTION_SPECS[name].value_type == "path":
            raise InputError(
                f"the option {name} names a file, and is not available on the web page",
                code="invalid_value",
                parameter=name,
            )
