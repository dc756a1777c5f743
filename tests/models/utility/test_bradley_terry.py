"""The posterior of pairwise comparisons, against quadrature, simulation and choix."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import pyrank as pr

# Rows of (winner, loser, judge, count, is_tie). Judges 0 and 1 share a group with items 0 and 1.
COMPARISON_ROWS = {
    "cycle": [(0, 1, 2, 3, 0), (1, 2, 2, 2, 0), (2, 0, 2, 1, 0)],
    "unbeaten": [(0, 1, 2, 6, 0), (1, 2, 2, 6, 0)],
    "ties": [(0, 1, 2, 40, 0), (1, 0, 2, 25, 0), (0, 1, 2, 30, 1), (2, 1, 2, 1, 0)],
    "bias": [(0, 1, 0, 7, 0), (1, 0, 1, 4, 0), (0, 1, 1, 3, 0), (2, 0, 0, 2, 0), (1, 2, 2, 2, 1)],
}
GROUPS = {0: "g", 1: "h"}


def build_comparisons(rows):
    table = np.array(rows)
    judges, counts, is_tie = table[:, 2:].T
    groups = {}
    if not GROUPS.keys().isdisjoint(judges):
        groups = {"judge_groups": GROUPS, "item_groups": GROUPS}
    return pr.Comparisons.from_pairs(
        table[:, :2], judges=judges, counts=counts, draws=is_tie, **groups
    )


def compute_statistics(sigma, gamma, utilities):
    """Return the parameters, γ², and the indicator of each order of the three items."""
    order_indicators = [(a > b) & (b > c) for a, b, c in itertools.permutations(utilities)]
    return [sigma, gamma, gamma**2, *utilities, *order_indicators]


def integrate_statistics(rows, gamma_grid):
    """Return the posterior means, with the centered utilities in polar coordinates times σ."""
    sigma, radius, angle, gamma = np.ix_(
        np.geomspace(1e-3, 40, 60),
        np.arange(0.04, 6, 0.08),
        (np.arange(72) + 0.5) * np.pi / 36,
        gamma_grid,
    )
    utilities = [
        sigma * radius * (2 / 3) ** 0.5 * np.cos(angle + 2 * np.pi * item / 3) for item in range(3)
    ]
    log_weights = np.log(sigma * radius) - sigma / 2 - radius**2 / 2 - gamma**2 / 8
    for winner, loser, judge, count, is_tie in rows:
        log_odds = utilities[winner] - utilities[loser]
        if judge in GROUPS:
            log_odds = log_odds + gamma * (int(winner == judge) - int(loser == judge))
        log_weights = log_weights + count * (special.log_expit(log_odds) - is_tie * log_odds / 2)
    weights = special.softmax(log_weights)
    return [(weights * values).sum() for values in compute_statistics(sigma, gamma, utilities)]


def compute_max_error(posterior, expected_means):
    """Return the largest error of a statistic's mean, in posterior standard deviations."""
    params = posterior.params
    utilities = np.moveaxis(params["merit"], 2, 0)
    statistics = compute_statistics(params["sigma"], params.get("gamma", 0), utilities)
    return max(
        abs(np.mean(draws) - expected) / max(np.std(draws), 0.05)
        for draws, expected in zip(statistics, expected_means, strict=True)
    )


@pytest.mark.parametrize("name", COMPARISON_ROWS)
def test_fit_matches_quadrature(name):
    comparisons = build_comparisons(COMPARISON_ROWS[name])
    gamma_grid = np.linspace(-6, 8, 22) if name == "bias" else [0.0]
    expected = integrate_statistics(COMPARISON_ROWS[name], gamma_grid)
    posterior = pr.fit(comparisons, rng=0, draws=20_000)
    control = pr.fit(comparisons, rng=0, draws=20_000, prior=pr.Prior(sigma_mean=1.4))
    assert compute_max_error(posterior, expected) < 0.03
    assert compute_max_error(control, expected) > 0.06
    assert np.array_equal(posterior.rank_draws, stats.rankdata(-posterior.params["merit"], axis=2))


