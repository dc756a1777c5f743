"""The `origin` line, which describes how a file was parsed."""

from support.reading import (
    read_text_input,
)


def test_origin_names_dropped_ballots():
    profile = read_text_input("judge,A,B|p,1,2|q,x,1|r,2,1", values="ranks", drop_invalid=True)
    assert profile.judges == ("p", "r")
    assert "dropped with the ballots of 'q'" in profile.origin


def test_origin_names_columns_and_counts():
    assert (
        "judges from 'p' and 'q'" in read_text_input("item,p,q|A,1,2|B,2,1", values="ranks").origin
    )
    assert "7 judges by the counts of 1 ballot" in read_text_input("judge,A,count|p,1st,7").origin
