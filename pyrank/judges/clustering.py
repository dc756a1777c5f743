"""Detects two clusters of judges, which a model with one true order cannot describe."""

from dataclasses import dataclass

import numpy as np

from pyrank.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_centered_midranks,
    compute_competition_ranks,
)
from pyrank.data.ballot_ranks import build_rank_matrix, find_ranked_items, iterate_judge_chunks
from pyrank.data.observations import Observations
from pyrank.judges.centered_ranks import CenteredRanks, ClusterCorrelations
from pyrank.judges.subsampling import BallotSubsample
from pyrank.labels import Label, Labels, argsort_labels
from pyrank.profile import Profile

_MIN_VOTERS = 4
_MIN_CLUSTER_FRACTION = 0.1
_MIN_CORRELATION_GAP = 0.25
_MAX_OPPOSED_CORRELATION = 0.1

# Thresholds on a within-cluster correlation, from the null distribution of random ballots.
_NULL_VARIANCE_FACTOR = 1.5
_NULL_Z_SCORE = 2.5

_MIN_SHARED_ITEMS = 3
_MAX_COVERAGE_RATIO = 4  # between the clusters, for an item to count as shared

_MAX_REPLICATED_CELLS = 2_000_000
_MIN_REPLICATES = 8
_NULL_GAP_QUANTILE = 0.99


@dataclass(frozen=True)
class Camps:
    """Two clusters of judges, with much higher agreement within them than between them.

    Each tuple has the larger cluster first.

    Attributes
    ----------
    profiles : tuple of Profile
        Each cluster's ballots.
    judges : tuple of tuple of Label
        Each cluster's judges, sorted.
    sizes : tuple of int
        Each cluster's number of judges, including ballot counts.
    orders : tuple of list of Label
        Each cluster's items by mean rank, best first.
    within : tuple of float
        The mean rank correlation of two judges in the same cluster.
    across : float
        The mean rank correlation of two judges in different clusters.
    """

    profiles: tuple[Profile, ...]
    judges: tuple[Labels, ...]
    sizes: tuple[int, ...]
    orders: tuple[list[Label], ...]
    within: tuple[float, ...]
    across: float

    @property
    def opposed(self) -> bool:
        """Whether the correlation between the clusters is below 0.1."""
        return self.across < _MAX_OPPOSED_CORRELATION


def find_judge_clusters(subsample: BallotSubsample, profile: Profile) -> Camps | None:
    """Return two clusters of `profile`, if they are better separated than in its replicates."""
    voter_indices = subsample.voter_indices
    if len(set(voter_indices)) < _MIN_VOTERS:
        return None
    midranks = compute_centered_midranks(subsample.rank_matrix)
    vectors = CenteredRanks.from_midranks(midranks, voter_indices)
    is_larger = vectors.split_judges()
    if is_larger.mean() < 0.5:
        is_larger = ~is_larger
    correlations = vectors.compute_correlations(is_larger)
    if (
        1 - is_larger.mean() < _MIN_CLUSTER_FRACTION
        or _has_incoherent_cluster(midranks, correlations)
        or correlations.gap < _MIN_CORRELATION_GAP
        or _compute_shared_item_gap(midranks, voter_indices, is_larger) < _MIN_CORRELATION_GAP
        or correlations.gap <= _simulate_gap_threshold(subsample, vectors)
    ):
        return None

    observations = profile.observations
    is_in_larger = _assign_ballots(observations, subsample.item_indices, vectors, is_larger)
    has_order = observations.ballot_has_order
    ballot_masks = [is_in_larger & has_order, ~is_in_larger & has_order]
    if not all(mask.any() for mask in ballot_masks):
        return None
    profiles = tuple(profile.select(mask) for mask in ballot_masks)
    clusters = [cluster_profile.observations for cluster_profile in profiles]
    return Camps(
        profiles=profiles,
        judges=tuple(_sort_judges(cluster) for cluster in clusters),
        sizes=tuple(count_judges(cluster) for cluster in clusters),
        orders=tuple(_sort_by_mean_midrank(cluster) for cluster in clusters),
        within=tuple(correlations.within.tolist()),
        across=float(correlations.across),
    )


def count_judges(observations: Observations) -> int:
    """Return the number of judges. Without contexts, a ballot with count n represents n judges."""
    return len(observations.judges) if observations.contexts else observations.vote_count


