"""`fit`: validates its arguments, selects the model family and runs its sampler."""

from pyrank.arrays import Seed
from pyrank.models.base import Sampler
from pyrank.models.config import (
    ALL_CORES,
    AUTO,
    DEFAULT_BIAS,
    DEFAULT_CHAIN_COUNT,
    DEFAULT_FIT_TIMEOUT,
    Bias,
    FitConfig,
    build_fit_config,
    resolve_thread_count,
)
from pyrank.models.prior import Prior
from pyrank.models.registry import select_family
from pyrank.pairwise import Comparisons
from pyrank.posterior import Posterior, get_observations, sample_posterior
from pyrank.profile import Profile
from pyrank.progress import Progress


def fit(
    profile: Profile | Comparisons,
    *,
    model: str = AUTO,
    rng: Seed = None,
    prior: Prior | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    gamma: float | None = None,
    reliability: bool = False,
    bias: Bias = DEFAULT_BIAS,
    chains: int = DEFAULT_CHAIN_COUNT,
    draws: int | None = None,
    n_jobs: int = ALL_CORES,
    time_limit: float = DEFAULT_FIT_TIMEOUT,
    progress: Progress = False,
) -> Posterior:
    """Sample the joint posterior of the true order and the model parameters.

    The Mallows family has the parameters of `VoteModel`. The utility family has each item's
    `merit`, their standard deviation `sigma`, and `gamma`. On scores it also has each judge's
    `offset`, `scale` and `noise`.

    Parameters
    ----------
    profile : Profile or Comparisons
        The data. γ is estimated if some judge and some item have the same group.
    model : {"auto", "mallows", "utility"}
        The model family. "auto" is "mallows" for complete rank ballots that tie at most 10% of
        their pairs, and "utility" for scores, pairs, and partial or more heavily tied ballots.
        `alpha`, `beta`, and `reliability` on rank ballots imply "mallows".
    rng : int or numpy.random.Generator, optional
        The seed. The same data and seed give the same draws on any number of threads.
    prior : Prior, optional
        The default is `Prior()`.
    alpha : float, optional
        Fixes α at this value.
    beta : float, optional
        Fixes β. With `beta=0` and no bias, the model is the Mallows model.
    gamma : float, optional
        Fixes γ. `gamma=0` ignores the groups.
    reliability : bool
        Whether to estimate a factor of α and β for each judge, so that inaccurate judges have less
        weight. It adds the parameters `reliability` and `reliability_spread`. On scores, the
        utility family adds only `reliability`: each judge's precision, relative to the mean.
    bias : {"shared", "judge", "group"}
        Whether γ is shared, or is partially pooled over the judges or their groups. The latter add
        the parameters `bias`, with a value for each judge, and `bias_spread`.
    chains : int
        The number of chains. Each has its own initial state.
    draws : int, optional
        The number of draws in each chain, with no convergence check. By default the chains run
        until R̂ < 1.01 and bulk ESS ≥ 1,000 for every parameter and rank that varies.
    n_jobs : int
        The number of threads, or -1 for one on each core.
    time_limit : float
        The timeout in seconds, if `draws` is not set.
    progress : bool or callable
        Whether to show a bar on a terminal, or a function that receives the completed fraction.

    Returns
    -------
    Posterior

    Raises
    ------
    InputError
        If an argument is invalid, or the model does not support it for these data.
    ConvergenceError
        If `draws` is not set and the chains do not converge. It holds the draws so far.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["a", "b", "c"], ["a", "c", "b"]], counts=[6, 1])
    >>> posterior = pr.fit(profile, rng=0)
    >>> posterior.optimal_order().order
    ['a', 'b', 'c']
    >>> list(posterior.params)
    ['alpha', 'beta']
    """
    config = build_fit_config(
        rng=rng,
        prior=prior,
        chains=chains,
        alpha=alpha,
        beta=beta,
        gamma=gamma,
        reliability=reliability,
        bias=bias,
    )
    sampler = create_sampler(profile, config, model, n_jobs)
    return sample_posterior(sampler, profile, draws, time_limit, progress)


def create_sampler(
    data: Profile | Comparisons, config: FitConfig, model: str = AUTO, n_jobs: int = ALL_CORES
) -> Sampler:
    """Validate `data` and `config` for the family `model`, and initialize its chains."""
    observations = get_observations(data)
    family = select_family(observations, config, model)
    family.validate(observations, config)
    return family.create_sampler(observations, config, resolve_thread_count(n_jobs))
