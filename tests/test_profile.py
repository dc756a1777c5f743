import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import pyrank as pr
from pyrank import limits

NAN = np.nan
from_ranks = pr.Profile.from_ranks
from_orders = pr.Profile.from_orders
from_scores = pr.Profile.from_scores


def test_from_orders_and_from_ranks_are_inverse_permutations():
    assert_array_equal(from_orders([["B", "C", "A"]]).ranks, [[3, 1, 2]])
    assert_array_equal(from_ranks([[2, 3, 1]], items="ABC").ranks, [[2, 3, 1]])


def test_from_ranks_normalizes_to_competition_ranks():
    profile = from_ranks([[1, 5, 9], [1.5, 1.5, 3], [2, 1, 2]])
    assert_array_equal(profile.ranks, [[1, 2, 3], [1, 1, 3], [2, 1, 2]])


@pytest.mark.parametrize(
    ("ranks", "best", "unranked"),
    [([0, 1, 4], [1, 2, 3], [NAN, 1, 2]), ([0, 0, 1], [1, 1, 3], [NAN, NAN, 1])],
)
def test_from_ranks_requires_zero_option_when_rank_is_zero(ranks, best, unranked):
    with pytest.raises(pr.InputError, match=r'rank 0.*zero="best" or zero="unranked"'):
        from_ranks([ranks])
    assert_array_equal(from_ranks([ranks], zero="best").ranks, [best])
    assert_array_equal(from_ranks([ranks], zero="unranked", unranked="unseen").ranks, [unranked])


def test_from_orders_requires_unranked_option_when_items_are_omitted():
    with pytest.raises(pr.InputError, match=r"(?s)'C' and 'D'.*\"unseen\".*\"last\""):
        from_orders([["A", "B"]], items=list("ABCD"))
    last = from_orders([["A", "B"]], items=list("ABCD"), unranked="last")
    unseen = from_orders([["A", "B"]], items=list("ABCD"), unranked="unseen")
    assert_array_equal(last.ranks, [[1, 2, 3, 3]])
    assert_array_equal(unseen.ranks, [[1, 2, NAN, NAN]])
    assert_array_equal(last.listed, unseen.listed)
    assert last.notes == ()


def test_notes_name_unobserved_items_and_disconnected_components():
    profile = from_orders([["A", "B"], ["D", "C"], ["F", "D"]], list("FEDCBA"), unranked="unseen")
    assert profile.never_seen == ("E",)
    assert profile.linked_groups == [("A", "B"), ("C", "D", "F")]
    assert "No judge saw 'E'" in profile.notes[0]
    assert "('A' and 'B'; 'C', 'D' and 'F')" in profile.notes[1]
    assert [note.code for note in profile.notes] == ["unobserved_items", "disconnected_items"]
    assert profile.notes[0].fields == {"items": ("E",)}


def test_from_orders_requires_similar_option_when_labels_differ_in_case():
    orders = [["Alice", "Bob"], ["Bob", "Alice"], ["alice ", "Bob"]]
    with pytest.raises(pr.InputError, match="'Alice' and 'alice '"):
        from_orders(orders, unranked="unseen")
    assert from_orders(orders, similar="same").items == ("Alice", "Bob")
    assert len(from_orders(orders, similar="distinct", unranked="unseen").items) == 3


