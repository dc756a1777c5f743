"""PrefLib's ordinal formats, `.soc`, `.soi`, `.toc` and `.toi`, and its categories, `.cat`."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.builder import ObservationsBuilder
from pyrank.data.entry_input import build_from_entries
from pyrank.data.validation_errors import Location
from pyrank.errors import InputError, Message
from pyrank.formats.cells.encoding import clean_cell
from pyrank.labels import Labels
from pyrank.limits import (
    MAX_JUDGES,
    MAX_OBSERVED_ITEMS,
    validate_limit,
    validate_matrix_size,
    validate_profile_size,
)


class PreflibType(NamedTuple):
    """The constraints that a PrefLib data type puts on each ballot."""

    is_strict: bool
    is_complete: bool


PREFLIB_TYPES = {
    "soc": PreflibType(is_strict=True, is_complete=True),
    "soi": PreflibType(is_strict=True, is_complete=False),
    "toc": PreflibType(is_strict=False, is_complete=True),
    "toi": PreflibType(is_strict=False, is_complete=False),
}

_READABLE_TYPES = PREFLIB_TYPES | {"cat": PreflibType(is_strict=False, is_complete=False)}

_SIGNATURE = re.compile(r"(?:^|[\r\n])#\s*(?:NUMBER ALTERNATIVES|DATA TYPE)\s*:", re.IGNORECASE)
_ALTERNATIVE_NAME_KEY = re.compile(r"ALTERNATIVE NAME (?P<number>[0-9]{1,9})")
_NUMBER = r"[ \t]*+[0-9]{1,9}+[ \t]*+"
_RANK_GROUP = rf"(?:{_NUMBER}|[ \t]*+\{{(?:{_NUMBER}(?:,{_NUMBER})*+| *+)\}}[ \t]*+)"
_BALLOT_LINE = re.compile(
    r"(?P<count>-?[0-9]{1,18})\s*:"
    # The first alternative is a fast path for strict orders.
    rf"(?P<order> ?[0-9]{{1,9}}+(?:,[0-9]{{1,9}}+)*+|(?:{_RANK_GROUP}(?:,{_RANK_GROUP})*+)?)"
)
_TIE_START, _TIE_END, _BALLOT_END = -1, -2, -3


def is_preflib(sample: str, suffix: str) -> bool:
    """Return whether the suffix or the first lines of a file are those of PrefLib."""
    return suffix in _READABLE_TYPES or _SIGNATURE.search(sample) is not None


def parse_preflib(text: bytes, suffix: str) -> ObservationsBuilder:
    """Parse a PrefLib file. `suffix` is the data type if the header does not have one."""
    lines = [line.decode().strip() for line in text.splitlines()]
    header = dict(_parse_header_line(line) for line in lines if line.startswith("#"))
    data_type = header.get("DATA TYPE", suffix if suffix in _READABLE_TYPES else "toi").lower()
    if data_type not in _READABLE_TYPES:
        raise InputError(
            f"PrefLib data of type {data_type!r:.20} are not rankings; "
            f"the supported types are {', '.join(_READABLE_TYPES)}",
            code="unsupported_data",
            value=data_type,
        )
    constraints = _READABLE_TYPES[data_type]
    alternative_numbers, items = _parse_alternatives(header)
    line_indices = [index for index, line in enumerate(lines) if line and line[0] != "#"]
    validate_size = validate_matrix_size if constraints.is_complete else validate_profile_size
    validate_size(len(line_indices), len(items))

    def locate_ballot(ballot_index: int) -> Location:
        number = line_indices[ballot_index] + 1
        return Location(f"line {number}", [{"row": number, "column": None}])

    matches = [_BALLOT_LINE.fullmatch(lines[index]) for index in line_indices]
    orders = [match["order"] if match else "" for match in matches]
    numbers, ballot_indices, ranks, has_tie = _tokenize_orders(orders)
    item_indices = np.searchsorted(alternative_numbers, numbers)
    is_unknown = np.take(alternative_numbers, item_indices, mode="clip") != numbers
    item_indices[is_unknown] = -1
    judges = (tuple(range(len(orders))), ballot_indices)
    builder = build_from_entries(judges, (items, item_indices), ranks, lambda entry: "")
    builder.locate = lambda ballot_index, item_index: locate_ballot(ballot_index)
    builder.counts = np.array([float(match["count"]) if match else 0.0 for match in matches])
    unknown_numbers = dict(zip(ballot_indices[is_unknown], numbers[is_unknown], strict=True))

    def describe_line(ballot_index: int) -> Message:
        if ballot_index in unknown_numbers:
            return f"{unknown_numbers[ballot_index]} is not one of the items"
        return f"{lines[line_indices[ballot_index]]!r:.80} is not a ballot like `3: 1,{{2,4}},3`"

    is_invalid = np.array([match is None for match in matches])
    is_invalid[ballot_indices[is_unknown]] = True
    builder.reject_ballots(is_invalid, describe_line)
    if constraints.is_complete:
        is_incomplete = np.diff(builder.ballot_offsets) < len(items)
        is_incomplete[list(builder.errors.ballot_indices)] = False
        cause = f"missing, but .{data_type} ballots must be complete"
        builder.reject_omitted_items(is_incomplete, cause)
    if constraints.is_strict:
        builder.reject_ballots(has_tie, lambda _: f".{data_type} ballots must have no ties")
    if not builder.errors.error_count and (builder.counts >= 0).all():
        _validate_voter_count(header, builder.counts)
    return builder


def _parse_header_line(line: str) -> tuple[str, str]:
    key, _, value = line.removeprefix("#").partition(":")
    return clean_cell(key).upper(), clean_cell(value)


def _parse_header_count(header: dict[str, str], key: str, limit: int, quantity: str) -> int | None:
    if key not in header:
        return None
    text = header[key]
    if not re.fullmatch("[0-9]{1,30}", text):
        raise InputError(
            f"{key} must be a non-negative integer, not {text!r:.80}",
            code="invalid_value",
            key=key,
            value=text,
        )
    validate_limit(int(text), limit, quantity)
    return int(text)


def _parse_alternatives(header: dict[str, str]) -> tuple[list[int], Labels]:
    """Return the alternatives' numbers and labels. A duplicate name gets its number appended."""
    name_by_number = {
        int(match["number"]): value
        for key, value in header.items()
        if (match := _ALTERNATIVE_NAME_KEY.fullmatch(key))
    }
    declared_count = _parse_header_count(header, "NUMBER ALTERNATIVES", MAX_OBSERVED_ITEMS, "items")
    item_count = declared_count or len(name_by_number)
    if not item_count:
        raise InputError(
            "the PrefLib header requires a line `# NUMBER ALTERNATIVES: …` with a value above 0",
            code="empty_input",
        )
    if len(name_by_number) == item_count:
        numbers = sorted(name_by_number)
    else:
        numbers = list(range(1, item_count + 1))
    if unknown_numbers := name_by_number.keys() - set(numbers):
        raise InputError(
            f"NUMBER ALTERNATIVES is {item_count}, "
            f"but the header has ALTERNATIVE NAME {min(unknown_numbers)}",
            code="unknown_label",
            item=min(unknown_numbers),
        )
    names = [name_by_number.get(number) or str(number) for number in numbers]
    occurrences = Counter(names)
    labels = tuple(
        f"{name} ({number})" if occurrences[name] > 1 else name
        for number, name in zip(numbers, names, strict=True)
    )
    return numbers, labels


