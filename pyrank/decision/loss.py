"""`Loss`: the cost of a chosen order given the true one, and its minimization over rank draws."""

import inspect
from dataclasses import dataclass
from typing import Self

import numpy as np

from pyrank.arrays import FloatArray, IntArray, RankDraws
from pyrank.decision.linear_ordering import DEFAULT_SEARCH_TIMEOUT, validate_timeout
from pyrank.decision.losses import registry
from pyrank.decision.losses.all_or_nothing import AllOrNothing
from pyrank.decision.losses.base import Choice, Kind
from pyrank.decision.losses.overtaking import Overtaking
from pyrank.decision.losses.top_k import Top
from pyrank.decision.rank_alignment import RanksLike, align_ranks, get_rank_labels
from pyrank.errors import InputError
from pyrank.labels import Labels, argsort_labels, format_labels

LOSS_REGISTRY: dict[str, type[Kind]] = {
    loss_class.name: loss_class
    for attribute, loss_class in vars(registry).items()
    if not attribute.startswith("_")
}


@dataclass(frozen=True, init=False)
class Loss:
    """The cost of choosing one order when another is true.

    With m items, each item costs `overtakers ** eta * (m - true rank + 1) ** theta`. Its
    overtakers are the items that are truly behind it and chosen ahead of it. An item without
    overtakers costs 0.

    Parameters
    ----------
    eta : float
        From 0 to 20. Above 1, one large error costs more than several small ones.
    theta : float
        From 0 to 20. Above 0, errors near the top cost more. `Loss(1, 0)` is the Kemeny distance.

    Attributes
    ----------
    kind : Kind
        The loss function that implements this loss.

    Raises
    ------
    InputError
        If `eta` or `theta` is out of range.

    Examples
    --------
    >>> Loss(eta=1, theta=0)([1, 2, 3], [3, 2, 1])
    3.0
    >>> Loss.top(1)([1, 2, 3], [1, 3, 2])
    0.0
    """

    kind: Kind

    def __init__(self, eta: float = 1, theta: float = 1) -> None:
        object.__setattr__(self, "kind", Overtaking(eta, theta))

    @classmethod
    def named(cls, name: str, *parameters: float) -> Self:
        """Create a registered loss from its name.

        Parameters
        ----------
        name : str
            The `name` of a registered `Kind`, such as `"top"`.
        *parameters : float
            The values of its fields, in order.

        Returns
        -------
        Loss

        Raises
        ------
        InputError
            If `name` is not registered, or `parameters` are invalid for it.
        """
        if name not in LOSS_REGISTRY:
            raise InputError(
                f"there is no loss called {name}, only "
                f"{format_labels(LOSS_REGISTRY, len(LOSS_REGISTRY))}",
                code="invalid_choice",
                parameter="name",
                value=name,
                choices=tuple(LOSS_REGISTRY),
            )
        loss_class = LOSS_REGISTRY[name]
        signature = inspect.signature(loss_class)
        try:
            signature.bind(*parameters)
        except TypeError:
            expected = format_labels(signature.parameters) or "no parameters"
            raise InputError(
                f"the loss {name} takes {expected}, not {parameters}",
                code="invalid_value",
                parameter="parameters",
                value=parameters,
            ) from None
        loss = object.__new__(cls)
        object.__setattr__(loss, "kind", loss_class(*parameters))
        return loss

    @classmethod
    def top(cls, k: int) -> Self:
        """Create the loss that counts the true top `k` items missing from the chosen top `k`.

        Parameters
        ----------
        k : int
            The number of selected items.

        Returns
        -------
        Loss

        Raises
        ------
        InputError
            If `k` is not a positive integer within the limit on items.
        """
        return cls.named(Top.name, k)

    @classmethod
    def all_or_nothing(cls) -> Self:
        """Create the loss that is 0 for the true order and 1 for any other.

        Returns
        -------
        Loss
            Its expectation is minimized by the most probable order.
        """
        return cls.named(AllOrNothing.name)

    @property
    def name(self) -> str:
        """The name of the loss function."""
        return self.kind.name

    @property
    def parameters(self) -> tuple[float, ...]:
        """The parameter values of the loss function."""
        return self.kind.parameters

    @property
    def eta(self) -> float | None:
        """η, or `None` for another loss function."""
        return self.kind.eta if isinstance(self.kind, Overtaking) else None

    @property
    def theta(self) -> float | None:
        """θ, or `None` for another loss function."""
        return self.kind.theta if isinstance(self.kind, Overtaking) else None

    @property
    def k(self) -> int | None:
        """The `k` of `Loss.top(k)`, or `None` for another loss function."""
        return self.kind.k if isinstance(self.kind, Top) else None

    def __repr__(self) -> str:
        match self.kind:
            case Overtaking(eta=eta, theta=theta):
                return f"Loss(eta={eta:g}, theta={theta:g})"
            case Top(k=k):
                return f"Loss.top({k})"
            case AllOrNothing():
                return "Loss.all_or_nothing()"
        arguments = ", ".join(map(repr, [self.name, *self.parameters]))
        return f"Loss.named({arguments})"

    def __call__(self, true_ranks: RanksLike, chosen_ranks: RanksLike) -> float:
        """Compute the loss of one ranking.

        Parameters
        ----------
        true_ranks : Ranking, mapping or array_like
            The true rank of each item, without ties.
        chosen_ranks : Ranking, mapping or array_like
            The chosen rank of each item. Labeled arguments are matched by label.

        Returns
        -------
        float
            The loss. If `chosen_ranks` has ties, the minimum over the ways to break them.

        Raises
        ------
        InputError
            If a rank is invalid, the arguments have different items, or `true_ranks` has ties.
        """
        items = get_rank_labels(true_ranks) or get_rank_labels(chosen_ranks)
        true_vector = align_ranks(true_ranks, items, "true_ranks")
        item_count = len(true_vector)
        chosen_vector = align_ranks(chosen_ranks, items or tuple(range(item_count)), "chosen_ranks")
        if len(set(true_vector)) < item_count:
            raise InputError(
                "true_ranks has ties, but the true order must be strict",
                code="invalid_value",
                parameter="true_ranks",
            )
        order_indices = np.lexsort((true_vector, chosen_vector))
        return float(self.of_draws(true_vector[None].astype(np.int16), order_indices)[0])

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
        return self.kind.of_draws(draws, indices)

    def minimise(
        self, draws: RankDraws, items: Labels, tiers: IntArray, time_limit: float | None = None
    ) -> Choice:
        """Find the order with the minimum mean loss over `draws`.

        Parameters
        ----------
        draws : ndarray of int16
            Draws × items: the true ranks.
        items : tuple of Label
            The labels. The search runs in label order, so the column order has no effect.
        tiers : ndarray of int
            Each item's precedence group. An item must be ahead of all items with a higher value.
        time_limit : float, optional
            The timeout in seconds, 60 by default.

        Returns
        -------
        Choice
            The best order found, with its optimality gap.

        Raises
        ------
        InputError
            If `time_limit` is negative, or a precedence group is too large for the search.
        """
        timeout_seconds = validate_timeout(time_limit, DEFAULT_SEARCH_TIMEOUT)
        sorted_indices = argsort_labels(items)
        solution = self.kind.minimise(
            draws.take(sorted_indices, axis=1), tiers[sorted_indices], timeout_seconds
        )
        return solution._replace(indices=sorted_indices[solution.indices])


def validate_loss(loss: object) -> Loss:
    """Return `loss`, if it is a `Loss`."""
    if not isinstance(loss, Loss):
        raise InputError(
            f"loss must be a Loss, such as Loss(eta=1, theta=1), not {loss!r}",
            code="invalid_type",
            parameter="loss",
        )
    return loss
