"""Resolution of a study's `metrics=` and `losses=` arguments."""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

import numpy as np

from pyrank.arrays import IntArray
from pyrank.decision.loss import Loss
from pyrank.decision.losses.base import Kind
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.rules.custom import get_rule_name

type MetricFunction = Callable[..., float | None]
"""Takes a profile, a rule's `Ranking` and optionally `true_ranks`. `None` skips the replicate."""

type MetricLike = str | MetricFunction
type LossLike = Loss | Callable[[IntArray, IntArray], float]

AGREEMENT = "agreement"
CONVERGED = "converged"
DEFAULT_METRICS = ("condorcet_winner_exists", "condorcet_efficiency")
"""For a study without a true order."""

_NAMES = (
    *DEFAULT_METRICS,
    *("condorcet_loser_efficiency", "ties", AGREEMENT, "utility_efficiency"),
)
_RECALL_NAME = re.compile(r"top_([1-9][0-9]{0,8})_recall")
_MAX_MAGNITUDE = 1e100  # Sums of squares must stay finite.


@dataclass(frozen=True)
class MetricSlot:
    """One ratio that the core accumulates. `"agreement"` has a slot for each reference rule."""

    column: str
    metric: MetricLike
    reference_index: int = 0

    @property
    def recall_cutoff(self) -> int | None:
        """The k of `"top_k_recall"`, or `None` for another metric."""
        match = _RECALL_NAME.fullmatch(self.metric) if isinstance(self.metric, str) else None
        return None if match is None else int(match[1])

    @property
    def needs_true_order(self) -> bool:
        """Whether the metric is a recall, or a function with the parameter `true_ranks`."""
        if callable(self.metric):
            return "true_ranks" in inspect.signature(self.metric).parameters
        return self.recall_cutoff is not None


def select_metrics(
    metrics: MetricLike | Iterable[MetricLike] | Mapping[str, MetricLike],
) -> dict[str, MetricLike]:
    """Return the validated metrics by column name."""
    if isinstance(metrics, Mapping):
        return {str(name): _validate_metric(metric) for name, metric in metrics.items()}
    if isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    metrics_by_name: dict[str, MetricLike] = {}
    for metric in map(_validate_metric, metrics):
        name = get_rule_name(metric)
        if name in metrics_by_name:
            raise InputError(
                f"two metrics have the same name, {name!r}: pass them as {{name: metric}}",
                code="duplicate_label",
                parameter="metrics",
                label=name,
            )
        metrics_by_name[name] = metric
    return metrics_by_name


def list_metric_slots(metrics: Mapping[str, MetricLike], rule_count: int) -> list[MetricSlot]:
    """Return the slots of `metrics`, in the order of the core's columns."""
    return [
        MetricSlot(column, metric, reference_index)
        for column, metric in metrics.items()
        for reference_index in range(rule_count if metric == AGREEMENT else 1)
    ]


def validate_loss(loss: object) -> LossLike:
    """Return a `Loss`, also for a `Kind`, or a function of the true and the chosen ranks."""
    if isinstance(loss, Kind):
        wrapper = object.__new__(Loss)
        object.__setattr__(wrapper, "kind", loss)
        return wrapper
    if isinstance(loss, Loss):
        return loss
    if isinstance(loss, type) or not callable(loss) or not _accepts_arguments(loss, 2):
        raise InputError(
            f"each of losses must be a Loss, or a function of (true_ranks, ranks), not {loss!r}",
            code="invalid_type",
            parameter="losses",
        )
    return loss


def validate_returned_number(value: object, function: Callable[..., object], role: str) -> float:
    """Return what a user's metric or loss returned, as a float. A metric may return NaN or None."""
    if value is None and role == "metric":
        return math.nan
    if isinstance(value, Real | np.bool_):
        number = float(value)
        if abs(number) <= _MAX_MAGNITUDE or (math.isnan(number) and role == "metric"):
            return number
    raise InputError(
        f"the {role} {get_rule_name(function)!r} must return a finite number, not {value!r:.80}",
        code="invalid_value",
        parameter="metrics" if role == "metric" else "losses",
    )


def _validate_metric(metric: MetricLike) -> MetricLike:
    if callable(metric):
        keywords = ["true_ranks"] if MetricSlot("", metric).needs_true_order else []
        if not _accepts_arguments(metric, 2, keywords):
            raise InputError(
                f"the metric {get_rule_name(metric)!r} must take (profile, ranking) or "
                "(profile, ranking, true_ranks)",
                code="invalid_type",
                parameter="metrics",
            )
        return metric
    name = str(metric).lower().replace("-", "_")
    if name not in _NAMES and not _RECALL_NAME.fullmatch(name):
        raise InputError(
            f"there is no metric {metric!r}: choose from {format_labels(_NAMES, len(_NAMES))}, or "
            "a recall with its cutoff, such as 'top_3_recall'",
            code="invalid_choice",
            parameter="metrics",
            value=metric,
            choices=_NAMES,
        )
    return name


def _accepts_arguments(
    function: Callable[..., object], positional_count: int, keywords: Iterable[str] = ()
) -> bool:
    try:
        inspect.signature(function).bind(*range(positional_count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    except ValueError:  # a compiled function without a signature
        return True
    return True
