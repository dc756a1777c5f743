"""Compares the ballots' rank displacement from the true order with that of their replicates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyrank.arrays import BoolArray, FloatArray
from pyrank.judges.subsampling import BallotSubsample

# With many judges any model is rejected, so a misfit must be large as well as significant.
_MIN_MISFIT_RATIO = 1.2
_MIN_MISFIT_Z_SCORE = 2.75
_FAMILYWISE_ERROR_RATE = 0.01


class PredictiveCheck(NamedTuple):
    """A statistic of the observed ballots, and of ballots simulated from the fit.

    Attributes
    ----------
    observed : float
        Its posterior mean for the observed ballots.
    expected : float
        Its mean for the simulated ballots.
    p_value : float
        The fraction of draws in which the simulated value is larger. A tie counts as half.
    misfit : bool
        Whether the difference is both significant and large.
    """

    observed: float
    expected: float
    p_value: float
    misfit: bool


@dataclass(frozen=True)
class DisplacementChecks:
    """Checks of the mean absolute rank displacement.

    Attributes
    ----------
    panel : dict of str to PredictiveCheck
        For all items (`overall`), for the `top` and the `bottom` third of the true order, and for
        the standard deviation among the voters (`spread`).
    voters : list of PredictiveCheck
        For each voter of the subsample. `misfit` is adjusted for multiple comparisons.
    """

    panel: dict[str, PredictiveCheck]
    voters: list[PredictiveCheck]


def check_displacements(subsample: BallotSubsample) -> DisplacementChecks:
    """Run the displacement checks on `subsample`."""
    if len(subsample.ballot_indices) == 0:
        return DisplacementChecks(panel={}, voters=[])
    # In every array below, axis 0 is (observed, replicated) and axis 1 is the draws.
    displacements = np.stack(subsample.compute_displacements())
    ballot_sizes = (subsample.rank_matrix > 0).sum(axis=1)
    means_by_third = displacements.sum(axis=2) / (ballot_sizes.sum() / 3)
    voter_indices = subsample.voter_indices
    voter_indicators = voter_indices[:, None] == np.arange(voter_indices.max() + 1)
    voter_totals = displacements.sum(axis=3) @ voter_indicators
    z_scores = _standardize(voter_totals)
    panel = {
        "overall": _compare_draws(*means_by_third.mean(axis=2)),
        "top": _compare_draws(*means_by_third[..., 0]),
        "bottom": _compare_draws(*means_by_third[..., -1]),
        "spread": _compare_draws(*z_scores.std(axis=2)),
    }
    spread = panel["spread"]
    if subsample.fit.summary.has_heavy_tails and spread.observed < spread.expected:
        panel["spread"] = spread._replace(misfit=False)
    voter_means = voter_totals / (ballot_sizes @ voter_indicators)
    voters = [
        _compare_draws(*voter_means[..., index])._replace(misfit=bool(is_outlier))
        for index, is_outlier in enumerate(_find_outliers(voter_totals, z_scores))
    ]
    return DisplacementChecks(panel, voters)


def _compare_draws(observed: FloatArray, replicated: FloatArray) -> PredictiveCheck:
    low, high = sorted([observed.mean(), replicated.mean()])
    is_large = high > _MIN_MISFIT_RATIO * low
    is_significant = high - low > _MIN_MISFIT_Z_SCORE * np.std(observed - replicated)
    return PredictiveCheck(
        observed=float(observed.mean()),
        expected=float(replicated.mean()),
        p_value=float(np.mean(np.sign(replicated - observed) + 1) / 2),
        misfit=bool(is_large and is_significant),
    )


def _standardize(voter_totals: FloatArray) -> FloatArray:
    """Return z-scores. The observed mean is pooled with the replicates, to treat both equally."""
    observed, replicated = voter_totals
    pooled = np.vstack([observed.mean(axis=0), replicated])
    return np.asarray((voter_totals - pooled.mean(axis=0)) / np.sqrt(pooled.var(axis=0) + 1))


def _find_outliers(voter_totals: FloatArray, z_scores: FloatArray) -> BoolArray:
    """Compare each voter with each replicate's maximum (Westfall and Young's max-T test)."""
    observed_means, replicated_means = voter_totals.mean(axis=1)
    observed_scores, replicated_scores = z_scores
    p_values = (replicated_scores.max(axis=1, keepdims=True) >= observed_scores).mean(axis=0)
    is_large = observed_means > _MIN_MISFIT_RATIO * replicated_means
    return np.asarray((p_values < _FAMILYWISE_ERROR_RATE) & is_large)
