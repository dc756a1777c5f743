"""`VoteModel` against enumeration and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import chisquare
from support.reference_model import (
    compute_ballot_distribution,
    compute_inversion_statistics,
    compute_log_likelihood,
)

import pyrank as pr

PARAMETERS = st.tuples(st.floats(0, 4), st.floats(0, 3) | st.just(0), st.floats(-6, 6) | st.just(0))
IN_GROUP_MASKS = st.lists(st.booleans(), min_size=1, max_size=7).map(np.array)


@given(PARAMETERS, IN_GROUP_MASKS)
def test_normalizer_and_marginals_match_enumeration(parameters, in_group):
    item_count = len(in_group)
    true_ranks = np.arange(item_count)
    ballots, probabilities = compute_ballot_distribution(parameters, true_ranks, in_group)
    log_z = logsumexp(-compute_inversion_statistics(ballots, true_ranks, in_group) @ parameters)
    is_ahead = ballots[:, :, None] < ballots[:, None]
    marginals = np.tensordot(probabilities, is_ahead, 1) + np.eye(item_count) / 2

    model = pr.VoteModel(*parameters)
    in_group_ranks = np.flatnonzero(in_group) + 1
    assert model.log_normalizer(item_count, in_group_ranks) == pytest.approx(log_z, abs=1e-9)
    assert model.pair_probabilities(item_count, in_group_ranks) == pytest.approx(
        marginals, abs=1e-8
    )


@pytest.mark.parametrize(("item_count", "alpha"), [(24, 0.9), (30, 0.05), (60, 0.3), (1000, 0.7)])
def test_log_normalizer_matches_mallows_closed_form_when_beta_vanishes(item_count, alpha):
    expected = np.log(np.expm1(-alpha * np.arange(1, item_count + 1)) / np.expm1(-alpha)).sum()
    assert pr.VoteModel(alpha).log_normalizer(item_count) == pytest.approx(expected, abs=1e-9)
    log_z = pr.VoteModel(alpha, 1e-14).log_normalizer(item_count)
    assert log_z == pytest.approx(expected, abs=2e-6 * item_count)


def test_log_normalizer_includes_large_displacements_when_bias_is_strong():
    # With a very large α the other items keep their order, and the last item overtakes k of them.
    k = np.arange(41)
    expected = logsumexp(k * (50 - 40) - 0.5 * k * (k - 1) / 2)
    assert pr.VoteModel(40, 0.5, 50).log_normalizer(41, own=[41]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "parameters", [(0.6, 0, 0), (0.4, 0.3, 0), (0.3, 0.2, 0.9), (0.5, 0, -1.0)]
)
def test_sample_passes_chi_square_test_only_for_true_parameters(parameters):
    true_ranks = [3, 1, 5, 2, 4]
    in_group = np.array([0, 0, 1, 0, 1])
    judge_count = 30_000
    profile = pr.VoteModel(*parameters).sample(
        true_ranks, judge_count, 0, judge_groups=[1] * judge_count, item_groups=in_group
    )
    radixes = 6 ** np.arange(5)
    counts_by_code = np.bincount((profile.ranks @ radixes).astype(int), minlength=6**5)

    def compute_p_value(hypothesis):
        ballots, probabilities = compute_ballot_distribution(hypothesis, true_ranks, in_group)
        return chisquare(counts_by_code[ballots @ radixes], judge_count * probabilities).pvalue

    assert compute_p_value(parameters) > 0.001
    assert compute_p_value(np.add(parameters, [0.05, 0, 0])) < 0.001


def test_sample_matches_marginals_when_subset_dp_is_too_large():
    ranks = pr.VoteModel(0.1, 1e-12).sample(np.arange(1, 41), 3000, rng=0).ranks
    frequencies = (ranks[:, :, None] < ranks[:, None]).mean(axis=0) + np.eye(40) / 2
    assert abs(frequencies - pr.VoteModel(0.1).pair_probabilities(40)).max() < 0.035


def test_log_likelihood_matches_enumeration_with_ties_counts_bias_and_missing_items():
    profile = pr.Profile.from_ranks(
        [[1, 2, 2, 4, 2], [np.nan, 3, 1, np.nan, 2], [1, 1, 1, 1, 1], [3, 3, np.nan, 1, 1]],
        counts=[2, 1, 1, 3],
        judge_groups=list("abab"),
        item_groups=list("aabcb"),
        unranked="unseen",
    )
    true_ranks = [2, 5, 1, 4, 3]
    model = pr.VoteModel(0.7, 0.2, 0.6)
    (expected,) = compute_log_likelihood(profile, true_ranks, [model.params])
    assert model.log_likelihood(profile, true_ranks) == pytest.approx(expected)


def test_sample_is_reproducible_and_varies_with_seed():
    model = pr.VoteModel(0.5, 0.1)
    profiles = [model.sample(range(1, 7), 6, rng=seed).ranks.tobytes() for seed in range(100)]
    assert len(set(profiles)) == 100
    assert model.sample(range(1, 7), 6, rng=3).ranks.tobytes() == profiles[3]


@pytest.mark.parametrize(
    ("call", "pattern"),
    [
        (lambda: pr.VoteModel(-1), "alpha"),
        (lambda: pr.VoteModel(1, np.nan), "beta"),
        (lambda: pr.VoteModel(1).log_normalizer(4, own=[0]), "own"),
        (lambda: pr.VoteModel(1).log_normalizer(10**9), "5,000"),
        (lambda: pr.VoteModel(1).sample([0, 1, 2]), "1 for best"),
        (lambda: pr.VoteModel(1).sample([1, 2], n_judges=0), "n_judges"),
    ],
)
def test_vote_model_error_names_invalid_argument(call, pattern):
    with pytest.raises(pr.InputError, match=pattern):
        call()
