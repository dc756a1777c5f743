"""`Posterior`: the public view of draws of the true order and of the model parameters."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyrank.arrays import FloatArray, IntArray, RankDraws, Seed, compute_competition_ranks
from pyrank.atomic_file import PathLike
from pyrank.data.observations import Observations
from pyrank.decision.diagnostics import Diagnostics, MonteCarloEstimate
from pyrank.decision.linear_ordering import DEFAULT_SEARCH_TIMEOUT, validate_timeout
from pyrank.decision.loss import Loss, validate_loss
from pyrank.decision.losses.all_or_nothing import AllOrNothing
from pyrank.decision.rank_alignment import RanksLike
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.decision.rank_draws import convert_to_rank_draws, extract_labeled_draws
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, Labels, format_labels
from pyrank.models.base import FittedModel, Sampler
from pyrank.models.config import ALL_CORES, DEFAULT_FIT_TIMEOUT, FitConfig, resolve_thread_count
from pyrank.models.convergence import ConvergenceError, run_sampler
from pyrank.models.draws import Draws
from pyrank.models.registry import find_family, get_family
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.progress import Progress
from pyrank.summary.note import Note
from pyrank.table import Table
lazy from pyrank.formats.archive.posterior_file import read_archive, write_archive
lazy from pyrank.formats.archive.record import PosteriorRecord
lazy from pyrank.formats.arviz_export import build_data_tree
lazy from pyrank.judges.checks import Checks
lazy from pyrank.judges.likelihood import get_vote_axis
lazy from pyrank.judges.likelihood import log_likelihood as compute_log_likelihood

type ModeFinder = Callable[[Posterior, float | None], Ranking]

_DEFAULT_LOSS = Loss()


class Posterior:
    """Draws of the true order, from `pyrank.fit` or `Posterior.from_draws`.

    Every returned array is aligned with `items`.

    Parameters
    ----------
    items : iterable of Label or None
        The labels. `None` means 0, 1, 2, …
    rank_draws : array_like of int
        Chains × draws × items. Each draw is a permutation of 1 … item count, and 1 is best.
    params : mapping of str to array_like, optional
        Each parameter's chains × draws values, with a further axis if it is a vector.
    notes : iterable of str
        Remarks on the fit.
    settings : mapping, optional
        How the draws were produced, including the seed.
    profile : Profile or Comparisons, optional
        The fitted data.
    find_mode : callable, optional
        Maps this posterior and a timeout in seconds to the model's most probable order.
    model : str, optional
        The name of the model family, which also supplies a default `find_mode`. Without it, the
        checks use the family whose parameters are in `params`.

    Attributes
    ----------
    notes : tuple of str
    settings : dict
    profile : Profile, Comparisons or None
    find_mode : callable or None

    Raises
    ------
    InputError
        If a draw is not a permutation, or a parameter lacks a finite value in some draw.

    Examples
    --------
    >>> from pyrank import Posterior
    >>> posterior = Posterior.from_draws({"a": [3, 2, 3, 3], "b": [1, 4, 2, 2]})
    >>> posterior.top_probabilities(1).tolist()
    [0.75, 0.25]
    >>> posterior.optimal_order().order
    ['a', 'b']
    """

    def __init__(
        self,
        items: Iterable[Label] | None,
        rank_draws: ArrayLike,
        params: Mapping[str, ArrayLike] | None = None,
        *,
        notes: Iterable[str] = (),
        settings: Mapping[str, Any] | None = None,
        profile: Profile | Comparisons | None = None,
        find_mode: ModeFinder | None = None,
        model: str | None = None,
    ) -> None:
        self._draws = Draws(items, rank_draws, params or {})
        self._family = None
        if model is not None:
            self._family = get_family(model)
            find_mode = find_mode or _find_map_order
        self.notes = tuple(notes)
        self.settings = dict(settings or {})
        self.profile = profile
        self.find_mode = find_mode

    @classmethod
    def from_draws(
        cls,
        values: Any,
        items: Iterable[Label] | None = None,
        higher_is_better: bool = True,
        *,
        rng: Seed = 0,
    ) -> Self:
        """Build a posterior from draws of a per-item quantity, under any model.

        Parameters
        ----------
        values : array_like, data frame, mapping or xarray.DataArray
            Draws × items, or chains × draws × items, or a column for each item.
        items : iterable of Label, optional
            The labels. If `values` has these labels itself, they select among its items.
        higher_is_better : bool
            Whether the item with the highest value ranks first.
        rng : int or numpy.random.Generator
            The seed for breaking ties within a draw.

        Returns
        -------
        Posterior

        Raises
        ------
        InputError
            If `values` has another shape, or a value is missing or not numeric.
        """
        draws, labels = extract_labeled_draws(values, items)
        sort_keys = -draws if higher_is_better else draws
        rank_draws, tied_draw_count = convert_to_rank_draws(sort_keys, labels, rng)
        notes = []
        if tied_draw_count:
            text = f"Equal values were put in random order, in {tied_draw_count:,} of the draws."
            notes.append(Note(text, code="random_tie_breaking", draw_count=tied_draw_count))
        settings = {"higher_is_better": bool(higher_is_better)}
        return cls(labels, rank_draws, notes=notes, settings=settings)

    @classmethod
    def _from_fit(cls, fit: FittedModel, profile: Profile | Comparisons) -> Self:
        """Wrap `fit` without copying its draws or recomputing its diagnostics."""
        posterior = cls.__new__(cls)
        posterior._draws = fit.draws
        posterior._family = fit.family
        posterior.notes = fit.notes
        posterior.settings = dict(fit.settings)
        posterior.profile = profile
        posterior.find_mode = _find_map_order
        return posterior

    @property
    def items(self) -> Labels:
        """The labels."""
        return self.rank_distribution.items

    @property
    def rank_draws(self) -> RankDraws:
        """The true ranks: chains × draws × items. 1 is best."""
        return self.rank_distribution.rank_draws

    @property
    def params(self) -> dict[str, FloatArray]:
        """Each parameter's chains × draws values, with a further axis if it is a vector."""
        return self._draws.params

    @property
    def rank_distribution(self) -> RankDistribution:
        """The draws of the ranks, without the model."""
        return self._draws.ranks

    @cached_property
    def fitted_model(self) -> FittedModel | None:
        """The model family with its data and draws, or `None` if the draws are not from a fit."""
        if self.profile is None:
            return None
        family = self._family or find_family(self.params.keys())
        if family is None or not family.required_parameters <= self.params.keys():
            return None
        observations = self.profile.observations
        return FittedModel(family, observations, self._draws, self.settings, self.notes)

    @property
    def model(self) -> str | None:
        """The name of the model family, or `None` if the draws are not from a fit."""
        return None if self.fitted_model is None else self.fitted_model.family.name

    def summary(self, level: float = 0.9) -> dict[str, dict[str, Any]]:
        """Summarize each parameter.

        Parameters
        ----------
        level : float
            The probability of the intervals, above 0 and at most 1.

        Returns
        -------
        dict
            Each parameter's `mean`, `sd` and equal-tailed `interval`, as floats and lists.
        """
        return self._draws.summarize_parameters(level)

    def probability_positive(self, name: str = "gamma") -> Any:
        """Return Pr(parameter > 0). For γ, `Result.bias_probability` is calibrated.

        Parameters
        ----------
        name : str
            A key of `params`.

        Returns
        -------
        float or list of float

        Raises
        ------
        InputError
            If there is no such parameter.
        """
        if name not in self.params:
            available = format_labels(self.params) or "ranks"
            raise InputError(
                f"the posterior has no {name!r}, only {available}",
                code="unknown_label",
                parameter=name,
            )
        return self._draws.compute_positive_probability(name)

    def diagnostics(self) -> Diagnostics:
        """Return the convergence diagnostics.

        Returns
        -------
        Diagnostics
            R̂ and bulk ESS of the parameters and ranks that vary.
        """
        return self._draws.diagnostics

    def pairwise(self) -> FloatArray:
        """Return the pairwise probabilities.

        Returns
        -------
        ndarray of float
            `[s, t]` is the probability that item s is truly ahead of item t. The diagonal is 0.
        """
        return self.rank_distribution.compute_pairwise_probabilities()

    def rank_probabilities(self) -> FloatArray:
        """Return the marginal distribution of each item's rank.

        Returns
        -------
        ndarray of float
            `[s, r - 1]` is the probability that item s has true rank r.
        """
        return self.rank_distribution.compute_rank_probabilities()

    def top_probabilities(self, k: int = 1) -> FloatArray:
        """Return each item's probability of being among the best `k`.

        Parameters
        ----------
        k : int
            At least 1.

        Returns
        -------
        ndarray of float
        """
        return self.rank_distribution.compute_top_probabilities(k)

    def mean_ranks(self) -> FloatArray:
        """Return each item's expected rank.

        Returns
        -------
        ndarray of float
        """
        return self.rank_distribution.compute_mean_ranks()

    def intervals(self, level: float = 0.9) -> IntArray:
        """Return each item's equal-tailed rank interval.

        Parameters
        ----------
        level : float
            The minimum probability of an interval, above 0 and at most 1.

        Returns
        -------
        ndarray of int
            Items × 2: the best and the worst rank, inclusive.
        """
        return self.rank_distribution.compute_intervals(level)

    def expected_loss(self, ranks: RanksLike, loss: Loss = _DEFAULT_LOSS) -> MonteCarloEstimate:
        """Compute the mean loss of a ranking over the draws.

        Parameters
        ----------
        ranks : Ranking, array_like or mapping
            A rank for each item. A ranking with ties has the loss of the order that `break_ties`
            finds, with a `RuntimeWarning` if that search stops early.
        loss : Loss

        Returns
        -------
        float
            Its attribute `se` is the Monte Carlo standard error.

        Raises
        ------
        InputError
            If `ranks` does not match `items`, or `loss` is not a `Loss`.
        """
        return self.rank_distribution.compute_expected_loss(ranks, loss)

    def optimal_order(self, loss: Loss = _DEFAULT_LOSS, time_limit: float | None = None) -> Ranking:
        """Find the order with the minimum expected loss, among all permutations of the items.

        Parameters
        ----------
        loss : Loss
            Under `Loss.all_or_nothing()`, the result is the model's most probable order if there
            is a model, and otherwise the most frequent draw.
        time_limit : float, optional
            The timeout in seconds. The default is 60.

        Returns
        -------
        Ranking
            After a timeout, the best order found, with `optimal=False` and a valid `bound`.

        Raises
        ------
        InputError
            If an argument is invalid, or the most frequent draw is needed and none clearly recurs.
        """
        if self.find_mode is not None and isinstance(validate_loss(loss).kind, AllOrNothing):
            return self.find_mode(self, validate_timeout(time_limit, DEFAULT_SEARCH_TIMEOUT))
        return self.rank_distribution.find_optimal_order(loss, time_limit)

    def break_ties(
        self, ranks: RanksLike, loss: Loss = _DEFAULT_LOSS, time_limit: float | None = None
    ) -> Ranking:
        """Find the linear extension of a ranking that has the minimum expected loss.

        Parameters
        ----------
        ranks : Ranking, array_like or mapping
            A rank for each item, with ties.
        loss : Loss
        time_limit : float, optional
            As in `optimal_order`.

        Returns
        -------
        Ranking

        Raises
        ------
        InputError
            If `ranks` does not match `items`, or another argument is invalid.
        """
        return self.rank_distribution.break_ties(ranks, loss, time_limit)

    def table(self, level: float = 0.9, top: int | None = None) -> Table:
        """Return a table with a row for each item, sorted by mean rank.

        Parameters
        ----------
        level : float
            The probability of the interval from `rank_low` to `rank_high`.
        top : int, optional
            Adds the column `p_top`, the probability of being among this many best items.

        Returns
        -------
        Table
            The columns are `item`, `mean_rank`, `rank_low`, `rank_high` and `p_first`.
        """
        low, high = self.intervals(level).T
        statistics = {
            "mean_rank": self.mean_ranks(),
            "rank_low": low,
            "rank_high": high,
            "p_first": self.top_probabilities(1),
        }
        if top is not None:
            statistics["p_top"] = self.top_probabilities(top)
        ranks = compute_competition_ranks(statistics["mean_rank"]).astype(np.int64)
        ranking = Ranking(self.items, ranks)
        columns = {name: values[ranking.indices] for name, values in statistics.items()}
        return Table({"item": ranking.order, **columns})

    def checks(self) -> Checks:
        """Return the posterior predictive checks of the disagreement among the judges.

        Returns
        -------
        Checks

        Raises
        ------
        InputError
            If the draws are not from a fit to ballots.
        """
        return self._checks

    def log_likelihood(self) -> FloatArray:
        """Compute the log-likelihood of each vote under each draw.

        Returns
        -------
        ndarray of float
            Chains × draws × votes. A ballot with count n is repeated n times.

        Raises
        ------
        InputError
            If the draws are not from a fit, or the array would be too large.
        """
        return compute_log_likelihood(self)

    def refit(self, profile: Profile | Comparisons) -> Posterior:
        """Fit other data with this fit's model family, options and seed.

        Parameters
        ----------
        profile : Profile or Comparisons
            The data, such as a subset of the fitted ballots.

        Returns
        -------
        Posterior

        Raises
        ------
        InputError
            If the draws are not from a fit, or the family does not support `profile`.
        ConvergenceError
            If the original fit ran until convergence, and this one does not converge.
        """
        family = get_fitted_model(self).family
        observations = get_observations(profile)
        config = FitConfig.from_settings(self.settings)
        # A subset need not identify the judge effects of the original fit.
        family.validate(observations, config.remove_judge_effects())
        sampler = family.create_sampler(observations, config, resolve_thread_count(ALL_CORES))
        return sample_posterior(sampler, profile, self.settings.get("draws"))

    def save(self, path: PathLike) -> None:
        """Write the draws, the settings and the data to one file, which `pyrank.load` reads.

        Parameters
        ----------
        path : str or os.PathLike
            The file is replaced atomically.

        Raises
        ------
        InputError
            If the file cannot be written, or a label has an unsupported type.
        """
        fit = self.fitted_model
        record = PosteriorRecord(
            items=self.items,
            rank_draws=self.rank_draws,
            params=self.params,
            notes=self.notes,
            settings=self.settings,
            observations=None if self.profile is None else self.profile.observations,
            model_name=None if fit is None or self.find_mode is None else fit.family.name,
        )
        write_archive(record, path)

    def to_arviz(self, log_likelihood: bool | None = None) -> Any:
        """Convert the draws to ArviZ's format.

        Parameters
        ----------
        log_likelihood : bool, optional
            Whether to add the pointwise log-likelihood, for `arviz.loo` and `arviz.compare`. By
            default it is added for a fit, if computing it takes only seconds.

        Returns
        -------
        xarray.DataTree
            Its `posterior` group has the parameters, and the ranks as `rank`.

        Raises
        ------
        ModuleNotFoundError
            If ArviZ is not installed.
        """
        groups = {"posterior": {**self.params, "rank": self.rank_draws.astype(np.int64)}}
        variable_axes = {"rank": "item"}
        axis_labels: dict[str, Labels] = {"item": self.items}
        if (fit := self.fitted_model) is not None:
            for name in fit.family.parameter_axes.keys() & self.params.keys():
                variable_axes[name] = axis = fit.family.parameter_axes[name]
                axis_labels.setdefault(axis, fit.axis_labels[axis])
            if log_likelihood is None:
                log_likelihood = fit.family.is_log_likelihood_fast(fit)
        if log_likelihood:
            groups["log_likelihood"] = {"vote": self.log_likelihood()}
            vote_axis, vote_labels = get_vote_axis(get_fitted_model(self).observations)
            variable_axes["vote"] = vote_axis
            axis_labels[vote_axis] = vote_labels
        return build_data_tree(groups, variable_axes, axis_labels)

    def __repr__(self) -> str:
        chain_count, draw_count = self._draws.shape
        parts = [f"{len(self.items):,} items, {chain_count} × {draw_count:,} draws"]
        for name, values in self.params.items():
            if values.ndim == 2:
                parts.append(f"{name} {values.mean():.3g} ± {values.std():.2g}")
        return f"<Posterior: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(repr(self)[1:-1])}</p>{self.table()._repr_html_()}"

    @cached_property
    def _checks(self) -> Checks:
        return Checks(self)


