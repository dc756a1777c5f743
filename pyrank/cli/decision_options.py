"""The command-line options of the selection and of the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from pyrank.cli.options import add_option_group
from pyrank.errors import InputError
from pyrank.labels import Labels
from pyrank.summary.noun import parse_noun
from pyrank.summary.selection import DEFAULT_DECLINE_BELOW, DEFAULT_SELECT_ABOVE
lazy from pyrank.cli.item_files import read_costs
lazy from pyrank.result.selection import validate_budget, validate_thresholds

_OPTIONS = (
    click.option(
        "--select-above",
        default=DEFAULT_SELECT_ABOVE,
        show_default=True,
        help="Select an item without discussion from this probability.",
    ),
    click.option(
        "--decline-below",
        default=DEFAULT_DECLINE_BELOW,
        show_default=True,
        help="Decline an item without discussion up to this probability.",
    ),
    click.option("--costs", "costs_path", metavar="FILE", help="A table of items and their costs."),
    click.option("--budget", type=float, help="Select the best value for at most this cost."),
    click.option("--title", help="The title of the report."),
    click.option("--date", help="The date on the report.  [default: today]"),
    click.option("--item-noun", default="item", help="Your word for an item, such as proposal."),
    click.option("--judge-noun", default="judge", help="Your word for a judge, such as reviewer."),
    click.option("--anonymize", is_flag=True, help="Number the judges in the report."),
)


@dataclass(frozen=True, kw_only=True)
class DecisionOptions:
    """The values of the options that `decision_options` adds."""

    select_above: float
    decline_below: float
    costs_path: str | None
    budget: float | None
    title: str | None
    date: str | None
    item_noun: str
    judge_noun: str
    anonymize: bool

    @property
    def explanation_arguments(self) -> dict[str, Any]:
        """The keyword arguments of `Result.explain`."""
        return {
            "item_noun": self.item_noun,
            "judge_noun": self.judge_noun,
            "anonymize": self.anonymize,
        }

    def read_selection_arguments(self, top: int | None, items: Labels) -> dict[str, Any] | None:
        """Validate all options, and return the arguments of `Result.select_items` if requested."""
        parse_noun("--item-noun", self.item_noun)
        parse_noun("--judge-noun", self.judge_noun)
        thresholds = self.select_above, self.decline_below
        validate_thresholds(*thresholds)
        costs = None if self.costs_path is None else read_costs(self.costs_path, items)
        validate_budget(costs, self.budget, items)
        if top is None and costs is None:
            if thresholds != (DEFAULT_SELECT_ABOVE, DEFAULT_DECLINE_BELOW):
                raise InputError(
                    "--select-above and --decline-below require --top or --budget",
                    code="conflicting_options",
                )
            return None
        return {
            "k": top,
            "costs": costs,
            "budget": self.budget,
            "select_above": self.select_above,
            "decline_below": self.decline_below,
        }


def decision_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to `command`, which receives a `DecisionOptions` as `decision`."""
    return add_option_group(command, "decision", DecisionOptions, _OPTIONS)
