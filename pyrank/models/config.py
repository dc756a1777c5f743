"""The options of a fit: their defaults, their validation and their stored form."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from pyrank.arrays import Seed, resolve_seed
from pyrank.errors import InputError
from pyrank.models.prior import Prior, validate_shared_parameter
from pyrank.validation import validate_choice, validate_integer

type Bias = Literal["shared", "judge", "group"]
"""The unit that has its own in-group bias γ: the whole panel, each judge or each group."""

AUTO = "auto"
"""The default of `model`: the family follows the kind of data."""

DEFAULT_BIAS: Bias = "shared"
DEFAULT_CHAIN_COUNT = 4
DEFAULT_FIT_TIMEOUT = 600.0  # seconds
ALL_CORES = -1
"""The default of `n_jobs`: one thread for each core."""

MAX_CHAIN_COUNT = 256
MAX_THREAD_COUNT = 4096


@dataclass(frozen=True)
class FitConfig:
    """Everything that determines a fit's draws, besides the observations and the run length."""

    seed: int
    chain_count: int = DEFAULT_CHAIN_COUNT
    prior: Prior = field(default_factory=Prior)
    fixed_parameters: Mapping[str, float] = field(default_factory=dict)
    reliability: bool = False
    bias: Bias = DEFAULT_BIAS

    @property
    def has_judge_bias(self) -> bool:
        """Whether in-group bias varies by judge or by group."""
        return self.bias != "shared"

    @property
    def has_judge_effects(self) -> bool:
        """Whether any parameter varies by judge or by group."""
        return self.reliability or self.has_judge_bias

    def remove_judge_effects(self) -> FitConfig:
        """Return a copy in which all judges share their parameters."""
        return replace(self, reliability=False, bias="shared")

    def to_settings(self) -> dict[str, Any]:
        """Return the entries of `Posterior.settings`. Saved fits depend on these keys."""
        return {
            "seed": self.seed,
            "chains": self.chain_count,
            "prior": asdict(self.prior),
            "fixed": dict(self.fixed_parameters),
            "reliability": self.reliability,
            "bias": self.bias,
        }

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> FitConfig:
        """Return the config that `to_settings` stored."""
        try:
            return cls(
                seed=settings["seed"],
                chain_count=settings["chains"],
                prior=Prior(**settings["prior"]),
                fixed_parameters=settings["fixed"],
                reliability=settings["reliability"],
                bias=settings["bias"],
            )
        except KeyError as error:
            raise InputError(
                f"the posterior's settings have no key {error}, so its fit cannot be repeated",
                code="invalid_value",
                parameter="settings",
            ) from None


def build_fit_config(
    *,
    rng: Seed,
    prior: Prior | None,
    chains: int,
    alpha: float | None,
    beta: float | None,
    gamma: float | None,
    reliability: bool,
    bias: Bias,
) -> FitConfig:
    """Validate the keyword arguments of `fit` that do not depend on the data."""
    if not isinstance(prior, Prior | None):
        raise InputError(
            f"prior must be a Prior, such as Prior.flat(), not {prior!r}",
            code="invalid_type",
            parameter="prior",
        )
    fixed_parameters = {
        name: validate_shared_parameter(name, value)
        for name, value in {"alpha": alpha, "beta": beta, "gamma": gamma}.items()
        if value is not None
    }
    if reliability not in (True, False):
        raise InputError(
            f"reliability must be True or False, not {reliability!r}",
            code="invalid_value",
            parameter="reliability",
            value=reliability,
        )
    validate_choice("bias", bias or "", Bias)  # `validate_choice` would accept None.
    return FitConfig(
        seed=resolve_seed(rng),
        chain_count=validate_integer("chains", chains, 1, MAX_CHAIN_COUNT),
        prior=prior or Prior(),
        fixed_parameters=fixed_parameters,
        reliability=bool(reliability),
        bias=bias,
    )


def resolve_thread_count(n_jobs: int) -> int:
    """Return the number of threads that `n_jobs` requests."""
    if n_jobs == ALL_CORES:
        return os.cpu_count() or 1
    return validate_integer("n_jobs", n_jobs, 1, MAX_THREAD_COUNT)
