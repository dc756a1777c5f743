"""The reader of format version 1, which releases 0.1 and 0.2 wrote.

The header's `contents` is JSON text with everything that is not an array. The members are
`rank_draws`, `params/0`, … and `profile/…`, where ballots are dense ballots × items matrices.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrank.data.fields import LOSS, TIE, WIN
from pyrank.data.label_encoding import factorize_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.formats.archive.json_values import decode_value
from pyrank.formats.archive.record import PosteriorRecord
from pyrank.summary.note import Note


def decode_record(header: Mapping[str, Any], members: Mapping[str, np.ndarray]) -> PosteriorRecord:
    """Convert a version 1 archive. Its model family follows from the kind of its data."""
    contents = decode_value(json.loads(header["contents"]))
    stored = dict(contents["profile"])
    for member in members:
        if member.startswith("profile/"):
            stored[member.removeprefix("profile/")] = members[member]
    if not stored:
        observations, model_name = None, None
    elif contents["is_comparisons"]:
        observations, model_name = _convert_comparisons(stored), "utility"
    else:
        observations, model_name = _convert_profile(stored), "mallows"
    return PosteriorRecord(
        items=contents["items"],
        rank_draws=members["rank_draws"],
        params={name: members[f"params/{index}"] for index, name in enumerate(contents["params"])},
        notes=tuple(Note(text) for text in contents["notes"]),
        settings=contents["settings"],
        observations=observations,
        model_name=model_name if contents["has_model"] else None,
    )


def _convert_comparisons(stored: Mapping[str, Any]) -> Observations:
    return Observations(
        kind="pairs",
        items=stored["items"],
        judges=stored["judges"],
        contexts=stored["ballots"],
        judge_groups=stored["judge_groups"],
        item_groups=stored["item_groups"],
        origin=stored["origin"],
        ballot_offsets=2 * np.arange(len(stored["counts"]) + 1),
        item_indices=np.column_stack([stored["winners"], stored["losers"]]).ravel(),
        values=np.where(stored["drawn"][:, None], TIE, [WIN, LOSS]).ravel(),
        judge_indices=stored["judge_of"],
        context_indices=stored["ballot_of"],
        counts=stored["counts"],
    )


def _convert_profile(stored: Mapping[str, Any]) -> Observations:
    ranks, scores, is_listed = stored["ranks"], stored["scores"], stored["listed"]
    judges, judge_indices = factorize_labels(stored["judges"])
    judge_groups = stored["judge_groups"]
    if judge_groups is not None:  # stored per ballot
        judge_groups = tuple(dict(zip(stored["judges"], judge_groups, strict=True)).values())
    if stored.get("ballots"):
        contexts, context_indices = factorize_labels(stored["ballots"])
    else:
        contexts, context_indices = (), np.full(len(ranks), -1)
    # An item that has a rank without being listed is implicitly last.
    is_missing = np.isnan(ranks)
    has_implicit_items = (~is_listed & ~is_missing).any()
    missing_offsets = missing_item_indices = None
    if has_implicit_items and is_missing.any():
        missing_offsets = compute_offsets(is_missing.sum(axis=1))
        _, missing_item_indices = is_missing.nonzero()
    _, item_indices = is_listed.nonzero()
    return Observations(
        kind="ranks" if scores is None else "scores",
        items=stored["items"],
        judges=judges,
        contexts=contexts,
        judge_groups=judge_groups,
        item_groups=stored["item_groups"],
        origin=stored["origin"],
        unranked="last" if has_implicit_items else "unseen",
        ballot_offsets=compute_offsets(is_listed.sum(axis=1)),
        item_indices=item_indices,
        values=(ranks if scores is None else scores)[is_listed],
        judge_indices=judge_indices,
        context_indices=context_indices,
        counts=stored["counts"],
        lower_is_better=stored["lower_is_better"],
        missing_offsets=missing_offsets,
        missing_item_indices=missing_item_indices,
    )
