"""The detection of two clusters of judges."""

import numpy as np
import pytest
from support.judges import TRUE_RANKS, sample_ranks

import pyrank as pr


@pytest.mark.parametrize(("larger_size", "smaller_size"), [(4, 4), (6, 3), (1400, 600)])
def test_rank_reports_opposed_clusters_without_averaging_them(larger_size, smaller_size):
    ranks = np.vstack(
        [sample_ranks(1.2, larger_size), sample_ranks(1.2, smaller_size, TRUE_RANKS[::-1], rng=1)]
    )
    result = pr.rank(pr.Profile.from_ranks(ranks), beta=0, rng=0)
    camps = result.checks.camps
    assert camps.sizes == (larger_size, smaller_size)
    assert set(camps.judges) == {tuple(range(larger_size)), tuple(range(larger_size, len(ranks)))}
    assert "two camps with opposite tastes" in result.notes[0]
    assert result.pairwise()[0, -1] <= larger_size / len(ranks) + 0.01


@pytest.mark.parametrize("seed", [8, 20, 53, 80, 82, 85])
def test_no_cluster_is_found_when_some_judges_observe_only_finalists(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=30) + 0.4 * rng.normal(size=(18, 30))
    eliminated_items = np.argsort(-scores[:9].mean(axis=0))[10:]
    scores[9:, eliminated_items] = np.nan
    assert pr.fit(pr.Profile.from_scores(scores), rng=0, draws=150).checks().camps is None
