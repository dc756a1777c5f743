"""Inference for long tables: a row for each judge and item."""

from collections import defaultdict

import numpy as np

from pyrank.formats.headings import (
    RANK_HEADINGS,
    SCORE_HEADINGS,
    split_words,
)
from pyrank.formats.inference.direction import infer_direction
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.label_columns import (
    MAX_CANDIDATES,
    claim_item_group,
    claim_judge_attributes,
)
from pyrank.formats.inference.repetition import ask_about_repeats, list_filter_answers
from pyrank.formats.inference.summaries import (
    AGGREGATE_SUBSTRING,
    ask_about_counts,
    ask_about_labels,
    is_aggregate_label,
    is_count_heading,
)
from pyrank.formats.questions import create_answer


def infer_long(draft: SchemaDraft) -> None:
    """Infer the remaining roles and the scale of a table with a row for each judge and item."""
    table, options = draft.table, draft.options
    key_columns = draft.find_columns("judge", "item")
    draft.claim("ballot", ["ballot"])
    claim_judge_attributes(draft)
    claim_item_group(draft)
    last_column = len(table.header) - 1
    if (
        table.header[last_column] == ""
        and draft.roles[last_column] is None
        and len(rows := np.flatnonzero(~np.isnan(table.parse_column(last_column))))
    ):
        cause = (
            "a number is past the last heading. If a decimal comma split a cell, quote that "
            "cell; otherwise add a heading"
        )
        raise table.create_cell_error(rows[0], last_column, cause, code="ambiguous_input")
    if not draft.find_columns("rank", "score"):
        _infer_value_column(draft)
    columns = draft.find_columns("rank", "score")
    are_scores = not draft.find_columns("rank")
    # A total can be a judge, or an item with a score. An item with a rank is never a total.
    labels = draft.search_labels(
        key_columns if are_scores else key_columns[:1], AGGREGATE_SUBSTRING
    )
    ask_about_labels(draft, filter(is_aggregate_label, labels), "a total or a statistic")
    infer_direction(
        draft, columns, table.get_headings(columns), "scores" if are_scores else "ranks"
    )
    ask_about_repeats(draft, key_columns, draft.find_columns(None))
    if not are_scores and not draft.find_columns("ballot") and options.repeats is None:
        _ask_about_categories(draft, columns[0])
    suspects = [
        column for column in draft.find_columns(None) if is_count_heading(table.header[column])
    ]
    if any(draft.is_determined_by(column, key_columns[0]) for column in suspects):
        ask_about_counts(draft, key_columns)


def _infer_value_column(draft: SchemaDraft) -> None:
    options = draft.options
    expects_scores = options.has_explicit_direction or options.values == "scores"
    rank_column = None if expects_scores else draft.find_candidate("rank", ["rank"], RANK_HEADINGS)
    if rank_column is not None and not _is_official_rank(draft, rank_column):
        draft.assign("rank", rank_column)
        return
    if (
        rank_column is None
        and options.values != "ranks"
        and draft.claim("score", ["score"], SCORE_HEADINGS) is not None
    ):
        return
    free_columns = draft.find_columns(None)
    item_columns = draft.find_columns("item")
    columns = list(filter(draft.is_numeric, free_columns))[:MAX_CANDIDATES]
    columns = [column for column in columns if draft.count_distinct(column) > 1] or columns
    columns.sort(
        key=lambda column: (column == rank_column, -draft.count_distinct(*item_columns, column))
    )
    item_count = draft.count_distinct(*item_columns)
    answers = []
    for column, name in zip(columns, draft.get_names(columns), strict=True):
        text = draft.describe_column(column)
        if options.values != "ranks":
            answers.append(create_answer(f"{text} has scores, and the highest is best", score=name))
        if options.values != "ranks" and not options.has_explicit_direction:
            answers.append(
                create_answer(
                    f"{text} has scores, and the lowest is best", score=name, higher_is_better=False
                )
            )
        if (
            not expects_scores
            and draft.is_whole(column)
            and (column == rank_column or draft.get_numbers(column).max() <= item_count)
        ):
            answers.append(create_answer(f"{text} has ranks, and 1 is best", rank=name))
    columns_by_stem = defaultdict(list)
    for column in sorted(columns):
        words = split_words(draft.table.header[column])
        if len(words) > 1 and (len(words[-1]) == 1 or words[-1].isdigit()):
            columns_by_stem[tuple(words[:-1])].append(column)
    for seats in columns_by_stem.values():
        if len(seats) > 1:
            answers.append(
                create_answer(
                    f"{draft.describe_columns(seats)} are the members of each jury",
                    columns=draft.get_names(seats),
                )
            )
    if len(columns) > 1 and rank_column is None and not columns_by_stem:
        answers.append(
            create_answer(
                "All are criteria to average, and the highest is best",
                score=draft.get_names(sorted(columns)),
            )
        )
    text = f"Which of {draft.table.format_header()} has the judges' ranks or scores?"
    if rank_column is not None:
        text = (
            f"{draft.describe_column(rank_column)} is the same for all judges, like an official "
            f"result. {text}"
        )
    draft.ask("values", text, answers, free_columns)


def _is_official_rank(draft: SchemaDraft, column: int) -> bool:
    """Whether all judges have the same rank, beside a number on which they differ."""
    judge_column, item_column = draft.find_columns("judge")[0], draft.find_columns("item")[0]
    others = [
        other
        for other in draft.find_columns(None)[:MAX_CANDIDATES]
        if other != column and not draft.is_determined_by(other, judge_column)
    ]
    if not any(map(draft.is_numeric, others)):
        return False
    key_columns = [item_column, *filter(draft.is_text, others)]
    if 2 * draft.count_distinct(*key_columns) > draft.count_distinct(
        *key_columns, judge_column
    ) or not draft.is_determined_by(column, *key_columns):
        return False
    varying = [
        other
        for other in filter(draft.is_numeric, others)
        if not draft.is_determined_by(other, *key_columns)
    ]
    # A unanimous panel's ranks follow from each judge's own numbers.
    judges = draft.compute_keys([judge_column, *key_columns[1:]])
    order = np.lexsort((draft.head.parse_column(column), judges))
    is_same_ballot = np.diff(judges[order]) == 0
    steps = [np.diff(draft.head.parse_column(other)[order])[is_same_ballot] for other in varying]
    return bool(steps) and not any(
        len(step) and ((step < 0).all() or (step > 0).all()) for step in steps
    )


def _ask_about_categories(draft: SchemaDraft, rank_column: int) -> None:
    """Ask about a column that partitions the items, if the ranks start again in each part."""
    judge_column, item_column = draft.find_columns("judge")[0], draft.find_columns("item")[0]
    for column in draft.find_columns(None)[:MAX_CANDIDATES]:
        if not 1 < draft.count_distinct(column) < draft.count_distinct(
            item_column
        ) or not draft.is_determined_by(column, item_column):
            continue
        ballots = draft.compute_keys([judge_column, column])
        first_ranked = np.unique(ballots[draft.head.parse_column(rank_column) == 1])
        if len(first_ranked) > max(draft.count_distinct(judge_column), 0.9 * (ballots.max() + 1)):
            [name] = draft.get_names([column])
            answers = [
                create_answer(
                    "Yes, so read each as a separate ballot", ballot=name, unranked="unseen"
                ),
                *list_filter_answers(draft, column),
                create_answer("No, equal ranks are ties", ignore=[name]),
            ]
            text = f"Do the ranks start again for each value of {draft.describe_column(column)}?"
            draft.ask("ballot", text, answers, [column])
