"""Well-known headings, and the parts of a form's headings. Keys are normalized headings."""

import re

from pyrank.formats.cells.cell_table import CellTable, normalize_heading
from pyrank.formats.cells.numbers import parse_ordinal
from pyrank.labels import Label


def _expand_nouns(nouns: str) -> list[str]:
    """Return the variants of each noun in `nouns`: `judge`, `judges`, `judge id` and so on."""
    return [noun + suffix for noun in nouns.split() for suffix in ("", "s", " id", "id", " name")]


BENCHMARK_HEADINGS = _expand_nouns("benchmark task dataset")
JUDGE_HEADINGS = BENCHMARK_HEADINGS + _expand_nouns(
    "judge reviewer voter rater juror assessor evaluator referee respondent panelist panellist"
)
ITEM_HEADINGS = _expand_nouns(
    "item candidate proposal paper model entry alternative skater competitor contestant applicant "
    "application submission project team option"
)
# These apply only if none of the above is present.
FALLBACK_JUDGE_HEADINGS = _expand_nouns("worker annotator")
FALLBACK_ITEM_HEADINGS = _expand_nouns("method algorithm classifier athlete diver")
RANK_HEADINGS = ["rank", "ranking", "place", "placing", "placement", "ordinal"]
SCORE_HEADINGS = ["score", "rating", "points", "mark", "marks"]
GROUP_HEADINGS = ["group", "country"]
WINNER_HEADINGS = ["winner", "winner name"]
LOSER_HEADINGS = ["loser", "loser name"]
CONTEXT_HEADINGS = [
    noun + suffix
    for noun in ("ballot", "prompt", "question")
    for suffix in ("", " id", "id", " number", " no", " index", " idx", " uid")
]
INDEX_HEADINGS = ["", "unnamed: 0"]
"""The headings under which pandas writes and reads back an unnamed index."""
IDENTIFIER_HEADINGS = [
    *INDEX_HEADINGS,
    *("name", "id", "no", "nr", "number", "#", "code", "index", "title"),
]
LABEL_HEADINGS = frozenset(JUDGE_HEADINGS + ITEM_HEADINGS + WINNER_HEADINGS + LOSER_HEADINGS).union(
    ("left", "right", "home", "away", "home team", "away team", "white", "black"),
    (
        noun + side
        for noun in ("model", "item", "player", "team")
        for side in (" a", " b", "1", "2")
    ),
)
KNOWN_HEADINGS = LABEL_HEADINGS.union(RANK_HEADINGS, SCORE_HEADINGS)

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")
_BRACKETED_HEADING = re.compile(r"([^\[［]*)[\[［](.+)[\]］]", re.DOTALL)
_HEADING_DECORATION = re.compile(r"^(?:what is |select )?(?:your|my) |\(.*\)|[*?:.]", re.IGNORECASE)


def split_words(heading: Label) -> list[str]:
    """Return the normalized words and numbers of `heading`: `HomeTeam2` has three."""
    return _WORD.findall(normalize_heading(_CAMEL_CASE_BOUNDARY.sub(" ", str(heading))))


def list_group_headings(table: CellTable, noun: str | None, label_column: int | None) -> list[str]:
    """Return headings such as `judge country`, or `reviewer group` beside `Reviewer ID`."""
    nouns = [noun] if noun else []
    if label_column is not None:
        heading = table.normalized_header[label_column]
        nouns += [heading, re.sub(r" ?id$| name$|s$", "", heading)]
    return [f"{noun} {suffix}" for noun in nouns for suffix in GROUP_HEADINGS]


def split_grid_heading(heading: Label) -> tuple[str, str]:
    """Return the question and the subheading of `Rank these [Pizza]` or `Rank these - Pizza`."""
    text = str(heading)
    match = _BRACKETED_HEADING.fullmatch(text) or re.fullmatch(r"(.+?) - (.+)", text, re.DOTALL)
    return (match[1].strip(), match[2].strip()) if match else ("", text)


def parse_ordinal_heading(heading: Label) -> int | None:
    """Return 1 for `Your first choice (required)` or `Rank these [1st]`."""
    _, subheading = split_grid_heading(heading)
    return parse_ordinal(_HEADING_DECORATION.sub("", subheading))


def parse_choice_rank(heading: Label) -> int | None:
    """Like `parse_ordinal_heading`, but also accept a plain integer."""
    _, subheading = split_grid_heading(heading)
    is_integer = re.fullmatch(r"\d{1,6}", subheading)
    return int(subheading) if is_integer else parse_ordinal_heading(heading)
