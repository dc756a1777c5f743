"""The selection of ballots for the predictive checks."""

from types import SimpleNamespace

import numpy as np
import pytest

import pyrank as pr
from pyrank.data.observations import Observations
from pyrank.judges.subsampling import BallotSubsample


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_subsample_is_equal_for_sparse_and_dense_observations(higher_is_better, monkeypatch):
    rng = np.random.default_rng(0)
    scores = np.where(rng.random((900, 20)) < 0.2, rng.integers(5, size=(900, 20)), np.nan)
    scores[:, 0] = 2
    profile = pr.Profile.from_scores(scores, higher_is_better=higher_is_better)
    family = SimpleNamespace(estimate_simulation_nanoseconds=lambda fit: 1000)
    fit = SimpleNamespace(family=family, observations=profile.observations)
    dense_indices = BallotSubsample(fit).ballot_indices
    monkeypatch.setattr(Observations, "is_dense", False)
    assert len(dense_indices) == 500
    np.testing.assert_array_equal(BallotSubsample(fit).ballot_indices, dense_indices)
