"""Validation of the values that user-defined rules return."""

import numpy as np
import pytest
from support.rules import build_profile

import pyrank as pr


@pytest.mark.parametrize(
    "output",
    [[5, 1.5, 5], {"C": 2, "A": 2, "B": 1}, pr.Ranking(("B", "C", "A"), np.array([1, 2, 2]))],
)
def test_apply_accepts_sequence_mapping_or_ranking(output):
    assert str(pr.rules.apply(lambda _: output, build_profile("ABC"))) == "B > A = C"


@pytest.mark.parametrize("output", [None, list("BAC"), [1, 0, 2], [1, 2], {"A": 1}, [1, np.nan, 2]])
def test_apply_error_names_rule_when_output_is_invalid(output):
    def return_output(_):
        return output

    with pytest.raises(pr.InputError, match="'return_output'") as raised:
        pr.rules.apply(return_output, build_profile("ABC"))
    assert raised.value.code == "invalid_rule_output"
