"""The normal approximation for many judges, against its nominal error rate."""

import numpy as np
import pytest

from pyrank.models.mallows.rank_regression import RankRegression


@pytest.mark.parametrize("group_sizes", [(180, 20), (55, 5)])
def test_bias_claims_have_nominal_rate_when_one_group_is_small(group_sizes):
    rng = np.random.default_rng(0)
    is_in_group = np.repeat([0, 1], group_sizes)[:, None] == np.arange(10) % 2
    ones = np.ones(len(is_in_group), int)
    probabilities = []
    for seed in range(400):
        positions = rng.normal(rng.normal(size=10), 0.4, is_in_group.shape).argsort().argsort()
        regression = RankRegression((positions - 4.5) / 11, is_in_group, ones, 1.0 * ones)
        probabilities.append(np.mean(regression.sample((1, 500), seed)[..., -1] > 0))
    assert 0.05 <= np.mean(abs(np.array(probabilities) - 0.5) >= 0.45) <= 0.14
