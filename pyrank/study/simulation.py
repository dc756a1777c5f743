"""Runs replicates in the C++ core, with adapters for the rules, losses and metrics in Python."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import study as core
from pyrank.arrays import FloatArray
from pyrank.decision.loss import Loss
from pyrank.decision.losses.base import NativeLoss
from pyrank.decision.ranking import Ranking
from pyrank.models.prior import SHARED_PARAMETERS, Prior
from pyrank.profile import Profile
from pyrank.rules import Optimum, Rule, RuleLike, ScoringRule, apply
from pyrank.rules.selection import REGISTERED_RULES
from pyrank.study.generators import CallbackGenerator, create_core_generator, wrap_custom_generator
from pyrank.study.grid_point import GridPoint
from pyrank.study.keys import derive_stream_seed
from pyrank.study.metrics import AGREEMENT, LossLike, MetricSlot, validate_returned_number
from pyrank.study.profiles import build_profile
from pyrank.vote_model import VoteModel
lazy from pyrank.fitting import fit

_CHAIN_COUNT = 2
_MIN_DIAGNOSED_DRAWS = 8  # for each chain


class _RuleOutput(NamedTuple):
    """A row of ranks for each loss, or else the costs from whose optimal orders one is drawn."""

    ranks: ArrayLike | None = None
    costs: FloatArray | None = None
    is_converged: bool | None = None


class Simulation:
    """The C++ simulation of one grid point."""

    def __init__(self, point: GridPoint) -> None:
        profiles = _ProfileSource(point)
        self._core_simulation = core.Simulation(
            point.item_count,
            point.judge_count,
            create_core_generator(profiles.generator, point.item_count),
            [_create_rule_adapter(rule, point, profiles) for rule in point.rules],
            [_create_loss_adapter(loss, point.item_count) for loss in point.losses],
            [_create_metric(slot, profiles) for slot in point.metrics],
            point.traits.has_true_order,
        )
        self._seed = derive_stream_seed(
            point.study_seed, point.item_count, point.judge_count, point.generator
        )

    def run_replicates(self, first_replicate: int, replicate_count: int) -> FloatArray:
        """Return the sums over these replicates, in the layout that `Accumulator` takes."""
        return self._core_simulation.run(self._seed, first_replicate, replicate_count)


class _ProfileSource:
    """Gives all of a replicate's callbacks the same `Profile`."""

    def __init__(self, point: GridPoint) -> None:
        self.generator = wrap_custom_generator(point.generator)
        self._has_groups = point.traits.has_in_group_bias
        self._profiles_by_seed: dict[int, Profile] = {}

    def get_profile(self, ranks: FloatArray, scores: FloatArray, seed: int) -> Profile:
        """Return the profile of the replicate that `seed` identifies."""
        if isinstance(self.generator, CallbackGenerator):
            return self.generator.latest_profile
        if seed not in self._profiles_by_seed:
            self._profiles_by_seed = {seed: build_profile(ranks, scores, self._has_groups)}
        return self._profiles_by_seed[seed]


def _create_loss_adapter(loss: LossLike, item_count: int) -> core.LossAdapter:
    if isinstance(loss, Loss) and isinstance(loss.kind, NativeLoss):
        return core.make_native_loss((loss.name, loss.parameters), item_count)

    def compute_loss(true_positions: list[int], chosen_order: list[int]) -> float:
        if isinstance(loss, Loss):
            true_ranks = np.array([true_positions], np.int16) + 1
            return float(loss.of_draws(true_ranks, np.array(chosen_order))[0])
        value = loss(np.add(true_positions, 1), np.argsort(chosen_order) + 1)
        return validate_returned_number(value, loss, "loss")

    return core.make_callback_loss(compute_loss)


