"""Inference of the columns that name judges and items, or give their groups and counts."""

from pyrank.formats.headings import (
    BENCHMARK_HEADINGS,
    FALLBACK_JUDGE_HEADINGS,
    JUDGE_HEADINGS,
    list_group_headings,
)
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.summaries import (
    is_count_heading,
)
from pyrank.formats.questions import create_answer

MAX_CANDIDATES = 12
"""The number of columns that a search by structure tries."""


def find_judge_column(draft: SchemaDraft) -> int | None:
    """Return the judges' column. Numbers under `Voters` may be counts instead."""
    column = draft.find_candidate("judge", ["judge"], JUDGE_HEADINGS, FALLBACK_JUDGE_HEADINGS)
    if column is None or draft.roles[column] or not is_count_heading(draft.table.header[column]):
        return column
    is_count = draft.is_numeric(column) and not draft.is_numbering(column)
    return None if is_count else column


def claim_judge_attributes(draft: SchemaDraft) -> None:
    """Assign the columns of the judges' groups and of the ballots' counts."""
    judge_column = next(iter(draft.find_columns("judge")), None)
    if draft.options.judge_group is None:
        draft.claim("judge_group", list_group_headings(draft.table, "judge", judge_column))
    # Beside benchmarks, the column may count questions.
    if judge_column in draft.table.find_columns(BENCHMARK_HEADINGS) and (
        columns := draft.find_free_columns(["count"])
    ):
        [name] = draft.get_names(columns[:1])
        answers = [create_answer("No", ignore=[name]), create_answer("Yes", count=name)]
        text = f"Is {draft.describe_column(columns[0])} how many judges each benchmark stands for?"
        draft.ask("count", text, answers, columns)
    draft.claim("count", ["count"])


def claim_item_group(draft: SchemaDraft) -> None:
    """Assign the column of the items' groups."""
    if draft.options.item_group is None:
        item_column = next(iter(draft.find_columns("item")), None)
        draft.claim("item_group", list_group_headings(draft.table, "item", item_column))


def list_label_columns(draft: SchemaDraft) -> list[int]:
    """Return the free columns of text, then those of integers, whose values repeat."""
    free_columns = draft.find_columns(None)[: 2 * MAX_CANDIDATES]
    columns = [*filter(draft.is_text, free_columns), *filter(draft.is_whole, free_columns)]
    return [
        column for column in columns if draft.count_distinct(column) < len(draft.head)
    ] or columns
