"""`Selection`: which items to select, discuss and decline."""

from dataclasses import dataclass
from typing import Any, Literal

from pyrank.errors import InputError
from pyrank.labels import Label, format_labels
from pyrank.summary.formatting import format_amount
from pyrank.summary.note import Note
from pyrank.table import Table

type Tier = Literal["select", "discuss", "decline"]

DEFAULT_SELECT_ABOVE = 0.75
DEFAULT_DECLINE_BELOW = 0.25

_MAX_LISTED_TIES = 12


@dataclass(frozen=True, kw_only=True)
class SelectionRow:
    """One item of a `Selection`. `cost` and `expected_value` are `None` without a budget."""

    item: Label
    probability: float
    is_selected: bool
    is_tied: bool
    tier: Tier
    cost: float | None = None
    expected_value: float | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection:
    """What `Result.select_items` returns.

    Attributes
    ----------
    rows : tuple of SelectionRow
        The selected items first, and the more probable first on each side of the cutoff.
    top : int or None
        The argument `k`.
    budget : float or None
    select_above, decline_below : float
        The thresholds of the tiers.
    """

    rows: tuple[SelectionRow, ...]
    top: int | None
    budget: float | None
    select_above: float
    decline_below: float

    @property
    def selected(self) -> list[Label]:
        """The best selection without a discussion. It is arbitrary among `tied_at_cutoff`."""
        return [row.item for row in self.rows if row.is_selected]

    @property
    def tied_at_cutoff(self) -> list[Label]:
        """The items on both sides of the cutoff that are equal, or within Monte Carlo error."""
        return [row.item for row in self.rows if row.is_tied]

    @property
    def tiers(self) -> dict[Tier, list[Label]]:
        """The items to `"select"`, `"discuss"` and `"decline"`."""
        tiers: dict[Tier, list[Label]] = {"select": [], "discuss": [], "decline": []}
        for row in self.rows:
            tiers[row.tier].append(row.item)
        return tiers

    @property
    def expected_wrong(self) -> float:
        """The expected number of `selected` items that the true order would not select."""
        return sum(1 - row.probability for row in self.rows if row.is_selected)

    @property
    def total_cost(self) -> float | None:
        """The cost of `selected`, or `None` without a budget."""
        if self.budget is None:
            return None
        return sum(row.cost or 0.0 for row in self.rows if row.is_selected)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on the expected number of wrong selections, and on any budget and tie."""
        text = (
            f"Of the {len(self.selected):,} selected, about {self.expected_wrong:,.1f} would be "
            "left out if the true order were known."
        )
        notes = [Note(text, code="expected_wrong", expected_wrong=self.expected_wrong)]
        if self.budget is not None and (cost := self.total_cost) is not None:
            text = (
                f"The selection costs {format_amount(cost)} of a budget of "
                f"{format_amount(self.budget)}."
            )
            notes.append(Note(text, code="budget", total_cost=cost, budget=self.budget))
        if tied := self.tied_at_cutoff:
            text = (
                f"These are tied at the cutoff: {format_labels(tied, _MAX_LISTED_TIES)}. The "
                "calculation cannot separate them, so the panel must choose."
            )
            notes.append(Note(text, code="tied_at_cutoff", items=tied))
        return tuple(notes)

    def table(self) -> Table:
        """Build a table with a row for each item.

        Returns
        -------
        Table
            `item`, `probability`, `selected`, `tied` and `tier`. A budget adds `cost` and
            `expected_value`.
        """
        columns: dict[str, list[Any]] = {
            "item": [row.item for row in self.rows],
            "probability": [row.probability for row in self.rows],
            "selected": [row.is_selected for row in self.rows],
            "tied": [row.is_tied for row in self.rows],
            "tier": [row.tier for row in self.rows],
        }
        if self.budget is not None:
            columns["cost"] = [row.cost for row in self.rows]
            columns["expected_value"] = [row.expected_value for row in self.rows]
        return Table(columns)

    def annotate_table(self, table: Table) -> Table:
        """Add this selection's `selected` and `tier` to another table of the items.

        Parameters
        ----------
        table : Table
            It has the column `item`.

        Returns
        -------
        Table

        Raises
        ------
        InputError
            If `table` has other items.
        """
        rows_by_item = {row.item: row for row in self.rows}
        if rows_by_item.keys() != set(table["item"]):
            raise InputError(
                "selection is of other items than this result's",
                code="unknown_label",
                parameter="selection",
            )
        rows = [rows_by_item[item] for item in table["item"]]
        columns: dict[str, list[Any]] = {
            "selected": [row.is_selected for row in rows],
            "tier": [row.tier for row in rows],
        }
        return Table(table.columns | columns)

    def to_dict(self) -> dict[str, Any]:
        """Convert the selection to the object under the JSON key `selection`.

        Returns
        -------
        dict
        """
        output = {
            "selected": self.selected,
            "tied_at_cutoff": self.tied_at_cutoff,
            "tiers": self.tiers,
            "expected_wrong": self.expected_wrong,
            "select_above": self.select_above,
            "decline_below": self.decline_below,
        }
        if self.budget is not None:
            output |= {"budget": self.budget, "total_cost": self.total_cost}
        return output

    def __repr__(self) -> str:
        return "\n".join([repr(self.table()), *self.notes])

    def _repr_html_(self) -> str:
        return self.table().to_html(self.notes)
