"""Array types, seeds and rank transforms that the whole package uses."""

import math
from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from pyrank._core import ballots
from pyrank.errors import InputError
from pyrank.validation import validate_integer

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]

type RankDraws = NDArray[np.int16]
"""Draws of the true ranks. The last axis is the items, and holds each of 1 … item count once."""

type Seed = (
    int
    | np.integer
    | Sequence[int]
    | np.random.SeedSequence
    | np.random.BitGenerator
    | np.random.Generator
    | np.random.RandomState
    | None
)
"""The type of `rng=`: anything that `numpy.random.default_rng` accepts."""

_MAX_ENGINE_SEED = 2**64 - 1
_DERIVED_SEED_LIMIT = 2**53  # JSON readers hold integers below this exactly


def resolve_seed(rng: Seed) -> int:
    """Return the engine's integer seed for `rng`. Passing it back as `rng=` repeats the run."""
    if isinstance(rng, Integral) and int(rng) <= _MAX_ENGINE_SEED:
        return validate_integer("rng", rng, 0)
    try:
        generator = np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be an integer or a NumPy random generator, not {rng!r:.80}",
            code="invalid_value",
            parameter="rng",
        ) from error
    return int(generator.integers(_DERIVED_SEED_LIMIT))


def compute_competition_ranks(keys: FloatArray | IntArray) -> FloatArray:
    """Rank along the last axis, lowest key first. Ties share the better rank, and NaN stays."""
    rows = np.asarray(keys, float).reshape(math.prod(keys.shape[:-1]), keys.shape[-1])
    return ballots.compute_competition_ranks(rows).reshape(keys.shape)


def compute_centered_midranks(keys: FloatArray | IntArray) -> FloatArray:
    """Rank along the last axis with tied ranks averaged, then center each row on 0."""
    return (compute_competition_ranks(keys) - compute_competition_ranks(-keys)) / 2
