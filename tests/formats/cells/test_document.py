"""Every file format gives the same observations."""

import contextlib
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import REFERENCE_CSV, assert_reference_ranks, assert_reference_scores

import pyrank as pr

FRAME = pd.read_csv(io.StringIO(REFERENCE_CSV), dtype={"item": str}, keep_default_na=False)
JSON_LINES = FRAME.to_json(orient="records", lines=True)


def create_ods(rows, hidden_row=None):
    def format_row(index, row):
        start = '<table:table-cell office:value-type="string">'
        cells = "".join(f"{start}<text:p>{cell}</text:p></table:table-cell>" for cell in row)
        visibility = "collapse" if index == hidden_row else "visible"
        return f'<table:table-row table:visibility="{visibility}">{cells}</table:table-row>'

    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = "".join(format_row(index, row) for index, row in enumerate(rows))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Marks">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def create_xlsx(rows, hidden_row=None):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    if hidden_row is not None:
        workbook.active.row_dimensions[hidden_row + 1].hidden = True
    workbook.save(file)
    return file.getvalue()


CONTENTS = {
    "gzip": gzip.compress(REFERENCE_CSV.encode(), mtime=0),
    "json_lines": JSON_LINES.encode(),
    "json_lines_of_mixed_types": JSON_LINES.replace("10.25", '"10.25"').encode(),
    "json_records": FRAME.to_json(orient="records", indent=2).encode(),
    "json_columns": FRAME.to_json().encode(),
    "json_wrapped": FRAME.to_json(orient="table", index=False).encode(),
    "json_rows": json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]).encode(),
    "parquet": FRAME.to_parquet(),
    "ods": create_ods(line.split(",") for line in REFERENCE_CSV.split()),
    "aligned": REFERENCE_CSV.replace(",", "   ").encode(),
}


@pytest.mark.parametrize("name", CONTENTS)
def test_read_is_invariant_to_format(name):
    assert_reference_scores(pr.read(io.BytesIO(CONTENTS[name])))


@settings(max_examples=300, derandomize=True)
@given(st.sampled_from(list(CONTENTS.values())), st.integers(0, 2000), st.binary(max_size=3))
def test_read_raises_only_input_error_when_file_is_corrupt(content, position, patch):
    position %= len(content)
    with contextlib.suppress(pr.InputError):
        pr.read(io.BytesIO(content[:position] + patch + content[position + 1 :]))


@pytest.mark.parametrize("create_workbook", [create_xlsx, create_ods])
def test_hidden_row_raises_question(create_workbook):
    rows = [["item", "p", "q"], ["A", 9, 1], ["Withdrawn", 10, 10], ["B", 8, 3], ["C", 7, 2]]
    content = create_workbook(rows, hidden_row=2)
    with pytest.raises(pr.InputError, match="row 3, which starts with 'Withdrawn'"):
        pr.read(io.BytesIO(content), values="scores")
    assert_reference_ranks(pr.read(io.BytesIO(content), values="scores", hidden_rows="exclude"))


@pytest.mark.parametrize(
    ("row", "column"), [(["p", "B", "=4+5"], "score"), (["p", "#REF!", 9], "item")]
)
def test_error_names_cell_when_formula_has_no_result(row, column):
    content = create_xlsx([["judge", "item", "score"], ["p", "A", 1], row])
    with pytest.raises(pr.InputError, match=f"row 3, column '{column}'.*formula"):
        pr.read(io.BytesIO(content))


def test_arrow_index_column_labels_rows():
    frame = pd.DataFrame([[1, 2, 3], [3, 1, 2]], index=["p", "q"], columns=list("ABC"))
    profile = pr.Profile.from_frame(pa.table(frame), rows="judges", values="ranks")
    assert profile.judges == ("p", "q")
    assert_reference_ranks(profile)


def test_origin_names_encoding_when_not_utf8():
    content = "judge,item,rank\nZoë,A,1\n".encode() + "Léa,A,1".encode("cp1252")
    assert "decoded as Windows-1252" in pr.read(io.BytesIO(content)).origin


@pytest.mark.parametrize("last_row", ["", "z,A,COI", f"z,A,1.5,,,{'x' * 200_000}"], ids=len)
def test_large_file_keeps_exact_values_when_late_row_is_irregular(last_row):
    scores = np.random.default_rng(0).random((20_000, 2))
    rows = [
        f"judge {row},{'AB'[column]},{value!r}"
        for (row, column), value in zip(
            np.ndindex(scores.shape), scores.ravel().tolist(), strict=True
        )
    ]
    profile = pr.read(io.StringIO("\n".join(["judge,item,score", *rows, last_row])), unseen="COI")
    assert np.array_equal(profile.scores[: len(scores)], scores)
