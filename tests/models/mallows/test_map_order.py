"""The most probable order of a Mallows fit."""

import pytest
from support.exact_posterior import PRIOR, SMALL_PROFILES, compute_exact_posterior
from support.reference_model import enumerate_rank_vectors

import pyrank as pr


@pytest.mark.parametrize("name", ["plain", "bias", "summed ties with counts"])
def test_map_order_has_highest_exact_probability(name):
    profile = pr.Profile.from_ranks(**SMALL_PROFILES[name])
    probabilities = compute_exact_posterior(profile).order_probabilities
    mode = pr.fit(profile, model="mallows", prior=PRIOR, draws=10, rng=0).optimal_order(
        pr.Loss.all_or_nothing()
    )
    is_mode = (enumerate_rank_vectors(4) == mode.ranks).all(axis=1)
    assert probabilities[is_mode] == pytest.approx(probabilities.max())


def test_map_order_is_kemeny_order_when_beta_is_zero_and_no_draw_recurs():
    profile = pr.VoteModel(0.15).sample(range(1, 31), 5, rng=1)
    mode = pr.fit(profile, beta=0, draws=200, rng=0).optimal_order(pr.Loss.all_or_nothing())
    kemeny_distance = profile.pair_counts[mode.ranks[:, None] > mode.ranks].sum()
    assert mode.optimal
    assert kemeny_distance == pr.rules.kemeny(profile).value
