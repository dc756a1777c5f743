"""The reading options. Validation, documentation and command options derive from this table."""

# ruff: noqa: RUF009 (`_declare_option` returns a `dataclasses.field`)

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from pyrank.data.fields import Unranked
from pyrank.data.groups import Groups
from pyrank.data.input_validation import Zero
from pyrank.data.label_encoding import Similar
from pyrank.errors import InputError, Option
from pyrank.formats.cells.numbers import DecimalMark
from pyrank.formats.cells.source import Source
from pyrank.labels import Label, format_labels
from pyrank.validation import get_choices, validate_choice, validate_float, validate_mapping

type Layout = Literal["long", "wide", "form", "lists", "preflib", "pairs", "matrix", "seats"]
type RowKind = Literal["judges", "items"]
type ValueKind = Literal["ranks", "scores", "items"]
type PrefixKind = Literal["judge", "count", "item"]
type SuffixKind = Literal["count", "item"]
type Repeats = Literal["mean", "sum", "first", "last"]
type HiddenRows = Literal["include", "exclude"]
type Role = Literal[
    "judge", "item", "ballot", "rank", "score", "value", "choice", "order", "count", "weight",
    "covariate", "judge_group", "item_group", "direction", "winner", "loser", "first", "second",
    "verdict", "outcome", "draw", "first_score", "second_score", "first_wins", "second_wins",
    "ties", "first_group", "second_group", "filter", "unused",
]  # fmt: skip

ROLES_BY_OPTION: dict[str, tuple[Role, ...]] = {
    "judge": ("judge",),
    "item": ("item",),
    "ballot": ("ballot",),
    "rank": ("rank",),
    "score": ("score",),
    "order": ("order",),
    "count": ("count",),
    "weight": ("weight",),
    "winner": ("winner",),
    "loser": ("loser",),
    "draw": ("draw",),
    "columns": ("value",),
    "covariates": ("covariate",),
    "sides": ("first", "second"),
    "side_scores": ("first_score", "second_score"),
    "side_wins": ("first_wins", "second_wins", "ties"),
    "judge_group": ("judge_group",),
    "item_group": ("item_group",),
}
"""The options that name columns, with the role of all their columns or of each in turn."""

VERDICT_SHARES = {"first": 1.0, "tie": 0.5, "second": 0.0}

UNSEEN_MARKER = "unseen"
"""The cell value that is always a marker, in addition to those in `unseen=`."""


@dataclass(frozen=True)
class OptionSpec:
    """The declaration of one reading option.

    Attributes
    ----------
    description
        The help text, for both Python and the command.
    metavar
        The placeholder for the value in the command's help.
    choices
        A `Literal` of the valid values, if they are enumerated.
    value_type
        The type to which the command converts the value.
    is_repeatable
        The option takes several values.
    applies_to_any_table
        The option controls how cells are read, and is also a keyword of `read_cell_table`.
    """

    description: str
    metavar: str | None = None
    choices: Any = None
    value_type: Literal["text", "boolean", "flag", "row_number", "path", "mapping"] = "text"
    is_repeatable: bool = False
    applies_to_any_table: bool = False


def _declare_option(
    description: str, metavar: str | None = None, default: Any = None, **spec: Any
) -> Any:
    """Return a dataclass field with an `OptionSpec` in its metadata."""
    metadata = {"spec": OptionSpec(description, metavar, **spec)}
    return field(default=default, doc=description, metadata=metadata)


def _declare_list_option(description: str, metavar: str) -> Any:
    return _declare_option(description, metavar, default=(), is_repeatable=True)


