"""The `ModelFamily` of Gordon and Truchon's generalized Mallows model."""

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.ballot_ranks import find_ranked_items
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError, Message, Option
from pyrank.limits import MAX_FIT_ITEMS
from pyrank.models.base import Displacements, FittedModel, ParameterAxis, Sampler
from pyrank.models.bias_identifiability import validate_judge_bias
from pyrank.models.config import FitConfig
from pyrank.models.linearization import Linearization
from pyrank.models.mallows import predictive
from pyrank.models.mallows.map_order import find_map_order
from pyrank.models.mallows.sampler import MallowsSampler
from pyrank.models.mallows.summary import MallowsSummary
from pyrank.models.mallows.thurstone import ThurstoneLinearization
from pyrank.models.measurement import MeasurementModel
from pyrank.models.utility.estimates import has_common_unit
from pyrank.summary.model_summary import ModelSummary
from pyrank.validation import validate_integer


class MallowsFamily:
    """Ballots are noisy permutations of one true order. See `ModelFamily` for the methods."""

    name = "mallows"
    required_parameters = frozenset({"alpha", "beta"})
    parameter_axes: Mapping[str, ParameterAxis] = MappingProxyType(
        {"merit": "item", "reliability": "judge", "bias": "judge"}
    )
    has_merits = False

    def validate(self, observations: Observations, config: FitConfig) -> None:
        if observations.kind == "pairs":
            raise InputError(
                f"model {self.name!r} requires ranks or scores, not pairwise comparisons",
                code="unsupported_data",
                model=self.name,
            )
        for parameter in "weights", "covariates":
            if getattr(observations, parameter) is not None:
                raise InputError(
                    t"the Mallows model cannot use {parameter}; omit them, or pass "
                    t"{Option('model', 'utility')} without the Mallows model's options",
                    code="unsupported_data",
                    model=self.name,
                    parameter=parameter,
                )
        validate_integer("the number of items to fit", len(observations.items), 1, MAX_FIT_ITEMS)
        validate_judge_bias(observations, config)

    def create_sampler(
        self, observations: Observations, config: FitConfig, thread_count: int
    ) -> Sampler:
        return MallowsSampler(self, observations, config, thread_count)

    def suggest_convergence_remedy(self, fit: FittedModel, is_timeout: bool) -> Message:
        if is_timeout:
            remedy = t"A fit with {Option('beta', 0)} is much faster."
        else:
            remedy = t"Or fix a parameter, such as {Option('beta', 0)}."
        if "reliability" in fit.params:
            remedy += (
                t" Or fit without {Option('reliability', True)}: if the judges form two clusters, "
                t"each chain assigns high reliability to one of them."
            )
        return remedy

    def find_map_order(self, fit: FittedModel, timeout_seconds: float) -> Ranking:
        return find_map_order(fit, timeout_seconds)

    def predict_outcomes(
        self, fit: FittedModel, first_indices: IntArray, second_indices: IntArray
    ) -> FloatArray:
        return predictive.predict_outcomes(fit, first_indices, second_indices)

    def linearize(self, fit: FittedModel, thread_count: int) -> Linearization:
        return ThurstoneLinearization(fit, thread_count)

    def summarize(self, fit: FittedModel) -> ModelSummary:
        return MallowsSummary(fit, has_common_unit(fit.observations))

    def create_measurement_model(self, fit: FittedModel) -> MeasurementModel:
        """Scale the ranks so that a displacement has the variance 2 / (α² + 2β) of the model."""
        slope = np.sqrt(fit.params["alpha"].mean() ** 2 + 2 * fit.params["beta"].mean())
        weights = np.ones(len(fit.observations.judges))
        if "reliability" in fit.params:
            weights = fit.params["reliability"].mean(axis=(0, 1))
        return MeasurementModel.from_log_odds(-slope * fit.draws.ranks.pooled_draws, weights)

    def supports_checks(self, observations: Observations) -> bool:
        return True

    def compute_log_likelihood(self, fit: FittedModel) -> FloatArray:
        ballot_indices = np.arange(fit.observations.ballot_count)
        draw_indices = np.arange(fit.draws.ranks.draw_count)
        view = predictive.create_posterior_view(fit, ballot_indices, draw_indices)
        return view.compute_log_likelihood()

    def is_log_likelihood_fast(self, fit: FittedModel) -> bool:
        return predictive.is_log_likelihood_fast(fit)

    def simulate_ballots(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> FloatArray:
        view = predictive.create_posterior_view(fit, ballot_indices, draw_indices)
        midranks = view.sample_ballots(seed).reshape(len(draw_indices), len(ballot_indices), -1)
        item_indices = find_ranked_items(fit.observations.select_ballots(ballot_indices))
        return midranks.take(rank_labels(fit.items)[item_indices], axis=2)

    def compute_displacements(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> Displacements:
        view = predictive.create_posterior_view(fit, ballot_indices, draw_indices)
        observed, replicated = view.compute_displacements(seed)
        shape = len(draw_indices), len(ballot_indices), -1
        return Displacements(observed.reshape(shape), replicated.reshape(shape))

    def estimate_simulation_nanoseconds(self, fit: FittedModel) -> float:
        return predictive.estimate_simulation_nanoseconds(fit)
