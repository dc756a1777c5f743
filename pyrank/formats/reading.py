"""Reading of a file or a data frame: infer a schema unless one is given, parse, and validate."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from pyrank.data.input_validation import build_observations
from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.source import Source, prefix_errors_with_source
from pyrank.formats.group_tables import resolve_groups
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.layout import complete_draft
from pyrank.formats.inference.repetition import infer_blank_meaning
from pyrank.formats.layouts.table import align_schema, load_table, parse_document
from pyrank.formats.options import ROLES_BY_OPTION, normalize_keywords
from pyrank.formats.preview import format_first_lines, format_first_rows
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer, merge_options
from pyrank.formats.read_summary import format_origin
from pyrank.formats.schema import Column, TableSchema
from pyrank.formats.selection import LABEL_ROLES, select_rows

_MAX_ROUNDS = 12
_ANSWERS_BY_PARAMETER = {
    "unranked": {
        "unseen": "The judge did not assess them",
        "last": "The judge puts them behind all the others",
    },
    "zero": {"best": "0 is the best rank", "unranked": "0 means not ranked"},
    "similar": {"same": "They are the same", "distinct": "They are different"},
}
# These describe the file rather than its layout, so they hold whatever the answers are.
_FILE_OPTIONS = ("header", "separator", "delimiter")


class _Reading(NamedTuple):
    """A schema, with the result of following it unless a question is open."""

    schema: TableSchema
    result: Observations | InputError | None


def infer_file_schema(source: Source, keywords: Mapping[str, Any]) -> TableSchema:
    """Return the schema of `source`. The keywords are those of `Options`, and `schema`."""
    base, keywords = _split_keywords(keywords)
    with prefix_errors_with_source(source):
        return _infer(_open_document(source, base, keywords), base, keywords).schema


def read_observations(
    source: Source,
    keywords: Mapping[str, Any],
    command: str = "pyrank rank",
    schema_path: str | None = None,
) -> Observations:
    """Read `source`, and save its schema to any `schema_path`. An error shows `command`."""
    base, keywords = _split_keywords(keywords)
    with prefix_errors_with_source(source):
        document = _open_document(source, base, keywords)
        schema, result = _infer(document, base, keywords)
        if schema_path is not None:
            schema.save(schema_path)
        path = source if isinstance(source, str | os.PathLike) else "FILE"
        return _get_result(
            schema, result, schema.format_command(path, command) if schema.questions else None
        )


def read_frame(frame: Any, keywords: Mapping[str, Any], *, expects_pairs: bool) -> Observations:
    """Read a data frame of pairwise comparisons if `expects_pairs`, and otherwise of ballots."""
    base, keywords = _split_keywords(keywords)
    schema, result = _infer(Document.from_frame(frame), base, keywords, expects_pairs)
    if schema.layout and (schema.layout in ("pairs", "matrix")) != expects_pairs:
        content, owner = (
            ("ballots", "Profile") if expects_pairs else ("head-to-head results", "Comparisons")
        )
        raise InputError(
            f"the data frame contains {content}; read it with {owner}.from_frame",
            code="unsupported_data",
        )
    return _get_result(schema, result, None)


def _split_keywords(keywords: Mapping[str, Any]) -> tuple[TableSchema | None, dict[str, Any]]:
    """Return any passed schema, and the valid keywords, with `schema` only if it is a path."""
    options = dict(keywords)
    schema = options.pop("schema", None)
    options = normalize_keywords(options)
    if schema is None or isinstance(schema, TableSchema):
        return schema, options
    return TableSchema.load(schema), {"schema": schema} | options


def _open_document(source: Source, base: TableSchema | None, keywords: dict[str, Any]) -> Document:
    options = (base.options if base else {}) | keywords
    return Document.from_source(source, options.get("encoding"))


def _get_result(
    schema: TableSchema, result: Observations | InputError | None, command: str | None
) -> Observations:
    if isinstance(result, Observations):
        return result
    raise result or OpenQuestionsError(*schema.questions, command=command)


def _infer(
    document: Document, base: TableSchema | None, given: dict[str, Any], expects_pairs: bool = False
) -> _Reading:
    """Infer and parse. To find every open question, assume each first answer and start again."""
    keywords = {name: value for name, value in given.items() if name != "schema"}
    is_fixed = base is not None and base.is_complete and not keywords
    if base is not None:
        keywords = merge_options(
            normalize_keywords({**base.options, "layout": base.layout}), keywords
        )
    questions: list[Question] = []
    first_draft = None
    assumed = keywords
    for _ in range(_MAX_ROUNDS):
        draft = SchemaDraft(assumed)
        first_draft = first_draft or draft
        is_inferred = False
        result: Observations | InputError | None = None
        try:
            if base is not None and is_fixed and base.layout != "preflib":
                table = load_table(document, draft.options)
                draft.apply_explicit_roles(table, align_schema(base, table))
                draft.table = select_rows(table, draft.find_columns(*LABEL_ROLES), draft.options)
            else:
                complete_draft(draft, document, base, expects_pairs)
            is_inferred = True
            result = _parse(document, draft)
        except InputError as error:
            new_questions = [
                question for question in _list_questions(error) if question not in questions
            ]
            questions += new_questions
            if new_questions and all(question.answers for question in new_questions):
                assumed = merge_options(
                    assumed,
                    *(
                        normalize_keywords(question.answers[0].options)
                        for question in new_questions
                    ),
                )
                continue
            if not is_inferred and not questions:
                raise
            result = error
        break
    if not questions:
        return _Reading(_create_schema(document, draft, given), result)
    schema = _create_schema(document, draft if draft.roles else first_draft or draft, given)
    return _Reading(_reopen_schema(schema, questions, keywords, first_draft or draft), None)


def _parse(document: Document, draft: SchemaDraft) -> Observations:
    options = draft.options
    table = draft.table if draft.roles else None
    schema = _create_schema(document, draft, {})
    builder = parse_document(document, table, schema, options)
    resolve_groups(builder, options)
    observations = build_observations(
        builder,
        unranked=options.unranked,
        zero=options.zero,
        drop_invalid=options.drop_invalid,
        similar=options.similar,
    )
    observations = infer_blank_meaning(draft, observations)
    return observations.replace_origin(format_origin(document, schema, builder, observations))


def _list_questions(error: InputError) -> list[Question]:
    """Return the questions in `error`, which may come from the validation of the ballots."""
    if isinstance(error, OpenQuestionsError):
        return list(error.questions)
    parameter = error.fields.get("parameter", "")
    if error.code != "ambiguous_input" or parameter not in _ANSWERS_BY_PARAMETER:
        return []
    meanings = _ANSWERS_BY_PARAMETER[parameter]
    answers = [create_answer(text, **{parameter: value}) for value, text in meanings.items()]
    cause = error.fields["cause"]
    return [Question(parameter, f"{cause[0].upper()}{cause[1:]}. What does that mean?", answers)]


def _create_schema(document: Document, draft: SchemaDraft, given: dict[str, Any]) -> TableSchema:
    options = normalize_keywords(draft.keywords)
    layout = options.pop("layout", None)
    if not draft.roles:
        preview = format_first_lines(document)
        return TableSchema(
            layout=layout, columns=(), options=options, preview=preview, given_options=given
        )
    for name in (*ROLES_BY_OPTION, "roles"):
        # A column that has labels and their groups keeps the second role as an option.
        if not name.endswith("_group") or name in draft.roles:
            options.pop(name, None)
    if options.get("verdicts") == {}:
        del options["verdicts"]
    columns = [
        Column(draft.table.get_column_name(index), role, draft.weights.get(index) or 1.0)
        for index, role in enumerate(draft.roles)
    ]
    return TableSchema(
        layout=layout,
        columns=tuple(columns),
        options=options,
        preview=format_first_rows(draft.table),
        row_count=len(draft.table),
        given_options=given,
    )


def _reopen_schema(
    schema: TableSchema,
    questions: list[Question],
    keywords: dict[str, Any],
    first_draft: SchemaDraft,
) -> TableSchema:
    """Return `schema` with its `questions`, and without what depends on their assumed answers."""
    open_columns = {column for question in questions for column in question.columns}
    if not first_draft.roles:  # The first question is about the header or the lines.
        open_columns = set(range(len(schema.columns)))
    columns = [
        replace(column, role=None) if index in open_columns else column
        for index, column in enumerate(schema.columns)
    ]
    options = {name: value for name, value in keywords.items() if name in schema.options}
    settled_names = ("rows", *_FILE_OPTIONS) if not open_columns else _FILE_OPTIONS
    options |= {
        name: first_draft.keywords[name] for name in settled_names if name in first_draft.keywords
    }
    layout = keywords.get("layout") if open_columns else schema.layout
    return replace(
        schema, layout=layout, columns=tuple(columns), options=options, questions=tuple(questions)
    )