def test_from_ranks_lists_all_invalid_ballots_or_drops_them():
    arguments = {"ranks": [[1, "x"], [2, 1], [np.inf, 1], [-1, 2]], "items": "AB", "judges": "pqrs"}
    with pytest.raises(pr.InputError) as error:
        from_ranks(**arguments)
    for expected in (
        "'p', item 'B': 'x' is not",
        "'r', item 'A': infinity",
        "'s', item 'A': -1 is",
    ):
        assert expected in str(error.value)
    profile = from_ranks(
        **arguments, judge_groups=[1, 2, 3, 4], counts=[5, 6, 7, 8], drop_invalid=True
    )
    assert (profile.judges, profile.judge_groups, profile.n_judges) == (("q",), (2,), 6)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: from_orders([["A", "B", "A"]], judges=["J"]), "'J', item 'A'.*more than once"),
        (lambda: from_orders([["A", "Z"]], items=["A", "B"]), "'Z' is not one of the items"),
        (lambda: from_orders(["A > B"]), "must be a list"),
        (lambda: from_orders([{"A", "B"}]), "must be a list"),
        (lambda: from_orders([[("A", "B"), "C"]]), "tie or one item"),
        (lambda: from_orders([[[["A"]]]]), "a label must be"),
        (lambda: from_orders([]), "no ballots"),
        (lambda: from_orders([[]]), "no items"),
        (lambda: from_ranks([]), "no ballots"),
        (lambda: from_ranks([1, 2]), "judges × items"),
        (lambda: from_ranks([[1, 2], [1]]), "ballot 1 has 1"),
        (lambda: from_ranks([[1j, 2]]), "not a number"),
        (lambda: from_ranks([[NAN]], unranked="last"), "no ballot ranks any item"),
        (lambda: from_ranks([[1, 2]], unranked="first"), '"unseen" or "last"'),
        (lambda: from_ranks([[1, 2]], counts=[-1]), "judge 0: the count"),
        (lambda: from_ranks([[1, 2]], counts=[1.5]), "whole number"),
        (lambda: from_ranks([[1, 2]], counts=[1, 1]), "one number for each"),
        (lambda: from_ranks([[1, 2]], counts=[10**10]), "too many judges"),
        (lambda: from_ranks([[1, 2]], item_groups=["x"]), "2 items"),
        (lambda: from_ranks([[1, 2]], item_groups={"a": "x"}), "none of the items"),
        (lambda: from_ranks([[1, 2]], "AB", item_groups={"A": 1, "b": 2}), "spelled 'B'"),
        (lambda: from_scores([[1, 2]], lower_is_better=["z"]), "names 'z'"),
        (lambda: pr.Profile(np.ones((1, 2))), "from_ranks"),
    ],
)
def test_constructor_error_names_cause_when_input_is_invalid(build, message):
    with pytest.raises(pr.InputError, match=message) as error:
        build()
    assert error.value.code != "invalid_input"


@pytest.mark.parametrize(
    "shape", [(1, limits.MAX_OBSERVED_ITEMS + 1), (limits.MAX_BALLOTS + 1, 1), (10**6, 5000)]
)
def test_from_ranks_raises_before_copying_when_limit_is_exceeded(shape):
    with pytest.raises(pr.InputError, match="too many"):
        from_ranks(np.broadcast_to(1.0, shape))


def test_from_scores_computes_ranks_review_counts_and_means():
    profile = from_scores([[3, 9, None], [0, -2, 0], [4, 4, 4]], counts=[1, 2, 1])
    assert_array_equal(profile.ranks, [[2, 1, NAN], [1, 3, 1], [1, 1, 1]])
    assert_array_equal(profile.n_reviews, [4, 4, 3])
    assert_array_equal(profile.mean_scores, [7 / 4, 9 / 4, 4 / 3])
    assert profile.without_order == (2,)


def test_from_scores_applies_score_directions():
    assert_array_equal(from_scores([[1, 2]], higher_is_better=False).ranks, [[1, 2]])
    mixed = from_scores([[1, 2], [1, 2]], judges=["accuracy", "time"], lower_is_better="time")
    assert_array_equal(mixed.ranks, [[2, 1], [1, 2]])
    assert mixed.mean_scores is None


def test_profile_arrays_are_read_only_copies():
    scores = np.array([[1.0, 5.0]])
    profile = from_scores(scores)
    scores[0, 0] = 9
    assert profile.scores[0, 0] == 1
    for name in ("ranks", "counts", "listed", "scores", "pair_counts", "own"):
        assert not getattr(profile, name).flags.writeable


def test_from_ranks_omits_masked_cells_and_zero_count_ballots():
    masked = np.ma.array([[1, 2], [2, 1]], mask=[[0, 1], [0, 0]])
    assert_array_equal(from_ranks(masked, unranked="unseen", counts=[2, 0]).ranks, [[1, NAN]])


def test_from_ranks_uses_data_frame_labels():
    frame = pd.DataFrame({"a": [1, 2], "b": [2, 1]}, index=["p", "q"])
    assert (from_ranks(frame).items, from_ranks(frame).judges) == (("a", "b"), ("p", "q"))
    assert_array_equal(from_ranks(frame, items=["b", "a"]).ranks, [[2, 1], [1, 2]])
    assert from_ranks(pl.DataFrame({"a": [1], "b": [2]})).items == ("a", "b")


def test_from_ranks_accepts_groups_as_mapping_or_series():
    profile = from_ranks(
        [[1, 2, 3]] * 2,
        "abc",
        "pq",
        judge_groups={"p": "x"},
        item_groups=pd.Series({"c": "x", "a": NAN, "b": "y"}),
    )
    assert_array_equal(profile.own, [[False, False, True], [False] * 3])
