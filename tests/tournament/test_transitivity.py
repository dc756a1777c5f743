"""Weak and strong stochastic transitivity, against their definitions."""

import itertools

import numpy as np
import pytest
from support.tournaments import sample_tournament

import pyrank as pr


def find_reference_triads(probabilities):
    """Return the sets of (i, j, k) that violate weak and strong transitivity."""
    weak_violations = set()
    strong_violations = set()
    for triad in itertools.permutations(range(len(probabilities)), 3):
        first, second, third = triad
        premises = probabilities[first, second], probabilities[second, third]
        if min(premises) < 0.5:
            continue
        if probabilities[first, third] < 0.5:
            weak_violations.add(triad)
        if probabilities[first, third] < max(premises):
            strong_violations.add(triad)
    return weak_violations, strong_violations


@pytest.mark.parametrize("slope", [0, 0.4])
@pytest.mark.parametrize("even_fraction", [0, 0.15, 0.5])
@pytest.mark.parametrize("item_count", range(3, 7))
def test_intransitive_triads_match_definition(item_count, even_fraction, slope):
    tournament = sample_tournament(item_count, item_count, even_fraction, slope)
    weak_violations, strong_violations = find_reference_triads(tournament.probabilities)
    assert tournament.is_weakly_transitive() == (not weak_violations)
    assert tournament.is_strongly_transitive() == (not strong_violations)
    for expected, strong in [(weak_violations, False), (strong_violations, True)]:
        triads = list(tournament.intransitive_triads(strong))
        assert set(triads) <= expected
        expected_item_sets = set(map(frozenset, expected))
        assert sorted(map(sorted, triads)) == sorted(map(sorted, expected_item_sets))


def test_transitivity_matches_definition_when_items_form_tiers():
    rng = np.random.default_rng(0)
    observed_outcomes = set()
    for _ in range(400):
        tiers = rng.integers(3, size=4)
        magnitudes = np.triu(rng.choice([1, 1, 2], (4, 4)), 1)
        margins = np.sign(tiers[:, None] - tiers) * (magnitudes + magnitudes.T) / 4
        margins[0, 1] *= rng.choice([1, 0, -1])
        margins[1, 0] = -margins[0, 1]
        tournament = pr.Tournament(0.5 + margins / 2)
        weak_violations, strong_violations = find_reference_triads(tournament.probabilities)
        outcome = tournament.is_weakly_transitive(), tournament.is_strongly_transitive()
        assert outcome == (not weak_violations, not strong_violations)
        observed_outcomes.add(outcome)
    assert len(observed_outcomes) == 3
