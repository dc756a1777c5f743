"""Detection of totals, counts and metadata that would be misread as judges or items."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from pyrank.arrays import FloatArray, compute_competition_ranks
from pyrank.formats.cells.cell_table import normalize_heading
from pyrank.formats.headings import (
    IDENTIFIER_HEADINGS,
    JUDGE_HEADINGS,
    RANK_HEADINGS,
    SCORE_HEADINGS,
    split_words,
)
from pyrank.formats.inference.direction import has_ordinals
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.questions import Answer, OpenQuestionsError, Question, create_answer
from pyrank.labels import Label

_AGGREGATE_WORDS = {
    *("total", "totals", "subtotal", "sum", "mean", "average", "avg", "median", "overall"),
    *("composite", "stdev", "variance", "deviation"),
}
_AGGREGATE_QUALIFIERS = {
    *RANK_HEADINGS,
    *SCORE_HEADINGS,
    *("scores", "ranks", "result", "pts", "votes", "out", "of", "all", "win", "rate", "task"),
    *("acc", "grand", "final", "official", "weighted", "standard", "sub", "macro", "micro"),
}
AGGREGATE_SUBSTRING = re.compile("|".join(sorted(_AGGREGATE_WORDS)), re.IGNORECASE)
# These are valid labels, except as a heading or in the first or last rows of a table.
_STATISTIC = re.compile(
    r"(?:(?:final|official|weighted) )?"
    rf"(?:{'|'.join(RANK_HEADINGS)}|position|pos|score|points|result|count|all|sd|std|std? dev)"
    r"(?: (?:score|rank|points))?\W*|weights?|max(?:imum)? (?:points|score|marks?)"
)
_COUNT = re.compile(
    r"(?:(?:n|no|num|number)(?: of)? )?(?:votes|voters|ballots|respondents|people)"
    r"|n|counts|freq(?:uency)?|(?:\w+ )?weights?|multiplicity"
)
_METADATA = re.compile(r"year|date|timestamp|age|size|#? ?param(?:eter)?s\b.*|.* id")
_ITEM_METADATA = re.compile(
    r"model size|bib|ref|reference|seed|draw|version|(?:amount|budget|funding|requested)\b.*"
    r"|.* (?:no|nr|number|requested)|(?:start|starting|running) (?:order|time)"
)
_OCCASION = re.compile(r"round|week|season|day|game|match|set|margin|attendance|duration|time")
_NUMBERED_JUDGE = re.compile(r"(?:judge|reviewer|rater|juror|assessor|evaluator) ?(?:\d+|\w)")

_FOOTER_ROW_COUNT = 8
_OUTER_COLUMN_COUNT = 4
_MAX_COINCIDENTAL_SUM = 10
_SCORE_STEP = 0.5  # Scores are usually multiples of this, and their means are not.
_MIN_REGRESSION_ROWS = 6
_MAX_RESIDUAL_RATIO = 0.2
_MAX_WEIGHTED_RESIDUAL = 0.02


def is_aggregate_label(label: Label) -> bool:
    """Return whether `label` is like `Total`, `AverageScore` or `Total score (out of 20)`."""
    words = {word for word in split_words(label) if not word.isdigit()}
    other_words = words - _AGGREGATE_WORDS
    return other_words != words and other_words <= _AGGREGATE_QUALIFIERS


def is_count_heading(heading: Label) -> bool:
    return _COUNT.fullmatch(_normalize_without_parentheses(heading)) is not None


def is_metadata_heading(heading: Label, describes_items: bool = False) -> bool:
    """Return whether the column `heading` probably describes the rows, like `Year` or an ID."""
    key = _normalize_without_parentheses(heading)
    is_item_metadata = describes_items and _ITEM_METADATA.fullmatch(key)
    return bool(key in IDENTIFIER_HEADINGS or is_item_metadata or _METADATA.fullmatch(key))


def ask_about_labels(draft: SchemaDraft, labels: Iterable[Label], doubt: str) -> None:
    """Ask whether to use each of `labels` that neither `keep=` nor `items=` confirms."""
    questions = [
        Question(
            "label",
            f"Is {label!r} {doubt}?",
            [
                create_answer("Yes, leave it out", ignore=[label]),
                create_answer("No, use it", keep=[label]),
            ],
        )
        for label in dict.fromkeys(labels)
        if not is_confirmed(draft, label)
    ]
    if questions:
        raise OpenQuestionsError(*questions)


def is_confirmed(draft: SchemaDraft, label: Label) -> bool:
    confirmed_labels = (*draft.options.keep, *draft.options.items)
    return normalize_heading(label) in map(normalize_heading, confirmed_labels)


def ask_about_counts(draft: SchemaDraft, ballot_columns: list[int]) -> None:
    """Ask about an unused number with a heading like `votes`, or beside rows that all differ."""
    if draft.find_columns("count", "weight", "first_wins"):
        return
    free_columns = draft.find_columns(None)
    numeric_columns = list(filter(draft.is_numeric, free_columns))
    suspects = [
        column for column in numeric_columns if is_count_heading(draft.table.header[column])
    ]
    describes_occasions = draft.find_columns("judge", "ballot") or any(
        is_metadata_heading(heading) or _OCCASION.fullmatch(normalize_heading(heading))
        for heading in draft.table.get_headings(free_columns)
    )
    if not suspects and len(numeric_columns) == 1 and not describes_occasions:
        [column] = numeric_columns
        may_count = draft.get_numbers(column).min() >= 0 and not draft.is_numbering(column)
        are_distinct = draft.count_distinct(*ballot_columns) == len(draft.head)
        if may_count and are_distinct and draft.count_distinct(column) > 1:
            suspects = [column]
    if suspects:
        column = suspects[0]
        [name] = draft.get_names([column])
        answers = [*_list_count_answers(draft, column), create_answer("Neither", ignore=[name])]
        text = f"Is {draft.describe_column(column)} how many times each row counts, or its weight?"
        draft.ask("count", text, answers, [column])


def ask_about_summary_columns(
    draft: SchemaDraft, free_columns: list[int], columns: list[int]
) -> None:
    """Ask about each free one of a wide table's `columns` that may be a total or metadata."""
    rows_are_items = draft.options.rows == "items"
    headings = draft.table.get_headings(columns)
    named_suspects = {*_find_statistic_labels(headings), *_find_non_judge_headings(headings)}
    ordinal_columns = [column for column in columns if has_ordinals(draft, column)]
    suspects = {
        column
        for column, heading in zip(columns, headings, strict=True)
        if heading in named_suspects
        or is_aggregate_label(heading)
        or is_metadata_heading(heading, rows_are_items)
        or (is_count_heading(heading) and heading != "N")
        or column in draft.table.hidden_columns
        or (draft.is_text(column) and len(draft.list_cells(column)) > _FOOTER_ROW_COUNT)
        or (column in ordinal_columns and 2 * len(ordinal_columns) <= len(columns) > 2)
    }
    columns = [column for column in columns if column not in suspects]
    values = draft.sample_cells.values[:, columns]
    computed_columns = {columns[offset] for offset in _find_computed_columns(values)}
    suspects |= computed_columns
    suspects |= {columns[offset] for offset in _find_odd_columns(draft, columns, values)}
    questions = []
    for column in sorted(suspects.intersection(free_columns)):
        [name] = draft.get_names([column])
        answers = [
            create_answer("Yes, leave it out", ignore=[name]),
            create_answer("No, use it like the other columns", keep=[name]),
        ]
        if not rows_are_items and not is_aggregate_label(name) and column not in computed_columns:
            answers += _list_count_answers(draft, column)
        if not draft.find_columns("judge", "item") and draft.count_distinct(column) == len(
            draft.head
        ):
            answers.append(
                create_answer("It names the rows", **{"item" if rows_are_items else "judge": name})
            )
        if not is_confirmed(draft, name):
            hidden = "hidden " if column in draft.table.hidden_columns else ""
            text = (
                f"Is the {hidden}column {draft.describe_column(column)} a total or a description?"
            )
            questions.append(Question("summary", text, answers, [column]))
    if questions:
        raise OpenQuestionsError(*questions)


