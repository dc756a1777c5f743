"""Encoding labels as integers, and merging near-duplicates such as `Alice` and `alice `."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Literal

import numpy as np

from pyrank.arrays import IntArray
from pyrank.errors import InputError, Option
from pyrank.labels import (
    Label,
    Labels,
    argsort_labels,
    convert_numpy_scalar,
    create_unhashable_label_error,
    format_labels,
)

type Similar = Literal["same", "distinct"]
type FactorizedLabels = tuple[Labels, IntArray]
"""Distinct labels, and each row's index among them. After merging, a blank has the code -1."""

BLANK_LABELS = ("n/a", "-", "--")
"""Placeholders for no choice or no group. `NA` is not one, because it may be a name."""

_ASCII_PUNCTUATION = str.maketrans("‘’“”‐–—", "''\"\"---")
_MAX_LISTED_CONFLICTS = 10


def normalize_label(label: Label) -> str:
    """Return the label as text with normalized case, whitespace and punctuation."""
    text = str(label)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_ASCII_PUNCTUATION)
    return " ".join(text.casefold().split())


def is_blank(label: object) -> bool:
    """Return whether `label` is whitespace, None, NaN, or a data frame's null value."""
    if isinstance(label, str):
        return not label.strip()
    if isinstance(label, (float, np.floating)):
        return math.isnan(label)
    return label is None or type(label).__name__ in ("NAType", "NaTType")


def factorize_labels(labels: Iterable[Label]) -> FactorizedLabels:
    """Return the distinct labels in order of first appearance, and each label's index in them."""
    codes_by_label: dict[Label, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(codes_by_label.__getitem__, labels), np.int64)
    except TypeError as error:
        raise create_unhashable_label_error(error) from None
    return tuple(map(convert_numpy_scalar, codes_by_label)), codes


def take_labels(labels: Labels, indices: IntArray) -> Labels:
    """Return the labels at `indices`."""
    return tuple(map(labels.__getitem__, indices.tolist()))


def rank_labels(labels: Labels) -> IntArray:
    """Return each label's 0-based position in label order."""
    return np.argsort(argsort_labels(labels))


def compact_codes(codes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the codes in use, in order of first appearance, and `codes` renumbered. -1 stays."""
    used_codes, first_indices = np.unique(codes[codes >= 0], return_index=True)
    used_codes = used_codes[first_indices.argsort()]
    new_codes = np.full(codes.max() + 2, -1)
    new_codes[used_codes] = np.arange(len(used_codes))
    return used_codes, new_codes[codes]


def lookup_label_codes(labels: Labels, known_labels: Labels) -> IntArray:
    """Return each label's index in `known_labels`, or -1. The text `"7"` matches the label `7`."""
    codes: dict[Label, int] = {str(label): code for code, label in enumerate(known_labels)}
    codes |= {label: code for code, label in enumerate(known_labels)}
    return np.array([codes.get(label, -1) for label in labels], np.int64)


def merge_similar_labels(
    labels: Labels, codes: IntArray, noun: str, similar: Similar | None
) -> FactorizedLabels:
    """Drop blank labels, whose code becomes -1, and merge labels that normalize to the same text.

    Labels that differ only in whitespace merge unless `similar="distinct"`. Case or a final
    period needs `similar="same"`. The most frequent spelling is kept. `noun` is for the error.
    """
    nonblank_indices = np.flatnonzero([not is_blank(label) for label in labels])
    nonblank_labels = take_labels(labels, nonblank_indices)
    if similar == "distinct":
        merged_codes = np.arange(len(nonblank_labels))
    else:
        _, merged_codes = factorize_labels(
            key.removesuffix(".") for key in map(normalize_label, nonblank_labels)
        )
    if len(nonblank_labels) > merged_codes.max(initial=-1) + 1:
        frequencies = np.bincount(codes, minlength=len(labels))[nonblank_indices]
        spellings = _group_spellings(nonblank_labels, merged_codes, frequencies)
        if similar is None:
            _validate_spellings(spellings, noun)
        nonblank_labels = tuple(map(_select_spelling, spellings))
    if len(nonblank_labels) == len(labels):
        return nonblank_labels, codes
    new_codes = np.full(len(labels), -1)
    new_codes[nonblank_indices] = merged_codes
    return nonblank_labels, new_codes[codes]


def _group_spellings(
    labels: Labels, merged_codes: IntArray, frequencies: IntArray
) -> list[dict[Label, int]]:
    """Return, for each merged code, the frequency of each of its spellings."""
    spellings: dict[int, dict[Label, int]] = defaultdict(dict)
    rows = zip(labels, merged_codes.tolist(), frequencies.tolist(), strict=True)
    for label, code, frequency in rows:
        spellings[code][label] = frequency
    return list(spellings.values())


def _validate_spellings(spellings: list[dict[Label, int]], noun: str) -> None:
    conflicts = [
        tuple(labels) for labels in spellings if len(set(map(_collapse_whitespace, labels))) > 1
    ]
    if conflicts:
        examples = "; ".join(map(format_labels, conflicts[:_MAX_LISTED_CONFLICTS]))
        raise InputError(
            t"some {noun} are spelled almost alike: {examples}. Correct them, or say what they "
            t"are with {Option('similar', 'same')} or {Option('similar', 'distinct')}",
            code="ambiguous_input",
            parameter="similar",
            labels=conflicts,
            cause=f"some {noun} are spelled almost alike: {examples}",
        )


def _collapse_whitespace(label: Label) -> Label:
    return " ".join(label.split()) if isinstance(label, str) else label


def _select_spelling(frequencies: dict[Label, int]) -> Label:
    """Return the most frequent spelling. Length, then text, breaks ties."""
    return min(frequencies, key=lambda label: (-frequencies[label], len(str(label)), str(label)))
