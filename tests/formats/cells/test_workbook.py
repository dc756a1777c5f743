"""Reading of xlsx workbooks."""

import openpyxl
import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    REFERENCE_CSV,
    assert_reference_scores,
)

import pyrank as pr


@pytest.fixture
def workbook():
    """A sheet with a note, and a sheet with a title, an offset table and merged cells."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["A note"])
    sheet = workbook.create_sheet("Marks")
    header, *records = (line.split(",") for line in REFERENCE_CSV.split())
    rows = [[judge, item, float(score)] for judge, item, score in records]
    for row in [["A title"], [], header, *rows]:
        sheet.append([None, *row])
    sheet.merge_cells("B4:B6")
    return workbook


def test_read_selects_only_sheet_with_table(workbook, tmp_path):
    workbook.save(tmp_path / "panel.xlsx")
    assert_reference_scores(pr.read(tmp_path / "panel.xlsx"))


def test_sheet_option_is_required_when_several_sheets_have_tables(workbook, tmp_path):
    path = tmp_path / "panel.xlsx"
    workbook.copy_worksheet(workbook["Marks"])["D5"] = "#DIV/0!"
    workbook.save(path)
    assert_reference_scores(pr.read(path, sheet="marks"))
    with pytest.raises(pr.InputError, match="sheet="):
        pr.read(path)
    with pytest.raises(pr.InputError, match=r"row 5.*#DIV/0!"):
        pr.read(path, sheet="Marks Copy")


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_numeric_cells_keep_value_when_text_cells_use_decimal_comma(tmp_path, options):
    workbook = openpyxl.Workbook()
    for row in (["judge", "item", "score"], ["p", "A", 7.125], ["p", "B", "7,5"], ["p", "C", 0.5]):
        workbook.active.append(row)
    workbook.save(tmp_path / "marks.xlsx")
    assert_array_equal(pr.read(tmp_path / "marks.xlsx", **options).scores, [[7.125, 7.5, 0.5]])
