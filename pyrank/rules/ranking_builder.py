"""The steps that all rules share: input validation and construction of the `Ranking`."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import rules as core
from pyrank.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_centered_midranks,
    compute_competition_ranks,
)
from pyrank.data.observations import Observations
from pyrank.decision.majority_violations import MAX_CHECKED_POSITIONS
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.models.utility.score_scaling import round_scores
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.summary.note import Note


def validate_profile(profile: object, *, accepts_pairs: bool = False) -> None:
    """Raise `InputError` unless a rule can use everything in `profile`."""
    if not isinstance(profile, Profile | Comparisons if accepts_pairs else Profile):
        advice = "create one with pyrank.read or Profile.from_ranks"
        if isinstance(profile, Comparisons):
            advice = "copeland, schulze, ranked_pairs and kemeny take comparisons"
        raise InputError(
            f"a rule takes a Profile, not a {type(profile).__name__}: {advice}",
            code="invalid_type",
            parameter="profile",
        )
    if parameter := find_unsupported_field(profile.observations):
        raise InputError(
            f"a rule cannot use {parameter}; omit them, or use pyrank.rank",
            code="unsupported_data",
            parameter=parameter,
        )


def find_unsupported_field(observations: Observations) -> str | None:
    """Return the name of a field of `observations` that no rule can use, if there is one."""
    if observations.covariates is not None:
        return "covariates"
    return "weights" if observations.weights is not None and observations.kind != "pairs" else None


def apply_pairwise_rule(
    name: str, data: Profile | Comparisons, *, include_scores: bool = False
) -> Ranking:
    """Apply the C++ rule `name`, which depends only on the pairwise wins."""
    if not isinstance(data, Comparisons):
        return apply_native_rule(name, data, include_scores=include_scores)
    validate_profile(data, accepts_pairs=True)
    no_ballots = np.empty((0, len(data.items)))
    wins = round_scores(data.pair_counts)  # Weights of 0.1 and 0.2 tie with one of 0.3.
    ranks, scores, *_ = core.apply_rule(name, no_ballots, np.empty(0), wins)
    return build_ranking(data, ranks, scores if include_scores else None)


def apply_native_rule(name: str, profile: Profile, *, include_scores: bool = False) -> Ranking:
    """Apply the C++ rule `name`. Pass `include_scores` if its scores alone determine the ranks."""
    validate_profile(profile)
    # Up to this size, the check for majority violations needs the whole cached matrix anyway.
    pair_counts = profile.pair_counts if len(profile.items) <= MAX_CHECKED_POSITIONS else None
    ranks, scores, is_approximate = core.apply_rule(
        name, profile.ranks, profile.counts, pair_counts
    )
    ranking = build_ranking(profile, ranks, scores if include_scores else None)
    if not is_approximate:
        return ranking
    note = Note(
        "There are too many ways to break the ties, so tied items were eliminated together.",
        code="simultaneous_elimination",
    )
    return replace(ranking, notes=(note, *ranking.notes))


def build_ranking(
    profile: Profile | Comparisons, ranks: ArrayLike, scores: ArrayLike | None = None
) -> Ranking:
    """Build a `Ranking` with notes from competition ranks, with unobserved items in the middle."""
    rank_vector = np.asarray(ranks, dtype=np.int64)
    score_vector = None if scores is None else np.array(scores, dtype=float)
    if profile.observations.connectivity.unobserved_items:
        sort_keys = center_unobserved_items(profile, rank_vector)
        rank_vector = compute_competition_ranks(sort_keys).astype(np.int64)
        if score_vector is not None:
            score_vector[_find_unobserved_items(profile)] = np.nan
    notes = build_notes(profile, rank_vector)
    return Ranking(profile.items, rank_vector, scores=score_vector, notes=notes)


def center_unobserved_items(
    profile: Profile | Comparisons, ranks: IntArray
) -> FloatArray | IntArray:
    """Return keys that sort like `ranks`, except that items on no ballot are in the middle."""
    if not profile.observations.connectivity.unobserved_items:
        return ranks
    observed_ranks = np.where(_find_unobserved_items(profile), np.nan, ranks)
    return np.nan_to_num(compute_centered_midranks(observed_ranks))


def build_notes(profile: Profile | Comparisons, ranks: IntArray) -> tuple[str, ...]:
    """Return the profile's notes, and a note on any majorities that `ranks` violates."""
    return (*profile.notes, *profile.describe_majority_violations(ranks))


def _find_unobserved_items(profile: Profile | Comparisons) -> BoolArray:
    if isinstance(profile, Comparisons):
        return np.asarray(profile.n_played == 0)
    return np.asarray(np.isnan(profile.ranks).all(axis=0))
