"""Inference for form exports: a row for each respondent, and several columns for one question."""

import re
from collections import defaultdict

from pyrank.data.label_encoding import normalize_label
from pyrank.errors import InputError, Option
from pyrank.formats.cells.cell_table import normalize_heading
from pyrank.formats.cells.numbers import parse_ordinal
from pyrank.formats.headings import (
    GROUP_HEADINGS,
    IDENTIFIER_HEADINGS,
    ITEM_HEADINGS,
    JUDGE_HEADINGS,
    parse_choice_rank,
    parse_ordinal_heading,
    split_grid_heading,
    split_words,
)
from pyrank.formats.inference.direction import classify_headings, infer_direction, infer_value_kind
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.options import ValueKind
from pyrank.formats.questions import create_answer

# In a sentence, "place", "order" and "mark" have other meanings, so a question needs a phrase.
_QUESTION_PATTERNS = {
    "ranks": re.compile(
        r"\brank(?:s|ing)?\b|^(?:please )?(?:order|plac(?:e|ing|ement)|ordinal)\b|\border of\b"
        r"|\b(?:in|into|what|which|preferred|preference|^your) order\b(?! to)"
    ),
    "scores": re.compile(r"\b(?:rate|rating|scores?|points|marks|a mark|out of)\b"),
}
_LAST_CHOICE = re.compile(r"(?:last|least fav\w+|least preferred)(?: (?:choice|place|pick))?")
_RESPONDENT_WORDS = {*JUDGE_HEADINGS, *ITEM_HEADINGS, *IDENTIFIER_HEADINGS, *GROUP_HEADINGS}


def select_form_question(draft: SchemaDraft) -> list[int]:
    """Return the columns of the question to read, or none if the table is not a form."""
    options = draft.options
    if columns := draft.find_columns("choice"):
        return columns
    if options.layout == "form" and (columns := draft.find_columns("value")):
        return columns
    questions = _find_questions(draft)
    if options.layout != "form" and not _is_form(draft, questions):
        return []
    key = normalize_label(options.question or "")
    matches = [question for question in questions if key and normalize_label(question) == key]
    matches = matches or [
        question for question in questions if normalize_label(question).startswith(key)
    ]
    if len(matches) != 1:
        answers = [
            create_answer(repr(question), question=question) for question in questions if question
        ]
        if "" in questions:
            choices = dict.fromkeys(draft.get_names(questions[""]), "choice")
            answers.append(create_answer(draft.describe_columns(questions[""]), roles=choices))
        text = (
            "Which question has the ballots, under headings like `Rank these [Pizza]` or `1st "
            "choice`?"
        )
        draft.ask("question", text, answers, draft.find_columns(None))
    return questions[matches[0]]


def infer_form(draft: SchemaDraft, columns: list[int]) -> None:
    """Infer whether the cells of `columns` are items, ranks or scores."""
    draft.set_options(layout="form")
    if draft.roles[columns[0]] == "choice":
        return
    if draft.roles[columns[0]] is None and _are_cells_items(draft, columns):
        _infer_choices(draft, columns)
        return
    draft.assign("value", *columns)
    question, _ = split_grid_heading(draft.table.header[columns[0]])
    kind = infer_value_kind(draft, columns, [question], _classify_question(question))
    infer_direction(draft, columns, [question], kind)
    draft.set_options(values=kind)


def _classify_question(question: str) -> ValueKind | None:
    kind = classify_headings([question])
    return kind if kind and _QUESTION_PATTERNS[kind].search(normalize_heading(question)) else None


def _find_questions(draft: SchemaDraft) -> dict[str, list[int]]:
    """Group the columns: `Rank these [Pizza]` under `"Rank these"`, `1st choice` under `""`."""
    questions = defaultdict(list)
    # If `1st choice` exists, then `First choice (reason)` is a comment, not a choice.
    undecorated_ranks = {None, *(parse_ordinal(str(heading)) for heading in draft.table.header)}
    accepts_dashes = draft.options.layout == "form" or not draft.find_free_columns(ITEM_HEADINGS)
    for column in draft.find_columns(None):
        heading = str(draft.table.header[column])
        question, subheading = split_grid_heading(heading)
        is_dashed_grid = accepts_dashes and (
            len(question.split()) > 1 or _classify_question(question)
        )
        if subheading != heading:
            if heading.endswith(("]", "］")) or is_dashed_grid:
                questions[question].append(column)
        elif parse_ordinal(heading) or parse_ordinal_heading(heading) not in undecorated_ranks:
            questions[""].append(column)
    return {question: columns for question, columns in questions.items() if len(columns) > 1}


