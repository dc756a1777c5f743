"""Inference for head-to-head results: the sides, the outcome and its coding, or a win matrix."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from pyrank.data.label_encoding import BLANK_LABELS, normalize_label
from pyrank.formats.cells.cell_table import normalize_heading
from pyrank.formats.cells.numbers import match_markers
from pyrank.formats.headings import (
    CONTEXT_HEADINGS,
    FALLBACK_JUDGE_HEADINGS,
    JUDGE_HEADINGS,
    LOSER_HEADINGS,
    WINNER_HEADINGS,
    list_group_headings,
    split_words,
)
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.repetition import find_distinguishing_columns
from pyrank.formats.inference.summaries import (
    ask_about_counts,
    ask_about_labels,
    is_aggregate_label,
    is_metadata_heading,
)
from pyrank.formats.inference.verdicts import TIE_KEYS, decode_verdicts, infer_coding
from pyrank.formats.layouts.pairwise import TIE_WORDS, match_winner_labels
from pyrank.formats.options import Role
from pyrank.formats.questions import create_answer

type _Pair = tuple[set[str], list[int]]
"""The words that two headings share, and their columns."""

_OUTCOME_ROLES: tuple[Role, ...] = ("winner", "verdict", "outcome", "first_score", "first_wins")
_SIDE_WORDS = [("a", "b"), ("1", "2"), ("left", "right"), ("home", "away"), ("white", "black")]
_SIDE_NOUNS = {"model", "item", "player", "team", "system", "name"}
_WIN_WORDS = {"wins", "win", "winner", "won", "votes"}
_SCORE_WORDS = {"goals", "score", "points", "pts", "runs"}
_TIE_HEADINGS = ["draw", "tie", "drawn", "tied", "draws", "ties", "is draw", "is tie", "winner tie"]
_RESULT_HEADINGS = ["result", "outcome", "verdict", "ftr", "choice", "preference", "decision"]
_MATRIX_HEADINGS = ["team", "teams", "player", "players", "winner", "wins"]
_DIAGONAL_CELLS = ("", 0, 0.5, "x", "×", "na", "nan", *BLANK_LABELS)
_PLACEHOLDERS = (*TIE_WORDS, *BLANK_LABELS, "bye")
_PLACEHOLDER = re.compile(f"^(?:{'|'.join(map(re.escape, _PLACEHOLDERS))})$", re.I | re.M)


def infer_pairs(draft: SchemaDraft) -> bool:
    """Infer the roles of head-to-head results, or return False if the table has none."""
    options = draft.options
    is_explicit = options.layout == "pairs" or draft.find_columns(*_OUTCOME_ROLES, "loser", "first")
    if not is_explicit and (
        options.values
        or options.rows
        or draft.find_columns("rank", "score", "value", "item", "order", "choice")
    ):
        return False
    has_winner = draft.find_candidate("winner", WINNER_HEADINGS) is not None
    sides = draft.find_columns("first", "second")
    if has_winner and not sides and draft.claim("loser", LOSER_HEADINGS) is not None:
        draft.claim("winner", WINNER_HEADINGS)
        sides = draft.find_columns("winner", "loser")
        _infer_results_beside_loser(draft)
    else:
        sides = sides or _find_sides(draft, may_be_numeric=has_winner)
        if len(sides) != 2:
            if is_explicit:
                _ask_for_sides(draft)
            return False
        draft.assign("first", sides[0])
        draft.assign("second", sides[1])
        _infer_outcome(draft, sides)
    draft.set_options(layout="pairs")
    draft.claim("draw", _TIE_HEADINGS)
    judge_column = draft.claim("judge", ["judge"], JUDGE_HEADINGS, FALLBACK_JUDGE_HEADINGS)
    draft.claim("ballot", ["ballot"], CONTEXT_HEADINGS)
    draft.claim("judge_group", list_group_headings(draft.table, "judge", judge_column))
    groups = [
        draft.find_free_columns(list_group_headings(draft.table, None, side)) for side in sides
    ]
    if all(groups) and not draft.find_columns("first_group"):
        draft.assign("first_group", groups[0][0])
        draft.assign("second_group", groups[1][0])
    if not any(map(draft.is_numbering, draft.find_free_columns(["n"]))):
        draft.claim("count", ["count"], ["counts", "wins", "n"])
    ask_about_labels(draft, draft.search_labels(sides, _PLACEHOLDER), "a placeholder, not an item")
    ask_about_counts(draft, sides + draft.find_columns(*_OUTCOME_ROLES, "draw"))
    _ask_about_context(draft, sides)
    return True


def infer_win_matrix(draft: SchemaDraft) -> bool:
    """Infer a square table of wins, or return False. Its diagonal is blank, unlike peer scores'."""
    options, table = draft.options, draft.table
    is_explicit = options.layout == "matrix"
    has_scale = options.values or options.rows or options.has_explicit_direction
    if not is_explicit and (
        has_scale
        or len(table) > 2 * len(table.header)
        or draft.find_columns("judge", "value", "rank", "score")
    ):
        return False
    label_column = [
        *draft.find_columns("item"),
        *filter(draft.is_text, draft.find_columns(None)),
        0,
    ][0]

    labels = table.get_column_cells(label_column)
    row_by_key = {normalize_label(label): row for row, label in enumerate(labels)}
    row_by_column = {
        column: row_by_key[normalize_label(heading)]
        for column, heading in enumerate(table.header)
        if column != label_column and normalize_label(heading) in row_by_key
    }
    if not is_explicit:
        diagonal = [table.get_cell(row, column) for column, row in row_by_column.items()]
        is_blank = match_markers(diagonal, _DIAGONAL_CELLS).all()
        is_square = len(row_by_column) > max(1, len(table) // 2) and any(
            map(draft.is_numeric, row_by_column)
        )
        if not (is_square and is_blank) or label_column in table.find_columns(JUDGE_HEADINGS):
            return False
        ask_about_labels(draft, filter(is_aggregate_label, labels), "a total or a statistic")
        if len(row_by_column) < len(table) or label_column not in table.find_columns(
            _MATRIX_HEADINGS
        ):
            answers = [
                create_answer("How often the row beat the column", layout="matrix"),
                create_answer("A mark that the row gave the column", rows="judges"),
                create_answer("A mark that the column gave the row", rows="items"),
            ]
            text = (
                f"The headings repeat {draft.describe_column(label_column)}. What is each number?"
            )
            draft.ask("layout", text, answers, draft.find_columns(None))
    draft.assign("item", label_column)
    if not draft.find_columns("value"):
        draft.assign("value", *(column for column in row_by_column if draft.roles[column] is None))
    draft.set_options(layout="matrix")
    return True


