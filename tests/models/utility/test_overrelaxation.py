"""From 500 judges on, the spreads have an overrelaxed update if they are close to normal."""

import numpy as np
import pytest

import pyrank as pr


def test_overrelaxed_update_samples_the_same_posterior_as_random_walk():
    rng = np.random.default_rng(0)
    scores = np.full((500, 40), np.nan)
    utilities = rng.normal(size=40)
    for row in scores[:-1]:  # The last judge has no scores, so does not change the posterior.
        items = rng.choice(40, 12, replace=False)
        noise = np.exp(rng.normal(-0.5, 0.25)) * rng.normal(size=12)
        row[items] = rng.normal(0, 0.5) + rng.normal(1, 0.3) * utilities[items] + noise
    overrelaxed, random_walk = (
        pr.fit(pr.Profile.from_scores(table), rng=0, draws=1000).params
        for table in (scores, scores[:-1])
    )
    for name in "typical_noise", "offset_spread", "scale_spread", "noise_spread":
        deviation = random_walk[name].std()
        assert overrelaxed[name].mean() == pytest.approx(
            random_walk[name].mean(), abs=deviation / 5
        )
        assert overrelaxed[name].std() == pytest.approx(deviation, rel=0.12)
