"""`rank`: fits the model, calibrates its draws, and finds the optimal order."""

from dataclasses import replace

import numpy as np

from pyrank.arrays import BoolArray, Seed, compute_competition_ranks
from pyrank.decision.loss import Loss, validate_loss
from pyrank.decision.ranking import Ranking
from pyrank.fitting import create_sampler
from pyrank.judges import Camps
from pyrank.models.base import FittedModel
from pyrank.models.calibration.calibrate import calibrate_fit
from pyrank.models.calibration.mixture import mix_fits
from pyrank.models.color_refinement import find_symmetric_neighbors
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
from pyrank.pairwise import Comparisons
from pyrank.posterior import Posterior, get_fitted_model, sample_posterior
from pyrank.profile import Profile
from pyrank.progress import Progress, track_progress
from pyrank.rendering.check_messages import describe_judge_clusters
from pyrank.result import Result
from pyrank.summary.note import Note


def rank(
    profile: Profile | Comparisons,
    *,
    model: str = AUTO,
    loss: Loss | None = None,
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
) -> Result:
    """Find the order with the minimum expected loss, and how certain it is.

    Unlike those of `fit`, the figures allow for ballots that share a judge, a context or a jury,
    and for items of equal merit.

    Parameters
    ----------
    profile : Profile or Comparisons
        The data.
    loss : Loss, optional
        The cost of a wrong order. The default is `Loss(1, 1)`.
    rng : int or numpy.random.Generator, optional
        The seed. The same data and seed give the same result on any number of threads.
    model, prior, alpha, beta, gamma, reliability, bias
        The model, as in `fit`.
    chains, draws, n_jobs, time_limit, progress
        The run of the sampler, as in `fit`.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If an argument is invalid, or the model does not support it for these data.
    ConvergenceError
        If `draws` is not set and the chains do not converge. It holds the draws so far.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["a", "b", "c"], ["a", "c", "b"]], counts=[6, 5])
    >>> result = pr.rank(profile, rng=0)
    >>> result.order
    ['a', 'b', 'c']
    >>> [(pair.ahead, pair.behind) for pair in result.close_calls()]
    [('b', 'c')]
    >>> result.borderline(2)
    ['b', 'c']
    """
    loss = Loss() if loss is None else validate_loss(loss)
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
    posterior = sample_posterior(sampler, profile, draws, time_limit, progress)
    fit = get_fitted_model(posterior)
    calibrated_fit = calibrate_fit(fit, resolve_thread_count(n_jobs))
    clusters = posterior.checks().camps if fit.supports_checks else None
    if clusters is not None and clusters.opposed:
        cluster_fits = [
            _fit_cluster(cluster, fit, config, n_jobs, progress) for cluster in clusters.profiles
        ]
        calibrated_fit = mix_fits(calibrated_fit, cluster_fits, clusters.sizes)
    calibrated = Posterior._from_fit(calibrated_fit, profile)

    # Only the model's density identifies a mode among draws that are all distinct.
    is_model_mode = loss == Loss.all_or_nothing() and not fit.family.has_merits
    ranking = (posterior if is_model_mode else calibrated).optimal_order(loss)
    is_exchangeable = sampler.find_exchangeable_neighbors(ranking.indices)
    is_exchangeable |= find_symmetric_neighbors(
        fit.observations, ranking.indices, config.has_judge_effects
    )
    ranking = _tie_neighbors(ranking, is_exchangeable)
    notes = (
        *_describe_clusters(clusters),
        *posterior.notes,
        *ranking.notes,
        *profile.describe_majority_violations(ranking.ranks),
    )
    return Result(replace(ranking, notes=notes), posterior, calibrated, loss, profile)


def _tie_neighbors(ranking: Ranking, is_exchangeable: BoolArray) -> Ranking:
    """Tie each two adjacent items that are exchangeable: only Monte Carlo error ordered them."""
    order = ranking.indices
    if not is_exchangeable.any():
        return ranking
    tie_group_indices = np.cumsum([0, *~is_exchangeable])
    ranks = compute_competition_ranks(tie_group_indices).astype(np.int64)[np.argsort(order)]
    note = Note(
        "Items share a place where the ballots give no ground to part them.",
        code="exchangeable_items",
        pair_count=int(is_exchangeable.sum()),
    )
    return replace(ranking, ranks=ranks, unique=False, notes=(*ranking.notes, note))


def _fit_cluster(
    profile: Profile, panel_fit: FittedModel, config: FitConfig, n_jobs: int, progress: Progress
) -> FittedModel:
    """Return the calibrated fit of one cluster of judges, with as many draws as `panel_fit`."""
    sampler = create_sampler(profile, config.remove_judge_effects(), panel_fit.family.name, n_jobs)
    _, draw_count = panel_fit.draws.shape
    with track_progress(progress, "Fitting each camp") as callback:
        fit = sampler.sample(draw_count, sampler.initial_thinning, callback)
    return calibrate_fit(fit, resolve_thread_count(n_jobs))


def _describe_clusters(clusters: Camps | None) -> tuple[Note, ...]:
    if clusters is None:
        return ()
    note = describe_judge_clusters(
        sizes=clusters.sizes,
        judges=clusters.judges,
        orders=clusters.orders,
        within_correlations=clusters.within,
        between_correlation=clusters.across,
        is_opposed=clusters.opposed,
    )
    return (note,)
