"""A ballot generator for judges who give scores."""

from dataclasses import dataclass, fields

from pyrank._core import study as core
from pyrank.limits import MAX_PARAMETER
from pyrank.study.generators import GeneratorTraits, NativeGenerator
from pyrank.validation import validate_float

_MAX_LOG_SD = 5
_STEP_DECIMALS = 12


@dataclass(frozen=True)
class ScorePanel(NativeGenerator):
    """Each judge scores `offset + scale × merit + noise × ε`, with standard normal merits and ε.

    Parameters
    ----------
    noise : float
        The median judge's noise, in standard deviations of merit.
    offset_sd : float
        The standard deviation of the judges' offsets, which are normal.
    scale_sd : float
        The standard deviation of the logarithms of their scales.
    noise_sd : float
        The standard deviation of the logarithms of their noise.
    step : float
        Scores are rounded to its multiples. At 0 they are not rounded.
    """

    noise: float = 1.0
    offset_sd: float = 0.0
    scale_sd: float = 0.0
    noise_sd: float = 0.0
    step: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(ScorePanel):
            maximum = _MAX_LOG_SD if field.name in ("scale_sd", "noise_sd") else MAX_PARAMETER
            value = validate_float(field.name, getattr(self, field.name), 0, maximum)
            object.__setattr__(self, field.name, value)

    @property
    def study_key(self) -> str:
        return (
            f"ScorePanel(noise={self.noise}, offset_sd={self.offset_sd}, "
            f"scale_sd={self.scale_sd}, noise_sd={self.noise_sd}, step={self.step})"
        )

    def get_traits(self, item_count: int) -> GeneratorTraits:
        return GeneratorTraits(has_utilities=True, has_scores=True, yields_permutations=False)

    def voters(self, m: int) -> core.BallotGenerator:
        step = self.step if round(self.step, _STEP_DECIMALS) else 0  # A tiny step would overflow.
        return core.make_score_panel_generator(
            self.noise, self.offset_sd, self.scale_sd, self.noise_sd, step
        )
