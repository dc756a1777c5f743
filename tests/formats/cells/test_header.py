"""Location of the header row."""

from support.reading import (
    assert_read_error,
)


def test_header_raises_input_error_when_no_rows_follow():
    assert_read_error("judge,item,rank", {}, "header .* no rows")


def test_header_option_raises_input_error_when_row_does_not_exist():
    assert_read_error("judge,item,rank|p,A,1", {"header": 5}, "header= refers to row 5")
