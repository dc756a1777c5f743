"""Validation of the `rules=` argument."""

import pytest

import pyrank as pr


@pytest.mark.parametrize(
    ("rules", "message", "code"),
    [
        (["bord"], "no rule 'bord'", "invalid_choice"),
        ([], "empty", "empty_input"),
        ([lambda _: 1, lambda _: 2], "same name", "duplicate_label"),
    ],
)
def test_select_raises_input_error_when_rules_are_invalid(rules, message, code):
    with pytest.raises(pr.InputError, match=message) as raised:
        pr.rules.select(rules)
    assert raised.value.code == code
