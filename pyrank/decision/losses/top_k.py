"""The top-k selection loss, which `Loss.top(k)` creates."""

from dataclasses import dataclass

from pyrank.decision.losses.base import NativeLoss
from pyrank.limits import MAX_OBSERVED_ITEMS
from pyrank.validation import validate_integer


@dataclass(frozen=True)
class Top(NativeLoss):
    """The number of true top `k` items that are missing from the chosen top `k`."""

    name = "top"
    separable = True
    k: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", validate_integer("k", self.k, 1, MAX_OBSERVED_ITEMS))