@pytest.mark.parametrize(
    ("options", "gamma_grid"),
    [({"gamma": 0.7}, [0.7]), ({"prior": pr.Prior(gamma_max=0.5)}, np.arange(-0.45, 0.5, 0.1))],
)
def test_fit_matches_quadrature_when_gamma_is_fixed_or_bounded(options, gamma_grid):
    rows = COMPARISON_ROWS["bias"]
    posterior = pr.fit(build_comparisons(rows), rng=0, draws=20_000, **options)
    assert compute_max_error(posterior, integrate_statistics(rows, gamma_grid)) < 0.03


def simulate_comparisons(rng, utilities, first, second, log_odds_offsets=0.0):
    """Return rows of (winner, loser)."""
    probabilities = special.expit(utilities[first] - utilities[second] + log_odds_offsets)
    first_wins = rng.random(len(first)) < probabilities
    return np.where(first_wins, [first, second], [second, first]).T


def sample_opponents(rng, item_count, pair_count, item_weights=None):
    """Return the first and second items of at most `pair_count` random pairs."""
    probabilities = None if item_weights is None else item_weights / item_weights.sum()
    first, second = rng.choice(item_count, (2, pair_count), p=probabilities)
    return first[first != second], second[first != second]


def compute_calibration_p_value(duplicate_count):
    """Return the smallest p-value that a true value's rank among its draws is uniform."""
    rng = np.random.default_rng(0)
    groups = {index: index for index in range(3)}
    true_value_ranks = []
    for _ in range(300):
        sigma = rng.exponential(2)
        gamma = rng.normal(0, 2)
        utilities = rng.normal(0, sigma, 6)
        first, second = sample_opponents(rng, 6, 50)
        judges = rng.integers(3, size=len(first))
        group_differences = (first == judges).astype(int) - (second == judges)
        pairs = simulate_comparisons(rng, utilities, first, second, gamma * group_differences)
        comparisons = pr.Comparisons.from_pairs(
            pairs,
            items=range(6),
            judges=judges,
            counts=[duplicate_count] * len(pairs),
            judge_groups=groups,
            item_groups=groups,
        )
        params = pr.fit(comparisons, rng=rng, chains=1, draws=490).params
        true_params = {"sigma": sigma, "gamma": gamma, "merit": utilities - utilities.mean()}
        ranks = [(params[name][0, ::10] < value).sum(axis=0) for name, value in true_params.items()]
        true_value_ranks.append(np.hstack(ranks))
    histograms = [np.bincount(ranks // 5, minlength=10) for ranks in np.transpose(true_value_ranks)]
    return stats.chisquare(histograms, axis=1).pvalue.min()


def test_fit_is_calibrated():
    assert compute_calibration_p_value(duplicate_count=1) > 0.002


def test_calibration_fails_when_comparisons_are_duplicated():
    assert compute_calibration_p_value(duplicate_count=2) < 1e-6


def compute_coverage(intervals, utilities):
    true_ranks = stats.rankdata(-utilities)
    low, high = intervals.T
    return np.mean((low <= true_ranks) & (true_ranks <= high))


def compute_kendall_error(ranks, utilities):
    return 1 - stats.kendalltau(-utilities, ranks).statistic


@pytest.mark.parametrize("max_item_weight", [1, 100])
def test_rank_matches_choix_accuracy_with_covering_intervals(max_item_weight):
    choix = pytest.importorskip("choix")
    rng = np.random.default_rng(max_item_weight)
    item_count = 15
    item_weights = np.geomspace(1, max_item_weight, item_count)
    pyrank_errors, baseline_errors, coverages = [], [], []
    for _ in range(40):
        utilities = rng.normal(size=item_count)
        opponents = sample_opponents(rng, item_count, 800, item_weights)
        pairs = simulate_comparisons(rng, utilities, *opponents)
        result = pr.rank(pr.Comparisons.from_pairs(pairs, range(item_count)), rng=rng, draws=250)
        baseline = stats.rankdata(-choix.ilsr_pairwise(item_count, pairs.tolist(), alpha=0.01))
        pyrank_errors.append(compute_kendall_error(result.ranking.ranks, utilities))
        baseline_errors.append(compute_kendall_error(baseline, utilities))
        coverages.append(compute_coverage(result.intervals(), utilities))
    assert np.mean(pyrank_errors) < 1.05 * np.mean(baseline_errors)
    assert np.mean(coverages) > 0.85


def test_rank_intervals_cover_when_comparisons_share_context_effects():
    rng = np.random.default_rng(0)
    item_count = 15
    coverages = {"ballots": [], "judges": [], None: []}
    for _ in range(20):
        utilities = rng.normal(0, 0.5, item_count)
        first, second = np.repeat(sample_opponents(rng, item_count, 300), 12, axis=1)
        contexts = np.arange(len(first)) // 12
        pairs = simulate_comparisons(rng, utilities, first, second, rng.normal(0, 2, 300)[contexts])
        for cluster_keyword, values in coverages.items():
            clusters = {cluster_keyword: contexts} if cluster_keyword else {}
            comparisons = pr.Comparisons.from_pairs(pairs, range(item_count), **clusters)
            intervals = pr.rank(comparisons, rng=0, draws=100).intervals()
            values.append(compute_coverage(intervals, utilities))
    assert coverages["ballots"] == coverages["judges"]
    assert np.mean(coverages["ballots"]) > 0.85
    assert np.mean(coverages[None]) < 0.8


def test_draws_are_nearly_independent_when_data_are_large():
    # A wrong gradient or a poor reparameterization only lowers the ESS, so no other test fails.
    rng = np.random.default_rng(0)
    item_count = 20
    first, second = sample_opponents(rng, item_count, 50_000, np.geomspace(1, 100, item_count))
    judges = rng.integers(2, size=len(first))
    group_differences = (first % 2 == judges).astype(int) - (second % 2 == judges)
    utilities = rng.normal(size=item_count)
    pairs = simulate_comparisons(rng, utilities, first, second, 0.5 * group_differences)
    comparisons = pr.Comparisons.from_pairs(
        pairs, judges=judges, judge_groups={0: 0, 1: 1}, item_groups=np.arange(item_count) % 2
    )
    # The pilot runs are random, and about one seed in four gives a lower ESS. Take the median.
    posteriors = [pr.fit(comparisons, rng=seed, draws=1000) for seed in range(9)]
    posterior = sorted(posteriors, key=lambda each: each.diagnostics().least_ess)[4]
    assert posterior.diagnostics().least_ess > 2000
    assert posterior.params["gamma"].mean() == pytest.approx(0.5, abs=0.05)


def test_fit_is_accurate_when_items_exceed_eigendecomposition_limit():
    rng = np.random.default_rng(0)
    item_count = 520
    utilities = rng.normal(size=item_count)
    pairs = simulate_comparisons(rng, utilities, *sample_opponents(rng, item_count, 5000))
    posterior = pr.fit(pr.Comparisons.from_pairs(pairs, range(item_count)), rng=0, draws=150)
    assert compute_coverage(posterior.intervals(), utilities) == pytest.approx(0.9, abs=0.04)
    assert posterior.params["sigma"].mean() == pytest.approx(utilities.std(), abs=0.08)


@pytest.mark.parametrize(
    "counts_by_pair",
    [
        {(0, 1): 1},
        {(0, 1): 10**8, (1, 0): 10**8},
        {(0, 1): 10**6, (1, 2): 10**6},
        {(item, item + 1): 100 for item in range(20)},
    ],
)
def test_fit_converges_when_counts_are_extreme(counts_by_pair):
    assert pr.fit(pr.Comparisons.from_pairs(counts_by_pair), rng=0).diagnostics().converged
