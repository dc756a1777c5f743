"""Tables of pairwise comparisons."""

import pytest
from support.reading import (
    assert_read_error,
    read_text_input,
)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("N,winner,loser|1,A,B|2,B,A|3,A,B", {}, "'N' .*count=.*ignore="),
    ],
)
def test_pairwise_table_raises_input_error_when_ambiguous_or_invalid(text, options, pattern):
    assert_read_error(text, options, pattern)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("winner,loser,result|A,B,win|B,C,Draw", {}),
        ("model_1,model_2,winner|B,A,model_2|B,C,tie", {}),
        ("home,away,FTR|B,A,A|B,C,D", {"winner": "FTR"}),
        ("winner,loser,draw|A,B,no|C,BYE,no|winner,loser,draw|B,C,yes", {"ignore": "bye"}),
    ],
)
def test_pairwise_table_parses_win_and_tie(text, options):
    comparisons = read_text_input(text, **options)
    assert comparisons.items == ("A", "B", "C")
    assert comparisons.drawn.tolist() == [False, True]
    assert comparisons.pair_counts[0, 1] == 1


def test_display_positions_record_side_of_each_item():
    observations = read_text_input("left,right,winner|A,B,left|A,C,right|C,B,tie").observations
    labels = [observations.items[index] for index in observations.item_indices]
    assert labels == ["A", "B", "C", "A", "C", "B"]
    assert observations.display_positions.tolist() == [0, 1, 1, 0, 0, 1]


def test_display_positions_are_none_when_table_has_winner_and_loser():
    assert read_text_input("winner,loser|A,B").observations.display_positions is None


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Date,HomeTeam,AwayTeam,FTR,HTR|1/8,X,Y,H,D|2/8,Y,Z,D,D|3/8,X,Z,A,H", {}),
        ("away,home,result|Y,X,H|Z,Y,D|Z,X,A", {}),
        ("home,away,home_goals,away_goals|X,Y,2,1|Y,Z,0,0|X,Z,9,10", {}),
        (
            "p,q,s,t|X,Y,70,71|Y,Z,72,72|X,Z,74,69",
            {"sides": ["p", "q"], "side_scores": ["s", "t"], "higher_is_better": False},
        ),
        ("White,Black,Result|X,Y,1-0|Y,Z,1/2-1/2|X,Z,0-1", {}),
        (
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie|X,Y,1,0,0|Y,Z,0,0,1|X,Z,0,1,0",
            {},
        ),
        ("model_a,model_b,winner|X,Y,1|Y,Z,0.5|X,Z,0", {}),
        ("model_a,model_b,verdict|X,Y,[[A>>B]]|Y,Z,A=B|X,Z,B>A", {}),
        ("team1,team2,result|X,Y,1|Y,Z,X|X,Z,2", {}),
        ("left,right,winner|X,Y,0|Y,Z,2|X,Z,1", {"verdicts": {0: "first", 1: "second", 2: "tie"}}),
    ],
)
def test_pairwise_table_parses_each_coding(text, options):
    comparisons = read_text_input(text, **options)
    assert comparisons.pair_counts.tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    assert comparisons.drawn.tolist() == [False, True, False]
    assert comparisons.first.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("team,X,Y|X,-,2|Y,300,-", {}),
        ("Verein,Y,X|X,2,|Y,,300", {"layout": "matrix"}),
        ("player1,player2,wins1,wins2|X,Y,2,300", {}),
        ("winner,loser,wins,losses|Y,X,300,2", {}),
        ("winner,loser,Stimmen|X,Y,2|Y,X,300", {"count": "Stimmen"}),
        ("winner,loser,weight|X,Y,1.5|X,Y,0.5|Y,X,300", {"weight": "weight"}),
    ],
)
def test_pairwise_table_parses_win_counts_or_stops(text, options):
    assert read_text_input(text, **options).pair_counts.tolist() == [[0, 2], [300, 0]]
    for name in options:
        assert_read_error(text, {}, f"{name}=")


def test_unknown_context_heading_raises_question():
    rows = [f"j{judge},{prompt},X,Y" for judge in range(3) for prompt in range(4)]
    assert_read_error("|".join(["judge,Frage,winner,loser", *rows]), {}, 'ballot="Frage"')
