"""What a benchmark paper reports: mean ranks, wins, and the groups that cannot be told apart."""

from typing import NamedTuple

import numpy as np

from pyrank._core.ballots import count_pairwise_wins
from pyrank.arrays import FloatArray, IntArray, compute_centered_midranks, compute_competition_ranks
from pyrank.data.fields import TIE
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.labels import Label
from pyrank.models.utility.score_scaling import round_scores
from pyrank.summary.formatting import CONFIDENCE_THRESHOLD
from pyrank.table import Table


class _Records(NamedTuple):
    """`[item, opponent]` counts judges, such as datasets, or else comparisons."""

    wins: FloatArray
    ties: FloatArray


class Benchmark:
    """The observed ranks and wins of a result's items, with its probabilities.

    Attributes
    ----------
    mean_ranks : ndarray
        Per item: the mean over the judges, or for comparisons over the draws of the true rank. NaN
        for an item that no judge ranked.
    order : ndarray
        The item indices by mean rank.
    group_ranges : list of range
        The maximal runs of positions in `order` in which no pair is separated at 95%.
    """

    def __init__(
        self, observations: Observations, ranking: Ranking, probabilities: FloatArray
    ) -> None:
        self._ranking = ranking
        self._probabilities = probabilities
        if observations.kind == "pairs":
            self.mean_ranks = 1 + probabilities.sum(axis=0)
            self._records = _count_comparisons(observations)
        else:
            self.mean_ranks, self._records = _compare_within_judges(observations)
        self.order: IntArray = np.lexsort((ranking.indices.argsort(), self.mean_ranks.round(9)))
        self.group_ranges = _find_unseparated_ranges(probabilities[np.ix_(self.order, self.order)])

    @property
    def labels(self) -> list[Label]:
        """The items by mean rank."""
        return [self._ranking.items[index] for index in self.order]

    def build_summary_table(self, rank_intervals: IntArray) -> Table:
        """Return the table of `Result.summarize_benchmark`."""
        order = self.order
        group_numbers: list[list[str]] = [[] for _ in order]
        for number, positions in enumerate(self.group_ranges, 1):
            for position in positions:
                group_numbers[position].append(str(number))
        records = self._get_records(order[1:], np.full(len(order) - 1, order[0]))
        return Table(
            {
                "item": self.labels,
                "mean_rank": self.mean_ranks[order],
                "place": self._ranking.ranks[order],
                "rank_low": rank_intervals[order, 0],
                "rank_high": rank_intervals[order, 1],
                **{name: [None, *counts] for name, counts in records.items()},
                "tiers": [", ".join(numbers) for numbers in group_numbers],
            }
        )

    def build_win_table(self) -> Table:
        """Return the table of `Result.count_wins`."""
        items, opponents = self.order[np.array(np.triu_indices(len(self.order), 1))]
        return Table(
            {
                "item": [self._ranking.items[index] for index in items],
                "opponent": [self._ranking.items[index] for index in opponents],
                **self._get_records(items, opponents),
                "p_ahead": self._probabilities[items, opponents],
            }
        )

    def _get_records(self, items: IntArray, opponents: IntArray) -> dict[str, np.ndarray]:
        wins, ties = self._records
        counts = np.array([wins[items, opponents], ties[items, opponents], wins[opponents, items]])
        if (counts % 1 == 0).all():
            counts = counts.astype(np.int64)
        return dict(zip(("wins", "ties", "losses"), counts, strict=True))


def _count_comparisons(observations: Observations) -> _Records:
    """A soft outcome is a win for the side with the larger share."""
    item_count = len(observations.items)
    keys = observations.item_indices[0::2] * item_count + observations.item_indices[1::2]
    is_tie = observations.values[0::2] == TIE
    wins, ties = (
        np.bincount(keys, observations.weighted_counts * mask, item_count**2).reshape(
            item_count, -1
        )
        for mask in (~is_tie, is_tie)
    )
    return _Records(wins, ties + ties.T)


def _compare_within_judges(observations: Observations) -> tuple[FloatArray, _Records]:
    """Each judge counts once: their ballots, such as a dataset's folds, are averaged first."""
    values, weights = observations.rank_matrix, observations.weighted_counts
    scores, is_ascending = observations.score_matrix, observations.lower_is_better
    has_only_scores = not observations.implicit_last_counts.any()
    if scores is not None and is_ascending is not None and has_only_scores:
        values = np.where(is_ascending[:, None], scores, -scores)
    else:
        values = compute_centered_midranks(values)
    if observations.contexts:
        sums, totals = np.zeros((2, len(observations.judges), len(observations.items)))
        np.add.at(sums, observations.judge_indices, np.nan_to_num(values) * weights[:, None])
        np.add.at(totals, observations.judge_indices, ~np.isnan(values) * weights[:, None])
        values, weights = sums / np.where(totals > 0, totals, np.nan), np.ones(len(sums))
    midranks = compute_centered_midranks(round_scores(values))
    is_ranked = ~np.isnan(midranks)

    # A rank among fewer items is stretched to the range of all of them.
    item_count = len(observations.items)
    stretched = midranks * (item_count + 1) / (is_ranked.sum(axis=1, keepdims=True) + 1)
    totals = weights @ is_ranked
    mean_ranks = weights @ np.nan_to_num(stretched) / np.where(totals > 0, totals, np.nan)
    wins = count_pairwise_wins(compute_competition_ranks(midranks), weights)
    meetings = (is_ranked.T * weights) @ is_ranked
    return mean_ranks + (item_count + 1) / 2, _Records(wins, meetings - wins - wins.T)


def _find_unseparated_ranges(probabilities: FloatArray) -> list[range]:
    is_separated = np.maximum(probabilities, probabilities.T) >= CONFIDENCE_THRESHOLD
    ranges = []
    end = 0
    for start in range(len(probabilities)):
        previous_end = end
        while end < len(probabilities) and not is_separated[end, start:end].any():
            end += 1
        if end > previous_end:
            ranges.append(range(start, end))
    return ranges
