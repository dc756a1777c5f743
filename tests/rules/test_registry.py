"""Properties that every registered rule must have."""

import functools
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.rules import build_profile, collect_optimal_ranks

import pyrank as pr

RULES = pr.rules.RULES | {
    "maximum_likelihood": functools.partial(pr.rules.maximum_likelihood, alpha=0.7, beta=0.3)
}
parametrize_rules = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
# These elect a winner, and may tie the items behind it.
FIRST_RANK_RULES = {"plurality", "plurality_with_runoff", "instant_runoff"}
TYING_RULES = FIRST_RANK_RULES | {"minimax"}


class Ballots(NamedTuple):
    ranks: np.ndarray
    counts: np.ndarray
    unranked: str
    rng: np.random.Generator


@st.composite
def generate_ballots(draw):
    """Generate weighted ballots with ties and missing ranks."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    ballot_count = draw(st.integers(1, 6))
    item_count = draw(st.integers(1, 5))
    shape = (ballot_count, item_count)
    ranks = rng.integers(1, draw(st.sampled_from([4, 1000])), shape).astype(float)
    is_missing = rng.random(shape) < draw(st.sampled_from([0, 0.35]))
    is_missing[np.arange(ballot_count), rng.integers(item_count, size=ballot_count)] = False
    ranks[is_missing] = np.nan
    counts = rng.integers(1, 4, ballot_count)
    return Ballots(ranks, counts, draw(st.sampled_from(["unseen", "last"])), rng)


@parametrize_rules
@given(generate_ballots())
def test_rule_is_anonymous_and_neutral(rule, ballots):
    ranks, counts, unranked, rng = ballots
    judge_permutation, item_permutation = map(rng.permutation, ranks.shape)
    profile = pr.Profile.from_ranks(ranks, counts=counts, unranked=unranked)
    permuted_profile = pr.Profile.from_ranks(
        ranks[np.ix_(judge_permutation, item_permutation)],
        counts=counts[judge_permutation],
        unranked=unranked,
    )
    expected = {
        tuple(np.array(optimal_ranks)[item_permutation])
        for optimal_ranks in collect_optimal_ranks(rule(profile))
    }
    assert collect_optimal_ranks(rule(permuted_profile)) == expected


@parametrize_rules
@given(generate_ballots())
def test_rule_treats_count_as_repeated_ballots(rule, ballots):
    ranks, counts, unranked, _ = ballots
    weighted_profile = pr.Profile.from_ranks(ranks, counts=counts, unranked=unranked)
    repeated_profile = pr.Profile.from_ranks(ranks.repeat(counts, axis=0), unranked=unranked)
    assert list(rule(weighted_profile).ranks) == list(rule(repeated_profile).ranks)


@pytest.mark.parametrize("name", RULES)
@given(generate_ballots())
def test_rule_satisfies_unanimity(name, ballots):
    profile = pr.Profile.from_ranks(np.nan_to_num(ballots.ranks, nan=2), counts=ballots.counts)
    ranks = RULES[name](profile).ranks
    is_unanimous = profile.pair_counts == profile.n_judges
    is_consistent = np.less_equal if name in TYING_RULES else np.less
    assert is_consistent(ranks[:, None], ranks)[is_unanimous].all()


@pytest.mark.parametrize("name", RULES)
def test_rule_ranks_unobserved_item_in_middle(name):
    ranking = RULES[name](build_profile("ABCD", "ABCD", items=list("EABCD"), unranked="unseen"))
    assert str(ranking).startswith("A > E" if name in TYING_RULES else "A > B > E > C > D")
    assert any("'E'" in note for note in ranking.notes)


@pytest.mark.parametrize("name", sorted(RULES.keys() - {"reciprocal_rank_fusion"}))
def test_rule_distinguishes_unseen_from_last(name):
    ballots = "ABC", "BC", "BC", "BC"
    assert RULES[name](build_profile(*ballots, unranked="unseen")).order == list("ABC")
    assert RULES[name](build_profile(*ballots, unranked="last")).order[0] == "B"


@parametrize_rules
@pytest.mark.parametrize("ballots", [("AB", "BA"), ("ABC", "BCA", "CAB")])
def test_rule_reports_tie_when_profile_is_symmetric(rule, ballots):
    ranking = rule(build_profile(*ballots))
    assert ranking.unique is False or set(ranking.ranks) == {1}


@parametrize_rules
def test_rule_raises_input_error_when_argument_is_not_profile(rule):
    with pytest.raises(pr.InputError, match="takes a Profile"):
        rule([[1, 2], [2, 1]])
