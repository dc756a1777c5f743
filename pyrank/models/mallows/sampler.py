"""The `Sampler` of the Mallows family."""

import numpy as np

from pyrank.arrays import BoolArray, IntArray
from pyrank.data.observations import Observations
from pyrank.models.base import FittedModel, ModelFamily
from pyrank.models.bias_identifiability import describe_unidentified_bias
from pyrank.models.config import FitConfig
from pyrank.models.draws import Draws
from pyrank.models.mallows.chains import MallowsChains
from pyrank.models.prior import SHARED_PARAMETERS
from pyrank.progress import ProgressCallback
from pyrank.summary.note import Note

MAX_NORMALIZER_ERROR = 0.05
"""The tolerated shift of a posterior mean, in posterior standard deviations."""

MAX_PRECISION_LEVEL = 2

_BYTES_PER_RANK = 2
_BYTES_PER_PARAMETER = 8
_INCOMMENSURABLE_PARAMETERS = (1, np.pi, np.e)  # Differences of two statistics cannot cancel.


class MallowsSampler:
    """Runs `MallowsChains`, and restarts them at a higher precision if the normalizers need it."""

    def __init__(
        self, family: ModelFamily, observations: Observations, config: FitConfig, thread_count: int
    ) -> None:
        self._family = family
        self._observations = observations
        self._config = config
        self._thread_count = thread_count
        self._precision_level = 0
        self._chains = MallowsChains(observations, config, thread_count)
        self._notes = (*observations.notes, *describe_unidentified_bias(observations, config))

        self.chain_count = config.chain_count
        self.initial_thinning = self._chains.initial_thinning
        parameter_count = len(SHARED_PARAMETERS) + self._chains.layout.max_values_per_draw
        self.bytes_per_draw = (
            _BYTES_PER_RANK * len(observations.items) + _BYTES_PER_PARAMETER * parameter_count
        )

    def sample(self, draw_count: int, thinning: int, progress: ProgressCallback) -> FittedModel:
        output = self._chains.run(draw_count, thinning, progress)
        while (
            output.normalizer_error > MAX_NORMALIZER_ERROR
            and self._precision_level < MAX_PRECISION_LEVEL
        ):
            self._increase_precision()
            output = self._chains.run(draw_count, thinning, progress)

        notes = self._notes
        if output.normalizer_error > MAX_NORMALIZER_ERROR:
            notes += (_describe_normalizer_error(output.normalizer_error),)
        settings = self._config.to_settings() | {
            "normalizer": self._chains.normalizer_description,
            "normalizer_error": output.normalizer_error,
        }
        draws = Draws(self._observations.items, output.rank_draws, output.params)
        return FittedModel(self._family, self._observations, draws, settings, notes)

    def find_exchangeable_neighbors(self, order: IntArray) -> BoolArray:
        energies = self._chains.compute_swap_energies(np.array(_INCOMMENSURABLE_PARAMETERS))
        return np.asarray((energies[order[:-1]] == energies[order[1:]]).all(axis=1))

    def _increase_precision(self) -> None:
        self._precision_level += 1
        self._chains = MallowsChains(
            self._observations,
            self._config,
            self._thread_count,
            precision_level=self._precision_level,
        )


def _describe_normalizer_error(error: float) -> Note:
    return Note(
        f"The normalizer's error may move a mean by {error:.0%} of its standard deviation.",
        code="normalizer_error",
        error=error,
    )
