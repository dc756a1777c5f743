"""Wording that contradicts the direction of a scale."""

import pytest
from support.reading import (
    assert_read_error,
    read_text_input,
)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("Rank [A],Rank [B]|2 - Best,1 - Worst", {}, "The highest: higher_is_better=True"),
        ("judge,item,score|p,A,1 - Best|p,B,5 - Worst", {}, "says '1 - Best'"),
        ("judge,item,score|p,A,1 - Exceptional|p,B,7 - Fair", {}, "higher_is_better=False"),
        ("judge,item,score|p,A,1 - sehr gut|p,B,4 - ausreichend", {}, "higher_is_better=False"),
        ("task,model,logLoss|t,A,.1|t,B,.4", {"score": "logLoss"}, "lower_is_better="),
        ("task,model,score|WER,A,5|Acc,A,90", {}, r'lower_is_better=\["WER"'),
        ("model,acc,val_rmse|A,9,5|B,8,7", {"values": "scores"}, "lower_is_better=.*val_rmse"),
        ("task,model,score,aufsteigend|t,A,5,nein|u,A,3,ja", {}, r'lower_is_better=\["t"'),
        ("judge,item,rating|p,A,1st|p,B,2nd", {}, "says '1st'"),
        ("judge,A,B|p,1 (best),2", {"values": "scores"}, "higher_is_better="),
        ("judge,item,Rank (2 = best)|p,A,1|p,B,2", {"rank": "Rank (2 = best)"}, "highest"),
    ],
)
def test_read_raises_input_error_when_wording_contradicts_direction(text, options, pattern):
    assert_read_error(text, options, pattern)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("higher_is_better", "F T"), ("Lower is better", "yes no"), ("direction", "min max")],
)
def test_direction_column_sets_direction_of_each_benchmark(heading, cells):
    text = "task,model,score,{}|t,A,5,{}|u,A,3,{}".format(heading, *cells.split())
    assert read_text_input(text).lower_is_better.tolist() == [True, False]
