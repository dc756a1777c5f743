"""The page's plain-language names for column roles and reading options."""

from pyrank.errors import Message, Option, format_message
from pyrank.formats.options import OPTION_SPECS, ROLES_BY_OPTION

ROLE_LABELS_BY_SECTION = {
    "Scores and ranks": {
        "unused": "Not used",
        "judge": "Judge or reviewer",
        "item": "Item being judged",
        "score": "Score",
        "rank": "Rank",
        "value": "One judge’s or item’s marks",
        "choice": "First, second… choice",
        "order": "Whole ranking (A > B > C)",
        "ballot": "Round or prompt",
        "judge_group": "Judge’s group",
        "item_group": "Item’s group",
        "count": "Number of voters",
        "weight": "Row’s weight",
        "covariate": "Number to adjust for",
        "direction": "Whether higher is better",
        "filter": "Only selects rows",
    },
    "Head-to-head results": {
        "winner": "Winner",
        "loser": "Loser",
        "first": "First side",
        "second": "Second side",
        "verdict": "Which side won",
        "outcome": "1 if this side won",
        "draw": "Whether it was a tie",
        "first_score": "First side’s points",
        "second_score": "Second side’s points",
        "first_wins": "First side’s wins",
        "second_wins": "Second side’s wins",
        "ties": "Number of ties",
        "first_group": "First side’s group",
        "second_group": "Second side’s group",
    },
}
ROLE_LABELS = {
    role: label for labels in ROLE_LABELS_BY_SECTION.values() for role, label in labels.items()
}

SETTING_LABELS = {
    "higher_is_better": "Highest score is best",
    "lower_is_better": "Lowest is best for",
    "unranked": "Items left blank",
    "unseen": "Marks for “not assessed”",
    "last": "Marks for “last”",
    "drop_invalid": "Ballots with an invalid row",
    "repeats": "Repeated marks",
    "ignore": "Names to leave out",
    "keep": "Names to keep",
    "items": "All the items",
    "similar": "Similar names",
    "zero": "A rank of 0",
    "layout": "Layout",
    "rows": "Rows are",
    "values": "Cells are",
    "verdicts": "Verdicts",
    "question": "Form question",
    "prefix": "Text before a colon",
    "suffix": "Number after a star",
    "separator": "Sign between names",
    "sheet": "Sheet",
    "hidden_rows": "Hidden rows",
    "header": "Header row",
    "delimiter": "Sign between cells",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
}
"""The options that the settings form accepts. None of them names a file."""

_VALUE_LABELS: dict[str, dict[object, str]] = {
    "drop_invalid": {True: "Leave them out", False: "Stop and show them"},
    "unranked": {"unseen": "Were not assessed", "last": "Come last"},
    "zero": {"best": "Is the best", "unranked": "Is a blank"},
    "repeats": {"mean": "Average them", "sum": "Add them", "first": "First", "last": "Last"},
}


def format_value(name: str, value: object) -> str:
    """Return the label of one value of the reading option `name`."""
    if isinstance(value, dict):
        return ", ".join(f"{key}={entry}" for key, entry in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return _VALUE_LABELS.get(name, {}).get(value, str(value))


def format_option(option: Option) -> str:
    """Refer to the control on the page that sets `option`."""
    if option.name in SETTING_LABELS:
        reference = f"the setting “{SETTING_LABELS[option.name]}”"
    elif option.name in ROLES_BY_OPTION:
        roles = " and ".join(f"“{ROLE_LABELS[role]}”" for role in ROLES_BY_OPTION[option.name])
        reference = f"the column role {roles}"
    elif option.name == "where":
        reference = "“Use only some rows”"
    elif option.name == "roles":
        reference = "the menus above the columns"
    else:
        flag = "--" + option.name.replace("_", "-")
        return f"{flag} in the command pyrank rank"
    if option.value is None or option.name not in OPTION_SPECS:
        return reference
    return f"{reference} ({format_value(option.name, option.value)})"


def format_page_message(message: Message, file_name: str = "") -> str:
    """Return an error's `message` as a sentence for the page, without a `file_name` prefix."""
    text = format_message(message, format_option).removeprefix(f"{file_name}: ")
    first_word = text.partition(" ")[0]
    if first_word.isalpha() and first_word.islower():
        return text[0].upper() + text[1:]
    return text
