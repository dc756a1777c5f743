"""The results of a study, as a table."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any, NamedTuple

lazy from matplotlib.axes import Axes

from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.study.accumulator import Accumulator
from pyrank.study.combinators import Mixture
from pyrank.study.electorates import Resampled
from pyrank.study.generators import Model, WrappingGenerator
from pyrank.study.grid_point import GridPoint
from pyrank.study.keys import get_generator_key, get_loss_key
from pyrank.study.metrics import AGREEMENT, CONVERGED
from pyrank.study.planning import FittedPanel
from pyrank.table import Table
from pyrank.validation import validate_float
lazy from pyrank.rendering.plots.study import plot_curves

_RESERVED_COLUMNS = (
    *("n_items", "n_judges", "model", "loss", "rule", "against", "replicates", "risk", "se"),
    *("right_winner", "right_order", "difference", CONVERGED, f"{CONVERGED}_count"),
)


class _RowGroup(NamedTuple):
    """The rows of one grid point and one loss, and the cells that they share."""

    shared_cells: dict[str, Any]
    accumulator: Accumulator
    loss_index: int


class Results(Table):
    """A table with a row for each size, vote model, loss and rule. `Study.run` returns it.

    `n_items`, `n_judges`, `model` with its parameters, `loss` and `rule` identify a row. `risk` is
    the mean loss and `se` its standard error. `right_winner` and `right_order` are the
    probabilities that the first item and the whole order are right. `difference` is the risk minus
    that of the study's first rule, on the same profiles. The last three have `…_se` columns.
    A study without losses has none of these, and no `loss`.

    Each metric has a column and an `…_se` column, with `None` where no replicate counts toward it.
    If some rule is sampled, `converged` and `converged_count` are the fraction and the number of
    its fits with R̂ < 1.05 and an effective sample size of at least 100.

    Attributes
    ----------
    metric_names : list of str
        The columns of the metrics.
    """

    def __init__(
        self,
        points: Sequence[GridPoint],
        rule_names: Sequence[str],
        accumulators: Sequence[Accumulator],
    ) -> None:
        self._points = points
        self._rule_names = rule_names
        self._accumulators = accumulators
        self._parameter_names = list(
            dict.fromkeys(name for point in points for name in _get_parameters(point.generator))
        )
        self._slots = points[0].metrics
        self.metric_names = list(dict.fromkeys(slot.column for slot in self._slots))
        rows = [
            self._build_row(group, rule_index)
            for group in self._iterate_row_groups()
            for rule_index in range(len(rule_names))
        ]
        super().__init__(Table.from_rows(rows).columns)

    def differences(self, against: str | None = None) -> Table:
        """Return the paired differences in risk between rules.

        The rules share their profiles, so the standard error of a difference is far smaller than
        those of the two risks suggest.

        Parameters
        ----------
        against : str, optional
            The name of the reference rule. By default each rule is compared with each earlier one.

        Returns
        -------
        Table
            `difference` is the risk of `rule` minus that of `against`, and `difference_se` is its
            standard error.

        Raises
        ------
        InputError
            If the study has no losses, or no rule named `against`.
        """
        self._validate_has_losses("differences")
        names = self._rule_names
        indices = range(len(names))
        if against is None:
            index_pairs = list(itertools.combinations(indices, 2))
        elif against in names:
            against_index = names.index(against)
            index_pairs = [(against_index, index) for index in indices if index != against_index]
        else:
            raise InputError(
                f"the study has no rule {against!r}, only {format_labels(names, len(names))}",
                code="invalid_choice",
                parameter="against",
                value=against,
                choices=tuple(names),
            )
        return Table.from_rows(
            group.shared_cells
            | {"rule": names[rule_index], "against": names[reference_index]}
            | group.accumulator.compute_difference(group.loss_index, rule_index, reference_index)
            for group in self._iterate_row_groups()
            for reference_index, rule_index in index_pairs
        )

    def agreements(self) -> Table:
        """Return how often each pair of rules selects the same winner, after ties are broken.

        Returns
        -------
        Table
            `agreement` and `agreement_se` of `rule` with each earlier rule, `against`.

        Raises
        ------
        InputError
            If the study's metrics do not include `"agreement"`.
        """
        slot_indices = [index for index, slot in enumerate(self._slots) if slot.metric == AGREEMENT]
        if not slot_indices:
            raise InputError(
                f"agreements() requires {AGREEMENT!r} among the study's metrics",
                code="unsupported_data",
                parameter="metrics",
            )
        names = self._rule_names
        rows = []
        for group in self._iterate_row_groups():
            for reference_index, rule_index in itertools.combinations(range(len(names)), 2):
                estimate = group.accumulator.estimate_ratio(
                    group.loss_index, rule_index, slot_indices[reference_index]
                )
                rows.append(
                    group.shared_cells
                    | {"rule": names[rule_index], "against": names[reference_index]}
                    | {AGREEMENT: estimate.value, f"{AGREEMENT}_se": estimate.standard_error}
                )
        return Table.from_rows(rows)

    def judges_needed(
        self,
        *,
        right_winner: float | None = None,
        right_order: float | None = None,
        risk: float | None = None,
    ) -> Table:
        """Return the smallest studied panel that meets the targets, as all larger ones do.

        Parameters
        ----------
        right_winner : float, optional
            The minimum probability of the right winner.
        right_order : float, optional
            The minimum probability of the right order.
        risk : float, optional
            The maximum risk.

        Returns
        -------
        Table
            A row for each number of items, vote model, loss and rule. `n_judges` is `None` where
            the largest panel misses a target.

        Raises
        ------
        InputError
            If the study has no losses, there is no target, or one is out of range.
        """
        self._validate_has_losses("judges_needed")
        minimums = {
            name: validate_float(name, value, 0, 1)
            for name, value in [("right_winner", right_winner), ("right_order", right_order)]
            if value is not None
        }
        if risk is None and not minimums:
            raise InputError(
                "judges_needed() requires a target: right_winner, right_order or risk",
                code="empty_input",
            )
        max_risk = math.inf if risk is None else validate_float("risk", risk, 0)

        key_columns = ["n_items", "model", *self._parameter_names, "loss", "rule"]
        judge_counts: dict[tuple[Any, ...], int | None] = {}
        for row in sorted(self.rows, key=lambda row: row["n_judges"]):
            key = tuple(row[name] for name in key_columns)
            meets_minimums = all(row[name] >= minimum for name, minimum in minimums.items())
            if row["risk"] > max_risk or not meets_minimums:
                judge_counts[key] = None
            elif judge_counts.get(key) is None:
                judge_counts[key] = row["n_judges"]
        return Table.from_rows(
            dict(zip(key_columns, key, strict=True), n_judges=judge_count)
            for key, judge_count in judge_counts.items()
        )

    def plot(
        self, x: str | None = None, y: str | None = None, ax: Axes | None = None, **where: Any
    ) -> Axes:
        """Plot a curve for each rule, with bands of two standard errors.

        Parameters
        ----------
        x : str, optional
            `"n_judges"`, `"n_items"` or a parameter such as `"alpha"`. By default the first of
            them that varies.
        y : str, optional
            `"risk"`, `"difference"`, `"right_winner"`, `"right_order"` or a metric. The default is
            the risk, or without losses the last metric.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default those of a new figure.
        **where
            Keeps only the rows with these values, such as `n_items=10`.

        Returns
        -------
        matplotlib.axes.Axes

        Raises
        ------
        InputError
            If a column is unknown, no row matches `where`, or there are too many curves.
        """
        for name in where:
            if name not in self.columns:
                raise InputError(
                    f"the results have no column {name!r}", code="unknown_label", column=name
                )
        filters = {name: _convert_to_cell(name, value) for name, value in where.items()}
        family_names = {
            get_generator_key(point.generator): _get_family_name(point.generator)
            for point in self._points
        }
        rows = [
            row | {"model": family_names[row["model"]]}
            for row in self.rows
            if all(row[name] == value for name, value in filters.items())
        ]
        if not rows:
            raise InputError(f"no row of the results has {where}", code="empty_input", where=where)
        metric_names = [name for name in self.metric_names if name != CONVERGED]
        y = y or ("risk" if "risk" in self.columns else metric_names[-1])
        numeric_names = [name for name in self._parameter_names if str not in map(type, self[name])]
        x_columns = ["n_judges", *numeric_names, "n_items"]
        return plot_curves(rows, x_columns, metric_names, x, y, ax)

    def _build_row(self, group: _RowGroup, rule_index: int) -> dict[str, Any]:
        accumulator, loss_index = group.accumulator, group.loss_index
        row = group.shared_cells | {"rule": self._rule_names[rule_index]}
        if "loss" in row:
            row |= accumulator.compute_risks(loss_index, rule_index)
            row |= accumulator.compute_difference(loss_index, rule_index, reference_index=0)
        for slot_index, slot in enumerate(self._slots):
            if slot.reference_index > 0:
                continue
            estimate = accumulator.estimate_ratio(loss_index, rule_index, slot_index)
            row[slot.column] = estimate.value
            if slot.metric == CONVERGED:
                count = None if estimate.value is None else round(estimate.numerator)
                row[f"{CONVERGED}_count"] = count
            else:
                row[f"{slot.column}_se"] = estimate.standard_error
        return row | {"replicates": accumulator.replicate_count}

    def _validate_has_losses(self, method_name: str) -> None:
        if "loss" not in self.columns:
            raise InputError(
                f"{method_name}() requires a loss, and some model of this study has no true order",
                code="unsupported_data",
                parameter="losses",
            )

    def _iterate_row_groups(self) -> Iterator[_RowGroup]:
        for point, accumulator in zip(self._points, self._accumulators, strict=True):
            point_cells = {
                "n_items": point.item_count,
                "n_judges": point.judge_count,
                "model": get_generator_key(point.generator),
                **dict.fromkeys(self._parameter_names),
                **_get_parameters(point.generator),
            }
            if not point.losses:
                yield _RowGroup(point_cells, accumulator, 0)
            for loss_index, loss in enumerate(point.losses):
                yield _RowGroup(point_cells | {"loss": get_loss_key(loss)}, accumulator, loss_index)


def validate_metric_columns(metric_names: Iterable[str], generators: Iterable[Model]) -> None:
    """Raise `InputError` if a metric's columns would replace others of the results."""
    used_names = {*_RESERVED_COLUMNS, *(f"{name}_se" for name in _RESERVED_COLUMNS)}
    used_names.update(name for generator in generators for name in _get_parameters(generator))
    for name in metric_names:
        if not used_names.isdisjoint([name, f"{name}_se"]):
            raise InputError(
                f"{name!r} cannot name a metric: the results have another column of that name",
                code="duplicate_label",
                parameter="metrics",
                label=name,
            )
        used_names.update([name, f"{name}_se"])


