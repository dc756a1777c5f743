"""Long tables."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    assert_read_error,
    assert_reference_ranks,
    read_text_input,
)

import pyrank as pr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("judge,item,rank|p,A,1|p,B,2|p,C,3|q,B,1|q,C,2|q,A,3", {}),
        ("Paper ID,Reviewer,Rating|A,p,9|B,p,5|C,p,1|A,q,0|B,q,7|C,q,6", {}),
        ("judge,item,score,rank|p,A,1,1|p,B,2,2|p,C,3,3|q,A,9,3|q,B,1,1|q,C,2,2", {}),
        (
            "who,what,time|p,A,1|p,B,2|p,C,3|q,A,3|q,B,1|q,C,2",
            {"judge": "who", "item": "what", "score": "time", "lower_is_better": "time"},
        ),
        ("judge,item,rank|p,A,1|p,B,2|p,C,3|judge,item,rank|q,B,1|q,C,2|q,A,3", {}),
        ("Judge,Place,Score|p,A,3|p,B,2|p,C,1|q,A,1|q,B,3|q,C,2", {"item": "Place"}),
        ("judge,item,score|p,A,3|p,B,2|p,C,1|p,Total,6|q,A,1|q,B,3|q,C,2", {"ignore": "total"}),
    ],
)
def test_long_table_yields_reference_ranks(text, options):
    assert_reference_ranks(read_text_input(text, **options))


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("judge,item,rank|p,A,best|p,B,1", {}, r"'best' is not a number \(row 2, column 'rank'"),
        ("judge,item,rank|p,A,inf|p,B,1", {}, "row 2, column 'rank'"),
        ("judge,item,rank|p,A,1e999|p,B,1", {}, r"row 2\): infinity"),
        ("judge,item,rank|p,A,1|p,B,2|p,A,3", {}, "'p', item 'A' .* rows 2 and 4"),
        ("judge,item,rank|p,A,1|,B,2", {}, "row 3.* has no judge"),
        ("judge,item,rank|p,A,1|p,B,", {}, "does not rank 'B'"),
        ("judge,item,rank|p,Al,1|q,al,1", {"unranked": "last"}, "'Al' and 'al'"),
        ("judge,item,rank,count|p,A,1,-2", {}, r"row 2\): the count"),
        ("judge,item,x|p,A,1", {}, "score=.*rank="),
        ("judge,item,rank|p,A,1", {"score": "mark"}, "no column 'mark'"),
        ("judge,item,rank,rank|p,A,1,2", {}, "rank="),
        ("judge,item,rank|p,A,1", {"rank": "rank", "higher_is_better": True}, "does not apply"),
        ("judge,item,score,w|p,A,1,1e999", {"weight": "w", "repeats": "mean"}, "row 2.*weight"),
        ("judge,item,a,b|p,A,1,", {"score": ["a", "b"]}, "column 'b'.*blank"),
        ("judge,judge_group,item,rank|p,x,A,1|p,y,B,2", {}, "row 3.*'p' has 'y', but 'x' in row 2"),
        ("judge,judge_group,item,item_group,rank|p,USA,A,usa,1", {}, "'USA' and 'usa'"),
        ("judge,item,score|p,A,1,5|p,B,1,7", {}, "row 2.* a number is past the last heading"),
        ("task,model,score,count|x,A,9,500|x,B,8,500", {}, "ignore=.*count="),
    ],
)
def test_long_table_raises_input_error_when_ambiguous_or_invalid(text, options, pattern):
    assert_read_error(text, options, pattern)


def test_long_table_computes_weighted_mean_of_score_columns():
    text = "reviewer,paper,merit,plan|p,A,8: accept,2|p,B,5: weak,8|p,C,COI,|q,A,3,3|q,B,6 (good),6"
    profile = read_text_input(text, score={"merit": 2, "plan": 1}, unseen="coi")
    assert_array_equal(profile.scores, [[6, 6, np.nan], [3, 6, np.nan]])
    assert_array_equal(profile.ranks, [[1, 1, np.nan], [2, 1, np.nan]])
    assert "weighted 2:1" in profile.origin


def test_weighted_mean_preserves_ties_despite_rounding_error():
    text = "judge,item,a,b,c|p,A,.1,.2,.7|p,B,.7,.2,.1|p,C,.3,.3,.4"
    assert_array_equal(read_text_input(text, score=list("abc")).ranks, [[1, 1, 1]])


def test_group_is_missing_when_cell_is_dash():
    text = "judge,judge_group,item,item_group,rank|p,-,A,-,1|p,-,B,x,2"
    assert not read_text_input(text).own.any()


def test_judge_group_applies_to_all_ballots_when_given_on_one():
    text = "judge,ballot,judge_group,item,rank|p,1,x,A,1|p,1,,B,2|p,2,,A,2|p,2,,B,1"
    assert read_text_input(text).judge_groups == ("x", "x")


def test_group_columns_are_found_when_label_headings_end_in_id():
    text = "Reviewer ID,Paper ID,Score,Reviewer group,Paper group|p,A,1,x,x|p,B,2,x,y"
    assert_array_equal(read_text_input(text).own, [[True, False]])


def test_long_table_matches_pandas_pivot_on_real_events(real_data_directory):
    paths = [
        *real_data_directory.glob("olympics2002/*.csv"),
        *real_data_directory.glob("isu_modern/*.csv"),
    ]
    for path in paths:
        profile = pr.read(path)
        frame = pd.read_csv(path)
        expected = frame.pivot(index="judge", columns="item", values="rank")
        assert_array_equal(profile.ranks, expected.loc[list(profile.judges), list(profile.items)])
        assert profile.own.sum() == (frame.judge_country == frame.item_country).sum()


def test_long_table_keeps_each_score_column_as_criterion():
    text = "judge,item,merit,cost|p,B,8,2|p,A,5,7"
    profile = read_text_input(text, score={"merit": 2, "cost": 1}, lower_is_better="cost")
    observations = profile.observations
    assert observations.criteria == ("merit", "cost")
    assert_array_equal(observations.criterion_weights, [2, 1])
    assert_array_equal(observations.criterion_lower_is_better, [False, True])
    assert_array_equal(observations.criterion_indices, [0, 1, 0, 1])
    assert_array_equal(observations.values, [8, 2, 5, 7])


def test_long_table_memory_is_proportional_to_row_count():
    label_count = 10_000
    rows = [
        f"j{judge},i{(judge + offset) % label_count},{offset}"
        for judge in range(label_count)
        for offset in range(4)
    ]
    text = "|".join(["judge,item,score", *rows])
    read_text_input("judge,item,score|p,A,1")  # Exclude the lazy imports from the measurement.
    tracemalloc.start()
    try:
        profile = read_text_input(text)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(profile.observations.values) == len(rows)
    assert "99,960,000 blanks taken as unseen" in profile.origin
    assert peak_bytes < 30 * 2**20  # A judges × items mask alone would take 95 MiB.


def test_error_fields_locate_cell_when_ballot_is_blank():
    with pytest.raises(pr.InputError) as raised:
        read_text_input("judge,ballot,item,rank|p,1,A,1|p,,B,2")
    assert raised.value.code == "invalid_value"
    assert raised.value.fields == {"source": "the input", "row": 3, "column": "ballot", "value": ""}


@pytest.mark.parametrize(
    ("repeats", "expected"), [("sum", 9), ("mean", 4.5), ("first", 2), ("last", 7)]
)
def test_repeats_option_combines_marks(repeats, expected):
    text = "judge,item,score|p,A,|p,A,2|p,B,5|p,A,7"
    assert read_text_input(text, repeats=repeats).scores.tolist() == [[expected, 5]]


def test_covariates_follow_their_entries():
    text = "judge,item,score,length|p,B,1,10|q,A,2,20|p,A,3,30"
    observations = read_text_input(text, covariates="length").observations
    assert (observations.values * 10).tolist() == observations.covariates.ravel().tolist()


def test_blank_means_last_only_in_points_system():
    points = [25, 18, 15, 12, 10]
    rows = [f"j{judge},i{judge + rank},{points[rank]}" for judge in range(4) for rank in range(5)]
    text = "|".join(["judge,item,points", *rows])
    assert read_text_input(text).ranks[0].tolist() == [1, 2, 3, 4, 5, 6, 6, 6]
    assert np.isnan(read_text_input(text.replace(",25", ",24", 2)).ranks[0, 5:]).all()


def test_category_raises_question_when_ranks_restart():
    text = "judge,Sorte,item,rank|p,x,A,1|p,x,B,2|p,y,C,1|p,y,D,2"
    assert_read_error(text, {}, 'ballot="Sorte"')
    assert read_text_input(text, ballot="Sorte", unranked="unseen").pair_counts.sum() == 2
