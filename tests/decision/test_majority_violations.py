import numpy as np

import pyrank as pr
from pyrank.decision.majority_violations import (
    MajorityViolations,
    describe_majority_violations,
    find_majority_violations,
)
from pyrank.decision.ranking import Ranking

WINS = np.array([[0, 2, 1], [3, 0, 5], [4, 0, 0]], float)


def count_wins(indices):
    return WINS[np.ix_(indices, indices)]


def test_find_majority_violations_returns_count_and_largest_margin():
    assert find_majority_violations(WINS, np.array([1, 2, 3])) == MajorityViolations(
        pair_count=2, winner_index=2, loser_index=0, win_count=4, loss_count=1
    )


def test_find_majority_violations_ignores_tied_items():
    assert find_majority_violations(WINS, np.array([1, 1, 1])) is None


def test_describe_majority_violations_checks_only_leading_positions():
    ranking = Ranking(tuple("abc"), np.array([1, 2, 3]))
    (note,) = describe_majority_violations(ranking, count_wins, lambda *_: 5, max_positions=2)
    assert note == "3 of 5 judges prefer 'b' to 'a', yet this order puts 'a' ahead."
    assert (note.code, note.fields["pair_count"]) == ("majority_violations", 1)


def test_note_counts_ballots_and_ties_when_judges_have_several_ballots():
    profile = pr.Profile.from_ranks(
        [[2, 1], [2, 1], [1, 2], [1, 1], [1, 1], [1, 1]],
        items="ab",
        judges=list("xxxyyy"),
        ballots=[1, 2, 3] * 2,
    )
    [note] = profile.describe_majority_violations(np.array([1, 2]))
    assert note.startswith("2 of 6 ballots prefer 'b' to 'a' (against 1, with 3 tied)")
