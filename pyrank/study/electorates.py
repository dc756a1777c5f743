"""The ballot generators of social choice, whose judges have preferences and no true order."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pyrank._core import study as core
from pyrank.arrays import FloatArray
from pyrank.errors import InputError
from pyrank.profile import Profile
from pyrank.study.generators import GeneratorTraits, NativeGenerator
from pyrank.validation import validate_choice, validate_float, validate_integer, validate_type

type PointDistribution = Literal["uniform", "normal"]
type PeakMethod = Literal["walsh", "conitzer"]

_MAX_ENUMERATED_ITEMS = 8
_MAX_ENUMERATED_SINGLE_PEAKED_ITEMS = 16
_MAX_CONTAGION = 1e6
_MAX_DIMENSIONS = 1_000
_DISPERSION_RANGE = 1e-6, 1e6
_HASH_LENGTH = 12


class _UrnGenerator(NativeGenerator):
    def get_traits(self, item_count: int) -> GeneratorTraits:
        is_enumerated = item_count <= _MAX_ENUMERATED_ITEMS
        return GeneratorTraits(
            has_true_order=False,
            has_utilities=True,
            ballot_type_count=math.factorial(item_count) if is_enumerated else math.inf,
        )


@dataclass(frozen=True)
class ImpartialCulture(_UrnGenerator):
    """Each judge independently submits a uniformly random order.

    Examples
    --------
    >>> import pyrank as pr
    >>> study = pr.Study(3, 3, pr.study.ImpartialCulture(), "borda", replicates=100_000)
    >>> round(study.run()["condorcet_winner_exists"][0], 2)
    0.94
    """

    study_key = "ImpartialCulture()"

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_urn_generator(m, 0)


@dataclass(frozen=True)
class ImpartialAnonymousCulture(_UrnGenerator):
    """Every vector of counts of the m! orders is equally likely."""

    study_key = "ImpartialAnonymousCulture()"

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_urn_generator(m, 1 / math.factorial(m))


@dataclass(frozen=True)
class Urn(_UrnGenerator):
    """The Pólya–Eggenberger urn, which starts with one copy of each of the m! orders.

    Parameters
    ----------
    contagion : float
        Each judge draws an order and returns it with `contagion` × m! more copies. At 0 this is
        impartial culture, and at 1 the second judge copies the first half of the time.
    """

    contagion: float

    def __post_init__(self) -> None:
        contagion = validate_float("contagion", self.contagion, 0, _MAX_CONTAGION)
        object.__setattr__(self, "contagion", contagion)

    @property
    def study_key(self) -> str:
        return f"Urn(contagion={self.contagion})"

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_urn_generator(m, self.contagion)


@dataclass(frozen=True)
class Euclidean(NativeGenerator):
    """Judges and items are independent random points, and judges prefer nearer items.

    Parameters
    ----------
    dimensions : int
        The number of coordinates.
    distribution : {"uniform", "normal"}
        Uniform on a cube, or standard normal.
    dispersion : float
        The items' standard deviation divided by the judges', about the same center.
    """

    dimensions: int = 2
    distribution: PointDistribution = "uniform"
    dispersion: float = 1.0

    def __post_init__(self) -> None:
        dimensions = validate_integer("dimensions", self.dimensions, 1, _MAX_DIMENSIONS)
        object.__setattr__(self, "dimensions", dimensions)
        validate_choice("distribution", str(self.distribution), PointDistribution)
        dispersion = validate_float("dispersion", self.dispersion, *_DISPERSION_RANGE)
        object.__setattr__(self, "dispersion", dispersion)

    @property
    def study_key(self) -> str:
        return (
            f"Euclidean(dimensions={self.dimensions}, distribution={self.distribution!r}, "
            f"dispersion={self.dispersion})"
        )

    def get_traits(self, item_count: int) -> GeneratorTraits:
        return GeneratorTraits(has_true_order=False, has_utilities=True)

    def voters(self, m: int) -> core.BallotGenerator:
        is_normal = self.distribution == "normal"
        return core.make_euclidean_generator(self.dimensions, is_normal, self.dispersion)


@dataclass(frozen=True)
class SinglePeaked(NativeGenerator):
    """Judges independently submit orders that are single-peaked on the axis 0, 1, 2, …

    Parameters
    ----------
    method : {"walsh", "conitzer"}
        `"walsh"` is uniform over those orders. `"conitzer"` draws a uniform peak, and then each
        next item from either side with equal probability.
    """

    method: PeakMethod = "walsh"

    def __post_init__(self) -> None:
        validate_choice("method", str(self.method), PeakMethod)

    @property
    def study_key(self) -> str:
        return f"SinglePeaked(method={self.method!r})"

    def get_traits(self, item_count: int) -> GeneratorTraits:
        is_enumerated = item_count <= _MAX_ENUMERATED_SINGLE_PEAKED_ITEMS
        return GeneratorTraits(
            has_true_order=False,
            has_utilities=True,
            ballot_type_count=2 ** (item_count - 1) if is_enumerated else math.inf,
        )

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_single_peaked_generator(m, self.method == "conitzer")


@dataclass(frozen=True)
class Resampled(NativeGenerator):
    """Each judge submits a ballot that is drawn with replacement from a real profile.

    Parameters
    ----------
    profile : Profile
        The ballots, of which only the ranks are used. Item i is `profile.items[i]`. A study with
        fewer items takes a new random subset of them for each replicate.
    """

    profile: Profile

    def __post_init__(self) -> None:
        validate_type("profile", self.profile, Profile)

    @cached_property
    def study_key(self) -> str:
        ranks, counts = self._distinct_ballots
        data = np.column_stack([np.nan_to_num(ranks, nan=0, posinf=-1), counts]).astype("<f8")
        digest = hashlib.sha256(data.tobytes()).hexdigest()[:_HASH_LENGTH]
        return f"Resampled({self.profile.n_judges} × {ranks.shape[1]}, sha256={digest})"

    def get_traits(self, item_count: int) -> GeneratorTraits:
        ranks, _ = self._distinct_ballots
        if item_count > ranks.shape[1]:
            raise InputError(
                f"n_items is {item_count}, but the resampled profile has {ranks.shape[1]} items",
                code="invalid_value",
                parameter="n_items",
                value=item_count,
            )
        return GeneratorTraits(
            has_true_order=False,
            yields_permutations=bool((ranks.sum(axis=1) == math.comb(ranks.shape[1] + 1, 2)).all()),
            omits_items=bool(np.isinf(ranks).any()),
            ballot_type_count=len(ranks),
        )

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_resampled_generator(*self._distinct_ballots)

    @cached_property
    def _distinct_ballots(self) -> tuple[FloatArray, FloatArray]:
        """Sorted ranks, with infinity for an item that a top-k list omits, and their counts."""
        profile = self.profile
        ranks = np.where(
            np.isnan(profile.ranks), 0, np.where(profile.listed, profile.ranks, np.inf)
        )
        distinct_ranks, indices = np.unique(ranks, axis=0, return_inverse=True)
        distinct_ranks[distinct_ranks == 0] = np.nan
        return distinct_ranks, np.bincount(indices, profile.counts).astype(float)
