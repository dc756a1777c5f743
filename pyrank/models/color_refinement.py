"""Finds items that a symmetry of the data maps to each other, such as those of a cycle."""

import numpy as np

from pyrank.arrays import BoolArray, IntArray
from pyrank.data.fields import TIE
from pyrank.data.observations import Observations
from pyrank.models.utility.symmetry import compute_ballot_keys, compute_entry_keys, mix_bits

_MAX_ROUNDS = 100


def find_symmetric_neighbors(
    observations: Observations, order: IntArray, has_judge_effects: bool
) -> BoolArray:
    """Return whether color refinement cannot distinguish each two adjacent items of `order`.

    An item's color is a hash of its ballots' colors, and a ballot's of its items' colors.
    """
    if observations.kind == "pairs" and (observations.values == TIE).all():
        return np.ones(len(order) - 1, bool)  # Negating all utilities is then a symmetry.
    combined = observations.combined
    ballots, items = combined.entry_ballot_indices, combined.item_indices
    entry_counts = combined.counts[ballots]
    totals = np.bincount(items, entry_counts * combined.values, len(order))[order]
    is_symmetric: BoolArray = np.isclose(totals[:-1], totals[1:], rtol=1e-9, atol=0)
    if combined.missing_item_indices is not None and combined.unranked == "last":
        missing_counts = np.bincount(combined.missing_item_indices, minlength=len(order))[order]
        is_symmetric &= missing_counts[:-1] + missing_counts[1:] == 0
    if not is_symmetric.any():
        return is_symmetric

    entry_keys = compute_entry_keys(combined, has_judge_effects=True)  # includes the outcomes
    ballot_keys = compute_ballot_keys(combined, has_judge_effects)
    colors = np.zeros(len(order), np.uint64)
    color_count = 0
    for _ in range(_MAX_ROUNDS):
        ballot_colors = ballot_keys.copy()
        np.add.at(ballot_colors, ballots, mix_bits(entry_keys + colors[items]))
        terms = mix_bits(mix_bits(ballot_colors)[ballots] + entry_keys)
        colors = mix_bits(colors)
        np.add.at(colors, items, terms * entry_counts.astype(np.uint64))
        is_symmetric &= colors[order[:-1]] == colors[order[1:]]
        previous_count, color_count = color_count, len(np.unique(colors))
        if color_count == previous_count or not is_symmetric.any():
            return is_symmetric
    return np.zeros_like(is_symmetric)
