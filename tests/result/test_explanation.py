import numpy as np
import pytest
from scipy.stats import rankdata

import pyrank as pr
from pyrank.summary.noun import parse_noun

JUDGES = [f"R{number}" for number in range(1, 13)]
OFFSETS = np.array([-2.0, -2.0, 2.0, 2.0, *[0.0] * 8])


@pytest.fixture(scope="module")
def scores():
    """Each of 60 items has 4 scores. R1 and R2 are harsh, R3 and R4 lenient, and R5 is noisy."""
    rng = np.random.default_rng(0)
    noises = np.where(np.arange(12) == 4, 2.0, 0.4)[:, None]
    scores = 10 + OFFSETS[:, None] + rng.normal(size=60) + noises * rng.normal(size=(12, 60))
    is_assigned = rng.random(scores.shape).argsort(axis=0) < 4
    return np.where(is_assigned, scores.round(1), np.nan)


@pytest.fixture(scope="module", params=[1, -1], ids=["higher_is_better", "lower_is_better"])
def sign(request):
    return request.param


@pytest.fixture(scope="module")
def result(scores, sign):
    profile = pr.Profile.from_scores(sign * scores, judges=JUDGES, higher_is_better=sign > 0)
    return pr.rank(profile, rng=0, draws=300)


def test_explain_lists_scores_and_rank_by_mean(result, scores, sign):
    expected_ranks = rankdata(-np.nanmean(scores, axis=0).round(9), method="min")
    for item in result.explain().items:
        column = sign * scores[:, item.item]
        pairs = zip(JUDGES, column, strict=True)
        assert list(item.scores) == [pair for pair in pairs if not np.isnan(pair[1])]
        assert item.place_by_mean == expected_ranks[item.item]
        assert abs(item.adjusted_score - sign * 10) < 4


def test_explain_attributes_large_moves_to_planted_offsets(result, scores):
    mean_offsets = OFFSETS @ ~np.isnan(scores) / 4
    items = result.explain(judge_noun="reviewers").items
    moved_items = [item for item in items if abs(mean_offsets[item.item]) == 1 and item.reason]
    assert len(moved_items) >= 4
    for item in moved_items:
        is_raised = mean_offsets[item.item] < 0
        assert (item.place < item.place_by_mean) == is_raised
        assert item.reason.code == "moved_by_leniency"
        assert "of its 4 reviewers tend to score" in item.reason
        assert ("points worse" if is_raised else "points better") in item.reason
    assert not any(item.reason for item in items if item.place == item.place_by_mean)


def test_explain_recovers_traits_of_judges(result):
    judges = result.explain().judges
    assert [judge.judge for judge in judges] == JUDGES
    assert [judge.leniency.mean for judge in judges] == pytest.approx(OFFSETS, abs=0.6)
    assert [judge.judge for judge in judges if "harsh" in judge.traits][:2] == ["R1", "R2"]
    assert [judge.judge for judge in judges if "noisy" in judge.traits] == ["R5"]
    assert all("lenient" in judge.traits for judge in judges[2:4])


def test_explain_names_outlier_and_rarely_calls_equal_judges_harsh_when_panel_is_complete():
    rng = np.random.default_rng(0)
    scores = (0.2 * np.arange(40) + rng.normal(0, 0.5, (20, 40))).round(1)
    scores[3, 30] = -20
    explanation = pr.rank(pr.Profile.from_scores(scores + 30), rng=0, draws=300).explain()
    [item] = [item for item in explanation.items if item.item == 30]
    assert item.reason.startswith("Its score of 10 is 26 points worse")
    assert sum(bool({"harsh", "lenient"} & set(judge.traits)) for judge in explanation.judges) <= 4


@pytest.mark.parametrize(
    "data",
    [pr.Profile.from_orders([list("abcde")]), pr.Comparisons.from_pairs([("a", "b"), ("b", "c")])],
)
def test_findings_omit_agreement_rate_when_it_is_only_the_prior(data):
    assert pr.rank(data, rng=0, draws=100).findings()["agreement"].code == "unidentified_noise"


@pytest.mark.parametrize(
    "forms", ["entry/entries", "juror/jurors", "coach/coaches", "essay/essays", "dive/dives"]
)
def test_parse_noun_derives_either_form_from_other(forms):
    singular, plural = forms.split("/")
    assert {parse_noun("noun", text) for text in (singular, plural, forms)} == {(singular, plural)}
