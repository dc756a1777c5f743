"""Detection of totals, statistics and metadata."""

import pytest
from support.reading import (
    assert_read_error,
    read_text_input,
)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("item,p,q,Average|A,1,2,1.5", {"values": "scores"}, "'Average'.*ignore="),
        ("item,p,q|A,1,2|Total,1,2", {"values": "scores"}, "'Total'.*ignore="),
        ("item,p,q,Round|A,5,4,first|B,2,3,second", {"values": "scores"}, "'Round'.*ignore="),
        ("judge,item,score|p,A,9|p,Total,9", {}, "'Total'.*keep="),
        ("task,model,score|x,A,9|Average,A,9", {}, "'Average'"),
        ("item,p,q|Average,2,2|A,1,3|B,3,1", {"values": "scores"}, "'Average'"),
        ("item,p|A,1|B,3|Min,1|Max,3|Count,2", {"values": "scores"}, "'Min'.*'Max'.*'Count'"),
        ("item,Score p,Score (avg),Total score (out of 9)|A,1,1,1", {}, r"\(avg\).*out of 9"),
        ("Start No.,Skater,p,q|1,A,2,2|2,B,1,1", {"values": "ranks"}, "'Start No.'"),
        ("Skater,Heat,Judge 1,Judge 2|A,1,2,2|B,2,1,1", {"values": "ranks"}, "'Heat'"),
        ("item,p,q,Gesamt|A,5,6,11|B,4,4,8", {"values": "scores"}, "'Gesamt'"),
        ("item,Moyenne,p,q,r|A,4.7,5,6,3|B,3.3,4,4,2", {"values": "scores"}, "'Moyenne'"),
        ("item,p,q|A,5,7|B,4,4|Summe,9,11", {"values": "scores"}, "'Summe'"),
        (
            "model,Rank (Borda),Mean win rate,x|A,1,.5,3",
            {"values": "scores"},
            "'Rank .*'Mean win rate'",
        ),
        ("item,p,q|Max points,10,20|A,5,6|B,4,4", {"values": "scores"}, "'Max points'"),
        ("item,p,q,r,Gesamt|A,8,6,7,21|B,5,9,,14|C,7,7,9,23", {"values": "scores"}, "'Gesamt'"),
        ("item,p,q,r,Final|A,8,6,7,7.1|B,5,9,3,5.5|C,7,7,9,7.9", {"values": "scores"}, "'Final'"),
        ("item,p,q,Platz|A,8,6,2|B,5,7,3|C,7,9,1|D,4,5,4", {"values": "scores"}, "'Platz'"),
        ("item,Jahr,p,q,r|A,2019,8,6,7|B,2021,5,9,3", {"values": "scores"}, "'Jahr'"),
        ("winner,loser|A,B|B,BYE", {}, "'BYE'"),
    ],
)
def test_read_raises_input_error_when_label_may_be_summary(text, options, pattern):
    assert_read_error(text, options, pattern)


def test_column_is_kept_when_sum_or_mean_is_coincidental():
    assert read_text_input("judge,A,B,C|p,1,2,3|q,2,1,3", values="ranks").items == ("A", "B", "C")
    assert read_text_input("item,p,q,r|A,1,3,2|B,3,1,2", values="scores").judges == ("p", "q", "r")


def test_item_is_kept_when_label_resembles_item_metadata_heading():
    assert len(read_text_input("judge,Budget cuts,Dr No|p,1,2", values="ranks").items) == 2
