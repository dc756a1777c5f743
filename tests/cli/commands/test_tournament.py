"""`pyrank tournament`."""

import json
from pathlib import Path

import pytest
from support.cli import invoke_cli

EXAMPLE_PATH = Path(__file__).parents[3] / "examples" / "simulated_league.csv"


@pytest.mark.parametrize(
    ("text", "expected_order"),
    [
        (",a,b,c\na,,0.2,0.6\nb,0.8,,0.9\nc,0.4,0.1,\n", ["b", "a", "c"]),
        ("team;a;b;c\nc;0,4;0,1;-\na;-;0,2;0,6\nb;0,8;-;0,9\n", ["b", "a", "c"]),
        (",a,b,Mean\nA,,0.2,0.6\nB,0.8,,0.9\nmean,0.4,0.1,\n", ["b", "a", "Mean"]),
        ("a,b,c\n.5,.2,.6\n.8,.5,.9\n.4,.1,.5\n", ["b", "a", "c"]),
        (",1,2,3\n1,,20%,60%\n2,80%,,90%\n3,40%,10%,\n", ["2", "1", "3"]),
        (".5,.2,.6\n.8,.5,.9\n.4,.1,.5\n", [1, 0, 2]),
        ("0,0,1\n1,0,1\n0,0,0\n", [1, 0, 2]),
        ("0,1,0\n0,0,0\n1,1,0\n", [2, 0, 1]),
    ],
)
def test_tournament_reads_each_layout(tmp_path, text, expected_order):
    path = tmp_path / "matrix.csv"
    path.write_text(text)
    output = json.loads(invoke_cli("tournament", path, "--json").stdout)
    assert output["order"] == expected_order
    assert output["violations"] == 0
    assert output["hamiltonian_paths"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,,1,1\nb,0,,1\n", "square"),
        (",a,b\na,,1\nb,0,\nc,0,0\n", "square"),
        (",a,b\na,-,1\nx,0,-\n", "no row is named 'b'"),
        (",a,b,Total\na,,1,1\nb,0,,0\nTotal,0,1,1\n", "'Total' contains the totals"),
        (",a,b\na,-,yes\nb,0,-\n", "row 2, column 'b'"),
    ],
)
def test_tournament_error_names_cause_when_file_is_invalid(tmp_path, text, message):
    path = tmp_path / "matrix.csv"
    path.write_text(text)
    result = invoke_cli("tournament", path)
    assert result.exit_code == 2
    assert message in result.stderr


def test_tournament_proves_optimum_of_example():
    assert "(proved best)" in invoke_cli("tournament", EXAMPLE_PATH, "--wins").stdout
