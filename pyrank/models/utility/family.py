"""The `ModelFamily` in which each item has a latent utility."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.observations import Observations
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError, Message, Option
from pyrank.limits import MAX_FIT_SCORES, validate_limit
from pyrank.models.base import Displacements, FittedModel, ParameterAxis, Sampler
from pyrank.models.bias_identifiability import validate_judge_bias
from pyrank.models.config import FitConfig
from pyrank.models.linearization import Linearization
from pyrank.models.measurement import MeasurementModel
from pyrank.models.utility import measurement, predictive
from pyrank.models.utility.covariates import validate_covariates
from pyrank.models.utility.estimates import (
    compute_mean_utilities,
    has_common_unit,
    has_score_likelihood,
)
from pyrank.models.utility.linearization import UtilityLinearization
from pyrank.models.utility.ordinal import OrdinalSampler
from pyrank.models.utility.score_summary import ScoreSummary
from pyrank.models.utility.scores import ScoreSampler
from pyrank.models.utility.summary import UtilitySummary
from pyrank.summary.model_summary import ModelSummary
from pyrank.summary.note import Note


class UtilityFamily:
    """Scores, orders and pairs are noisy views of utilities. See `ModelFamily` for the methods."""

    name = "utility"
    required_parameters = frozenset({"merit", "sigma"})
    parameter_axes: Mapping[str, ParameterAxis] = MappingProxyType(
        {
            "merit": "item",
            "context_offset": "context",
            "offset": "judge",
            "scale": "judge",
            "noise": "judge",
            "reliability": "judge",
            "bias": "judge",
            "effects": "effect",
        }
    )
    has_merits = True

    def validate(self, observations: Observations, config: FitConfig) -> None:
        if config.has_judge_effects and not observations.judges:
            raise InputError(
                t"{Option('reliability', True)} and {Option('bias')} estimate per-judge "
                t"parameters, and these comparisons name no judge",
                code="unsupported_data",
                parameter="reliability" if config.reliability else "bias",
            )
        if name := min(config.fixed_parameters.keys() - {"gamma"}, default=None):
            raise InputError(
                f"{name} is a parameter of the Mallows model, and cannot be set for head-to-head "
                "results or the utility model, which has a merit for each item instead",
                code="conflicting_options",
                parameter=name,
            )
        if has_score_likelihood(observations):
            score_count = float(observations.item_vote_counts.sum(dtype=float))
            validate_limit(score_count, MAX_FIT_SCORES, "scores to fit (including ballot counts)")
            if observations.weights is not None:
                raise InputError(
                    "the model of scores cannot use weights; give whole numbers as counts",
                    code="unsupported_data",
                    parameter="weights",
                )
        elif config.reliability and observations.kind != "pairs":
            raise InputError(
                t"the utility model estimates reliability from scores or pairs; for orders, pass "
                t"{Option('model', 'mallows')} or omit {Option('reliability', True)}",
                code="conflicting_options",
                parameter="reliability",
            )
        validate_covariates(observations)
        validate_judge_bias(observations, config)

    def create_sampler(
        self, observations: Observations, config: FitConfig, thread_count: int
    ) -> Sampler:
        sampler_type = ScoreSampler if has_score_likelihood(observations) else OrdinalSampler
        return sampler_type(self, observations, config, thread_count)

    def suggest_convergence_remedy(self, fit: FittedModel, is_timeout: bool) -> Message:
        return ""

    def find_map_order(self, fit: FittedModel, timeout_seconds: float) -> Ranking:
        """Return the order that clearly recurs in the draws, or else that of the mean utilities."""
        loss = Loss.all_or_nothing()
        try:
            return fit.draws.ranks.find_optimal_order(loss, timeout_seconds)
        except InputError:
            ranks = np.argsort(np.argsort(-compute_mean_utilities(fit))) + 1
        note = Note(
            "No order recurs in the draws. This is that of the mean merits, unproved as the mode.",
            code="unproved_mode",
        )
        value = float(fit.draws.ranks.compute_expected_loss(ranks, loss))
        return Ranking(fit.items, ranks, value=value, bound=0.0, optimal=False, notes=(note,))

    def predict_outcomes(
        self, fit: FittedModel, first_indices: IntArray, second_indices: IntArray
    ) -> FloatArray:
        return predictive.predict_outcomes(fit, first_indices, second_indices)

    def linearize(self, fit: FittedModel, thread_count: int) -> Linearization:
        return UtilityLinearization(fit)

    def summarize(self, fit: FittedModel) -> ModelSummary:
        summary_type = ScoreSummary if has_score_likelihood(fit.observations) else UtilitySummary
        return summary_type(fit, has_common_unit(fit.observations))

    def create_measurement_model(self, fit: FittedModel) -> MeasurementModel:
        return measurement.create_measurement_model(fit)

    def supports_checks(self, observations: Observations) -> bool:
        return observations.kind != "pairs"

    def compute_log_likelihood(self, fit: FittedModel) -> FloatArray:
        return predictive.compute_log_likelihood(fit)

    def is_log_likelihood_fast(self, fit: FittedModel) -> bool:
        return predictive.is_log_likelihood_fast(fit)

    def simulate_ballots(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> FloatArray:
        simulator = predictive.BallotSimulator(fit, ballot_indices, draw_indices, seed)
        return simulator.simulate_ballots()

    def compute_displacements(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> Displacements:
        simulator = predictive.BallotSimulator(fit, ballot_indices, draw_indices, seed)
        return simulator.compute_displacements()

    def estimate_simulation_nanoseconds(self, fit: FittedModel) -> float:
        return predictive.estimate_simulation_nanoseconds(fit)
