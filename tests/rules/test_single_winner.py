import numpy as np
import pytest
from support.rules import build_profile

import pyrank as pr
from pyrank.rules.custom import load_rule


def test_scoring_rule_shares_points_among_tied_and_omitted_items():
    profile = pr.Profile.from_ranks([[1, 1, 3, 4], [None, 1, None, None]], unranked="last")
    assert pr.rules.ScoringRule([6, 3, 0, -3])(profile).scores.tolist() == [4.5, 10.5, 0, -3]


def test_scoring_rule_with_linear_points_matches_borda():
    profile = pr.Profile.from_ranks(np.random.default_rng(0).integers(1, 5, (7, 6)))
    ranking = pr.rules.ScoringRule([5, 4, 3, 2, 1])(profile)
    assert ranking.scores / (5 * 7) == pytest.approx(pr.rules.borda(profile).scores)


def test_scoring_rule_is_selected_by_name():
    expected = {"scoring:2:0.5:-1": pr.rules.ScoringRule([2, 0.5, -1])}
    assert pr.rules.select(load_rule("scoring:2:0.5:-1")) == expected
    assert pr.rules.select(pr.rules.ScoringRule([2, 0.5, -1])) == expected


@pytest.mark.parametrize("name", ["scoring:", "scoring:1:x", "scoring:nan"])
def test_scoring_rule_raises_input_error_when_points_are_invalid(name):
    with pytest.raises(pr.InputError, match="points"):
        pr.rules.select(name)


def test_instant_runoff_does_not_eliminate_tied_clones_together():
    profile = build_profile(*["ABC"] * 4, *["BCA"] * 3, *["CBA"] * 3)
    assert str(pr.rules.instant_runoff(profile)) == "B = C > A"
    assert str(pr.rules.instant_runoff(profile, ties="simultaneous")) == "A > B = C"


def test_instant_runoff_drops_exhausted_ballots():
    profile = build_profile(*["A"] * 5, *["B"] * 4, *["CB"] * 2, "D", unranked="last")
    assert str(pr.rules.instant_runoff(profile)) == "B > A > C > D"


def test_instant_runoff_adds_note_when_tie_breaks_are_too_many():
    ranks = np.where(np.eye(400), 1, np.nan)[:30]
    ranking = pr.rules.instant_runoff(pr.Profile.from_ranks(ranks, unranked="last"))
    assert ranking.notes[0].code == "simultaneous_elimination"
    assert (ranking.ranks[:30] == 1).all()