def _create_metric(slot: MetricSlot, profiles: _ProfileSource) -> core.Metric:
    metric = slot.metric
    if metric == AGREEMENT:
        return core.make_agreement_metric(slot.reference_index)
    if slot.recall_cutoff is not None:
        return core.make_recall_metric(slot.recall_cutoff)
    if isinstance(metric, str):
        return core.make_native_metrics()[metric]
    needs_true_order = slot.needs_true_order

    def compute_value(
        ranks: FloatArray, scores: FloatArray, seed: int, positions: list[int], order: list[int]
    ) -> float:
        profile = profiles.get_profile(ranks, scores, seed)
        keywords = {"true_ranks": np.add(positions, 1)} if needs_true_order else {}
        value = metric(profile, Ranking(profile.items, np.argsort(order) + 1), **keywords)
        return validate_returned_number(value, metric, "metric")

    return core.make_callback_metric(compute_value)


def _create_rule_adapter(
    rule: RuleLike, point: GridPoint, profiles: _ProfileSource
) -> core.RuleAdapter:
    if point.is_native(rule):
        return _create_native_rule(rule, point)
    rank_profile: Callable[[Profile, int], _RuleOutput]
    if point.is_sampled(rule):
        rank_profile = partial(_rank_by_fit, point.known_model if rule == "mel" else None, point)
    else:
        function = rule if callable(rule) else REGISTERED_RULES[rule]
        rank_profile = partial(_rank_by_rule, function, max(len(point.losses), 1))
    return core.make_callback_rule(
        lambda ranks, scores, seed: rank_profile(profiles.get_profile(ranks, scores, seed), seed)
    )


def _create_native_rule(rule: RuleLike, point: GridPoint) -> core.RuleAdapter:
    if isinstance(rule, ScoringRule):
        return core.make_scoring_rule(rule.points)
    if rule == "maximum_likelihood":
        return core.make_maximum_likelihood_rule(point.known_model.alpha, point.known_model.beta)
    if point.is_sampled(rule):
        return _create_sampled_rule(
            point.item_count,
            point.judge_count,
            point.known_model if rule == "mel" else None,
            point.draw_count,
            tuple(point.core_losses),
        )
    if rule == "mel":
        return core.make_exact_bayes_rule(
            point.item_count, point.judge_count, point.known_model.params, point.core_losses
        )
    return core.make_native_rules()[str(rule)]


@lru_cache(maxsize=2)  # The next chunk usually needs the same tables of normalizers.
def _create_sampled_rule(
    item_count: int,
    judge_count: int,
    known_model: VoteModel | None,
    draw_count: int,
    losses: tuple[tuple[str, tuple[float, ...]], ...],
) -> core.RuleAdapter:
    fixed_parameters = {"gamma": 0.0}
    if known_model is not None:
        fixed_parameters = dict(zip(SHARED_PARAMETERS, known_model.params, strict=True))
    prior = list(Prior().table(fixed_parameters))
    return core.make_sampled_bayes_rule(item_count, judge_count, prior, draw_count, losses)


def _rank_by_rule(rule: Rule, row_count: int, profile: Profile, seed: int) -> _RuleOutput:
    ranking = apply(rule, profile)
    if isinstance(ranking, Optimum) and ranking.optimal and not ranking.unique:
        return _RuleOutput(costs=ranking.costs)
    return _RuleOutput([ranking.ranks] * row_count)


def _rank_by_fit(
    known_model: VoteModel | None, point: GridPoint, profile: Profile, seed: int
) -> _RuleOutput:
    """Minimize each posterior expected loss. Without `known_model`, estimate the parameters."""
    alpha, beta, gamma = (None, None, None) if known_model is None else known_model.params
    chain_length = (point.draw_count + _CHAIN_COUNT - 1) // _CHAIN_COUNT
    posterior = fit(
        profile,
        model=point.family_name if known_model is None else "mallows",
        alpha=alpha,
        beta=beta,
        gamma=gamma,
        chains=_CHAIN_COUNT,
        draws=chain_length,
        n_jobs=1,
        rng=seed,
    )
    is_converged = False
    if chain_length >= _MIN_DIAGNOSED_DRAWS:
        diagnostics = posterior.diagnostics()
        is_converged = bool(
            diagnostics.worst_rhat < core.MAX_RHAT and diagnostics.least_ess >= core.MIN_ESS
        )
    ranks = [posterior.optimal_order(loss).ranks for loss in point.objectives]
    return _RuleOutput(ranks, is_converged=is_converged)
