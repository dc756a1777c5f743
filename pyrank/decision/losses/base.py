"""The interface of a loss function, and the solution that its minimization returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, override

import numpy as np

from pyrank._core import loss as core
from pyrank.arrays import FloatArray, IntArray, RankDraws
from pyrank.decision.ranking import Ranking
from pyrank.labels import Labels
from pyrank.summary.note import Note


class Choice(NamedTuple):
    """The solution of a search for the minimum expected loss.

    Attributes
    ----------
    indices : ndarray of int
        The order as item indices, best first.
    gap : float
        The expected loss minus a lower bound on it. It is 0 if the order is proved optimal.
    unique : bool or None
        Whether no other order is optimal. `None` if that is unknown.
    """

    indices: IntArray
    gap: float = 0.0
    unique: bool | None = None

    def ranking(self, items: Labels, value: float) -> Ranking:
        """Convert the solution to a `Ranking`.

        Parameters
        ----------
        items : tuple of Label
            The labels that `indices` refers to.
        value : float
            The expected loss of the order.

        Returns
        -------
        Ranking
            It has a note unless the order is proved to be the unique optimum.
        """
        is_optimal = self.gap == 0
        unique = self.unique if is_optimal else None
        return Ranking(
            items,
            np.argsort(self.indices) + 1,
            value=value,
            bound=max(value - self.gap, 0.0),
            optimal=is_optimal,
            unique=unique,
            notes=() if unique else (self._describe_alternatives(value),),
        )

    def _describe_alternatives(self, expected_loss: float) -> Note:
        if self.gap > 0:
            gap_percent = 100 * self.gap / max(expected_loss, self.gap)
            bound = f"another order may lose up to {gap_percent:.3g}% less"
            if self.gap >= expected_loss:
                bound = "this is the best order that it found, and it has no bound on better ones"
            return Note(
                f"The search stopped early: {bound}.",
                code="search_stopped_early",
                gap=self.gap,
                gap_percent=gap_percent,
            )
        if self.unique is None:
            return Note("Other orders may have the same expected loss.", code="uniqueness_unknown")
        return Note("Other orders have the same expected loss.", code="multiple_optima")


@dataclass(frozen=True)
class Kind(ABC):
    """The base class of loss functions. A subclass is a frozen dataclass of its parameters.

    Attributes
    ----------
    name : str
        The identifier in `Loss.named`, the `--loss` option and a study's specification.
    separable : bool
        Whether the loss is a sum over items, where each term depends on the chosen order only
        through the set of items ahead of that item.
    """

    name: ClassVar[str]
    separable: ClassVar[bool] = False

    @property
    def parameters(self) -> tuple[float, ...]:
        """The values of the dataclass fields, in order."""
        return tuple(vars(self).values())

    @abstractmethod
    def of_draws(self, draws: RankDraws, indices: IntArray) -> FloatArray:
        """Compute the loss of one order under each draw.

        Parameters
        ----------
        draws : ndarray of int16
            Draws × items: the true ranks.
        indices : ndarray of int
            The chosen order as item indices, best first.

        Returns
        -------
        ndarray of float
            One loss for each draw.
        """

    @abstractmethod
    def minimise(self, draws: RankDraws, tiers: IntArray, seconds: float) -> Choice:
        """Find the order with the minimum mean loss over `draws`.

        Parameters
        ----------
        draws : ndarray of int16
            Draws × items: the true ranks.
        tiers : ndarray of int
            Each item's precedence group. An item must be ahead of all items with a higher value.
        seconds : float
            The timeout, which may be infinite.

        Returns
        -------
        Choice
            The best order found, with its optimality gap.
        """


class NativeLoss(Kind):
    """A loss function that the C++ core implements under the same `name`."""

    @override
    def of_draws(self, draws: RankDraws, indices: IntArray) -> FloatArray:
        return core.compute_losses(draws, self.name, self.parameters, indices.tolist())

    @override
    def minimise(self, draws: RankDraws, tiers: IntArray, seconds: float) -> Choice:
        solution = core.minimize_expected_loss(
            draws, self.name, self.parameters, tiers.tolist(), seconds
        )
        return Choice(np.array(solution.order), solution.gap, solution.unique)
