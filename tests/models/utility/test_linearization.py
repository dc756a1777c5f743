"""The derivatives of a utility fit, against differences of its log-likelihood."""

import numpy as np
import pytest

import pyrank as pr


def build_data(kind):
    rng = np.random.default_rng(0)
    scores = rng.normal(np.arange(5) / 2, 1, (12, 5))
    if kind == "pairs":
        return pr.Comparisons.from_pairs(
            rng.random((40, 5)).argsort()[:, :2].tolist(),
            range(5),
            covariates={"length": rng.normal(size=40)},
        )
    if kind == "marks":  # Some are censored at each end.
        return pr.Profile.from_scores(scores.round().clip(-1, 2))
    ranks = scores.argsort().argsort() + 1.0
    return pr.Profile.from_ranks(np.where(ranks <= 3, ranks, np.nan), unranked="last")


@pytest.mark.parametrize("kind", ["pairs", "marks", "top lists"])
def test_gradients_match_finite_differences(kind):
    data = build_data(kind)
    posterior = pr.fit(data, rng=0, chains=1, draws=1, reliability=kind == "marks")
    fit = posterior.fitted_model
    entries = fit.family.linearize(fit, 1).compute_derivatives()
    direction = np.array([1, -1, 0.5, -2, 1.5])  # Its sum is 0, so the level stays.

    def compute_log_likelihoods(step):
        params = posterior.params | {"merit": posterior.params["merit"] + step * direction}
        moved = pr.Posterior(
            data.items, posterior.rank_draws, params, settings=posterior.settings, profile=data
        )
        return moved.log_likelihood().ravel()

    expected = (compute_log_likelihoods(1e-3) - compute_log_likelihoods(-1e-3)) / 2e-3
    terms = entries.merit_slopes * entries.gradients * direction[entries.item_indices]
    assert np.bincount(entries.ballot_indices, terms) == pytest.approx(expected, abs=0.01)
