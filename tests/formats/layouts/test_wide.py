"""Wide tables."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    assert_read_error,
    assert_reference_ranks,
    read_text_input,
)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("judge,A,B,C|p,1,2,3|q,3,1,2", {"values": "ranks"}),
        ("judge,A,B,C|p,1st,2nd,3rd|q,3rd,1st,2nd", {}),
        ("judge,A,B,C|p,1,2,3|q,3,1,2", {"higher_is_better": False}),
        ("A,B,C|1,2,3|3,1,2", {"rows": "judges", "values": "ranks"}),
        ("id,A,B,C|101,1,2,3|102,3,1,2", {"rows": "judges", "values": "ranks"}),
        (",Judge 1 rank,Judge 2 rank|A,1,3|B,2,1|C,3,2", {}),
        ("model,lab,mmlu,wer|A,x,80%,9|B,y,70%,3|C,z,60%,4", {"lower_is_better": ["WER"]}),
        ("model,mmlu,wer ↓|A,.8,9|B,.7,3|C,.6,4", {}),
        ("item,p,q,Total|A,1,3,4|B,2,1,3|C,3,2,5", {"values": "ranks", "ignore": "total"}),
        ("item,p,q|A,1,3|B,2,1|C,3,2|Mean,2,2", {"values": "ranks", "ignore": "Mean"}),
        ("model,Acc [1],Acc [5]|A,9,1|B,8,3|C,7,2", {"layout": "wide", "values": "scores"}),
        ("judge,A,B,C|p,5 - Good,2 - Poor,1 - Bad|q,1 - Bad,5 - Good,2", {"values": "scores"}),
        ("model,Task completion,Task success|A,3,1|B,2,3|C,1,2", {"values": "scores"}),
        ("model,p,⬇️ Downloads|A,3,1|B,2,3|C,1,2", {"values": "scores"}),
        ("model,Top-1 (best),Top-5 (best)|A,3,1|B,2,3|C,1,2", {"values": "scores"}),
        ("model,Context,Shots,p,q|A,8k,5-shot,3,1|B,2M,0-shot,2,3|C,4k,,1,2", {"values": "scores"}),
        ("judge,Time,A,B,C|p,10:30,1,2,3|q,10:45,3,1,2", {"values": "ranks"}),
        ("model,p ▼,q|A,3,1|B,2,3|C,1,2", {"values": "scores"}),
        ("item,JudgeA,JudgeB|A,1,3|B,2,1|C,3,2", {"values": "ranks"}),
        ("Couple,1,2|A,1,3|B,2,1|C,3,2", {"values": "ranks", "rows": "items"}),
        ("judge,A,B,C|p,4 - Strong,3 - Fair,2 - Poor|q,2 - Poor,4,3", {"values": "scores"}),
        ("judge,A,B,C|p,1: good,-2: bad,-3: poor|q,-2: bad,2: best,1", {"values": "scores"}),
        ("model,mmlu,wer (lower is best)|A,.8,9|B,.7,3|C,.6,4", {}),
        ("model,mmlu ⬆️,wer ⬇️|A,.8,9|B,.7,3|C,.6,4", {}),
        ("model,mmlu,wer (lower better)|A,**80**,9 (0.3)|B,70*,3 (0.1)|C,60†,4 (0.2)", {}),
        ("model,Params,Date,mmlu,wer ↓|A,7B,1.2.2026,8,9|B,8B,2.2.2026,7,3|C,9B,3.2.2026,6,4", {}),
        (",model,mmlu,wer ↓|7,A,.8,9|2,B,.7,3|4,C,.6,4", {}),
        ("model,mmlu,Overall|A,9,1|B,8,3|C,7,2", {"values": "scores", "keep": "overall"}),
        ("model,Mean IoU,MMLU (avg)|A,9,1|B,8,3|C,7,2", {"values": "scores"}),
        ("judge,A,B,C|Max,1,2,3|Sum Li,3,1,2", {"values": "ranks"}),
        ("Wine,2025,2026|A,1,3|B,2,1|C,3,2", {"values": "ranks", "rows": "items"}),
        ("Wine,1,2|A,1,3|B,2,1|C,3,2", {"values": "ranks", "rows": "items", "header": 1}),
        ("Paper,Rank 1,Rank 2|A,1,3|B,2,1|C,3,2", {"layout": "wide"}),
    ],
)
def test_wide_table_yields_reference_ranks(text, options):
    assert_reference_ranks(read_text_input(text, **options))


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("judge,A,B|p,1,2", {}, "values="),
        ("name,A,B|p,1,2", {"values": "ranks"}, "rows="),
        ("judge,A,B|p,1,", {"values": "ranks"}, "unranked="),
        ("judge,X|p,DNF|q,1", {"values": "scores", "last": "DNF", "items": ["A"]}, "not one of"),
        ("judge,A,A|p,1,2", {"values": "ranks"}, "more than one column"),
        ("judge,A,B|p,1,2|p,2,1", {"values": "ranks"}, "rows 2 and 3"),
        ("ref,p,q|7,1,2|9,2,1", {"values": "ranks", "rows": "items"}, "item="),
        ("p,A,B|q,B,A", {"unranked": "last"}, "layout="),
        ("judgern|,item,,ran|pp", {}, "values="),
        ("item,p,q,Prize|A,95,90,1st|B,80,85,2nd", {}, "values="),
        ("model,mmlu,Time|A,7,120 ms|B,6,9 s", {"values": "scores"}, "row 2, column 'Time'"),
        ("model,mmlu,Cost ↓|A,7,$0.50|B,6,$9", {}, "row 2, column 'Cost ↓'"),
        ("item,p,Run|A,58,1:02.3|B,57,1:05.0", {"values": "scores"}, "row 2, column 'Run'"),
        ("links,rechts,Wahl|A,B,links|B,A,rechts", {}, "sides="),
    ],
)
def test_wide_table_raises_input_error_when_ambiguous_or_invalid(text, options, pattern):
    assert_read_error(text, options, pattern)


def test_marker_is_unseen_when_blank_means_last():
    profile = read_text_input(
        "judge,A,B,C|p,1,COI,", values="ranks", unseen=["COI"], unranked="last"
    )
    assert_array_equal(profile.ranks, [[1, np.nan, 2]])


def test_numeric_marker_is_matched_by_value():
    text = "judge,A,B,C|p,1.0,999.0,3.0|q,999,2,9990"
    profile = read_text_input(text, values="scores", unseen=999)
    assert_array_equal(profile.scores, [[1, np.nan, 3], [np.nan, 2, 9990]])


@pytest.mark.parametrize("values", ["ranks", "scores"])
def test_last_marker_is_behind_all_and_blank_is_unseen(values):
    text = "judge,A,B,C,D|p,DNF,1,,DSQ"
    profile = read_text_input(text, values=values, last=["DNF", "DSQ"], unranked="unseen")
    assert_array_equal(profile.ranks, [[2, 1, np.nan, 2]])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Paper,Reviewer 1,Score 1,Reviewer 2,Score 2|A,p,9,q,1|B,q,3,p,8|C,p,7,q,2", {}),
        ("Paper,Judge A,Judge B,Score A,Score B|A,p,q,9,1|B,q,p,3,8|C,p,q,7,2", {}),
        ("dataset,fold,A,B,C|d,0,9,8,7|d,1,1,3,2", {"values": "scores", "ballot": "fold"}),
        (
            "item,Round,p,q|A,1,9,1|B,1,8,3|C,1,7,2|A,2,0,9",
            {"values": "scores", "where": {"round": 1}},
        ),
        ("item,p,q|A,9,1|B,8,3|C,7,2|C,7,2", {"values": "scores", "repeats": "mean"}),
    ],
)
def test_table_yields_reference_ranks_with_seats_contexts_or_filters(text, options):
    assert_reference_ranks(read_text_input(text, **options))