def ask_about_summary_rows(draft: SchemaDraft, label_column: int, columns: list[int]) -> None:
    """Ask about each row of a wide table that may be a total or a statistic."""
    rows = np.arange(len(draft.table))
    outer_rows = draft.table.select_rows(np.unique([0, *rows[-_FOOTER_ROW_COUNT:]]))
    suspects = [
        *filter(is_aggregate_label, draft.search_labels([label_column], AGGREGATE_SUBSTRING)),
        *_find_statistic_labels(outer_rows.get_column_cells(label_column)),
    ]
    if len(draft.sample) == len(draft.table) and not suspects:
        offsets = _find_computed_columns(draft.sample_cells.values[:, columns].T, is_exact=True)
        suspects += [draft.table.get_cell(row, label_column) for row in offsets]
    ask_about_labels(draft, filter(None, suspects), "a total or a statistic")


def _list_count_answers(draft: SchemaDraft, column: int) -> list[Answer]:
    [name] = draft.get_names([column])
    answers = [create_answer("It is each row's weight", weight=name)]
    if draft.is_whole(column):
        answers.insert(0, create_answer("It is how many times each row counts", count=name))
    return answers


def _normalize_without_parentheses(label: Label) -> str:
    """Return `rank` for `Rank (Borda)`."""
    return normalize_heading(re.sub(r"(?<=.)\(.*\)", "", str(label)))


