"""The `Linearization` of a Mallows fit: the same ballots under Thurstone's model.

The Mallows family spaces the items evenly, so it can express neither equal items nor a large lead.
Thurstone's utilities can. They are sampled exactly for a panel, and for many judges they take the
normal approximation of a regression on the ranks, which has the same null hypotheses.

The utilities supply the gaps and their uncertainty. Their means are assigned to the items in the
order of the Mallows fit, which thereby keeps its regard for majorities and its fixed parameters.
"""

import numpy as np

from pyrank._core import utility as core
from pyrank.arrays import FloatArray, compute_centered_midranks
from pyrank.data.label_encoding import rank_labels
from pyrank.data.segments import compute_offsets
from pyrank.decision.rank_draws import convert_to_rank_draws
from pyrank.models.base import FittedModel
from pyrank.models.config import FitConfig
from pyrank.models.draws import Draws
from pyrank.models.linearization import EntryDerivatives
from pyrank.models.mallows.rank_regression import RankRegression
from pyrank.models.utility.design import NO_INDEX, Design, split_chains

# The exact sampler runs if either limit holds.
_MAX_SAMPLED_VOTES_PER_ITEM = 50
_MAX_SAMPLED_ENTRIES = 1000
_THINNING_BUDGET = 600  # entries × sweeps between draws
_MAX_THINNING = 4
_INITIAL_SCORE_RANGE = 5.0
_MAX_BIAS_UNIT_RATIO = 1.5
_SCALE_DECIMALS = 6  # hides the order of floating-point sums


