"""`Comparisons`: construction, reading, and the output of `rank` and the command."""

import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support.cli import invoke_cli

import pyrank as pr

ARENA_PATH = str(Path(__file__).parents[1] / "examples" / "simulated_arena.csv")
LEAGUE = {("a", "b"): 8, ("b", "a"): 2, ("b", "c"): 7, ("c", "b"): 3, ("a", "c"): 9, ("c", "a"): 1}
EXPECTED_OUTCOMES = {("x", "y", False): 2, ("z", "x", False): 1, ("y", "z", True): 1}
from_pairs = pr.Comparisons.from_pairs


def read_text_input(text, **options):
    return pr.read(io.StringIO(text.replace("/", "\n")), **options)


def count_outcomes(comparisons):
    outcome_counts = Counter()
    columns = comparisons.winners, comparisons.losers, comparisons.drawn, comparisons.counts
    for winner, loser, is_tie, count in zip(*columns, strict=True):
        sides = [comparisons.items[winner], comparisons.items[loser]]
        outcome_counts[(*(sorted(sides) if is_tie else sides), is_tie)] += count
    return outcome_counts


def test_from_pairs_is_invariant_to_input_container():
    rows = [("x", "y"), ("z", "x"), ("z", "y")]
    for comparisons in (
        from_pairs([("x", "y"), ["x", "y"], ("z", "x"), {"y", "z"}]),
        from_pairs(rows, counts=[2, 1, 1], draws=[False, False, True]),
        from_pairs(
            np.array(rows), list("zyx"), counts=np.array([2, 1, 1]), draws=np.arange(3) == 2
        ),
        from_pairs({("x", "y"): 2, ("z", "x"): 1, frozenset("yz"): 1, ("y", "x"): 0}),
    ):
        assert count_outcomes(comparisons) == EXPECTED_OUTCOMES
        assert comparisons.n_comparisons == 4
        assert dict(zip(comparisons.items, comparisons.n_played, strict=True))["z"] == 2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("winner,loser,draw/x,y,/x,y,no/z,x,0/z,y,TRUE", {}),
        ("Loser;Winner;Count;Tie/y;x;2;0/x;z;1;0/y;z;1;1", {}),
        ("model_a,model_b,winner/x,y,model_a/y,x,model_b/x,z,model_b/y,z,tie (bothbad)", {}),
        ("left,right,winner/x,y,left/y,x,right/x,z,right/y,z,tie", {}),
        ("home,away,winner/x,y,x/y,x,X/x,z,z/y,z,draw", {}),
        ("p,q,r/x,y,p/y,x,q/x,z,q/y,z,tie", {"sides": ["p", "q"], "winner": "r"}),
        (
            "w,l,k,d/x,y,2,/z,x,1,/y,z,1,y",
            {"winner": "w", "loser": "l", "count": "k", "draw": "d"},
        ),
        ("winner,loser,tie,note/x,y,,x > y/x,y,,1 > 0/z,x,,z > x/y,z,1,", {}),
        ("winner,loser,draw/x,y,/x,y,/z,x,/z,y,1/z,z,/,x,/x,z,maybe", {"drop_invalid": True}),
    ],
)
def test_read_parses_each_pairwise_layout(text, options):
    assert count_outcomes(read_text_input(text, **options)) == EXPECTED_OUTCOMES


def test_read_keeps_display_positions_only_when_sides_are_given():
    observations = read_text_input("left,right,winner/x,y,left/x,y,right/y,x,tie").observations
    assert observations.item_indices.tolist() == [0, 1, 1, 0, 1, 0]
    assert observations.values.tolist() == [1, 0, 1, 0, 0.5, 0.5]
    assert observations.display_positions.tolist() == [0, 1, 1, 0, 0, 1]
    assert read_text_input("winner,loser/x,y").observations.display_positions is None


def test_constructors_store_sides_weights_soft_outcomes_and_covariates():
    columns = {"left": list("xxyx"), "right": list("yyxx"), "winner": [1, 0.25, 0.5, 1]}
    columns |= {"w": [0.9, 2, 1, 1], "length": [3, -4, 5, 6]}
    for comparisons in (
        pr.Comparisons.from_frame(columns, weight="w", covariates=["length"]),
        from_pairs(
            [("x", "y"), ("y", "x"), ("y", "x"), ("x", "x")],
            first=[True, False, True, True],
            outcomes=[1, 0.75, 0.5, 1],
            weights=columns["w"],
            covariates={"length": columns["length"]},
        ),
    ):
        assert comparisons.winners.tolist() == [0, 1, 1]
        assert comparisons.first.tolist() == [True, False, True]
        assert comparisons.drawn.tolist() == [False, False, True]
        assert comparisons.observations.values.tolist() == [1, 0, 0.75, 0.25, 0.5, 0.5]
        assert comparisons.observations.covariates.ravel().tolist() == [3, 0, 0, -4, 5, 0]
        assert comparisons.pair_counts.tolist() == [[0, 0.9 + 0.5], [1.5, 0]]
        assert comparisons.pairings.totals.win_counts == pytest.approx([0.9 + 0.5 + 0.5])
        assert [note.code for note in comparisons.notes] == ["self_comparisons"]


