"""Suggests further reviews and comparisons: converts between labels and `decision.design`."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from pyrank.arrays import IntArray
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.decision.design.approximation import GaussianApproximation
from pyrank.decision.design.comparisons import plan_comparisons
from pyrank.decision.design.objective import DesignObjective
from pyrank.decision.design.reviews import JudgePool, plan_reviews
from pyrank.decision.loss import Loss
from pyrank.errors import InputError, Option
from pyrank.labels import Label, Labels, argsort_labels, format_labels, validate_labels
from pyrank.models.base import FittedModel
from pyrank.models.measurement import MeasurementModel
from pyrank.table import Table
from pyrank.validation import validate_integer

MAX_SUGGESTIONS = 10_000

_MIN_VARIANCE_FRACTION = 1e-4  # of a comparison's, since a rank may be equal in all draws


def suggest_comparisons(
    fit: FittedModel, loss: Loss, count: int, top: int | None
) -> list[tuple[Label, Label]]:
    """See `Result.suggest_comparisons`."""
    count = validate_integer("count", count, 1, MAX_SUGGESTIONS)
    objective = _create_objective(loss, top, len(fit.items))
    model = fit.family.create_measurement_model(fit)
    item_order = argsort_labels(fit.items)
    approximation = _approximate_posterior(model, item_order)
    pairs = plan_comparisons(approximation, objective, model.comparison_noise, count)
    return [(fit.items[first], fit.items[second]) for first, second in item_order[pairs]]


def suggest_reviews(
    fit: FittedModel,
    loss: Loss,
    count: int,
    top: int | None,
    max_per_judge: int | Mapping[Label, int] | None,
    conflicts: Iterable[tuple[Label, Label]],
    judges: Iterable[Label] | None,
) -> Table:
    """See `Result.suggest_reviews`."""
    observations = fit.observations
    if observations.kind == "pairs":
        raise InputError(
            "reviews require scores or ranks; for head-to-head results, suggest comparisons",
            code="unsupported_data",
        )
    count = validate_integer("count", count, 1, MAX_SUGGESTIONS)
    objective = _create_objective(loss, top, len(fit.items))
    available_judges = _list_available_judges(observations, judges)
    excluded_pairs = _find_excluded_pairs(observations, available_judges, conflicts)
    eligible_counts = len(fit.items) - np.bincount(
        excluded_pairs[:, 1], minlength=len(available_judges)
    )
    if not eligible_counts.any():
        raise InputError(
            t"every judge has reviewed, or has a conflict with, every item; name further judges "
            t"with {Option('judges')}",
            code="no_eligible_judges",
        )

    # Label order makes the plan independent of the order of the input.
    item_order = argsort_labels(fit.items)
    excluded_pairs[:, 0] = rank_labels(fit.items)[excluded_pairs[:, 0]]
    model = fit.family.create_measurement_model(fit)
    noises = dict(zip(observations.judges, model.judge_noises, strict=True))
    pool = JudgePool(
        np.array([noises.get(judge, model.new_judge_noise) for judge in available_judges]),
        _resolve_capacities(max_per_judge, available_judges, eligible_counts, count),
        excluded_pairs,
    )
    plan = plan_reviews(_approximate_posterior(model, item_order), objective, pool, count)
    item_indices = item_order[plan.item_indices]
    columns: dict[str, Any] = {
        "item": [fit.items[index] for index in item_indices],
        "judge": [available_judges[index] for index in plan.judge_indices],
        "reviews": observations.item_vote_counts[item_indices],
    }
    if objective.top is not None:
        columns["p_top"] = fit.draws.ranks.compute_top_probabilities(objective.top)[item_indices]
    return Table(columns)


def _create_objective(loss: Loss, top: int | None, item_count: int) -> DesignObjective:
    if item_count < 2:
        raise InputError("suggestions require at least 2 items", code="unsupported_data")
    top = loss.k if top is None else top
    if top is not None:
        return DesignObjective(validate_integer("top", top, 1, item_count - 1))
    return DesignObjective(rank_exponent=loss.theta or 0.0)


def _approximate_posterior(model: MeasurementModel, item_order: IntArray) -> GaussianApproximation:
    min_variance = _MIN_VARIANCE_FRACTION * model.comparison_noise**2
    return GaussianApproximation.from_draws(model.utility_draws[:, item_order], min_variance)


def _list_available_judges(observations: Observations, judges: Iterable[Label] | None) -> Labels:
    """Return the labels in sorted order."""
    labels = observations.judges
    if judges is not None:
        if isinstance(judges, str) or not isinstance(judges, Iterable):
            raise InputError(
                f"judges must be a list of labels, not {judges!r:.80}",
                code="invalid_type",
                parameter="judges",
            )
        labels = tuple(judges)
        labels = validate_labels(labels, len(labels), "judges")
        if not labels:
            raise InputError("judges must not be empty", code="empty_input", parameter="judges")
    return tuple(labels[index] for index in argsort_labels(labels))


def _find_excluded_pairs(
    observations: Observations, judges: Labels, conflicts: Iterable[tuple[Label, Label]]
) -> IntArray:
    """Return the pairs that cannot be assigned: rows of an item index and an index of `judges`."""
    positions = {judge: position for position, judge in enumerate(judges)}
    judge_positions = np.array([positions.get(judge, -1) for judge in observations.judges])
    ballot_positions = judge_positions[observations.judge_indices]
    parts = [
        np.c_[observations.item_indices, ballot_positions[observations.entry_ballot_indices]],
        _index_conflicts(observations, positions, conflicts),
    ]
    if (missing_items := observations.missing_item_indices) is not None:
        parts.append(np.c_[missing_items, ballot_positions.repeat(observations.missing_counts)])

    item_count = len(observations.items)
    if observations.unranked == "last":  # An omitted item was assessed, and ranked last.
        parts.append(_build_product(np.arange(item_count), judge_positions))
    if observations.item_groups and observations.judge_groups:
        for group in set(observations.item_groups) & set(observations.judge_groups) - {None}:
            items = np.flatnonzero([member == group for member in observations.item_groups])
            is_member = [member == group for member in observations.judge_groups]
            parts.append(_build_product(items, judge_positions[is_member]))
    pairs = np.vstack(parts)
    cells = np.unique(pairs[pairs[:, 1] >= 0] @ [1, item_count])
    return np.asarray(np.c_[cells % item_count, cells // item_count])


def _build_product(items: IntArray, judges: IntArray) -> IntArray:
    return np.asarray(np.c_[items.repeat(len(judges)), np.tile(judges, len(items))])


def _index_conflicts(
    observations: Observations,
    judge_positions: Mapping[Label, int],
    conflicts: Iterable[tuple[Label, Label]],
) -> IntArray:
    """Return a row of indices for each conflict. A judge who is not available has the index -1."""
    item_indices = {item: index for index, item in enumerate(observations.items)}
    judge_indices = dict.fromkeys(observations.judges, -1) | dict(judge_positions)
    rows = []
    for conflict in conflicts if isinstance(conflicts, Iterable) else [conflicts]:
        if not isinstance(conflict, tuple | list) or len(conflict) != 2:
            raise InputError(
                f"conflicts must hold (item, judge) pairs, not {conflict!r:.80}",
                code="invalid_type",
                parameter="conflicts",
            )
        item, judge = conflict
        for role, label, indices in ("item", item, item_indices), ("judge", judge, judge_indices):
            if not isinstance(label, Hashable) or label not in indices:
                raise InputError(
                    f"the conflict ({item!r}, {judge!r}) names the unknown {role} {label!r}; the "
                    f"{role}s are {format_labels(indices)}",
                    code="unknown_label",
                    parameter="conflicts",
                    label=label,
                )
        rows.append((item_indices[item], judge_indices[judge]))
    return np.array(rows, np.int64).reshape(-1, 2)


def _resolve_capacities(
    max_per_judge: int | Mapping[Label, int] | None,
    judges: Labels,
    eligible_counts: IntArray,
    count: int,
) -> IntArray:
    """Return each judge's cap. The default is the lowest common one that allows `count` reviews."""
    if max_per_judge is not None and not isinstance(max_per_judge, Mapping):
        return np.full(len(judges), min(validate_integer("max_per_judge", max_per_judge), count))
    explicit_caps = max_per_judge or {}
    positions = {judge: position for position, judge in enumerate(judges)}
    if unknown_judges := [judge for judge in explicit_caps if judge not in positions]:
        raise InputError(
            f"max_per_judge names {format_labels(unknown_judges)}, but the available judges are "
            f"{format_labels(judges)}",
            code="unknown_label",
            parameter="max_per_judge",
            labels=unknown_judges,
        )
    capacities = np.zeros(len(judges), np.int64)
    has_default = np.ones(len(judges), bool)
    for judge, cap in explicit_caps.items():
        cap = validate_integer(f"max_per_judge[{judge!r}]", cap, 0)
        capacities[positions[judge]] = min(cap, count)
        has_default[positions[judge]] = False
    for default_cap in range(1, count + 1):
        capacities[has_default] = default_cap
        if np.minimum(capacities, eligible_counts).sum() >= count:
            break
    return capacities
