"""The `Sampler` for scores."""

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
from pyrank.models.utility.design import Design, permute_columns, split_chains
from pyrank.models.utility.estimates import compute_reliabilities
from pyrank.models.utility.score_scaling import ScoreScaling
from pyrank.models.utility.symmetry import find_exchangeable_neighbors
from pyrank.progress import ProgressCallback

MAX_RECORDED_JUDGES = 20_000
"""The draws of more judges' offsets, scales and noise would take over 1 GB, and are not kept."""

# The priors' scales, in standard deviations of the scores.
_INTERCEPT_SCALE = 2.0
_SIGMA_SCALE = 1.5
_OFFSET_SPREAD_SCALE = 0.5
_SCALE_SPREAD_SCALE = 0.3
_NOISE_SCALE = 1.0
_NOISE_SPREAD_SCALE = 0.25

_MIN_WELL_OBSERVED_SCORES_PER_JUDGE = 20  # with which unthinned draws usually converge

_JUDGE_NAMES = ("offset", "scale", "noise")
_SCALAR_NAMES = (
    *("sigma", "typical_noise", "offset_spread", "scale_spread", "noise_spread"),
    *("bias_spread", "gamma"),
)
_UNITLESS_NAMES = ("scale_spread", "noise_spread")
_BYTES_PER_VALUE = 6  # a rank and a parameter