def test_read_interprets_whole_winner_column_as_items_or_as_sides():
    by_item = read_text_input("model_a,model_b,winner/B,C,B/C,A,A/A,C,C")
    by_side = read_text_input("model_a,model_b,winner/B,C,B/C,D,A/D,C,B")
    assert count_outcomes(by_item).keys() == {
        ("B", "C", False),
        ("A", "C", False),
        ("C", "A", False),
    }
    assert count_outcomes(by_side) == {("C", "B", False): 1, ("C", "D", False): 2}


@pytest.mark.parametrize("library", ["builtins.dict", "pandas.DataFrame", "polars.DataFrame"])
def test_from_frame_ignores_list_columns(library):
    module, name = library.split(".")
    frame = getattr(pytest.importorskip(module), name)(
        {
            "model_a": list("xyxy"),
            "model_b": list("yxzz"),
            "winner": ["model_a", "model_b", "model_b", "tie"],
            "question_id": [7, 7, 8, 9],
            "conversation": [["hello", "hi"]] * 4,
        }
    )
    comparisons = pr.Comparisons.from_frame(frame)
    assert count_outcomes(comparisons) == EXPECTED_OUTCOMES
    assert comparisons.ballots == (7, 8, 9)


def test_groups_are_read_from_columns_mappings_or_sequences():
    table = "judge,winner,loser/j,x,y/k,x,y/k,y,x"
    columns = "judge,judge_group,winner,winner_group,loser,loser_group/j,g,x,g,y,/k,h,x,g,y,"
    for comparisons in (
        read_text_input(table, groups={"j": "g", "k": "h", "x": "g"}),
        read_text_input(columns),
        from_pairs([("x", "y")] * 2, None, ["j", "k"], None, ["g", "h"], ["g", None]),
    ):
        assert (comparisons.judge_groups, comparisons.item_groups) == (("g", "h"), ("g", None))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: from_pairs([]), "no comparisons"),
        (lambda: from_pairs(["ab"]), "pair 0 must be"),
        (lambda: from_pairs([("a", "b"), ("a", "b", "c")]), "pair 1 must be"),
        (lambda: from_pairs([("a", "a")]), "same item on both sides"),
        (lambda: from_pairs([("a", "b")], weights=[-1]), "pair 0: the weight"),
        (lambda: from_pairs([("a", "b")], outcomes=[1.2]), "pair 0: the outcome"),
        (lambda: from_pairs([("a", "b")], covariates={"x": [None]}), "pair 0: the covariate 'x'"),
        (lambda: from_pairs([{"a", "b"}], first=[True]), "ordered pairs"),
        (lambda: from_pairs([("a", None)]), "pair 0: a name is missing"),
        (lambda: from_pairs([("a", "b")], items=["a", "c"]), "'b' is not one of the items"),
        (lambda: from_pairs([("Al", "b"), ("al", "b")]), "spelled almost alike"),
        (lambda: from_pairs([("a", "b")], counts=[-1]), "whole number"),
        (lambda: from_pairs([("a", "b")], counts=[0]), "every count is 0"),
        (lambda: from_pairs([("a", "b")], counts=[1e30]), "too many comparisons"),
        (lambda: from_pairs([("a", "b")], judges=["j", "k"]), "judges= has 2"),
        (lambda: from_pairs([("a", "b")], draws=[2]), "True or False"),
        (lambda: from_pairs([("a", "b")], judge_groups={"j": 1}), "needs judges="),
        (
            lambda: from_pairs([("a", "b")] * 2, judges=[0, 0], judge_groups=[1, 2]),
            "groups 1 and 2",
        ),
        (lambda: read_text_input("winner,loser"), "no rows"),
        (lambda: read_text_input("winner,loser,count/a,b,1/a,b,many"), "row 3: the count"),
        (
            lambda: read_text_input("model_a,model_b,winner/x,y,model_a/x,y,"),
            "row 3: the result is ''",
        ),
        (lambda: read_text_input("winner,loser/a,b", unranked="last"), "unranked= does not apply"),
        (lambda: read_text_input("won,lost/a,b", winner="won"), "loser="),
        (lambda: pr.Profile.from_frame({"winner": ["a"], "loser": ["b"]}), "Comparisons"),
        (
            lambda: pr.fit(from_pairs(LEAGUE), alpha=1),
            "alpha is a parameter of the Mallows",
        ),
        (lambda: pr.rank(from_pairs(LEAGUE), beta=0), "beta is a parameter of the Mallows"),
        (lambda: pr.rules.borda(from_pairs(LEAGUE)), "Profile"),
    ],
)
def test_error_names_cause_when_input_is_invalid(build, message):
    with pytest.raises(pr.InputError, match=message):
        build()


