"""Lists of labels, best first."""

import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    assert_read_error,
    assert_reference_ranks,
    read_text_input,
    select_item_ranks,
)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ID,Your order|1,A;B;C;|2,B;C;A;", {"order": "your order"}),
        ("judge,ranking|p,A > B > C|q,B > C > A", {}),
        ("# lunch|A > B > C||B>C>A", {}),
        ("#\u00a0lunch|#|A > B > C|B > C > A", {}),
        ("p: A > B > C|q: B > C > A", {}),
        ("A, B, C|B, C, A", {}),
        ("p,A,B,C|q,B,C,A", {"layout": "lists", "prefix": "judge"}),
        ("9:00,A,B,C|9:01,B,C,A", {"layout": "lists", "prefix": "judge"}),
        ("p: A, B, C|q: B, C, A", {"layout": "lists", "prefix": "judge"}),
        ("p: A, B, C|q: B, C, A", {"layout": "lists"}),
        ("3: A, B, C|2: B, C, A", {"layout": "lists", "prefix": "count"}),
        ("3,A,B,C,-|2,B,C,A,n/a", {"layout": "lists", "prefix": "count"}),
        ("A -> B -> C|B->C->A", {}),
        ("p: A → B → C|q: B → C → A", {}),
        ("judge,order|p,A => B => C|q,B => C => A", {}),
        ("p,A > B > C|q,B > C > A", {"prefix": "judge"}),
        ("p\tA > B > C|q\tB > C > A", {"prefix": "judge"}),
    ],
)
def test_list_file_yields_reference_ranks(text, options):
    assert_reference_ranks(read_text_input(text, **options))


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("A > B > A", {}, r"'A' \(line 1\).*more than once"),
        ("1: A > B|2: B > A", {}, "prefix="),
        ("Lunch poll|A > B|B > A", {"unranked": "last"}, "a ballot. If it is a title"),
        ("3: A, B|2: B, A", {"layout": "lists"}, "prefix="),
        ("p,A > B|q,B > A", {"unranked": "last"}, "start of 'p,A'"),
        ("A > B|B > A", {"ignore": "B"}, "ignore= does not apply"),
    ],
)
def test_list_file_raises_input_error_when_ambiguous_or_invalid(text, options, pattern):
    assert_read_error(text, options, pattern)


@pytest.mark.parametrize(
    "labels",
    [["White", "Black", "Red"], ["Team 1", "Team 2", "Team 3"], ["llama:8b", "Dune: Two", "Up"]],
)
def test_list_file_keeps_labels_that_resemble_headings_or_prefixes(labels):
    text = "{0},{1},{2}|{1},{2},{0}|{0},{2},{1}".format(*labels)
    assert set(read_text_input(text).items) == set(labels)


def test_list_file_parses_ties_and_counts():
    profile = read_text_input("3: A > B = C|2: k=5 > A", prefix="count", unranked="last")
    ranks = select_item_ranks(profile, ["A", "B", "C", "k=5"])
    assert_array_equal(ranks, [[1, 2, 2, 4], [2, 3, 3, 1]])
    assert profile.n_judges == 5


def test_items_option_adds_item_that_no_ballot_contains():
    profile = read_text_input("A > B|B > A", items=list("ABC"), unranked="unseen")
    assert profile.never_seen == ("C",)


def test_list_file_is_detected_when_most_lines_have_one_item():
    profile = read_text_input("A|B|A|A|B|A|B > A", unranked="last")
    assert_array_equal(profile.pair_counts, [[0, 4], [3, 0]])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("A > B * 5|B > A * 2", {}),
        ("A,B * 5|B,A * 2", {}),
        ("A > B > skipped * 5|B > A * 2", {"unseen": "skipped"}),
        ("A > B x5|B > A x2", {"suffix": "count"}),
        ("5 * A > B|2 * B > A", {"prefix": "count"}),
        ("n,Your order|5,A > B|2,B > A", {"count": "n"}),
        (
            "Voters,1st,2nd,3rd|5,A,B,undervote|2,B,A,skipped",
            {"count": "Voters", "unseen": ["undervote", "skipped"]},
        ),
    ],
)
def test_list_file_parses_counts_and_markers_or_stops(text, options):
    assert read_text_input(text, **options).pair_counts.tolist() == [[0, 5], [2, 0]]
    for name in options:
        assert_read_error(text, {}, f"{name}=")


def test_single_column_of_names_is_one_choice_for_each_judge():
    assert read_text_input("A|B|A", unranked="last").pair_counts.tolist() == [[0, 2], [1, 0]]
