"""The covariates of the linear predictor, and the first side's advantage, which is one of them."""

from functools import cached_property

import numpy as np
lazy from scipy.sparse import eye_array
lazy from scipy.sparse.linalg import lsqr

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.observations import Observations
from pyrank.data.segments import is_dense_enough
from pyrank.errors import InputError
from pyrank.labels import format_labels
from pyrank.limits import MAX_COVARIATES, validate_limit
from pyrank.models.utility.design import NO_INDEX
from pyrank.models.utility.score_scaling import round_scores
from pyrank.summary.note import Note
from pyrank.summary.parameter_labels import FIRST_SIDE_EFFECT, IN_GROUP_EFFECT

# The prior standard deviation of the effect of one standard deviation of a covariate.
_LOG_ODDS_PRIOR_SD = 2.0
_SCORE_PRIOR_SD = 1.0  # in standard deviations of the scores

_MIN_RELATIVE_SPREAD = 1e-10  # A smaller spread is rounding error.
_SOLVER_TOLERANCE = 1e-10
_MAX_CONFOUNDED_RESIDUAL = 1e-3
_SCREENED_ROW_COUNT = 20_000


def validate_covariates(observations: Observations) -> None:
    """Raise `InputError` if the utility family cannot use the covariates."""
    names = [str(name) for name in observations.covariate_names]
    validate_limit(len(names), MAX_COVARIATES, "covariates")
    if reserved_names := sorted({FIRST_SIDE_EFFECT, IN_GROUP_EFFECT}.intersection(names)):
        raise InputError(
            f"the covariate {reserved_names[0]!r} has the name of a built-in effect; rename it",
            code="duplicate_label",
            parameter="covariates",
            value=reserved_names[0],
        )
    if names and observations.implicit_last_counts.any():
        raise InputError(
            "covariates require a value for each ranked item, and an item that is last because "
            "a ballot omits it has none; list every item, or omit the covariates",
            code="unsupported_data",
            parameter="covariates",
        )


