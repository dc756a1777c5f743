"""`Explanation`: each item's scores and why it moved, and how each judge uses the scale."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pyrank.labels import Label
from pyrank.summary.note import Note
from pyrank.summary.noun import Noun
from pyrank.summary.report_details import IntervalEstimate
from pyrank.table import Table


class JudgeScore(NamedTuple):
    """A score as it was entered, or the mean of its criteria."""

    judge: Label
    score: float


@dataclass(frozen=True, kw_only=True)
class ItemExplanation:
    """One item's result beside its scores.

    Without scores on a common scale, `scores` is empty and the fields after it are `None`.

    Attributes
    ----------
    item : Label
    place : int
        Its rank in the result.
    review_count : int
    is_observed : bool
        False if no judge assessed it, so that its place is only the prior.
    scores : tuple of JudgeScore
        Empty above 25 reviews.
    mean_score : float or None
    place_by_mean : int or None
        Its rank by `mean_score`.
    adjusted_score : float or None
        The score that the average judge would give, if the model uses the scores' size.
    reason : Note or None
        Why `place` differs from `place_by_mean`, if it does.
    """

    item: Label
    place: int
    review_count: int
    is_observed: bool
    scores: tuple[JudgeScore, ...] = ()
    mean_score: float | None = None
    place_by_mean: int | None = None
    adjusted_score: float | None = None
    reason: Note | None = None


@dataclass(frozen=True, kw_only=True)
class JudgeExplanation:
    """How one judge uses the scale. Each estimate is in points, with its 90% interval.

    Attributes
    ----------
    judge : Label
    review_count : int
    leniency : IntervalEstimate
        How much better than the average judge they score the same item. Negative is harsh.
    spread : IntervalEstimate or None
        The standard deviation that their scores of all items would have without noise. `None` if
        the fit gives all judges one scale.
    noise : IntervalEstimate or None
        The typical error of their score. `None` if the fit gives all judges one noise.
    traits : tuple of str
        Those of harsh, lenient, narrow, wide, steady and noisy that the intervals support.
    """

    judge: Label
    review_count: int
    leniency: IntervalEstimate
    spread: IntervalEstimate | None
    noise: IntervalEstimate | None
    traits: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation:
    """What `Result.explain` returns. It does not depend on a cutoff.

    Attributes
    ----------
    items : tuple of ItemExplanation
        Best first.
    judges : tuple of JudgeExplanation
        In natural order of the labels. Empty unless the fit estimates the judges' leniency.
    item_noun, judge_noun : Noun
    evidence : str
        What the result rests on, such as "87 scores from 16 reviewers".
    scale : str
        The range and the direction of the scores. Empty without scores.
    warnings : tuple of str
        What a reader must know before acting on the result.
    is_anonymous : bool
        Whether the judges have pseudonyms.
    """

    items: tuple[ItemExplanation, ...]
    judges: tuple[JudgeExplanation, ...]
    item_noun: Noun
    judge_noun: Noun
    evidence: str
    scale: str
    warnings: tuple[str, ...]
    is_anonymous: bool

    @property
    def has_mean_scores(self) -> bool:
        """Whether the judges' scores share a scale."""
        return any(item.mean_score is not None for item in self.items)

    def item_table(self) -> Table:
        """Build a table with a row for each item, best first.

        Returns
        -------
        Table
            `place`, `item`, `reviews`, `scores`, `mean_score`, `place_by_mean`, `adjusted_score`
            and `reason`.
        """
        return Table.from_rows(
            {
                "place": item.place,
                "item": item.item,
                "reviews": item.review_count,
                "scores": [entry.score for entry in item.scores],
                "mean_score": item.mean_score,
                "place_by_mean": item.place_by_mean,
                "adjusted_score": item.adjusted_score,
                "reason": str(item.reason or ""),
            }
            for item in self.items
        )

    def judge_table(self) -> Table:
        """Build a table with a row for each of `judges`.

        Returns
        -------
        Table
            `judge`, `reviews`, `traits`, and those of `leniency`, `spread` and `noise` that were
            estimated, each with `_low` and `_high`.
        """
        return Table.from_rows(map(_convert_judge_to_row, self.judges))

    def __repr__(self) -> str:
        tables = [self.item_table(), self.judge_table()] if self.judges else [self.item_table()]
        return "\n\n".join(map(repr, tables))


def _convert_judge_to_row(judge: JudgeExplanation) -> dict[str, Any]:
    row: dict[str, Any] = {
        "judge": judge.judge,
        "reviews": judge.review_count,
        "traits": ", ".join(judge.traits),
    }
    estimates = {"leniency": judge.leniency, "spread": judge.spread, "noise": judge.noise}
    for name, estimate in estimates.items():
        if estimate is not None:
            row |= {name: estimate.mean, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return row
