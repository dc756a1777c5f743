"""The `origin` line, with which a user can verify how the input was parsed."""

from itertools import compress
from pathlib import PurePath

from pyrank.data.builder import ObservationsBuilder
from pyrank.data.fields import TIE
from pyrank.data.label_encoding import take_labels
from pyrank.data.observations import Observations
from pyrank.formats.cells.document import Document
from pyrank.formats.schema import Column, TableSchema
from pyrank.labels import Labels, format_labels

_MAX_LISTED_VALUE_COLUMNS = 60
_LAYOUT_DESCRIPTIONS = {
    "long": "a long table",
    "wide": "a wide table of {values} with {rows} in rows",
    "seats": "a table of {values} with a column for each seat",
    "form": "a form of {values}",
    "lists": "lists of names, best first",
    "pairs": "head-to-head results",
    "matrix": "a matrix of each row's wins over each column",
    "preflib": "PrefLib",
}
_NOUN_BY_ROLE = {"first": "first sides", "second": "second sides"}


def format_origin(
    document: Document, schema: TableSchema, builder: ObservationsBuilder, data: Observations
) -> str:
    """Return one sentence on the layout, every column, the size, and the blanks and errors."""
    options = schema.options
    layout = _LAYOUT_DESCRIPTIONS[schema.layout or ""].format(
        values="choices" if schema.find_columns("choice") else data.kind, rows=options.get("rows")
    )
    if options.get("header") != 0 and schema.columns:
        layout += f" ({', '.join(_describe_roles(schema))})"
    describe = _describe_pairs if data.kind == "pairs" else _describe_ballots
    parts = [describe(data, builder)]
    plain_cells = {*schema.roles, "tie"}
    verdicts = options.get("verdicts", {}).items()
    if meanings := [
        f"{cell!r} is {meaning}" for cell, meaning in verdicts if cell not in plain_cells
    ]:
        parts.append(", ".join(meanings[:_MAX_LISTED_VALUE_COLUMNS]))
    if schema.find_columns("first_score"):
        parts.append(
            f"the {'lower' if options.get('higher_is_better') is False else 'higher'} score wins"
        )
    parts += [
        f"only where {name!r} is {value!r}" for name, value in options.get("where", {}).items()
    ]
    if "repeats" in options:
        parts.append(f"the {options['repeats']} of repeated marks")
    if options.get("hidden_rows") == "exclude":
        parts.append("without the hidden rows")
    if unused_names := [column.name for column in schema.columns if column.role == "unused"]:
        parts.append(f"not used: {format_labels(unused_names, len(unused_names))}")
    if document.encoding:
        parts.append(f"decoded as {document.encoding}")
    return f"Read {PurePath(document.name).name} as {layout}: {'; '.join(parts)}."


def _describe_roles(schema: TableSchema) -> list[str]:
    columns_by_role: dict[str, list[Column]] = {}
    for column in schema.columns:
        if column.role not in (None, "unused", "filter"):
            columns_by_role.setdefault(str(column.role), []).append(column)
    descriptions = []
    for role, columns in columns_by_role.items():
        noun = _NOUN_BY_ROLE.get(role, role.replace("_", " ").removesuffix("s") + "s")
        if role == "value" and schema.layout == "wide":
            noun = "judges" if schema.options["rows"] == "items" else "items"
        names = format_labels((column.name for column in columns), len(columns))
        if len(columns) > _MAX_LISTED_VALUE_COLUMNS:
            names = f"all {len(columns):,} other columns"
        if len({column.weight for column in columns}) > 1:
            names += " weighted " + ":".join(f"{column.weight:g}" for column in columns)
        descriptions.append(f"{noun} from {names}")
    return descriptions


def _describe_pairs(observations: Observations, builder: ObservationsBuilder) -> str:
    count_by_noun = {
        "comparison": observations.vote_count,
        "draw": int(observations.counts @ (observations.values[0::2] == TIE)),
        "item": len(observations.items),
        "judge": len(observations.judges),
        "ballot": len(observations.contexts),
    }
    parts = [_format_count(count, noun) for noun, count in count_by_noun.items() if count]
    if observations.has_groups:
        parts.append("with groups")
    description = ", ".join(parts)
    for note in builder.notes:
        description += f"; {note.removesuffix('.')}"
    if dropped_count := len(builder.errors.ballot_indices):
        description += f"; {_format_count(dropped_count, 'invalid row')} dropped"
    return description


def _describe_ballots(observations: Observations, builder: ObservationsBuilder) -> str:
    parts = [
        _describe_size(observations),
        _describe_direction(observations),
        *_describe_blanks(observations),
        _describe_groups(observations),
        _describe_dropped_ballots(builder),
    ]
    return "; ".join(part for part in parts if part)


def _describe_size(observations: Observations) -> str:
    if observations.contexts:
        description = _format_count(observations.vote_count, "ballot")
        description += f" from {_format_count(len(observations.judges), 'judge')}"
    else:
        description = _format_count(observations.vote_count, "judge")
    if observations.vote_count > observations.ballot_count:
        description += f" by the counts of {_format_count(observations.ballot_count, 'ballot')}"
    return f"{description}, {_format_count(len(observations.items), 'item')}"


def _describe_direction(observations: Observations) -> str:
    lower_is_better = observations.lower_is_better
    if lower_is_better is None:
        return ""
    if lower_is_better.all():
        return "lower is better"
    names = take_labels(observations.judges, observations.judge_indices[lower_is_better])
    if observations.criterion_lower_is_better is not None:
        names += tuple(compress(observations.criteria, observations.criterion_lower_is_better))
    if not names:
        return "higher is better"
    return f"higher is better, but lower for {format_labels(dict.fromkeys(names), len(names))}"


def _describe_blanks(observations: Observations) -> list[str]:
    blank_counts = len(observations.items) - observations.combined.ballot_sizes
    last_counts = observations.implicit_last_counts
    count_by_meaning = {
        "unseen": int(observations.counts @ (blank_counts - last_counts)),
        "last": int(observations.counts @ last_counts),
    }
    return [
        f"{_format_count(count, 'blank')} taken as {meaning}"
        for meaning, count in count_by_meaning.items()
        if count
    ]


def _describe_groups(observations: Observations) -> str:
    if not (observations.judge_groups or observations.item_groups):
        return ""
    judges = _format_count(_count_grouped_members(observations.judge_groups), "judge")
    items = _format_count(_count_grouped_members(observations.item_groups), "item")
    return f"groups for {judges} and {items}"


def _count_grouped_members(groups: Labels | None) -> int:
    return sum(group is not None for group in groups or ())


def _describe_dropped_ballots(builder: ObservationsBuilder) -> str:
    errors = builder.errors
    if not errors.error_count:
        return ""
    description = f"{_format_count(errors.error_count, 'invalid entry')} dropped"
    if errors.ballot_indices:
        judges = [builder.judges[ballot_index] for ballot_index in sorted(errors.ballot_indices)]
        description += f" with the ballots of {format_labels(judges)}"
    return description


def _format_count(count: int, noun: str) -> str:
    """Return text such as `1 judge` or `1,200 judges`."""
    plural = noun.removesuffix("y") + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"
