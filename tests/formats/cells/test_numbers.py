"""Parsing of formatted numbers."""

import io

import pytest

import pyrank as pr
from pyrank.formats.cells.document import read_cell_table


def parse_first_cell(*cells, delimiter="\t", **options):
    """Return the value of the first of `cells`, which form the column `n` of a table."""
    text = "\n".join(f"x{delimiter}{cell}" for cell in ("n", *cells))
    return read_cell_table(io.StringIO(text), **options).parse_numbers([1])[0, 0]


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (3, ["3rd", "=3", "3=", "T3", "#3", "3.", "３", "third", "3: good", "3 - good", "3 ± 0.2"]),
        (1234.5, ["1,234.5", "1.234,5", "1 234,5", "1'234.5", "1.2345e3"]),
        (-0.125, ["−0.125", "-0,125", "-12.5%"]),
    ],
)
def test_parse_numbers_accepts_formatted_numbers(expected, cells):
    assert [parse_first_cell(cell) for cell in cells] == [expected] * len(cells)


@pytest.mark.parametrize("cell", ["3-4", "3 4", "8:30", "1,2,3", "3/5", "about 3", "1_0", "=1+2"])
def test_parse_numbers_error_names_cell_when_not_a_number(cell):
    with pytest.raises(pr.InputError, match=r"row 2, column 'n'.*not a number") as raised:
        parse_first_cell(cell)
    assert raised.value.fields == {"row": 2, "column": "n", "value": cell}


def test_decimal_mark_is_inferred_from_other_cells_or_delimiter():
    assert parse_first_cell("1,250", "0,5") == 1.25
    assert parse_first_cell("1,250", delimiter=";") == 1.25
    assert parse_first_cell("1.250") == 1.25
    assert parse_first_cell("1,250", "0.5") == 1250


def test_decimal_option_is_required_when_mark_is_ambiguous():
    with pytest.raises(pr.InputError, match="decimal="):
        parse_first_cell("1,250", "990")
    assert parse_first_cell("1,250", decimal=".") == 1250


def test_parse_numbers_raises_input_error_when_only_some_are_percentages():
    with pytest.raises(pr.InputError, match="no % sign"):
        parse_first_cell("85%", "90")
