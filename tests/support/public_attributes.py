"""The documented attributes of data and posteriors, as JSON values that compare exactly."""

import datetime as dt
import uuid
from decimal import Decimal
from fractions import Fraction

import numpy as np

import pyrank as pr

LABELS_OF_EVERY_TYPE = [
    *("007", 7, 7.5, "7", True, None, ("a", (1, 2)), frozenset([1]), b"\xff", "=é\0\ud800", 10**30),
    *(dt.date(2002, 2, 21), dt.datetime(2002, 2, 21, tzinfo=dt.UTC)),
    *(dt.time(3), dt.timedelta(-1, 5)),
    *(Decimal("0.10"), Fraction(1, 3), uuid.UUID(int=5), float("inf"), 2j),
]

_SHARED_ATTRIBUTES = (
    *("items", "judges", "ballots", "counts", "judge_groups", "item_groups", "origin"),
    *("pair_counts", "notes"),
)
_PROFILE_ATTRIBUTES = (
    *("ranks", "listed", "scores", "lower_is_better", "own", "n_judges", "by_judge", "n_reviews"),
    *("mean_scores", "without_order", "never_seen", "linked_groups"),
)
_COMPARISONS_ATTRIBUTES = (
    *("winners", "losers", "drawn", "judge_of", "ballot_of", "n_comparisons", "n_played", "units"),
)


def format_value(value):
    """Return a `repr` that distinguishes label types and treats NaN as equal to itself."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.tolist()}"
    if type(value) is tuple:
        return f"({', '.join(map(format_value, value))})"
    return ascii(value)


def collect_data_attributes(data):
    """Return the attributes of a `Profile` or a `Comparisons`."""
    is_profile = isinstance(data, pr.Profile)
    names = _SHARED_ATTRIBUTES + (_PROFILE_ATTRIBUTES if is_profile else _COMPARISONS_ATTRIBUTES)
    attributes = {name: format_value(getattr(data, name)) for name in names}
    if is_profile:
        attributes["table"] = data.table().to_csv()
    else:
        attributes["pairings"] = format_value(tuple(data.pairings.totals))
    return attributes | {"repr": repr(data)}


def collect_posterior_attributes(posterior):
    """Return the stored attributes of a `Posterior`, with those of its data."""
    attributes = {
        name: format_value(getattr(posterior, name))
        for name in ("items", "rank_draws", "notes", "settings")
    }
    attributes["params"] = {name: format_value(draws) for name, draws in posterior.params.items()}
    attributes["has_model"] = posterior.find_mode is not None
    attributes["data"] = posterior.profile and collect_data_attributes(posterior.profile)
    return attributes
