"""Finds items that the observations treat identically, so that only sampling error orders them."""

import numpy as np
from numpy.typing import NDArray

from pyrank.arrays import BoolArray, IntArray
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.models.utility.score_scaling import round_scores

type Hashes = NDArray[np.uint64]


def find_exchangeable_neighbors(
    observations: Observations, order: IntArray, has_judge_effects: bool = False
) -> BoolArray:
    """Return whether swapping each two adjacent items of `order` leaves the posterior unchanged."""
    if observations.kind != "pairs":
        return _compare_swapped_hashes(observations, order, has_judge_effects)
    weighted_shares = observations.values * observations.weighted_counts.repeat(2)
    wins = np.bincount(observations.item_indices, weighted_shares, len(order))[order]
    if not np.isclose(wins[:-1], wins[1:]).any():
        return np.zeros(len(order) - 1, bool)
    item_numbers = rank_labels(observations.items)
    is_exchangeable = observations.pairwise_counts.find_exchangeable_neighbors(item_numbers[order])
    has_row_terms = observations.display_positions is not None or bool(observations.covariate_names)
    if is_exchangeable.any() and (has_row_terms or has_judge_effects):
        is_exchangeable &= _compare_swapped_hashes(observations, order, has_judge_effects)
    return is_exchangeable


def _compare_swapped_hashes(
    observations: Observations, order: IntArray, has_judge_effects: bool
) -> BoolArray:
    """Return whether swapping each two adjacent items leaves the hash of the data unchanged."""
    # The hash of the data is the sum of its ballots' hashes, so their order does not matter.
    combined = observations.combined
    ballots, items = combined.entry_ballot_indices, combined.item_indices
    counts = combined.counts.astype(np.uint64)
    value_hashes = compute_entry_keys(combined, has_judge_effects)
    item_keys = mix_bits(np.arange(1, len(order) + 1, dtype=np.uint64))
    ballot_sums = compute_ballot_keys(combined, has_judge_effects)
    np.add.at(ballot_sums, ballots, mix_bits(value_hashes + item_keys[items]))

    signatures = np.zeros(len(order), np.uint64)
    np.add.at(signatures, items, value_hashes * counts[ballots])
    is_exchangeable: BoolArray = signatures[order[:-1]] == signatures[order[1:]]
    if not is_exchangeable.any():
        return is_exchangeable
    entries_by_item = np.argsort(items, kind="stable")
    offsets = compute_offsets(np.bincount(items, minlength=len(order)))
    for position in np.flatnonzero(is_exchangeable):
        pair = order[position : position + 2]
        entries = np.concatenate([entries_by_item[offsets[i] : offsets[i + 1]] for i in pair])
        changed_ballots, indices = np.unique(ballots[entries], return_inverse=True)
        swapped_items = pair.sum() - items[entries]
        sums = ballot_sums[changed_ballots]
        swapped_sums = sums.copy()
        np.add.at(swapped_sums, indices, mix_bits(value_hashes[entries] + item_keys[swapped_items]))
        np.subtract.at(
            swapped_sums, indices, mix_bits(value_hashes[entries] + item_keys[items[entries]])
        )
        is_exchangeable[position] = (mix_bits(sums) - mix_bits(swapped_sums)) @ counts[
            changed_ballots
        ] == 0
    return is_exchangeable


def compute_entry_keys(observations: Observations, has_judge_effects: bool) -> Hashes:
    """Distinguish the entries that may not stand in for each other."""
    is_pairwise = observations.kind == "pairs"
    columns = []
    if has_judge_effects or not is_pairwise:  # Otherwise only the items' total wins matter.
        columns.append(observations.values)
    if is_pairwise and observations.display_positions is not None:
        columns.append(observations.display_positions.astype(float))
    if (covariates := observations.covariates) is not None:
        if is_pairwise:
            covariates = covariates - covariates[np.arange(len(covariates)) ^ 1]
        columns.extend(covariates.T)
    keys = np.zeros(len(observations.values), np.uint64)
    for column in columns:
        keys = mix_bits(keys + round_scores(column).view(np.uint64))
    return mix_bits(keys + observations.entry_in_group)


def compute_ballot_keys(observations: Observations, has_judge_effects: bool) -> Hashes:
    """Distinguish the ballots that may not stand in for each other."""
    keys = np.zeros(observations.ballot_count, np.uint64)
    if observations.lower_is_better is not None:
        keys += observations.lower_is_better
        if observations.contexts:
            keys += 2 * observations.judge_indices.astype(np.uint64)
    if has_judge_effects:
        keys = mix_bits(keys) + observations.judge_indices.astype(np.uint64)
    if observations.weights is not None:
        keys = mix_bits(keys) + round_scores(observations.weights).view(np.uint64)
    return mix_bits(keys)


def mix_bits(keys: Hashes) -> Hashes:
    """Apply SplitMix64's finalizer."""
    keys = (keys ^ keys >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> np.uint64(31)
