"""Form exports."""

import pytest
from support.reading import (
    assert_read_error,
    assert_reference_ranks,
    read_text_input,
)

import pyrank as pr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            "Timestamp,Rank these [A],Rank these [B],Rank these [C],Notes|9:00,1,2,3,hi|9:00,3,1,2",
            {},
        ),
        ("Q [A],Q [B],Q [C]|First choice,2nd choice,3rd choice|3rd choice,1st choice,2nd", {}),
        (
            "Timestamp,Q [1st choice],Q [2nd choice],Q [3rd choice],Notes|9,A,B,C,|9,B,C,A,ok",
            {},
        ),
        ("ID,Email,Rank these|1,x,A;B;C;|2,x,B;C;A;", {}),
        ("Id,Q1_1,Q1_2,Q1_3|ID,Rank them - A,Rank them - B,Rank them - C|r,1,2,3|s,3,1,2", {}),
        ("Choice 2,Choice 1,Choice 3|B,A,C|C,B,A", {}),
        ("Rank [A],Rank [B],Rank [C],Age [x],Age [y]|1,2,3,4,5|3,1,2,4,5", {"question": "rank"}),
        ("Time,Team,Q [1st],Q [2nd],Q [3rd],Why|9:00,x,A,B,C,A > all|9:01,y,B,C,A,B > all", {}),
        ("Your first choice (required),Second choice*,3rd choice:|A,B,C|B,C,A", {}),
        ("1st,2nd,3rd,4th|A,B,C,N/A|B,C,A,-", {}),
        (
            ",".join(f"Rate (lower is better) [{x}]" for x in "ABC") + "|1,2,3|3,1,2",
            {},
        ),
        ("Rate [A],Rate [B],Rate [C]|1 (best),2,3|3,1 (best),2", {"higher_is_better": False}),
        ("1st choice,2nd choice,3rd choice,First choice (reason)|A,B,C,nice|B,C,A,", {}),
        ("Q [A],Q [B],Q [C]|1st,2nd,|,1st,2nd", {"unranked": "last"}),
    ],
)
def test_form_yields_reference_ranks(text, options):
    assert_reference_ranks(read_text_input(text, **options))


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("Rate [A],Rate [B],Rank [A],Rank [B]|1,2,1,2", {}, "question="),
        ("Food [A],Food [B]|1,2", {}, "values="),
        ("Rank [1],Rank [2]|2,1", {}, "values=.items"),
        ("Q [1st],Q [2nd]|A,A", {}, "'A'.*more than once"),
        ("model,Acc [a],Acc [b]|A,9,1|B,8,3", {"values": "scores"}, "layout="),
        ("Do you like this place? [A],Do you like this place? [B]|9,2", {}, "values="),
        ("Vote in order to win [A],Vote in order to win [B]|5,2", {}, "values="),
        ("What order for these points? [A],What order for these points? [B]|1,2", {}, "values="),
        ("Happy with your order? [A],Happy with your order? [B]|5,2", {}, "values="),
        ("Like these top-ranked films? [A],Like these top-ranked films? [B]|9,2", {}, "values="),
        ("Mark your preference [A],Mark your preference [B]|1,2", {}, "values="),
        ("Top pick,2nd choice,3rd choice|A,B,C", {}, "not the ranks 1 to 2"),
        ("First,Last,1st choice,2nd choice|Ann,Lee,A,B", {}, "not the ranks 1 to 3"),
        ("First,Second,Last|A,B,C|B,A,C", {}, "'Last' .* a choice too"),
        ("1st,2nd,Reserve|A,B,C|C,A,B", {"unranked": "last"}, "'Reserve' .* a choice too"),
        ("Paper,Rank 1,Rank 2|A,1,2|B,2,1", {}, "layout="),
    ],
)
def test_form_raises_input_error_when_ambiguous_or_invalid(text, options, pattern):
    assert_read_error(text, options, pattern)


def test_form_keeps_item_that_no_respondent_ranked():
    profile = read_text_input("Q [A],Q [B],Q [C]|1st,2nd,", unranked="last")
    assert profile.ranks.tolist() == [[1, 2, 3]]


def read_answer_ranks(question, cells, **options):
    text = f'"{question} [A]","{question} [B]"|{cells}'
    return read_text_input(text, **options).ranks[0].tolist()


@pytest.mark.parametrize(
    "question",
    [
        "Rank these from 1 to 3 (best to worst)",
        "Rank your top 3 (best first)",
        "Rank the films of 2024 (best first)",
        "Rank these from 1 to 3 (most important first)",
        "Rank these (1 = best, 3 = worst)",
        "Rank from 1 (most liked) to 3 (least liked)",
        "Put these in order of preference",
        "Rank each from 1-3 (best-worst)",
        "Please put these film stars into order",
    ],
)
def test_answers_are_ranks_when_question_asks_for_order(question):
    assert read_answer_ranks(question, "1,2") == [1, 2]
    assert read_answer_ranks(question, "1st,2nd") == [1, 2]


@pytest.mark.parametrize(
    "question",
    [
        "Rate from 1 to 5 (worst to best)",
        "Rate 1-5 (lowest to highest)",
        "Rate these from 1 to 5 (least to most useful)",
        "Rate these (1 = poor, 5 = excellent)",
        "Rate 1-5 (poor - excellent)",
    ],
)
def test_answers_are_scores_when_question_asks_for_rating(question):
    assert read_answer_ranks(question, "1,2") == [2, 1]
    assert read_answer_ranks(question, "1,2", values="scores") == [2, 1]


@pytest.mark.parametrize(
    "question",
    [
        "Rank these (3 = best)",
        "Rank each from 1 (low) to 5 (high)",
        "Rate these (1 = sehr gut)",
        "Rank these from lowest (1) to highest (3)",
        "Rank these from worst to best",
        "Rate these (1 = excellent, 5 = poor)",
        "Rate these, 1 being the best",
    ],
)
def test_form_requires_explicit_direction_when_question_reverses_scale(question):
    with pytest.raises(pr.InputError, match="higher_is_better="):
        read_answer_ranks(question, "1,2")
    assert read_answer_ranks(question, "1,2", higher_is_better=True) == [2, 1]
    assert read_answer_ranks(question, "1,2", values="ranks") == [1, 2]
