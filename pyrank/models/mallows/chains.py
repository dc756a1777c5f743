"""Adapts the core's Mallows sampler to labeled observations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyrank._core import mallows as core
from pyrank.arrays import FloatArray, IntArray, RankDraws
from pyrank.data.observations import Observations
from pyrank.errors import InputError, Option
from pyrank.labels import argsort_labels
from pyrank.models.config import FitConfig
from pyrank.models.mallows.judge_layout import JudgeParameterLayout
from pyrank.models.prior import SHARED_PARAMETERS
from pyrank.progress import ProgressCallback, ignore_progress

_CHEAP_SWEEP_THINNING = 3
_JUDGE_EFFECT_THINNING = 3


class ChainOutput(NamedTuple):
    """The draws of one run.

    `normalizer_error` estimates the largest shift of a posterior mean that the approximation of
    the normalizers causes, in posterior standard deviations.
    """

    rank_draws: RankDraws
    params: dict[str, FloatArray]
    normalizer_error: float


class MallowsChains:
    """Running chains. Arguments and results are aligned with `observations.items`."""

    def __init__(
        self,
        observations: Observations,
        config: FitConfig,
        thread_count: int = 1,
        normalizer_method: core.NormalizerMethod = core.NormalizerMethod.automatic,
        precision_level: int = 0,
    ) -> None:
        self.layout = JudgeParameterLayout(observations, config)
        self._config = config
        self._sorted_indices = _sort_by_mean_rank(observations)
        self._inverse_indices = np.argsort(self._sorted_indices)

        in_group = observations.in_group_matrix
        fixed_parameters = dict(config.fixed_parameters)
        self._has_gamma = bool(in_group.any())
        if not self._has_gamma:
            fixed_parameters["gamma"] = 0.0
        if fixed_parameters.get("gamma") == 0 and not config.has_judge_bias:
            in_group = np.zeros(in_group.shape, bool)
        effect_scales = (
            config.prior.reliability_spread if config.reliability else 0.0,
            config.prior.bias_spread if config.has_judge_bias else 0.0,
        )
        sampler_type = core.HierarchicalSampler if config.has_judge_effects else core.SharedSampler
        ranks = observations.rank_matrix[self.layout.ballot_indices]
        try:
            self._sampler = sampler_type(
                ranks,
                in_group[self.layout.ballot_indices],
                self.layout.counts,
                [*self.layout.index_lists, self._sorted_indices.tolist()],
                list(config.prior.table(fixed_parameters)),
                effect_scales,
                config.chain_count,
                config.seed,
                thread_count,
                normalizer_method,
                precision_level,
            )
        except ValueError as error:
            raise InputError(
                t"{str(error)}: long ties and bias require a latent ballot for each judge, up to "
                t"20 million entries in total. {Option('beta', 0)} avoids that for ties, and "
                t"{Option('gamma', 0)} for bias",
                code="limit_exceeded",
            ) from None

    @property
    def normalizer_description(self) -> str:
        """The value of `settings["normalizer"]`."""
        return "simulated" if self._sampler.uses_exchange_algorithm else "computed"

    @property
    def initial_thinning(self) -> int:
        """The number of sweeps between draws to try first."""
        thinning = _CHEAP_SWEEP_THINNING if self._sampler.has_cheap_sweeps else 1
        if self._config.has_judge_effects:
            thinning *= _JUDGE_EFFECT_THINNING
        return thinning

    def run(
        self, draw_count: int, thinning: int = 1, progress: ProgressCallback = ignore_progress
    ) -> ChainOutput:
        """Return `draw_count` draws of each chain, `thinning` sweeps apart, after a warm-up."""
        ranks, flat_values, normalizer_error = self._sampler.run(draw_count, thinning, progress)
        values = flat_values.reshape(-1, draw_count, flat_values.shape[1])
        params = {name: values[..., index].copy() for index, name in enumerate(SHARED_PARAMETERS)}
        judge_values = values[..., len(SHARED_PARAMETERS) :]
        params |= self.layout.unpack_judge_parameters(judge_values, params["gamma"])
        if not self._has_gamma:
            del params["gamma"]
        return ChainOutput(self._restore_item_order(ranks), params, normalizer_error)

    def estimate_order_probabilities(
        self, candidates: Sequence[IntArray], step_count: int
    ) -> FloatArray:
        """Return the posterior probability of each rank vector, given that one of them is true."""
        orders = [np.argsort(ranks[self._sorted_indices]).tolist() for ranks in candidates]
        return self._sampler.estimate_order_probabilities(orders, step_count)

    def compute_swap_energies(self, parameters: FloatArray) -> FloatArray:
        """Return the matrix whose `[s, t]` is the log weight lost when s moves just behind t."""
        energies = self._sampler.compute_swap_energies(parameters)
        return energies[np.ix_(self._inverse_indices, self._inverse_indices)]

    def _restore_item_order(self, ranks: RankDraws) -> RankDraws:
        aligned_ranks = ranks.take(self._inverse_indices, axis=1)
        return aligned_ranks.reshape(self._config.chain_count, -1, ranks.shape[1])


def _sort_by_mean_rank(observations: Observations) -> IntArray:
    """Return item indices by mean rank, for memory locality, and then by label."""
    ranks = observations.rank_matrix
    counts = observations.counts.astype(float)
    sort_keys = counts @ ranks
    if np.isnan(sort_keys).any():
        sort_keys = counts @ np.fmax(ranks, 0) / np.maximum(counts @ (ranks > 0), 1)
    label_order = argsort_labels(observations.items)
    return np.asarray(label_order[np.argsort(sort_keys[label_order], kind="stable")])
