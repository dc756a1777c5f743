"""The registered families, through the `ModelFamily` interface."""

import pickle
from typing import get_protocol_members

import numpy as np
import pytest

import pyrank as pr
from pyrank.models.base import ModelFamily
from pyrank.models.registry import MODEL_FAMILIES, get_family
from pyrank.summary.model_summary import ModelSummary
from pyrank.summary.note import Note

DATA_BY_FAMILY = {
    "mallows": pr.Profile.from_orders([["a", "b"], ["b", "a"]], counts=[300, 100]),
    "utility": pr.Comparisons.from_pairs({("a", "b"): 300, ("b", "a"): 100}),
}
TOP_LIST = pr.Profile.from_orders([[0, 1]], items=range(4), unranked="last")
SCORES = pr.Profile.from_scores([[1, 2, 3], [2, 3, 5]])


@pytest.fixture(scope="module", params=list(MODEL_FAMILIES))
def posterior(request):
    return pr.fit(DATA_BY_FAMILY[request.param], draws=200, rng=0)


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (DATA_BY_FAMILY["mallows"], {}, "mallows"),
        (DATA_BY_FAMILY["mallows"], {"model": "utility"}, "utility"),
        (DATA_BY_FAMILY["utility"], {}, "utility"),
        (pr.Profile.from_ranks([[1, 2, 3, 4, 5, 5]]), {}, "mallows"),
        (pr.Profile.from_ranks([[1, 1, 1, 4, 4, 4]]), {}, "utility"),
        (pr.Profile.from_orders([[0, 1, 2]], items=range(4), unranked="last"), {}, "mallows"),
        (TOP_LIST, {}, "utility"),
        (TOP_LIST, {"beta": 0}, "mallows"),
        (TOP_LIST, {"reliability": True}, "mallows"),
        (SCORES, {}, "utility"),
        (SCORES, {"reliability": True}, "utility"),
        (SCORES, {"alpha": 1}, "mallows"),
    ],
)
def test_fit_selects_family_by_kind_of_data(data, options, expected):
    assert pr.fit(data, draws=2, rng=0, **options).model == expected


def test_get_family_error_lists_registered_names():
    with pytest.raises(pr.InputError, match="'mallows' and 'utility'") as raised:
        get_family("elo")
    assert raised.value.code == "invalid_choice"


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (DATA_BY_FAMILY["utility"], {"model": "mallows"}, "unsupported_data"),
        (TOP_LIST, {"model": "utility", "reliability": True}, "conflicting_options"),
        (SCORES, {"model": "utility", "beta": 0}, "conflicting_options"),
        (pr.Profile.from_scores([[1, 2]], counts=[10**7]), {}, "limit_exceeded"),
    ],
)
def test_fit_raises_input_error_when_family_does_not_support_input(data, options, code):
    with pytest.raises(pr.InputError) as raised:
        pr.fit(data, **options)
    assert raised.value.code == code


def test_family_and_summary_implement_their_protocols(posterior):
    fit = posterior.fitted_model
    assert all(hasattr(fit.family, member) for member in get_protocol_members(ModelFamily))
    assert all(hasattr(fit.summary, member) for member in get_protocol_members(ModelSummary))
    assert fit.family.required_parameters <= fit.params.keys()


def test_summary_findings_are_notes_with_fields(posterior):
    agreement = posterior.fitted_model.summary.findings["agreement"]
    assert isinstance(agreement, Note)
    assert agreement.fields


def test_predict_outcomes_matches_observed_win_rate(posterior):
    fit = posterior.fitted_model
    probabilities = fit.family.predict_outcomes(fit, np.array([0, 1]), np.array([1, 0]))
    assert probabilities == pytest.approx([0.75, 0.25], abs=0.01)


def test_fitted_model_keeps_family_after_saving_and_pickling(posterior, tmp_path):
    posterior.save(tmp_path / "fit.npz")
    for copy in pr.load(tmp_path / "fit.npz"), pickle.loads(pickle.dumps(posterior)):
        assert copy.fitted_model.family.name == posterior.fitted_model.family.name
        assert copy.optimal_order(pr.Loss.all_or_nothing()).order == ["a", "b"]


def test_refit_repeats_draws_when_data_are_unchanged(posterior):
    refitted = posterior.refit(posterior.profile)
    assert refitted.settings == posterior.settings
    np.testing.assert_equal(refitted.params, posterior.params)
