"""Each generator against its exact distribution, both judge by judge and through counts."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import pyrank as pr
from pyrank._core import study as core
from pyrank.study import (
    Euclidean,
    ImpartialAnonymousCulture,
    ImpartialCulture,
    Mixture,
    Resampled,
    ScorePanel,
    SinglePeaked,
    SparseAssignment,
    Truncated,
    Urn,
)
from pyrank.study.keys import get_generator_key

MIN_P_VALUE = 1e-4
REAL_PROFILE = pr.Profile.from_ranks([[1, 2, 3], [3, 1, 2], [1, 1, 3]], counts=[5, 2, 1])


def sample_rank_matrices(generator, item_count, judge_count, profile_count):
    native = generator.voters(item_count)
    true_ranks = list(range(item_count))
    return [native.generate_ballots(true_ranks, judge_count, s)[0] for s in range(profile_count)]


def fits_distribution(outcomes, probabilities):
    counts = Counter(outcomes)
    if not counts.keys() <= probabilities.keys():
        return False
    expected = np.array(list(probabilities.values())) * counts.total()
    return stats.chisquare([counts[key] for key in probabilities], expected).pvalue > MIN_P_VALUE


def compute_single_peaked_probabilities(method, item_count):
    probabilities = {}
    for order in itertools.permutations(range(item_count)):
        prefixes = [order[:size] for size in range(1, item_count)]
        if all(np.ptp(prefix) == len(prefix) - 1 for prefix in prefixes):
            choice_count = sum({0, item_count - 1}.isdisjoint(prefix) for prefix in prefixes)
            probabilities[tuple(np.argsort(order) + 1)] = (
                2.0 ** (1 - item_count) if method == "walsh" else 0.5**choice_count / item_count
            )
    return probabilities


@pytest.mark.parametrize(("judge_count", "profile_count"), [(3, 4_000), (3_000, 4)])
@pytest.mark.parametrize(
    ("generator", "probabilities", "control"),
    [
        (
            ImpartialCulture(),
            dict.fromkeys(itertools.permutations([1, 2, 3, 4]), 1 / 24),
            pr.study.Thurstone(0.05),
        ),
        (SinglePeaked(), compute_single_peaked_probabilities("walsh", 5), SinglePeaked("conitzer")),
        (
            SinglePeaked("conitzer"),
            compute_single_peaked_probabilities("conitzer", 5),
            SinglePeaked(),
        ),
        (
            Resampled(REAL_PROFILE),
            {(1, 2, 3): 5 / 8, (3, 1, 2): 2 / 8, (1, 1, 3): 1 / 8},
            Resampled(pr.Profile.from_ranks(REAL_PROFILE.ranks, counts=[9, 4, 2])),
        ),
        (
            Mixture([pr.VoteModel(50), ImpartialCulture()], [1, 3]),
            dict.fromkeys(itertools.permutations([1, 2, 3]), 1 / 8) | {(1, 2, 3): 3 / 8},
            Mixture([pr.VoteModel(50), ImpartialCulture()], [1, 2]),
        ),
        (
            Truncated(ImpartialCulture(), 1),
            dict.fromkeys(itertools.permutations([1, np.inf, np.inf]), 1 / 3),
            Truncated(ImpartialCulture(), 2),
        ),
    ],
)
def test_independent_ballots_match_exact_distribution(
    generator, probabilities, control, judge_count, profile_count
):
    def fits(source):
        item_count = len(next(iter(probabilities)))
        matrices = sample_rank_matrices(source, item_count, judge_count, profile_count)
        return fits_distribution(map(tuple, np.vstack(matrices).tolist()), probabilities)

    assert fits(generator)
    assert not fits(control)


@pytest.mark.parametrize("judge_count", [4, 13])
@pytest.mark.parametrize(
    ("generator", "concentration"), [(ImpartialAnonymousCulture(), 1), (Urn(0.5), 1 / 3)]
)
def test_urn_counts_are_dirichlet_multinomial(generator, concentration, judge_count):
    def fits(source):
        # Two of the six orders put item 0 first.
        distribution = stats.betabinom(judge_count, 2 * concentration, 4 * concentration)
        matrices = np.array(sample_rank_matrices(source, 3, judge_count, 5_000))
        probabilities = dict(enumerate(distribution.pmf(range(judge_count + 1))))
        return fits_distribution((matrices[..., 0] == 1).sum(axis=1).tolist(), probabilities)

    assert fits(generator)
    assert not fits(Urn(0.3))


def test_anonymous_culture_matches_closed_form_probability_of_condorcet_winner():
    for row in pr.Study(
        3, [5, 1001], ImpartialAnonymousCulture(), "borda", replicates=50_000
    ).run():
        count = row["n_judges"]
        expected = 15 * (count + 3) ** 2 / (16 * (count + 2) * (count + 4))
        assert (
            abs(row["condorcet_winner_exists"] - expected) < 4 * row["condorcet_winner_exists_se"]
        )


@pytest.mark.parametrize(
    ("trial_count", "probability"), [(101, 1 / 3), (300, 0.01), (300, 0.04), (900, 0.7)]
)
def test_counted_ballots_are_binomial(trial_count, probability):
    weights = np.array([probability, 1 - probability])
    native = core.make_resampled_generator(np.array([[1.0, 2], [2, 1]]), weights)
    counts = [
        (native.generate_ballots([0, 1], trial_count, seed)[0][:, 0] == 1).sum()
        for seed in range(4_000)
    ]

    def compute_p_value(distribution):
        jitter = np.random.default_rng(0).random(len(counts))
        uniforms = distribution.cdf(counts) - jitter * distribution.pmf(counts)
        return stats.kstest(uniforms, "uniform").pvalue

    assert compute_p_value(stats.binom(trial_count, probability)) > MIN_P_VALUE
    assert compute_p_value(stats.binom(trial_count, probability * 1.1)) < MIN_P_VALUE


def test_impartial_culture_is_uniform_when_items_are_many():
    (ranks,) = sample_rank_matrices(ImpartialCulture(), 30, 9_000, 1)
    probabilities = dict.fromkeys(itertools.product(range(30), range(1, 31)), 1 / 900)
    cells = zip(np.tile(range(30), len(ranks)).tolist(), ranks.ravel().tolist(), strict=True)
    assert fits_distribution(cells, probabilities)


def test_euclidean_agreement_matches_closed_form():
    # On a line the items' midpoint M is triangular, and two judges agree with 1 − 2 E[M (1 − M)].
    def compute_p_value(generator):
        matrices = np.array(sample_rank_matrices(generator, 2, 2, 10_000))
        agreement_count = int((matrices[:, 0, 0] == matrices[:, 1, 0]).sum())
        return stats.binomtest(agreement_count, 10_000, 7 / 12).pvalue

    assert compute_p_value(Euclidean(1)) > MIN_P_VALUE
    assert compute_p_value(Euclidean(1, dispersion=0.5)) < MIN_P_VALUE
    # The median voter theorem.
    results = pr.Study(5, 11, Euclidean(1, "normal"), "borda", replicates=500).run()
    assert results["condorcet_winner_exists"] == [1]


def test_score_panel_has_stated_variances():
    profile = ScorePanel(noise=0.5, offset_sd=2).sample(range(1, 401), 400, rng=0)
    item_means, judge_means = profile.scores.mean(axis=0), profile.scores.mean(axis=1)
    residuals = profile.scores - item_means - judge_means[:, None]
    assert [item_means.std(), judge_means.std()] == pytest.approx([1, 2], rel=0.12)
    assert residuals.std() == pytest.approx(0.5, rel=0.01)
    assert stats.spearmanr(item_means, range(400)).statistic < -0.99


def test_score_panel_risk_matches_closed_form():
    # The mean of 4 scores reverses two items with probability arctan(noise / √4) / π.
    models = [ScorePanel(1.5, offset_sd=1), ScorePanel(1.5, scale_sd=1)]
    row, control = pr.Study(2, 4, models, "mean_score", pr.Loss(1, 0), 1_500).run()
    assert abs(row["risk"] - math.atan(0.75) / math.pi) < 4 * row["se"]
    assert control["risk"] < row["risk"]


def test_sparse_assignment_is_balanced_and_keeps_scores():
    profile = SparseAssignment(ScorePanel(step=0.5), 3).sample(range(1, 21), 7, rng=0)
    assert set(profile.n_reviews) == {3}
    assert set(profile.listed.sum(axis=1)) == {8, 9}
    assert (np.nan_to_num(profile.scores) % 0.5 == 0).all()


@pytest.mark.parametrize(
    "generator",
    [
        Truncated(Urn(0.1), 2),
        SparseAssignment(Truncated(SinglePeaked(), 2), 5),
        Mixture([Resampled(REAL_PROFILE), pr.VoteModel(1)], shared_order=False),
    ],
)
def test_native_rules_match_library_rules_on_simulated_ballots(generator):
    names = ["plurality", "minimax", "black", "nanson", "reciprocal_rank_fusion"]
    rules = {name: name for name in names}
    rules |= {f"library {name}": lambda p, name=name: pr.rules.RULES[name](p) for name in names}
    results = pr.Study(3, 14, generator, rules, replicates=40, metrics="agreement").run()
    pairs = [row for row in results.agreements() if row["rule"] == f"library {row['against']}"]
    assert [row["agreement"] for row in pairs] == [1] * len(names)


def test_keys_are_fixed():
    generator = Mixture([Truncated(Urn(1), 2), SparseAssignment(Euclidean(), 3), SinglePeaked()])
    assert get_generator_key(generator) == (
        "Mixture([Truncated(Urn(contagion=1.0), length=2), SparseAssignment(Euclidean("
        "dimensions=2, distribution='uniform', dispersion=1.0), reviews_per_item=3), "
        "SinglePeaked(method='walsh')], weights=[1.0, 1.0, 1.0], shared_order=True)"
    )
