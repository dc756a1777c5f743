"""Errors in individual ballots or comparisons, collected so that they are reported together."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from string.templatelib import Template
from typing import Any, Self

from pyrank.arrays import IntArray
from pyrank.errors import InputError, Message, Option, format_message

_MAX_LISTED_ERRORS = 20
_MAX_LOCATED_ERRORS = 200


class Location(str):
    """Text that locates cells in a file. Each of `cells` has a `row` and a `column` or None."""

    cells: list[dict[str, Any]]

    def __new__(cls, text: str, cells: Iterable[dict[str, Any]] = ()) -> Self:
        location = super().__new__(cls, text)
        location.cells = list(cells)
        return location


def find_located_cells(*messages: object) -> Iterator[dict[str, Any]]:
    """Yield the cells of every `Location` that `messages` are or interpolate."""
    for message in messages:
        if isinstance(message, Location):
            yield from message.cells
        elif isinstance(message, Template):
            yield from find_located_cells(*message.values)


@dataclass
class ValidationErrors:
    """The indices of the invalid ballots, the first few messages, and the number of errors."""

    ballot_indices: set[int] = field(default_factory=set)
    messages: list[Message] = field(default_factory=list)
    error_count: int = 0

    def add_errors(self, ballot_indices: IntArray, describe: Callable[[int], Message]) -> None:
        """Record an error on each ballot (-1 for none). `describe` takes the error's index."""
        self.ballot_indices.update(ballot_indices[ballot_indices >= 0].tolist())
        listed_count = min(len(ballot_indices), _MAX_LOCATED_ERRORS - len(self.messages))
        self.messages.extend(describe(index) for index in range(listed_count))
        self.error_count += len(ballot_indices)

    def create_input_error(self, noun: str, can_drop: bool) -> InputError:
        """Return one error that lists the messages. `noun` is `"ballots"` or `"comparisons"`."""
        message = t"some {noun} are invalid:"
        listed_messages = self.messages[:_MAX_LISTED_ERRORS]
        for line in listed_messages:
            message += t"\n  {line}"
        if unlisted_count := self.error_count - len(listed_messages):
            message += t"\n  and {unlisted_count:,} more"
        message += t"\nCorrect them"
        if can_drop:
            message += t", or leave those {noun} out with {Option('drop_invalid', True)}"
        cells = [
            cell | {"message": format_message(line)}
            for line in self.messages
            for cell in find_located_cells(line)
        ]
        return InputError(
            message,
            code="invalid_rows",
            error_count=self.error_count,
            errors=[format_message(line) for line in listed_messages],
            cells=cells,
            rows=sorted({cell["row"] for cell in cells}),
            ballot_indices=sorted(self.ballot_indices),
        )