def _find_statistic_labels(labels: Sequence[Label]) -> list[Label]:
    label_by_key = {_normalize_without_parentheses(label): label for label in labels}
    pairs = ({"min", "max"}, {"minimum", "maximum"})
    extrema = {key for pair in pairs if pair <= label_by_key.keys() for key in pair}
    return [
        label for key, label in label_by_key.items() if key in extrema or _STATISTIC.fullmatch(key)
    ]


def _find_non_judge_headings(headings: Sequence[Label]) -> list[Label]:
    """If most `headings` are like `Judge 1`, return those without any word for a judge."""
    others = [
        heading
        for heading in headings
        if not _NUMBERED_JUDGE.fullmatch(_normalize_without_parentheses(heading))
    ]
    if 2 * len(others) >= len(headings):
        return []
    return [
        heading for heading in others if {*JUDGE_HEADINGS, "chair"}.isdisjoint(split_words(heading))
    ]


def _find_odd_columns(draft: SchemaDraft, columns: list[int], values: FloatArray) -> list[int]:
    """Return the offset of a first or last column that is not on the scale of the others."""
    if len(columns) < 3 or len(values) < 2:
        return []
    # Benchmarks have scales of their own.
    has_common_scale = not draft.table.find_columns(["model", "models", "model name", "method"])
    offsets = []
    for offset in (0, len(columns) - 1):
        column, others = values[:, offset], np.delete(values, offset, axis=1)
        is_beside_rankings = (
            draft.options.rows != "items" and _are_rankings(others) and not _are_rankings(values)
        )
        if draft.options.rows == "items":
            is_beside_rankings = _are_rankings(others.T) and not (column <= len(values)).all()
        largest = np.nanmax(others, initial=0)
        is_larger = has_common_scale and len(columns) > 3 and (column > 2 * largest).all()
        is_numbering = offset == 0 and draft.is_numbering(columns[0]) and column[-1] > largest
        is_numbering &= not draft.find_columns("judge", "item") or len(column) > len(columns) + 1
        if is_beside_rankings or is_larger or is_numbering:
            offsets.append(offset)
    return offsets


def _are_rankings(values: FloatArray) -> bool:
    return bool((compute_competition_ranks(values) == values).all())


