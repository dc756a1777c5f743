"""Reading of PrefLib's ordinal formats."""

import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    read_text_input,
)

import pyrank as pr


def read_preflib_text(body, data_type="toi", item_count=3, **options):
    text = f"# DATA TYPE: {data_type}\n# NUMBER ALTERNATIVES: {item_count}\n{body}"
    return read_text_input(text, **options)


def test_preflib_parses_ties_counts_and_names():
    names = "# ALTERNATIVE NAME 1: x: y\n# ALTERNATIVE NAME 2: z\n# ALTERNATIVE NAME 3: z\n"
    profile = read_preflib_text(names + "4: 2, {3 ,1}\n1: 3", unranked="last")
    assert profile.items == ("x: y", "z (2)", "z (3)")
    assert_array_equal(profile.ranks, [[2, 1, 2], [2, 2, 1]])
    assert_array_equal(profile.counts, [4, 1])


@pytest.mark.parametrize(
    ("body", "options", "pattern"),
    [
        ("1: 1", {"item_count": 10**9}, "too many items"),
        ("1: 1", {"item_count": "many"}, "non-negative integer"),
        ("", {}, "no ballots"),
        ("1: 1,2", {}, "unranked="),
        ("1: 1,2", {"data_type": "soc", "unranked": "last"}, r"item '3' \(line 3\): missing"),
        ("1: {1,2},3", {"data_type": "soc"}, "no ties"),
        ("1: 1,2,3", {"data_type": "wmd"}, "not rankings"),
        ("1: 1,2,1", {}, "item '1'.*more than once"),
        ("1: 1,2,4", {}, "4 is not one of the items"),
        ("-2: 1,2,3", {}, r"line 3\): the count"),
        ("1: 1,{2,3", {}, "line 3.*not a ballot"),
        ("# NUMBER VOTERS: 5\n4: 1,2,3", {}, "truncated"),
    ],
)
def test_preflib_error_names_cause(body, options, pattern):
    with pytest.raises(pr.InputError, match=pattern):
        read_preflib_text(body, **options)


def test_top_lists_match_published_completion(real_data_directory):
    top_lists = pr.read(real_data_directory / "preflib_other/00028-00000001.soi", unranked="last")
    completed = pr.read(real_data_directory / "preflib_other/00028-00000001.toc")
    assert top_lists.n_judges == 18_723
    assert_array_equal(top_lists.pair_counts, completed.pair_counts)


def test_categories_become_tied_ranks():
    profile = read_preflib_text("2: {},{1,2,3}\n1: 3,{},{1,2}\n1: {1,2},3", data_type="cat")
    assert_array_equal(profile.ranks, [[1, 1, 1], [2, 2, 1], [1, 1, 3]])
