"""Posterior predictive checks of the disagreement among the judges."""

from functools import cached_property
from typing import Any

from pyrank.decision.rank_distribution import compute_tail_probability
from pyrank.judges.clustering import Camps, find_judge_clusters
from pyrank.judges.displacement import DisplacementChecks, PredictiveCheck, check_displacements
from pyrank.judges.fitted_posterior import FittedPosterior, validate_ballot_fit
from pyrank.judges.subsampling import BallotSubsample
from pyrank.labels import Labels, argsort_labels
from pyrank.models.calibration.calibrate import calibrate_fit
from pyrank.models.config import DEFAULT_BIAS
from pyrank.models.fixed_effects import FixedEffectsBiasTest
from pyrank.summary.model_summary import ModelSummary
from pyrank.table import Table

_CHECK_FIELDS_BY_COLUMN = {
    "places_off": "observed",
    "expected": "expected",
    "p_value": "p_value",
    "outlier": "misfit",
}


class Checks:
    """Compares the ballots of a fit with ballots simulated from it.

    Each member is computed on first use, from a subsample of at most 500 ballots.

    Parameters
    ----------
    posterior : Posterior
        The result of a fit to ballots.

    Attributes
    ----------
    posterior : Posterior
    profile : Profile
        The fitted ballots.

    Raises
    ------
    InputError
        If `posterior` is not from a fit to ballots, or is not aligned with them.

    Examples
    --------
    >>> import pyrank as pr
    >>> profile = pr.VoteModel(alpha=1.0).sample([1, 2, 3, 4, 5], n_judges=9, rng=0)
    >>> checks = pr.judges.Checks(pr.fit(profile, draws=200, rng=0))
    >>> checks.examined, checks.panel["overall"].misfit, checks.camps
    (9, False, None)
    """

    def __init__(self, posterior: FittedPosterior) -> None:
        self.posterior = posterior
        self._fit, self.profile = validate_ballot_fit(posterior)
        self._subsample = BallotSubsample(self._fit)

    @property
    def examined(self) -> int:
        """The number of ballots in the subsample."""
        return len(self._subsample.ballot_indices)

    @property
    def informative(self) -> int:
        """The number of ballots, including counts, that rank some item ahead of another."""
        observations = self._fit.observations
        return int(observations.counts @ observations.ballot_has_order)

    @property
    def has_judge_weights(self) -> bool:
        """Whether the fit weights each judge by an estimated reliability."""
        return self._fit.summary.has_judge_weights

    @cached_property
    def camps(self) -> Camps | None:
        """Two clusters of judges, or `None` if there is no clear evidence of them."""
        return find_judge_clusters(self._subsample, self.profile)

    @cached_property
    def contrast(self) -> FixedEffectsBiasTest:
        """A model-free comparison of each item's in-group judges with the other judges."""
        return FixedEffectsBiasTest(self._fit.observations)

    @property
    def panel(self) -> dict[str, PredictiveCheck]:
        """Checks of the mean absolute displacement of items from their true ranks.

        The keys are `overall`, `top` and `bottom` for those thirds of the order, and `spread` for
        the variation among the judges, in the model's standard deviations.
        """
        return self._displacement_checks.panel

    @property
    def outliers(self) -> Labels:
        """The judges, sorted, whose displacement exceeds the maximum that the model predicts."""
        judges = self._fit.observations.judges
        outliers = [judges[index] for index, check in self._judge_checks.items() if check.misfit]
        return tuple(outliers[index] for index in argsort_labels(outliers))

    def judge_table(self, level: float = 0.9) -> Table:
        """Return a table with a row for each judge.

        Parameters
        ----------
        level : float
            The probability of the intervals.

        Returns
        -------
        Table
            `places_off` is the judge's mean absolute displacement of items from their true ranks,
            and `expected` is the model's prediction of it. They, `p_value` and `outlier` are `None`
            for a judge outside the subsample.

            Each fitted per-judge parameter, such as `reliability`, `bias`, or on scores `offset`,
            `scale` and `noise`, has a column for its mean and columns with the suffixes `_low` and
            `_high`. `bias` is `None` for a judge who never ranked both an in-group item and another
            item. Its interval is calibrated, as in `Result.calibrated`.

        Raises
        ------
        InputError
            If `level` is not above 0 and at most 1.
        """
        compute_tail_probability(level)  # Validates `level` even if there are no intervals.
        observations = self._fit.observations
        columns: dict[str, Any] = {"judge": observations.judges}
        if observations.judge_groups:
            columns["group"] = observations.judge_groups
        checks = [self._judge_checks.get(index) for index in range(len(observations.judges))]
        for column, field in _CHECK_FIELDS_BY_COLUMN.items():
            columns[column] = [None if check is None else getattr(check, field) for check in checks]
        for name, estimate in self._judge_summary.estimate_judge_parameters(level).items():
            columns |= estimate.to_columns(name)
        return Table(columns)

    def to_dict(self) -> dict[str, Any]:
        """Return the checks of the whole panel as JSON-compatible values.

        Returns
        -------
        dict
            The entries of `panel`, and `examined`, `outliers` and `camps`.
        """
        clusters = None
        if camps := self.camps:
            clusters = [
                {"size": size, "order": order, "judges": list(judges)}
                for size, order, judges in zip(camps.sizes, camps.orders, camps.judges, strict=True)
            ]
        return {name: check._asdict() for name, check in self.panel.items()} | {
            "examined": self.examined,
            "outliers": list(self.outliers),
            "camps": clusters,
        }

    def __repr__(self) -> str:
        rows = [{"check": name, **check._asdict()} for name, check in self.panel.items()]
        return repr(Table.from_rows(rows))

    @cached_property
    def _judge_summary(self) -> ModelSummary:
        """Calibration changes no per-judge parameter except the bias."""
        has_judge_bias = self._fit.settings.get("bias", DEFAULT_BIAS) != DEFAULT_BIAS
        return (calibrate_fit(self._fit) if has_judge_bias else self._fit).summary

    @cached_property
    def _displacement_checks(self) -> DisplacementChecks:
        return check_displacements(self._subsample)

    @cached_property
    def _judge_checks(self) -> dict[int, PredictiveCheck]:
        """The checks of the judges in the subsample, by judge index."""
        subsample = self._subsample
        judge_indices = self._fit.observations.judge_indices[subsample.ballot_indices].tolist()
        voter_checks = self._displacement_checks.voters
        return {
            judge_index: voter_checks[voter_index]
            for judge_index, voter_index in zip(judge_indices, subsample.voter_indices, strict=True)
        }
