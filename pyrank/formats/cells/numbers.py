"""Parsing of formatted numbers: `1,5`, `1 234.5`, `2nd`, `=3`, `85%`, `8: accept`."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.data.label_encoding import normalize_label

type DecimalMark = Literal[".", ","]

_ORDINAL_WORDS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth"),
    *("seventeenth", "eighteenth", "nineteenth", "twentieth"),
)
_RANK_NOUN = "(?:choice|place|preference|pick|rank)"
_ORDINAL = re.compile(
    r"(?:= ?|t-?)?"  # tie prefix
    rf"(?:(?P<digits>\d{{1,6}})(?:st|nd|rd|th)|(?P<word>{'|'.join(_ORDINAL_WORDS)}))"
    rf"(?:[ _]{_RANK_NOUN})? ?=?"
    rf"|{_RANK_NOUN}[ _]?#?(?P<trailing_digits>\d{{1,6}})"
)
_ANNOTATED_NUMBER = re.compile(
    r"(?:= ?|#|t-?(?=\d)|\*\*)?"  # tie prefix, number sign or Markdown bold
    r"(?P<number>[+-]?[.,]?\d(?:[\d.,']| (?=\d))*(?:e[+-]?\d+)?)"
    r"(?: ?(?P<percent>%))?"
    r"(?: ?[=*†‡]+"  # tie suffix or footnote mark
    r"| ?± ?[\d.,]+%?| ?\(±? ?[\d.,]+%?\)"  # standard error
    r"|(?: ?[:(=]| [-–—]) ?[^\W\d].*)?"  # description
)
_THOUSANDS_SEPARATORS = {".": ",' ", ",": ".' "}
_NUMBER_PATTERNS = {
    decimal_mark: re.compile(
        rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{separators}]\d{{3}})+)"
        rf"(?:[{decimal_mark}]\d*)?(?:e[+-]?\d+)?"
    )
    for decimal_mark, separators in _THOUSANDS_SEPARATORS.items()
}
# The fast path for most cells. It excludes three decimals, which may be a thousands group.
_UNAMBIGUOUS_NUMBER = re.compile(r"-?[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_MISSING_VALUES = frozenset(["", "na", "n/a", "nan"])
_SPREADSHEET_ERROR = re.compile(r"#(?:[A-ZÄÖÜ¡¿/0]{3,}[!?]|N/A|NV)|Err:\d{3}")


def parse_ordinal(text: str) -> int | None:
    """Return the rank that text such as `2nd`, `second choice` or `Rank 2` denotes."""
    match = _ORDINAL.fullmatch(_normalize_text(text))
    if match is None:
        return None
    if match["word"]:
        return _ORDINAL_WORDS.index(match["word"]) + 1
    return int(match["digits"] or match["trailing_digits"])


def parse_number(cell: Any) -> tuple[float | None, float | None]:
    """Return the value of `cell` assuming a decimal point, and assuming a decimal comma.

    A value is `None` if the cell is invalid under that assumption, and NaN if it is missing.
    """
    if isinstance(cell, float):
        return cell, cell
    if not isinstance(cell, str):
        value = _convert_to_float(cell)
        return value, value
    if _UNAMBIGUOUS_NUMBER.fullmatch(cell):
        value = float(cell)
        return value, None if "." in cell else value
    text = _normalize_text(cell)
    if text in _MISSING_VALUES:
        return math.nan, math.nan
    match = _ANNOTATED_NUMBER.fullmatch(text)
    if match is None:
        rank = parse_ordinal(text)
        return rank, rank
    number = match["number"]
    divisor = 100 if match["percent"] else 1
    return _parse_decimal(number, ".", divisor), _parse_decimal(number, ",", divisor)


def parse_number_candidates(cells: Sequence[Any]) -> tuple[FloatArray, FloatArray]:
    """Return the decimal-point and the decimal-comma values of `cells`, with NaN for `None`."""
    values = np.fromiter(chain.from_iterable(map(parse_number, cells)), float)
    point_values, comma_values = values.reshape(-1, 2).T
    return point_values, comma_values


def is_missing_value(cell: Any) -> bool:
    """Return whether `cell` is blank, `NA`, `N/A` or `NaN`."""
    return _normalize_text(str(cell)) in _MISSING_VALUES


def is_spreadsheet_error(cell: Any) -> bool:
    """Return whether `cell` is the result of a failed formula, such as `#REF!`."""
    return isinstance(cell, str) and _SPREADSHEET_ERROR.fullmatch(cell) is not None


def match_markers(cells: Sequence[Any], markers: Sequence[Any]) -> BoolArray:
    """Return which `cells` equal one of `markers`."""
    marker_keys = set(map(_compute_marker_key, markers))
    return np.array([_compute_marker_key(cell) in marker_keys for cell in cells], bool)


def _normalize_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("−", "-").split())


def _compute_marker_key(cell: Any) -> float | str:
    """Return a key under which `coi` equals `COI`, and `999.0` equals `999`."""
    value = _convert_to_float(cell)
    return normalize_label(cell) if value is None or math.isnan(value) else value


def _convert_to_float(cell: Any) -> float | None:
    try:
        return None if isinstance(cell, bool) else float(cell)
    except TypeError, ValueError, OverflowError:
        return None


def _parse_decimal(number: str, decimal_mark: DecimalMark, divisor: int) -> float | None:
    if not _NUMBER_PATTERNS[decimal_mark].fullmatch(number):
        return None
    for separator in _THOUSANDS_SEPARATORS[decimal_mark]:
        number = number.replace(separator, "")
    return float(number.replace(",", ".")) / divisor
