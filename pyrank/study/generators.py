"""The interfaces of a ballot generator, and the generators of noisy views of a true order."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import study as core
from pyrank.arrays import FloatArray, Seed, resolve_seed
from pyrank.errors import InputError
from pyrank.limits import MAX_CELLS, MAX_PARAMETER
from pyrank.profile import Profile
from pyrank.study.profiles import build_profile
from pyrank.validation import validate_float, validate_integer
from pyrank.vote_model import VoteModel, convert_true_ranks_to_order

# Its tables can take seconds to build, and the next chunk usually needs the same ones.
_make_mallows_generator = lru_cache(maxsize=1)(core.make_mallows_generator)


@runtime_checkable
class Model(Protocol):
    """The interface of a ballot generator. A custom generator needs only `sample`.

    An optional string attribute, `study_key`, names the generator in the results and seeds its
    random streams. The default is its `repr`, or its class name if it defines no `__repr__`. A
    generator that ignores `true_ranks` sets the attribute `has_true_order` to `False`.
    """

    def sample(self, true_ranks: ArrayLike, n_judges: int, rng: Seed) -> Profile:
        """Simulate one profile. The result must depend only on the arguments.

        Parameters
        ----------
        true_ranks : array_like
            The true rank of each item, where 1 is best.
        n_judges : int
            Number of ballots.
        rng : Seed
            The only source of randomness.

        Returns
        -------
        Profile
            `n_judges` ballots on the items 0, 1, 2, …, less those of judges who saw no item.
        """


@dataclass(frozen=True)
class GeneratorTraits:
    """What a generator's profiles have, which decides the rules and metrics that apply to them."""

    has_true_order: bool = True
    has_utilities: bool = False
    has_scores: bool = False
    has_in_group_bias: bool = False
    yields_permutations: bool = True
    omits_items: bool = False  # as a top-k list does
    ballot_type_count: float = math.inf  # if the core can count distinct ballots instead of judges


class NativeGenerator(ABC):
    """A ballot generator that the C++ core runs."""

    def get_traits(self, item_count: int) -> GeneratorTraits:
        """Describe this generator's profiles of `item_count` items."""
        return GeneratorTraits()

    @abstractmethod
    def voters(self, m: int) -> core.BallotGenerator:
        """Create the C++ implementation of this generator.

        Parameters
        ----------
        m : int
            Number of items.

        Returns
        -------
        BallotGenerator
        """

    def sample(self, true_ranks: ArrayLike, n_judges: int = 9, rng: Seed = None) -> Profile:
        """Simulate one profile.

        Parameters
        ----------
        true_ranks : array_like
            The true rank of each item: a permutation of 1, 2, …, where 1 is best.
        n_judges : int
            Number of ballots.
        rng : Seed
            A seed or a NumPy random generator.

        Returns
        -------
        Profile
            Ballots on the items 0, 1, 2, …

        Raises
        ------
        InputError
            If `true_ranks` is not a permutation, or `n_judges` is out of range.

        Examples
        --------
        >>> from pyrank.study import Thurstone
        >>> Thurstone(gap=50).sample([2, 1, 3], n_judges=1, rng=0).ranks.tolist()
        [[2.0, 1.0, 3.0]]
        """
        true_positions = np.argsort(convert_true_ranks_to_order(true_ranks)).tolist()
        item_count = len(true_positions)
        judge_count = validate_integer("n_judges", n_judges, 1, MAX_CELLS // item_count)
        seed = resolve_seed(rng)
        has_groups = self.get_traits(item_count).has_in_group_bias
        ranks, scores = self.voters(item_count).generate_ballots(true_positions, judge_count, seed)
        return build_profile(ranks, scores, has_groups)


@dataclass(frozen=True)
class _RandomUtilityGenerator(NativeGenerator):
    """Judges rank by utility plus noise. The utilities of adjacent items are `gap` apart."""

    gap: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "gap", validate_float("gap", self.gap, 0, MAX_PARAMETER))

    def get_traits(self, item_count: int) -> GeneratorTraits:
        return GeneratorTraits(has_utilities=True)


@dataclass(frozen=True)
class WrappingGenerator(NativeGenerator):
    """Modifies the ballots of `model`."""

    model: Model

    def __post_init__(self) -> None:
        validate_generator(self.model)


