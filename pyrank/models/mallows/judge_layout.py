"""Maps ballots to contexts and to judge-level parameters, with the indices that the core uses."""

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.label_encoding import factorize_labels, rank_labels
from pyrank.data.observations import Observations
from pyrank.limits import validate_limit
from pyrank.models.config import FitConfig

MAX_PARAMETER_SETS = 5_000
MAX_JUDGE_ITEM_PAIRS = 25_000_000


class JudgeParameterLayout:
    """Assigns each ballot a parameter set: its judge's, or its group's if only groups differ.

    Attributes
    ----------
    ballot_indices : ndarray of int or slice
        The ballots to fit. A ballot with a count is repeated if each judge has a parameter set.
    counts : ndarray of int
        The counts of those ballots.
    """

    def __init__(self, observations: Observations, config: FitConfig) -> None:
        self.ballot_indices: IntArray | slice = slice(None)
        self.counts = observations.counts
        self._config = config
        empty = np.empty(0, np.int64)
        self._ballot_contexts = empty
        self._ballot_sets = empty
        self._judge_sets = empty
        self._set_bias_units = empty
        if observations.contexts:
            self._ballot_contexts = rank_labels(observations.contexts)[observations.context_indices]
        if config.has_judge_effects:
            self._assign_parameter_sets(observations)
            self._validate_pair_count(observations)

    @property
    def max_values_per_draw(self) -> int:
        """An upper bound on the number of judge-level values in one draw."""
        return 2 * (len(self._ballot_sets) + 1) if self._config.has_judge_effects else 0

    @property
    def index_lists(self) -> list[list[int]]:
        """Each ballot's context and parameter set, and each set's bias unit. Empty if unused."""
        return [
            self._ballot_contexts.tolist(),
            self._ballot_sets.tolist(),
            self._set_bias_units.tolist(),
        ]

    def unpack_judge_parameters(
        self, values: FloatArray, gamma: FloatArray
    ) -> dict[str, FloatArray]:
        """Convert the core's blocks, each a scale and its effects, to a column for each judge."""
        params = {}
        if self._config.reliability:
            block, values = np.split(values, [1 + len(self._set_bias_units)], axis=-1)
            params["reliability_spread"] = block[..., 0]
            params["reliability"] = np.exp(block[..., 1 + self._judge_sets])
        if self._config.has_judge_bias:
            judge_bias_units = self._set_bias_units[self._judge_sets]
            params["bias_spread"] = values[..., 0]
            params["bias"] = gamma[..., None] + values[..., 1 + judge_bias_units]
        return params

    def _assign_parameter_sets(self, observations: Observations) -> None:
        judge_indices = observations.judge_indices
        is_bias_by_group = self._config.bias == "group"
        has_set_per_judge = self._config.reliability or not is_bias_by_group

        ballot_judges = rank_labels(observations.judges)[judge_indices]
        ballot_bias_units = ballot_judges
        if is_bias_by_group and observations.judge_groups:
            groups, group_indices = factorize_labels(observations.judge_groups)
            ballot_bias_units = rank_labels(groups)[group_indices[judge_indices]]
        ballot_sets = ballot_judges if has_set_per_judge else ballot_bias_units

        # Without contexts, a ballot with count n represents n judges.
        expands_counts = has_set_per_judge and not observations.contexts
        set_count = observations.vote_count if expands_counts else int(ballot_sets.max()) + 1
        validate_limit(set_count, MAX_PARAMETER_SETS, "judges with their own parameters")
        if expands_counts:
            judge_order = np.argsort(ballot_sets)
            self.ballot_indices = np.repeat(judge_order, observations.counts[judge_order])
            self.counts = np.ones(set_count, np.int64)
            ballot_sets = np.arange(set_count)

        self._ballot_sets = ballot_sets
        self._set_bias_units = np.arange(set_count)
        if is_bias_by_group:
            self._set_bias_units[ballot_sets] = ballot_bias_units[self.ballot_indices]
        _, first_ballots = np.unique(judge_indices[self.ballot_indices], return_index=True)
        self._judge_sets = ballot_sets[first_ballots]

    def _validate_pair_count(self, observations: Observations) -> None:
        is_observed = np.zeros((len(self._set_bias_units), len(observations.items)), bool)
        ranks = observations.rank_matrix[self.ballot_indices]
        np.logical_or.at(is_observed, self._ballot_sets, ranks > 0)
        validate_limit(
            int((is_observed.sum(axis=1) ** 2).sum()),
            MAX_JUDGE_ITEM_PAIRS,
            "item pairs for per-judge parameters (the sum of each judge's squared item count)",
        )
