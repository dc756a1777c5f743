"""`Study`: a grid of simulations, and the loop that runs it."""

import itertools
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, Self, cast

from pyrank.arrays import Seed, resolve_seed
from pyrank.atomic_file import PathLike
from pyrank.decision.loss import Loss
from pyrank.errors import InputError, format_message
from pyrank.models.registry import get_family
from pyrank.progress import track_progress
from pyrank.rules import RuleLike, select
from pyrank.study.accumulator import Accumulator, list_sums_shapes
from pyrank.study.checkpoints.schema import Manifest, Specification
from pyrank.study.checkpoints.source_files import hash_source_files
from pyrank.study.checkpoints.store import CheckpointStore
from pyrank.study.checkpoints.verification import compute_probe, verify_checkpoints
from pyrank.study.chunks import Chunk, ChunkResult, estimate_chunk_size, iterate_chunks
from pyrank.study.generators import Model, get_traits, validate_generator
from pyrank.study.grid_point import BAYESIAN_RULES, GridPoint
from pyrank.study.interruption import WorkerError, format_resume_advice
from pyrank.study.keys import get_generator_key, get_loss_key, get_rule_key
from pyrank.study.metrics import (
    CONVERGED,
    DEFAULT_METRICS,
    LossLike,
    MetricLike,
    MetricSlot,
    list_metric_slots,
    select_metrics,
    validate_loss,
)
from pyrank.study.planning import Assignment, FittedPanel, PanelPopulation
from pyrank.study.results import Results, validate_metric_columns
from pyrank.study.simulation import Simulation
from pyrank.study.workers import WorkerPool
from pyrank.validation import get_choices, validate_integer, validate_type
from pyrank.vote_model import VoteModel
lazy from pyrank.posterior import Posterior
lazy from pyrank.result.result import Result

MAX_STUDY_ITEMS = 1_000
MAX_STUDY_JUDGES = 10**9
MAX_GRID_POINTS = 100_000
MAX_REPLICATES = 10**15
MAX_DRAWS = 10**6

_DEFAULT_REVIEW_COUNTS = (2, 3, 4, 6)
_PLAN_DRAW_COUNT = 1_000
_PLAN_SIMULATED_ITEMS = 6_000  # replicates × items
_MIN_PLAN_REPLICATES = 20
_MAX_PLAN_REPLICATES = 150


