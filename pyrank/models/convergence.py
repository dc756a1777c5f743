"""Runs a sampler for a fixed number of draws, or until its chains converge."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyrank.arrays import FloatArray, RankDraws
from pyrank.decision.diagnostics import MAX_RHAT, MIN_ESS, Diagnostics
from pyrank.errors import Message, Option, format_message
from pyrank.models.base import FittedModel, Sampler
from pyrank.models.draws import Draws
from pyrank.progress import Progress, track_progress
from pyrank.validation import validate_float, validate_integer

RETAINED_DRAW_COUNT = 4000
"""The total over all chains. A longer run increases the thinning, so its memory is constant."""

MAX_STORED_BYTES = 2_000_000_000

_MIN_DRAWS_PER_CHAIN = 500
_MAX_THINNING = 3000
_MIN_THINNING_FACTOR = 2
_MAX_THINNING_FACTOR = 8
_MAX_REUSABLE_RHAT = 1.1  # Draws with a larger R̂ are discarded as warm-up.
_ESS_SAFETY_FACTOR = 1.3  # The minimum of many noisy ESS estimates has to exceed `MIN_ESS`.


class ConvergenceError(RuntimeError):
    """The chains did not converge within the timeout or the maximum thinning.

    Parameters
    ----------
    message : str or Template
        The description. `str(error)` shows any option in it as a Python keyword argument.
    posterior : Posterior
        The draws so far.

    Attributes
    ----------
    message : str or Template
    posterior : Posterior
    """

    def __init__(self, message: Message, posterior: Any) -> None:
        super().__init__(format_message(message), posterior)  # Unpickling passes `args` back.
        self.message = message
        self.posterior = posterior

    def __str__(self) -> str:
        return str(self.args[0])


class SamplingOutcome(NamedTuple):
    """The draws of a run, and the message of a `ConvergenceError` if it did not converge."""

    fit: FittedModel
    error_message: Message | None = None


def run_sampler(
    sampler: Sampler, draw_count: int | None, timeout_seconds: float, progress: Progress
) -> SamplingOutcome:
    """Take `draw_count` draws of each chain, or run until convergence if that is `None`."""

    def sample(chain_length: int, thinning: int) -> FittedModel:
        with track_progress(progress, "Fitting") as report_progress:
            fit = sampler.sample(chain_length, thinning, report_progress)
        return replace(fit, settings={**fit.settings, "draws": draw_count, "thin": thinning})

    if draw_count is not None:
        max_draw_count = MAX_STORED_BYTES // (sampler.chain_count * sampler.bytes_per_draw)
        return SamplingOutcome(sample(validate_integer("draws", draw_count, 1, max_draw_count), 1))
    return sample_until_converged(
        sample,
        chain_length=max(RETAINED_DRAW_COUNT // sampler.chain_count, _MIN_DRAWS_PER_CHAIN),
        thinning=sampler.initial_thinning,
        timeout_seconds=validate_float("time_limit", timeout_seconds, 0),
    )


def sample_until_converged(
    sample: Callable[[int, int], FittedModel],
    chain_length: int,
    thinning: int,
    timeout_seconds: float,
) -> SamplingOutcome:
    """Call `sample(draw_count, thinning)` until `chain_length` draws of each chain have converged.

    If only the ESS is too low, the existing draws are thinned and the run is extended. If R̂ is
    far from 1, they are discarded as warm-up.
    """
    round_start = time.monotonic()
    deadline = round_start + timeout_seconds
    fit = sample(chain_length, thinning)
    while not fit.draws.diagnostics.converged:
        diagnostics = fit.draws.diagnostics
        factor = min(_compute_thinning_factor(diagnostics), _MAX_THINNING // thinning)
        if factor < _MIN_THINNING_FACTOR:
            return SamplingOutcome(fit, _format_convergence_error(fit, is_timeout=False))
        now = time.monotonic()
        if now + (now - round_start) * factor > deadline:
            return SamplingOutcome(fit, _format_convergence_error(fit, is_timeout=True))

        retained_count = 0
        if diagnostics.worst_rhat < _MAX_REUSABLE_RHAT:
            retained_count = chain_length // factor
        thinning *= factor
        round_start = now
        retained_indices = np.arange(-retained_count, 0) * factor
        rank_draws = fit.rank_draws[:, retained_indices]
        params = {name: values[:, retained_indices] for name, values in fit.params.items()}
        del fit  # Frees the other draws before the extension is allocated.
        fit = _prepend_draws(rank_draws, params, sample(chain_length - retained_count, thinning))
    return SamplingOutcome(fit)


def _compute_thinning_factor(diagnostics: Diagnostics) -> int:
    factor = math.ceil(_ESS_SAFETY_FACTOR * MIN_ESS / (diagnostics.least_ess + 1))
    return min(max(factor, _MIN_THINNING_FACTOR), _MAX_THINNING_FACTOR)


def _prepend_draws(
    rank_draws: RankDraws, params: dict[str, FloatArray], later: FittedModel
) -> FittedModel:
    """Return `later`, with these draws prepended to each chain. It empties `params` as it goes."""
    if not rank_draws.size:
        return later
    joined = {name: np.hstack([params.pop(name), values]) for name, values in later.params.items()}
    draws = Draws(later.items, np.hstack([rank_draws, later.rank_draws]), joined)
    return replace(later, draws=draws)


def _format_convergence_error(fit: FittedModel, is_timeout: bool) -> Message:
    remedy: Message
    if is_timeout:
        remedy = t"Increase the timeout with {Option('time_limit')}."
    else:
        remedy = (
            "The chains appear to be in different modes, as when majorities form a cycle. "
            "Compare their draws."
        )
    if family_remedy := fit.family.suggest_convergence_remedy(fit, is_timeout):
        remedy = t"{remedy} {family_remedy}"
    return (
        t"the fit did not converge: {fit.draws.diagnostics}, where it requires R-hat under "
        t"{MAX_RHAT} and ESS of {MIN_ESS:,}. {remedy} In Python, the error's `posterior` has the "
        t"draws so far."
    )
