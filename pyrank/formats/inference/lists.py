"""Inference for lists of names: lines, rows without a header, or a column of whole ballots."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations

from pyrank.formats.cells.cell_table import CellTable, normalize_heading
from pyrank.formats.cells.document import Document
from pyrank.formats.cells.header import NO_HEADER
from pyrank.formats.cells.numbers import parse_number
from pyrank.formats.headings import ITEM_HEADINGS, KNOWN_HEADINGS, split_words
from pyrank.formats.inference.direction import find_title_hint
from pyrank.formats.inference.draft import SchemaDraft
from pyrank.formats.inference.summaries import is_confirmed
from pyrank.formats.layouts.lists import COUNT_PREFIX, COUNT_SUFFIX, split_lines
from pyrank.formats.questions import OpenQuestionsError, Question, create_answer

_SAMPLE_ROW_COUNT = 1000
_COLON_BEFORE_LABEL = re.compile(r":(?: \S|[^\W\d])")
_ORDER_WORDS = {"order", "ranking", "rank", "ballot", "preferences"}
_SIDE_WORDS = {"left", "right", "home", "away", "white", "black", "team", "player", "model", "item"}
_NO_CHOICE = re.compile(
    r"^(?:(?:under|over)[ -]?vote|skip(?:ped)?|blank|exhausted|abstain|no (?:answer|choice|vote))$",
    re.IGNORECASE | re.MULTILINE,
)
_PREFIX_ANSWERS = [
    create_answer("How many judges cast the ballot", prefix="count"),
    create_answer("The judge's name or number", prefix="judge"),
    create_answer("Part of the ballot", prefix="item"),
]


def infer_lines(draft: SchemaDraft, document: Document) -> None:
    """If the text is lines such as `Ann: A > B * 3`, set the options that split them."""
    options = draft.options
    lines = [line for line in split_lines(document.sample) if line][:_SAMPLE_ROW_COUNT]
    is_explicit = options.layout == "lists"
    if (
        not lines
        or options.header
        or options.order is not None
        or not (is_explicit or options.layout is None)
    ):
        return
    separator = options.separator or _infer_arrow(lines)
    has_arrow = [
        separator in line for line in lines if separator in line or re.search("[,;\t]", line)
    ]
    # The first line must have an arrow too, because it may be the header of a table.
    if not (2 * sum(has_arrow) > len(has_arrow) and (is_explicit or has_arrow[0])):
        separator = options.delimiter or document.default_delimiter
        has_counts = all(re.search(r"[^\W\d]\w* [*×] ?\d+$", line) for line in lines)
        if not has_counts and not _have_colon_prefixes(lines, separator, bool(options.prefix)):
            return
    heads = [line.partition(separator)[0].strip() for line in lines]
    later_tokens = {token.strip() for line in lines for token in line.split(separator)[1:]}
    if not is_explicit and separator not in lines[0] and document.sample.count(heads[0]) == 1:
        text = (
            f'Is the first line, {heads[0]!r:.80}, a ballot? If it is a title, start it with "# ".'
        )
        draft.ask("layout", text, [create_answer("It is a ballot", layout="lists")])
    options.reject_inapplicable(["ignore"], "a file of lists")
    draft.set_options(layout="lists", header=NO_HEADER, separator=separator)
    if options.prefix is None:
        draft.set_options(prefix=_infer_prefix(draft, heads, later_tokens))
    labels = {token.strip() for line in lines for token in line.split(separator)[:-1]}
    matches = list(
        filter(None, (COUNT_SUFFIX.search(line.rpartition(separator)[2]) for line in lines))
    )
    if options.suffix is None and matches and not any(map(COUNT_SUFFIX.search, labels)):
        if all(re.search("[*×]", match[0]) for match in matches):
            draft.set_options(suffix="count")
        elif 2 * len(matches) > len(lines) or any(
            match.string[: match.start()].strip() in labels for match in matches
        ):
            answers = [
                create_answer("How many judges cast the ballot", suffix="count"),
                create_answer("Part of the name", suffix="item"),
            ]
            draft.ask(
                "suffix", f"What is the number in {matches[0].string.strip()!r:.80}?", answers
            )


def are_list_rows(draft: SchemaDraft, raw_cells: CellTable) -> bool:
    """Return whether the first row is no header, but a ballot whose names recur in other rows."""
    cells, indices = raw_cells.select_rows(slice(_SAMPLE_ROW_COUNT)).factorize(
        list(range(len(raw_cells.header)))
    )
    rows = [[cells[index] for index in row if cells[index] != ""] for row in indices.tolist()]
    if len(rows) < 2 or cells[indices[0, 0]] == "":
        return False
    is_number = {cell: parse_number(cell) != (None, None) for cell in cells}
    if (
        any(is_number[cell] for cell in rows[0])
        or 2 * sum(any(map(is_number.get, row)) for row in rows[1:]) >= len(rows) - 1
    ):
        return False
    # `Team 1, Team 2` may be a ballot, but not together with `Winner`.
    headings = set(map(normalize_heading, rows[0]))
    if len(headings & KNOWN_HEADINGS) > 1 and not all(
        _SIDE_WORDS.intersection(split_words(key))
        for key in headings & (KNOWN_HEADINGS | {"result", "choice", "outcome"})
    ):
        return False
    occurrences = Counter(cell for row in rows for cell in row)
    if 2 * sum(occurrences[cell] > 1 for cell in rows[0]) < len(rows[0]):
        return False
    first_column, *other_columns = (
        {cells[index] for index in column} - {""} for column in indices.T.tolist()
    )
    # A column of verdicts repeats other headings, under a heading that never recurs.
    for heading, column in zip(rows[0][1:], other_columns, strict=False):
        if (
            occurrences[heading] == 1
            and len(column) > 2
            and column <= set(rows[0])
            and first_column - set(rows[0])
        ):
            return False
    if (
        other_columns
        and len(first_column) > 1
        and first_column.isdisjoint(set().union(*other_columns))
        and draft.options.prefix is None
    ):
        text = (
            f"Is each row a list of names, best first, and what is {rows[0][0]!r:.80} before "
            "the first one?"
        )
        answers = [
            create_answer("The judge's name", layout="lists", prefix="judge"),
            create_answer("The first choice", layout="lists", prefix="item"),
            create_answer("A heading", header=int(raw_cells.row_numbers[0])),
        ]
        draft.ask("layout", text, answers)
    return True


def infer_list_roles(draft: SchemaDraft) -> None:
    """Assign the roles of lines, or of rows in which each cell is a choice."""
    options = draft.options
    if options.header == NO_HEADER and options.separator:
        for role in ("judge", "count", "order"):
            draft.claim(role, [role])
        return
    if options.prefix in ("judge", "count") and draft.roles[0] is None:
        draft.assign(options.prefix, 0)
    elif (
        options.prefix is None
        and draft.roles[0] is None
        and draft.is_numeric(0)
        and len(draft.roles) > 1
        and draft.is_text(1)
    ):
        draft.ask(
            "prefix",
            f"What is {draft.describe_column(0)}?",
            _PREFIX_ANSWERS,
            draft.find_columns(None),
        )
    if not draft.find_columns("choice"):
        draft.assign("choice", *draft.find_columns(None))


def find_order_columns(draft: SchemaDraft) -> dict[int, bool]:
    """Return the free columns of lists with shared names, and whether each is surely an order.

    Ticked boxes look the same, but never have two names in both orders.
    """
    columns = {}
    text_columns = list(filter(draft.is_text, draft.find_columns(None)))
    for column in text_columns:
        cells, heading = draft.list_cells(column), draft.table.header[column]
        separator = infer_separator(draft, column)
        orders = [
            list(map(str, cell))
            if isinstance(cell, tuple)
            else [name.strip() for name in str(cell).split(separator) if name.strip()]
            for cell in cells[:100]
        ]
        pairs = {pair for order in orders for pair in combinations(order[:20], 2)}
        is_named = not _ORDER_WORDS.isdisjoint(split_words(heading))
        has_reversals = any((second, first) in pairs for first, second in pairs if first != second)
        if pairs and (is_named or has_reversals):
            hint = find_title_hint(heading)
            is_complete = len(set(map(frozenset, orders))) == 1
            is_best_first = hint is None or bool(hint.lower_is_better)
            # `A>B` beside two columns of names is a verdict.
            is_verdict = len(text_columns) > 2 and all(
                len(order) <= 2 for order in orders if all(order)
            )
            is_verdict = is_verdict and all(len(name) <= 3 for order in orders for name in order)
            columns[column] = (
                is_best_first
                and not is_verdict
                and (is_named or is_complete or separator not in ",;")
            )
    return columns


def infer_order_column(draft: SchemaDraft) -> bool:
    """Assign the column of whole ballots and its separator, or return False."""
    if not draft.find_columns("order"):
        if draft.find_free_columns(ITEM_HEADINGS) or draft.options.rows:
            return False
        columns = [column for column, is_sure in find_order_columns(draft).items() if is_sure]
        if draft.options.values is not None:  # Only arrows outweigh that sign of a wide table.
            columns = [column for column in columns if infer_separator(draft, column) not in ",;"]
        if len(columns) != 1:
            return False
        draft.assign("order", *columns)
    draft.set_options(
        layout="lists", separator=infer_separator(draft, draft.find_columns("order")[0])
    )
    return True


def infer_separator(draft: SchemaDraft, column: int) -> str:
    texts = [cell for cell in draft.list_cells(column) if isinstance(cell, str)]
    signs = (_infer_arrow(texts), ";", ",")
    return draft.options.separator or next(
        (sign for sign in signs if any(sign in text for text in texts)), ">"
    )


def ask_about_choice_markers(draft: SchemaDraft) -> None:
    """Ask about a choice such as `undervote`, or one that several ballots contain twice."""
    columns = draft.find_columns("choice")
    labels = draft.search_labels(columns, _NO_CHOICE)
    for column in draft.find_columns("order"):
        tokens = (str(cell).split(draft.options.separator) for cell in draft.list_cells(column))
        labels += [name.strip() for name in chain(*tokens) if _NO_CHOICE.search(name.strip())]
    cells, indices = draft.sample.factorize(columns)
    repeats = Counter(
        index for row in indices.tolist() for index in set(row) if row.count(index) > 1
    )
    occurrences = Counter(index for row in indices.tolist() for index in set(row))
    labels += [
        cells[index] for index, count in repeats.items() if 4 * count >= occurrences[index] > 1
    ]
    declared = set(map(normalize_heading, (*draft.options.unseen, "", "n/a", "unseen")))
    questions = [
        Question(
            "marker",
            f"Is {label!r} one of the items?",
            [
                create_answer("No, it means no choice", unseen=[label]),
                create_answer("Yes", keep=[label]),
            ],
        )
        for label in dict.fromkeys(labels)
        if normalize_heading(label) not in declared and not is_confirmed(draft, label)
    ]
    if questions:
        raise OpenQuestionsError(*questions)


def _infer_arrow(lines: Sequence[str]) -> str:
    """Return the sign between labels. In `B- > C` and `C->D > E`, the hyphen is in a label."""
    text = "\n".join(lines)
    candidates = ("->", "=>") if ">" in text else ("→", "≻")
    required_count = max(text.count(">"), 1)
    return next((arrow for arrow in candidates if text.count(arrow) >= required_count), ">")


def _have_colon_prefixes(lines: list[str], delimiter: str, is_declared: bool) -> bool:
    """Return whether the lines are like `Ann: A, B`, unlike `Dune: Part Two, Up`."""
    heads = {line.partition(delimiter)[0].strip() for line in lines}
    if not all(map(_COLON_BEFORE_LABEL.search, heads)):
        return False
    later_tokens = {token.strip() for line in lines for token in line.split(delimiter)[1:]}
    prefixes, _, labels = zip(*(head.partition(":") for head in heads), strict=True)
    names = set(map(str.strip, labels))
    names_recur = not later_tokens.isdisjoint(names) or len(names) < len(labels)
    return (
        is_declared
        or all(map(str.isdigit, prefixes))
        or (names_recur and later_tokens.isdisjoint(heads))
    )


def _infer_prefix(draft: SchemaDraft, heads: list[str], later_tokens: set[str]) -> str:
    """Return what precedes the first name. `heads` has the text before each first separator."""
    if not later_tokens.isdisjoint(heads) and any(":" in token for token in later_tokens):
        return "item"
    later_text = "".join(later_tokens)
    has_colons = all(":" in head for head in heads) and ":" not in later_text
    if has_colons and not any(head.partition(":")[0].strip().isdigit() for head in heads):
        return "judge"
    for head in heads:
        match = COUNT_PREFIX.match(head)
        is_counted = (
            match and head not in later_tokens and head[match.end() :].strip() in later_tokens
        )
        if is_counted or ":" in head:
            draft.ask(
                "prefix",
                f"What is the start of {head!r:.80}?",
                _PREFIX_ANSWERS[0 if match else 1 :],
            )
    if any(all(sign in head for head in heads) and sign not in later_text for sign in ",;\t"):
        answers = _PREFIX_ANSWERS[0 if COUNT_PREFIX.match(heads[0]) else 1 :]
        draft.ask("prefix", f"What is the start of {heads[0]!r:.80}?", answers)
    return "item"
