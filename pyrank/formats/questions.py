"""Open questions: what a file leaves ambiguous, with the options that each answer sets."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pyrank.errors import InputError, Message, Option


@dataclass(frozen=True)
class Answer:
    """One answer to a `Question`.

    Attributes
    ----------
    text : str
        The answer in plain language.
    options : dict
        The keywords of `pyrank.read` that state it.
    """

    text: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Question:
    """Something that changes the reading of a file, and that the file does not settle.

    Attributes
    ----------
    code : str
        The kind of question, such as `"direction"`.
    text : str
        The question in plain language, with cells from the file.
    answers : sequence of Answer
        Empty if the file must be edited, or its columns' roles must be given.
    columns : sequence of int
        The indices of the columns whose role depends on the answer.
    cells : sequence of dict
        The cells concerned: the `row` number, and the `column` heading or None.
    """

    code: str
    text: str
    answers: Sequence[Answer]
    columns: Sequence[int] = ()
    cells: Sequence[dict[str, Any]] = ()

    def __post_init__(self) -> None:
        for name in ("answers", "columns", "cells"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def to_dict(self) -> dict[str, Any]:
        """Return the question as lists, dicts, text and numbers."""
        return {
            "code": self.code,
            "text": self.text,
            "answers": [{"text": entry.text, "options": entry.options} for entry in self.answers],
            "columns": list(self.columns),
            "cells": list(self.cells),
        }


class OpenQuestionsError(InputError):
    """Lists `questions`. `command` is the command line to which their answers are added."""

    def __init__(self, *questions: Question, command: str | None = None) -> None:
        message = t""
        if len(questions) > 1:
            message = t"there are {len(questions)} open questions.\n"
        for number, question in enumerate(questions, 1):
            if len(questions) > 1:
                message += t"\n{number}. "
            message += t"{question.text}\n"
            for answer in question.answers:
                message += t"  {answer.text}: {_format_options(answer.options)}\n"
        if command is not None and all(question.answers for question in questions):
            command = " ".join([command, *map(_format_alternatives, questions)])
            message += t"\nTo answer, run this with one choice from each <…>:\n  {command}"
        answers = [answer for question in questions for answer in question.answers]
        cells = [cell for question in questions for cell in question.cells]
        super().__init__(
            message,
            code="ambiguous_input",
            parameter=next((name for answer in answers for name in answer.options), None),
            questions=[question.to_dict() for question in questions],
            command=command,
            cells=cells,
            rows=sorted({cell["row"] for cell in cells}),
        )
        self.questions = questions


def create_answer(text: str, **options: Any) -> Answer:
    """Return the answer that sets `options`."""
    return Answer(text, options)


def merge_options(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Combine keywords: lists are joined, mappings are updated, and otherwise the last one wins."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            previous = merged.get(name)
            if isinstance(previous, dict) and isinstance(value, dict):
                value = previous | value
            elif isinstance(previous, list) and isinstance(value, list):
                value = list(dict.fromkeys(previous + value))
            merged[name] = value
    return merged


def format_flags(options: Mapping[str, Any]) -> str:
    """Return reading options as they are typed in a shell: `--sides a --sides b`."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "drop_invalid":
            words += [flag] if value else []
            continue
        for argument in _list_arguments(value):
            words += [flag, argument if argument.isalnum() else shlex.quote(argument)]
    return " ".join(words)


def _list_arguments(value: Any) -> Iterable[str]:
    if isinstance(value, Mapping):
        return [f"{key}={text}" for key in value for text in _list_arguments(value[key])]
    if isinstance(value, list | tuple):
        return map(str, value)
    return [str(value).lower() if isinstance(value, bool) else str(value)]


def _format_alternatives(question: Question) -> str:
    return f"<{' | '.join(format_flags(answer.options) for answer in question.answers)}>"


def _format_options(options: Mapping[str, Any]) -> Message:
    first_option, *other_options = (Option(name, value) for name, value in options.items())
    message = t"{first_option}"
    for option in other_options:
        message += t" {option}"
    return message
