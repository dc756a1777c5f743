"""The groups, such as countries or labs, to which judges and items belong."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from pyrank.arrays import IntArray
from pyrank.data.label_encoding import (
    BLANK_LABELS,
    Similar,
    factorize_labels,
    is_blank,
    merge_similar_labels,
    normalize_label,
    take_labels,
)
from pyrank.errors import InputError
from pyrank.labels import Label, Labels, convert_numpy_scalar, format_labels

type Groups = Mapping[Label, Label] | Iterable[Label]

# They differ, so that two members without a group are not in the same group.
_UNMATCHED_JUDGE_CODE = -1
_UNMATCHED_ITEM_CODE = -2


def resolve_member_groups(groups: Groups | None, members: Labels, role: str) -> Labels | None:
    """Return each member's group, from a mapping, a labeled series or a sequence.

    `role` is `"judge"` or `"item"`.
    """
    if groups is None:
        return None
    parameter = f"{role}_groups"
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        raise InputError(
            f"{parameter} must give each {role}'s group, not {groups!r}",
            code="invalid_type",
            parameter=parameter,
        )
    if hasattr(groups, "items"):
        groups_by_member = dict(groups.items())
        if isinstance(groups, Mapping) or list(groups_by_member) != list(range(len(members))):
            groups = _look_up_groups(groups_by_member, members, role)
    labels = tuple(None if is_blank(group) else convert_numpy_scalar(group) for group in groups)
    if len(labels) != len(members):
        raise InputError(
            f"there are {len(members)} {role}s, but {parameter} has {len(labels)}",
            code="shape_mismatch",
            parameter=parameter,
        )
    if any(isinstance(group, list | set | dict) for group in labels):
        raise InputError(
            f"{parameter} must give each {role} one group at most",
            code="invalid_value",
            parameter=parameter,
        )
    return labels


def collect_unique_groups(
    members: Iterable[Label],
    groups: Iterable[Label],
    locate_row: Callable[[int], str] | None = None,
) -> dict[Label, Label]:
    """Map each member to its group, from rows that may repeat a member or leave its group blank."""
    groups_by_member: dict[Label, Label] = {}
    for row, (member, group) in enumerate(zip(members, groups, strict=True)):
        if is_blank(member):
            continue
        known_group = groups_by_member.get(member)
        if known_group is None:
            groups_by_member[member] = None if is_blank(group) else group
        elif not is_blank(group) and group != known_group:
            prefix = f"{locate_row(row)}: " if locate_row else ""
            raise InputError(
                f"{prefix}{member!r} is in the groups {known_group!r} and {group!r}",
                code="conflicting_groups",
                label=member,
                groups=(known_group, group),
            )
    return groups_by_member


def merge_similar_groups(
    judge_groups: Labels | None, item_groups: Labels | None, similar: Similar | None
) -> tuple[Labels | None, Labels | None]:
    """Merge similar labels across both, since `USA` and `usa` would hide an in-group item."""
    if not judge_groups and not item_groups:
        return None, None
    judge_count = len(judge_groups or ())
    labels, codes = factorize_labels((judge_groups or ()) + (item_groups or ()))
    labels = tuple(None if normalize_label(label) in BLANK_LABELS else label for label in labels)
    labels, codes = merge_similar_labels(labels, codes, "groups", similar)
    groups = take_labels((*labels, None), codes)
    return groups[:judge_count] or None, groups[judge_count:] or None


def encode_groups(judge_groups: Labels, item_groups: Labels) -> tuple[IntArray, IntArray]:
    """Return a code for each judge and each item. Codes are equal exactly within a group."""
    codes = {group: index for index, group in enumerate(item_groups) if group is not None}
    judge_codes = np.array([codes.get(group, _UNMATCHED_JUDGE_CODE) for group in judge_groups])
    item_codes = np.array([codes.get(group, _UNMATCHED_ITEM_CODE) for group in item_groups])
    return judge_codes, item_codes


def _look_up_groups(groups: dict[Label, Label], members: Labels, role: str) -> list[Label]:
    if unknown_keys := {normalize_label(key): key for key in groups.keys() - set(members)}:
        for member in members:
            if member not in groups and normalize_label(member) in unknown_keys:
                key = unknown_keys[normalize_label(member)]
                raise InputError(
                    f"the groups name {key!r}, but the {role} is spelled {member!r}",
                    code="unknown_label",
                    parameter=f"{role}_groups",
                    labels=(key,),
                )
    if groups and groups.keys().isdisjoint(members):
        raise InputError(
            f"the groups name none of the {role}s, which are {format_labels(members)}",
            code="unknown_label",
            parameter=f"{role}_groups",
            labels=tuple(groups),
        )
    return [groups.get(member) for member in members]
