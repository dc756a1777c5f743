"""Questions about rows that repeat a judge and an item, and about what blanks mean."""

from dataclasses import replace

import numpy as np

from pyrank.data.observations import Observations
from pyrank.formats.cells.cell_table import BLANK_CODE
from pyrank.formats.headings import CONTEXT_HEADINGS
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.questions import Answer, OpenQuestionsError, Question, create_answer
from pyrank.labels import format_labels

_MAX_FILTER_ANSWERS = 6
_MAX_KEY_CANDIDATES = 12
_MIN_POINT_BALLOTS = 3
_MIN_POINT_VALUES = 3
_MIN_CERTAIN_POINT_VALUES = 8


def ask_about_repeats(draft: SchemaDraft, key_columns: list[int], candidates: list[int]) -> None:
    """Ask what it means that rows agree in `key_columns`. `candidates` may tell them apart."""
    key_columns = key_columns + draft.find_columns("ballot")
    if draft.options.repeats is not None:
        return
    rows = np.flatnonzero((draft.head.codes[:, key_columns] != BLANK_CODE).all(axis=1))
    keys = draft.compute_keys(key_columns)[rows]
    is_repeated = np.bincount(keys)[keys] > 1
    if not is_repeated.any():
        return
    is_systematic = 4 * is_repeated.sum() >= len(rows)
    columns = find_distinguishing_columns(draft, key_columns, candidates) if is_systematic else []
    if len(columns) == 1 and columns[0] in draft.find_free_columns(CONTEXT_HEADINGS):
        draft.assign("ballot", *columns)
        return
    if not columns and draft.options.drop_invalid:
        return
    answers = []
    if len(columns) == 1 and len(key_columns) == 1 and draft.options.rows is not None:
        answers += _list_long_answers(draft, key_columns[0], columns[0])
    if columns:
        text = (
            f"Each value of {' and '.join(map(draft.describe_column, columns))} is a separate "
            "ballot"
        )
        names = draft.get_names([*draft.find_columns("ballot"), *columns])
        answers.append(create_answer(text, ballot=names[0] if len(names) == 1 else names))
        answers += list_filter_answers(draft, columns[0])
    if not draft.find_columns("order", "choice"):
        answers.append(create_answer("Use the mean of the repeated marks", repeats="mean"))
        answers.append(create_answer("Use their sum", repeats="sum"))
    if not columns:
        answers.append(create_answer("Use the first row", repeats="first"))
        answers.append(create_answer("Use the last row", repeats="last"))
    repeated_rows = rows[keys == keys[is_repeated.argmax()]]
    labels = [
        f"{draft.roles[column]} {draft.head.get_cell(repeated_rows[0], column)!r}"
        for column in key_columns
    ]
    row_numbers = draft.head.row_numbers[repeated_rows].tolist()
    text = (
        f"The {', '.join(labels)} occurs more than once, in rows "
        f"{format_labels(row_numbers)}. If that is no mistake, what does it mean?"
    )
    cells = [{"row": number, "column": None} for number in row_numbers]
    affected_columns = draft.find_columns(None) if columns else []
    raise OpenQuestionsError(Question("repeats", text, answers, affected_columns, cells))


def find_distinguishing_columns(
    draft: SchemaDraft, key_columns: list[int], candidates: list[int]
) -> list[int]:
    """Return a minimal set of `candidates`, leftmost first, that makes the keys distinct."""
    row_count = len(draft.head)
    columns: list[int] = []
    for column in candidates[:_MAX_KEY_CANDIDATES]:
        is_label = (draft.is_text(column) or draft.is_whole(column)) and not draft.has_blanks(
            column
        )
        if is_label and draft.count_distinct(column) <= max(2, row_count // 2):
            columns.append(column)
    if draft.count_distinct(*key_columns, *columns) < row_count:
        return []
    for column in columns[::-1]:
        others = [other for other in columns if other != column]
        if draft.count_distinct(*key_columns, *others) == row_count:
            columns = others
    return columns


def list_filter_answers(draft: SchemaDraft, column: int) -> list[Answer]:
    """Return an answer for each value of `column` that keeps only its rows, if those are few."""
    cells, _ = draft.head.factorize(column)
    [name] = draft.get_names([column])
    if len(cells) > _MAX_FILTER_ANSWERS:
        return []
    return [create_answer(f"Use only {cell!r}", where={name: cell}) for cell in cells]


def _list_long_answers(draft: SchemaDraft, label_column: int, column: int) -> list[Answer]:
    label_name, name = draft.get_names([label_column, column])
    if "rows" in draft.explicit_names:
        return []
    if draft.options.rows == "items":
        text = f"{draft.describe_column(column)} names the judges"
        return [create_answer(text, judge=name, item=label_name)]
    return [
        create_answer(
            f"{draft.describe_column(column)} names the items", item=name, judge=label_name
        )
    ]


def infer_blank_meaning(draft: SchemaDraft, observations: Observations) -> Observations:
    """Set `unranked` for scores. In a points system, a blank means no points."""
    if observations.kind != "scores" or draft.options.unranked is not None:
        return observations
    draft.set_options(unranked="unseen")
    scores = observations.combined
    size = int(np.median(scores.ballot_sizes))
    if not _MIN_POINT_VALUES <= size < len(scores.items) - scores.missing_counts.max():
        return observations
    starts = scores.ballot_offsets[:-1][scores.ballot_sizes == size][:1000]
    ballots = np.sort(scores.values[starts[:, None] + np.arange(size)])
    if len(ballots) < _MIN_POINT_BALLOTS or (scores.ballot_sizes == size).mean() < 0.9:
        return observations
    if np.ptp(observations.item_vote_counts) <= 1:  # The items were assigned, not chosen.
        return observations
    points = np.median(ballots, axis=0)
    if (ballots == points).all(axis=1).mean() < 0.9 or not np.diff(points).all():
        return observations
    if size < _MIN_CERTAIN_POINT_VALUES and (size < 5 or np.ptp(np.diff(points)) == 0):
        text = (
            f"Each judge gives {', '.join(f'{value:g}' for value in points[::-1])} once, and "
            "leaves the other items blank. What does a blank mean?"
        )
        answers = [
            create_answer("No points: the item is behind the others", unranked="last"),
            create_answer("The judge did not assess the item", unranked="unseen"),
        ]
        draft.ask("unranked", text, answers)
    draft.set_options(unranked="last")
    return replace(observations, unranked="last", validate=False)
