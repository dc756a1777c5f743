"""Sums the gradient and the information of each coefficient over the clusters of a factor."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array

from pyrank._core import utility as core
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.models.calibration.factors import Factor
from pyrank.models.linearization import EntryDerivatives

_MAX_LEVERAGE = 0.95


class BallotDerivatives:
    """Ballots × coefficients, in blocks of columns. A row includes its count and its weight.

    The columns are the items in label order, the bias coefficients, then the covariates.
    """

    def __init__(
        self,
        observations: Observations,
        entries: EntryDerivatives,
        item_numbers: IntArray,
        in_group_columns: Mapping[str, IntArray],
    ) -> None:
        """`in_group_columns` maps each block of bias coefficients to each ballot's column in it."""
        ballots, ballot_count = entries.ballot_indices, observations.ballot_count
        sizes = np.bincount(ballots, minlength=ballot_count)
        weights = observations.weighted_counts
        offsets = compute_offsets(sizes).astype(np.int32)
        items = item_numbers.astype(np.int32)[entries.item_indices]

        def sum_by_ballot(values: FloatArray | BoolArray) -> FloatArray:
            return np.asarray(np.bincount(ballots, values, ballot_count), float)

        def differentiate_term(values: FloatArray) -> tuple[FloatArray, FloatArray]:
            """Return each ballot's gradient and information, for a coefficient of `values`."""
            if observations.kind == "pairs":
                differences = values[0::2] - values[1::2]
                weighted = weights * differences
                informations = weighted * differences * entries.informations[0::2]
                return weighted * entries.gradients[0::2], informations
            # An entry's information is net of its ballot's mean, which is removed here instead.
            means = np.where(sizes > 1, sum_by_ballot(values) / np.maximum(sizes, 1), 0)
            deviations = values - means[ballots]
            informations = sum_by_ballot(deviations**2 * entries.informations)
            informations *= weights * sizes / np.maximum(sizes - 1, 1)
            return weights * sum_by_ballot(deviations * entries.gradients), informations

        factors = weights[ballots] * entries.merit_slopes
        item_informations = factors * entries.merit_slopes * entries.informations
        self.blocks = [
            core.DerivativeBlock(offsets, items, factors * entries.gradients, item_informations)
        ]
        self.column_count = len(item_numbers)
        terms = [
            (np.asarray(entries.bias_slopes, float), columns)
            for columns in in_group_columns.values()
        ]
        if entries.covariates is not None:
            first_column = np.zeros(ballot_count, np.int64)
            terms += [(values, first_column) for values in entries.covariates.T]
        term_offsets = np.arange(ballot_count + 1, dtype=np.int32)
        for values, columns in terms:
            shifted = columns.astype(np.int32) + self.column_count
            self.blocks.append(
                core.DerivativeBlock(term_offsets, shifted, *differentiate_term(values))
            )
            self.column_count += int(columns.max()) + 1


class ClusterSums:
    """One factor's sums. Each vector is aligned with the coefficients.

    Attributes
    ----------
    gradients : csr_array
        Clusters × coefficients, scaled so that `gradients.T @ gradients` estimates the covariance
        of the total gradient without bias.
    information, squared_information : ndarray
        The sums over the clusters of their information, and of its square.
    """

    def __init__(self, derivatives: BallotDerivatives, factor: Factor, item_count: int) -> None:
        shape = len(factor.multiplicities), derivatives.column_count
        offsets, columns, gradient_values, information_values = core.sum_by_cluster(
            derivatives.blocks, factor.indices.astype(np.int32), *shape
        )
        # These share their unsorted structure, which SciPy's `power` would sort in place.
        gradients, informations, squares = (
            csr_array((values, columns, offsets), shape)
            for values in (gradient_values, information_values, information_values**2)
        )
        self.information: FloatArray = informations.sum(axis=0)
        inverse_information = divide_or_zero(np.ones(len(self.information)), self.information)
        self.squared_information = (1 / factor.multiplicities) @ squares

        # At the posterior mean the total gradient balances the prior's, which is no cluster effect.
        mean_gradients = gradients.sum(axis=0) * inverse_information
        gradients.data -= informations.data * mean_gradients[informations.indices]
        # The fit absorbs a cluster's leverage: its mean share of its items' information.
        is_item = np.arange(len(self.information)) < item_count
        leverages = divide_or_zero(
            squares @ (is_item * inverse_information),
            informations @ is_item * factor.multiplicities,
        )
        divisors = (1 - np.minimum(leverages, _MAX_LEVERAGE)) * factor.multiplicities
        gradients.data *= (divisors**-0.5).repeat(np.diff(gradients.indptr))
        self.gradients = gradients

    @cached_property
    def variances(self) -> FloatArray:
        """The estimated variance of each coefficient's total gradient."""
        gradients = self.gradients
        return np.bincount(gradients.indices, gradients.data**2, gradients.shape[1]).astype(float)

    def compute_covariance(self) -> FloatArray:
        """Return the estimated covariance of the total gradient."""
        gradients = self.gradients
        return core.compute_gram_matrix(
            gradients.indptr, gradients.indices, gradients.data, gradients.shape[1]
        )

    @cached_property
    def degrees_of_freedom(self) -> FloatArray:
        """Satterthwaite's effective number of clusters, less 1."""
        return np.maximum(divide_or_zero(self.information**2, self.squared_information) - 1, 0)


def divide_or_zero(numerators: FloatArray | float, denominators: FloatArray | float) -> FloatArray:
    """Return the quotients, and 0 where a denominator is not positive."""
    quotients = np.zeros(np.broadcast_shapes(np.shape(numerators), np.shape(denominators)))
    return np.asarray(
        np.divide(numerators, denominators, quotients, where=np.greater(denominators, 0))
    )
