"""The question about a table whose headings are unknown, with the layouts that fit its cells."""

from itertools import combinations
from typing import NoReturn

from pyrank.errors import InputError, Option
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.label_columns import MAX_CANDIDATES, list_label_columns
from pyrank.formats.inference.lists import find_order_columns
from pyrank.formats.questions import Answer, create_answer


def ask_for_layout(draft: SchemaDraft, label_column: int | None) -> NoReturn:
    """Ask how to read a table with unknown headings, offering the layouts that fit its cells."""
    table, all_columns = draft.table, list(range(len(draft.roles)))
    text_columns = list(filter(draft.is_text, draft.find_columns(None, "judge", "item")))[
        :MAX_CANDIDATES
    ]
    has_numbers = any(
        draft.is_numeric(column)
        for column in draft.find_columns(None, "value")
        if column != label_column
    )
    answers = [
        create_answer(
            f"{draft.describe_column(column)} has whole ballots, best first",
            order=table.get_column_name(column),
        )
        for column in find_order_columns(draft)
    ]
    wide_answers = []
    if has_numbers:
        rows = (
            "Each row" if label_column is None else f"Each of {draft.describe_column(label_column)}"
        )
        wide_answers.append(
            create_answer(f"{rows} is a judge, and the columns are items", rows="judges")
        )
        wide_answers.append(
            create_answer(f"{rows} is an item, and the columns are judges", rows="items")
        )
    if has_numbers and text_columns and label_column not in text_columns:
        column = text_columns[0]
        text, name = f"Each of {draft.describe_column(column)} is", table.get_column_name(column)
        if label_column is not None and draft.is_determined_by(column, label_column):
            wide_answers.insert(0, create_answer(f"{text} an item", rows="items", item=name))
            wide_answers.insert(1, create_answer(f"{text} a judge", rows="judges", judge=name))
    other_answers = _list_long_answers(draft) if has_numbers else []
    choice_columns = [
        column
        for column in text_columns
        if any(draft.share_labels(column, other) for other in text_columns if other != column)
    ]
    for pair in combinations(choice_columns, 2):
        if draft.share_labels(*pair) and len(choice_columns) <= 3:
            first, second = draft.get_names(pair)
            other_answers.append(
                create_answer(f"{first!r} beat {second!r}", winner=first, loser=second)
            )
            other_answers.append(
                create_answer(f"{second!r} beat {first!r}", winner=second, loser=first)
            )
            other_answers[:0] = _list_side_score_answers(draft, pair)
            if len(all_columns) > 2:
                other_answers.append(
                    create_answer(
                        f"{first!r} met {second!r}, and the result is in other columns",
                        sides=[first, second],
                    )
                )
    if choice_columns:
        text = f"{draft.describe_columns(choice_columns)} are choices, best first"
        answer = create_answer(text, roles=dict.fromkeys(draft.get_names(choice_columns), "choice"))
        other_answers.insert(0 if len(choice_columns) > 2 else len(other_answers), answer)
    if (
        choice_columns
        and set(table.header) & set(draft.sample.factorize(all_columns)[0])
        and "header" not in draft.explicit_names
    ):
        other_answers.append(
            create_answer("The first row too is a list of names, best first", layout="lists")
        )
    has_unique_rows = label_column is None or draft.count_distinct(label_column) == len(draft.head)
    is_probably_wide = has_unique_rows and not choice_columns
    answers += wide_answers + other_answers if is_probably_wide else other_answers + wide_answers
    text = f"How is this table arranged? Its headings are {table.format_header()}."
    if not answers:
        raise InputError(
            t"there are no ranks, scores, lists or results under the headings "
            t"{table.format_header()}; name the columns' roles with {Option('roles')}, or check "
            t"{Option('header')} and {Option('delimiter')}",
            code="unsupported_data",
        )
    draft.ask("layout", text, answers, all_columns)


def _list_side_score_answers(draft: SchemaDraft, sides: tuple[int, int]) -> list[Answer]:
    """Offer the two numeric columns after `sides`, or else the last two, as the sides' scores."""
    numeric_columns = list(filter(draft.is_numeric, draft.find_columns(None)))
    following_columns = [column for column in numeric_columns if column > sides[1]]
    score_columns = following_columns[:2] if len(following_columns) > 1 else numeric_columns[-2:]
    if len(score_columns) < 2:
        return []
    first, second = draft.get_names(sides)
    text = (
        f"{first!r} met {second!r}, {draft.describe_columns(score_columns)} are their scores, "
        "and the higher wins"
    )
    return [create_answer(text, sides=[first, second], side_scores=draft.get_names(score_columns))]


def _list_long_answers(draft: SchemaDraft) -> list[Answer]:
    columns = [
        column
        for column in list_label_columns(draft)
        if draft.count_distinct(column) < len(draft.head)
    ][:3]
    answers = []
    for pair in combinations(columns, 2):
        is_crossed = not (draft.is_determined_by(*pair) or draft.is_determined_by(*pair[::-1]))
        is_plausible = all(map(draft.is_text, pair)) and len(draft.roles) <= MAX_CANDIDATES
        is_plausible |= pair[0] == 0 and draft.count_distinct(*pair) == len(draft.head)
        if not (is_crossed and is_plausible):
            continue
        for judge, item in (pair, pair[::-1]):
            text = f"{draft.describe_column(judge)} judge {draft.describe_column(item)}"
            judge_name, item_name = draft.get_names([judge, item])
            answers.append(create_answer(text, judge=judge_name, item=item_name))
    return answers