def _find_pairs(draft: SchemaDraft, word_pairs: Collection[tuple[str, str]]) -> list[_Pair]:
    """Return the free columns whose headings differ in one of `word_pairs`, like `wins1, wins2`."""
    headings = {
        tuple(split_words(draft.table.header[column])): column
        for column in draft.find_columns(None)
    }
    pairs = []
    for first_word, second_word in dict.fromkeys(word_pairs):
        for words, column in headings.items():
            partner, third = (
                tuple(replacement if word == first_word else word for word in words)
                for replacement in (second_word, {"a": "c", "1": "3"}.get(first_word, ""))
            )
            if first_word in words and partner in headings and third not in headings:
                pairs.append((set(words) - {first_word}, [column, headings[partner]]))
    return pairs


def _find_sides(draft: SchemaDraft, may_be_numeric: bool) -> list[int]:
    for words, columns in _find_pairs(draft, _SIDE_WORDS):
        is_bare_letter = not words and len(draft.table.normalized_header[columns[0]]) == 1
        are_labels = all(map(draft.is_text, columns)) and not is_bare_letter
        if words <= _SIDE_NOUNS and (are_labels or may_be_numeric) and len(draft.roles) > 2:
            return columns
    return []


def _ask_for_sides(draft: SchemaDraft) -> None:
    columns = list(filter(draft.is_text, draft.find_columns(None))) or draft.find_columns(None)
    names = draft.get_names(columns[:4])
    answers = [
        create_answer(f"{name!r} and {other!r} are the two sides", sides=[name, other])
        for index, name in enumerate(names)
        for other in names[index + 1 :]
    ]
    role = "winner" if draft.find_columns("loser") else "loser"
    if draft.find_columns("winner", "loser"):
        answers += [create_answer(f"{name!r} has the {role}s", **{role: name}) for name in names]
    text = f"Which of {draft.table.format_header()} have the two compared items?"
    draft.ask("layout", text, answers, draft.find_columns(None))


