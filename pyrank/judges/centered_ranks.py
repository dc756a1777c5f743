"""The judges' ballots as unit vectors, with two-means clustering and rank correlations."""

from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray

_POWER_ITERATIONS = 12
_TWO_MEANS_ITERATIONS = 8
_EPSILON = 1e-9
_MIN_SCORE_SCALE = 1e-30
_MIN_OVERLAP = 1e-6


class ClusterCorrelations(NamedTuple):
    """Mean rank correlations between pairs of judges. A leading axis indexes replicates.

    `within` and `pair_counts` have a last axis for the two clusters. Each pair of judges is
    weighted by the overlap of their items.
    """

    within: FloatArray
    across: FloatArray
    pair_counts: FloatArray

    @property
    def gap(self) -> FloatArray:
        """The lower within-cluster correlation minus the correlation across the clusters."""
        return np.asarray(self.within.min(axis=-1) - self.across)


class CenteredRanks(NamedTuple):
    """Each judge's mean of their ballots, after scaling each ballot to unit length.

    Attributes
    ----------
    ranks : ndarray
        … × judges × items, from centered midranks. Leading axes index replicates.
    observed : ndarray
        Judges × items, from the indicators of the observed items.
    """

    ranks: FloatArray
    observed: FloatArray

    @classmethod
    def from_midranks(cls, midranks: FloatArray, judge_indices: IntArray) -> CenteredRanks:
        """Build from … × ballots × items midranks, whose replicates have the same NaN pattern."""
        is_observed = ~np.isnan(midranks.reshape(-1, *midranks.shape[-2:])[0])
        return cls(
            _average_unit_vectors(np.where(is_observed, midranks, 0), judge_indices),
            _average_unit_vectors(is_observed.astype(float), judge_indices),
        )

    def compute_residuals(self) -> FloatArray:
        """Return `ranks`, less each item's mean over the judges who observed it."""
        mean = self.ranks.sum(-2, keepdims=True) / np.maximum(self.observed.sum(0), _EPSILON)
        return np.asarray(self.ranks - mean * self.observed)

    def match_dispersion(self, target: CenteredRanks) -> CenteredRanks:
        """Enlarge each replicate's residuals, so that they are at least as large as `target`'s."""
        residuals = self.compute_residuals()
        squares = np.maximum((residuals**2).sum((-2, -1), keepdims=True), _EPSILON)
        factors = np.sqrt(np.maximum((target.compute_residuals() ** 2).sum() / squares, 1))
        return self._replace(ranks=self.ranks + (factors - 1) * residuals)

    def split_judges(self) -> BoolArray:
        """Return the mask of one cluster, by two-means along the first principal component."""
        residuals = self.compute_residuals().astype(np.float32)
        scores = np.random.default_rng(0).standard_normal((len(self.observed), 1), np.float32)
        for _ in range(_POWER_ITERATIONS):
            scores = residuals @ (residuals.mT @ scores)
            scores /= abs(scores).max(-2, keepdims=True) + _MIN_SCORE_SCALE
        is_first = scores > 0
        for _ in range(_TWO_MEANS_ITERATIONS):
            first_mean, second_mean = (
                (scores * mask).sum(-2) / np.maximum(mask.sum(-2), 1)
                for mask in (is_first, ~is_first)
            )
            is_first = scores > (first_mean + second_mean)[..., None] / 2
        return is_first[..., 0]

    def compute_correlations(self, is_first: BoolArray) -> ClusterCorrelations:
        """Return the correlations within and across the cluster `is_first` and its complement."""
        memberships = np.stack([is_first, ~is_first], axis=-2).astype(float)

        def sum_pair_products(vectors: FloatArray) -> FloatArray:
            sums = memberships @ vectors
            self_products = memberships @ (vectors**2).sum(-1, keepdims=True)
            return np.asarray(sums @ sums.mT - np.eye(2) * self_products)

        overlaps = np.maximum(sum_pair_products(self.observed), _MIN_OVERLAP)
        # The ratio can exceed 1 in magnitude if the overlap is small.
        correlations = (sum_pair_products(self.ranks) / overlaps).clip(-1, 1)
        return ClusterCorrelations(
            within=correlations.diagonal(0, -2, -1),
            across=correlations[..., 0, 1],
            pair_counts=overlaps.diagonal(0, -2, -1) / 2,
        )

    def compute_centroid(self, judge_mask: BoolArray) -> FloatArray:
        """Return each item's mean over the judges in `judge_mask` who observed it."""
        weights = np.maximum(self.observed[judge_mask].sum(0), _EPSILON)
        return np.asarray(self.ranks[judge_mask].sum(0) / weights)

    def compute_squared_distances(self, centroid: FloatArray) -> FloatArray:
        """Return each judge's squared distance from `centroid`, over their observed items."""
        return np.asarray(((self.ranks - self.observed * centroid) ** 2).sum(axis=1))


def _average_unit_vectors(vectors: FloatArray, judge_indices: IntArray) -> FloatArray:
    ballot_counts = np.bincount(judge_indices)
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    judge_order = np.argsort(judge_indices, kind="stable")
    unit_vectors: FloatArray = (vectors / np.maximum(lengths, _EPSILON))[..., judge_order, :]
    if len(ballot_counts) == len(judge_indices):
        return unit_vectors
    start_indices = ballot_counts.cumsum() - ballot_counts
    sums: FloatArray = np.add.reduceat(unit_vectors, start_indices, axis=-2)
    return sums / ballot_counts[:, None]
