"""The tables of effects and of ratings on the Elo scale."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.decision.rank_distribution import compute_tail_probability
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, format_labels
from pyrank.table import Table
from pyrank.validation import validate_float

type Anchor = Label | Mapping[Label, float]

BASE_RATING = 1000.0
POINTS_PER_LOG_ODDS = 400 / math.log(10)


def build_effect_table(draws_by_effect: Mapping[str, FloatArray], level: float) -> Table:
    """Return the table of `Result.estimate_effects`."""
    draws = np.transpose([*draws_by_effect.values()]) if draws_by_effect else np.empty((2, 0))
    names = "mean", "sd", "low", "high"
    statistics = dict(zip(names, _summarize_columns(draws, level), strict=True))
    return Table({"effect": draws_by_effect, **statistics})


def build_rating_table(
    ranking: Ranking, log_odds_draws: FloatArray, anchor: Anchor, level: float
) -> Table:
    """Return the table of `Result.compute_ratings`."""
    if anchor is None:
        reference, base_rating = log_odds_draws.mean(axis=1), BASE_RATING
    else:
        index, base_rating = _resolve_anchor(anchor, ranking)
        reference = log_odds_draws[:, index]
    ratings = base_rating + POINTS_PER_LOG_ODDS * (log_odds_draws - reference[:, None])
    names = "rating", "rating_sd", "rating_low", "rating_high"
    statistics = _summarize_columns(ratings[:, ranking.indices], level)
    columns: dict[str, Any] = {"place": ranking.ranks[ranking.indices], "item": ranking.order}
    return Table(columns | dict(zip(names, statistics, strict=True)))


def _resolve_anchor(anchor: Anchor, ranking: Ranking) -> tuple[int, float]:
    """Return the anchor's item index and its rating."""
    item, rating = anchor, BASE_RATING
    if isinstance(anchor, Mapping):
        if len(anchor) != 1:
            raise InputError(
                f"anchor must map 1 item to its rating, not {len(anchor)}",
                code="invalid_value",
                parameter="anchor",
            )
        ((item, rating),) = anchor.items()
    elif isinstance(anchor, tuple) and len(anchor) == 2 and anchor not in ranking.items:
        item, rating = anchor
    if item not in ranking.items:
        raise InputError(
            f"the anchor {item!r} is not an item; the items are {format_labels(ranking.items)}",
            code="unknown_label",
            parameter="anchor",
            item=item,
        )
    return ranking.items.index(item), validate_float("the anchor's rating", rating)


def _summarize_columns(draws: FloatArray, level: float) -> list[FloatArray]:
    """Return each column's mean, standard deviation, and lower and upper quantile."""
    tail_probability = compute_tail_probability(level)
    quantiles = np.quantile(draws, [tail_probability, 1 - tail_probability], axis=0)
    return [draws.mean(axis=0), draws.std(axis=0), *quantiles]