def _infer_results_beside_loser(draft: SchemaDraft) -> None:
    if draft.find_free_columns(["wins"]) and draft.find_free_columns(["losses", "draws", "ties"]):
        draft.claim("first_wins", ["wins"])
        draft.claim("second_wins", ["losses"])
        draft.claim("ties", _TIE_HEADINGS)
        return
    for column in draft.find_columns("verdict") or draft.find_free_columns(["result", "outcome"]):
        cells, _ = draft.table.factorize(column)
        verdicts: dict[Any, Any] = {
            cell: "tie" for cell in cells if normalize_heading(cell) in TIE_KEYS
        }
        if verdicts := verdicts | dict(draft.options.verdicts or {}):
            draft.assign("verdict", column)
            draft.set_options(verdicts=verdicts)
            return


def _infer_outcome(draft: SchemaDraft, sides: list[int]) -> None:
    first_words, second_words = (split_words(draft.table.header[side]) for side in sides)
    side_words = [
        pair for pair in zip(first_words, second_words, strict=False) if len(set(pair)) > 1
    ]
    pairs = _find_pairs(draft, side_words or _SIDE_WORDS) or _find_pairs(draft, _SIDE_WORDS[:2])
    pairs = [(words, columns) for words, columns in pairs if all(map(draft.is_numeric, columns))]
    if not draft.find_columns(*_OUTCOME_ROLES):
        draft.claim("winner", WINNER_HEADINGS, _RESULT_HEADINGS)
    if not draft.find_columns(*_OUTCOME_ROLES):
        win_pairs = [columns for words, columns in pairs if words & _WIN_WORDS]
        score_pairs = [
            columns for words, columns in pairs if words and words <= _SCORE_WORDS | _SIDE_NOUNS
        ]
        coded_columns = [
            column
            for column in filter(draft.is_text, draft.find_columns(None))
            if all(decode_verdicts(draft, sides, draft.list_cells(column)).values())
            or not np.isnan(match_winner_labels(draft.sample, sides, column)).any()
        ]
        if len(win_pairs) == 1:
            draft.assign("first_wins", win_pairs[0][0])
            draft.assign("second_wins", win_pairs[0][1])
        elif len(score_pairs) == 1:
            draft.assign("first_score", score_pairs[0][0])
            draft.assign("second_score", score_pairs[0][1])
        elif len(coded_columns) == 1:
            draft.assign("winner", *coded_columns)
        else:
            _ask_for_outcome(draft, sides, [columns for _, columns in pairs])
    if draft.find_columns("first_wins"):
        draft.claim("ties", _TIE_HEADINGS)
    for column in draft.find_columns("winner", "verdict"):
        infer_coding(draft, sides, column)


def _ask_for_outcome(draft: SchemaDraft, sides: list[int], pairs: list[list[int]]) -> None:
    free_columns = draft.find_columns(None)
    numeric_columns = list(filter(draft.is_numeric, free_columns))
    answers = []
    if not pairs and len(numeric_columns) > 1:
        pairs = [numeric_columns[-2:]]
    for columns in pairs:
        text, names = draft.describe_columns(columns), draft.get_names(columns)
        answers.append(create_answer(f"{text} are scores, and the higher wins", side_scores=names))
        answers.append(
            create_answer(
                f"{text} are scores, and the lower wins", side_scores=names, higher_is_better=False
            )
        )
        answers.append(create_answer(f"{text} are numbers of wins", side_wins=names))
    for column, name in zip(free_columns, draft.get_names(free_columns), strict=True):
        answers.append(create_answer(f"{draft.describe_column(column)} says who won", winner=name))
    text = f"Where is the result between {draft.describe_columns(sides)}?"
    draft.ask("outcome", text, answers, free_columns)


def _ask_about_context(draft: SchemaDraft, sides: list[int]) -> None:
    """Ask about a column under which several judges all see the same pairs again."""
    keys = draft.find_columns("judge") + sides
    if (
        len(keys) == len(sides)
        or draft.find_columns("ballot")
        or 2 * draft.count_distinct(*keys) > len(draft.head)
    ):
        return
    candidates = [
        column
        for column in draft.find_columns(None)
        if not is_metadata_heading(draft.table.header[column])
    ]
    columns = find_distinguishing_columns(draft, keys, candidates)
    if len(columns) == 1:
        [name] = draft.get_names(columns)
        text = f"Is {draft.describe_column(columns[0])} the prompt or occasion that rows share?"
        answers = [create_answer("Yes", ballot=name), create_answer("No", ignore=[name])]
        draft.ask("ballot", text, answers, columns)
