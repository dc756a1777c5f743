"""A fit's estimate of its normalizer error, against the shift from a more precise fit."""

import numpy as np
import pytest

import pyrank as pr
from pyrank._core.mallows import NormalizerMethod
from pyrank.models.config import FitConfig
from pyrank.models.mallows import sampler
from pyrank.models.mallows.chains import MallowsChains


def run_chains(profile, precision_level, method=NormalizerMethod.automatic):
    chains = MallowsChains(
        profile.observations,
        FitConfig(seed=0),
        normalizer_method=method,
        precision_level=precision_level,
    )
    return chains.run(8000)


def compute_max_shift(output, reference):
    """Return the largest difference of a parameter's mean, in the standard deviations."""
    return max(
        abs(output.params[name].mean() - draws.mean()) / draws.std()
        for name, draws in reference.params.items()
    )


@pytest.fixture(scope="module")
def grouped_profile():
    groups = {"judge_groups": np.arange(6) % 2, "item_groups": np.arange(10) % 2}
    return pr.VoteModel(0.05, 0.02, -0.5).sample(range(1, 11), 6, 0, **groups)


@pytest.fixture(scope="module")
def large_profile():
    """Extrapolation is least accurate if β dominates a small α."""
    return pr.VoteModel(0.02, 0.02).sample(range(1, 101), 2000, 0)


def test_error_estimate_bounds_shift_when_normalizer_is_simulated(grouped_profile):
    exact = run_chains(grouped_profile, 0, NormalizerMethod.tabulated)
    low_precision = run_chains(grouped_profile, -3, NormalizerMethod.simulated)
    assert 0.08 < compute_max_shift(low_precision, exact) < low_precision.normalizer_error
    default = run_chains(grouped_profile, 0, NormalizerMethod.simulated)
    assert max(compute_max_shift(default, exact), default.normalizer_error) < 0.05


def test_fit_increases_precision_when_extrapolation_error_is_large(large_profile):
    high_precision = run_chains(large_profile, 2)
    default = run_chains(large_profile, 0)
    assert default.normalizer_error > 0.1
    shift = compute_max_shift(default, high_precision)
    assert shift == pytest.approx(default.normalizer_error, rel=0.5)
    posterior = pr.fit(large_profile, model="mallows", rng=1, draws=8000)
    assert compute_max_shift(posterior, high_precision) < 0.05
    assert posterior.settings["normalizer_error"] < 0.05
    assert not posterior.notes


def test_fit_adds_note_when_error_remains_at_max_precision(large_profile, monkeypatch):
    monkeypatch.setattr(sampler, "MAX_PRECISION_LEVEL", 0)
    note = pr.fit(large_profile, model="mallows", rng=0, draws=100).notes[0]
    assert "normalizer's error may move a mean" in note
    assert note.code == "normalizer_error"
