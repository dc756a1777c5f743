"""`pyrank spread`."""

import json
from pathlib import Path

import pytest
from support.cli import invoke_cli

EXAMPLE_PATH = Path(__file__).parents[3] / "examples" / "simulated_machines.csv"


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [([], "The probabilities are exact"), (["--method", "weighted"], "effective sample")],
)
def test_spread_reports_accuracy_of_method(options, expected_text):
    result = invoke_cli("spread", EXAMPLE_PATH, "--group", "machine", *options)
    assert expected_text in result.stdout


@pytest.mark.parametrize("cell", ["", "NA", "wide"])
def test_spread_error_names_location_when_cell_is_not_number(tmp_path, cell):
    path = tmp_path / "samples.csv"
    path.write_text(f"group,x,y\na,1,2\na,2,{cell}\na,4,1\n")
    result = invoke_cli("spread", path)
    assert result.exit_code == 2
    assert "row 3, column 'y'" in result.stderr


def test_spread_matches_published_values_on_real_data(real_data_directory):
    outputs = {
        path.stem: json.loads(invoke_cli("spread", path, "--group", "group", "--json").stdout)
        for path in (real_data_directory / "multivariate").glob("*.csv")
    }
    assert all(output["optimal"] for output in outputs.values())
    assert outputs["iris"]["order"] == ["setosa", "versicolor", "virginica"]
    # The log determinants that Box's M test reports for these data.
    expected = [-13.067, -10.874, -8.927]
    assert outputs["iris"]["log_determinants"] == pytest.approx(expected, abs=1e-3)
