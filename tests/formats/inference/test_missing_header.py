"""Detection of tables without a header."""

import pytest
from support.reading import (
    assert_read_error,
)


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("A,9,8|B,5,4|C,1,2", {"values": "scores", "rows": "items"}, "data or the headings"),
        ("1,2,3|3,1,2", {"values": "ranks", "rows": "judges"}, "data or the headings"),
    ],
)
def test_read_raises_input_error_when_first_row_is_data(text, options, pattern):
    assert_read_error(text, options, pattern)