class ThurstoneLinearization:
    """See `Linearization`. Its matrices are ballots × items, with the items in label order."""

    is_ballot_variance_assumed = False

    def __init__(self, fit: FittedModel, thread_count: int) -> None:
        observations = fit.observations
        self._fit = fit
        self._config = config = FitConfig.from_settings(fit.settings)
        self._design = Design(observations, config)
        self._label_order = np.argsort(self._design.item_numbers)
        ranks = observations.rank_matrix.take(self._label_order, axis=1)
        self._is_observed = ~np.isnan(ranks)
        sizes = self._is_observed.sum(axis=1)
        self._scores = compute_centered_midranks(ranks) / -(sizes[:, None] + 1)
        self._has_bias = "bias" in fit.params or bool(np.any(fit.params.get("gamma", 0)))
        self._is_in_group = np.zeros(ranks.shape, bool)
        if self._has_bias:
            self._is_in_group = observations.in_group_matrix[:, self._label_order]
        self._scales = np.ones(len(ranks))
        if config.reliability:
            reliabilities = fit.params["reliability"].mean(axis=(0, 1)).round(_SCALE_DECIMALS)
            self._scales = np.maximum(reliabilities, 10**-_SCALE_DECIMALS)[
                observations.judge_indices
            ]

        self.inverse_hessian: FloatArray | None = None
        entry_count = int(observations.counts @ sizes)
        max_count = max(_MAX_SAMPLED_ENTRIES, _MAX_SAMPLED_VOTES_PER_ITEM * len(fit.items))
        if entry_count and (entry_count <= max_count or config.has_judge_bias):
            thinning = int(np.clip(_THINNING_BUDGET // entry_count, 1, _MAX_THINNING))
            values, self._residuals = self._sample_exactly(thinning, thread_count)
        else:
            regression = RankRegression(
                self._scores, self._is_in_group, observations.counts, self._scales
            )
            values = regression.sample(fit.draws.shape, config.seed)
            self._residuals = regression.residuals
            self.inverse_hessian = regression.inverse_hessian
        self._bias_unit = self._compute_bias_unit(values)
        self.draws = self._create_draws(values)
        if self.inverse_hessian is not None:
            units = np.ones(len(fit.items))
            if np.ptp(fit.params.get("gamma", 0)) > 0:
                units = np.append(units, self._bias_unit)
            padded = np.pad(self.inverse_hessian, (0, 1))[: len(units), : len(units)]
            self.inverse_hessian = padded * np.outer(units, units)

    def compute_derivatives(self) -> EntryDerivatives:
        ballots, columns = np.nonzero(self._is_observed)
        residuals = self._residuals[ballots, columns]
        counts = self._fit.observations.counts[ballots]
        # The fitted merit takes one degree of freedom.
        variances = np.bincount(columns, counts * residuals**2)
        variances /= np.maximum(np.bincount(columns, counts) - 1, 1)
        return EntryDerivatives(
            ballots,
            self._label_order[columns],
            self._scales[ballots],
            self._is_in_group[ballots, columns] / self._bias_unit,
            residuals,
            variances[columns],
        )

    def _sample_exactly(self, thinning: int, thread_count: int) -> tuple[FloatArray, FloatArray]:
        """Return the core's draws and each entry's mean residual, whatever the ballots' order."""
        observations, config, design = self._fit.observations, self._config, self._design
        units = design.judge_bias_units[observations.judge_indices]
        bias_units = np.where(self._is_in_group, units[:, None], NO_INDEX)
        keys = np.column_stack([np.nan_to_num(self._scores, nan=np.inf), bias_units, self._scales])
        _, firsts, distinct_indices = np.unique(keys + 0.0, True, True, axis=0)
        copy_counts = np.bincount(distinct_indices, observations.counts).astype(np.int64)
        rows = firsts.repeat(copy_counts)

        order = np.argsort(-self._scores[rows], kind="stable")  # NaN is last.
        row_indices, positions = np.nonzero(self._is_observed[rows[:, None], order])
        entries = rows[row_indices], order[row_indices, positions]
        data = core.ThurstoneData(
            len(observations.items),
            design.bias_unit_count,
            compute_offsets(np.bincount(row_indices, minlength=len(rows))),
            entries[1],
            bias_units[entries],
            _INITIAL_SCORE_RANGE * self._scores[entries],
            self._scales[rows],
        )
        chain_count, draw_count = self._fit.draws.shape
        table, entry_residuals = core.sample_thurstone(
            data, core.SamplerConfig(chain_count, config.seed, thread_count), draw_count, thinning
        )
        sums = np.zeros(self._scores.shape)
        np.add.at(sums, entries, entry_residuals)
        residuals = (sums[firsts] / copy_counts[:, None])[distinct_indices]
        return split_chains(table, chain_count), residuals

    def _compute_bias_unit(self, values: FloatArray) -> float:
        """Return the factor that converts a bias to the fit's log-odds.

        It matches the two means of γ, as far as that roughly matches the standard deviations too.
        """
        params = self._fit.params
        if np.ptp(params.get("gamma", 0)) > 0:
            fitted, sampled = params["gamma"], values[..., -1]
        elif "bias" in params:
            fitted = np.sort(params["bias"])
            sampled = np.sort(values[..., len(self._fit.items) + self._design.judge_bias_units])
        else:
            return 1.0
        if not sampled.mean() or not np.ptp(sampled):
            return 1.0
        unit = fitted.std() / sampled.std()
        limits = unit / _MAX_BIAS_UNIT_RATIO, unit * _MAX_BIAS_UNIT_RATIO
        return float(np.clip(fitted.mean() / sampled.mean(), *limits))

    def _create_draws(self, values: FloatArray) -> Draws:
        fit, design = self._fit, self._design
        merits = values[..., : len(fit.items)]
        means = merits.mean(axis=(0, 1), dtype=float)
        mean_ranks = fit.draws.ranks.compute_mean_ranks()[self._label_order]
        positions = np.lexsort((-means, mean_ranks)).argsort()
        merits = merits + (np.sort(means)[::-1][positions] - means)
        params = fit.params | {"merit": merits.take(rank_labels(fit.items), axis=2)}
        if np.ptp(params.get("gamma", 0)) > 0:
            params["gamma"] = self._bias_unit * values[..., -1]
        if "bias" in params:
            columns = len(fit.items) + design.judge_bias_units
            params["bias"] = self._bias_unit * values.take(columns, axis=2)
        rank_draws, _ = convert_to_rank_draws(-params["merit"], fit.items, self._config.seed)
        return Draws(fit.items, rank_draws, params)