class Covariates:
    """The effects that can be estimated, and their columns, scaled for a standard normal prior.

    Attributes
    ----------
    names : list of str
        `FIRST_SIDE_EFFECT` if it is identified, then the covariates that vary, sorted.
    scales : ndarray
        An effect is the core's slope times its scale.
    notes : list of Note
        On each effect that is omitted.
    """

    def __init__(self, observations: Observations, is_score_likelihood: bool = False) -> None:
        self._observations = observations = observations.combined
        self._is_score_likelihood = is_score_likelihood
        self.names: list[str] = []
        self.notes: list[Note] = []
        self._source_indices: list[int | None] = []  # None is the first side.
        self._scales: list[float] = []
        if observations.kind == "pairs" and observations.display_positions is not None:
            self._add_first_side(observations.display_positions[0::2] == 0)
        if observations.covariates is not None:
            names = [str(name) for name in observations.covariate_names]
            for index in np.argsort(names).tolist():
                self._add_covariate(names[index], index)
        self.scales = np.array(self._scales)

    @property
    def settings(self) -> dict[str, list[str]]:
        """The entry of `FittedModel.settings` that labels `params["effects"]`."""
        return {"effects": self.names} if self.names else {}

    def compute_column(self, effect_index: int) -> FloatArray:
        """Return unscaled values: per entry and centered, or per pair as winner less loser."""
        return self._compute_source_column(self._source_indices[effect_index])

    @cached_property
    def entry_values(self) -> FloatArray:
        """Entries × effects, unscaled. Half of a pair's difference is on each of its entries."""
        values = np.empty((len(self.names), len(self._observations.values)))
        for index, row in enumerate(values):
            if self._observations.kind == "pairs":
                np.multiply(self.compute_column(index), 0.5, out=row[0::2])
                np.negative(row[0::2], out=row[1::2])
            else:
                row[:] = self.compute_column(index)
        return values.T

    def factorize_rows(self) -> tuple[FloatArray, IntArray]:
        """Return the sorted distinct rows of scaled values, and each entry's row or `NO_INDEX`."""
        if not self.names:
            return np.empty((0, 0)), np.full(len(self._observations.values), NO_INDEX)
        values = self.entry_values
        codes = np.zeros(len(values), np.int64)
        for column in values.T:
            levels, column_codes = np.unique(column, return_inverse=True)
            codes = np.unique(codes * len(levels) + column_codes, return_inverse=True)[1]
        rows = np.empty((codes.max() + 1, len(self.names)))
        rows[codes] = values
        return rows * self.scales, codes

    def _add_first_side(self, is_winner_first: BoolArray) -> None:
        observations = self._observations
        winners, losers = observations.item_indices.reshape(-1, 2).T
        item_count = len(observations.items)
        # If some rows identify the advantage, so do all.
        for rows in slice(_SCREENED_ROW_COUNT), slice(None):
            firsts = np.where(is_winner_first[rows], winners[rows], losers[rows])
            seconds = winners[rows] + losers[rows] - firsts
            if not _is_side_confounded(firsts, seconds, item_count):
                self._add_column(FIRST_SIDE_EFFECT, None, spread=1.0)
                return
        cause = "the items never change sides"
        fixed_items = [
            observations.items[side[0]] for side in (firsts, seconds) if np.ptp(side) == 0
        ]
        if fixed_items:
            cause = f"{format_labels(fixed_items[:1])} is always on the same side"
        text = (
            f"The first side's advantage cannot be measured or removed: {cause}, so the merits "
            "include it. Compare some pairs both ways round."
        )
        self.notes.append(Note(text, code="unidentified_first_side", items=fixed_items))

    def _compute_source_column(self, source_index: int | None) -> FloatArray:
        observations = self._observations
        if source_index is None:
            assert observations.display_positions is not None
            return 1 - 2.0 * observations.display_positions[0::2]
        assert observations.covariates is not None
        values = observations.covariates[:, source_index]
        if observations.kind == "pairs":
            return values[0::2] - values[1::2]
        ballots = observations.entry_ballot_indices
        if self._is_score_likelihood:
            means = round_scores(
                np.average(values, weights=observations.counts[ballots], keepdims=True)
            )
        else:
            means = np.bincount(ballots, values)[ballots] / observations.ballot_sizes[ballots]
        column: FloatArray = values - means
        return column * (abs(column).max() > _MIN_RELATIVE_SPREAD * abs(values).max())

    def _add_covariate(self, name: str, source_index: int) -> None:
        observations = self._observations
        column = self._compute_source_column(source_index)
        weights = observations.weighted_counts
        if observations.kind != "pairs":
            weights = weights[observations.entry_ballot_indices]
        magnitude = max(column.max(), -column.min())
        if magnitude == 0:
            text = (
                f"The effect of {name!r} cannot be measured: the compared items never differ in it."
            )
            self.notes.append(Note(text, code="constant_covariate", covariate=name))
            return
        column /= magnitude
        spread = magnitude * np.sqrt(weights @ np.square(column, out=column) / weights.sum())
        self._add_column(name, source_index, float(round_scores(spread)))

    def _add_column(self, name: str, source_index: int | None, spread: float) -> None:
        prior_sd = _SCORE_PRIOR_SD if self._is_score_likelihood else _LOG_ODDS_PRIOR_SD
        self.names.append(name)
        self._source_indices.append(source_index)
        self._scales.append(prior_sd / spread)


def _is_side_confounded(firsts: IntArray, seconds: IntArray, item_count: int) -> bool:
    """Return whether some utilities differ by exactly 1 between the sides of every pair."""
    keys = firsts * item_count + seconds
    is_dense = is_dense_enough(item_count**2, len(keys))
    keys = np.flatnonzero(np.bincount(keys)) if is_dense else np.unique(keys)
    firsts, seconds = np.divmod(keys, item_count)
    if np.isin(seconds * item_count + firsts, keys).any():
        return False
    identity = eye_array(item_count, format="csr")
    _, _, _, residual_norm, *_ = lsqr(
        identity[firsts] - identity[seconds],
        np.ones(len(keys)),
        atol=_SOLVER_TOLERANCE,
        btol=_SOLVER_TOLERANCE,
    )
    return bool(residual_norm < _MAX_CONFOUNDED_RESIDUAL)
