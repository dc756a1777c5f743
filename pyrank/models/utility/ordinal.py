"""The `Sampler` for orders (Plackett–Luce) and pairs (Bradley–Terry)."""

from typing import NamedTuple

import numpy as np

from pyrank._core import utility as core
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.label_encoding import rank_labels
from pyrank.data.observations import Observations
from pyrank.data.segments import compute_offsets
from pyrank.models.base import FittedModel, ModelFamily
from pyrank.models.bias_identifiability import describe_unidentified_bias
from pyrank.models.config import FitConfig
from pyrank.models.draws import Draws
from pyrank.models.utility.covariates import Covariates
from pyrank.models.utility.design import NO_INDEX, Design, permute_columns, split_chains
from pyrank.models.utility.pair_approximation import APPROXIMATION_NOTE, approximate_pair_likelihood
from pyrank.models.utility.symmetry import find_exchangeable_neighbors
from pyrank.progress import ProgressCallback

# Simulated Swiss and rating-matched schedules fail these criteria; divisions and ladders meet them.
_GRAPH_CRITERIA = core.GraphCriteria(max_eigenvalue=0.15, max_explained_fraction=0.25)
_GRAPH_SCALE_RATIO = 0.15  # of the log-normal median of ω to the prior mean of σ
_BYTES_PER_VALUE = 14  # a rank, and a parameter in single and double precision
_SCALAR_NAMES = ("sigma", "graph_scale", "bias_spread", "gamma")


class _Entries(NamedTuple):
    """A lower value is better. +∞ is an omitted item of a top list, and NaN a missing one."""

    ballot_indices: IntArray
    item_indices: IntArray
    values: FloatArray
    is_in_group: BoolArray


class OrdinalModel:
    """The core's model of `observations`, with the numbering that it uses.

    With a `thread_count`, the likelihood of many comparisons may be approximated. The model can
    then be sampled, but has no pointwise log-likelihood.
    """

    def __init__(
        self, observations: Observations, config: FitConfig, thread_count: int | None = None
    ) -> None:
        self.design = design = Design(observations, config)
        self.covariates = Covariates(observations)
        approximation = None
        if thread_count is not None:
            approximation = approximate_pair_likelihood(
                observations, self.covariates, config, thread_count
            )
        self.notes = list(self.covariates.notes)
        self.has_gamma = bool(observations.entry_in_group.any())
        if approximation is None:
            covariate_values, covariate_rows = self.covariates.factorize_rows()
        else:
            self.notes.append(APPROXIMATION_NOTE)
            observations = approximation.pair_totals
            covariate_values = np.empty((0, len(self.covariates.names)))
            covariate_rows = np.full(len(observations.values), NO_INDEX)
        self.judge_numbers = rank_labels(observations.judges if config.reliability else ())
        entries = _collect_entries(observations.combined)
        self.has_gamma |= bool(entries.is_in_group.any())  # A top list may omit them all.
        judge_indices = observations.judge_indices[entries.ballot_indices]
        sizes = np.bincount(entries.ballot_indices, minlength=observations.ballot_count)
        reliability_units = np.empty(0, np.int64)
        if config.reliability:
            reliability_units = np.append(self.judge_numbers, NO_INDEX)[observations.judge_indices]
        core_entries = core.Entries(
            len(observations.items),
            design.bias_unit_count,
            compute_offsets(sizes),
            design.item_numbers[entries.item_indices],
            design.find_bias_units(judge_indices, entries.is_in_group),
            entries.values,
            covariate_values,
            covariate_rows,
        )
        data = core.OrdinalData(
            core_entries,
            observations.weighted_counts,
            is_pairwise=observations.kind == "pairs",
            is_top_list=observations.unranked == "last" and not observations.covariate_names,
            reliability_units=reliability_units,
        )
        sigma_mean = config.prior.sigma_mean
        prior = core.OrdinalPrior(
            sigma_mean,
            _GRAPH_SCALE_RATIO * sigma_mean,
            design.create_bias_prior(self.has_gamma),
            _GRAPH_CRITERIA,
        )
        self.core = core.OrdinalModel(data, prior)
        if approximation is not None:
            self.core.set_expansion(approximation.expansion)

    def build_coefficients(self, params: dict[str, FloatArray]) -> FloatArray:
        """Return draws × the core's coefficients, with the items' utilities first."""
        design = self.design
        *shape, item_count = params["merit"].shape
        reliability_start = item_count + design.bias_unit_count
        gamma_index = reliability_start + len(self.judge_numbers)
        table = np.zeros((*shape, gamma_index + 1 + len(self.covariates.names)))
        table[..., design.item_numbers] = params["merit"]
        table[..., gamma_index] = params.get("gamma", 0.0)
        if design.bias_unit_count:
            deviations = params["bias"] - table[..., gamma_index, None]
            table[..., item_count + design.judge_bias_units] = deviations
        if "reliability" in params:
            table[..., reliability_start + self.judge_numbers] = np.log(params["reliability"])
        if "effects" in params:
            table[..., gamma_index + 1 :] = params["effects"] / self.covariates.scales
        return table.reshape(-1, table.shape[-1])

    def compute_log_likelihood(self, fit: FittedModel) -> FloatArray:
        """Return draws × ballots log-likelihoods."""
        return self.core.compute_log_likelihood(self.build_coefficients(fit.params))


