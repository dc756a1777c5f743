"""The directory in which a study saves its finished chunks, so that it can be resumed.

study.json                the manifest
chunks/POINT-FIRST.json   a chunk, named for its grid point and its first replicate
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pyrank.atomic_file import PathLike, atomic_write
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.study.checkpoints import schema, version_1
from pyrank.study.checkpoints.schema import Document, Manifest
from pyrank.study.chunks import Chunk, ChunkResult

_CHUNK_FILE_NAME = re.compile(r"[0-9]+-[0-9]+\.json")
_MANIFEST_ADVICE = "restore it, or choose another output directory"
_CHUNK_ADVICE = "remove it and run again"


class CheckpointStore:
    """The output directory of the study that `manifest` describes, created if it is absent.

    Opening it raises `InputError` if it holds other files, another specification, or chunks that
    were computed with other source files.
    """

    def __init__(
        self, directory: PathLike, manifest: Manifest, sums_shapes: list[tuple[int, int]]
    ) -> None:
        self._sums_shapes = sums_shapes
        self.directory = Path(directory)
        self._manifest_path = self.directory / "study.json"
        self._version_1_study_hash: str | None = None
        if self._manifest_path.exists():
            self._stored_manifest = self._load_manifest()
            self._validate_specification(manifest)
            self._validate_source_files(manifest)
        else:
            self._validate_directory_is_empty()
            self._stored_manifest = manifest
            _write_document(self._manifest_path, schema.serialize_manifest(manifest))
        # Saved chunks keep their boundaries, even if the cost model would now choose others.
        self.chunk_sizes = self._stored_manifest.chunk_sizes
        self._manifest = replace(manifest, chunk_sizes=self.chunk_sizes)
        self._study_hash = schema.compute_study_hash(self._manifest)

    @property
    def is_version_1(self) -> bool:
        """Whether the stored manifest is in version 1 of the format."""
        return self._version_1_study_hash is not None

    def load_chunks(self) -> Iterator[ChunkResult]:
        """Yield the saved chunks, in no particular order."""
        for path in self._list_chunk_paths():
            document = _read_document(path, _CHUNK_ADVICE)
            try:
                if document["version"] == version_1.VERSION:
                    result = version_1.parse_chunk(document, self._version_1_study_hash)
                else:
                    result = schema.parse_chunk(document, self._study_hash)
                self._validate_chunk(result, path)
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"{path} is not a chunk of this study ({_describe_error(error)}): "
                    f"{_CHUNK_ADVICE}",
                    code="invalid_checkpoint",
                    path=str(path),
                ) from error
            yield result

    def save_chunk(self, result: ChunkResult) -> None:
        """Write a finished chunk atomically."""
        document = schema.serialize_chunk(result, self._study_hash)
        _write_document(self.get_chunk_path(result.chunk), document)

    def get_chunk_path(self, chunk: Chunk) -> Path:
        """Return the path of the file for `chunk`."""
        return self.directory / "chunks" / f"{chunk.point_index}-{chunk.first_replicate}.json"

    def update_stored_files(self) -> None:
        """Convert version 1 files and record the current source files. Call it after verifying."""
        # The manifest is last: a version 1 manifest accepts chunks of both versions.
        if self.is_version_1:
            for result in self.load_chunks():
                self.save_chunk(result)
        if self._manifest != self._stored_manifest:
            _write_document(self._manifest_path, schema.serialize_manifest(self._manifest))
        self._stored_manifest = self._manifest
        self._version_1_study_hash = None

    def _list_chunk_paths(self) -> list[Path]:
        paths = self.directory.glob("chunks/*.json")
        return [path for path in paths if _CHUNK_FILE_NAME.fullmatch(path.name)]

    def _load_manifest(self) -> Manifest:
        document = _read_document(self._manifest_path, _MANIFEST_ADVICE)
        try:
            if document["version"] == version_1.VERSION:
                self._version_1_study_hash = version_1.compute_study_hash(document)
                manifest = version_1.parse_manifest(document)
            else:
                manifest = schema.parse_manifest(document)
            _validate_chunk_sizes(manifest)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self._manifest_path} is malformed ({_describe_error(error)}): "
                f"{_MANIFEST_ADVICE}",
                code="invalid_checkpoint",
                path=str(self._manifest_path),
            ) from error
        return manifest

    def _validate_directory_is_empty(self) -> None:
        if any(not path.name.startswith(".") for path in self.directory.glob("*")):
            raise InputError(
                f"{self.directory} holds other files: choose a new or empty output directory",
                code="invalid_value",
                parameter="output",
                value=str(self.directory),
            )

    def _validate_specification(self, manifest: Manifest) -> None:
        stored = self._stored_manifest.specification
        keys = dict.fromkeys([*stored, *sorted(schema.Specification.__optional_keys__)])
        changed_keys = [key for key in keys if stored.get(key) != manifest.specification.get(key)]
        if changed_keys:
            raise InputError(
                f"{self.directory} holds a study that differs in {format_labels(changed_keys)}: "
                "restore the specification to resume it, or choose another output directory",
                code="stale_checkpoint",
                path=str(self.directory),
                parameters=changed_keys,
            )

    def _validate_source_files(self, manifest: Manifest) -> None:
        current_hashes = {file.sha256 for file in manifest.source_files}
        stored_files = self._stored_manifest.source_files
        changed_names = [file.name for file in stored_files if file.sha256 not in current_hashes]
        # Without chunks nothing is stale, as after fixing a rule that raised on its first call.
        if changed_names and self._list_chunk_paths():
            raise InputError(
                f"{self.directory} holds a study that differs in the source code of "
                f"{format_labels(changed_names)}: restore the code to resume it, or choose another "
                "output directory. If the edit cannot affect the results, delete the file's entry "
                f'under "source_files" in {self._manifest_path}',
                code="stale_checkpoint",
                path=str(self.directory),
                source_files=changed_names,
            )

    def _validate_chunk(self, result: ChunkResult, path: Path) -> None:
        """Raise `ValueError` unless `result` is one of this study's chunks, at its own path."""
        chunk = result.chunk
        specification = self._manifest.specification
        if path != self.get_chunk_path(chunk) or chunk.point_index >= len(self.chunk_sizes):
            raise ValueError("its file name does not match its grid point and first replicate")
        chunk_size = self.chunk_sizes[chunk.point_index]
        remaining_count = specification["replicates"] - chunk.first_replicate
        if (
            chunk.first_replicate % chunk_size != 0
            or remaining_count <= 0
            or chunk.replicate_count != min(chunk_size, remaining_count)
        ):
            raise ValueError("its replicates do not match the chunk size")
        if result.sums.shape not in self._sums_shapes:
            raise ValueError(f"its sums have shape {result.sums.shape}, not {self._sums_shapes[0]}")