def _get_parameters(generator: Any) -> dict[str, Any]:
    """Return the numeric fields of a dataclass generator, after those of the one that it wraps."""
    if isinstance(generator, FittedPanel):
        return {"reviews_per_item": generator.reviews_per_item, "assignment": generator.assignment}
    parameters = {}
    if isinstance(generator, WrappingGenerator):
        parameters = _get_parameters(generator.model)
    if is_dataclass(generator):
        for field in fields(generator):
            value = getattr(generator, field.name)
            if isinstance(value, Real) and not isinstance(generator, Mixture):
                parameters[field.name] = value
    return parameters


def _get_family_name(generator: Model) -> str:
    """Return a generator's name in a legend, without the parameters that have their own columns."""
    if isinstance(generator, FittedPanel):
        return f"{generator.assignment} assignment"
    class_name = type(generator).__name__
    if isinstance(generator, WrappingGenerator):
        return f"{class_name}({_get_family_name(generator.model)})"
    if not is_dataclass(generator) or isinstance(generator, Mixture | Resampled):
        return get_generator_key(generator)
    values = [getattr(generator, field.name) for field in fields(generator)]
    variants = [value for value in values if isinstance(value, str)]
    return f"{class_name}({', '.join(variants)})" if variants else class_name


def _convert_to_cell(column: str, value: Any) -> Any:
    """Return `value` as `column` holds it: losses and generators are stored by key."""
    if column == "loss" and callable(value):
        return get_loss_key(value)
    if column == "model" and not isinstance(value, str):
        return get_generator_key(value)
    return value