def _tokenize_orders(orders: list[str]) -> tuple[IntArray, IntArray, FloatArray, BoolArray]:
    """Return each entry's number, ballot and increasing rank, and which ballots have a tie."""
    text = f" {_BALLOT_END} ".join([*orders, ""]).replace(",", " ")
    text = text.replace("{", f" {_TIE_START} ").replace("}", f" {_TIE_END} ")
    tokens = np.fromstring(text, np.int64, sep=" ")
    is_entry = tokens >= 0
    ballot_indices = np.cumsum(tokens == _BALLOT_END)[is_entry]
    is_in_tie = np.logical_xor.accumulate((tokens == _TIE_START) | (tokens == _TIE_END))
    ranks = np.cumsum(~(is_in_tie & is_entry), dtype=float)[is_entry]
    has_tie = np.zeros(len(orders), bool)
    has_tie[ballot_indices[1:][ranks[1:] == ranks[:-1]]] = True
    return tokens[is_entry], ballot_indices, ranks, has_tie


def _validate_voter_count(header: dict[str, str], counts: FloatArray) -> None:
    declared_count = _parse_header_count(header, "NUMBER VOTERS", MAX_JUDGES, "judges")
    actual_count = int(counts.sum())
    if declared_count is not None and declared_count != actual_count:
        raise InputError(
            f"NUMBER VOTERS is {declared_count:,}, but the ballot counts sum to {actual_count:,}; "
            "the file may be truncated",
            code="shape_mismatch",
            expected=declared_count,
            actual=actual_count,
        )
