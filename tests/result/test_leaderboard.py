"""Effects, ratings, the judges of comparisons, and the tables of a benchmark."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import expit, logit, ndtr
from scipy.stats import rankdata
from support.cli import invoke_cli

import pyrank as pr


def test_ratings_match_odds_of_ten_to_one():
    result = pr.rank(pr.Comparisons.from_pairs({("a", "b"): 10_000, ("b", "a"): 1000}), rng=0)
    assert result.compute_ratings()["rating"] == pytest.approx([1200, 800], abs=1)
    first, second = result.compute_ratings(anchor={"b": 1500})
    assert (second["rating"], second["rating_low"], second["rating_high"]) == (1500, 1500, 1500)
    assert first["rating"] == pytest.approx(1900, abs=1)
    assert first["rating_sd"] == pytest.approx(400 / np.log(10) * np.sqrt(1.1e-3), rel=0.1)
    assert result.compute_ratings("a")["rating"][0] == 1000
    with pytest.raises(pr.InputError, match="the anchor 'c' is not an item"):
        result.compute_ratings("c")


@pytest.mark.parametrize("has_scores", [True, False])
def test_ratings_of_ballots_match_preference_rate(has_scores):
    scores = np.random.default_rng(0).normal([1, 0.5, 0], 1, (600, 3))
    profile = pr.Profile.from_scores(scores)
    if not has_scores:
        profile = pr.Profile.from_ranks(profile.ranks)
    ratings = pr.rank(profile, rng=0, draws=200).compute_ratings(anchor=2)["rating"]
    assert ratings[0] - 1000 == pytest.approx(400 / np.log(10) * logit(ndtr(0.5**0.5)), rel=0.15)


@pytest.mark.parametrize("unit", [1, 1000])
def test_effect_interval_allows_for_shared_prompts(unit):
    rng = np.random.default_rng(0)
    prompts = np.arange(40).repeat(60)
    pairs = [rng.choice(5, 2, replace=False) for _ in prompts]
    lengths = rng.normal(size=len(prompts))
    prompt_effects = rng.normal(0.5, 0.7, 40)
    tastes = np.take_along_axis(rng.normal(0, 0.3, (40, 5))[prompts], np.array(pairs), 1) @ [1, -1]
    outcomes = 1.0 * (rng.random(len(prompts)) < expit(prompt_effects[prompts] * lengths + tastes))
    comparisons = pr.Comparisons.from_pairs(
        pairs, outcomes=outcomes, ballots=prompts, covariates={"length": lengths * unit}
    )
    result = pr.rank(comparisons, rng=0, draws=250)
    [row] = result.estimate_effects()
    assert row["effect"] == "length"
    assert row["low"] < prompt_effects.mean() / unit < row["high"]
    assert row["sd"] * unit == pytest.approx(prompt_effects.std() / np.sqrt(40), rel=0.3)
    assert row["sd"] > 2 * result.posterior.params["effects"].std()


def test_judge_table_of_comparisons_counts_agreement_and_sides():
    comparisons = pr.Comparisons.from_pairs(
        [("a", "b"), ("a", "b"), ("a", "b"), ("b", "a"), ("a", "b")],
        counts=[40, 40, 10, 10, 3],
        first=[True, False, True, True, True],
        draws=[False] * 4 + [True],
        judges=["careful", "careful", "lazy", "lazy", "undecided"],
    )
    result = pr.rank(comparisons, reliability=True, rng=0, draws=200)
    table = result.judge_table()
    assert table["comparisons"] == [80, 20, 3]
    assert table["agreement"] == [1, 0.5, None]
    assert table["first_side"] == [0.5, 1, None]
    assert table["reliability"][0] > table["reliability_high"][1]
    assert result.influence()["judge"] == ["careful", "lazy", "undecided"]


def test_benchmark_averages_folds_before_ranking():
    rng = np.random.default_rng(0)
    errors = rng.normal([0, 0.05, 3, 6], 0.5, (12, 1, 4)) + rng.normal(0, 1, (12, 5, 4))
    errors[0, :, 1] = errors[0, ::-1, 0]
    profile = pr.Profile.from_scores(
        errors.reshape(60, 4),
        items="abcd",
        judges=np.arange(12).repeat(5),
        ballots=np.tile(np.arange(5), 12),
        higher_is_better=False,
    )
    result = pr.rank(profile, rng=0, draws=200)
    means = errors.mean(axis=1).round(9)
    table = result.summarize_benchmark()
    assert table["mean_rank"] == pytest.approx(sorted(rankdata(means, axis=1).mean(axis=0)))
    assert table["tiers"] == ["1", "1", "2", "3"]
    wins = result.count_wins()
    for row in wins:
        differences = np.subtract(
            *means[:, ["abcd".index(row[key]) for key in ("item", "opponent")]].T
        )
        expected = (differences < 0).sum(), (differences == 0).sum(), (differences > 0).sum()
        assert (row["wins"], row["ties"], row["losses"]) == expected
    assert table["losses"][1:] == wins["wins"][:3]
    assert table["ties"][1] == 1
    ax = pr.plot.critical_difference(result, Figure().add_subplot())
    [bar] = ax.collections[-1].get_segments()
    assert bar[:, 1].tolist() == [0.75, 2.25]


def test_count_wins_of_comparisons_includes_ties():
    pairs = {("a", "b"): 7, ("b", "a"): 2, frozenset("ab"): 4}
    [row] = pr.rank(pr.Comparisons.from_pairs(pairs), rng=0, draws=100).count_wins()
    assert (row["item"], row["wins"], row["ties"], row["losses"]) == ("a", 7, 4, 2)


def test_markup_keeps_labels_as_text():
    table = pr.io.Table({"item": [r"[a]_1 & \input{x} 5%", "<b>|*c*\n"], "p_first": [0.25, None]})
    assert table.to_latex().splitlines()[:6] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"item & p\_first \\",
        r"\midrule",
        r"{[}a]\_1 \& \textbackslash{}input\{x\} 5\% & 0.25 \\",
        r"\textless{}b\textgreater{}\textbar{}{*}c{*}\textbackslash{}n &  \\",
    ]
    assert table.to_markdown().splitlines() == [
        "| item | p_first |",
        "| --- | ---: |",
        r"| \[a\]\_1 \& \\input{x} 5% | 0.25 |",
        r"| \<b\>\|\*c\*\\n |  |",
    ]


def test_rank_command_builds_board_for_each_category(tmp_path):
    path, markdown_path = tmp_path / "battles.csv", tmp_path / "boards.md"
    rows = ["topic,season,winner,loser,count", "math,1,a,b,30", "math,1,b,a,3", "art,1,b,a,30"]
    path.write_text("\n".join([*rows, "law,2,a,b,1", ",3,a,b,1"]))
    arguments = "rank", path, "--by", "topic", "--anchor", "a=500", "--markdown", markdown_path
    boards = json.loads(invoke_cli(*arguments, "--where", "season=1", "--json").stdout)["boards"]
    assert {name: board["order"] for name, board in boards.items()} == {
        "art": ["b", "a"],
        "math": ["a", "b"],
    }
    assert boards["math"]["ratings"][0]["rating"] == 500
    assert "| math | 1 | a | 500 |" in markdown_path.read_text()
    assert "topic: law" in invoke_cli(*arguments, "--where", "season=2", "--benchmark").stdout
    assert "row 6, column 'topic' is blank" in invoke_cli(*arguments).stderr