def _has_incoherent_cluster(midranks: FloatArray, correlations: ClusterCorrelations) -> bool:
    """Whether a cluster's correlation is at chance level, or under half that of the other."""
    degrees_of_freedom = np.count_nonzero(~np.isnan(midranks)) / len(midranks) - 1
    null_thresholds = np.maximum(
        _NULL_VARIANCE_FACTOR / degrees_of_freedom,
        _NULL_Z_SCORE / np.sqrt(degrees_of_freedom * correlations.pair_counts),
    )
    within = correlations.within
    return bool((within < np.maximum(null_thresholds, within.max() / 2)).any())


def _compute_shared_item_gap(
    midranks: FloatArray, voter_indices: IntArray, is_first: BoolArray
) -> float:
    """Return the correlation gap on the items that both clusters observed.

    Judges who observed only the finalists center their ranks differently, without disagreeing.
    """
    coverages = [
        (~np.isnan(midranks[mask[voter_indices]])).mean(axis=0) for mask in (is_first, ~is_first)
    ]
    is_shared = _MAX_COVERAGE_RATIO * np.minimum(*coverages) > np.maximum(*coverages)
    if is_shared.sum() < _MIN_SHARED_ITEMS:
        return 0.0
    shared_ranks = compute_competition_ranks(np.ascontiguousarray(midranks[:, is_shared]))
    vectors = CenteredRanks.from_midranks(compute_centered_midranks(shared_ranks), voter_indices)
    return float(vectors.compute_correlations(is_first).gap)


def _simulate_gap_threshold(subsample: BallotSubsample, observed: CenteredRanks) -> float:
    """Return a gap that the same clustering rarely finds in ballots simulated from the fit."""
    affordable_count = _MAX_REPLICATED_CELLS // subsample.rank_matrix.size
    replicate_count = int(np.clip(affordable_count, _MIN_REPLICATES, subsample.replicate_count))
    replicates = subsample.simulate_ballots(replicate_count)
    vectors = CenteredRanks.from_midranks(replicates, subsample.voter_indices)
    if len(observed.ranks) < len(subsample.voter_indices):
        # Simulated noise averages out over a judge's ballots, and a real judge's taste does not.
        vectors = vectors.match_dispersion(observed)
    gaps = vectors.compute_correlations(vectors.split_judges()).gap
    return float(max(np.quantile(gaps, _NULL_GAP_QUANTILE), gaps.mean() + _MIN_CORRELATION_GAP / 2))


def _assign_ballots(
    observations: Observations,
    sampled_items: IntArray,
    sampled_vectors: CenteredRanks,
    is_first: BoolArray,
) -> BoolArray:
    """Return a mask of all ballots whose judge is nearer the centroid of the first cluster."""
    centroids = np.zeros((2, len(observations.items)))
    for centroid, mask in zip(centroids, (is_first, ~is_first), strict=True):
        centroid[sampled_items] = sampled_vectors.compute_centroid(mask)
    is_nearer_first = np.empty(observations.ballot_count, bool)
    for ballot_indices, chunk in iterate_judge_chunks(observations, len(observations.items)):
        items = find_ranked_items(chunk)
        midranks = compute_centered_midranks(build_rank_matrix(chunk, items))
        vectors = CenteredRanks.from_midranks(midranks, chunk.judge_indices)
        first, other = map(vectors.compute_squared_distances, centroids[:, items])
        is_nearer_first[ballot_indices] = (first <= other)[chunk.judge_indices]
    return is_nearer_first


def _sort_judges(observations: Observations) -> Labels:
    return tuple(observations.judges[index] for index in argsort_labels(observations.judges))


def _sort_by_mean_midrank(observations: Observations) -> list[Label]:
    sums, vote_counts = np.zeros((2, len(observations.items)))
    for _, chunk in iterate_judge_chunks(observations, len(observations.items)):
        items = find_ranked_items(chunk)
        ranks = build_rank_matrix(chunk, items)
        sums[items] += chunk.counts @ np.nan_to_num(compute_centered_midranks(ranks))
        vote_counts[items] += chunk.counts @ (ranks > 0)
    means = sums / np.maximum(vote_counts, 1)
    label_order = argsort_labels(observations.items)
    order = label_order[np.argsort(means[label_order], kind="stable")]
    return [observations.items[index] for index in order]