def _validate_chunk_sizes(manifest: Manifest) -> None:
    stored = manifest.specification
    point_count = len(stored["models"]) * len(stored["n_items"]) * len(stored["n_judges"])
    are_positive = all(isinstance(size, int) and size > 0 for size in manifest.chunk_sizes)
    if len(manifest.chunk_sizes) != point_count or not are_positive:
        raise ValueError("the chunk sizes must be one positive integer for each grid point")


def _describe_error(error: Exception) -> str:
    return f"the key {error} is missing" if isinstance(error, KeyError) else str(error)


def _read_document(path: Path, advice: str) -> Document:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read {path} ({error}): {advice}", code="unreadable_file", path=str(path)
        ) from error
    if not (
        isinstance(document, dict)
        and document.get("format") == schema.FORMAT_NAME
        and document.get("version") in (version_1.VERSION, schema.VERSION)
    ):
        raise InputError(
            f"{path} is not in version {version_1.VERSION} or {schema.VERSION} of the study format",
            code="unreadable_file",
            path=str(path),
        )
    return document


def _write_document(path: Path, document: Document) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot create the directory {path.parent}: {error.strerror}",
            code="unwritable_file",
            path=str(path.parent),
        ) from error
    with atomic_write(path) as file:
        json.dump(document, file)
