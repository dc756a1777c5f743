"""The Mallows sampler against enumeration, quadrature and published estimates."""

import itertools

import numpy as np
import pytest
from support.exact_posterior import PARAMETER_NAMES, PRIOR, SMALL_PROFILES, compute_exact_posterior
from support.reference_model import compute_log_likelihood, enumerate_rank_vectors

import pyrank as pr
from pyrank._core.mallows import NormalizerMethod
from pyrank.models.config import FitConfig
from pyrank.models.mallows.chains import MallowsChains

NORMALIZER_METHODS = [NormalizerMethod.tabulated, NormalizerMethod.simulated]


def run_chains(profile, method=NormalizerMethod.automatic, fixed_parameters=None):
    config = FitConfig(seed=0, prior=PRIOR, fixed_parameters=fixed_parameters or {})
    return MallowsChains(profile.observations, config, normalizer_method=method).run(20_000)


def compute_posterior_errors(output, exact):
    """Return the total variation distance of the orders, and the worst moment's error in sds."""
    item_count = output.rank_draws.shape[2]
    radixes = 6 ** np.arange(item_count)
    counts_by_code = np.bincount((output.rank_draws @ radixes).ravel(), minlength=6**5)
    counts = counts_by_code[enumerate_rank_vectors(item_count) @ radixes]
    total_variation = abs(counts / counts.sum() - exact.order_probabilities).sum() / 2
    moments = zip(output.params.values(), exact.parameter_means, exact.parameter_sds, strict=False)
    moment_errors = [
        max(abs(draws.mean() - mean), abs(draws.std() - sd)) / sd
        for draws, mean, sd in moments
        if sd > 1e-9
    ]
    return total_variation, max(moment_errors, default=0)


@pytest.mark.parametrize("name", SMALL_PROFILES)
def test_chains_match_enumeration_with_each_normalizer_method(name):
    profile = pr.Profile.from_ranks(**SMALL_PROFILES[name])
    exact = compute_exact_posterior(profile)
    for method in NORMALIZER_METHODS:
        order_error, parameter_error = compute_posterior_errors(run_chains(profile, method), exact)
        assert order_error < 0.015
        assert parameter_error < 0.04


def test_chains_differ_from_enumeration_when_groups_are_ignored():
    profile = pr.Profile.from_ranks(**SMALL_PROFILES["bias"])
    output = run_chains(profile, fixed_parameters={"gamma": 0})
    order_error, _ = compute_posterior_errors(output, compute_exact_posterior(profile))
    assert order_error > 0.03


@pytest.mark.parametrize(
    "fixed_parameters",
    [{"beta": 0}, {"alpha": 0.8}, {"gamma": 1.5}, {"alpha": 0.5, "beta": 0.4, "gamma": -1}],
)
def test_chains_match_enumeration_when_parameters_are_fixed(fixed_parameters):
    profile = pr.Profile.from_ranks(**SMALL_PROFILES["imputed ties with bias"])
    order_error, parameter_error = compute_posterior_errors(
        run_chains(profile, fixed_parameters=fixed_parameters),
        compute_exact_posterior(profile, fixed_parameters),
    )
    assert order_error < 0.015
    assert parameter_error < 0.04
    params = pr.fit(profile, model="mallows", draws=5, **fixed_parameters).params
    assert all((params[name] == value).all() for name, value in fixed_parameters.items())


def test_fit_matches_enumeration_when_design_is_sparse():
    # Eight unobserved items make the design sparse, without affecting the other four.
    profile = pr.Profile.from_ranks([[1, 2, 2, np.nan], [np.nan, 3, 1, 2]], unranked="unseen")
    padded_ranks = np.pad(profile.ranks, [(0, 0), (0, 8)], constant_values=np.nan)
    padded_profile = pr.Profile.from_ranks(padded_ranks, unranked="unseen")
    posterior = pr.fit(padded_profile, model="mallows", prior=PRIOR, draws=20_000, rng=0)
    rank_vectors = enumerate_rank_vectors(4)
    is_ahead = rank_vectors[:, :, None] < rank_vectors[:, None]
    expected = np.tensordot(compute_exact_posterior(profile).order_probabilities, is_ahead, 1)
    assert posterior.pairwise()[:4, :4] == pytest.approx(expected, abs=0.01)
    assert posterior.rank_probabilities()[4:] == pytest.approx(1 / 12, abs=0.01)