class OrdinalSampler:
    """See `Sampler`."""

    initial_thinning = 1

    def __init__(
        self, family: ModelFamily, observations: Observations, config: FitConfig, thread_count: int
    ) -> None:
        self._family = family
        self._observations = observations
        self._config = config
        self._model = OrdinalModel(observations, config, thread_count)
        self._sampler = core.OrdinalSampler(
            self._model.core, core.SamplerConfig(config.chain_count, config.seed, thread_count)
        )
        self.chain_count = config.chain_count
        judge_value_count = len(observations.judges) * (config.has_judge_bias + config.reliability)
        value_count = len(observations.items) + judge_value_count + len(_SCALAR_NAMES)
        self.bytes_per_draw = _BYTES_PER_VALUE * value_count

    def sample(self, draw_count: int, thinning: int, progress: ProgressCallback) -> FittedModel:
        observations, design = self._observations, self._model.design
        ranks, table = self._sampler.run(draw_count, thinning, progress)
        permute_columns(ranks, design.item_numbers)
        permute_columns(table, design.item_numbers)
        values = split_chains(table, self.chain_count)
        scalars = np.moveaxis(values[..., -len(_SCALAR_NAMES) :], 2, 0).astype(float)
        params = dict(zip(_SCALAR_NAMES, scalars, strict=True))
        if not self._model.core.has_slow_modes:
            del params["graph_scale"]
        if not self._model.has_gamma:
            del params["gamma"]
        elif "gamma" in self._config.fixed_parameters:
            params["gamma"][:] = self._config.fixed_parameters["gamma"]
        item_count = len(observations.items)
        params["merit"] = values[..., :item_count]
        if design.bias_unit_count:
            params["bias"] = values.take(item_count + design.judge_bias_units, axis=2)
        else:
            del params["bias_spread"]
        start = item_count + design.bias_unit_count
        if self._config.reliability:
            params["reliability"] = values.take(start + self._model.judge_numbers, axis=2)
        covariates = self._model.covariates
        if covariates.names:
            start += len(self._model.judge_numbers)
            params["effects"] = values[..., start : -len(_SCALAR_NAMES)] * covariates.scales
        return FittedModel(
            self._family,
            observations,
            Draws(observations.items, ranks.reshape(self.chain_count, draw_count, -1), params),
            self._config.to_settings() | covariates.settings,
            notes=(
                *observations.notes,
                *self._model.notes,
                *describe_unidentified_bias(observations, self._config),
            ),
        )

    def find_exchangeable_neighbors(self, order: IntArray) -> BoolArray:
        return find_exchangeable_neighbors(
            self._observations, order, self._config.has_judge_effects
        )


def _collect_entries(observations: Observations) -> _Entries:
    """Return the entries by ballot. A top list adds its missing and its omitted in-group items."""
    ballot_indices = observations.entry_ballot_indices
    values = observations.values
    if observations.kind == "pairs":
        values = -values
    elif observations.lower_is_better is not None:
        values = np.where(observations.lower_is_better[ballot_indices], values, -values)
    listed = _Entries(
        ballot_indices, observations.item_indices, values, observations.entry_in_group
    )
    if observations.unranked != "last" or observations.covariate_names:
        return listed

    parts = [listed]
    if (missing_items := observations.missing_item_indices) is not None:
        ballots = np.arange(observations.ballot_count).repeat(observations.missing_counts)
        missing_values = np.full(len(ballots), np.nan)
        parts.append(_Entries(ballots, missing_items, missing_values, np.zeros(len(ballots), bool)))
    if observations.has_groups:
        is_omitted = ~observations.listed_matrix & ~np.isnan(observations.rank_matrix)
        ballots, items = np.nonzero(is_omitted & observations.in_group_matrix)
        parts.append(
            _Entries(ballots, items, np.full(len(items), np.inf), np.ones(len(items), bool))
        )
    merged = _Entries(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(merged.ballot_indices, kind="stable")
    return _Entries._make(column[order] for column in merged)
