"""What this package requires of a `Posterior`, which is in a higher layer."""

from typing import Protocol

from pyrank.arrays import FloatArray
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.models.base import FittedModel
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile


class FittedPosterior(Protocol):
    """The members of `pyrank.Posterior` that the checks and `influence` use."""

    @property
    def profile(self) -> Profile | Comparisons | None: ...

    @property
    def fitted_model(self) -> FittedModel | None: ...

    def pairwise(self) -> FloatArray: ...

    def top_probabilities(self, k: int = ...) -> FloatArray: ...

    def optimal_order(self, loss: Loss = ...) -> Ranking: ...

    def refit(self, profile: Profile | Comparisons) -> FittedPosterior: ...


def validate_ballot_fit(posterior: FittedPosterior) -> tuple[FittedModel, Profile]:
    """Return the fit and the ballots of `posterior`, if they support checks and are aligned."""
    fit = getattr(posterior, "fitted_model", None)
    if fit is None or not fit.supports_checks or not isinstance(posterior.profile, Profile):
        raise InputError(
            "checks require the posterior of a fit to ballots",
            code="unsupported_data",
            parameter="posterior",
        )
    return validate_fit(posterior), posterior.profile


def validate_fit(posterior: FittedPosterior) -> FittedModel:
    """Return the fit of `posterior`, if it has one and is aligned with its data."""
    fit: FittedModel | None = getattr(posterior, "fitted_model", None)
    if fit is None:
        raise InputError(
            "log-likelihoods and influence require the posterior of a fit to ballots or pairs",
            code="unsupported_data",
            parameter="posterior",
        )
    are_parameters_aligned = all(
        fit.params[name].shape[2:] == (len(fit.axis_labels[axis]),)
        for name, axis in fit.family.parameter_axes.items()
        if name in fit.params
    )
    if fit.items != fit.observations.items or not are_parameters_aligned:
        raise InputError(
            "the posterior's items or judges are not those of its ballots",
            code="shape_mismatch",
            parameter="posterior",
        )
    return fit
