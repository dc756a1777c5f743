"""The fields of the preview's form, and their conversion to adjustments."""

import re
from collections.abc import Iterator, Mapping
from string.templatelib import Template
from typing import Any, Literal, NamedTuple

from pyrank.data.observations import Observations
from pyrank.errors import InputError, Option
from pyrank.formats.options import OPTION_SPECS, Role, parse_options
from pyrank.formats.questions import Answer, Question
from pyrank.validation import get_choices, validate_choice
from pyrank.web.upload import Adjustment, Upload
from pyrank.web.wording import ROLE_LABELS, SETTING_LABELS, format_value

type _BooleanText = Literal["true", "false"]

_BOOLEAN_CHOICES = {"true": True, "false": False}
_OPTIONS_OF_DIRECTION_ANSWERS = {"score", "values"}  # "Scores, and the highest is best"
_ROW_NUMBER = re.compile(r"[0-9]{1,9}")


class SettingField(NamedTuple):
    """A field of the settings. `choices` maps submitted text to labels, and is empty for text."""

    name: str
    label: str
    description: str
    text: str
    choices: dict[str, str]
    is_multiline: bool


def list_questions(upload: Upload) -> list[Question]:
    """Return the reader's questions, or as a question the option values that an error suggests."""
    reading = upload.reading
    if reading.data is not None:
        return _list_direction_questions(upload, reading.data.observations)
    if reading.error is None:
        return list(reading.schema.questions) if reading.schema else []
    if entries := reading.error.fields.get("questions"):
        return [
            Question(**entry | {"answers": [Answer(**answer) for answer in entry["answers"]]})
            for entry in entries
        ]
    answers = [
        Answer(
            f"{SETTING_LABELS[option.name]}: {format_value(option.name, option.value)}",
            {option.name: option.value},
        )
        for option in _find_options(reading.error.message)
        if option.name in SETTING_LABELS and option.value is not None
    ]
    text = "Instead of correcting the file, you can choose:"
    return [Question("suggestion", text, answers)] if answers else []


def list_setting_fields(upload: Upload) -> list[SettingField]:
    """Return a field for each setting, with the text that was last submitted in it."""
    return [
        SettingField(
            name,
            label,
            OPTION_SPECS[name].description,
            _format_setting(upload, name),
            {text: format_value(name, value) for text, value in _get_choices(name).items()},
            OPTION_SPECS[name].is_repeatable,
        )
        for name, label in SETTING_LABELS.items()
    ]


def parse_adjustments(upload: Upload, form: Mapping[str, str]) -> list[Adjustment]:
    """Return what `form` changes. Columns and answers are submitted as indices."""
    return [
        *_parse_roles(upload, form),
        *_parse_settings(upload, form),
        *_parse_filter(upload, form),
        *_parse_answer(upload, form),
    ]


def get_indexed_entry[T](entries: list[T], index_text: str, field_name: str) -> T:
    """Return the entry whose index was submitted in the field `field_name`."""
    for index, entry in enumerate(entries):
        if str(index) == index_text:
            return entry
    raise InputError(
        f"the field {field_name} must be an index below {len(entries)}",
        code="invalid_value",
        parameter=field_name,
    )


def _list_direction_questions(upload: Upload, observations: Observations) -> list[Question]:
    """Offer to reverse scores whose direction the reader assumed. This does not block the fit."""
    directions = observations.lower_is_better
    is_stated = parse_options(upload.reading.options).has_explicit_direction or any(
        entry.field_name is None and entry.options.keys() & _OPTIONS_OF_DIRECTION_ANSWERS
        for entry in upload.adjustments
    )
    if directions is None or directions.any() or is_stated:
        return []
    lowest = observations.values.min()
    answers = [
        Answer(f"{lowest:g} is the worst", {"higher_is_better": True}),
        Answer(f"{lowest:g} is the best", {"higher_is_better": False}),
    ]
    return [Question("direction", f"Is {lowest:g} the best score, or the worst?", answers)]


def _parse_roles(upload: Upload, form: Mapping[str, str]) -> Iterator[Adjustment]:
    schema = upload.reading.schema
    columns = schema.columns if schema else ()
    roles = {column.name: form.get(f"role-{index}") for index, column in enumerate(columns)}
    for index, column in enumerate(columns):
        role = roles[column.name]
        if role and role != column.role:
            validate_choice("a role", role, Role)
            # An explicit role ends the inference of that role, so its other columns are listed too.
            names = [name for name in roles if roles[name] == role and role != "unused"]
            options = {"roles": dict.fromkeys([*names, column.name], role)}
            yield Adjustment(f"Column “{column.name}”", ROLE_LABELS[role], options, f"role-{index}")


def _parse_settings(upload: Upload, form: Mapping[str, str]) -> Iterator[Adjustment]:
    for name, label in SETTING_LABELS.items():
        text = form.get(name, "").replace("\r\n", "\n")
        if name not in form or text == _format_setting(upload, name):
            continue
        if text:
            value = _parse_setting(name, text)
            yield Adjustment(label, format_value(name, value), {name: value}, name)
        else:
            yield Adjustment(label, "", {}, name)


def _parse_filter(upload: Upload, form: Mapping[str, str]) -> Iterator[Adjustment]:
    schema = upload.reading.schema
    text = form.get("filter-values", "")
    if schema is not None and (values := _split_lines(text)):
        column_index = form.get("filter-column", "")
        name = get_indexed_entry(list(schema.columns), column_index, "filter-column").name
        options = {"where": {name: values}}
        subject = f"Only rows whose “{name}” is"
        yield Adjustment(subject, " or ".join(values), options, f"filter-{column_index}")


def _parse_answer(upload: Upload, form: Mapping[str, str]) -> Iterator[Adjustment]:
    if "answer" in form:
        question_index, _, answer_index = form["answer"].partition("-")
        question = get_indexed_entry(list_questions(upload), question_index, "answer")
        answer = get_indexed_entry(list(question.answers), answer_index, "answer")
        subject = "" if question.code == "suggestion" else question.text
        yield Adjustment(subject, answer.text, answer.options)


def _get_choices(name: str) -> dict[str, Any]:
    spec = OPTION_SPECS[name]
    if spec.value_type in ("boolean", "flag"):
        return _BOOLEAN_CHOICES
    return {choice: choice for choice in get_choices(spec.choices)} if spec.choices else {}


def _parse_setting(name: str, text: str) -> Any:
    spec = OPTION_SPECS[name]
    if choices := _get_choices(name):
        validate_choice(name, text, spec.choices or _BooleanText)
        return choices[text]
    if spec.value_type == "row_number":
        if not _ROW_NUMBER.fullmatch(text.strip()):
            message = t"{Option(name)} must be a row number, not {text!r}"
            raise InputError(message, code="invalid_value", parameter=name)
        return int(text)
    if spec.value_type == "mapping":
        pairs = (line.rpartition("=") for line in _split_lines(text))
        return {key.strip(): value.strip() for key, _, value in pairs}
    return _split_lines(text) if spec.is_repeatable else text


def _format_setting(upload: Upload, name: str) -> str:
    """Invert `_parse_setting` for the adjustment from the field `name`, if there is one."""
    values = (entry.options[name] for entry in upload.adjustments if entry.field_name == name)
    value = next(values, "")
    if isinstance(value, dict):
        return "\n".join(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, list):
        return "\n".join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _split_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _find_options(message: object) -> Iterator[Option]:
    if isinstance(message, Option):
        yield message
    elif isinstance(message, Template):
        for value in message.values:
            yield from _find_options(value)