def test_rank_is_invariant_to_threads_row_order_and_item_order():
    header, *rows = Path(ARENA_PATH).read_text().split()
    original = pr.rank(pr.read(ARENA_PATH), rng=1, draws=50, n_jobs=1)
    reordered = read_text_input("/".join([header, *rows[::-1]]), items=original.items[::-1])
    reordered = pr.rank(reordered, rng=1, draws=50, n_jobs=3)
    assert np.array_equal(original.resampled.rank_draws, reordered.resampled.rank_draws[..., ::-1])
    assert np.array_equal(original.posterior.rank_draws, reordered.posterior.rank_draws[..., ::-1])
    assert original.findings()["bias"] == reordered.findings()["bias"]


def test_rank_treats_counts_as_repeated_rows():
    counted, repeated = (
        pr.rank(from_pairs(pairs), rng=0, draws=50)
        for pairs in (LEAGUE, Counter(LEAGUE).elements())
    )
    assert counted.table().rows == repeated.table().rows


def test_rank_ties_items_when_results_form_symmetric_cycle():
    result = pr.rank(from_pairs([("a", "b"), ("b", "c"), ("c", "a")] * 5), rng=0)
    assert result.ranking.ranks.tolist() == [1, 1, 1]
    assert result.intervals().tolist() == [[1, 3]] * 3


def test_rank_separates_equal_wins_when_opponents_differ():
    win_counts = {("a", "top"): 1, ("b", "low"): 1, ("top", "low"): 20}
    assert len(set(pr.rank(from_pairs(win_counts), rng=0).ranking.ranks)) == 4


def test_rank_notes_unobserved_items_and_disconnected_components():
    result = pr.rank(from_pairs([("a", "b"), ("c", "d")] * 9, items=list("abcde")), rng=0)
    notes = " ".join(result.notes)
    assert "'e' never played" in notes
    assert "2 groups that never met ('a' and 'b'; 'c' and 'd')" in notes
    assert result.posterior.pairwise()[0, 2] == pytest.approx(0.5, abs=0.05)


def test_rank_notes_majority_violation():
    win_counts = {("b", "a"): 2, ("a", "b"): 1, ("a", "c"): 30, ("c", "b"): 30}
    assert "'b' leads 'a' by 2 to 1" in " ".join(pr.rank(from_pairs(win_counts), rng=0).notes)


def test_rank_omits_bias_when_there_is_one_judge():
    groups = {"judge_groups": {"j": "g"}, "item_groups": {"a": "g"}}
    result = pr.rank(from_pairs(LEAGUE, judges=["j"] * 6, **groups), rng=0, draws=100)
    assert "bias" not in result.findings()
    assert "Bias cannot be measured: favor cannot be told" in " ".join(result.notes)


def test_optimal_order_supports_every_loss():
    posterior = pr.fit(from_pairs(LEAGUE), rng=0)
    for loss in (pr.Loss(1, 1), pr.Loss(0.5, 0), pr.Loss.top(1), pr.Loss.all_or_nothing()):
        assert posterior.optimal_order(loss).order[0] == "a"
    path_posterior = pr.fit(from_pairs([(item, 30) for item in range(30)]), rng=0, draws=100)
    assert path_posterior.optimal_order(pr.Loss.all_or_nothing()).optimal is False


def test_rank_command_fits_and_saves_arena_log(tmp_path):
    archive_path = tmp_path / "fit.npz"
    invocation = invoke_cli("rank", ARENA_PATH, "--json", "--save", str(archive_path))
    output, loaded = json.loads(invocation.stdout), pr.load(archive_path)
    assert "240 comparisons, 16 draws, 8 items, 3 judges, 80 ballots" in invocation.stderr
    assert output["converged"]
    assert output["params"]["gamma"]["p_positive"] > 0.99
    assert loaded.optimal_order().order == output["order"]
    assert count_outcomes(loaded.profile) == count_outcomes(pr.read(ARENA_PATH))
    assert loaded.optimal_order(pr.Loss.all_or_nothing()).order[0].endswith("large")


def test_cli_shows_utilities_and_rejects_ballot_only_options():
    assert "Merit" in invoke_cli("rank", ARENA_PATH, "--draws", "50").stdout
    for arguments in (["rank", ARENA_PATH, "--beta", "0"], ["compare", ARENA_PATH]):
        invocation = invoke_cli(*arguments)
        assert invocation.exit_code == 2
        assert "head-to-head" in invocation.stderr.splitlines()[-1]
