"""Whether the observations identify the in-group bias γ."""

import numpy as np

from pyrank.arrays import BoolArray
from pyrank.data.ballot_ranks import count_ranked_items, encode_ballot_groups, list_missing_entries
from pyrank.data.observations import Observations
from pyrank.errors import InputError
from pyrank.models.config import FitConfig
from pyrank.summary.note import Note


def validate_judge_bias(observations: Observations, config: FitConfig) -> None:
    """Raise `InputError` if `config` has a bias for each judge or group, but γ is unidentified."""
    if config.has_judge_bias and (reason := explain_unidentified_bias(observations)):
        raise InputError(
            f"bias cannot be estimated for each {config.bias}: {reason}",
            code="unsupported_data",
            parameter="bias",
            value=config.bias,
        )


def describe_unidentified_bias(observations: Observations, config: FitConfig) -> tuple[Note, ...]:
    """Return a note if groups were supplied and γ is free, but γ is not identified."""
    has_groups = observations.judge_groups or observations.item_groups
    if not has_groups or "gamma" in config.fixed_parameters:
        return ()
    reason = explain_unidentified_bias(observations)
    if reason is None:
        return ()
    return (Note(f"Bias cannot be measured: {reason}.", code="unidentified_bias", reason=reason),)


def explain_unidentified_bias(observations: Observations) -> str | None:
    """Return the reason that `observations` carry no information on γ, or `None` if they do."""
    if observations.judge_groups is None or observations.item_groups is None:
        return "it takes groups for both the judges and the items"
    if observations.kind == "pairs":
        return _explain_unidentified_pairwise_bias(observations)
    ballot_codes, item_codes = encode_ballot_groups(observations)
    if not np.isin(ballot_codes, item_codes).any():
        return "no judge shares a group with an item"
    if not find_bias_informative_ballots(observations).any():
        return "no judge ranked both an item of their own group and another"
    if np.ptp(ballot_codes) == 0:
        return "all the judges are of one group, so favor cannot be told from its merit"
    return None


def find_bias_informative_ballots(observations: Observations) -> BoolArray:
    """Return a mask of the ballots that rank both an in-group item and an out-group item."""
    ballot_count = observations.ballot_count
    if observations.unranked == "last" and observations.has_groups:
        ballot_codes, item_codes = encode_ballot_groups(observations)
        sorted_codes = np.sort(item_codes)
        group_ends = sorted_codes.searchsorted(ballot_codes, side="right")
        ballots, items = list_missing_entries(observations)
        is_missing_in_group = ballot_codes[ballots] == item_codes[items]
        in_group_counts = group_ends - sorted_codes.searchsorted(ballot_codes)
        in_group_counts -= np.bincount(ballots[is_missing_in_group], minlength=ballot_count)
    else:
        combined = observations.combined
        in_group_ballots = combined.entry_ballot_indices[combined.entry_in_group]
        in_group_counts = np.bincount(in_group_ballots, minlength=ballot_count)
    return (in_group_counts > 0) & (in_group_counts < count_ranked_items(observations))


def _explain_unidentified_pairwise_bias(observations: Observations) -> str | None:
    pairwise_counts = observations.pairwise_counts
    if not pairwise_counts.has_group_differences:
        return "no judge compared an item of their own group with another"
    if pairwise_counts.is_bias_confounded():
        return "favor cannot be told from merit until judges of other groups see these items"
    return None
