"""The loop that runs a sampler until its chains converge."""

import pickle

import numpy as np
import pytest

import pyrank as pr
from pyrank.errors import format_message
from pyrank.models.base import FittedModel
from pyrank.models.convergence import sample_until_converged
from pyrank.models.draws import Draws


@pytest.mark.parametrize(("item_count", "judge_count", "alpha"), [(30, 5, 0.02), (100, 20, 0.7)])
def test_default_fit_converges_to_true_alpha(item_count, judge_count, alpha):
    profile = pr.VoteModel(alpha).sample(range(1, item_count + 1), judge_count, rng=0)
    posterior = pr.fit(profile, rng=0)
    assert posterior.diagnostics().converged
    assert abs(posterior.params["alpha"].mean() - alpha) < 4 * posterior.params["alpha"].std()


def test_default_fit_converges_when_groups_are_large_and_gamma_exceeds_alpha():
    groups = {"judge_groups": np.arange(8) % 4, "item_groups": np.arange(24) % 4}
    posterior = pr.fit(pr.VoteModel(0.2, 0, 0.7).sample(range(1, 25), 8, 0, **groups), rng=0)
    assert posterior.settings["thin"] <= 4
    assert abs(posterior.params["gamma"].mean() - 0.7) < 3 * posterior.params["gamma"].std()


def test_sample_until_converged_reuses_draws_when_only_ess_is_low():
    rng = np.random.default_rng(0)
    runs = []

    def sample(draw_count, thinning):
        """Simulate chains whose value changes every six sweeps."""
        sweep_count = draw_count * thinning
        values = rng.normal(size=(4, sweep_count)).repeat(6, axis=1)[:, :sweep_count:thinning]
        runs.append(values)
        draws = Draws(None, np.ones((4, draw_count, 1), int), {"x": values})
        return FittedModel(family=None, observations=None, draws=draws, settings={})

    outcome = sample_until_converged(sample, chain_length=1000, thinning=1, timeout_seconds=60)
    assert outcome.error_message is None
    assert [values.shape[1] for values in runs] == [1000, 500]
    assert (outcome.fit.params["x"] == np.hstack([runs[0][:, ::2], runs[1]])).all()


def test_fit_raises_convergence_error_with_draws_when_timeout_expires():
    # With one judge, θ and the order are strongly dependent.
    profile = pr.Profile.from_ranks([range(1, 61)])
    with pytest.raises(pr.ConvergenceError, match=r"time_limit=.*beta=0") as raised:
        pr.fit(profile, rng=0, time_limit=0)
    unpickled = pickle.loads(pickle.dumps(raised.value))
    assert unpickled.posterior.rank_draws.shape == (4, 1000, 60)
    assert str(unpickled) == str(raised.value)
    assert "<time_limit>" in format_message(unpickled.message, lambda option: f"<{option.name}>")
