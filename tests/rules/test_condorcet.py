"""Schulze's rule and ranked pairs. `test_pref_voting.py` cross-checks them and Copeland's rule."""

import numpy as np
import pytest
from support.rules import build_profile

import pyrank as pr


def test_schulze_and_ranked_pairs_differ_on_known_profile():
    ballots = "ACBED", "ADECB", "BEDAC", "CABED", "CAEBD", "CBADE", "DCEBA", "EBADC"
    profile = build_profile(*ballots, counts=[5, 5, 8, 3, 7, 2, 7, 8])
    assert str(pr.rules.schulze(profile)) == "E > A > C > B > D"
    assert str(pr.rules.ranked_pairs(profile)) == "A > C > E > B > D"


@pytest.mark.parametrize("rule", [pr.rules.ranked_pairs, pr.rules.schulze])
def test_rule_follows_acyclic_majorities_when_bitset_spans_several_words(rule):
    rng = np.random.default_rng(3)
    majority_ranks = rng.permutation(150) + 1
    minority_ranks = rng.permutation(150) + 1
    profile = pr.Profile.from_ranks([majority_ranks, minority_ranks], counts=[2, 1])
    assert list(rule(profile).ranks) == list(majority_ranks)
