from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import pyrank as pr

LABELS = ["$\\broken{$", "<b> & co", "Ωμέγα", "x" * 100 + " part 2"]


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def simulate_posterior(labels):
    """Return a posterior in which the last label is best."""
    draws = np.random.default_rng(0).normal(np.arange(len(labels)), 1, (200, len(labels)))
    return pr.Posterior.from_draws(draws, labels)


def render_row_labels(ax):
    ax.figure.draw_without_rendering()
    return ax.get_yticklabels()


def test_intervals_draws_best_item_first_with_literal_labels(ax):
    posterior = simulate_posterior(LABELS)
    assert pr.plot.intervals(posterior, ax=ax) is ax
    bounds = [(bar.get_x() + 0.4, bar.get_x() + bar.get_width() - 0.4) for bar in ax.patches]
    assert_allclose(bounds, posterior.intervals()[::-1])
    truncated, *others = (label.get_text() for label in render_row_labels(ax))
    assert others == LABELS[2::-1]
    assert len(truncated) <= 32
    assert truncated.endswith("part 2")


def test_intervals_labels_do_not_overlap_when_items_are_many(ax):
    pr.plot.intervals(simulate_posterior(range(200)), ax=ax)
    labels = render_row_labels(ax)
    baselines = [label.get_window_extent().y0 * 72 / ax.figure.dpi for label in labels]
    min_spacing = min(upper - lower for upper, lower in pairwise(baselines))
    assert min_spacing >= labels[0].get_size() >= 6


def test_rank_probabilities_color_bar_has_distinct_ticks_when_probabilities_are_small(ax):
    draws = np.random.default_rng(0).random((2000, 60))
    pr.plot.rank_probabilities(pr.Posterior.from_draws(draws), ax)
    ticks = [tick.get_text() for tick in render_row_labels(ax.images[0].colorbar.ax)]
    assert len(set(ticks)) == len(ticks) > 2


def test_rank_probabilities_image_holds_probabilities(ax):
    posterior = simulate_posterior(LABELS)
    (image,) = pr.plot.rank_probabilities(posterior, ax).images
    assert_array_equal(image.get_array(), posterior.rank_probabilities()[::-1])


def test_pairwise_image_holds_probabilities(ax):
    posterior = simulate_posterior(LABELS)
    (image,) = pr.plot.pairwise(posterior, ax).images
    assert_array_equal(image.get_array().filled(0), posterior.pairwise()[::-1, ::-1])


@pytest.mark.parametrize(
    "name", ["intervals", "rank_probabilities", "pairwise", "parameter", "trace"]
)
def test_plot_raises_input_error_when_result_has_wrong_type(name):
    with pytest.raises(pr.InputError, match="Result or a Posterior, not a list"):
        getattr(pr.plot, name)([1, 2])


@pytest.fixture
def parameter_posterior():
    chains = np.arange(12.0).reshape(3, 4)
    return pr.Posterior(None, np.ones((3, 4, 1), int), {"alpha": chains, "beta": 0 * chains})


def test_trace_draws_one_line_per_chain(ax, parameter_posterior):
    lines = pr.plot.trace(parameter_posterior, ax=ax).lines
    assert_array_equal([line.get_ydata() for line in lines], parameter_posterior.params["alpha"])


def test_parameter_marks_mean_or_fixed_value(ax, parameter_posterior):
    assert pr.plot.parameter(parameter_posterior, ax=ax).lines[-1].get_xdata()[0] == 5.5
    assert pr.plot.parameter(parameter_posterior, "beta", ax).lines[-1].get_label() == "Fixed at 0"


def test_parameter_error_names_choices_when_name_is_unknown(ax, parameter_posterior):
    with pytest.raises(pr.InputError, match="'alpha' and 'beta'"):
        pr.plot.parameter(parameter_posterior, "gamma", ax)


def test_swap_losses_matches_published_figure(ax):
    lines = pr.plot.swap_losses(ax=ax).lines
    assert_allclose(lines[0].get_ydata(), [0.304, 0.228, 0.152], atol=5e-4)
    assert_allclose(lines[4].get_ydata(), [0.229, 0.129, 0.057], atol=5e-4)


def test_agreement_draws_logistic_of_log_odds(ax):
    lines = pr.plot.agreement(pr.VoteModel(np.log(3), np.log(2), np.log(3)), 2, ax).lines
    odds = np.array([[9, 18], [3, 6], [1, 2]])
    assert_allclose([line.get_ydata() for line in lines], odds / (1 + odds))


def test_tournament_draws_violations_on_right(ax):
    cycle = pr.Tournament.from_wins([[0, 1, 0], [0, 0, 1], [1, 0, 0]], LABELS[:3])
    wins, violations = pr.plot.tournament(cycle, LABELS[:3], ax).collections
    (arc,) = violations.get_segments()
    x, y = arc.T
    assert len(wins.get_segments()) == 2
    assert (y[0], y[-1]) == (3, 1)
    assert x.min() >= 0
    assert [label.get_text() for label in render_row_labels(ax)] == LABELS[:3]
