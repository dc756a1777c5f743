"""Tables in the terminal."""

from pyrank.cli import terminal


def test_print_table_has_same_layout_when_rows_are_not_wrapped(capsys, monkeypatch):
    columns = {
        "Place": [1, 2, 10],
        "Item": ["a\x1b", "日本語", "c"],
        "Merit": ["1.5", "", "-12.25"],
    }
    terminal.print_table(columns, left_aligned=("Item",), line_after=2)
    expected = capsys.readouterr().out
    monkeypatch.setattr(terminal, "_MAX_WRAPPED_ROWS", 2)
    terminal.print_table(columns, left_aligned=("Item",), line_after=2)
    assert capsys.readouterr().out == expected