@pytest.mark.parametrize("method", NORMALIZER_METHODS)
def test_chains_match_enumeration_when_blocks_are_weakly_connected(method):
    # Two divisions, connected by one ballot that has a tie and an in-group item.
    profile = pr.Profile.from_orders(
        [[0, 1, 2], [3, 4, 5], [2, {1, 3}]],
        counts=[12, 12, 1],
        judge_groups=[None, None, "a"],
        item_groups=list("bbbabb"),
        unranked="unseen",
    )
    fixed_parameters = {"alpha": 1.0, "beta": 0.5, "gamma": 0.8}
    exact = compute_exact_posterior(profile, fixed_parameters)
    expected_mean_ranks = exact.order_probabilities @ enumerate_rank_vectors(6)
    rank_draws = run_chains(profile, method, fixed_parameters).rank_draws
    assert rank_draws.mean(axis=(0, 1)) == pytest.approx(expected_mean_ranks, abs=0.02)


@pytest.mark.parametrize(
    "item_subsets",
    [
        [range(20), range(20, 40), range(17, 23)],
        [*(range(k, k + 10) for k in range(0, 40, 10)), *(range(k, k + 4) for k in (8, 18, 28))],
        [range(k, k + 4) for k in range(37)],
    ],
    ids=["divisions", "tiers", "ladder"],
)
def test_rank_does_not_interleave_weakly_connected_blocks(item_subsets):
    # An interleaving contradicts 20 judges on several pairs, but no single-item move improves it.
    rng = np.random.default_rng(0)
    scores = np.full((len(item_subsets), 20, 40), np.nan)
    for subset_scores, item_indices in zip(scores, map(np.array, item_subsets), strict=True):
        subset_scores[:, item_indices] = rng.normal(-item_indices, size=(20, len(item_indices)))
    result = pr.rank(pr.Profile.from_scores(np.vstack(scores)), model="mallows", rng=0)
    assert abs(result.ranking.ranks - np.arange(1, 41)).max() <= 1
    assert result.posterior.checks().camps is None


def test_imputed_top_lists_match_closed_form():
    ranks = pr.VoteModel(0.8).sample(range(1, 21), 9, rng=0).ranks
    profile = pr.Profile.from_ranks(np.where(ranks <= 5, ranks, np.nan), unranked="last")
    closed_form = pr.fit(profile, beta=0, draws=5000, rng=0)
    imputed = pr.fit(profile, beta=1e-9, draws=5000, rng=0)
    alpha = closed_form.params["alpha"]
    assert imputed.params["alpha"].mean() == pytest.approx(alpha.mean(), abs=0.15 * alpha.std())
    assert imputed.pairwise() == pytest.approx(closed_form.pairwise(), abs=0.03)


def compute_first_choice_means(counts, item_count):
    """Return the posterior means of α and β, if item i is first on `counts[i]` top-1 lists."""
    nodes, node_weights = np.polynomial.legendre.leggauss(12)
    grid = np.array(list(itertools.product(1.5 * (nodes + 1), (nodes + 1) / 2)))
    weights = np.outer(node_weights, node_weights).ravel() * np.exp(-grid @ [1, 5])
    top_lists = [
        pr.Profile.from_orders([[item]], items=range(item_count), unranked="last")
        for item in range(item_count)
    ]
    true_ranks = range(1, item_count + 1)
    positions = np.array(list(itertools.permutations(range(item_count), len(counts))))
    for index, parameters in enumerate(grid):
        model = pr.VoteModel(*parameters)
        log_probabilities = np.array([model.log_likelihood(top, true_ranks) for top in top_lists])
        weights[index] *= np.exp(log_probabilities[positions] @ counts).sum()
    return weights @ grid / weights.sum()


