import numpy as np

from pyrank.decision.design.approximation import GaussianApproximation
from pyrank.decision.design.objective import DesignObjective
from pyrank.decision.design.reviews import JudgePool, allocate_reviews, plan_reviews

ITEM_COUNT, TOP = 150, 30


def simulate_wrong_selections(rng, initial_count, batch_count):
    """Return the top-k error under a conjugate Gaussian model with unit variances."""
    utilities = rng.normal(size=ITEM_COUNT)
    counts = np.full(ITEM_COUNT, float(initial_count))
    sums = utilities * counts + np.sqrt(counts) * rng.normal(size=ITEM_COUNT)
    for _ in range(batch_count):
        items = allocate_reviews(sums / (counts + 1), 1 / (counts + 1), 1.0, 50, TOP)
        np.add.at(counts, items, 1)
        np.add.at(sums, items, utilities[items] + rng.normal(size=len(items)))
    return len(np.setdiff1d(np.argsort(-utilities)[:TOP], np.argsort(-sums / (counts + 1))[:TOP]))


def test_allocate_reviews_beats_even_allocation_that_has_more_reviews():
    rng = np.random.default_rng(0)
    adaptive = [simulate_wrong_selections(rng, 2, 6) for _ in range(80)]  # 600 reviews
    even = [simulate_wrong_selections(rng, 6, 0) for _ in range(400)]  # 900 reviews
    assert np.mean(adaptive) < np.mean(even) - 0.5


def test_allocate_reviews_prefers_uncertain_item_at_equal_distance_from_cutoff():
    means, variances = np.array([3.0, 1.0, 1.0, -1.0, -1.0]), np.array([0.1, 0.1, 1.0, 0.1, 0.1])
    assert allocate_reviews(means, variances, 1.0, 1, top=3).tolist() == [2]


def test_plan_reviews_exhausts_pool_without_breaking_constraints():
    approximation = GaussianApproximation(np.array([1.0, 0.0, -1.0]), np.ones(3))
    pool = JudgePool(np.array([2.0, 1.0]), np.array([5, 1]), np.array([[1, 0]]))
    plan = plan_reviews(approximation, DesignObjective(), pool, 10)
    assert sorted(zip(*plan, strict=True)) == [(0, 0), (1, 1), (2, 0)]
