"""Delimiters, encodings and line endings of text files."""

import io

import pytest
from support.reading import (
    REFERENCE_CSV,
    assert_read_error,
    assert_reference_scores,
)

import pyrank as pr

SEMICOLON_CSV = REFERENCE_CSV.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "content",
    [
        *(REFERENCE_CSV.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        SEMICOLON_CSV.encode("cp1252"),
        f"sep=;\n{SEMICOLON_CSV}".encode(),
        f"Results, final\nExported;today\n\n{SEMICOLON_CSV};;\n".encode(),
        REFERENCE_CSV.replace(",", "\t").encode("utf-16"),
        f"```csv\n{REFERENCE_CSV}```".encode(),
        REFERENCE_CSV.replace("\n", "\r").encode(),
        REFERENCE_CSV.replace("\n", ",\r\n\r\n").encode(),
        REFERENCE_CSV.replace(",", " ,\u00a0 ").encode(),
        REFERENCE_CSV.replace("judge,item,score", "JUDGE,Item, Score").encode(),
        REFERENCE_CSV.replace("é", "e\u0301", 1).encode(),
    ],
)
def test_read_is_invariant_to_dialect_and_encoding(content):
    assert_reference_scores(pr.read(io.BytesIO(content)))


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("", {}, "empty"),
        ('judge,item,rank|p,"A,1|p,B,2', {}, "row 2: a quotation mark"),
    ],
)
def test_read_raises_input_error_when_text_is_empty_or_malformed(text, options, pattern):
    assert_read_error(text, options, pattern)
