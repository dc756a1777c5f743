"""Helpers for tests that read ballots from text."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyrank as pr

REFERENCE_RANKS = [[1, 2, 3], [3, 1, 2]]
"""The ranks that two judges give to the items A, B and C."""

REFERENCE_CSV = (
    "judge,item,score\nZoë,007,1.5\nZoë,NA,10.25\nZoë,Café,2\nq,007,3\nq,NA,2.5\nq,Café,1\n"
)
"""A long table with labels that resemble numbers and missing values."""


def read_text_input(text: str, **options):
    """Call `pr.read` on `text`, in which `|` is a line break."""
    return pr.read(io.StringIO(text.replace("|", "\n")), **options)


def select_item_ranks(profile: pr.Profile, items) -> np.ndarray:
    """Return the columns of `profile.ranks` in the order of `items`."""
    return profile.ranks[:, [profile.items.index(item) for item in items]]


def assert_reference_ranks(profile: pr.Profile) -> None:
    """Assert that `profile` has exactly the items A, B and C, with `REFERENCE_RANKS`."""
    assert sorted(profile.items) == ["A", "B", "C"]
    assert_array_equal(select_item_ranks(profile, "ABC"), REFERENCE_RANKS)


def assert_reference_scores(profile: pr.Profile) -> None:
    """Assert that `profile` has the labels and scores of `REFERENCE_CSV`."""
    assert (profile.judges, profile.items) == (("Zoë", "q"), ("007", "NA", "Café"))
    assert_array_equal(profile.scores, [[1.5, 10.25, 2], [3, 2.5, 1]])


def assert_read_error(text: str, options: dict, pattern: str) -> None:
    """Assert that reading `text` raises an `InputError` that matches `pattern` and has a code."""
    with pytest.raises(pr.InputError, match=f"(?s){pattern}") as raised:
        read_text_input(text, **options)
    assert raised.value.code != "invalid_input"
