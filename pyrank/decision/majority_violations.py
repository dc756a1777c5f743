"""Finds and describes the pairs that a ranking orders against their pairwise win counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.decision.ranking import Ranking
from pyrank.summary.note import Note

MAX_CHECKED_POSITIONS = 200
"""The default limit. Counting all pairs of a longer order costs more than most rules do."""


@dataclass(frozen=True)
class MajorityViolations:
    """The number of violated majorities, and the one with the largest margin."""

    pair_count: int
    winner_index: int
    loser_index: int
    win_count: float
    loss_count: float


def find_majority_violations(wins: FloatArray, ranks: IntArray) -> MajorityViolations | None:
    """Find the pairs whose majority winner has the worse rank. `wins[a, b]` counts a over b."""
    margins = np.where(ranks[:, None] < ranks, wins.T - wins, 0)
    pair_count = int(np.count_nonzero(margins > 0))
    if pair_count == 0:
        return None
    loser_index, winner_index = divmod(int(margins.argmax()), len(ranks))
    return MajorityViolations(
        pair_count=pair_count,
        winner_index=winner_index,
        loser_index=loser_index,
        win_count=float(wins[winner_index, loser_index]),
        loss_count=float(wins[loser_index, winner_index]),
    )


def describe_majority_violations(
    ranking: Ranking,
    count_wins: Callable[[IntArray], FloatArray],
    count_votes: Callable[[int, int], int] | None = None,
    max_positions: int = MAX_CHECKED_POSITIONS,
    unit: str = "judge",
) -> tuple[Note, ...]:
    """Return a note on the majorities that `ranking` violates, or no note if there are none.

    Parameters
    ----------
    ranking : Ranking
    count_wins : callable
        Maps item indices to the square matrix of win counts among those items.
    count_votes : callable, optional
        Maps two item indices to the number of votes that rank both. Without it, the note
        reports head-to-head results.
    max_positions : int
        Only this many leading positions of the order are checked.
    unit : str
        What one vote is: `"judge"`, or `"ballot"` if a judge has several.
    """
    indices = ranking.indices[:max_positions]
    violations = find_majority_violations(count_wins(indices), ranking.ranks[indices])
    if violations is None:
        return ()
    winner_index = int(indices[violations.winner_index])
    loser_index = int(indices[violations.loser_index])
    winner = ranking.items[winner_index]
    loser = ranking.items[loser_index]

    if count_votes is None:
        text = (
            f"{winner!r} leads {loser!r} by {violations.win_count:,.0f} to "
            f"{violations.loss_count:,.0f} head to head, yet all the results together put "
            f"{loser!r} ahead."
        )
        violated = "leads that the order reverses"
    else:
        vote_count = count_votes(winner_index, loser_index)
        text = f"{violations.win_count:,.0f} of {vote_count:,} {unit}s prefer"
        if vote_count == 1:
            text = f"Only one {unit} ranks both, and prefers"
        text += f" {winner!r} to {loser!r}"
        if tie_count := round(vote_count - violations.win_count - violations.loss_count):
            text += f" (against {violations.loss_count:,.0f}, with {tie_count:,} tied)"
        text += f", yet this order puts {loser!r} ahead."
        violated = "leads that it reverses"  # With ties, a lead need not be a majority.

    if violations.pair_count > 1:
        scope = f" in its first {len(indices)} places" if len(indices) < len(ranking.items) else ""
        text += f" That is the widest of {violations.pair_count:,} {violated}{scope}."
    note = Note(
        text,
        code="majority_violations",
        winner=winner,
        loser=loser,
        win_count=violations.win_count,
        loss_count=violations.loss_count,
        pair_count=violations.pair_count,
    )
    return (note,)
