"""The export formats of `Table`."""

import json

import numpy as np
import pytest

import pyrank as pr
from pyrank.table import Table

TABLE = Table({"item": ["=1+1", "<b>$x$"], "value": np.array([-0.5, np.nan])})


def test_to_csv_escapes_formulas_but_not_negative_numbers():
    assert TABLE.to_csv().splitlines() == ["item,value", "'=1+1,-0.5", "<b>$x$,"]


def test_to_csv_raises_input_error_when_directory_is_missing(tmp_path):
    with pytest.raises(pr.InputError, match="cannot write"):
        TABLE.to_csv(tmp_path / "missing" / "table.csv")


def test_to_json_writes_nan_as_null(tmp_path):
    TABLE.to_json(tmp_path / "table.json")
    rows = json.loads((tmp_path / "table.json").read_text())
    assert rows == [{"item": "=1+1", "value": -0.5}, {"item": "<b>$x$", "value": None}]


def test_repr_html_escapes_markup():
    assert "<td>&lt;b&gt;$x$</td>" in TABLE._repr_html_()


def test_repr_truncates_long_table():
    assert repr(Table({"index": range(1000)})).endswith("… and 940 more rows")


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_to_frame_returns_frame_of_backend(backend):
    frame = TABLE.to_frame(backend)
    assert type(frame).__module__.startswith(backend)
    assert frame.shape == (2, 2)
