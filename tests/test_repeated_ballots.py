"""Profiles in which a judge casts one ballot in each of several contexts."""

import io

import numpy as np
import pytest

import pyrank as pr

LONG_CSV = """judge,judge_group,prompt,model,score
a,x,p1,s,2
a,x,p1,t,1
a,x,p2,s,1
a,x,p2,t,3
b,y,p1,s,5
b,y,p1,t,4
"""


def read_csv(text=LONG_CSV, **options):
    return pr.read(io.StringIO(text), **options)


def test_read_returns_one_row_per_judge_and_context():
    profile = read_csv(ballot="prompt")
    assert (profile.judges, profile.ballots) == (("a", "a", "b"), ("p1", "p2", "p1"))
    assert profile.judge_groups == ("x", "x", "y")
    assert profile.ranks.tolist() == [[1, 2], [2, 1], [1, 2]]
    assert profile.by_judge[0] == ("a", "b")
    assert "3 ballots from 2 judges" in profile.origin


def test_write_and_read_preserve_contexts(tmp_path):
    profile = read_csv(ballot="prompt")
    pr.write(profile, tmp_path / "votes.csv")
    reloaded = pr.read(tmp_path / "votes.csv")
    assert (reloaded.judges, reloaded.ballots) == (profile.judges, profile.ballots)
    np.testing.assert_array_equal(reloaded.ranks, profile.ranks)


def test_select_preserves_row_labels():
    selected = read_csv(ballot="prompt").select(np.array([False, True, True]))
    assert (selected.judges, selected.ballots, selected.judge_groups) == (
        ("a", "b"),
        ("p2", "p1"),
        ("x", "y"),
    )
    assert selected.scores.tolist() == [[1, 3], [5, 4]]


def build_two_ballots(**labels):
    return pr.Profile.from_ranks([[1, 2], [2, 1]], **labels)


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda: read_csv(LONG_CSV.replace("prompt", "Frage")), "more than once"),
        (lambda: read_csv(LONG_CSV + "b,y,p1,t,0", ballot="prompt"), "'b', item 't', ballot 'p1'"),
        (lambda: read_csv(LONG_CSV + "b,y,,t,0", ballot="prompt"), "row 8.*not named"),
        (lambda: read_csv(LONG_CSV.replace("x,p2", "z,p2"), ballot="prompt"), "groups 'x' and 'z'"),
        (lambda: read_csv("A > B", ballot="prompt"), "no column 'prompt'"),
        (lambda: build_two_ballots(ballots=[1, 2]), "needs judges="),
        (lambda: build_two_ballots(judges="aa", ballots=[1]), "all 2 rows"),
        (lambda: build_two_ballots(judges="aa", ballots=[1, 1]), "more than once"),
    ],
)
def test_invalid_contexts_raise_input_error(call, pattern):
    with pytest.raises(pr.InputError, match=pattern):
        call()
