"""Helpers that the tests of `Tournament` share."""

import numpy as np

import pyrank as pr


def sample_tournament(
    item_count: int, seed: int, even_fraction: float = 0.0, slope: float = 0.0
) -> pr.Tournament:
    """Sample a tournament. `slope` is the difference in strength between adjacent items."""
    rng = np.random.default_rng(seed)
    shape = (item_count, item_count)
    position_differences = np.arange(item_count) - np.arange(item_count)[:, None]
    deviations = np.tanh(rng.normal(size=shape) + slope * position_differences) / 2
    deviations[rng.random(shape) < even_fraction] = 0
    deviations = np.triu(deviations, 1)
    permutation = rng.permutation(item_count)
    return pr.Tournament(0.5 + (deviations - deviations.T)[np.ix_(permutation, permutation)])
