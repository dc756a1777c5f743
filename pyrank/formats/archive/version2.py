"""The schema of format version 2, which docs/decisions.md describes.

Every stored name is a literal in this module, so renaming a class or a field changes no file.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrank.data.observations import Observations
from pyrank.formats.archive.json_values import decode_value, encode_value, encode_values
from pyrank.formats.archive.record import PosteriorRecord
from pyrank.summary.note import Note

type Members = Mapping[str, np.ndarray]

# Each table maps a stored name to a field of `Observations`.
_TEXT_KEYS = {"kind": "kind", "unranked": "unranked", "origin": "origin"}
_LABEL_KEYS = {
    "items": "items",
    "judges": "judges",
    "contexts": "contexts",
    "criteria": "criteria",
    "covariates": "covariate_names",
    "judge_groups": "judge_groups",
    "item_groups": "item_groups",
}
_ARRAY_MEMBERS = {
    "ballots/offset": "ballot_offsets",
    "ballots/judge": "judge_indices",
    "ballots/context": "context_indices",
    "ballots/count": "counts",
    "ballots/weight": "weights",
    "ballots/lower_is_better": "lower_is_better",
    "entries/item": "item_indices",
    "entries/value": "values",
    "entries/criterion": "criterion_indices",
    "entries/combined_score": "combined_scores",
    "entries/display_position": "display_positions",
    "entries/covariates": "covariates",
    "missing/offset": "missing_offsets",
    "missing/item": "missing_item_indices",
    "criteria/weight": "criterion_weights",
    "criteria/lower_is_better": "criterion_lower_is_better",
}


def encode_record(record: PosteriorRecord) -> tuple[dict[str, Any], Members]:
    """Return the header's keys and the array members."""
    header: dict[str, Any] = {
        "model": record.model_name,
        "items": encode_values(record.items),
        "params": encode_values(record.params),
        "notes": [_encode_note(note) for note in record.notes],
        "settings": encode_value(record.settings),
        "observations": None,
    }
    members: dict[str, np.ndarray] = {"rank_draws": record.rank_draws}
    for index, draws in enumerate(record.params.values()):
        members[f"params/{index}"] = draws
    if record.observations is not None:
        header["observations"], observation_members = _encode_observations(record.observations)
        members |= observation_members
    return header, members


def decode_record(header: Mapping[str, Any], members: Members) -> PosteriorRecord:
    """Invert `encode_record`."""
    observations = None
    if header["observations"] is not None:
        observations = _decode_observations(header["observations"], members)
    param_names = decode_value(header["params"])
    return PosteriorRecord(
        items=tuple(decode_value(header["items"])),
        rank_draws=members["rank_draws"],
        params={name: members[f"params/{index}"] for index, name in enumerate(param_names)},
        notes=tuple(_decode_note(note) for note in header["notes"]),
        settings=decode_value(header["settings"]),
        observations=observations,
        model_name=header["model"],
    )


def _encode_note(text: str) -> dict[str, Any]:
    note = text if isinstance(text, Note) else Note(text)
    fields = {name: encode_value(value) for name, value in note.fields.items()}
    return {"text": str(note), "code": note.code, "fields": fields}


def _decode_note(encoded: Mapping[str, Any]) -> Note:
    fields = {name: decode_value(value) for name, value in encoded["fields"].items()}
    return Note(encoded["text"], code=encoded["code"], **fields)


def _encode_observations(observations: Observations) -> tuple[dict[str, Any], Members]:
    header = {key: getattr(observations, field) for key, field in _TEXT_KEYS.items()}
    for key, field in _LABEL_KEYS.items():
        labels = getattr(observations, field)
        header[key] = None if labels is None else encode_values(labels)
    arrays = {member: getattr(observations, field) for member, field in _ARRAY_MEMBERS.items()}
    members = {member: array for member, array in arrays.items() if array is not None}
    # Listing them makes the loss of an optional member an error.
    return header | {"members": list(members)}, members


def _decode_observations(header: Mapping[str, Any], members: Members) -> Observations:
    fields = {field: header[key] for key, field in _TEXT_KEYS.items()}
    for key, field in _LABEL_KEYS.items():
        fields[field] = None if header[key] is None else tuple(decode_value(header[key]))
    for member in header["members"]:
        fields[_ARRAY_MEMBERS[member]] = members[member]
    return Observations(**fields)
