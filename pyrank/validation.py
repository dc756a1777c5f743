"""Validation of scalar arguments. Each function raises `InputError`, naming the parameter."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, get_args

from pyrank.errors import InputError


def validate_integer(name: str, value: object, minimum: int = 1, maximum: float = math.inf) -> int:
    """Return `value` as an int, if it is an integer from `minimum` to `maximum`."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        integer = int(value)
        if minimum <= integer <= maximum:
            return integer
    limits = f"from {minimum:,} to {maximum:,}"
    if maximum == math.inf:
        limits = f"of at least {minimum:,}"
    raise InputError(
        f"{name} must be an integer {limits}, not {value!r}",
        code="invalid_value",
        parameter=name,
        value=value,
    )


def validate_float(
    name: str, value: object, minimum: float = -math.inf, maximum: float = math.inf
) -> float:
    """Return `value` as a float, if it is finite and from `minimum` to `maximum`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        message = f"{name} must be a finite number, not {value!r}"
    elif minimum <= float(value) <= maximum:
        return float(value)
    elif maximum == math.inf:
        message = f"{name} must be at least {minimum:g}, not {value}"
    else:
        message = f"{name} must be from {minimum:g} to {maximum:g}, not {value}"
    raise InputError(message, code="invalid_value", parameter=name, value=value)


def validate_type[T](name: str, value: object, expected_type: type[T]) -> T:
    """Return `value`, if it is an instance of `expected_type`."""
    if not isinstance(value, expected_type):
        raise InputError(
            f"{name} must be a {expected_type.__name__}, not {value!r:.80}",
            code="invalid_type",
            parameter=name,
        )
    return value


def validate_mapping(name: str, value: object) -> None:
    """Check that `value` is a mapping."""
    mapping_type: type = Mapping
    validate_type(name, value, mapping_type)


def validate_choice(name: str, value: object, literal_type: Any) -> None:
    """Check that `value` is `None` or a member of `literal_type`, a `Literal` or its alias."""
    if value is None:
        return
    choices = get_choices(literal_type)
    if isinstance(value, str) and value in choices:
        return
    allowed = " or ".join(f'"{choice}"' for choice in choices)
    raise InputError(
        f"{name} must be {allowed}, not {value!r}",
        code="invalid_choice",
        parameter=name,
        value=value,
        choices=choices,
    )


def get_choices(literal_type: Any) -> tuple[str, ...]:
    """Return the members of a `Literal`, or of a `type` alias for one."""
    return get_args(getattr(literal_type, "__value__", literal_type))