class Study:
    """Compares rules over repeated samples, on a grid of items × judges × vote models.

    Each replicate simulates the ballots, applies every rule to them, and scores it by every loss
    and metric. Ties, and ties among optimal orders, are broken uniformly at random.

    Parameters
    ----------
    n_items : int or iterable of int
        Numbers of items.
    n_judges : int or iterable of int
        Numbers of judges.
    models : Model or iterable of Model
        `VoteModel`s, the other generators in `pyrank.study`, or objects with a `sample` method.
        Under bias, judge j is in the group of item j mod `n_items`.
    rules : str, callable, iterable or mapping
        Names from `pyrank.rules`; `"mel"`, minimum expected loss with the parameters known;
        `"bayes"`, the same with them estimated; custom functions; or `{name: rule}`.
        `"maximum_likelihood"` also treats the parameters as known.
    losses : Loss, callable or iterable, optional
        Score each chosen order against the true one. A function takes `(true_ranks, ranks)`. The
        default is `Loss()`, or no loss if some model has no true order.
    replicates : int
        Number of profiles at each grid point.
    rng : Seed
        A seed or a NumPy random generator.
    metrics : str, callable, iterable or mapping, optional
        More columns of the results: `"condorcet_winner_exists"`, `"condorcet_efficiency"`,
        `"condorcet_loser_efficiency"`, `"ties"`, `"agreement"`, `"utility_efficiency"`, a recall
        such as `"top_3_recall"`, functions of `(profile, ranking)` or of
        `(profile, ranking, true_ranks)`, or `{name: metric}`. A study without losses has the
        first two by default.
    assumed : VoteModel, optional
        The parameters that `"mel"` and `"maximum_likelihood"` use under other generators.
    draws : int
        Posterior draws per profile for `"bayes"`, and for `"mel"` where it cannot be exact.
    model : {"auto", "mallows", "utility"}
        The family that `"bayes"` fits, as in `pyrank.fit`.

    Raises
    ------
    InputError
        If an argument is invalid, repeats a value or exceeds a limit, if a rule requires `assumed`,
        or if a model lacks the true order, utilities or scores that a loss, metric or rule needs.

    Examples
    --------
    >>> import pyrank as pr
    >>> study = pr.Study(4, [3, 15], pr.VoteModel(1), ["kemeny", "borda"], replicates=1_000)
    >>> results = study.run()
    >>> results["rule"]
    ['kemeny', 'borda', 'kemeny', 'borda']
    >>> results.judges_needed(right_winner=0.9)["n_judges"]
    [15, 15]
    """

    def __init__(
        self,
        n_items: int | Iterable[int],
        n_judges: int | Iterable[int],
        models: Model | Iterable[Model],
        rules: RuleLike | Iterable[RuleLike] | Mapping[str, RuleLike] = ("kemeny", "borda"),
        losses: LossLike | Iterable[LossLike] | None = None,
        replicates: int = 10_000,
        rng: Seed = 0,
        *,
        metrics: MetricLike | Iterable[MetricLike] | Mapping[str, MetricLike] | None = None,
        assumed: VoteModel | None = None,
        draws: int = 2_000,
        model: str = "auto",
    ) -> None:
        self.n_items = _validate_counts("n_items", n_items, MAX_STUDY_ITEMS)
        self.n_judges = _validate_counts("n_judges", n_judges, MAX_STUDY_JUDGES)
        self.models = _validate_axis("models", models, validate_generator, get_generator_key)
        self.rules = select(rules, extra=BAYESIAN_RULES)
        self.losses: tuple[LossLike, ...] = ()
        if losses is not None:
            self.losses = _validate_axis("losses", losses, validate_loss, get_loss_key)
        elif all(get_traits(model, self.n_items[0]).has_true_order for model in self.models):
            self.losses = (Loss(),)
        self.metrics = select_metrics(() if metrics is None else metrics)
        if not (self.metrics or self.losses):
            self.metrics = select_metrics(DEFAULT_METRICS)
        validate_metric_columns(self.metrics, self.models)
        self.replicates = validate_integer("replicates", replicates, 1, MAX_REPLICATES)
        self.seed = resolve_seed(rng)
        self.assumed = None if assumed is None else validate_type("assumed", assumed, VoteModel)
        self.draws = validate_integer("draws", draws, 2, MAX_DRAWS)
        self.model = model if model == "auto" else get_family(model).name

        point_count = len(self.models) * len(self.n_items) * len(self.n_judges)
        validate_integer("the number of points in the grid", point_count, 1, MAX_GRID_POINTS)
        metric_slots = tuple(list_metric_slots(self.metrics, len(self.rules)))
        grid = itertools.product(self.models, self.n_items, self.n_judges)
        self._points = [
            GridPoint(
                item_count=item_count,
                judge_count=judge_count,
                generator=generator,
                rules=tuple(self.rules.values()),
                losses=self.losses,
                metrics=metric_slots,
                assumed_model=self.assumed,
                draw_count=self.draws,
                study_seed=self.seed,
                family_name=self.model,
            )
            for generator, item_count, judge_count in grid
        ]
        if any(point.is_sampled(rule) for point in self._points for rule in point.rules):
            metric_slots += (MetricSlot(CONVERGED, CONVERGED),)
            self._points = [replace(point, metrics=metric_slots) for point in self._points]

    @classmethod
    def from_result(
        cls,
        result: Result | Posterior,
        reviews_per_item: int | Iterable[int] | None = None,
        top: int | None = None,
        *,
        replicates: int | None = None,
        rng: Seed = 0,
    ) -> Self:
        """Plan the next round of reviews from a fit of the last one.

        Each replicate takes the merits and the judges' offsets, scales and noise from a posterior
        draw, and simulates new scores. It assigns the reviews evenly or adaptively, and selects
        `top` items by `"mean_score"` and by `"bayes"`. If the judges' scores have no common unit,
        `"z_score"` replaces the mean.

        Parameters
        ----------
        result : Result or Posterior
            A fit of scores with the utility model.
        reviews_per_item : int or iterable of int, optional
            Mean numbers of reviews. The default is 2, 3, 4, 6 and that of the fitted data, up to
            the number of judges.
        top : int, optional
            The number of selected items. It is required unless the result's loss is `Loss.top`.
        replicates : int, optional
            Number of simulated panels for each number of reviews and each assignment. The default
            is from 20 to 150, with more for fewer items.
        rng : Seed
            A seed or a NumPy random generator.

        Returns
        -------
        Study
            Its results have the columns `reviews_per_item` and `assignment`, and their `risk` is
            the expected number of wrong selections.

        Raises
        ------
        InputError
            If `result` is not such a fit, or another argument is out of range.
        """
        if not isinstance(result, Posterior):
            top = validate_type("result", result, Result).loss.k if top is None else top
            result = validate_type("result", result, Result).posterior
        population = PanelPopulation(result)
        validate_integer("the number of items in a plan", population.item_count, 2, MAX_STUDY_ITEMS)
        top = validate_integer("top", top, 1, population.item_count - 1)
        judge_count = population.judge_count
        if reviews_per_item is None:
            counts = *_DEFAULT_REVIEW_COUNTS, population.review_count
            reviews_per_item = sorted({min(count, judge_count) for count in counts})
        if replicates is None:
            replicates = _PLAN_SIMULATED_ITEMS // population.item_count
            replicates = min(max(replicates, _MIN_PLAN_REPLICATES), _MAX_PLAN_REPLICATES)
        panels = [
            FittedPanel(population, top, review_count, assignment)
            for review_count in _validate_counts("reviews_per_item", reviews_per_item, judge_count)
            for assignment in cast(tuple[Assignment, ...], get_choices(Assignment))
        ]
        rules = ["mean_score" if population.has_common_unit else "z_score", "bayes"]
        return cls(
            population.item_count,
            judge_count,
            panels,
            rules,
            Loss.top(top),
            replicates,
            rng,
            draws=_PLAN_DRAW_COUNT,
            model="utility",
        )

    def __repr__(self) -> str:
        rule_names = ", ".join(self.rules)
        return f"<Study: {len(self._points):,} × {self.replicates:,} profiles, {rule_names}>"

    def run(
        self,
        n_jobs: int | None = None,
        *,
        output: PathLike | None = None,
        scheduler: str | None = None,
        progress: bool | Callable[[float], None] = True,
    ) -> Results:
        """Run the study. The results are identical for any workers, and after resuming.

        Parameters
        ----------
        n_jobs : int, optional
            Number of worker processes, or -1 for one per core. The default is 1, or the setting of
            an enclosing `joblib.parallel_config`.
        output : str or path-like, optional
            A directory for finished chunks and for the results as CSV. Running again with the same
            directory resumes, after recomputing some saved replicates of each grid point.
        scheduler : str, optional
            The address of a Dask scheduler, whose workers then run the replicates.
        progress : bool or callable
            Whether to show a progress bar on a terminal, or a function of the fraction completed.

        Returns
        -------
        Results

        Raises
        ------
        InputError
            If `output` holds other files, an edited chunk, or results from another specification
            or other custom code; if `scheduler` is unreachable; or if a custom rule or generator
            returns an invalid value; or if the Dask workers lack a module.
        WorkerError
            If workers are killed or crash, or the cluster has none for 20 seconds.
        """
        pool = WorkerPool(n_jobs, scheduler)
        try:
            store = None if output is None else self._open_store(output, pool)
            accumulators = self._accumulate_chunks(store, pool, progress)
        except (KeyboardInterrupt, WorkerError) as error:
            error.add_note(format_message(format_resume_advice(output)))
            raise
        results = Results(self._points, list(self.rules), accumulators)
        if store is not None:
            results.to_csv(store.directory / "results.csv")
            if self.losses:
                results.differences().to_csv(store.directory / "differences.csv")
        return results

    def _accumulate_chunks(
        self,
        store: CheckpointStore | None,
        pool: WorkerPool,
        progress: bool | Callable[[float], None],
    ) -> list[Accumulator]:
        accumulators = list(map(Accumulator, self._points))
        finished_count = 0
        total_count = len(self._points) * self.replicates
        with (
            track_progress(progress, "Simulating") as report_progress,
            closing(self._iterate_chunk_results(store, pool)) as chunk_results,
        ):
            for chunk, sums, _ in chunk_results:
                accumulators[chunk.point_index].add_sums(chunk.replicate_count, sums)
                finished_count += chunk.replicate_count
                report_progress(finished_count / total_count)
        return accumulators

    def _open_store(self, output_directory: PathLike, pool: WorkerPool) -> CheckpointStore:
        """Open `output_directory`, and verify that this study reproduces the chunks in it."""
        specification = Specification(
            n_items=list(self.n_items),
            n_judges=list(self.n_judges),
            models=[get_generator_key(generator) for generator in self.models],
            rules=[get_rule_key(rule) for rule in self.rules.values()],
            rule_names=list(self.rules),
            losses=[get_loss_key(loss) for loss in self.losses],
            replicates=self.replicates,
            seed=self.seed,
            assumed=None if self.assumed is None else get_generator_key(self.assumed),
            draws=self.draws,
        )
        if self.model != "auto":
            specification["model"] = self.model
        if self.metrics:
            specification["metrics"] = [
                [column, get_rule_key(metric)] for column, metric in self.metrics.items()
            ]
        source_files = hash_source_files(
            [*self.models, *self.rules.values(), *self.losses, *self.metrics.values()]
        )
        manifest = Manifest(specification, self._estimate_chunk_sizes(), source_files)
        store = CheckpointStore(output_directory, manifest, list_sums_shapes(self._points[0]))
        verify_checkpoints(store, self._points, pool)
        store.update_stored_files()
        return store

    def _estimate_chunk_sizes(self) -> list[int]:
        return [estimate_chunk_size(point) for point in self._points]

    def _iterate_chunk_results(
        self, store: CheckpointStore | None, pool: WorkerPool
    ) -> Generator[ChunkResult]:
        """Yield the saved chunks, and then the others in completion order."""
        saved_chunks = set()
        if store is None:
            chunk_sizes = self._estimate_chunk_sizes()
        else:
            chunk_sizes = store.chunk_sizes
            for result in store.load_chunks():
                saved_chunks.add(result.chunk)
                yield result
        tasks = (
            (self._points[chunk.point_index], chunk, store is not None)
            for chunk in iterate_chunks(chunk_sizes, self.replicates)
            if chunk not in saved_chunks
        )
        with pool.run_tasks(_run_chunk, tasks) as results:
            for result in results:
                if store is not None:
                    store.save_chunk(result)
                yield result


