"""Formats rows of text as LaTeX and Markdown tables, in which every cell stays literal text."""

import re
from collections.abc import Sequence

_LATEX_REPLACEMENTS = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as arguments of the previous `\\`.
        "[": "{[}",
        "*": "{*}",
    }
)
# An underscore inside a word is literal, and a colon before a slash would start a link.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=/)")


def format_latex(rows: Sequence[Sequence[str]], is_numeric: Sequence[bool]) -> str:
    """Return a `tabular` with the rules of booktabs. The first row is the header."""
    header, *body = (
        " & ".join(cell.translate(_LATEX_REPLACEMENTS).replace("--", "-{}-") for cell in row)
        + r" \\"
        for row in rows
    )
    alignments = "".join("r" if is_right_aligned else "l" for is_right_aligned in is_numeric)
    lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\toprule", header, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def format_markdown(rows: Sequence[Sequence[str]], is_numeric: Sequence[bool]) -> str:
    """Return a table in GitHub's dialect. The first row is the header."""
    header, *body = ([_MARKDOWN_SYNTAX.sub(r"\\\g<0>", cell) for cell in row] for row in rows)
    rule = ["---:" if is_right_aligned else "---" for is_right_aligned in is_numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))
