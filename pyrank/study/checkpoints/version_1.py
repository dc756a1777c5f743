"""The reader for version 1 of the stored format.

    study.json  {"format", "version", "specification"}
    a chunk     {"format", "version", "specification": hash, "chunk": [point, first, count], "sums"}

Its hashes of bytecode, under "your code" and beside each model and rule, depend on the Python
version and are ignored. It has no checksums, probes or source hashes. A parser raises `KeyError`,
`TypeError` or `ValueError` for a malformed document.
"""

import hashlib
import json

import numpy as np

from pyrank.study.checkpoints.schema import Document, Manifest
from pyrank.study.chunks import Chunk, ChunkResult

VERSION = 1


def compute_study_hash(manifest_document: Document) -> str:
    """Return the hash by which a version 1 chunk identifies its study."""
    return hashlib.sha256(json.dumps(manifest_document["specification"]).encode()).hexdigest()


def parse_manifest(document: Document) -> Manifest:
    """Convert `study.json`. It names the rules, but only recomputation can identify them."""
    stored = document["specification"]
    specification = {
        "n_items": stored["n_items"],
        "n_judges": stored["n_judges"],
        "models": [key for key, _ in stored["models"]],
        "rule_names": [name for name, _ in stored["rules"]],
        "losses": stored["losses"],
        "replicates": stored["replicates"],
        "seed": stored["seed"],
        "assumed": None if stored["assumed"] == "None" else stored["assumed"],
        "draws": stored["draws"],
    }
    return Manifest(specification, list(stored["chunk sizes"]), source_files=[])


def parse_chunk(document: Document, study_hash: str | None) -> ChunkResult:
    """Convert a chunk, and check `study_hash`, which is `None` in a later version's directory."""
    if study_hash is None or document["specification"] != study_hash:
        raise ValueError("its study hash differs")
    return ChunkResult(Chunk(*document["chunk"]), np.asarray_chkfinite(document["sums"], float))
