import json

import pytest
from support.cli import invoke_cli


@pytest.fixture
def arguments(tmp_path):
    rows = ["A,p,9", "A,q,5", "B,q,6", "B,r,5", "C,r,6", "C,s,1", "A,s,2", "B,p,9"]
    path = tmp_path / "reviews.csv"
    path.write_text("\n".join(["judge,item,score", *rows]))
    return path, "--higher-is-better", "true", "--draws", 200


def test_suggest_assigns_only_open_pairs(arguments, tmp_path):
    conflicts_path = tmp_path / "conflicts.csv"
    conflicts_path.write_text("C,p\nB,s\n")
    result = invoke_cli(
        "suggest", *arguments, "--reviews", 5, "--top", 2, "--conflicts", conflicts_path, "--json"
    )
    rows = json.loads(result.stdout)["suggestions"]
    assert {(row["item"], row["judge"]) for row in rows} == {("q", "C"), ("r", "A")}
    assert "only 2 reviews" in result.stderr


def test_suggest_prints_pair_at_cutoff(arguments):
    result = invoke_cli("suggest", *arguments, "--comparisons", 1, "--top", 2)
    assert sorted(result.stdout.split()[-2:]) == ["q", "r"]


def test_suggest_exits_with_input_error_when_batch_size_is_missing(arguments):
    assert invoke_cli("suggest", *arguments).exit_code == 2


def test_rank_selects_within_budget_from_costs_file(arguments, tmp_path):
    costs_path = tmp_path / "costs.csv"
    costs_path.write_text("Proposal,Amount\np,5\nq,100\nr,5\ns,5\n")
    options = "--costs", costs_path, "--budget", 10
    output = json.loads(invoke_cli("rank", *arguments, *options, "--explain", "--json").stdout)
    assert output["selection"]["selected"] == ["p", "r"]
    assert output["explanation"][0]["scores"] == [9, 9]

    costs_path.write_text("Proposal,Amount\np,5\nq,\nr,5\ns,5\n")
    result = invoke_cli("rank", *arguments, *options)
    assert result.exit_code == 2
    assert "row 3" in result.stderr
