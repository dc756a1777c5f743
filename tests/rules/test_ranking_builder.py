"""The notes on majority violations that every rule's ranking carries."""

import numpy as np
from support.rules import build_profile

import pyrank as pr


def test_ranking_has_note_only_when_majority_is_violated():
    profile = build_profile("ABC", "BCA", counts=[60, 40])
    ranking = pr.rules.borda(profile)
    assert str(ranking) == "B > A > C"
    assert "60 of 100 judges prefer 'A' to 'B'" in ranking.notes[0]
    assert pr.rules.kemeny(profile).notes == ()


def test_violation_note_is_singular_when_one_judge_compared_pair():
    (note,) = pr.rules.borda(build_profile("AB", "BCDE", "CA", "DA", unranked="unseen")).notes
    assert note.startswith("Only one judge ranks both, and prefers")


def test_violation_note_covers_leading_positions_when_items_are_many():
    ranks = np.tile(np.arange(1, 301), (2, 1))
    ranks[1, :3] = 3, 1, 2
    (note,) = pr.rules.borda(pr.Profile.from_ranks(ranks, counts=[60, 40])).notes
    assert "60 of 100 judges prefer 0 to 1" in note
