"""Inference of how a column of head-to-head results is coded."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np

from pyrank.data.label_encoding import normalize_label
from pyrank.formats.cells.cell_table import normalize_heading
from pyrank.formats.cells.numbers import match_markers
from pyrank.formats.headings import (
    split_words,
)
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.layouts.pairwise import TIE_WORDS, match_winner_labels
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer

TIE_KEYS = {*map(normalize_heading, TIE_WORDS), "x", "=", "equal"}
_RELATION = re.compile(r"\[*([ab]) ?(>+|<+|=) ?(?!\1)[ab]\]*")
_GAME_SCORE = re.compile(r"(\d{1,9}(?:\.5)?) ?[-:] ?(\d{1,9}(?:\.5)?)")
_MAX_UNKNOWN_VERDICTS = 8


def infer_coding(draft: SchemaDraft, sides: list[int], column: int) -> None:
    """Decide whether `column` has shares of a win, the winners' names, or verdict codes."""
    table, explicit_verdicts = draft.table, dict(draft.options.verdicts or {})
    if draft.is_numeric(column) and not explicit_verdicts:
        shares = table.parse_column(column)
        shares = shares[~np.isnan(shares)]
        if ((shares > 0) & (shares < 1)).any() and ((shares >= 0) & (shares <= 1)).mean() > 0.9:
            draft.assign("outcome", column)
            return
    cells = tuple(cell for cell in table.factorize(column)[0] if cell != "")
    is_explicit = match_markers(cells, list(explicit_verdicts))
    verdicts = decode_verdicts(draft, sides, cells)
    verdicts = {
        cell: verdicts[cell] for cell, flag in zip(cells, is_explicit, strict=True) if not flag
    }
    codes = [cell for cell, meaning in verdicts.items() if meaning in ("first", "second")]
    codes += [cell for cell, meaning in explicit_verdicts.items() if meaning != "tie"]
    items = set(map(normalize_label, table.factorize(sides)[0]))
    names = [cell for cell in cells if normalize_label(cell) in items]
    match_count = int((~np.isnan(match_winner_labels(draft.sample, sides, column))).sum())
    name_count, code_count = (
        int(draft.sample.match_cells([column], group).sum()) for group in (names, codes)
    )
    # A code such as `A` may equal a name, but then it is often the name of neither side.
    are_names = match_count >= max(1, code_count) and (
        4 * match_count > 3 * name_count or len(cells) > 3
    )
    if draft.roles[column] == "winner" and not are_names:
        draft.assign("verdict", column)
    if draft.roles[column] == "winner":
        verdicts = {
            cell: "tie" if meaning == "tie" else None
            for cell, meaning in verdicts.items()
            if normalize_label(cell) not in items or normalize_label(cell) in TIE_WORDS
        }
    draft.set_options(
        verdicts=explicit_verdicts
        | {cell: meaning for cell, meaning in verdicts.items() if meaning}
    )
    unknown_cells = [cell for cell, meaning in verdicts.items() if meaning is None]
    if 0 < len(unknown_cells) <= _MAX_UNKNOWN_VERDICTS and not draft.options.drop_invalid:
        raise OpenQuestionsError(
            *(_create_verdict_question(draft, sides, column, cell) for cell in unknown_cells)
        )


def _create_verdict_question(
    draft: SchemaDraft, sides: list[int], column: int, cell: Any
) -> Question:
    table = draft.table
    row = int(table.match_cells([column], [cell]).argmax())
    first, second = (f"{table.get_cell(row, side)!r} ({table.header[side]})" for side in sides)
    location = table.format_location(row, column)
    meanings = {"first": f"{first} won", "second": f"{second} won", "tie": "A tie"}
    answers = [create_answer(text, verdicts={cell: meaning}) for meaning, text in meanings.items()]
    text = f"If it is no mistake, what does the result {cell!r:.80} mean ({location})?"
    return Question("verdict", text, answers, cells=location.cells)


def decode_verdicts(
    draft: SchemaDraft, sides: list[int], cells: Collection[Any]
) -> dict[Any, str | None]:
    """Return the conventional meaning of each cell, or None."""
    keys = {
        cell: " ".join(
            word for word in split_words(cell) if word not in ("wins", "win", "is", "better")
        )
        for cell in cells
    }
    words = set(keys.values())
    first_words, second_words = (split_words(draft.table.header[side]) for side in sides)
    meanings = {"left": "first", "right": "second", "first": "first", "second": "second"}
    if "b" in words:
        meanings |= {"a": "first", "b": "second"}
    if {"1", "2", "x"} <= words:
        meanings |= {"1": "first", "2": "second"}
    for meaning, own_words, other_words in (
        ("first", first_words, second_words),
        ("second", second_words, first_words),
    ):
        meanings |= dict.fromkeys(
            [" ".join(own_words), *set(own_words) - set(other_words)], meaning
        )
    if "2" not in words or "0" in words:  # 1 may then be a share or an index.
        meanings = {key: meaning for key, meaning in meanings.items() if not key.isdigit()}
    if "b" not in words and ("h" in words or "home" in meanings):
        home = meanings.get("home", "first")
        meanings |= {"h": home, "a": "second" if home == "first" else "first", "d": "tie"}
    return {cell: _decode_verdict(cell, key, meanings) for cell, key in keys.items()}


def _decode_verdict(cell: Any, key: str, meanings: dict[str, str]) -> str | None:
    text = normalize_label(cell).replace("1⁄2", "0.5").replace("1/2", "0.5")
    if normalize_heading(cell) in TIE_KEYS:
        return "tie"
    if match := _GAME_SCORE.fullmatch(text):
        margin = float(match[1]) - float(match[2])
    elif match := _RELATION.fullmatch(text):
        margin = {">": 1, "<": -1, "=": 0}[match[2][0]]
        if (match[1] == "b") != (meanings.get("a") == "second" and "h" not in meanings):
            margin = -margin
    else:
        return None if text.startswith("-") else meanings.get(key)
    return "tie" if margin == 0 else "first" if margin > 0 else "second"
