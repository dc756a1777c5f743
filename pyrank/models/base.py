"""The interface that every model family implements. Code above `models` uses nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from pyrank.arrays import BoolArray, FloatArray, IntArray, RankDraws
from pyrank.data.observations import Observations
from pyrank.decision.ranking import Ranking
from pyrank.errors import Message
from pyrank.labels import Labels
from pyrank.models.config import FitConfig
from pyrank.models.draws import Draws
from pyrank.models.linearization import Linearization
from pyrank.models.measurement import MeasurementModel
from pyrank.progress import ProgressCallback
from pyrank.summary.model_summary import ModelSummary

type ParameterAxis = Literal["item", "judge", "context", "effect"]


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model family, the observations that it was fitted to, and the posterior draws.

    Attributes
    ----------
    family : ModelFamily
    observations : Observations
    draws : Draws
    settings : mapping
        The stored `FitConfig`, the run length, and what the sampler reports about itself.
    notes : tuple of str
        Remarks on the observations and on the accuracy of the fit.
    """

    family: ModelFamily
    observations: Observations
    draws: Draws
    settings: Mapping[str, Any]
    notes: tuple[str, ...] = ()

    @property
    def items(self) -> Labels:
        """The labels of the last axis of `rank_draws`."""
        return self.draws.ranks.items

    @property
    def rank_draws(self) -> RankDraws:
        """The true ranks: chains × draws × items."""
        return self.draws.ranks.rank_draws

    @property
    def params(self) -> dict[str, FloatArray]:
        """The parameters' draws, by name."""
        return self.draws.params

    @property
    def axis_labels(self) -> dict[ParameterAxis, Labels]:
        """The labels of each axis that a vector parameter can have."""
        observations = self.observations
        return {
            "item": observations.items,
            "judge": observations.judges,
            "context": observations.contexts,
            "effect": tuple(self.settings.get("effects", ())),
        }

    @property
    def supports_checks(self) -> bool:
        """Whether predictive checks are available."""
        return self.family.supports_checks(self.observations)

    @cached_property
    def summary(self) -> ModelSummary:
        """The family's summary of this fit."""
        return self.family.summarize(self)


class Displacements(NamedTuple):
    """Total absolute rank displacement from the true order: draws × ballots × thirds of it."""

    observed: FloatArray
    replicated: FloatArray


class Sampler(Protocol):
    """A family's running Markov chains. Every array is aligned with the observations' items.

    Attributes
    ----------
    chain_count : int
    initial_thinning : int
        The number of sweeps between draws with which most fits converge.
    bytes_per_draw : int
        The memory that one stored draw takes.
    """

    chain_count: int
    initial_thinning: int
    bytes_per_draw: int

    def sample(self, draw_count: int, thinning: int, progress: ProgressCallback) -> FittedModel:
        """Return `draw_count` draws of each chain, after a warm-up. A later call continues them."""

    def find_exchangeable_neighbors(self, order: IntArray) -> BoolArray:
        """Return whether each two adjacent items of `order` have equal sufficient statistics."""


class ModelFamily(Protocol):
    """A statistical model of observations given a true order. An instance holds no state.

    Attributes
    ----------
    name : str
        The key in `models.registry`, and in saved fits.
    required_parameters : frozenset of str
        The parameters that every fit has.
    parameter_axes : mapping of str to {"item", "judge", "context", "effect"}
        What the last axis of each vector parameter is aligned with.
    has_merits : bool
        Whether the draws include the merits. Otherwise `linearize` takes them from another model.
    """

    name: str
    required_parameters: frozenset[str]
    parameter_axes: Mapping[str, ParameterAxis]
    has_merits: bool

    def validate(self, observations: Observations, config: FitConfig) -> None:
        """Raise `InputError` if the family cannot fit `observations` with `config`."""

    def create_sampler(
        self, observations: Observations, config: FitConfig, thread_count: int
    ) -> Sampler:
        """Initialize the chains."""

    def suggest_convergence_remedy(self, fit: FittedModel, is_timeout: bool) -> Message:
        """Return sentences on options that may make `fit` converge, or an empty string."""

    def find_map_order(self, fit: FittedModel, timeout_seconds: float) -> Ranking:
        """Return the order with the highest marginal posterior probability."""

    def predict_outcomes(
        self, fit: FittedModel, first_indices: IntArray, second_indices: IntArray
    ) -> FloatArray:
        """Return the probability that an unbiased judge prefers each first item to its second."""

    def linearize(self, fit: FittedModel, thread_count: int) -> Linearization:
        """Return the draws of utilities and the derivatives from which `fit` is calibrated."""

    def summarize(self, fit: FittedModel) -> ModelSummary:
        """Return the family-specific columns, estimates and findings of a result."""

    def create_measurement_model(self, fit: FittedModel) -> MeasurementModel:
        """Return how precisely a further review or comparison would measure the items."""

    def compute_log_likelihood(self, fit: FittedModel) -> FloatArray:
        """Return draws × ballots log-likelihoods, with the chains concatenated."""

    def is_log_likelihood_fast(self, fit: FittedModel) -> bool:
        """Return whether `compute_log_likelihood` takes at most a few seconds."""

    def supports_checks(self, observations: Observations) -> bool:
        """Return whether the methods below are available for a fit to `observations`."""

    def simulate_ballots(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> FloatArray:
        """Replicate each selected ballot under each selected draw, with the same items and ties.

        The result is draws × ballots × `find_ranked_items` of those ballots. It holds centered
        midranks, and NaN for a missing item. `draw_indices` refer to the concatenated chains.
        """

    def compute_displacements(
        self, fit: FittedModel, ballot_indices: IntArray, draw_indices: IntArray, seed: int
    ) -> Displacements:
        """Return the displacements of the selected ballots and of their replicates."""

    def estimate_simulation_nanoseconds(self, fit: FittedModel) -> float:
        """Return a deterministic estimate of the time that replicating one ballot takes."""
