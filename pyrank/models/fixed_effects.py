"""A model-free test of whether in-group judges rank an item higher than the other judges do.

A model of orders can attribute its misfit to γ: the Mallows family spaces the items evenly, so γ
absorbs uneven gaps around in-group items even if all judges rank them identically. A regression of
ranks on the in-group indicator, with a fixed effect for each item and each ballot, does not.
"""

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, cg
lazy from scipy.special import stdtr

from pyrank.arrays import FloatArray
from pyrank.data.ballot_ranks import RankedEntries
from pyrank.data.observations import Observations

_MIN_CONTEXT_CLUSTERS = 10  # With fewer contexts, standard errors are clustered by ballot.
_MIN_INFORMATION = 1e-6
_EPSILON = 1e-9  # Regularizes the singular Laplacian and zero denominators.
_SOLVER_RELATIVE_TOLERANCE = 1e-10
_SOLVER_ABSOLUTE_TOLERANCE = 1e-9


class FixedEffectsBiasTest:
    """A two-way fixed-effects regression of normalized ranks on the in-group indicator."""

    def __init__(self, observations: Observations) -> None:
        self._observations = observations
        self._entries = entries = RankedEntries.from_observations(observations)
        self._counts = observations.counts.astype(float)
        self._entry_counts = self._counts[entries.ballot_indices]
        self._ballot_sizes = np.maximum(np.diff(entries.offsets), 1)
        self._item_vote_counts = self._sum_by_item(np.ones(len(entries.item_indices)))

        normalized_ranks = entries.centered_midranks / self._ballot_sizes[entries.ballot_indices]
        self._response = self._remove_fixed_effects(-normalized_ranks)
        self._regressor = self._remove_fixed_effects(entries.is_in_group.astype(float))
        self._information = self._compute_weighted_sum(self._regressor**2)
        cross_product = self._compute_weighted_sum(self._regressor * self._response)
        self._coefficient = cross_product / max(self._information, _EPSILON)
        self._residuals = self._response - self._coefficient * self._regressor

        contrast_count = self._counts @ (self._ballot_sizes - 1)
        self._degrees_of_freedom = max(contrast_count - np.count_nonzero(self._item_vote_counts), 1)
        self._residual_variance = float(
            self._compute_weighted_sum(self._residuals**2) / self._degrees_of_freedom
        )

    def compute_probability(self) -> float:
        """Return the probability that the judges favor in-group items.

        Returns
        -------
        float
            The t distribution function of the coefficient's statistic. Its variance is the larger
            of the classical estimate and the estimate clustered by ballot or by context.
        """
        if self._information < _MIN_INFORMATION:
            return 0.5
        ballot_scores = self._sum_by_ballot(self._regressor * self._residuals)
        if len(self._observations.contexts) >= _MIN_CONTEXT_CLUSTERS:
            context_indices = self._observations.context_indices
            context_scores = np.bincount(context_indices, self._counts * ballot_scores)
            clustered_variance = (context_scores**2).sum()
        else:
            clustered_variance = self._counts @ ballot_scores**2
        variance = max(clustered_variance, self._residual_variance * self._information)
        return float(self._evaluate_cdf(np.array(self._coefficient * self._information), variance))

    def _evaluate_cdf(self, statistic: FloatArray, variance: FloatArray | float) -> FloatArray:
        return np.asarray(stdtr(self._degrees_of_freedom, statistic / np.sqrt(variance + _EPSILON)))

    def _compute_weighted_sum(self, values: FloatArray) -> float:
        return float(self._entry_counts @ values)

    def _sum_by_ballot(self, values: FloatArray) -> FloatArray:
        return np.bincount(self._entries.ballot_indices, values, len(self._counts)).astype(float)

    def _sum_by_item(self, values: FloatArray) -> FloatArray:
        """Weight each entry by its ballot's count."""
        item_count = len(self._observations.items)
        sums = np.bincount(self._entries.item_indices, self._entry_counts * values, item_count)
        return sums.astype(float)

    def _remove_fixed_effects(self, values: FloatArray) -> FloatArray:
        """Return the residuals of least squares on the item and ballot indicators."""
        items = self._entries.item_indices
        item_count = len(self._observations.items)

        def multiply_by_laplacian(effects: FloatArray) -> FloatArray:
            return self._sum_by_item(self._center_ballots(effects[items])) + _EPSILON * effects

        item_effects, _ = cg(
            LinearOperator((item_count, item_count), multiply_by_laplacian, dtype=float),
            self._sum_by_item(self._center_ballots(values)),
            rtol=_SOLVER_RELATIVE_TOLERANCE,
            atol=_SOLVER_ABSOLUTE_TOLERANCE,
        )
        return self._center_ballots(values - item_effects[items])

    def _center_ballots(self, values: FloatArray) -> FloatArray:
        ballot_means = self._sum_by_ballot(values) / self._ballot_sizes
        return values - ballot_means[self._entries.ballot_indices]
