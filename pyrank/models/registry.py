"""The model families by name, and the default family for given observations."""

import math
from collections.abc import Set

import numpy as np

from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.models.base import ModelFamily
from pyrank.models.config import AUTO, FitConfig
from pyrank.models.mallows.family import MallowsFamily
from pyrank.models.utility.estimates import has_score_likelihood
from pyrank.models.utility.family import UtilityFamily

MAX_TIED_PAIR_FRACTION = 0.1
"""Complete rank ballots that tie more of their pairs than this default to the utility family."""

MODEL_FAMILIES: dict[str, ModelFamily] = {
    MallowsFamily.name: MallowsFamily(),
    UtilityFamily.name: UtilityFamily(),
}


def get_family(name: str) -> ModelFamily:
    """Return the family that is registered as `name`."""
    if not isinstance(name, str) or name not in MODEL_FAMILIES:
        raise InputError(
            f"unknown model {name!r}: the models are {format_labels(MODEL_FAMILIES)}",
            code="invalid_choice",
            parameter="model",
            value=name,
            choices=tuple(MODEL_FAMILIES),
        )
    return MODEL_FAMILIES[name]


def select_family(observations: Observations, config: FitConfig, model: str = AUTO) -> ModelFamily:
    """Return the family that `model` names, or the default for `observations` and `config`."""
    if model != AUTO:
        return get_family(model)
    if observations.kind == "pairs":
        return MODEL_FAMILIES[UtilityFamily.name]
    requires_mallows = bool(config.fixed_parameters.keys() & MallowsFamily.required_parameters) or (
        config.reliability and not has_score_likelihood(observations)
    )
    requires_utility = observations.weights is not None or bool(observations.covariate_names)
    if requires_mallows or (not requires_utility and _has_complete_orders(observations)):
        return MODEL_FAMILIES[MallowsFamily.name]
    return MODEL_FAMILIES[UtilityFamily.name]


def find_family(parameter_names: Set[str]) -> ModelFamily | None:
    """Return the first family whose required parameters are all in `parameter_names`."""
    families = MODEL_FAMILIES.values()
    return next((each for each in families if each.required_parameters <= parameter_names), None)


def _has_complete_orders(observations: Observations) -> bool:
    """Return whether the ballots are ranks that each order all the items, with few ties."""
    item_count = len(observations.items)
    # A top list that omits one item determines its rank.
    ordered_counts = observations.ballot_sizes + np.minimum(observations.implicit_last_counts, 1)
    if observations.kind != "ranks" or (ordered_counts < item_count).any():
        return False
    # An item's competition rank less 1 is the number of items that are strictly ahead of it.
    ranks = observations.rank_matrix
    untied_pair_count = observations.counts @ (ranks.sum(axis=1) - item_count)
    pair_count = observations.vote_count * math.comb(item_count, 2)
    return bool(untied_pair_count >= (1 - MAX_TIED_PAIR_FRACTION) * pair_count)