def test_fit_mixes_on_top_lists_when_beta_is_free():
    # The likelihood of a top-1 list is the probability that its item is first, which is exact.
    counts = [5, 2, 1]
    prior = pr.Prior(alpha_mean=1, beta_mean=0.2, alpha_max=3, beta_max=1)
    profile = pr.Profile.from_orders(
        [[0], [1], [2]], items=range(14), counts=counts, unranked="last"
    )
    posterior = pr.fit(profile, model="mallows", prior=prior, draws=4000, rng=0)
    assert posterior.diagnostics().least_ess > 1000
    means = [posterior.params[name].mean() for name in ("alpha", "beta")]
    assert means == pytest.approx(compute_first_choice_means(counts, 14), abs=0.02)


def test_fit_raises_input_error_when_too_many_ballots_need_imputation():
    profile = pr.Profile.from_orders([[0]], items=range(30), counts=[10**8], unranked="last")
    with pytest.raises(pr.InputError, match="beta=0"):
        pr.fit(profile, model="mallows")


def test_every_chain_finds_dominant_mode():
    # The majorities give A > B > C and the mean ranks B > A > C. Each order has a different θ.
    profile = pr.Profile.from_ranks([[1, 2, 3], [3, 1, 2]], counts=[6000, 4000])
    grid = np.array(list(itertools.product(np.arange(0, 2, 0.01), np.arange(0, 3, 0.01), [0])))
    expected_ranks = max(
        enumerate_rank_vectors(3),
        key=lambda true_ranks: compute_log_likelihood(profile, true_ranks, grid).max(),
    )
    for seed in range(5):
        assert (
            pr.fit(profile, model="mallows", rng=seed, draws=200).rank_draws == expected_ranks
        ).all()


def test_chains_move_between_equal_modes():
    cycle = pr.Profile.from_ranks([[1, 2, 3], [3, 1, 2], [2, 3, 1]], counts=[2000] * 3)
    posterior = pr.fit(cycle, alpha=1, beta=0, rng=0)
    assert posterior.top_probabilities(1) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize(
    ("event", "means", "sds"),
    [
        ("ladies_free", [0.666, 0.034, 0.451], [0.101, 0.029, 0.150]),
        ("pairs_short", [0.892, 0.081, 0.061], [0.138, 0.066, 0.200]),
        ("pairs_free", [1.265, 0.793, 0.695], [0.256, 0.392, 0.359]),
    ],
)
def test_fit_matches_plain_metropolis_on_2002_events(real_data_directory, event, means, sds):
    posterior = pr.fit(pr.read(real_data_directory / "olympics2002" / f"{event}.csv"), rng=0)
    for name, mean, sd in zip(PARAMETER_NAMES, means, sds, strict=True):
        assert posterior.params[name].mean() == pytest.approx(mean, abs=0.15 * sd)
        assert posterior.params[name].std() == pytest.approx(sd, rel=0.1)


def test_fit_matches_bayesmallows_on_ladies_event(real_data_directory):
    event = pr.read(real_data_directory / "olympics2002" / "ladies_free.csv")
    untied = pr.Profile.from_ranks(event.ranks + 0.5 * (np.array(event.items) == "Kettunen"))
    alpha = pr.fit(untied, beta=0, prior=pr.Prior.flat(), draws=5000, rng=0).params["alpha"]
    assert alpha.mean() == pytest.approx(0.734, abs=0.004)
    assert alpha.std() == pytest.approx(0.059, abs=0.003)


def test_fit_returns_prior_when_all_items_are_tied():
    posterior = pr.fit(pr.Profile.from_ranks([[1, 1, 1]] * 4), model="mallows", rng=0, draws=20_000)
    assert posterior.rank_probabilities() == pytest.approx(1 / 3, abs=0.02)
    assert posterior.params["alpha"].mean() == pytest.approx(2, abs=0.1)
    assert posterior.params["beta"].mean() == pytest.approx(1, abs=0.05)
