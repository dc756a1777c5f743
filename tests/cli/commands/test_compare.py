"""`pyrank compare`."""

import csv
import json

import pytest
from support.cli import invoke_cli

import pyrank as pr


@pytest.fixture
def poll_path(tmp_path):
    path = tmp_path / "poll.txt"
    path.write_text("A > B > C\n" * 6 + "B > C > A\n" * 4)
    return path


def test_compare_prints_ranks_losses_and_notes(poll_path):
    result = invoke_cli("compare", poll_path)
    assert result.exit_code == 0
    assert all(name in result.stdout for name in ["optimal", "extra %", *list(pr.rules.RULES)[:10]])
    assert "plurality" not in result.stdout
    assert "6 of 10 judges prefer 'A' to 'B'" in result.stdout


def test_compare_continues_when_file_is_invalid(poll_path, tmp_path):
    empty_path = tmp_path / "empty.csv"
    empty_path.touch()
    missing_path = tmp_path / "missing.csv"
    options = ["--no-fit", "--rule", "kemeny", "--rule", "borda", "--json"]
    result = invoke_cli("compare", empty_path, poll_path, missing_path, *options)
    assert result.exit_code == 2
    assert "empty.csv" in result.stderr
    output = json.loads(result.stdout)
    assert [row["order"] for row in output["rows"]] == [list("ABC"), list("BAC")]
    assert list(output["errors"]) == [str(empty_path), str(missing_path)]

    csv_path = tmp_path / "out.csv"
    result = invoke_cli("compare", empty_path, poll_path, "--no-fit", "--csv", csv_path)
    assert result.exit_code == 2
    with csv_path.open(encoding="utf-8") as file:
        assert {row["file"] for row in csv.DictReader(file)} == {str(poll_path)}


def test_compare_loads_rule_from_file(poll_path, tmp_path):
    rule_path = tmp_path / "custom.py"
    rule_path.write_text("def copy_last_ballot(profile):\n    return profile.ranks[-1]\n")
    rule_reference = f"{rule_path}:copy_last_ballot"
    result = invoke_cli("compare", poll_path, "--no-fit", "--json", "--rule", rule_reference)
    assert json.loads(result.stdout)["rows"][0]["order"] == list("BCA")


def test_compare_does_not_overwrite_input(poll_path):
    assert invoke_cli("compare", poll_path, "--no-fit", "--csv", poll_path).exit_code == 2
    assert poll_path.read_text().startswith("A > B")
