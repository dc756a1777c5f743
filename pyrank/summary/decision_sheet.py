"""The plain values of the report's first page."""

import datetime
from dataclasses import dataclass, field

from pyrank.summary.explanation import Explanation
from pyrank.summary.selection import Selection


@dataclass(frozen=True, eq=False)
class DecisionSheet:
    """One page for lay readers. Another cutoff or other thresholds change only `selection`.

    Attributes
    ----------
    explanation : Explanation
    selection : Selection or None
    title : str or None
        The default states what is selected or ordered.
    date : str or datetime.date
        The default is today.
    """

    explanation: Explanation
    selection: Selection | None = None
    title: str | None = None
    date: str | datetime.date = field(default_factory=datetime.date.today)

    @property
    def heading(self) -> str:
        """`title`, or its default."""
        if self.title:
            return self.title
        items = self.explanation.item_noun.format_count(len(self.explanation.items))
        if self.selection is None:
            return f"The order of {items}"
        return f"Selecting {len(self.selection.selected):,} of {items}"
