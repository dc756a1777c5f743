"""Cross-check against outputs of pref_voting, which `scripts/record_pref_voting.py` records."""

import json
from pathlib import Path

import numpy as np
import pytest

import pyrank as pr

FIXTURE_PATH = Path(__file__).parents[1] / "fixtures" / "pref_voting.json"


@pytest.fixture(scope="module")
def recording():
    return json.loads(FIXTURE_PATH.read_text("utf-8"))


@pytest.fixture(scope="module")
def unweighted_cases(recording):
    cases = recording["unweighted_cases"]
    assert len(cases) == 80
    return [(pr.Profile.from_ranks(case["ranks"]), case) for case in cases]


def test_borda_scores_match_pref_voting(unweighted_cases):
    for profile, expected in unweighted_cases:
        comparisons_per_item = (len(profile.items) - 1) * profile.n_judges
        win_counts = pr.rules.borda(profile).scores * comparisons_per_item
        assert win_counts == pytest.approx(expected["borda_scores"])


def test_copeland_scores_match_pref_voting(unweighted_cases):
    for profile, expected in unweighted_cases:
        assert pr.rules.copeland(profile).scores.tolist() == expected["copeland_scores"]


def test_schulze_winners_match_pref_voting(unweighted_cases):
    for profile, expected in unweighted_cases:
        winners = np.flatnonzero(pr.rules.schulze(profile).ranks == 1)
        assert winners.tolist() == expected["schulze_winners"]


def test_kemeny_optima_match_pref_voting(unweighted_cases):
    for profile, expected in unweighted_cases:
        ranking = pr.rules.kemeny(profile)
        orders = sorted(optimum.order for optimum in ranking.all_optima())
        assert orders == expected["kemeny_orders"]
        assert ranking.value == expected["kemeny_distance"]


def test_ranked_pairs_matches_pref_voting_when_margins_are_distinct(recording):
    assert recording["weighted_cases"]
    for case in recording["weighted_cases"]:
        profile = pr.Profile.from_ranks(case["ranks"], counts=case["counts"])
        ranking = pr.rules.ranked_pairs(profile)
        assert [ranking.order] == case["ranked_pairs_orders"]
        assert len(set(ranking.ranks)) == len(profile.items)


def find_winners(method_name, profile):
    if method_name == "anti_plurality":
        ranking = pr.rules.ScoringRule([1] * (len(profile.items) - 1))(profile)
    elif method_name.endswith("_simultaneous"):
        rule = pr.rules.RULES[method_name.removesuffix("_simultaneous")]
        ranking = rule(profile, ties="simultaneous")
    else:
        ranking = pr.rules.RULES[method_name](profile)
    return np.flatnonzero(ranking.ranks == 1).tolist()


def test_single_winner_rules_match_pref_voting(recording):
    assert len(recording["single_winner_cases"]) == 160
    for case in recording["single_winner_cases"]:
        profile = pr.Profile.from_ranks(case["ranks"])
        expected = dict(zip(recording["single_winner_methods"], case["winners"], strict=True))
        assert {name: find_winners(name, profile) for name in expected} == expected
