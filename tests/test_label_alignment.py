"""Labeled input is aligned by label, never silently by position."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyrank as pr

RANKS = pd.DataFrame([[1, 2, 3], [3, 1, 2]], index=["u", "v"], columns=list("abc"))
WINS = pd.DataFrame([[0, 9, 9], [1, 0, 9], [1, 1, 0]], index=list("abc"), columns=list("abc"))
PROFILE = pr.Profile.from_ranks(RANKS)


@pytest.mark.parametrize("container_type", [dict, pd.Series])
def test_counts_groups_and_true_ranks_align_by_label(container_type):
    assert pr.Profile.from_ranks(
        RANKS, counts=container_type({"v": 9, "u": 1})
    ).counts.tolist() == [1, 9]
    groups = container_type({"y": "Y", "x": "X"})
    comparisons = pr.Comparisons.from_pairs(
        [(0, 1), (1, 0)], judges=["x", "y"], judge_groups=groups
    )
    assert comparisons.judge_groups == ("X", "Y")
    likelihood = pr.VoteModel(1).log_likelihood
    assert likelihood(PROFILE, container_type({"c": 3, "a": 1, "b": 2})) == likelihood(
        PROFILE, [1, 2, 3]
    )


@pytest.mark.parametrize("judges", [[1, 2, 1, 2], [0, 1, 0, 1], [4, 3, 2, 1], list("xyxy")])
@pytest.mark.parametrize("index", [range(4), [1, 2, 3, 4], [3, 0, 2, 1]])
def test_columns_of_one_frame_align_by_position(judges, index):
    columns = {"A": [1, 2, 1, 1], "B": [2, 1, 2, 2], "n": [5, 6, 7, 8], "prompt": list("ppqq")}
    frame = pd.DataFrame(
        columns | {"judge": judges, "lab": [f"lab {judge}" for judge in judges]}, index
    )
    ranks = frame[["A", "B"]] if len(set(judges)) < 4 else frame[["A", "B"]].to_numpy()
    profile = pr.Profile.from_ranks(ranks, judges=frame.judge, counts=frame.n, ballots=frame.prompt)
    assert (profile.ranks[:, 0].tolist(), profile.counts.tolist()) == (columns["A"], columns["n"])
    comparisons = pr.Comparisons.from_pairs(
        frame[["A", "B"]].to_numpy(), judges=frame.judge, judge_groups=frame.lab
    )
    assert comparisons.judge_groups == tuple(f"lab {judge}" for judge in comparisons.judges)


def test_linear_ordering_matches_integer_rows_to_text_columns():
    frame = pd.DataFrame(WINS.to_numpy(), index=[1, 2, 3], columns=list("123")).iloc[::-1]
    assert pr.linear_ordering(frame).order == list("123")


@pytest.mark.parametrize(
    "flags", [[False, False, True], np.array([False, False, True]), {2: True, 0: False}, [2]]
)
def test_lower_is_better_accepts_flags_or_labels(flags):
    profile = pr.Profile.from_scores(np.eye(3), lower_is_better=flags)
    assert profile.lower_is_better.tolist() == [False, False, True]


def test_from_orders_aligns_mapping_by_judge():
    profile = pr.Profile.from_orders({"x": ["a", "b"], "y": ["b", "a"]}, judges=["y", "x"])
    assert profile.ranks.tolist() == [[2, 1], [1, 2]]


@pytest.mark.parametrize("items", [None, list("cab")])
@pytest.mark.parametrize("frame", [WINS, WINS.iloc[::-1], WINS.iloc[[1, 0, 2], ::-1]])
def test_linear_ordering_aligns_frame_by_label(frame, items):
    optimum = pr.linear_ordering(frame, items=items)
    assert (optimum.order, optimum.value) == (list("abc"), 3)


def test_from_draws_keeps_item_named_draw():
    draws = pl.LazyFrame({"home": [3, 3], "draw": [2, 2], "away": [1, 1]})
    posterior = pr.Posterior.from_draws(draws, items=["away", "draw", "home"])
    assert posterior.mean_ranks().tolist() == [3, 2, 1]


def test_similar_groups_merge_according_to_similar_option():
    def compute_in_group(judge_groups, **options):
        return pr.Profile.from_ranks(
            RANKS, None, None, None, judge_groups, list("XYZ"), **options
        ).own

    assert (
        compute_in_group(["X ", "Y"]).sum()
        == compute_in_group(["x", "Y"], similar="same").sum()
        == 2
    )
    assert compute_in_group(["x", "Y"], similar="distinct").sum() == 1
    with pytest.raises(pr.InputError, match="'x' and 'X'"):
        compute_in_group(["x", "Y"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pr.Profile.from_ranks(RANKS, items=list("cbA")), "no 'A'"),
        (lambda: pr.Posterior.from_draws(RANKS, items=list("cbA")), "no 'A'"),
        (lambda: pr.linear_ordering(WINS, items=list("cbA")), "no 'A'"),
        (lambda: pr.Profile.from_scores(np.eye(3), lower_is_better=[True]), "1 flags, for 3"),
        (lambda: pr.generalized_variance([WINS[["a", "b"]], WINS[["a", "c"]]]), "'b' and 'c'"),
        (lambda: pr.Posterior.from_draws(RANKS[["a", "a"]]), "data frame"),
        (lambda: pr.Profile.from_ranks([[1, 2]], items=2), "list of labels"),
        (lambda: pr.Profile.from_ranks([[1, 2]], items=[[1], [2]]), "a label must be"),
        (lambda: pr.Profile.from_ranks(RANKS, counts=pd.Series({"v": 9, "U": 1})), "no 'u'"),
        (lambda: pr.linear_ordering(pd.crosstab([1, 2, 3], [2, 3, 4])), "column for '1' and '4'"),
        (lambda: PROFILE.select([7]), "2 rows"),
        (lambda: pr.compare(PROFILE, posterior=PROFILE), "must be a Posterior"),
        (lambda: pr.Tournament.from_profile(RANKS), "must be a Profile"),
        (lambda: pr.Tournament.from_posterior(PROFILE), "must be a Posterior"),
        (lambda: pr.load(None), "path"),
    ],
)
def test_mismatched_argument_raises_input_error(call, message):
    with pytest.raises(pr.InputError, match=message):
        call()
