"""The cutoff, the thresholds and the wording of a decision. The URL's query holds them."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from pyrank.errors import InputError
from pyrank.formats.questions import format_flags
from pyrank.result import Result
from pyrank.result.suggestions import MAX_SUGGESTIONS
from pyrank.summary.decision_sheet import DecisionSheet
from pyrank.summary.selection import DEFAULT_DECLINE_BELOW, DEFAULT_SELECT_ABOVE
from pyrank.validation import validate_float, validate_integer

_DEFAULT_SELECTED_FRACTION = 0.2
_DEFAULT_ITEM_NOUN = "item"
_DEFAULT_JUDGE_NOUN = "judge"
_DEFAULT_SUGGESTION_COUNT = 20
_WORDING_FIELDS = ("title", "item_noun", "judge_noun")


@dataclass(frozen=True, kw_only=True)
class DecisionSettings:
    """The values of the result page's form. None of them requires another fit."""

    top: int
    select_percent: float = 100 * DEFAULT_SELECT_ABOVE
    decline_percent: float = 100 * DEFAULT_DECLINE_BELOW
    title: str = ""
    item_noun: str = _DEFAULT_ITEM_NOUN
    judge_noun: str = _DEFAULT_JUDGE_NOUN
    anonymize: bool = False
    suggestion_count: int = _DEFAULT_SUGGESTION_COUNT

    @classmethod
    def from_query(cls, query: Mapping[str, str], item_count: int) -> Self:
        """Parse `query`, in which a blank is the default. Errors use the form's labels."""
        defaults = cls(top=math.ceil(_DEFAULT_SELECTED_FRACTION * item_count))

        def parse_field(name: str) -> Any:
            text = query.get(name, "").strip()
            if not text:
                return getattr(defaults, name)
            try:
                number = float(text)
            except ValueError:
                return text
            return int(number) if number.is_integer() else number

        select_percent = validate_float("“Select from”", parse_field("select_percent"), 0, 100)
        decline_percent = validate_float("“Decline up to”", parse_field("decline_percent"), 0, 100)
        if decline_percent > select_percent:
            raise InputError(
                f"“Decline up to” ({decline_percent:g}%) must not exceed "
                f"“Select from” ({select_percent:g}%)",
                code="conflicting_options",
                parameter="decline_percent",
            )
        return cls(
            top=validate_integer("“How many to select”", parse_field("top"), 1, item_count),
            select_percent=select_percent,
            decline_percent=decline_percent,
            title=query.get("title", "").strip(),
            item_noun=query.get("item_noun", "").strip() or _DEFAULT_ITEM_NOUN,
            judge_noun=query.get("judge_noun", "").strip() or _DEFAULT_JUDGE_NOUN,
            anonymize=bool(query.get("anonymize")),
            suggestion_count=validate_integer(
                "“How many to suggest”", parse_field("suggestion_count"), 1, MAX_SUGGESTIONS
            ),
        )

    def to_query(self) -> dict[str, Any]:
        """Invert `from_query`, without the defaults."""
        defaults = asdict(DecisionSettings(top=0))
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    def build_sheet(self, result: Result, anonymize: bool = False) -> DecisionSheet:
        """Return the decision sheet of `result`."""
        selection = result.select_items(self.top, **self._thresholds)
        explanation = result.explain(
            item_noun=self.item_noun, judge_noun=self.judge_noun, anonymize=anonymize
        )
        return DecisionSheet(explanation, selection, self.title or None)

    def format_flags(self) -> str:
        """Return the options of `pyrank rank` that give the same decision and report."""
        query = self.to_query()
        options = {"top": self.top, **self._thresholds}
        options |= {name: query[name] for name in _WORDING_FIELDS if name in query}
        return format_flags(options) + (" --anonymize" if self.anonymize else "")

    @property
    def _thresholds(self) -> dict[str, Any]:
        return {
            "select_above": self.select_percent / 100,
            "decline_below": self.decline_percent / 100,
        }
