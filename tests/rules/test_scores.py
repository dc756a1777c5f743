import numpy as np
import pytest
from scipy import stats

import pyrank as pr


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    values = rng.normal(5, 1, (12, 9)) + rng.normal(0, 1, (12, 1))
    values[rng.random(values.shape) < 0.3] = np.nan
    return values


def test_mean_score_matches_weighted_mean(scores):
    counts = np.arange(1, 13)
    expected = np.nanmean(scores.repeat(counts, axis=0), axis=0)
    for sign in (1, -1):
        profile = pr.Profile.from_scores(scores, counts=counts, higher_is_better=sign == 1)
        ranking = pr.rules.mean_score(profile)
        assert ranking.scores == pytest.approx(expected)
        assert ranking.ranks.tolist() == stats.rankdata(-sign * expected).tolist()


def test_z_score_matches_scipy_for_any_units_and_directions(scores):
    expected = np.nanmean(stats.zscore(scores, axis=1, nan_policy="omit"), axis=0)
    scores[0] *= -1e200
    scores[1] = 1000 + scores[1] / 100
    ranking = pr.rules.z_score(pr.Profile.from_scores(scores, lower_is_better=[0]))
    assert ranking.scores == pytest.approx(expected)
    assert ranking.ranks.tolist() == stats.rankdata(-expected).tolist()


@pytest.mark.parametrize("rule", pr.rules.SCORE_RULES.values())
def test_score_rule_ignores_rounding_error(rule):
    profile = pr.Profile.from_scores([[0.1 + 0.2, 0.3], [0.7, 0.7]])
    assert rule(profile).ranks.tolist() == [1, 1]


@pytest.mark.parametrize("rule", pr.rules.SCORE_RULES.values())
def test_score_rule_distinguishes_unseen_from_last(rule):
    scores = [[9, 8, 1], [None, 8, 1], [None, 8, 1]]
    assert rule(pr.Profile.from_scores(scores, items="ABC")).order[-1] == "C"
    assert rule(pr.Profile.from_scores(scores, items="ABC", unranked="last")).order[0] == "B"


@pytest.mark.parametrize("rule", pr.rules.SCORE_RULES.values())
def test_score_rule_raises_input_error_when_ballots_are_ranks(rule):
    with pytest.raises(pr.InputError, match="requires scores"):
        rule(pr.Profile.from_ranks([[1, 2]]))


def test_compare_includes_score_rules_only_where_they_apply(scores):
    def list_score_rules(profile):
        return [name for name in pr.compare(profile, fit=False)["rule"] if "score" in name]

    scores = scores.round()
    assert list_score_rules(pr.Profile.from_ranks([[1, 2]])) == []
    assert list_score_rules(pr.Profile.from_scores(scores)) == ["mean_score", "z_score"]
    scores[0] *= 1000
    assert list_score_rules(pr.Profile.from_scores(scores)) == ["z_score"]
