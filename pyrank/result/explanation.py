"""Computes the `Explanation` of a result."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pyrank.arrays import FloatArray, IntArray, compute_competition_ranks
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.judges.clustering import count_judges
from pyrank.models.base import FittedModel
from pyrank.result.judge_names import JudgeNames
from pyrank.result.reasons import MoveExplainer
from pyrank.summary.explanation import Explanation, ItemExplanation, JudgeExplanation, JudgeScore
from pyrank.summary.formatting import format_points, format_score
from pyrank.summary.model_summary import JudgeParameterEstimate, ScoreEffects
from pyrank.summary.note import Note
from pyrank.summary.noun import Noun, parse_noun
from pyrank.summary.report_details import IntervalEstimate

_MAX_LISTED_SCORES = 25
_MEAN_SCORE_DIGITS = 12  # Means that agree to this many digits differ only by rounding.
_WARNING_CODES = ("judge_clusters",)
_NOT_CONVERGED_NOTE = Note(
    "The calculation did not settle, so these figures are rough.", code="not_converged"
)


def compute_explanation(
    fit: FittedModel,
    ranking: Ranking,
    is_converged: bool,
    item_noun: str,
    judge_noun: str,
    anonymize: bool,
) -> Explanation:
    """See `Result.explain`."""
    observations = fit.observations
    parsed_item_noun = parse_noun("item_noun", item_noun)
    parsed_judge_noun = parse_noun("judge_noun", judge_noun)
    names = JudgeNames(observations, parsed_judge_noun, anonymize)
    review_counts = observations.item_vote_counts.tolist()
    unobserved_items = set(observations.connectivity.unobserved_items)
    items = [
        ItemExplanation(
            item=item,
            place=int(place),
            review_count=count,
            is_observed=item not in unobserved_items,
        )
        for item, place, count in zip(ranking.items, ranking.ranks, review_counts, strict=True)
    ]
    has_common_scale = "mean_score" in fit.summary.item_columns
    if has_common_scale:
        items = _add_scores(items, fit, names, parsed_item_noun, parsed_judge_noun)
    effects = fit.summary.score_effects
    warnings = [
        *(() if is_converged else [_NOT_CONVERGED_NOTE]),
        *(note for note in ranking.notes if getattr(note, "code", None) in _WARNING_CODES),
        *observations.notes,
    ]
    return Explanation(
        items=tuple(items[index] for index in ranking.indices),
        judges=() if effects is None else _explain_judges(observations, effects, names),
        item_noun=parsed_item_noun,
        judge_noun=parsed_judge_noun,
        evidence=_describe_evidence(observations, parsed_judge_noun),
        scale=_describe_scale(observations, has_common_scale, parsed_judge_noun),
        warnings=names.redact_notes(warnings),
        is_anonymous=anonymize,
    )


def rank_by_mean_score(observations: Observations) -> FloatArray:
    """Return the competition ranks of the mean scores. An item without scores has NaN."""
    means = observations.mean_scores
    assert means is not None
    keys = -_get_score_sign(observations) * means / (np.nanmax(abs(means)) or 1)
    return compute_competition_ranks(keys.round(_MEAN_SCORE_DIGITS))


def _get_score_sign(observations: Observations) -> int:
    """Return -1 if lower is better on the judges' common scale, or else 1."""
    assert observations.lower_is_better is not None
    return -1 if observations.lower_is_better.all() else 1


def _add_scores(
    items: list[ItemExplanation],
    fit: FittedModel,
    names: JudgeNames,
    item_noun: Noun,
    judge_noun: Noun,
) -> list[ItemExplanation]:
    """Return `items`, which is aligned with the observations, with the fields on scores."""
    observations, effects = fit.observations, fit.summary.score_effects
    sign = _get_score_sign(observations)
    means, mean_ranks = observations.mean_scores, rank_by_mean_score(observations)
    assert means is not None
    # Items without scores have no rank by the mean, so they are skipped in the result's ranks too.
    places = np.where(np.isnan(means), np.nan, [item.place for item in items])
    places = compute_competition_ranks(places)
    tie_sizes = np.bincount(np.nan_to_num(mean_ranks).astype(np.int64))
    explainer = None if effects is None else MoveExplainer(observations, effects, sign, judge_noun)
    scores = _list_scores(observations, names)
    explained_items = items.copy()
    for index in np.flatnonzero(~np.isnan(means)).tolist():
        mean_rank = int(mean_ranks[index])
        reason = None
        if not mean_rank <= places[index] < mean_rank + tie_sizes[mean_rank]:
            direction = 1 if places[index] < mean_rank else -1
            if explainer is not None:
                reason = explainer.explain_move(index, direction)
            reason = reason or _describe_swaps(index, direction, sign * means, places, item_noun)
        explained_items[index] = replace(
            items[index],
            scores=tuple(scores[index]),
            mean_score=float(means[index]),
            place_by_mean=mean_rank,
            adjusted_score=None if effects is None else sign * float(effects.merits[index]),
            reason=reason,
        )
    return explained_items


