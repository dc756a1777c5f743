"""Reading and decoding of sources."""

import io

import pandas as pd
import pytest

import pyrank as pr
from pyrank.limits import MAX_FILE_BYTES


@pytest.mark.parametrize(
    "label", ["东京 🍣", "Ωμέγα", "$$<&>#~ ±§¶", "شمس", "ÀÉÎÕÜ", "charset=cp1252 é"]
)
def test_decoding_prefers_utf8(label):
    assert pr.read(io.BytesIO(f"judge,item,rank\np,{label},1".encode())).items == (label,)


def test_error_names_source_when_file_is_unreadable(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    (tmp_path / "truncated.xlsx").write_bytes(b"PK\x03\x04 and no more")
    cases = [
        ("huge.csv", "too many bytes", "limit_exceeded"),
        ("truncated.xlsx", "workbook", "unreadable_file"),
        ("missing.csv", "No such file", "unreadable_file"),
    ]
    for name, cause, code in cases:
        with pytest.raises(pr.InputError, match=f"{name}: .*{cause}") as raised:
            pr.read(tmp_path / name)
        assert raised.value.code == code
        assert raised.value.fields["source"] == str(tmp_path / name)


def test_read_recommends_from_frame_when_source_is_data_frame():
    with pytest.raises(pr.InputError, match="from_frame"):
        pr.read(pd.DataFrame({"model": list("ABC"), "p": [1, 2, 3]}))
