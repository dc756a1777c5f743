"""Rules that average the judges' scores, and so do not apply to ballots of ranks."""

import numpy as np

from pyrank.arrays import FloatArray, compute_competition_ranks
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.models.utility.score_scaling import round_scores
from pyrank.profile import Profile
from pyrank.rules.ranking_builder import build_ranking, validate_profile

_Z_SCORE_DECIMALS = 10


def mean_score(profile: Profile) -> Ranking:
    """Rank by each item's mean score, over the judges who scored it.

    Under `unranked="last"`, a ballot gives its worst score to the items that it omits.

    Parameters
    ----------
    profile : Profile
        Ballots of scores, all in one direction.

    Returns
    -------
    Ranking
        Its `scores` are the means.

    Raises
    ------
    InputError
        If `profile` has no scores, or lower is better for only some judges.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_scores([[9, 8, 1], [2, 3, None]], items="ABC")
    >>> print(pr.rules.mean_score(profile))
    A = B > C
    """
    entries = _ScoreEntries(profile, "mean_score")
    if np.ptp(entries.signs) > 0:
        raise InputError(
            "mean_score requires scores in one direction, but lower is better for only some "
            "judges: use z_score",
            code="unsupported_data",
            rule="mean_score",
        )
    means = entries.compute_item_means(entries.scores)
    return _rank_descending(profile, round_scores(means), entries.signs[0] * means)


def z_score(profile: Profile) -> Ranking:
    """Rank by each item's mean z-score, after standardizing each judge's scores.

    A judge's scores are shifted and scaled to mean 0 and standard deviation 1, with higher as
    better. A judge whose scores are all equal contributes 0. Under `unranked="last"`, a ballot
    gives its worst score to the items that it omits.

    Parameters
    ----------
    profile : Profile
        Ballots of scores.

    Returns
    -------
    Ranking
        Its `scores` are the mean z-scores.

    Raises
    ------
    InputError
        If `profile` has no scores.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_scores([[90, 10], [1, 2], [3, 4]], items="AB")
    >>> print(pr.rules.z_score(profile))
    B > A
    """
    entries = _ScoreEntries(profile, "z_score")
    magnitudes = entries.compute_judge_means(abs(entries.scores))
    scores = entries.scores / np.where(magnitudes > 0, magnitudes, 1)  # Squares cannot overflow.
    deviations = scores - entries.compute_judge_means(scores)
    scales = np.sqrt(entries.compute_judge_means(deviations**2))
    is_varying = scales > 10.0**-_Z_SCORE_DECIMALS
    z_scores = np.divide(deviations, scales, out=np.zeros_like(scales), where=is_varying)
    means = entries.compute_item_means(z_scores)
    return _rank_descending(profile, means.round(_Z_SCORE_DECIMALS), means)


class _ScoreEntries:
    """A profile's scores in long form, negated where lower is better."""

    def __init__(self, profile: Profile, rule_name: str) -> None:
        validate_profile(profile)
        observations: Observations = profile.observations.combined
        if observations.lower_is_better is None:
            raise InputError(
                f"the rule {rule_name!r} requires scores, and these ballots are ranks",
                code="unsupported_data",
                rule=rule_name,
            )
        self.signs = np.where(observations.lower_is_better, -1.0, 1.0)
        ballot_indices = observations.entry_ballot_indices
        self._item_indices = observations.item_indices
        self.scores = self.signs[ballot_indices] * observations.values
        if observations.implicit_last_counts.any():
            worst_scores = np.full(observations.ballot_count, np.inf)
            np.minimum.at(worst_scores, ballot_indices, self.scores)
            is_omitted = ~profile.listed & ~np.isnan(profile.ranks)
            omitting_ballots, omitted_items = np.nonzero(
                is_omitted & np.isfinite(worst_scores)[:, None]
            )
            ballot_indices = np.append(ballot_indices, omitting_ballots)
            self._item_indices = np.append(self._item_indices, omitted_items)
            self.scores = np.append(self.scores, worst_scores[omitting_ballots])
        self._item_count = len(profile.items)
        self._judge_indices = observations.judge_indices[ballot_indices]
        self._weights = observations.counts[ballot_indices].astype(float)

    def compute_item_means(self, values: FloatArray) -> FloatArray:
        """Return each item's mean of the entries' `values`, or 0 for an item without entries."""
        return self._compute_means(values, self._item_indices, self._item_count)

    def compute_judge_means(self, values: FloatArray) -> FloatArray:
        """Return, for each entry, the mean of `values` over the entries of its judge."""
        return self._compute_means(values, self._judge_indices, 0)[self._judge_indices]

    def _compute_means(self, values: FloatArray, indices: np.ndarray, length: int) -> FloatArray:
        weights = np.bincount(indices, self._weights, length)
        return np.bincount(indices, self._weights * values, length) / np.maximum(weights, 1)


def _rank_descending(profile: Profile, keys: FloatArray, scores: FloatArray) -> Ranking:
    return build_ranking(profile, compute_competition_ranks(-keys), scores)
