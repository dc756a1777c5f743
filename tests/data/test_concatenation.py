import numpy as np
import pytest

import pyrank as pr


@pytest.fixture
def profile():
    return pr.Profile.from_scores(
        [[1, np.nan, 3], [2, 2, np.nan]], list("abc"), ["Ana", "Bo"], higher_is_better=False
    )


def test_append_joins_triples_to_ballots_of_known_judges(profile):
    appended = profile.append([("Cy", "d", 5), ("Ana", "b", 4), ("Bo", "d", 1)])
    assert (appended.items, appended.judges) == (tuple("abcd"), ("Ana", "Bo", "Cy"))
    expected = [[1, 4, 3, np.nan], [2, 2, np.nan, 1], [np.nan, np.nan, np.nan, 5]]
    np.testing.assert_array_equal(appended.scores, expected)
    assert appended.lower_is_better.all()


def test_append_equals_reading_all_rows_when_scores_have_criteria(tmp_path):
    header = "judge,item,A,B,judge_group,item_group"
    rows = ["x,p,1,2,g,g", "y,q,COI,COI,h,h", "y,p,3,3,h,g", "x,q,5,4,g,h", "z,r,2,1,g,h"]

    def read_rows(selected_rows):
        path = tmp_path / "reviews.csv"
        path.write_text("\n".join([header, *selected_rows]))
        return pr.read(path, score={"A": 2, "B": 1}, unseen="COI", higher_is_better=True)

    appended, expected = read_rows(rows[:3]).append(read_rows(rows[3:])), read_rows(rows)
    np.testing.assert_allclose(appended.scores, expected.scores)
    np.testing.assert_array_equal(appended.own, expected.own)
    assert appended.observations.missing_counts.tolist() == [0, 1, 0]


def test_append_numbers_unnamed_ballots_consecutively():
    first = pr.Profile.from_orders([list("abc"), list("bac")])
    appended = first.append(pr.Profile.from_orders([list("cab")]))
    assert appended.ranks.tolist() == [[1, 2, 3], [2, 1, 3], [2, 3, 1]]


def test_append_adds_pairs():
    appended = pr.Comparisons.from_pairs([("a", "b")]).append([("c", "a"), ("a", "b")])
    assert appended.pair_counts.tolist() == [[0, 2, 0], [0, 0, 0], [1, 0, 0]]
    with pytest.raises(pr.InputError, match="first="):
        pr.Comparisons.from_pairs([("a", "b")], first=[True]).append([("b", "a")])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ([("Ana", "a", 2)], "'Ana' has already scored the item 'a'"),
        ([("b", "Ana", 2)], "item before the judge"),
        ([("Ana", "b", "high")], r"score of new\[0\]"),
        ([("Cy", "b", 1), ("Cy", "b", 2)], "more than once"),
        (pr.Profile.from_scores([[1, 2]], ["a", "b"], ["Cy"]), "opposite direction"),
        (pr.Profile.from_orders([["a", "b"]]), "kind"),
    ],
)
def test_append_raises_input_error_when_scores_do_not_fit(profile, new, message):
    with pytest.raises(pr.InputError, match=message):
        profile.append(new)
