"""The 0–1 loss on whole orders, and a check that draws can identify its minimizer."""

import math

from pyrank._core import loss as core
from pyrank.arrays import RankDraws
from pyrank.decision.losses.base import NativeLoss
from pyrank.errors import InputError
from pyrank.summary.note import Note

_MIN_LEAD_STANDARD_ERRORS = 3
# Without such a lead, the modal draw must reach either this count or this fraction of the draws.
_SUFFICIENT_MODE_COUNT = 100
_SUFFICIENT_MODE_FRACTION = 0.25


class AllOrNothing(NativeLoss):
    """0 for the true order and 1 for any other."""

    name = "all_or_nothing"


def describe_modal_draw(draws: RankDraws) -> tuple[Note, ...]:
    """Return a note if the most frequent draw's lead is not significant.

    Raises `InputError` if that draw is also too rare to estimate the most probable order.
    """
    draw_count = len(draws)
    *_, runner_up_count, mode_count = sorted([0, *core.count_duplicate_draws(draws)])
    min_lead = _MIN_LEAD_STANDARD_ERRORS * math.sqrt(mode_count + runner_up_count)
    if mode_count == draw_count or mode_count - runner_up_count > min_lead:
        return ()
    min_mode_count = min(_SUFFICIENT_MODE_COUNT, max(2, _SUFFICIENT_MODE_FRACTION * draw_count))
    if mode_count < min_mode_count:
        raise InputError(
            f"no order clearly recurs: the most frequent is {mode_count:,} of {draw_count:,} "
            "draws, too few to identify the most probable order. Use more draws, or a loss such "
            "as Loss(1, 0)",
            code="insufficient_draws",
            mode_count=mode_count,
            draw_count=draw_count,
        )
    note = Note(
        f"This order is {mode_count:,} of the draws and the next {runner_up_count:,}: "
        "too close to be sure.",
        code="uncertain_mode",
        mode_count=mode_count,
        runner_up_count=runner_up_count,
    )
    return (note,)
