"""Appends observations to others. Items, judges and contexts are matched by label."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyrank.arrays import IntArray
from pyrank.data.fields import BALLOT_DTYPES, ENTRY_DTYPES, Unranked
from pyrank.data.label_encoding import factorize_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.errors import InputError
from pyrank.labels import Label, Labels, format_labels


def concatenate_observations(old: Observations, new: Observations) -> Observations:
    """Return all entries of both. A judge's further scores join their ballot for that context."""
    _validate_compatibility(old, new)
    if old.kind == "ranks" and _has_default_judges(old) and _has_default_judges(new):
        new = replace(new, judges=tuple(range(len(old.judges), len(old.judges + new.judges))))
    if (old.weights is None) != (new.weights is None):
        old, new = map(_add_default_weights, (old, new))
    fields: dict[str, Any] = {
        name: np.concatenate([getattr(old, name), getattr(new, name)])
        for name in ENTRY_DTYPES | BALLOT_DTYPES
        if getattr(old, name) is not None
    }
    new_indices = {}
    for axis in "item", "judge", "context":
        old_labels, name = getattr(old, f"{axis}s"), f"{axis}_indices"
        fields[f"{axis}s"], codes = factorize_labels(old_labels + getattr(new, f"{axis}s"))
        new_indices[axis] = np.append(codes[len(old_labels) :], -1)  # -1 stays "none".
        fields[name] = np.r_[getattr(old, name), new_indices[axis][getattr(new, name)]]
    for role in "item", "judge":
        fields[f"{role}_groups"] = _merge_groups(old, new, role, fields[f"{role}s"])

    sizes = np.r_[old.ballot_sizes, new.ballot_sizes]
    if old.kind == "pairs":
        return replace(old, **fields, ballot_offsets=compute_offsets(sizes), origin="")
    ballot_targets = _merge_ballots(fields, old.kind == "scores")
    item_count, ballot_count = len(fields["items"]), len(fields["counts"])
    cells = ballot_targets.repeat(sizes) * item_count + fields["item_indices"]
    _reject_repeated_scores(fields, cells[: len(old.values)], cells[len(old.values) :])
    order = np.argsort(cells, kind="stable")
    fields |= {name: fields[name][order] for name in ENTRY_DTYPES if name in fields}
    ballot_starts = np.arange(ballot_count + 1) * item_count
    fields["ballot_offsets"] = cells[order].searchsorted(ballot_starts)

    if old.missing_offsets is not None or new.missing_offsets is not None:
        items = np.r_[_get_missing_items(old), new_indices["item"][_get_missing_items(new)]]
        ballots = ballot_targets.repeat(np.r_[old.missing_counts, new.missing_counts])
        missing_cells = np.setdiff1d(ballots * item_count + items, cells)
        fields["missing_offsets"] = missing_cells.searchsorted(ballot_starts)
        fields["missing_item_indices"] = missing_cells % item_count
    return replace(old, **fields, unranked=_resolve_unranked(old, new, item_count), origin="")


def _validate_compatibility(old: Observations, new: Observations) -> None:
    old_structure, new_structure = _describe_structure(old), _describe_structure(new)
    for name, old_value in old_structure.items():
        if old_value != new_structure[name]:
            raise InputError(
                f"the appended data must match the existing data in their {name}, which is "
                f"{old_value!r}, not {new_structure[name]!r}",
                code="conflicting_options",
                field=name,
            )
    if old.lower_is_better is None or new.lower_is_better is None:
        return
    if not np.isin(new.lower_is_better, old.lower_is_better).any():
        raise InputError(
            f"the existing scores have higher_is_better={not old.lower_is_better[0]}, and the "
            "appended scores have the opposite direction",
            code="conflicting_options",
            field="higher_is_better",
        )