def _declare_mapping_option(description: str, metavar: str) -> Any:
    return _declare_option(description, metavar, value_type="mapping", is_repeatable=True)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `pyrank.read` and of `from_frame`. Each is also a command option.

    A keyword that takes several values also accepts a single one. `score` also accepts a mapping
    from column to weight, and the three `groups` keywords a mapping or a data frame. A column is
    named by its heading, or by its position, as in `"#3"`.
    """

    unranked: Unranked | None = _declare_option(
        "What it means that a ballot omits an item.", choices=Unranked
    )
    layout: Layout | None = _declare_option(
        "The layout, if it cannot be inferred. pairs is head-to-head results.", choices=Layout
    )
    judge: Label = _declare_option("The column of judges.", "COLUMN")
    item: Label = _declare_option("The column of items.", "COLUMN")
    ballot: Label | list[Label] = _declare_option(
        "The columns that distinguish a judge's ballots, such as the prompt or the round.",
        "COLUMN",
        is_repeatable=True,
    )
    rank: Label = _declare_option("The column of ranks, in a long table.", "COLUMN")
    score: Label | Iterable[Label] | Mapping[Label, float] = _declare_option(
        "A column of scores, in a long table. Several are averaged.",
        "COLUMN[=WEIGHT]",
        is_repeatable=True,
    )
    order: Label = _declare_option(
        "The column of whole ballots, such as A > B = C or A;B;C.", "COLUMN"
    )
    count: Label = _declare_option(
        "The column with the number of judges who cast each ballot.", "COLUMN"
    )
    weight: Label = _declare_option("The column with each row's weight.", "COLUMN")
    covariates: Iterable[Label] = _declare_list_option(
        "Columns of numbers to adjust for. In head-to-head results, each is the first side minus "
        "the second.",
        "COLUMN",
    )
    winner: Label = _declare_option(
        "The column of winners, in head-to-head results. With sides, each cell is a "
        "verdict, the name "
        "of an item, or the first side's share of the win.",
        "COLUMN",
    )
    loser: Label = _declare_option("The column of losers.", "COLUMN")
    sides: Iterable[Label] = _declare_list_option(
        "The two columns of compared items, if there is no column of losers.", "COLUMN"
    )
    side_scores: Iterable[Label] = _declare_list_option(
        "The two columns of the sides' goals or points.", "COLUMN"
    )
    side_wins: Iterable[Label] = _declare_list_option(
        "The two columns of the sides' numbers of wins, and any column of ties.", "COLUMN"
    )
    verdicts: Mapping[Label, str | float] | None = _declare_mapping_option(
        "The meaning of each verdict: first, second, tie, or the first side's share of the win.",
        "CELL=MEANING",
    )
    draw: Label = _declare_option("The column that is true where the result is a tie.", "COLUMN")
    rows: RowKind | None = _declare_option("What the rows of a wide table are.", choices=RowKind)
    values: ValueKind | None = _declare_option(
        "What the cells of a wide table or a form contain.", choices=ValueKind
    )
    columns: Iterable[Label] = _declare_list_option(
        "The columns of a wide table to use, or with judge and item, a column for each seat.",
        "COLUMN",
    )
    roles: Mapping[Label, Role] | None = _declare_mapping_option(
        "The roles of columns, such as judge, score or unused.", "COLUMN=ROLE"
    )
    where: Mapping[Label, Any] | None = _declare_mapping_option(
        "Use only the rows that have this value, or one of these values, in the column.",
        "COLUMN=VALUE",
    )
    repeats: Repeats | None = _declare_option(
        "How to combine a judge's repeated marks for one item.", choices=Repeats
    )
    ignore: Iterable[Label] = _declare_list_option("Columns, judges or items to exclude.", "NAME")
    keep: Iterable[Label] = _declare_list_option(
        "Judges or items that only resemble totals or metadata, such as Overall.", "NAME"
    )
    question: str | None = _declare_option("The question to use, in a form with several.", "TEXT")
    prefix: PrefixKind | None = _declare_option(
        "What precedes the colon in 3: A > B. item means part of an item's name.",
        choices=PrefixKind,
    )
    suffix: SuffixKind | None = _declare_option(
        "What the number in A > B * 3 is.", choices=SuffixKind
    )
    separator: str | None = _declare_option("The sign between the names in a list.", "SIGN")
    higher_is_better: bool | None = _declare_option(
        "False if the lowest score is best throughout.", "true|false", value_type="boolean"
    )
    lower_is_better: Iterable[Label] = _declare_list_option(
        "Judges, benchmarks or score columns whose lowest score is best.", "NAME"
    )
    unseen: Iterable[Label] = _declare_list_option(
        "Cell values, such as COI, that mark an item as not assessed.", "MARKER"
    )
    last: Iterable[Label] = _declare_list_option(
        "Cell values, such as DNF, that put an item behind all others.", "MARKER"
    )
    zero: Zero | None = _declare_option("What a rank of 0 means.", choices=Zero)
    items: Iterable[Label] = _declare_list_option(
        "All the items, including any that no ballot contains.", "NAME"
    )
    similar: Similar | None = _declare_option(
        "Whether labels such as Alice and alice are one label.", choices=Similar
    )
    drop_invalid: bool = _declare_option(
        "Drop invalid ballots instead of listing them in an error.",
        default=False,
        value_type="flag",
    )
    judge_group: Label = _declare_option("The column of the judges' groups.", "COLUMN")
    item_group: Label = _declare_option("The column of the items' groups.", "COLUMN")
    groups: Source | Groups | None = _declare_option(
        "A table of judges and items with their groups.", "FILE", value_type="path"
    )
    judge_groups: Source | Groups | None = _declare_option(
        "A table of judges with their groups.", "FILE", value_type="path"
    )
    item_groups: Source | Groups | None = _declare_option(
        "A table of items with their groups.", "FILE", value_type="path"
    )
    sheet: str | None = _declare_option(
        "The sheet of a workbook.", "NAME", applies_to_any_table=True
    )
    hidden_rows: HiddenRows | None = _declare_option(
        "Whether to read the rows that a workbook hides.", choices=HiddenRows
    )
    header: int | None = _declare_option(
        "The number of the header row, or 0 for none.",
        "ROW",
        value_type="row_number",
        applies_to_any_table=True,
    )
    delimiter: str | None = _declare_option(
        "The character between cells, or tab or whitespace.", "CHAR", applies_to_any_table=True
    )
    decimal: DecimalMark | None = _declare_option(
        "The decimal mark.", choices=DecimalMark, applies_to_any_table=True
    )
    encoding: str | None = _declare_option(
        "The encoding, if it is not UTF-8, UTF-16 or Windows-1252.",
        "NAME",
        applies_to_any_table=True,
    )

    @property
    def score_weights(self) -> dict[Label, float]:
        """The weight of each column in `score`."""
        if not isinstance(self.score, Mapping):
            return dict.fromkeys(convert_to_tuple(self.score), 1.0)
        weights = {
            column: validate_float(f"the weight of {column!r}", weight, 0)
            for column, weight in self.score.items()
        }
        if not any(weights.values()):
            raise InputError(
                t"{Option('score')} requires a column with a weight above 0",
                code="invalid_value",
                parameter="score",
            )
        return weights

    @property
    def has_explicit_direction(self) -> bool:
        """Whether `higher_is_better` or `lower_is_better` is set."""
        return bool(self.lower_is_better) or self.higher_is_better is not None

    def reject_inapplicable(self, names: Iterable[str], layout_description: str) -> None:
        """Raise if any of `names` is set, since the caller then expected a different layout."""
        for name in names:
            value = getattr(self, name)
            if value is not None and value != ():
                raise InputError(
                    t"{Option(name)} does not apply to this input, which is {layout_description}",
                    code="conflicting_options",
                    parameter=name,
                )


OPTION_SPECS: dict[str, OptionSpec] = {
    option.name: option.metadata["spec"] for option in fields(Options)
}


def parse_options(keywords: Mapping[str, Any]) -> Options:
    """Validate `keywords`, and convert the value of each list option to a tuple."""
    if unknown_names := sorted(keywords.keys() - OPTION_SPECS.keys()):
        raise InputError(
            f"unknown keyword {format_labels(unknown_names)}; "
            f"the keywords are: {', '.join(OPTION_SPECS)}",
            code="unknown_option",
            parameter=unknown_names[0],
        )
    values = dict(keywords)
    if isinstance(values.get("lower_is_better"), bool):
        values.setdefault("higher_is_better", not values.pop("lower_is_better"))
    for option in fields(Options):
        name = option.name
        spec = OPTION_SPECS[name]
        value = values.get(name)
        if spec.choices is not None:
            validate_choice(name, value, spec.choices)
        elif spec.value_type == "boolean" and value not in (None, True, False):
            raise InputError(
                f"{name} must be True or False, not {value!r}",
                code="invalid_value",
                parameter=name,
                value=value,
            )
        elif spec.value_type == "mapping" and value is not None:
            validate_mapping(name, value)
        elif option.default == ():  # Not `score`, which may be a mapping.
            values[name] = convert_to_tuple(value)
    for role in (values.get("roles") or {}).values():
        validate_choice("a role", role or "", Role)
    return Options(**values)


def normalize_keywords(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the validated keywords that are set, with a list for each list option."""
    options = parse_options(keywords)
    values = {}
    for name in OPTION_SPECS:
        value = getattr(options, name)
        if isinstance(value, tuple) and OPTION_SPECS[name].is_repeatable:
            value = list(value) or None
        if value is not None and (name != "drop_invalid" or value):
            values[name] = value
    return values


def convert_to_tuple(value: Any) -> tuple[Any, ...]:
    """Return the values of an option that takes one value or several."""
    if value is None:
        return ()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(value)
    return (value,)


def _format_attributes_section() -> str:
    """Return the NumPy-style docstring section that describes every option."""
    lines = ["Attributes", "----------"]
    for name, spec in OPTION_SPECS.items():
        if spec.choices is None:
            lines.append(name)
        else:
            lines.append(f"{name} : {{{', '.join(map(repr, get_choices(spec.choices)))}}}")
        lines += textwrap.wrap(spec.description, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines)


Options.__doc__ = f"{Options.__doc__}\n{_format_attributes_section()}\n"