def _find_computed_columns(values: FloatArray, is_exact: bool = False) -> list[int]:
    """Return the outer columns that are nearly functions of the columns on their inner side."""
    indices = list(range(values.shape[1]))
    computed: list[int] = []
    for order in (indices, indices[::-1]):
        for position in range(max(2, len(order) - _OUTER_COLUMN_COUNT), len(order)):
            terms = [index for index in order[:position] if index not in computed]
            if len(terms) > 1 and _is_computed(
                values[:, order[position]], values[:, terms], is_exact
            ):
                computed.append(order[position])
    return computed


def _is_computed(column: FloatArray, terms: FloatArray, is_exact: bool) -> bool:
    """Return whether `column` is a sum, a mean or a ranking of `terms`.

    Ballots often satisfy 3 = 2 + 1 or 2 = (1 + 3) / 2 by coincidence. With few rows, a sum must
    therefore also be large, and a mean must have more decimals than its terms.
    """
    is_used = np.isfinite(column) & np.isfinite(terms).any(axis=1) & ~np.isinf(terms).any(axis=1)
    column, terms = column[is_used], terms[is_used]
    if len(column) < 2 or np.ptp(column) == 0:
        return False
    sums, means = np.nansum(terms, axis=1), np.nanmean(terms, axis=1)
    deviation = np.sqrt(np.nanmean((terms - means[:, None]) ** 2))
    has_many_rows = len(column) >= _MIN_REGRESSION_ROWS
    if np.allclose(column, sums):
        is_large = column.max() > max(np.nanmax(terms), _MAX_COINCIDENTAL_SUM)
        return bool(deviation > 0 and (is_large or has_many_rows))
    is_finer = (column % _SCORE_STEP).any() and not np.nan_to_num(terms % _SCORE_STEP).any()
    residual_ratio = _MAX_RESIDUAL_RATIO * (1 if is_exact else 2) if is_finer else 0.01
    is_near_mean = np.sqrt(np.mean((column - means) ** 2)) < residual_ratio * deviation
    is_unlikely = has_many_rows or (len(column) > 3 and terms.shape[1] > 2)
    if is_near_mean and (is_unlikely or (column % _SCORE_STEP).any()):
        return True
    if is_exact or deviation == 0:
        return False
    is_ranking = len(column) > 3 and _are_rankings(column) and np.nanmax(terms) > len(column)
    for totals in (sums.round(9), means.round(9)):
        order = np.lexsort((column, -totals))
        if is_ranking and (np.diff(column[order]) >= 0).all():
            return True
    return has_many_rows and _is_nearly_linear(
        column, np.where(np.isnan(terms), means[:, None], terms)
    )


def _is_nearly_linear(column: FloatArray, terms: FloatArray) -> bool:
    """Whether `column` is a positive combination of `terms`, or follows their mean too closely."""
    terms = terms[:, np.ptp(terms, axis=0) > 0]
    means = terms.mean(axis=1) if terms.size else np.zeros(1)
    if terms.shape[1] < 2 or np.allclose(means, means[0]):
        return False
    standardized = np.column_stack([column, means, terms])
    standardized = (standardized - standardized.mean(axis=0)) / standardized.std(axis=0)
    column, means, terms = standardized[:, 0], standardized[:, 1], standardized[:, 2:]
    correlation, term_correlations = means @ column / len(means), means @ terms / len(means)
    term_residual = 1 - (term_correlations**2).max()
    if correlation > 0 and 1 - correlation**2 + 1e-9 < _MAX_RESIDUAL_RATIO**2 * term_residual:
        return True
    if len(column) < terms.shape[1] + _MIN_REGRESSION_ROWS - 1:
        return False
    weights, *_ = np.linalg.lstsq(terms, column)
    is_mixture = (weights > -0.05).all() and (weights > 0.05).sum() > 1 and term_residual > 0.01
    return bool(is_mixture and np.std(column - terms @ weights) < _MAX_WEIGHTED_RESIDUAL)
