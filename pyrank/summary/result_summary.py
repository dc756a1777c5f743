"""The plain values of a result that the terminal, JSON and the report all show."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyrank.labels import Label
from pyrank.summary.selection import Selection
from pyrank.table import Table


class UncertainPair(NamedTuple):
    """Two adjacent items of an order, and the probability that they truly are in this order."""

    ahead: Label
    behind: Label
    chance: float


@dataclass(frozen=True, eq=False, kw_only=True)
class ResultSummary:
    """What `Result.summarize` returns. Its size is linear in the number of items.

    Attributes
    ----------
    model : str
        The name of the model family.
    table : Table
        `Result.table`: a row for each item, best first.
    model_columns : tuple of str
        The columns of `table` that the model family added.
    negated_columns : tuple of str
        Those that are negated for display, because lower is better on the users' scale.
    close_calls : list of UncertainPair
    top : int or None
        The number of selected items, if a cutoff was requested.
    selection : Selection or None
        With one, `table` also has the columns `selected` and `tier`.
    borderline : list of Label
        The items whose side of the cutoff is uncertain. Empty without `top`.
    parameters : mapping
        Each parameter's `mean`, `sd` and `interval`, by name.
    bias_probability : float or None
    loss : str
        The loss that the order minimizes.
    expected_loss, bound : float or None
        The order's expected loss, and a lower bound for every order.
    is_optimal : bool or None
        Whether the search proved the order optimal.
    is_converged : bool
    max_rhat, min_ess : float
        The worst diagnostics over all parameters and ranks.
    checks : mapping or None
        `Checks.to_dict`, if the model family supports predictive checks of these data.
    findings : mapping of str to str
        Sentences by topic.
    notes : tuple of str
    settings : mapping
        How the draws were made.
    """

    model: str
    table: Table
    model_columns: tuple[str, ...]
    negated_columns: tuple[str, ...]
    close_calls: list[UncertainPair]
    top: int | None
    selection: Selection | None
    borderline: list[Label]
    parameters: Mapping[str, Mapping[str, Any]]
    bias_probability: float | None
    loss: str
    expected_loss: float | None
    bound: float | None
    is_optimal: bool | None
    is_converged: bool
    max_rhat: float
    min_ess: float
    checks: Mapping[str, Any] | None
    findings: Mapping[str, str]
    notes: tuple[str, ...]
    settings: Mapping[str, Any]

    @property
    def order(self) -> list[Label]:
        """The labels, best first."""
        return self.table["item"]

    @property
    def winners(self) -> list[Label]:
        """The items of rank 1."""
        return self.order[: self.table["place"].count(1)]

    @property
    def cutoff_position(self) -> int | None:
        """The number of selected items, if they are the leading rows of `table` and not tied."""
        if self.selection is None or self.selection.tied_at_cutoff:
            return None
        count = len(self.selection.selected)
        return count if all(self.table["selected"][:count]) else None

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `pyrank rank --json` prints. Its keys are public."""
        output: dict[str, Any] = {
            "order": self.order,
            "model": self.model,
            "params": self.parameters,
            "places": self.table.rows,
            "close_calls": [pair._asdict() for pair in self.close_calls],
        }
        if self.top is not None:
            output |= {"top": self.top, "borderline": self.borderline}
        if self.selection is not None:
            output["selection"] = self.selection.to_dict()
        output |= {
            "p_bias": self.bias_probability,
            "loss": self.loss,
            "expected_loss": self.expected_loss,
            "bound": self.bound,
            "optimal": self.is_optimal,
            "converged": self.is_converged,
            "worst_rhat": self.max_rhat if math.isfinite(self.max_rhat) else None,
            "least_ess": self.min_ess,
        }
        if self.checks is not None:
            output["checks"] = self.checks
        return output | {
            "findings": {topic: str(finding) for topic, finding in self.findings.items()},
            "notes": [str(note) for note in self.notes],
            "settings": self.settings,
        }
