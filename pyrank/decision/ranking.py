"""The value that every rule and search returns."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.labels import Label, Labels, argsort_labels
from pyrank.table import Table

_MAX_REPR_LENGTH = 300


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """A rank for each item.

    Attributes
    ----------
    items : tuple of Label
        The labels.
    ranks : ndarray of int
        Each item's rank. 1 is best, and tied items share the better rank (1, 1, 3).
    value : float or None
        From a search, the objective value of this order.
    bound : float or None
        From a search, a lower bound on the objective value of every order.
    optimal : bool or None
        From a search, whether the order is proved optimal.
    unique : bool or None
        From a search, whether no other order is optimal. `None` if that is unknown.
    scores : ndarray of float or None
        From a scoring rule, each item's score.
    notes : tuple of str
        Remarks on this order, as sentences.

    Examples
    --------
    >>> import numpy as np
    >>> ranking = Ranking(("a", "b", "c"), np.array([3, 1, 1]))
    >>> print(ranking)
    b = c > a
    >>> ranking.order
    ['b', 'c', 'a']
    """

    items: Labels
    ranks: IntArray
    _: KW_ONLY
    value: float | None = None
    bound: float | None = None
    optimal: bool | None = None
    unique: bool | None = None
    scores: FloatArray | None = None
    notes: tuple[str, ...] = ()

    @property
    def indices(self) -> IntArray:
        """Indices into `items`, best first. Tied items are sorted by label."""
        sorted_indices = argsort_labels(self.items)
        return sorted_indices[np.argsort(self.ranks[sorted_indices], kind="stable")]

    @property
    def order(self) -> list[Label]:
        """Labels, best first. Tied items are sorted by label; `ranks` shows the ties."""
        return [self.items[index] for index in self.indices]

    def table(self) -> Table:
        """Return the ranking as a table.

        Returns
        -------
        Table
            One row for each item, best first, with the columns `place`, `item` and, if the
            ranking has scores, `score`.
        """
        indices = self.indices
        columns: dict[str, Any] = {"place": self.ranks[indices], "item": self.order}
        if self.scores is not None:
            columns["score"] = self.scores[indices]
        return Table(columns)

    def __repr__(self) -> str:
        description = str(self)
        if len(description) > _MAX_REPR_LENGTH:
            description = f"{description[:_MAX_REPR_LENGTH]}…"
        if self.value is not None:
            status = "optimal" if self.optimal else "not proved"
            description += f"; value {self.value:.6g}, {status}"
        return "\n".join([f"<Ranking: {description}>", *self.notes])

    def _repr_html_(self) -> str:
        return self.table().to_html(self.notes)

    def __str__(self) -> str:
        separators = ["", *np.where(np.diff(self.ranks[self.indices]), " > ", " = ")]
        return "".join(
            f"{separator}{label}" for separator, label in zip(separators, self.order, strict=True)
        )
