"""Ballot generators that truncate, thin or mix the ballots of any others."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from pyrank._core import study as core
from pyrank.errors import InputError
from pyrank.study.generators import (
    GeneratorTraits,
    Model,
    NativeGenerator,
    WrappingGenerator,
    create_core_generator,
    get_traits,
    validate_generator,
)
from pyrank.study.keys import get_generator_key
from pyrank.validation import validate_float, validate_integer, validate_type

_MAX_COUNT = 10**9
_MAX_WEIGHT = 1e15


@dataclass(frozen=True)
class Truncated(WrappingGenerator):
    """Judges follow another generator, and list only their first items. The others tie for last.

    Parameters
    ----------
    model : Model
        The generator of the whole ballots. Its scores are discarded.
    length : int
        The number of listed items. A tie that includes this rank is listed whole.
    """

    length: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "length", validate_integer("length", self.length, 1, _MAX_COUNT))

    @property
    def study_key(self) -> str:
        return f"Truncated({get_generator_key(self.model)}, length={self.length})"

    def get_traits(self, item_count: int) -> GeneratorTraits:
        traits = get_traits(self.model, item_count)
        return replace(traits, has_scores=False, yields_permutations=False, omits_items=True)

    def voters(self, m: int) -> core.BallotGenerator:
        return core.make_truncated_generator(create_core_generator(self.model, m), self.length)


@dataclass(frozen=True)
class SparseAssignment(WrappingGenerator):
    """Judges follow another generator, and each item is seen by only some of them.

    The assignment is random, and the judges' loads differ by at most 1.

    Parameters
    ----------
    model : Model
        The generator of the whole ballots.
    reviews_per_item : int
        The number of judges who see each item, or all of them if there are fewer.
    """

    reviews_per_item: int

    def __post_init__(self) -> None:
        super().__post_init__()
        count = validate_integer("reviews_per_item", self.reviews_per_item, 1, _MAX_COUNT)
        object.__setattr__(self, "reviews_per_item", count)

    @property
    def study_key(self) -> str:
        base_key = get_generator_key(self.model)
        return f"SparseAssignment({base_key}, reviews_per_item={self.reviews_per_item})"

    def get_traits(self, item_count: int) -> GeneratorTraits:
        traits = get_traits(self.model, item_count)
        return replace(
            traits,
            has_scores=traits.has_scores and isinstance(self.model, NativeGenerator),
            yields_permutations=False,
            ballot_type_count=math.inf,
        )

    def voters(self, m: int) -> core.BallotGenerator:
        base_generator = create_core_generator(self.model, m)
        return core.make_sparse_generator(base_generator, self.reviews_per_item)


@dataclass(frozen=True, init=False)
class Mixture(NativeGenerator):
    """Each judge independently follows one of several generators. Only their ranks are used.

    Parameters
    ----------
    models : iterable of Model
        The components.
    weights : iterable of float, optional
        Their relative probabilities. By default they are equal.
    shared_order : bool
        Whether the components share one true order. If not, each has a random central order of its
        own, as in a polarized electorate, and the mixture has no true order.
    """

    models: tuple[Model, ...]
    weights: tuple[float, ...]
    shared_order: bool

    def __init__(
        self,
        models: Iterable[Model],
        weights: Iterable[float] | None = None,
        shared_order: bool = True,
    ) -> None:
        components = tuple(map(validate_generator, _validate_iterable("models", models)))
        if weights is None:
            weights = [1] * len(components)
        values = tuple(
            validate_float("each of weights", weight, 0, _MAX_WEIGHT)
            for weight in _validate_iterable("weights", weights)
        )
        if len(values) != len(components) or not any(values):
            raise InputError(
                f"a mixture needs one weight for each of its models, and a positive one; it has "
                f"{len(components)} models and the weights {list(values)}",
                code="invalid_value",
                parameter="weights",
            )
        object.__setattr__(self, "models", components)
        object.__setattr__(self, "weights", values)
        object.__setattr__(self, "shared_order", validate_type("shared_order", shared_order, bool))

    @property
    def study_key(self) -> str:
        keys = ", ".join(map(get_generator_key, self.models))
        return f"Mixture([{keys}], weights={list(self.weights)}, shared_order={self.shared_order})"

    def get_traits(self, item_count: int) -> GeneratorTraits:
        parts = [get_traits(model, item_count) for model in self.models]
        return GeneratorTraits(
            has_true_order=self.shared_order and any(part.has_true_order for part in parts),
            yields_permutations=all(part.yields_permutations for part in parts),
            omits_items=any(part.omits_items for part in parts),
            ballot_type_count=sum(part.ballot_type_count for part in parts),
        )

    def voters(self, m: int) -> core.BallotGenerator:
        components = [create_core_generator(model, m) for model in self.models]
        return core.make_mixture_generator(components, np.array(self.weights), self.shared_order)


def _validate_iterable[T](name: str, values: Iterable[T]) -> Iterable[T]:
    if not isinstance(values, Iterable):
        raise InputError(
            f"{name} must be a list, not {values!r}", code="invalid_type", parameter=name
        )
    return values
