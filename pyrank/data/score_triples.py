"""Converts `(judge, item, score)` triples to observations that can be appended to others."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyrank.data.entry_input import build_from_entries
from pyrank.data.input_validation import build_observations
from pyrank.data.label_encoding import factorize_labels
from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.labels import Labels
from pyrank.validation import validate_float


def convert_score_triples(triples: Any, existing: Observations) -> Observations:
    """Return the scores, with the direction that each judge has in `existing`."""
    if existing.lower_is_better is None or existing.criteria or existing.contexts:
        raise InputError(
            "triples can be appended only to one score for each judge and item; pass a Profile",
            code="unsupported_data",
            parameter="new",
        )
    rows = list(triples) if isinstance(triples, Iterable) else [triples]
    if not rows:
        raise InputError("new has no scores", code="empty_input", parameter="new")
    known_judges, known_items = set(existing.judges), set(existing.items)
    for index, row in enumerate(rows):
        if not isinstance(row, tuple | list) or len(row) != 3:
            raise InputError(
                f"new[{index}] must be (judge, item, score), not {row!r:.80}",
                code="invalid_type",
                row=index,
            )
        validate_float(f"the score of new[{index}]", row[2])
    judges, items, scores = zip(*rows, strict=True)
    judge_codes, item_codes = factorize_labels(judges), factorize_labels(items)
    if set(judges) & known_items - known_judges and set(items) & known_judges - known_items:
        raise InputError(
            "new must hold (judge, item, score), but it has the item before the judge",
            code="invalid_value",
            parameter="new",
        )
    builder = build_from_entries(
        judge_codes, item_codes, np.array(scores, float), lambda index: f"new[{index}]"
    )
    builder.lower_is_better = _resolve_directions(builder.judges, existing)
    return build_observations(builder, unranked="unseen")


def _resolve_directions(judges: Labels, existing: Observations) -> np.ndarray:
    assert existing.lower_is_better is not None
    ballot_judges = (existing.judges[index] for index in existing.judge_indices)
    directions = dict(zip(ballot_judges, existing.lower_is_better.tolist(), strict=True))
    common_directions = set(directions.values())
    for judge in judges:
        if judge not in directions and len(common_directions) > 1:
            raise InputError(
                f"the judges' scores differ in direction, so that of the new judge {judge!r} is "
                "unknown; pass a Profile",
                code="ambiguous_input",
                judge=judge,
            )
    return np.array([directions.get(judge, min(common_directions)) for judge in judges])
