"""Version 2 of the stored format: the JSON documents of the manifest and of a chunk.

Every key is spelled out here, and `docs/studies.md` describes them. A parser raises `KeyError`,
`TypeError` or `ValueError` for a malformed document.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from pyrank.study.chunks import Chunk, ChunkResult, Probe

FORMAT_NAME = "pyrank study"
VERSION = 2

type Document = dict[str, Any]


class Specification(TypedDict):
    """The arguments that determine a study's results, with objects replaced by their keys."""

    n_items: list[int]
    n_judges: list[int]
    models: list[str]
    rules: list[str]
    rule_names: list[str]
    losses: list[str]
    replicates: int
    seed: int
    assumed: str | None
    draws: int
    # These are absent at their defaults.
    model: NotRequired[str]
    metrics: NotRequired[list[list[str]]]


class SourceFile(NamedTuple):
    """A file of custom code. Only its hash is compared, so it can be moved or renamed."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Manifest:
    """The contents of `study.json`. Version 1 lacks the `rules` key and the source files."""

    specification: Mapping[str, Any]
    chunk_sizes: list[int]
    source_files: list[SourceFile]


def compute_study_hash(manifest: Manifest) -> str:
    """Return the hash by which a chunk identifies its study."""
    return _hash_document(
        {"specification": manifest.specification, "chunk_sizes": manifest.chunk_sizes}
    )


def serialize_manifest(manifest: Manifest) -> Document:
    """Return the document for `study.json`."""
    return {
        "format": FORMAT_NAME,
        "version": VERSION,
        "specification": manifest.specification,
        "chunk_sizes": manifest.chunk_sizes,
        "source_files": {file.sha256: file.name for file in manifest.source_files},
    }


def parse_manifest(document: Document) -> Manifest:
    """Invert `serialize_manifest`."""
    stored = document["specification"]
    return Manifest(
        specification={
            key: stored[key]
            for key in Specification.__annotations__
            if key in Specification.__required_keys__ or key in stored
        },
        chunk_sizes=list(document["chunk_sizes"]),
        source_files=[
            SourceFile(str(name), sha256) for sha256, name in dict(document["source_files"]).items()
        ],
    )


def serialize_chunk(result: ChunkResult, study_hash: str) -> Document:
    """Return the document for a chunk file, with a checksum of its other keys."""
    probe = None
    if result.probe is not None:
        probe = {
            "replicate_count": result.probe.replicate_count,
            "sums": result.probe.sums.tolist(),
        }
    document = {
        "format": FORMAT_NAME,
        "version": VERSION,
        "study_hash": study_hash,
        "point_index": result.chunk.point_index,
        "first_replicate": result.chunk.first_replicate,
        "replicate_count": result.chunk.replicate_count,
        "sums": result.sums.tolist(),
        "probe": probe,
    }
    return document | {"checksum": _hash_document(document)}


def parse_chunk(document: Document, study_hash: str) -> ChunkResult:
    """Invert `serialize_chunk`, and check the checksum and `study_hash`."""
    checked_part = {key: value for key, value in document.items() if key != "checksum"}
    if document["checksum"] != _hash_document(checked_part):
        raise ValueError("its checksum does not match, so it was edited or corrupted")
    if document["study_hash"] != study_hash:
        raise ValueError("its study hash differs")
    probe = None
    if document["probe"] is not None:
        probe_sums = np.asarray_chkfinite(document["probe"]["sums"], float)
        probe = Probe(document["probe"]["replicate_count"], probe_sums)
    chunk = Chunk(document["point_index"], document["first_replicate"], document["replicate_count"])
    return ChunkResult(chunk, np.asarray_chkfinite(document["sums"], float), probe)


def _hash_document(document: Document) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()