def _describe_structure(observations: Observations) -> dict[str, Any]:
    weights, directions = observations.criterion_weights, observations.criterion_lower_is_better
    return {
        "kind": observations.kind,
        "list of score columns": observations.criteria,
        "list of score weights": None if weights is None else weights.tolist(),
        "list of score directions": None if directions is None else directions.tolist(),
        "list of covariates": observations.covariate_names,
        "record of sides (first=)": observations.display_positions is not None,
        "record of ballots (ballots=)": bool(observations.contexts),
    }


def _has_default_judges(observations: Observations) -> bool:
    return observations.judges == tuple(range(len(observations.judges)))


def _add_default_weights(observations: Observations) -> Observations:
    if observations.weights is not None:
        return observations
    return replace(observations, weights=np.ones(observations.ballot_count))


def _get_missing_items(observations: Observations) -> IntArray:
    items = observations.missing_item_indices
    return np.empty(0, np.int64) if items is None else items


def _merge_groups(old: Observations, new: Observations, role: str, labels: Labels) -> Labels | None:
    groups: dict[Label, Label] = {}
    for observations in old, new:
        members = getattr(observations, f"{role}s")
        for member, group in zip(
            members, getattr(observations, f"{role}_groups") or (), strict=False
        ):
            if group is not None and groups.setdefault(member, group) != group:
                raise InputError(
                    f"the {role} {member!r} is in the group {groups[member]!r}, but in {group!r} "
                    "in the appended data",
                    code="conflicting_options",
                    label=member,
                )
    return tuple(map(groups.get, labels)) if groups else None


def _merge_ballots(fields: dict[str, Any], is_mergeable: bool) -> IntArray:
    """Keep one ballot for each judge and context in `fields`. Return each ballot's new index."""
    keys = zip(fields["judge_indices"].tolist(), fields["context_indices"].tolist(), strict=True)
    indices: dict[tuple[int, int], int] = {}
    targets = np.array([indices.setdefault(key, len(indices)) for key in keys])
    _, first_ballots = np.unique(targets, return_index=True)
    is_conflicting = (first_ballots[targets] != np.arange(len(targets))) & (not is_mergeable)
    names = [name for name in BALLOT_DTYPES if name in fields]
    for name in names:
        is_conflicting |= fields[name] != fields[name][first_ballots[targets]]
    if is_conflicting.any():
        judges = [fields["judges"][index] for index in fields["judge_indices"][is_conflicting]]
        cause = " with another count, weight or direction" if is_mergeable else ""
        raise InputError(
            f"the existing data already have a ballot of {format_labels(judges)}{cause}",
            code="duplicate_label",
            judges=judges,
        )
    fields |= {name: fields[name][first_ballots] for name in names}
    return targets


def _reject_repeated_scores(
    fields: dict[str, Any], old_cells: IntArray, new_cells: IntArray
) -> None:
    if (repeated_cells := np.intersect1d(old_cells, new_cells)).size:
        ballot, item_index = divmod(int(repeated_cells[0]), len(fields["items"]))
        judge, item = fields["judges"][fields["judge_indices"][ballot]], fields["items"][item_index]
        raise InputError(
            f"the judge {judge!r} has already scored the item {item!r}",
            code="duplicate_label",
            judge=judge,
            item=item,
        )


def _resolve_unranked(old: Observations, new: Observations, item_count: int) -> Unranked:
    """Return the meaning of an omitted item, which must not change for either part."""
    for observations in old, new:
        if observations.unranked == "last" and len(observations.items) < item_count:
            raise InputError(
                'with unranked="last", the existing and the appended data must have the same '
                "items; list them with items=",
                code="conflicting_options",
                field="items",
            )
    meanings = {
        observations.unranked
        for observations in (old, new)
        if not observations.is_complete or len(observations.items) < item_count
    }
    if len(meanings) > 1:
        raise InputError(
            f"the existing data have unranked={old.unranked!r}, and the appended data "
            f"unranked={new.unranked!r}",
            code="conflicting_options",
            field="unranked",
        )
    return meanings.pop() if meanings else old.unranked
