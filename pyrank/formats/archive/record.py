"""The plain values that an archive stores."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pyrank.arrays import FloatArray, RankDraws
from pyrank.data.observations import Observations
from pyrank.labels import Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class PosteriorRecord:
    """The contents of a saved posterior.

    Attributes
    ----------
    items, rank_draws, params, settings
        As in `Posterior`.
    notes : tuple of str
        A `Note` keeps its code and fields. Every note is read back as a `Note`.
    observations : Observations or None
        The fitted data.
    model_name : str or None
        The model family, `"mallows"` or `"utility"`. None for draws from another source.
    """

    items: Labels
    rank_draws: RankDraws
    params: Mapping[str, FloatArray]
    notes: tuple[str, ...]
    settings: Mapping[str, Any]
    observations: Observations | None
    model_name: str | None
