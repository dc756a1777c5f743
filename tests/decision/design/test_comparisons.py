import numpy as np
import pytest

from pyrank.decision.design.approximation import GaussianApproximation
from pyrank.decision.design.comparisons import plan_comparisons
from pyrank.decision.design.objective import DesignObjective


def test_plan_comparisons_links_groups_whose_difference_is_uncertain():
    groups = np.arange(8) // 4
    correlations = np.where(groups[:, None] == groups, 0.95, 0.0) + 0.05 * np.eye(8)
    approximation = GaussianApproximation(np.zeros(8), np.ones(8), correlations)
    pairs = plan_comparisons(approximation, DesignObjective(), 1.7, 2)
    assert (groups[pairs[:, 0]] != groups[pairs[:, 1]]).all()


@pytest.mark.parametrize("item_count", [40, 1000])
def test_plan_comparisons_stays_near_cutoff_and_alternates_sides(item_count):
    approximation = GaussianApproximation(-0.5 * np.arange(item_count), np.full(item_count, 0.3))
    pairs = plan_comparisons(approximation, DesignObjective(top=20), 1.7, 60)
    is_near_cutoff = (pairs >= 15) & (pairs < 25)
    assert is_near_cutoff.any(axis=1).all()
    assert is_near_cutoff.all(axis=1).mean() >= 0.6
    assert (pairs[:, 0] < pairs[:, 1]).tolist() == [True, False] * 30


def test_plan_comparisons_favors_leading_items_when_loss_weights_top():
    approximation = GaussianApproximation(-0.5 * np.arange(40), np.full(40, 0.3))
    even = plan_comparisons(approximation, DesignObjective(), 1.7, 20)
    weighted = plan_comparisons(approximation, DesignObjective(rank_exponent=2), 1.7, 20)
    assert weighted.mean() < even.mean() - 3


def test_plan_comparisons_leaves_no_slow_mode_when_whole_order_is_served():
    approximation = GaussianApproximation(-0.2 * np.arange(30), np.full(30, 0.1))
    pairs = plan_comparisons(approximation, DesignObjective(), 1.7, 1500)
    adjacency = np.zeros((30, 30))
    np.add.at(adjacency, (pairs.ravel(), pairs[:, ::-1].ravel()), 1)
    eigenvalues = np.sort(np.linalg.eigvals(adjacency / adjacency.sum(axis=0)).real)
    assert 1 - eigenvalues[-2] > 0.35  # Greedy pairs alone give less than 0.1.
