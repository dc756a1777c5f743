"""Number formats that the terminal, the report and the findings share."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

CONFIDENCE_THRESHOLD = 0.95
"""A probability below this is a close call. It is the one-sided level of a 90% interval."""

_MIN_ROUNDED_TO_THRESHOLD = 0.945
_MAX_ROUNDED_TO_ZERO = 0.005
_MIN_ROUNDED_TO_ONE = 0.995
_MIN_SCORE_DECIMALS = 2
_MAX_SCORE_DECIMALS = 6
_SCORE_SIGNIFICANT_DIGITS = 3


def format_percent(probability: float) -> str:
    """Format a whole percentage. Draws cannot show certainty, so it is never 0% or 100%."""
    if _MIN_ROUNDED_TO_THRESHOLD <= probability < CONFIDENCE_THRESHOLD:
        return "94%"  # A close call must not round up to the threshold.
    if probability <= _MAX_ROUNDED_TO_ZERO:
        return "<1%"
    if probability >= _MIN_ROUNDED_TO_ONE:
        return ">99%"
    return f"{probability:.0%}"


def format_scores(scores: Sequence[float | None]) -> list[str]:
    """Format with 2 decimals, or up to 6 if the largest needs them for 3 significant digits."""
    largest = max((abs(score) for score in scores if score), default=1.0)
    required_decimals = _SCORE_SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(largest))
    decimals = min(max(_MIN_SCORE_DECIMALS, required_decimals), _MAX_SCORE_DECIMALS)
    return ["" if score is None else f"{score:z.{decimals}f}" for score in scores]


def format_estimate(symbol: str, statistics: Mapping[str, float]) -> str:
    """Format the `mean` and `sd` of a parameter, rounded to 2 significant digits of `sd`."""
    mean = statistics["mean"]
    standard_deviation = statistics["sd"]
    if standard_deviation == 0:
        return f"{symbol} fixed at {mean:g}"
    decimals = max(1 - math.floor(math.log10(standard_deviation)), 0)
    return f"{symbol} = {mean:.{decimals}f} ± {standard_deviation:.{decimals}f}"


def format_decimal(value: float | None) -> str:
    """Format with 2 decimals and no negative zero. `None` is blank."""
    return "" if value is None else f"{value:z.2f}"


def format_interval_estimate(mean: float, low: float, high: float) -> str:
    """Format a mean with its interval: `0.50 (0.10 to 0.90)`."""
    return f"{format_decimal(mean)} ({format_decimal(low)} to {format_decimal(high)})"


def format_tied_ranks(ranks: Sequence[int]) -> list[str]:
    """Format ranks with a prefix on the tied ones: `=1`, `=1`, `3`."""
    rank_counts = Counter(ranks)
    return [f"={rank}" if rank_counts[rank] > 1 else str(rank) for rank in ranks]


def format_rank_range(low: int, high: int) -> str:
    """Format a rank interval: `2–5`, or `2` if its bounds are equal."""
    return f"{low}" if low == high else f"{low}–{high}"


def format_score(score: float) -> str:
    """Format one score as it was probably typed: `2`, `2.5`. A mean of criteria is rounded."""
    return f"{score:z.6g}"


def format_amount(amount: float) -> str:
    """Format a cost as it was probably typed: `250,000`, `2.5`."""
    return f"{amount:z,.10g}"


def format_points(points: float) -> str:
    """Format a difference between scores with 2 significant digits: `0.083`, `2.1`, `130`."""
    return format_amount(float(f"{points:.2g}"))
