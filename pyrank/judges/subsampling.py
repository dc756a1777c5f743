"""Selects as many ballots and draws of a fit as can be replicated within a time budget."""

from functools import cached_property

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.ballot_ranks import (
    build_rank_matrix,
    compute_listed_ranks,
    find_ranked_items,
    list_missing_entries,
)
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.models.base import Displacements, FittedModel

_TIME_BUDGET_NANOSECONDS = 1.5e8
_MIN_BALLOTS = 10
_MAX_BALLOTS = 500
_MIN_REPLICATES = 50
_MAX_REPLICATES = 200
_HASH_WEIGHT_LIMIT = 2**24  # Small enough that weighted sums of ranks are exact.


class BallotSubsample:
    """A deterministic subsample, independent of the input order of the ballots and the items."""

    def __init__(self, fit: FittedModel) -> None:
        self.fit = fit

    @cached_property
    def ballot_indices(self) -> IntArray:
        """Indices that are evenly spaced over the votes. A ballot with a count may be repeated."""
        observations = self.fit.observations
        sorted_indices = _sort_informative_ballots(observations)
        cumulative_counts = np.cumsum(observations.counts[sorted_indices])
        vote_count = int(cumulative_counts[-1]) if len(sorted_indices) else 0
        affordable_size = self._affordable_simulation_count / _MIN_REPLICATES
        size = min(vote_count, int(np.clip(affordable_size, _MIN_BALLOTS, _MAX_BALLOTS)))
        vote_indices = _select_evenly_spaced(size, vote_count)
        return sorted_indices[np.searchsorted(cumulative_counts, vote_indices, side="right")]

    @cached_property
    def voter_indices(self) -> IntArray:
        """The voter of each selected ballot, numbered by first appearance.

        A voter is a judge if there are contexts, and otherwise one vote of a counted ballot.
        """
        observations = self.fit.observations
        if not observations.contexts:
            return np.arange(len(self.ballot_indices))
        _, first_indices, inverse_indices = np.unique(
            observations.judge_indices[self.ballot_indices], return_index=True, return_inverse=True
        )
        return np.argsort(np.argsort(first_indices))[inverse_indices]

    @cached_property
    def item_indices(self) -> IntArray:
        """The items that the selected ballots rank, sorted by label."""
        return find_ranked_items(self._ballots)

    @cached_property
    def rank_matrix(self) -> FloatArray:
        """The ranks of the selected ballots, with a column for each of `item_indices`."""
        return build_rank_matrix(self._ballots, self.item_indices)

    @cached_property
    def replicate_count(self) -> int:
        """The number of times that each selected ballot can be replicated."""
        affordable_count = self._affordable_simulation_count / max(len(self.ballot_indices), 1)
        return int(np.clip(affordable_count, _MIN_REPLICATES, _MAX_REPLICATES))

    def simulate_ballots(self, replicate_count: int) -> FloatArray:
        """Return `ModelFamily.simulate_ballots` under `replicate_count` evenly spaced draws."""
        draw_indices = self._select_draws(replicate_count)
        return self.fit.family.simulate_ballots(
            self.fit, self.ballot_indices, draw_indices, self._seed
        )

    def compute_displacements(self) -> Displacements:
        """Return `ModelFamily.compute_displacements` under evenly spaced draws."""
        draw_indices = self._select_draws(self.replicate_count)
        return self.fit.family.compute_displacements(
            self.fit, self.ballot_indices, draw_indices, self._seed
        )

    @cached_property
    def _ballots(self) -> Observations:
        return self.fit.observations.select_ballots(self.ballot_indices)

    @property
    def _seed(self) -> int:
        return int(self.fit.settings.get("seed", 0))

    @cached_property
    def _affordable_simulation_count(self) -> float:
        return _TIME_BUDGET_NANOSECONDS / self.fit.family.estimate_simulation_nanoseconds(self.fit)

    def _select_draws(self, count: int) -> IntArray:
        return _select_evenly_spaced(count, self.fit.draws.ranks.draw_count)


def _select_evenly_spaced(size: int, total: int) -> IntArray:
    """Return the midpoints of `size` equal parts of 0 … `total` − 1."""
    return (2 * np.arange(size) + 1) * total // (2 * max(size, 1))


def _sort_informative_ballots(observations: Observations) -> IntArray:
    """Return the ballots that order some items, by a hash of their ranks and then by judge."""
    judge_positions = rank_labels(observations.judges)[observations.judge_indices]
    sorted_indices = np.lexsort((judge_positions, _hash_ballots(observations)))
    return sorted_indices[observations.ballot_has_order[sorted_indices]]


def _hash_ballots(observations: Observations) -> FloatArray:
    """Return each ballot's sum of ranks, with a pseudorandom weight for each item label."""
    weights = np.random.default_rng(0).integers(_HASH_WEIGHT_LIMIT, size=len(observations.items))
    item_weights = weights[rank_labels(observations.items)].astype(float)
    combined = observations.combined
    ballot_indices, ballot_count = combined.entry_ballot_indices, combined.ballot_count
    entry_weights = item_weights[combined.item_indices]
    ranks = compute_listed_ranks(observations)
    hashes = np.bincount(ballot_indices, ranks * entry_weights, ballot_count).astype(float)
    if observations.unranked == "last":
        missing_ballots, missing_items = list_missing_entries(observations)
        last_weights = item_weights.sum() - np.bincount(ballot_indices, entry_weights, ballot_count)
        last_weights -= np.bincount(missing_ballots, item_weights[missing_items], ballot_count)
        hashes += (combined.ballot_sizes + 1) * last_weights
    return hashes
