"""`pyrank rank`: its output, its files and its options."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import invoke_cli

import pyrank as pr

EXAMPLES = Path(__file__).parents[3] / "examples"
POLL = EXAMPLES / "poll.txt"


@pytest.fixture
def ballot_path(tmp_path):
    ballots = ["A > B > C > [bold]D"] * 6 + ["A > C > B > [bold]D"] * 5
    path = tmp_path / "panel.txt"
    path.write_text("\n".join(ballots))
    return path


def test_rank_table_marks_close_calls_and_top_cutoff(ballot_path):
    lines = invoke_cli("rank", ballot_path, "--top", 2).stdout.splitlines()
    assert [line.split()[1] for line in lines[2:4] + lines[5:7]] == ["A", "B", "C", "[bold]D"]
    assert set(lines[4]) == {"─"}
    assert ["*" in line for line in lines[2:4]] == [False, True]
    assert "Selected: 'A' and 'B'." in lines


def test_rank_json_is_one_reproducible_object(ballot_path):
    arguments = ["rank", ballot_path, "--json", "--loss", "2,0.5", "--prior", "flat"]
    stdout = invoke_cli(*arguments).stdout
    output = json.loads(stdout)
    assert output["order"] == ["A", "B", "C", "[bold]D"]
    assert output["params"]["alpha"].keys() >= {"mean", "sd"}
    assert output["loss"] == "Loss(eta=2, theta=0.5)"
    assert invoke_cli(*arguments).stdout == stdout


def test_rank_writes_csv_and_posterior(ballot_path, tmp_path):
    csv_path = tmp_path / "table.csv"
    posterior_path = tmp_path / "posterior.npz"
    outcome = invoke_cli("rank", ballot_path, "--csv", csv_path, "--save", posterior_path)
    assert outcome.exit_code == 0
    assert csv_path.read_text().splitlines()[1].startswith("1,A,")
    assert pr.load(posterior_path).optimal_order(pr.Loss.all_or_nothing()).order[0] == "A"


def test_rank_writes_files_when_stdout_is_closed(tmp_path):
    arguments = ["-m", "pyrank", "rank", POLL, "--draws", "20", "--csv", tmp_path / "out.csv"]
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (tmp_path / "out.csv").read_text().startswith("place,item")


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--top", 9], "--top"),
        (["--loss", "best"], "ETA,THETA"),
        (["--beta", -1], "beta"),
        (["--csv", "no/such/directory.csv"], "does not exist"),
    ],
)
def test_rank_exits_with_one_message_when_option_is_invalid(ballot_path, options, expected_message):
    outcome = invoke_cli("rank", ballot_path, *options)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert expected_message in outcome.stderr


def test_rank_accepts_top_loss():
    assert "under Loss.top(2)" in invoke_cli("rank", POLL, "--draws", 20, "--loss", "top:2").stdout


def test_rank_prints_judge_table_when_data_are_comparisons():
    rows = "judge,winner,loser\n" + "Ann,a,b\n" * 3 + "Bob,b,a\n"
    outcome = invoke_cli("rank", "-", "--judges", input=rows)
    assert ["Ann", "3", "100%"] in [line.split()[:3] for line in outcome.stdout.splitlines()]


def test_rank_keeps_significant_digits_when_scores_are_small(tmp_path):
    score_path = tmp_path / "scores.csv"
    report_path = tmp_path / "report.html"
    score_path.write_text("judge,item,score\np,A,0.0021\np,B,0.0041")
    assert "0.00410" in invoke_cli("rank", score_path, "--report", report_path).stdout
    assert ">0.00210</td>" in report_path.read_text("utf-8")


@pytest.mark.parametrize(
    "name", ["isu_modern/wc2017_ladies_short.csv", "preflib00006/00006-00000001.toc"]
)
def test_rank_converges_to_optimal_order_on_real_events(real_data_directory, name):
    output = json.loads(invoke_cli("rank", real_data_directory / name, "--json").stdout)
    assert output["converged"]
    assert output["optimal"]