class ScoreSampler:
    """See `Sampler`. Its parameters are oriented so that higher is better."""

    def __init__(
        self, family: ModelFamily, observations: Observations, config: FitConfig, thread_count: int
    ) -> None:
        self._family = family
        self._observations = observations
        self._config = config
        self._design = Design(observations, config)
        self._scaling = scaling = ScoreScaling(observations)
        self._covariates = Covariates(observations, is_score_likelihood=True)
        self._judge_numbers = rank_labels(observations.judges)
        self._has_gamma = bool(observations.entry_in_group.any())
        self._weighs_judges = config.reliability or scaling.supports_judge_weights

        # Without a common unit, results stay in standard deviations of each judge's scores.
        judge_count = len(observations.judges)
        self._locations, self._units = scaling.get_reported_scaling()
        self._location = float(np.sort(self._locations).mean())
        self._unit = float(np.sort(self._units).mean())

        data, self._row_count = self._create_data()
        self._records_judges = self._row_count <= MAX_RECORDED_JUDGES
        self._sampler = core.ScoreSampler(
            core.ScoreModel(data, self._create_prior()),
            core.SamplerConfig(config.chain_count, config.seed, thread_count),
            self._records_judges,
        )
        self.chain_count = config.chain_count
        scores_per_judge = len(scaling.scores) / judge_count
        is_well_observed = scores_per_judge >= _MIN_WELL_OBSERVED_SCORES_PER_JUDGE
        self.initial_thinning = 1 if is_well_observed else 2
        judge_value_count = len(_JUDGE_NAMES) * min(self._row_count, MAX_RECORDED_JUDGES)
        value_count = len(observations.items) + judge_value_count + len(observations.contexts)
        self.bytes_per_draw = _BYTES_PER_VALUE * (value_count + len(_SCALAR_NAMES))

    def sample(self, draw_count: int, thinning: int, progress: ProgressCallback) -> FittedModel:
        observations = self._observations
        ranks, table = self._sampler.run(draw_count, thinning, progress)
        permute_columns(ranks, self._design.item_numbers)
        params = self._name_columns(table)
        self._convert_to_points(params)
        if self._config.reliability and self._records_judges:
            params["reliability"] = compute_reliabilities(params["scale"], params["noise"])
        return FittedModel(
            self._family,
            observations,
            Draws(observations.items, ranks.reshape(self.chain_count, draw_count, -1), params),
            self._config.to_settings() | self._covariates.settings,
            notes=(
                *observations.notes,
                *self._covariates.notes,
                *describe_unidentified_bias(observations, self._config),
            ),
        )

    def find_exchangeable_neighbors(self, order: IntArray) -> BoolArray:
        return find_exchangeable_neighbors(self._observations, order)

    def _create_data(self) -> tuple[core.ScoreData, int]:
        """Return the core's data, and its row count. Each further copy of a ballot is a new row."""
        observations, scaling, design = self._observations.combined, self._scaling, self._design
        copy_counts = observations.counts[observations.entry_ballot_indices]
        entries = np.arange(len(copy_counts)).repeat(copy_counts)
        judges, ballots = scaling.judge_indices[entries], observations.entry_ballot_indices[entries]
        rows = self._judge_numbers[judges]
        contexts = np.empty(0, np.int64)
        if observations.contexts:
            contexts = observations.cluster_indices[ballots]
        elif len(entries) > len(copy_counts):
            copies = np.arange(len(entries)) - compute_offsets(copy_counts)[entries]
            row_keys = np.r_[self._judge_numbers, rows + copies * len(observations.judges)]
            rows = np.unique(row_keys, return_inverse=True)[1][len(observations.judges) :]
        items = design.item_numbers[observations.item_indices[entries]]
        keys = items, scaling.censoring[entries] != 0, rows  # Runs of censoring are faster.
        order = np.lexsort((contexts, *keys) if len(contexts) else keys)
        row_sizes = np.bincount(rows, minlength=len(observations.judges))
        covariate_values, covariate_rows = self._covariates.factorize_rows()
        core_entries = core.Entries(
            len(observations.items),
            design.bias_unit_count,
            compute_offsets(row_sizes),
            items[order],
            design.find_bias_units(judges, observations.entry_in_group[entries])[order],
            scaling.values[entries[order]],
            covariate_values,
            covariate_rows[entries[order]],
        )
        censoring = scaling.censoring[entries[order]]
        contexts = contexts[order] if len(contexts) else contexts
        return core.ScoreData(core_entries, censoring, contexts), len(row_sizes)

    def _create_prior(self) -> core.ScorePrior:
        return core.ScorePrior(
            intercept_scale=_INTERCEPT_SCALE,
            sigma_scale=_SIGMA_SCALE,
            offset_spread_scale=_OFFSET_SPREAD_SCALE,
            scale_spread_scale=_SCALE_SPREAD_SCALE if self._weighs_judges else 0.0,
            noise_scale=_NOISE_SCALE,
            noise_spread_scale=_NOISE_SPREAD_SCALE,
            min_noise=self._scaling.min_noise,
            bias=self._design.create_bias_prior(self._has_gamma, self._unit),
        )

    def _name_columns(self, table: np.ndarray) -> dict[str, FloatArray]:
        """Return the parameters by name, aligned with the labels. Large ones view `table`."""
        observations, design = self._observations, self._design
        blocks = {"merit": (design.item_numbers, len(observations.items))}
        if self._records_judges:
            blocks |= dict.fromkeys(_JUDGE_NAMES, (self._judge_numbers, self._row_count))
        values = split_chains(table, self.chain_count)
        scalars = np.moveaxis(values[..., -len(_SCALAR_NAMES) :], 2, 0).astype(float)
        params = dict(zip(_SCALAR_NAMES, scalars, strict=True))
        pooled = values.reshape(-1, values.shape[2])
        start = 0
        for name, (numbers, width) in blocks.items():
            permute_columns(pooled[:, start : start + width], numbers)
            params[name] = values[..., start : start + len(numbers)]
            start += width
        if design.bias_unit_count:
            params["bias"] = values.take(start + design.judge_bias_units, axis=2)
        else:
            del params["bias_spread"]
        if observations.contexts:
            columns = start + design.bias_unit_count + rank_labels(observations.contexts)
            params["context_offset"] = values.take(columns, axis=2)
        if effect_count := len(self._covariates.names):
            slopes = values[..., -len(_SCALAR_NAMES) - effect_count : -len(_SCALAR_NAMES)]
            params["effects"] = slopes * self._covariates.scales
        if not self._has_gamma:
            del params["gamma"]
        if not self._weighs_judges:
            del params["scale_spread"], params["noise_spread"]
        return params

    def _convert_to_points(self, params: dict[str, FloatArray]) -> None:
        """Convert standardized parameters to the users' unit, in place."""
        if self._records_judges:
            params["offset"] *= self._units
            if np.ptp(self._units) > 0:
                mean_merits = params["merit"].mean(axis=2, keepdims=True)
                params["offset"] += (self._units - self._unit) * mean_merits
            params["offset"] += self._locations - self._location
            params["scale"] *= self._units / self._unit
            params["noise"] *= self._units
        for name in params.keys() - {*_JUDGE_NAMES, *_UNITLESS_NAMES}:
            params[name] *= self._unit
        params["merit"] += self._location
        if "gamma" in params and "gamma" in self._config.fixed_parameters:
            params["gamma"][:] = self._config.fixed_parameters["gamma"]
