"""Atomic replacement of files."""

import pytest

from pyrank.atomic_file import atomic_write


def test_atomic_write_leaves_only_old_file_when_interrupted(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")

    def write_and_interrupt():
        with atomic_write(path) as file:
            file.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_and_interrupt()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]
