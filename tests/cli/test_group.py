"""The command group: help, completion, encodings and error messages."""

import re
from pathlib import Path

import pytest
from support.cli import invoke_cli

import pyrank as pr
from pyrank.cli import main
from pyrank.cli.errors import format_option
from pyrank.errors import Option

POLL = Path(__file__).parents[2] / "examples" / "poll.txt"


@pytest.mark.parametrize(
    ("typed_text", "expected_completion"),
    [("ra", "rank"), ("rank --unr", "--unranked"), ("rank --unranked u", "unseen")],
)
def test_shell_completion_offers_commands_options_and_choices(typed_text, expected_completion):
    environment = {
        "_PYRANK_COMPLETE": "bash_complete",
        "COMP_WORDS": f"pyrank {typed_text}",
        "COMP_CWORD": str(len(typed_text.split())),
    }
    outcome = invoke_cli(prog_name="pyrank", env=environment)
    assert outcome.stdout.split() == [f"plain,{expected_completion}"]


@pytest.mark.parametrize("command", main.list_commands(None))
def test_help_includes_example(command):
    assert re.search(rf"(?s)Example.*pyrank {command} ", invoke_cli(command, "-h").stdout)


def test_command_succeeds_when_encoding_lacks_greek():
    assert "Pizza" in invoke_cli("rank", POLL, "--draws", 20, charset="cp1252").stdout
    assert invoke_cli("rank", "--help", charset="cp1252").exit_code == 0


def test_input_error_exits_with_2_and_recommends_flags():
    outcome = invoke_cli("rank", "-", input="A > B\nA > C")
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert "--unranked last" in outcome.stderr


def test_convergence_error_exits_with_1_and_recommends_flags(monkeypatch):
    def raise_convergence_error(*arguments, **options):
        raise pr.ConvergenceError(t"raise {Option('time_limit')} or pass {Option('beta', 0)}", None)

    monkeypatch.setattr("pyrank.cli.commands.rank.rank", raise_convergence_error)
    outcome = invoke_cli("rank", POLL)
    assert outcome.exit_code == 1
    assert outcome.stderr.endswith("Error: raise --time-limit or pass --beta 0\n")


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (Option("unranked", "last"), "--unranked last"),
        (Option("time_limit"), "--time-limit"),
        (Option("beta", 0), "--beta 0"),
        (Option("n_jobs", 1), "--jobs 1"),
        (Option("drop_invalid", True), "--drop-invalid"),
        (Option("higher_is_better", True), "--higher-is-better true"),
        (Option("higher_is_better", False), "--higher-is-better false"),
        (Option("ignore", "Total score"), "--ignore 'Total score'"),
    ],
)
def test_format_option_uses_command_line_syntax(option, expected):
    assert format_option(main.get_command(None, "rank"), option) == expected
