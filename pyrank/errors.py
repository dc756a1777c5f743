"""The exception for invalid input, with a message that each front end formats in its own syntax."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any

type Message = str | Template
"""Plain text, or a t-string that interpolates `Option` values and other messages."""


@dataclass(frozen=True)
class Option:
    """A keyword argument that a message recommends, with its value if a specific one is needed."""

    name: str
    value: str | bool | int | float | list[Any] | dict[Any, Any] | None = None

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.name}="
        if isinstance(self.value, str | list | dict):
            return f"{self.name}={json.dumps(self.value, ensure_ascii=False, default=str)}"
        return f"{self.name}={self.value}"


def format_message(message: Message, format_option: Callable[[Option], str] = str) -> str:
    """Return `message` as text, with each `Option` in it rendered by `format_option`."""
    if isinstance(message, str):
        return message
    parts = []
    for part in message:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part.value, Option):
            parts.append(format_option(part.value))
        elif isinstance(part.value, Template):
            parts.append(format_message(part.value, format_option))
        else:
            parts.append(format(convert(part.value, part.conversion), part.format_spec))
    return "".join(parts)


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the location.

    Parameters
    ----------
    message : str or Template
        The description. `str(error)` shows any option in it as a Python keyword argument.
    code : str
        Identifies the kind of error, such as `"limit_exceeded"`.
    **fields
        The values that the message names, such as `parameter`, `value` or `row`.

    Attributes
    ----------
    message : str or Template
    code : str
    fields : dict
    """

    def __init__(self, message: Message, /, *, code: str = "invalid_input", **fields: Any) -> None:
        super().__init__(format_message(message))
        self.message = message
        self.code = code
        self.fields = fields

    def add_context(self, context: str, /, **fields: Any) -> InputError:
        """Return a copy whose message starts with `context`, with additional `fields`."""
        return InputError(t"{context}: {self.message}", code=self.code, **(self.fields | fields))
