"""Tick labels, and text properties that show any label literally."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

lazy import matplotlib
lazy from matplotlib import font_manager
lazy from matplotlib.axis import Axis
lazy from matplotlib.ticker import MaxNLocator

from pyrank.labels import Label

_MAX_LABEL_LENGTH = 32
_LABEL_SUFFIX_LENGTH = 12
_LAST_LATIN_CODE_POINT = 0x24F
_POINTS_PER_INCH = 72
_MIN_FONT_POINTS = 6
_MAX_FONT_POINTS = 10


def truncate_label(label: Label) -> str:
    """Return one short line. The middle is cut, as long labels often differ only at the end."""
    text = "".join(filter(str.isprintable, " ".join(str(label).split())))
    if len(text) <= _MAX_LABEL_LENGTH:
        return text
    prefix_length = _MAX_LABEL_LENGTH - _LABEL_SUFFIX_LENGTH - 1
    return f"{text[:prefix_length]}…{text[-_LABEL_SUFFIX_LENGTH:]}"


def get_plain_text_properties(texts: Sequence[str]) -> dict[str, Any]:
    """Return text properties that disable math parsing and add fonts for non-Latin `texts`."""
    non_latin = frozenset(
        character for text in texts for character in text if ord(character) > _LAST_LATIN_CODE_POINT
    )
    families = [*matplotlib.rcParams["font.family"], *_find_fallback_fonts(non_latin)]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def set_label_ticks(axis: Axis, labels: Sequence[Label]) -> None:
    """Label rows 1, 2, … in the largest font that fits, skipping rows if it gets too small."""
    axes = axis.axes
    row_points = axes.bbox.height * _POINTS_PER_INCH / axes.figure.dpi / len(labels)
    step = math.ceil(_MIN_FONT_POINTS / row_points)
    texts = [truncate_label(label) for label in labels[::step]]
    font_size = min(_MAX_FONT_POINTS, row_points * step)
    rows = range(1, len(labels) + 1, step)
    axis.set_ticks(rows, texts, size=font_size, **get_plain_text_properties(texts))
    axis.set_tick_params(length=0)


def set_integer_ticks(axis: Axis, maximum: int) -> None:
    """Put ticks at 1 and at round integers up to `maximum`."""
    candidates = MaxNLocator(integer=True, steps=[1, 2, 5, 10]).tick_values(0, maximum)
    axis.set_ticks(sorted({1, *(int(tick) for tick in candidates if 1 <= tick <= maximum)}))


@cache
def _find_fallback_fonts(characters: frozenset[str]) -> list[str]:
    """Return installed font families that cover the `characters` that the default font lacks."""
    default_path = font_manager.findfont(font_manager.FontProperties())
    missing = _find_missing_glyphs(default_path, characters)
    fonts = [
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and "Last Resort" not in font.name
    ]
    families = []
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, font.name)):
        if not missing:
            break
        still_missing = _find_missing_glyphs(font.fname, missing)
        if still_missing < missing:
            missing = still_missing
            families.append(font.name)
    return families


def _find_missing_glyphs(font_path: str, characters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(font_path)
    return frozenset(
        character for character in characters if not font.get_char_index(ord(character))
    )