def _is_form(draft: SchemaDraft, questions: dict[str, list[int]]) -> bool:
    options = draft.options
    if (
        not questions
        or options.layout
        or options.rows
        or draft.find_columns("item", "rank", "score", "value")
    ):
        return False
    item_columns = draft.find_free_columns(ITEM_HEADINGS)
    if not item_columns or options.question:
        return True
    has_judges = draft.find_candidate("judge", ["judge"], JUDGE_HEADINGS) is not None
    asks_for_ranks = any(
        _classify_question(question) == "ranks"
        or all(map(parse_ordinal_heading, draft.table.get_headings(columns)))
        for question, columns in questions.items()
    )
    # Numbers under `Proposal, Rank 1, Rank 2` may be the ranks that two judges gave.
    may_be_judges = "" in questions and not any(map(draft.is_text, questions[""]))
    if asks_for_ranks and (has_judges or not may_be_judges):
        return True
    if not has_judges:  # as in `model, Accuracy [top 1], Accuracy [top 5]`
        answers = [
            create_answer("An item to rank", layout="wide"),
            create_answer("One respondent's answers to a form", layout="form"),
        ]
        text = f"What is each row, under {draft.describe_column(item_columns[0])}?"
        draft.ask("layout", text, answers, draft.find_columns(None))
    return False


def _are_cells_items(draft: SchemaDraft, columns: list[int]) -> bool:
    """Return whether the headings are ranks and the cells are items, rather than the reverse."""
    headings, kind = draft.table.get_headings(columns), draft.options.values
    headings_are_ranks = all(map(parse_choice_rank, headings))
    if kind == "items" and not headings_are_ranks:
        raise InputError(
            t"{Option('values', 'items')} requires headings that are ranks such as `1st`, "
            t"not {draft.describe_columns(columns)}",
            code="conflicting_options",
            parameter="values",
        )
    if kind is not None or not headings_are_ranks:
        return kind == "items"
    if not any(map(draft.is_text, columns)) and not all(map(parse_ordinal_heading, headings)):
        answers = [
            create_answer("The items, under their ranks", values="items"),
            create_answer("Ranks, and 1 is best", values="ranks"),
            create_answer("Scores, and the highest is best", values="scores"),
        ]
        draft.ask("values", f"What is under {draft.describe_column(columns[0])}?", answers, columns)
    return True


def _infer_choices(draft: SchemaDraft, columns: list[int]) -> None:
    """Assign the choices, and ask about another column that may be a choice too.

    Unlike a comment, such a column mostly contains items that its row has not already chosen.
    """
    draft.assign("choice", *columns)
    ranks = [parse_choice_rank(heading) or 0 for heading in draft.table.get_headings(columns)]
    rows = list(zip(*map(draft.sample.get_column_cells, columns), strict=True))
    items = {cell for row in rows for cell in row} - {""}
    has_distinct_ranks = len(set(ranks)) == len(ranks)
    candidates = draft.find_columns(None) if has_distinct_ranks else []
    for column in candidates:
        heading = draft.table.header[column]
        if _RESPONDENT_WORDS.intersection(split_words(heading)) or split_grid_heading(heading)[0]:
            continue
        cells = draft.sample.get_column_cells(column)
        new_count = sum(
            cell in items and cell not in row for cell, row in zip(cells, rows, strict=True)
        )
        if 2 * new_count > len(cells) - cells.count("") or _LAST_CHOICE.fullmatch(
            normalize_heading(heading)
        ):
            choices = dict.fromkeys(draft.get_names(sorted([*columns, column])), "choice")
            answers = [
                create_answer("Yes, and the columns are in order", roles=choices),
                create_answer("No", ignore=draft.get_names([column])),
            ]
            draft.ask(
                "choice",
                f"Is {draft.describe_column(column)} a choice too?",
                answers,
                [column, *columns],
            )
    if sorted(ranks) != list(range(1, len(ranks) + 1)):
        text = (
            f"The headings {draft.describe_columns(columns)} are not the ranks 1 to {len(ranks)}. "
            "Give each choice a heading like `1st choice`, or the role choice."
        )
        draft.ask("choice", text, [], draft.find_columns(None, "choice"))
