"""Inference of whether numbers are ranks or scores, and of which end of a scale is best.

Only an option, or a declaration such as `↓`, reverses a scale. Other wording raises a question.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrank.formats.cells.cell_table import normalize_heading
from pyrank.formats.cells.numbers import match_markers, parse_number_candidates, parse_ordinal
from pyrank.formats.headings import BENCHMARK_HEADINGS, RANK_HEADINGS, SCORE_HEADINGS, split_words
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.options import ValueKind
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer
from pyrank.labels import Label, format_labels

_KEYWORDS: dict[ValueKind, set[str]] = {
    "ranks": {*RANK_HEADINGS, "ranks", "order"},
    "scores": {*SCORE_HEADINGS, "scores", "rate"},
}
_LOWER_IS_BETTER = re.compile(
    r"↓|⬇\W*$|\b(?:lower|smaller|less|fewer)[\s_.=-]+(?:(?:is|the)[\s_.-]+)?(?:better|best)\b",
    re.IGNORECASE | re.MULTILINE,
)
_ERROR_METRICS = (
    r"r?ms(?:l?e)|s?mape|mase|(?-i:mae|MAE)|wer|cer|ppl|perplexity|(?:log)?loss|errors?|err|nll|fid"
    r"|ece|bpb|brier|crps|regret|latency|runtime"
)
_ERROR_METRIC = re.compile(rf"(?<![^\W\d_])(?:{_ERROR_METRICS})(?![^\W\d_])", re.IGNORECASE)
_COST = re.compile(
    rf"(?<![^\W\d_])(?:{_ERROR_METRICS}|time|seconds|ms|duration|cost|price|penalt(?:y|ies)|strokes"
    r"|faults|toxicity|zeit|fehler|kosten|temps|erreurs?|tiempo)(?![^\W\d_])",
    re.IGNORECASE,
)
_POSITIVE = "best|high|highest|most|top|first|favou?rite|excellent|outstanding|exceptional|good"
_POSITIVE += "|great|strong|accept|agree"
_NEGATIVE = "worst|low|lowest|least|last|poor|bad|weak|marginal|reject|disagree"
_QUALITY = rf"(?P<word>{_POSITIVE}|{_NEGATIVE})\b"
_SCALE_POINT = r"(?P<number>(?<!\w)-\d{1,3}|(?<![\w@-])\d{1,3})\b"
_RANGE_CONNECTOR = r"(?: \w+)?(?: first\b|(?: to | ?[/–-] ?)(?:the )?(?=[a-z]))"
_ANCHOR_PATTERNS = (
    # `5 = best`, but not `top 3 (best first)` or `1 to 3 (best to worst)`
    re.compile(
        rf"{_SCALE_POINT} ?(?:[=:(–-]|is|being|for|as) ?(?:the |your |very )?{_QUALITY}"
        rf"(?!{_RANGE_CONNECTOR}|(?: \w+)? ?= ?\d)"
    ),
    re.compile(rf"\b{_QUALITY} ?[(=] ?{_SCALE_POINT}"),  # `lowest (1)`
)
_RANGE = re.compile(rf"\b{_QUALITY}{_RANGE_CONNECTOR}(?:(?<=first)|{_POSITIVE}|{_NEGATIVE})")
_UNKNOWN_ANCHORS = re.compile(r"\b\d+ ?= ?[^\W\d]|\b\d+ ?\([^\W\d].*\b\d+ ?\([^\W\d]")
_TRUE_CELLS = ("true", "t", "1", "yes", "y", "ja", "oui", "si", "sí", "wahr", "vrai")
_FALSE_CELLS = ("false", "f", "0", "no", "n", "nein", "non", "falsch", "faux")
# By heading, the cells that mean lower is better, and those that mean higher is better.
_DIRECTION_CELLS = {
    "higher is better": (_FALSE_CELLS, _TRUE_CELLS),
    "lower is better": (_TRUE_CELLS, _FALSE_CELLS),
    "direction": (("lower", "min", "minimize", "↓"), ("higher", "max", "maximize", "↑")),
}


class _Hint(NamedTuple):
    """Wording about a scale, and its direction, or None if the wording is not understood."""

    text: str
    lower_is_better: bool | None


def classify_headings(headings: Sequence[Label]) -> ValueKind | None:
    """Return the only value kind for which every heading contains a keyword."""
    matching_kinds = [
        kind
        for kind, keywords in _KEYWORDS.items()
        if all(keywords.intersection(split_words(heading)) for heading in headings)
    ]
    return matching_kinds[0] if len(matching_kinds) == 1 else None


def has_ordinals(draft: SchemaDraft, column: int) -> bool:
    """Return whether `column` has cells such as `2nd`."""
    return any(map(parse_ordinal, _list_worded_cells(draft, [column])))


def infer_value_kind(
    draft: SchemaDraft, columns: list[int], titles: Sequence[Label], kind: ValueKind | None
) -> ValueKind:
    """Return the kind from the options, else the cells, else `kind`, which `titles` suggest."""
    options = draft.options
    if options.values is not None or options.has_explicit_direction:
        return options.values or "scores"
    filled_columns = [column for column in columns if len(draft.get_numbers(column))]
    if filled_columns and all(has_ordinals(draft, column) for column in filled_columns):
        return "ranks"
    if kind is None and any(_LOWER_IS_BETTER.search(str(title)) for title in titles):
        return "scores"
    values = np.nan_to_num(draft.sample_cells.values[:, columns])
    item_count = len(draft.table) if options.rows == "items" else len(columns)
    may_be_ranks = (
        options.layout == "seats" or not ((values > item_count) | (values % 0.5 > 0)).any()
    )
    if kind == "scores" or (kind == "ranks" and may_be_ranks):
        return kind
    answers = [
        create_answer("Scores, and the highest is best", values="scores"),
        create_answer("Scores, and the lowest is best", values="scores", higher_is_better=False),
    ]
    answers.insert(0 if may_be_ranks else 2, create_answer("Ranks, and 1 is best", values="ranks"))
    text = f"What are the numbers under {draft.describe_column(columns[0])}?"
    raise OpenQuestionsError(Question("values", text, answers))


def infer_direction(
    draft: SchemaDraft, columns: list[int], titles: Sequence[Label], kind: ValueKind
) -> None:
    """Set the direction of the scale in `columns`, or ask for it if their wording casts doubt."""
    options = draft.options
    if kind == "ranks":
        hint = None if options.values == "ranks" else _find_hint(draft, columns, titles)
        if hint is not None and not hint.lower_is_better:
            _ask_about_hint(draft, columns, hint, kind)
        return
    if options.higher_is_better is None and all(_LOWER_IS_BETTER.search(str(t)) for t in titles):
        draft.set_options(higher_is_better=False)
    if draft.options.higher_is_better is False:
        return
    has_named_columns = options.layout == "long" or options.rows == "items"
    names = list(titles) if has_named_columns else []
    judge_columns = draft.find_columns("judge")
    lower_names = [
        *options.lower_is_better,
        *(name for name in names if _LOWER_IS_BETTER.search(str(name))),
        *draft.search_labels(judge_columns, _LOWER_IS_BETTER),
        *_read_direction_column(draft, judge_columns),
    ]
    if options.higher_is_better is None:
        hint = None if lower_names else _find_hint(draft, columns, titles)
        if not names and options.layout != "form" and all(_COST.search(str(t)) for t in titles):
            hint = _Hint(str(titles[0]), lower_is_better=True)
        if hint is not None and hint.lower_is_better is not False:
            _ask_about_hint(draft, columns, hint, kind)
        suspects = [
            name for name in names if _COST.search(" ".join(split_words(name)) + f" {name}")
        ]
        if options.layout == "wide":  # Mae is a judge's name.
            suspects = [name for name in suspects if name != "Mae"]
        if not draft.find_columns("direction"):
            suspects += _find_error_benchmarks(draft, judge_columns)
        _ask_about_names(suspects, lower_names)
    draft.set_options(higher_is_better=True, lower_is_better=list(dict.fromkeys(lower_names)))


def _read_direction_column(draft: SchemaDraft, judge_columns: list[int]) -> list[Label]:
    """Return the judges that a column such as `higher_is_better` marks as lower-is-better.

    Beside benchmarks, any other flag that is constant for each of them raises a question.
    """
    if len(judge_columns) != 1:
        return []
    table = draft.table
    has_benchmarks = set(judge_columns) & set(table.find_columns(BENCHMARK_HEADINGS))

    def find_judges(column: int, cells: Sequence[Label]) -> list[Label]:
        rows = table.select_rows(table.match_cells([column], cells)[:, 0])
        return list(rows.factorize(judge_columns)[0])

    for column in draft.find_columns("direction", None):
        lower_cells, higher_cells = _DIRECTION_CELLS.get(table.normalized_header[column], ((), ()))
        cells = draft.list_cells(column)
        if lower_cells and match_markers(cells, lower_cells + higher_cells).all():
            draft.assign("direction", column)
            return find_judges(column, lower_cells)
        is_flag = len(cells) == 2 and match_markers(cells, _TRUE_CELLS + _FALSE_CELLS).all()
        is_named = (
            lower_cells or draft.roles[column] or "better" in split_words(table.header[column])
        )
        is_suspect = (is_named and len(cells) <= 2) or (has_benchmarks and is_flag)
        if (
            is_suspect
            and not draft.options.has_explicit_direction
            and draft.is_determined_by(column, *judge_columns)
        ):
            answers = [
                create_answer(
                    f"Yes, where it is {cell!r}", lower_is_better=find_judges(column, [cell])
                )
                for cell in cells
            ]
            answers.append(create_answer("No, the highest is best", higher_is_better=True))
            text = f"Does {draft.describe_column(column)} say where the lowest number is best?"
            draft.ask("direction", text, answers)
    return []


def _find_error_benchmarks(draft: SchemaDraft, judge_columns: list[int]) -> list[Label]:
    """Return the benchmarks whose name, or whose cell in a column `metric`, is like `WER`."""
    if not set(judge_columns) & set(draft.table.find_columns([*BENCHMARK_HEADINGS, "metric"])):
        return []
    benchmarks = draft.search_labels(judge_columns, _ERROR_METRIC)
    for column in draft.find_free_columns(["metric", "measure"]):
        is_error = draft.table.match_cells([column], draft.search_labels([column], _COST))
        benchmarks += draft.table.select_rows(is_error[:, 0]).factorize(judge_columns)[0]
    return benchmarks


def _ask_about_names(suspects: list[Label], lower_names: list[Label]) -> None:
    lower_keys = set(map(normalize_heading, lower_names))
    names = [name for name in dict.fromkeys(suspects) if normalize_heading(name) not in lower_keys]
    groups = [names] if len(names) > 5 else [[name] for name in names]
    questions = [
        Question(
            "direction",
            f"Is the lowest or the highest number best under {format_labels(group, len(group))}?",
            [
                create_answer("The lowest", lower_is_better=group),
                create_answer("The highest", higher_is_better=True),
            ],
        )
        for group in groups
    ]
    if questions:
        raise OpenQuestionsError(*questions)


def _ask_about_hint(draft: SchemaDraft, columns: list[int], hint: _Hint, kind: ValueKind) -> None:
    lowest = create_answer("The lowest", higher_is_better=False)
    highest = create_answer("The highest", higher_is_better=True)
    if kind == "ranks":
        lowest = create_answer("The lowest", values="ranks")
    if kind == "ranks" and draft.options.layout == "long":
        highest.options["roles"] = dict.fromkeys(draft.get_names(columns), "score")
    text = f"The file says {hint.text!r:.120}. Is the lowest or the highest number best?"
    answers = [highest, lowest] if hint.lower_is_better is False else [lowest, highest]
    draft.ask("direction", text, answers, columns if "roles" in highest.options else ())


def _list_worded_cells(draft: SchemaDraft, columns: list[int]) -> list[str]:
    cells, _ = draft.sample.factorize(columns)
    return [cell for cell in cells if isinstance(cell, str) and re.search(r"[^\W\de]", cell)]


def _find_hint(draft: SchemaDraft, columns: list[int], titles: Sequence[Label]) -> _Hint | None:
    """Return what cells such as `5 - Best` suggest, or else what all `titles` suggest."""
    cells = _list_worded_cells(draft, columns)
    numbers = np.fmin(*parse_number_candidates(cells))
    anchors = {
        number: cell for number, cell in zip(numbers, cells, strict=True) if not np.isnan(number)
    }
    if ordinal := next(filter(parse_ordinal, cells), None):
        return _Hint(ordinal, lower_is_better=True)
    if anchors:
        values = draft.sample_cells.values[:, columns]
        scale = np.unique(values[np.isfinite(values)])
        covariance = sum(
            _rate_words(cell) * (number - scale.mean()) for number, cell in anchors.items()
        )
        descriptions = {re.sub(r"[\W\d]", "", cell) for cell in anchors.values()}
        if covariance or (len(descriptions) > 1 and 2 * len(anchors) > len(scale)):
            return _Hint(anchors[min(anchors)], bool(covariance < 0) if covariance else None)
    hints = list(map(find_title_hint, titles))
    return hints[0] if all(hints) else None


def find_title_hint(title: Label) -> _Hint | None:
    """Return the direction that anchors such as `1 = best`, or `worst to best`, suggest."""
    text = str(title).lower()
    matches = [match for pattern in _ANCHOR_PATTERNS for match in pattern.finditer(text)]
    numbers = np.array([int(match["number"]) for match in matches])
    ratings = np.array([_rate_words(match["word"]) for match in matches])
    if len(set(ratings)) > 1:
        return _Hint(str(title), bool(numbers[ratings > 0].mean() < numbers[ratings < 0].mean()))
    if matches:
        return _Hint(str(title), bool((numbers.max() <= 1) == (ratings[0] > 0)))
    if match := _RANGE.search(text):
        return _Hint(str(title), _rate_words(match["word"]) > 0)
    return _Hint(str(title), None) if _UNKNOWN_ANCHORS.search(text) else None


def _rate_words(text: str) -> int:
    """Return the number of positive words minus the number of negative ones."""
    words = split_words(text)
    positive_count = sum(re.fullmatch(_POSITIVE, word) is not None for word in words)
    return positive_count - sum(re.fullmatch(_NEGATIVE, word) is not None for word in words)
