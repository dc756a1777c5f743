"""Validation and documentation of the reading options."""

from dataclasses import fields

import pytest
from support.reading import (
    assert_read_error,
)

from pyrank.io import Options


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"rnak": 1}, "unknown keyword 'rnak'"),
        ({"layout": "tall"}, "layout must be .*, not 'tall'"),
        ({"higher_is_better": "yes"}, "higher_is_better must be True or False"),
    ],
)
def test_read_raises_input_error_when_option_is_invalid(options, pattern):
    assert_read_error("A > B", options, pattern)


def test_options_docstring_lists_every_field():
    documented_names = {line.partition(" ")[0] for line in Options.__doc__.splitlines()}
    assert {field.name for field in fields(Options)} <= documented_names
