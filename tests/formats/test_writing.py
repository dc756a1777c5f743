"""Writing of PrefLib files."""

import pytest

import pyrank as pr


def test_write_raises_input_error_when_format_cannot_represent_ballots(tmp_path):
    profile = pr.Profile.from_orders([[{"a", "b"}], ["c"]], unranked="unseen")
    for name, cause in {"x.toc": "unseen", "x.soi": "ties", "x.pdf": "format"}.items():
        with pytest.raises(pr.InputError, match=cause):
            pr.write(profile, tmp_path / name)
    assert not list(tmp_path.iterdir())


def read_sorted_ballot_lines(path):
    return sorted(line for line in path.read_text().splitlines() if line[0] != "#")


def test_write_reproduces_ballots_of_real_preflib_files(real_data_directory, tmp_path):
    for path in real_data_directory.glob("preflib_other/*.so[ci]"):
        output_path = tmp_path / path.name
        pr.write(pr.read(path, unranked="unseen"), output_path)
        assert read_sorted_ballot_lines(output_path) == read_sorted_ballot_lines(path)
