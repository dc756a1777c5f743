from collections import Counter

import numpy as np
import pytest

import pyrank as pr

ITEMS = [f"P{index}" for index in range(24)]
JUDGES = [f"R{index}" for index in range(8)]


@pytest.fixture(scope="module")
def scores():
    rng = np.random.default_rng(0)
    scores = -0.25 * np.arange(24) + rng.normal(0, 0.6, (8, 24))
    is_assigned = (np.arange(8)[:, None] - np.arange(24)) % 8 < 3
    return np.where(is_assigned, scores, np.nan)


@pytest.fixture(scope="module")
def result(scores):
    return pr.rank(pr.Profile.from_scores(scores, ITEMS, JUDGES, unranked="unseen"), rng=0)


def list_pairs(table):
    return list(zip(table["item"], table["judge"], strict=True))


def test_suggest_reviews_targets_cutoff_with_new_pairs_and_even_loads(result, scores):
    table = result.suggest_reviews(16, top=8)
    pairs = list_pairs(table)
    assert len(set(pairs)) == 16
    assert all(np.isnan(scores[JUDGES.index(judge), ITEMS.index(item)]) for item, judge in pairs)
    assert set(Counter(table["judge"]).values()) == {2}
    probabilities = result.top_probabilities(8)
    assert table["item"][0] in {ITEMS[index] for index in np.argsort(abs(probabilities - 0.5))[:2]}
    assert all(0.001 < probability < 0.999 for probability in table["p_top"])


def test_suggest_reviews_respects_conflicts_and_caps(result):
    conflicts = list_pairs(result.suggest_reviews(8, top=8))
    table = result.suggest_reviews(14, top=8, conflicts=conflicts, max_per_judge={"R0": 0})
    assert len(table) == 14
    assert not set(list_pairs(table)) & set(conflicts)
    assert "R0" not in table["judge"]
    assert len(result.suggest_reviews(100, max_per_judge=3)) == 24


def test_suggest_reviews_avoids_marked_and_in_group_items(tmp_path):
    path = tmp_path / "reviews.csv"
    rows = ["A,x,1,g,h", "A,y,2,g,k", "A,z,COI,g,k", "B,y,3,h,k", "B,z,2,h,k", "B,w,4,h,k"]
    path.write_text("\n".join(["judge,item,score,judge_group,item_group", *rows]))
    result = pr.rank(pr.read(path, unseen=["COI"], higher_is_better=True), rng=0, draws=200)
    assert list_pairs(result.suggest_reviews(5)) == [("w", "A")]


def test_suggest_reviews_requires_new_judges_when_panel_is_complete():
    result = pr.rank(pr.Profile.from_orders([list("abcd"), list("acbd")], counts=[6, 5]), rng=0)
    with pytest.raises(pr.InputError, match="judges="):
        result.suggest_reviews(2)
    assert sorted(result.suggest_reviews(2, top=2, judges=["new"])["item"]) == ["b", "c"]
    assert set(result.suggest_comparisons(1)[0]) == {"b", "c"}


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"top": 24}, "invalid_value"),
        ({"conflicts": [("R0", "P0")]}, "unknown_label"),
        ({"conflicts": ["P0"]}, "invalid_type"),
        ({"max_per_judge": {"R9": 1}}, "unknown_label"),
        ({"max_per_judge": 0}, "invalid_value"),
        ({"judges": "R0"}, "invalid_type"),
    ],
)
def test_suggest_reviews_raises_input_error_when_argument_is_invalid(result, options, code):
    with pytest.raises(pr.InputError) as error:
        result.suggest_reviews(3, **options)
    assert error.value.code == code


def test_suggest_comparisons_pairs_unsettled_items():
    pairs = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "b"), ("b", "d"), ("c", "d")]
    result = pr.rank(pr.Comparisons.from_pairs(pairs * 15), rng=0)
    assert [set(pair) for pair in result.suggest_comparisons(2, top=2)] == [{"b", "c"}] * 2
    with pytest.raises(pr.InputError, match="comparisons"):
        result.suggest_reviews(2)
