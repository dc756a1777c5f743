"""Collects what is needed to reproduce a result."""

import hashlib
from collections.abc import Mapping
from importlib import metadata

import numpy as np

from pyrank.data.label_encoding import rank_labels
from pyrank.profile import Profile
from pyrank.rendering.item_table import format_header
from pyrank.summary.result_summary import ResultSummary

_CHECKSUM_HEX_DIGITS = 16


def collect_provenance(
    summary: ResultSummary, origin: str, profile: Profile | None
) -> dict[str, str]:
    """Return the version, the input, a checksum of any ballots, and the settings, by label."""
    entries = {"Program": f"pyrank {_get_version()}", "Input": origin}
    if profile is not None:
        entries["Checksum of the ballots"] = _compute_checksum(profile)
    entries["Model"] = summary.model
    entries["Loss"] = summary.loss
    for name, value in summary.settings.items():
        entries[format_header(name)] = _format_setting(value)
    return {label: text for label, text in entries.items() if text}


def _get_version() -> str:
    try:
        return metadata.version("pyrank-bayes")
    except metadata.PackageNotFoundError:
        return "(source tree, not installed)"


def _format_setting(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {member}" for name, member in value.items())
    return "" if value is None else str(value)


def _compute_checksum(profile: Profile) -> str:
    """Hash the values, counts and in-group flags, independently of the row and column order."""
    observations = profile.observations.combined
    item_numbers = rank_labels(observations.items)
    ballots, items = observations.entry_ballot_indices, item_numbers[observations.item_indices]
    columns = [items, observations.values, observations.entry_in_group]
    entries = np.column_stack(columns).astype("<f8")[np.lexsort((items, ballots))]
    ballot_entries = np.split(entries, observations.ballot_offsets[1:-1])
    rows = [
        b"%d,%d:%b" % (count, len(row), row.tobytes())
        for count, row in zip(observations.counts, ballot_entries, strict=True)
    ]
    digest = hashlib.sha256(
        repr([profile.items[index] for index in item_numbers.argsort()]).encode()
    )
    digest.update(b"".join(sorted(rows)))
    return digest.hexdigest()[:_CHECKSUM_HEX_DIGITS]
