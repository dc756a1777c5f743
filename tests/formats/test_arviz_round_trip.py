"""Draws exported to ArviZ and read back."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import pyrank as pr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("items", ["abc", [("a", 1), 1, "1"]])
def test_to_arviz_output_is_summarized_plotted_and_read_back(items):
    arviz = pytest.importorskip("arviz")
    plt.switch_backend("agg")
    rng = np.random.default_rng(0)
    ranks = pr.Posterior.from_draws(rng.normal(size=(2, 50, len(items)))).rank_draws
    params = {"alpha": rng.random((2, 50)), "beta": np.zeros((2, 50)), "u": rng.random((2, 50, 3))}
    posterior = pr.Posterior(items, ranks, params)
    data = posterior.to_arviz()
    means = arviz.summary(data, var_names="rank")["mean"].astype(float)
    assert list(means) == pytest.approx(posterior.mean_ranks(), abs=0.06)
    arviz.plot_trace(data)
    plt.close("all")
    imported = pr.Posterior.from_draws(data.posterior["rank"], higher_is_better=False)
    assert np.array_equal(imported.rank_draws, posterior.rank_draws)
