from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyrank.arrays import Floats

class Decision:
    order: list[int]
    gap: float
    unique: bool | None

def check_draws(ranks: NDArray[np.int16]) -> None: ...
def place_counts(ranks: NDArray[np.int16]) -> Floats: ...
def multiplicities(ranks: NDArray[np.int16]) -> list[int]: ...
def pair_costs(ranks: NDArray[np.int16], theta: float) -> Floats: ...
def losses(
    ranks: NDArray[np.int16], name: str, parameters: Sequence[float], order: Sequence[int]
) -> Floats: ...
def best_order(
    ranks: NDArray[np.int16],
    name: str,
    parameters: Sequence[float],
    tiers: Sequence[int],
    seconds: float,
) -> Decision: ...
