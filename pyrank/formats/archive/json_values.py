"""Labels and settings as JSON, with their types and without pickle.

JSON's native values represent themselves. Any other value is an object whose one key is a type tag.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from pyrank.errors import InputError


def encode_value(value: Any) -> Any:
    """Return `value` in a form that `json.dumps` accepts."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return encode_values(value)
    for tag, codec in _CODECS.items():
        if isinstance(value, codec.value_type):
            return {tag: codec.encode(value)}
    raise InputError(
        f"cannot save {value!r:.80}, a {type(value).__name__}: use text, numbers, dates or tuples",
        code="invalid_type",
        value=value,
    )


def encode_values(values: Iterable[Any]) -> list[Any]:
    """Return a list of the encoded `values`."""
    return [encode_value(value) for value in values]


def decode_value(encoded: Any) -> Any:
    """Invert `encode_value`."""
    if isinstance(encoded, list):
        return [decode_value(element) for element in encoded]
    if isinstance(encoded, dict):
        [(tag, content)] = encoded.items()
        return _CODECS[tag].decode(decode_value(content))
    return encoded


class _Codec(NamedTuple):
    value_type: type
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


# The tags are part of the stored format. `datetime` precedes `date`, its base class.
_CODECS = {
    "dict": _Codec(Mapping, lambda mapping: encode_values(map(list, mapping.items())), dict),
    "tuple": _Codec(tuple, encode_values, tuple),
    "frozenset": _Codec(frozenset, encode_values, frozenset),
    "float": _Codec(float, str, float),
    "complex": _Codec(complex, str, complex),
    "bytes": _Codec(bytes, bytes.hex, bytes.fromhex),
    "decimal": _Codec(Decimal, str, Decimal),
    "fraction": _Codec(Fraction, Fraction.as_integer_ratio, lambda ratio: Fraction(*ratio)),
    "datetime": _Codec(datetime, datetime.isoformat, datetime.fromisoformat),
    "date": _Codec(date, date.isoformat, date.fromisoformat),
    "time": _Codec(time, time.isoformat, time.fromisoformat),
    "timedelta": _Codec(
        timedelta,
        lambda duration: [duration.days, duration.seconds, duration.microseconds],
        lambda parts: timedelta(*parts),
    ),
    "uuid": _Codec(UUID, str, UUID),
    "path": _Codec(Path, str, Path),
}