def _list_scores(observations: Observations, names: JudgeNames) -> list[list[JudgeScore]]:
    """Return each item's scores in the order of the judges' names, unless it has too many."""
    combined = observations.combined
    is_listed = observations.item_vote_counts[combined.item_indices] <= _MAX_LISTED_SCORES
    entries = np.flatnonzero(is_listed)
    entries = entries.repeat(combined.counts[combined.entry_ballot_indices[entries]])
    judges = combined.judge_indices[combined.entry_ballot_indices[entries]]
    order = np.lexsort((combined.values[entries], np.argsort(names.order)[judges]))
    scores: list[list[JudgeScore]] = [[] for _ in observations.items]
    for entry, judge in zip(entries[order].tolist(), judges[order].tolist(), strict=True):
        score = JudgeScore(names.names[judge], float(combined.values[entry]))
        scores[combined.item_indices[entry]].append(score)
    return scores


def _describe_swaps(
    index: int, direction: int, means: FloatArray, places: FloatArray, item_noun: Noun
) -> Note | None:
    """Describe the items with which this one changes sides. Higher `means` are better."""
    gaps = direction * (means - means[index])
    is_swapped = (gaps > 0) & (direction * (places - places[index]) >= 0)
    if not (count := int(np.count_nonzero(is_swapped))):
        return None
    gap = float(gaps[is_swapped].max())
    verb = "passes" if direction > 0 else "is passed by"
    if (places[is_swapped] == places[index]).any():
        verb = "catches up with" if direction > 0 else "is caught by"
    extent = "" if count == 1 else "at most "
    return Note(
        f"No single cause: it {verb} {item_noun.format_count(count)} with a mean {extent}"
        f"{format_points(gap)} points {'better' if direction > 0 else 'worse'}.",
        code="moved_by_neighbors",
        item_count=count,
        max_gap=gap,
    )


def _explain_judges(
    observations: Observations, effects: ScoreEffects, names: JudgeNames
) -> tuple[JudgeExplanation, ...]:
    combined = observations.combined
    review_counts: IntArray = np.bincount(
        combined.judge_indices, combined.ballot_sizes * combined.counts, len(names.names)
    ).astype(np.int64)
    has_spreads, has_noises = np.ptp(effects.spread.mean) > 0, np.ptp(effects.noise.mean) > 0
    judges = []
    for index in names.order:
        if not review_counts[index]:
            continue
        leniency = _take_estimate(effects.leniency, index)
        spread = _take_estimate(effects.spread, index) if has_spreads else None
        noise = _take_estimate(effects.noise, index) if has_noises else None
        traits = [
            *_classify_estimate(leniency, 0, "harsh", "lenient"),
            *_classify_estimate(spread, effects.merit_spread, "narrow", "wide"),
            *_classify_estimate(noise, effects.typical_noise, "steady", "noisy"),
        ]
        judges.append(
            JudgeExplanation(
                judge=names.names[index],
                review_count=int(review_counts[index]),
                leniency=leniency,
                spread=spread,
                noise=noise,
                traits=tuple(traits),
            )
        )
    return tuple(judges)


def _take_estimate(estimate: JudgeParameterEstimate, index: int) -> IntervalEstimate:
    return IntervalEstimate(
        float(estimate.mean[index]), float(estimate.low[index]), float(estimate.high[index])
    )


def _classify_estimate(
    estimate: IntervalEstimate | None, typical: float, low_trait: str, high_trait: str
) -> Iterable[str]:
    """Yield the trait on whose side of `typical` the whole interval lies, if any."""
    if estimate is not None and estimate.high < typical:
        yield low_trait
    if estimate is not None and estimate.low > typical:
        yield high_trait


def _describe_evidence(observations: Observations, judge_noun: Noun) -> str:
    if observations.kind == "pairs":
        return Noun("comparison", "comparisons").format_count(observations.vote_count)
    judges = judge_noun.format_count(count_judges(observations))
    if observations.kind == "scores":
        score_count = int(observations.item_vote_counts.sum())
        return f"{Noun('score', 'scores').format_count(score_count)} from {judges}"
    return f"{Noun('ranking', 'rankings').format_count(observations.vote_count)} from {judges}"


def _describe_scale(observations: Observations, is_common: bool, judge_noun: Noun) -> str:
    if observations.lower_is_better is None:
        return ""
    if not is_common:
        return f"The {judge_noun.plural} do not share one scale, so no mean score is shown."
    scores = observations.combined.values
    low, high = format_score(scores.min()), format_score(scores.max())
    direction = "higher" if _get_score_sign(observations) > 0 else "lower"
    return f"The scores given run from {low} to {high}, and {direction} is better."
