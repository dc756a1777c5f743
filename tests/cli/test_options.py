"""The validation of output paths."""

from pathlib import Path

import pytest
from support.cli import invoke_cli

POLL = Path(__file__).parents[2] / "examples" / "poll.txt"
BALLOTS = "p: A > B\nq: B > A"


@pytest.mark.parametrize("command", ["rank", "compare"])
def test_output_path_is_rejected_when_it_is_an_input(command, tmp_path):
    ballot_path, group_path, link_path = (tmp_path / name for name in ("ballots", "groups", "link"))
    ballot_path.write_text(BALLOTS)
    group_path.write_text("name,group\np,x\nA,x")
    link_path.hardlink_to(ballot_path)
    for output_path in (ballot_path, group_path, link_path):
        outcome = invoke_cli(command, ballot_path, "--groups", group_path, "--csv", output_path)
        assert outcome.exit_code == 2
        assert "would be overwritten" in outcome.stderr
    assert ballot_path.read_text() == BALLOTS


def test_output_path_is_rejected_before_computation_when_directory_is_missing(tmp_path):
    outcome = invoke_cli("compare", POLL, "--csv", tmp_path / "missing" / "out.csv")
    assert (outcome.exit_code, outcome.stdout) == (2, "")


def test_output_path_is_rejected_when_it_is_a_hyphen():
    outcome = invoke_cli("rank", POLL, "--csv", "-")
    assert outcome.exit_code == 2
    assert "must be a file" in outcome.stderr
