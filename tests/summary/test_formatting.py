import pytest

from pyrank.summary.formatting import format_estimate, format_percent, format_scores


@pytest.mark.parametrize(
    ("probability", "expected"),
    [(0, "<1%"), (0.006, "1%"), (0.5, "50%"), (0.949, "94%"), (0.95, "95%"), (1, ">99%")],
)
def test_format_percent_never_rounds_to_certainty_or_threshold(probability, expected):
    assert format_percent(probability) == expected


def test_format_scores_shares_decimals_and_leaves_missing_scores_blank():
    assert format_scores([12.345, None, -0.001]) == ["12.35", "", "0.00"]
    assert format_scores([0.0021, 0.0041]) == ["0.00210", "0.00410"]


def test_format_estimate_rounds_to_standard_deviation():
    assert format_estimate("α", {"mean": 0.12345, "sd": 0.0234}) == "α = 0.123 ± 0.023"
    assert format_estimate("β", {"mean": 0, "sd": 0}) == "β fixed at 0"