@dataclass(frozen=True)
class ContaminatedGenerator(WrappingGenerator):
    """Judges follow `model`, except for a fraction `share` of them."""

    share: float

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "share", validate_float("share", self.share, 0, 1))

    def get_traits(self, item_count: int) -> GeneratorTraits:
        traits = get_traits(self.model, item_count)
        omits_items = traits.omits_items and isinstance(self.model, NativeGenerator)
        return replace(
            traits, has_scores=False, omits_items=omits_items, ballot_type_count=math.inf
        )


class PlackettLuce(_RandomUtilityGenerator):
    """Judges choose their first item, their second, … with probability proportional to weight.

    Parameters
    ----------
    gap : float
        The difference between the log weights of adjacent items, from 0 to 100.
    """

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_plackett_luce_generator(self.gap)


class Thurstone(_RandomUtilityGenerator):
    """Judges rank by utility plus standard normal noise.

    Parameters
    ----------
    gap : float
        The difference between the utilities of adjacent items, from 0 to 100.
    """

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_thurstone_generator(self.gap)


class Careless(ContaminatedGenerator):
    """Judges follow another generator, except for some who submit a uniformly random order.

    Parameters
    ----------
    model : Model
        The generator that the other judges follow.
    share : float
        The fraction of careless judges, from 0 to 1. Their number is rounded.
    """

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_careless_generator(create_core_generator(self.model, m), self.share)


class Colluding(ContaminatedGenerator):
    """Judges follow another generator, and then some move the same random item to rank 1.

    Parameters
    ----------
    model : Model
        The generator that all judges follow first.
    share : float
        The fraction of colluding judges, from 0 to 1. Their number is rounded.
    """

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_colluding_generator(create_core_generator(self.model, m), self.share)


class CallbackGenerator(NativeGenerator):
    """Calls a custom generator for each replicate, and keeps its profile for rules in Python."""

    latest_profile: Profile

    def __init__(self, generator: Model) -> None:
        self._generator = generator

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_callback_generator(self._sample_ranks)

    def _sample_ranks(self, true_positions: list[int], judge_count: int, seed: int) -> FloatArray:
        profile = self._generator.sample(np.add(true_positions, 1), judge_count, seed)
        items = tuple(range(len(true_positions)))
        if not (
            isinstance(profile, Profile)
            and profile.n_judges <= judge_count
            and profile.items == items
        ):
            raise InputError(
                f"{type(self._generator).__name__}.sample must return a Profile of at most "
                f"{judge_count} judges and the items 0 to {items[-1]}, not {profile!r}",
                code="invalid_value",
                parameter="models",
            )
        self.latest_profile = profile
        ranks = profile.ranks.repeat(profile.counts, axis=0)
        return np.pad(ranks, [(0, judge_count - len(ranks)), (0, 0)], constant_values=np.nan)


def validate_generator(generator: object) -> Model:
    """Return `generator`, if it is an instance with a `sample` method."""
    if isinstance(generator, type) or not isinstance(generator, Model):
        raise InputError(
            f"{generator!r} is not a vote model: expected an instance with a sample() method, "
            "such as VoteModel(alpha=0.5)",
            code="invalid_type",
            parameter="models",
        )
    return generator


def wrap_custom_generator(generator: Model) -> VoteModel | NativeGenerator:
    """Return `generator`, inside a `CallbackGenerator` if the C++ core does not implement it."""
    if type(generator) is VoteModel or isinstance(generator, NativeGenerator):
        return generator
    return CallbackGenerator(generator)


def create_core_generator(generator: Model, item_count: int) -> core.BallotGenerator:
    """Return the C++ object that runs `generator`."""
    wrapped = wrap_custom_generator(generator)
    if isinstance(wrapped, NativeGenerator):
        return wrapped.voters(item_count)
    return _make_mallows_generator(item_count, wrapped.params)


def get_traits(generator: Model, item_count: int) -> GeneratorTraits:
    """Describe the profiles of any generator. A custom one may return scores or top-k lists."""
    if type(generator) is VoteModel:
        return GeneratorTraits(has_in_group_bias=generator.gamma != 0)
    if isinstance(generator, NativeGenerator):
        return generator.get_traits(item_count)
    return GeneratorTraits(
        has_true_order=bool(getattr(generator, "has_true_order", True)),
        has_scores=True,
        yields_permutations=False,
        omits_items=True,
    )
