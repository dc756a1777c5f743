"""The ballot generator of `Study.from_result`: panels like one that was fitted."""

import hashlib
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import study as core
from pyrank.arrays import BoolArray, FloatArray, Seed, resolve_seed
from pyrank.decision.loss import Loss
from pyrank.errors import InputError, Option
from pyrank.models.utility.score_scaling import ScoreScaling
from pyrank.profile import Profile
lazy from pyrank.fitting import fit
lazy from pyrank.posterior import Posterior, get_fitted_model
lazy from pyrank.result.suggestions import MAX_SUGGESTIONS, suggest_reviews

type Assignment = Literal["even", "adaptive"]

_PARAMETER_NAMES = ("merit", "offset", "scale", "noise")
_KEPT_DRAW_COUNT = 100
_MAX_MARK_COUNT = 101  # More distinct scores are treated as continuous.
_HASH_LENGTH = 12
_INTERIM_CHAIN_COUNT = 2
_INTERIM_CHAIN_LENGTH = 200

# The score model's error distribution, as in `NoiseMixture` of the core.
_ERROR_PROBABILITIES = (0.968, 0.03, 0.002)
_ERROR_SCALES = (1.0, 3.0, 15.0)


class PanelPopulation:
    """Posterior draws of a score panel's merits and judges, and the marks that the judges used."""

    def __init__(self, posterior: Posterior) -> None:
        observations = get_fitted_model(posterior).observations
        validate_has_scores(observations.kind)
        if not posterior.params.keys() >= set(_PARAMETER_NAMES):
            raise InputError(
                t"a plan requires each judge's offset, scale and noise, which this fit lacks: "
                t"fit at most 20,000 judges with {Option('model', 'utility')}",
                code="unsupported_data",
                parameter="result",
            )
        self._draws = {}
        for name in _PARAMETER_NAMES:
            values = posterior.params[name]
            pooled = values.reshape(-1, values.shape[-1])
            self._draws[name] = np.array(
                pooled[:: math.ceil(len(pooled) / _KEPT_DRAW_COUNT)], "<f4"
            )
        self.item_count = len(observations.items)
        self.judge_count = len(observations.judges)
        self.review_count = max(1, round(observations.item_vote_counts.mean()))
        scaling = ScoreScaling(observations)
        self.has_common_unit = scaling.has_common_unit
        self._marks = np.unique(scaling.scores)
        data = b"".join(values.tobytes() for values in self._draws.values())
        self.digest = hashlib.sha256(data).hexdigest()[:_HASH_LENGTH]

    def sample_scores(
        self, true_ranks: ArrayLike, judge_count: int, rng: np.random.Generator
    ) -> FloatArray:
        """Return the score that each judge would give each item, under one posterior draw."""
        draw = rng.integers(len(self._draws["merit"]))
        merits = np.sort(self._draws["merit"][draw].astype(float))[::-1][
            np.asarray(true_ranks, int) - 1
        ]
        judges = np.resize(rng.permutation(self.judge_count), judge_count)
        offsets, scales, noises = (
            self._draws[name][draw, judges, np.newaxis] for name in _PARAMETER_NAMES[1:]
        )
        shape = judge_count, self.item_count
        errors = rng.normal(size=shape) * rng.choice(_ERROR_SCALES, shape, p=_ERROR_PROBABILITIES)
        center = merits.mean()
        scores: FloatArray = center + offsets + scales * (merits - center) + noises * errors
        if not self.has_common_unit:  # The parameters are then in standardized units.
            return scores
        marks = self._marks
        if len(marks) > _MAX_MARK_COUNT:
            return scores.clip(marks[0], marks[-1])
        return marks[np.searchsorted((marks[:-1] + marks[1:]) / 2, scores)]


@dataclass(frozen=True)
class FittedPanel:
    """Judges of `population` give `reviews_per_item` reviews for each item, on average.

    An adaptive assignment spreads half of them evenly, rounded up. It then fits those, and sends
    the others where `Result.suggest_reviews` would for a selection of `top` items.
    """

    population: PanelPopulation
    top: int
    reviews_per_item: int
    assignment: Assignment

    @property
    def study_key(self) -> str:
        return (
            f"FittedPanel(sha256={self.population.digest}, top={self.top}, "
            f"reviews_per_item={self.reviews_per_item}, assignment={self.assignment!r})"
        )

    def sample(self, true_ranks: ArrayLike, n_judges: int, rng: Seed) -> Profile:
        """See `Model.sample`."""
        generator = np.random.default_rng(rng)
        scores = self.population.sample_scores(true_ranks, n_judges, generator)
        item_count = self.population.item_count
        even_count = self.reviews_per_item
        if self.assignment == "adaptive":
            even_count = math.ceil(even_count / 2)
        is_assigned = np.array(
            core.sample_even_assignment(n_judges, item_count, even_count, resolve_seed(generator))
        )
        remaining_count = (self.reviews_per_item - even_count) * item_count
        while remaining_count > 0:
            batch_size = min(remaining_count, MAX_SUGGESTIONS)
            posterior = fit(
                _build_profile(scores, is_assigned),
                model="utility",
                chains=_INTERIM_CHAIN_COUNT,
                draws=_INTERIM_CHAIN_LENGTH,
                n_jobs=1,
                rng=generator,
            )
            reviews = suggest_reviews(
                get_fitted_model(posterior),
                Loss.top(self.top),
                batch_size,
                self.top,
                max_per_judge=None,
                conflicts=(),
                judges=range(n_judges),
            )
            is_assigned[reviews["judge"], reviews["item"]] = True
            remaining_count -= batch_size
        return _build_profile(scores, is_assigned)


def validate_has_scores(kind: str) -> None:
    """Raise `InputError` unless `kind`, that of some observations, is `"scores"`."""
    if kind != "scores":
        raise InputError(
            f"a plan requires reviews with scores, and these are {kind}: for ranks, run a study "
            "of SparseAssignment(VoteModel(alpha, beta), reviews_per_item)",
            code="unsupported_data",
            kind=kind,
        )


def _build_profile(scores: FloatArray, is_assigned: BoolArray) -> Profile:
    judges = np.flatnonzero(is_assigned.any(axis=1))
    observed_scores = np.where(is_assigned, scores, np.nan)[judges]
    return Profile.from_scores(observed_scores, judges=judges.tolist())