def _run_chunk(point: GridPoint, chunk: Chunk, is_checkpointed: bool) -> ChunkResult:
    simulation = Simulation(point)
    sums = simulation.run_replicates(chunk.first_replicate, chunk.replicate_count)
    probe = compute_probe(simulation, chunk) if is_checkpointed else None
    return ChunkResult(chunk, sums, probe)


def _validate_counts(name: str, counts: int | Iterable[int], maximum: int) -> tuple[int, ...]:
    return _validate_axis(name, counts, partial(validate_integer, name, maximum=maximum), str)


def _validate_axis[T](
    name: str, argument: Any, validate_value: Callable[[Any], T], get_key: Callable[[T], str]
) -> tuple[T, ...]:
    """Return one value or an iterable of values as a tuple, validated and without duplicates."""
    if isinstance(argument, str) or not isinstance(argument, Iterable):
        argument = [argument]
    values = tuple(map(validate_value, itertools.islice(argument, MAX_GRID_POINTS + 1)))
    if not values:
        raise InputError(
            f"{name} is empty: at least one value is required", code="empty_input", parameter=name
        )
    key, count = Counter(map(get_key, values)).most_common(1)[0]
    if count > 1:
        message = f"{key} occurs more than once in {name}"
        if name == "models" and "(" not in key:
            message += ": give each a distinct `study_key` attribute or `__repr__`"
        raise InputError(message, code="duplicate_label", parameter=name, value=key)
    return values
