"""Draws for a panel that splits into opposed clusters, which no single order describes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pyrank.models.base import FittedModel
from pyrank.models.draws import Draws


def mix_fits(
    panel_fit: FittedModel, cluster_fits: Sequence[FittedModel], sizes: Sequence[int]
) -> FittedModel:
    """Return `panel_fit` with the ranks and merits of the clusters, in proportion to `sizes`.

    All the fits are calibrated, and have the same items and the same shape of draws.
    """
    chain_count, draw_count = panel_fit.draws.shape
    quantiles = (np.arange(chain_count * draw_count) + 0.5) / (chain_count * draw_count)
    pooled_clusters = np.searchsorted(np.cumsum(sizes) / sum(sizes), quantiles)
    clusters = pooled_clusters.reshape(draw_count, chain_count).T[..., None]
    rank_draws = np.choose(clusters, [fit.rank_draws for fit in cluster_fits])
    merits = np.choose(clusters, [fit.params["merit"] for fit in cluster_fits])
    draws = Draws(panel_fit.items, rank_draws, panel_fit.params | {"merit": merits})
    return replace(panel_fit, draws=draws)
