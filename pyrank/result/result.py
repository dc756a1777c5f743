"""`Result`: the value that `rank` returns."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.atomic_file import PathLike, atomic_write
from pyrank.decision.loss import Loss
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.decision.ranking import Ranking
from pyrank.judges import Checks, influence
from pyrank.labels import Label, Labels
from pyrank.limits import MAX_BENCHMARK_ITEMS, validate_limit
from pyrank.models.base import FittedModel
from pyrank.models.effects import collect_effect_draws, compute_log_odds_draws
from pyrank.models.utility.estimates import has_common_unit
from pyrank.pairwise import Comparisons
from pyrank.posterior import Posterior, get_fitted_model
from pyrank.profile import Profile
from pyrank.progress import Progress
from pyrank.rendering.check_messages import describe_fit
from pyrank.rendering.messages import describe_convergence, describe_direction, describe_order
from pyrank.result.leaderboard import Anchor, build_effect_table, build_rating_table
from pyrank.summary.decision_sheet import DecisionSheet
from pyrank.summary.explanation import Explanation
from pyrank.summary.formatting import CONFIDENCE_THRESHOLD
from pyrank.summary.result_summary import ResultSummary, UncertainPair
from pyrank.summary.selection import DEFAULT_DECLINE_BELOW, DEFAULT_SELECT_ABOVE, Selection
from pyrank.table import Table
from pyrank.validation import validate_integer
lazy from pyrank.judges.affinity import describe_affinities, estimate_affinities
lazy from pyrank.judges.pairwise_table import build_pairwise_judge_table
lazy from pyrank.result.benchmark import Benchmark
lazy from pyrank.result.explanation import compute_explanation
lazy from pyrank.result.report import build_report
lazy from pyrank.result.selection import resolve_selection, select_items
lazy from pyrank.result.suggestions import suggest_comparisons, suggest_reviews

_ROUNDING_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The optimal order and its uncertainty.

    The order and every probability, interval and estimate come from one set of draws,
    `calibrated`. The last of `notes` says what they generalize over. Every array is aligned with
    `items`.

    Attributes
    ----------
    ranking : Ranking
        The order with the minimum expected loss.
    posterior : Posterior
        The model's own fit, which takes every vote as independent.
    calibrated : Posterior
        Draws of the ranks and the parameters that also allow for votes that share a judge, a
        context or a jury, and for items of equal merit. `params` includes `merit` for every model.
    loss : Loss
        The loss that the order minimizes.
    profile : Profile or Comparisons
        The data.
    """

    ranking: Ranking
    posterior: Posterior
    calibrated: Posterior
    loss: Loss
    profile: Profile | Comparisons

    @property
    def resampled(self) -> Posterior:
        """The same object as `calibrated`."""
        return self.calibrated

    @property
    def items(self) -> Labels:
        """The labels."""
        return self.ranking.items

    @property
    def order(self) -> list[Label]:
        """The labels, best first."""
        return self.ranking.order

    @property
    def model(self) -> str:
        """The name of the model family: "mallows" or "utility"."""
        return self._fit.family.name

    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks for the reader, such as a majority that the order reverses."""
        return (*self.ranking.notes, *self._fit.summary.notes, *self.calibrated.notes)

    @property
    def checks(self) -> Checks:
        """The posterior predictive checks. It raises `InputError` for pairwise comparisons."""
        return self.posterior.checks()

    def pairwise(self) -> FloatArray:
        """Compute the probability that each item is truly ahead of each other item.

        Returns
        -------
        ndarray of float
            `[a, b]` is the probability that item a is ahead of item b. The diagonal is 0.
        """
        return self._distribution.compute_pairwise_probabilities()

    def intervals(self, level: float = 0.9) -> IntArray:
        """Compute each item's rank interval.

        Parameters
        ----------
        level : float
            The minimum probability that an interval contains the true rank.

        Returns
        -------
        ndarray of int
            Items × 2: the best and the worst rank, inclusive.

        Raises
        ------
        InputError
            If `level` is not above 0 and at most 1.
        """
        return self._distribution.compute_intervals(level)

    def top_probabilities(self, k: int = 1) -> FloatArray:
        """Compute each item's probability of truly being among the best `k`.

        Parameters
        ----------
        k : int

        Returns
        -------
        ndarray of float
            The probabilities. Their sum is `k`.

        Raises
        ------
        InputError
            If `k` is not an integer of at least 1.
        """
        return self._distribution.compute_top_probabilities(k)

    def rank_probabilities(self) -> FloatArray:
        """Compute each item's probability of each rank.

        Returns
        -------
        ndarray of float
            `[a, r - 1]` is the probability that item a has the true rank r.
        """
        return self._distribution.compute_rank_probabilities()

    def bias_probability(self) -> float | None:
        """Compute the probability that the judges favor items of their own group.

        Returns
        -------
        float or None
            `None` if bias was not estimated. Otherwise Pr(γ > 0) in `calibrated`.
        """
        return self._fit.summary.bias_probability

    def close_calls(self) -> list[UncertainPair]:
        """Find the adjacent items whose relative order has a probability below 0.95.

        Returns
        -------
        list of UncertainPair
            Named tuples of `ahead`, `behind` and `chance`, best first.
        """
        pairs = zip(pairwise(self.order), self._adjacent_probabilities, strict=True)
        return [
            UncertainPair(ahead, behind, probability)
            for (ahead, behind), probability in pairs
            if probability < CONFIDENCE_THRESHOLD
        ]

    def borderline(self, k: int) -> list[Label]:
        """Find the items whose membership in the top `k` is uncertain.

        Parameters
        ----------
        k : int
            The number of selected items.

        Returns
        -------
        list of Label
            Best first: the selected items whose top-`k` probability is below 0.95, and the
            unselected items whose top-`k` probability is above 0.05.

        Raises
        ------
        InputError
            If `k` is not an integer of at least 1.
        """
        is_borderline = self._find_borderline_positions(k)
        return list(compress(self.order, is_borderline))

    def table(self, top: int | None = None) -> Table:
        """Build a table with a row for each item, best first.

        Parameters
        ----------
        top : int, optional
            Adds `p_top`, the probability of being among this many best items, and `borderline`.

        Returns
        -------
        Table
            `place`, `item`, any `group`, the 90% interval `rank_low` to `rank_high`, `p_first`,
            `p_ahead_of_next` and `close_call`. The model's columns follow. The utility family has
            `merit`, which is higher for a better item, `merit_sd`, and the 90% interval `merit_low`
            to `merit_high`.

        Raises
        ------
        InputError
            If `top` is not an integer of at least 1.
        """
        indices = self.ranking.indices
        low, high = self.intervals()[indices].T
        is_close_call = [value < CONFIDENCE_THRESHOLD for value in self._adjacent_probabilities]
        columns: dict[str, Any] = {"place": self.ranking.ranks[indices], "item": self.order}
        if groups := self.profile.item_groups:
            columns["group"] = [groups[index] for index in indices]
        columns |= {
            "rank_low": low,
            "rank_high": high,
            "p_first": self.top_probabilities(1)[indices],
            "p_ahead_of_next": [*self._adjacent_probabilities, None],
            "close_call": [*is_close_call, False],
        }
        if top is not None:
            columns["p_top"] = self.top_probabilities(top)[indices]
            columns["borderline"] = self._find_borderline_positions(top)
        for name, values in self._model_columns.items():
            columns[name] = np.asarray(values)[indices].tolist()
        return Table(columns)

    def judge_table(self, level: float = 0.9) -> Table:
        """Build a table with a row for each judge. See `Checks.judge_table` for the columns.

        For comparisons they are `comparisons`; `agreement`, the share of the judge's decided votes
        that go to the fit's favorite; `expected`, that share for an average judge; `first_side`,
        the share that go to the first side; and any fitted `reliability` and `bias`.

        Parameters
        ----------
        level : float
            The probability of the intervals of any per-judge parameters.

        Returns
        -------
        Table

        Raises
        ------
        InputError
            If the data are comparisons that name no judge, or `level` is out of range.
        """
        if isinstance(self.profile, Comparisons):
            return build_pairwise_judge_table(self._fit, level)
        return self.checks.judge_table(level)

    def estimate_effects(self, level: float = 0.9) -> Table:
        """Estimate what the order is corrected for: the side, the covariates and in-group bias.

        Parameters
        ----------
        level : float
            The probability of the intervals.

        Returns
        -------
        Table
            `effect`, `mean`, `sd`, `low` and `high`, in the unit of `merit` for each unit of the
            covariate. The effects are `"first_side"`, the covariates and `"own_group"`. One that
            the data cannot measure has no row, and `notes` says why.

        Raises
        ------
        InputError
            If `level` is not above 0 and at most 1.

        Examples
        --------
        >>> import pyrank as pr
        >>> pairs = [("a", "b"), ("a", "b"), ("b", "a"), ("b", "a")]
        >>> games = pr.Comparisons.from_pairs(pairs, counts=[70, 30] * 2, first=[True, False] * 2)
        >>> [row] = pr.rank(games, rng=0).estimate_effects()
        >>> row["effect"], row["low"] > 0.5
        ('first_side', True)
        """
        return build_effect_table(collect_effect_draws(self._fit), level)

    def compute_ratings(self, anchor: Anchor = None, level: float = 0.9) -> Table:
        """Compute ratings on the Elo scale, where a lead of 400 means odds of 10 to 1.

        Parameters
        ----------
        anchor : label or mapping, optional
            An item whose rating is fixed at 1,000, or `{item: rating}`. The intervals are then
            those of the differences from it. By default the mean rating is 1,000.
        level : float
            The probability of the intervals.

        Returns
        -------
        Table
            `place`, `item`, `rating`, `rating_sd`, `rating_low` and `rating_high`, best first.

        Raises
        ------
        InputError
            If `anchor` is not an item, or `level` is not above 0 and at most 1.
        """
        return build_rating_table(self.ranking, compute_log_odds_draws(self._fit), anchor, level)

    def estimate_affinities(self, false_discovery_rate: float = 0.1) -> Table:
        """Test whether each group of judges rates each other group's items unlike other judges do.

        Parameters
        ----------
        false_discovery_rate : float
            The expected fraction of the discoveries that are chance (Benjamini and Hochberg).

        Returns
        -------
        Table
            `judge_group`, `item_group`, `affinity`, `sd`, `p_value`, `q_value` and `discovery`,
            strongest first. A negative affinity is a lower rating. Its unit is a standard deviation
            of the ballot's normal scores, or for comparisons the share of a win.

        Raises
        ------
        InputError
            If the judges or the items have no groups, or the rate is not from 0 to 1.
        """
        return estimate_affinities(get_fitted_model(self.posterior), false_discovery_rate)

    def summarize_benchmark(self) -> Table:
        """Build the table of a benchmark paper. Each judge, such as a dataset, counts once.

        Returns
        -------
        Table
            By `mean_rank`: `item`, its `place` and 90% interval `rank_low` to `rank_high`, its
            `wins`, `ties` and `losses` against the first row, and `tiers`. Two items that share a
            tier are not separated at 95%. A judge's ballots, such as folds, are averaged first.

        Raises
        ------
        InputError
            If there are more than 2,000 items.
        """
        return self.benchmark.build_summary_table(self.intervals())

    def count_wins(self) -> Table:
        """Count each pair's wins, ties and losses: over the judges, or over the comparisons.

        Returns
        -------
        Table
            A row for each pair: `item`, `opponent`, `wins`, `ties`, `losses` and `p_ahead`.

        Raises
        ------
        InputError
            If there are more than 2,000 items.
        """
        return self.benchmark.build_win_table()

    @cached_property
    def benchmark(self) -> Benchmark:
        """The mean ranks and tiers behind `summarize_benchmark`, as arrays."""
        validate_limit(len(self.items), MAX_BENCHMARK_ITEMS, "items for a benchmark's tables")
        return Benchmark(self._fit.observations, self.ranking, self.pairwise())

    def influence(self, progress: Progress = False) -> Table:
        """Refit without each judge in turn. See `pyrank.judges.influence` for the columns.

        Parameters
        ----------
        progress : bool or callable
            Whether to show a bar on a terminal, or a function that receives the completed fraction.

        Returns
        -------
        Table

        Raises
        ------
        InputError
            If the data have fewer than 2 or more than 500 judges.
        """
        return influence(self.posterior, self.loss, progress)

    def select_items(
        self,
        k: int | None = None,
        *,
        costs: Mapping[Label, float] | Iterable[float] | None = None,
        budget: float | None = None,
        select_above: float = DEFAULT_SELECT_ABOVE,
        decline_below: float = DEFAULT_DECLINE_BELOW,
    ) -> Selection:
        """Select the `k` items that are most probably the best `k`, or the best within a budget.

        Parameters
        ----------
        k : int, optional
            The number of items to select. With a budget, an item has the value 1 if it is truly
            among the best `k`, and otherwise 0. Without `k`, value falls linearly with true rank.
        costs : mapping of Label to float, or iterable of float, optional
            Each item's cost, by label or aligned with `items`.
        budget : float, optional
            The selection has the greatest expected value of all that cost at most this.
        select_above, decline_below : float
            An item whose probability lies between these is in the tier `"discuss"`.

        Returns
        -------
        Selection

        Raises
        ------
        InputError
            If `k` is not from 1 to the number of items, or another argument is invalid.

        Examples
        --------
        >>> import pyrank as pr
        >>> orders = [["a", "b", "c", "d"], ["a", "c", "b", "d"]]
        >>> selection = pr.rank(pr.Profile.from_orders(orders * 5), rng=0).select_items(2)
        >>> sorted(selection.tied_at_cutoff), selection.tiers["select"]
        (['b', 'c'], ['a'])
        """
        return select_items(
            self.calibrated.rank_distribution,
            self.ranking,
            self.profile.observations.connectivity.unobserved_items,
            k,
            costs,
            budget,
            select_above,
            decline_below,
        )

    def explain(
        self, *, item_noun: str = "item", judge_noun: str = "judge", anonymize: bool = False
    ) -> Explanation:
        """Compare each item's place with that by its mean score, and describe each judge's scores.

        Parameters
        ----------
        item_noun, judge_noun : str
            The words for the sentences, such as `"proposal"`, or `"person/people"` if irregular.
        anonymize : bool
            Whether to replace the judges' labels with numbers that do not follow their order.

        Returns
        -------
        Explanation

        Raises
        ------
        InputError
            If a noun is empty or not a string.
        """
        is_converged = self.posterior.diagnostics().converged
        return compute_explanation(
            self._fit, self.ranking, is_converged, item_noun, judge_noun, anonymize
        )

    def suggest_reviews(
        self,
        count: int,
        top: int | None = None,
        *,
        max_per_judge: int | Mapping[Label, int] | None = None,
        conflicts: Iterable[tuple[Label, Label]] = (),
        judges: Iterable[Label] | None = None,
    ) -> Table:
        """Choose the further reviews that most reduce the expected loss of the decision.

        A judge never receives an item that they have reviewed, that their ballot marks as unseen
        (as with `COI`), or that is in their group.

        Parameters
        ----------
        count : int
            The number of reviews, at most 10,000.
        top : int, optional
            The number of items to be selected. The default serves the result's loss.
        max_per_judge : int or mapping of Label to int, optional
            The most reviews that a judge gets in this batch. The default is an even share.
        conflicts : iterable of (item, judge)
            Further pairs to avoid.
        judges : iterable of Label, optional
            The available judges, who may be new. The default is those in the data.

        Returns
        -------
        Table
            The most valuable review first: `item`, `judge`, the item's `reviews` so far, and with
            a cutoff its `p_top`. It has fewer than `count` rows only if the constraints allow no
            more.

        Raises
        ------
        InputError
            If an argument is invalid, the data are pairs, or no judge is eligible for any item.
        """
        fit = get_fitted_model(self.calibrated)
        return suggest_reviews(fit, self.loss, count, top, max_per_judge, conflicts, judges)

    def suggest_comparisons(self, count: int, top: int | None = None) -> list[tuple[Label, Label]]:
        """Choose the further comparisons that most reduce the expected loss of the decision.

        Parameters
        ----------
        count : int
            The number of comparisons, at most 10,000.
        top : int, optional
            The number of items to be selected. The default serves the result's loss.

        Returns
        -------
        list of (Label, Label)
            The most valuable pair first. A pair recurs if another vote on it is worth more than
            any other pair. The favorite is on each side equally often. Two pairs in five have a
            pseudorandom opponent, which keeps the next fit calibrated.

        Raises
        ------
        InputError
            If an argument is invalid, or there is only one item.
        """
        return suggest_comparisons(get_fitted_model(self.calibrated), self.loss, count, top)

    def findings(self) -> dict[str, str]:
        """Describe the result in sentences.

        Returns
        -------
        dict of str to str
            Those that apply of `order`, `direction`, `agreement`, `bias`, `effects`, `judges`,
            `affinity`, `fit` and `convergence`.
        """
        model_summary = self._fit.summary
        findings: dict[str, str] = {"order": describe_order(self.ranking, self.loss)}
        observations = self._fit.observations
        if direction := describe_direction(
            observations, self.ranking, has_common_unit(observations)
        ):
            findings["direction"] = direction
        findings |= model_summary.findings
        if self._fit.observations.has_groups:
            affinity_finding = describe_affinities(self.estimate_affinities())
            if affinity_finding is not None:
                findings["affinity"] = affinity_finding
        if self._fit.supports_checks:
            fit_finding = describe_fit(
                self.checks.to_dict(), self.checks.informative, model_summary.has_judge_weights
            )
            if fit_finding is not None:
                findings["fit"] = fit_finding
        normalizer_error = self.posterior.settings.get("normalizer_error", 0)
        findings["convergence"] = describe_convergence(
            self.posterior.diagnostics(), normalizer_error
        )
        return findings

    def summarize(
        self, top: int | None = None, selection: Selection | None = None
    ) -> ResultSummary:
        """Collect the plain values that the terminal, JSON and the report show.

        Parameters
        ----------
        top : int, optional
            As in `table`.
        selection : Selection, optional
            From `select_items`, in place of `top`. The default is `select_items(top)`.

        Returns
        -------
        ResultSummary

        Raises
        ------
        InputError
            If `top` is not an integer of at least 1.
        """
        top, selection = resolve_selection(top, selection, self.select_items, len(self.items))
        table = self.table(top)
        diagnostics = self.posterior.diagnostics()
        return ResultSummary(
            model=self.model,
            table=table if selection is None else selection.annotate_table(table),
            model_columns=tuple(self._model_columns),
            negated_columns=self._fit.summary.negated_columns,
            close_calls=self.close_calls(),
            top=top,
            selection=selection,
            borderline=[] if top is None else list(compress(table["item"], table["borderline"])),
            parameters=self._parameter_fit.summary.parameter_statistics,
            bias_probability=self.bias_probability(),
            loss=repr(self.loss),
            expected_loss=self.ranking.value,
            bound=self.ranking.bound,
            is_optimal=self.ranking.optimal,
            is_converged=diagnostics.converged,
            max_rhat=diagnostics.worst_rhat,
            min_ess=diagnostics.least_ess,
            checks=self.checks.to_dict() if self._fit.supports_checks else None,
            findings=self.findings(),
            notes=self.notes,
            settings=self.posterior.settings,
        )

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """Convert the result to the object that `pyrank rank --json` prints.

        Parameters
        ----------
        top : int, optional
            As in `table`. It also adds the keys `top`, `borderline` and `selection`.

        Returns
        -------
        dict

        Raises
        ------
        InputError
            If `top` is not an integer of at least 1.
        """
        return self.summarize(top).to_dict()

    def report(
        self,
        path: PathLike,
        top: int | None = None,
        *,
        selection: Selection | None = None,
        title: str | None = None,
        date: str | datetime.date | None = None,
        item_noun: str = "item",
        judge_noun: str = "judge",
        anonymize: bool = False,
    ) -> None:
        """Write a self-contained HTML page that a panel can publish.

        Parameters
        ----------
        path : str or os.PathLike
            The file is replaced atomically.
        top : int, optional
            Opens the page with a decision sheet for `select_items(top)`.
        selection : Selection, optional
            In place of `top`, for a budget or other thresholds.
        title : str, optional
            The default states what is selected or ordered.
        date : str or datetime.date, optional
            The default is today.
        item_noun, judge_noun, anonymize
            As in `explain`.

        Raises
        ------
        InputError
            If `top` is not from 1 to the number of items, or the file cannot be written.
        """
        if top is not None:
            top = validate_integer("top", top, 1, len(self.items))
        explanation = self.explain(item_noun=item_noun, judge_noun=judge_noun, anonymize=anonymize)
        summary = self.summarize(top, selection)
        sheet = DecisionSheet(explanation, summary.selection, title, date or datetime.date.today())
        page = build_report(
            sheet, summary, self.ranking, self.posterior, self.calibrated, self.loss
        )
        with atomic_write(path) as file:
            file.write(page)

    def __repr__(self) -> str:
        return "\n".join([repr(self.table()), *self.notes])

    def _repr_html_(self) -> str:
        return self.table().to_html(self.notes)

    @property
    def _fit(self) -> FittedModel:
        return get_fitted_model(self.calibrated)

    @property
    def _parameter_fit(self) -> FittedModel:
        """A family without merits is calibrated by another model, and reports its own posterior."""
        return self._fit if self._fit.family.has_merits else get_fitted_model(self.posterior)

    @property
    def _distribution(self) -> RankDistribution:
        return self.calibrated.rank_distribution

    def _find_borderline_positions(self, k: int) -> BoolArray:
        """Return, for each position of the order, whether its side of the cutoff is uncertain."""
        probabilities = self.top_probabilities(k)[self.ranking.indices]
        confidences = np.where(np.arange(len(probabilities)) < k, probabilities, 1 - probabilities)
        return confidences < CONFIDENCE_THRESHOLD - _ROUNDING_TOLERANCE

    @cached_property
    def _model_columns(self) -> dict[str, Any]:
        return dict(self._fit.summary.item_columns)

    @cached_property
    def _adjacent_probabilities(self) -> list[float]:
        order = self.ranking.indices
        probabilities = self._distribution.compute_pair_probabilities(order[:-1], order[1:])
        return [float(probability) for probability in probabilities]