def load(path: PathLike) -> Posterior:
    """Read a posterior that `Posterior.save` wrote. Nothing in the file is executed.

    Parameters
    ----------
    path : str or os.PathLike

    Returns
    -------
    Posterior

    Raises
    ------
    InputError
        If the file cannot be read, is damaged, or has an unsupported format version.
    """
    return read_archive(path, _convert_record)


def get_observations(data: Profile | Comparisons) -> Observations:
    """Return the observations behind the argument `profile` of a fit."""
    if not isinstance(data, Profile | Comparisons):
        raise InputError(
            f"the data must be a Profile or Comparisons, not {type(data).__name__}",
            code="invalid_type",
            parameter="profile",
        )
    return data.observations


def sample_posterior(
    sampler: Sampler,
    profile: Profile | Comparisons,
    draw_count: int | None,
    timeout_seconds: float = DEFAULT_FIT_TIMEOUT,
    progress: Progress = False,
) -> Posterior:
    """Run `sampler`, which was created for `profile`. Raise `ConvergenceError` if it fails."""
    outcome = run_sampler(sampler, draw_count, timeout_seconds, progress)
    posterior = Posterior._from_fit(outcome.fit, profile)
    if outcome.error_message is not None:
        raise ConvergenceError(outcome.error_message, posterior)
    return posterior


def _convert_record(record: PosteriorRecord) -> Posterior:
    profile = None
    if (observations := record.observations) is not None:
        view_type = Comparisons if observations.kind == "pairs" else Profile
        profile = view_type(observations)
    return Posterior(
        record.items,
        record.rank_draws,
        record.params,
        notes=record.notes,
        settings=record.settings,
        profile=profile,
        model=record.model_name,
    )


def _find_map_order(posterior: Posterior, timeout_seconds: float | None = None) -> Ranking:
    """The `find_mode` of a fit."""
    fit = get_fitted_model(posterior)
    return fit.family.find_map_order(fit, validate_timeout(timeout_seconds, DEFAULT_SEARCH_TIMEOUT))


def get_fitted_model(posterior: Posterior) -> FittedModel:
    """Return `posterior.fitted_model`, or raise `InputError` if the posterior has only draws."""
    if posterior.fitted_model is None:
        raise InputError(
            "this operation requires a fitted model, and the posterior has only draws",
            code="unsupported_data",
            parameter="posterior",
        )
    return posterior.fitted_model
