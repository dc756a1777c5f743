"""`pyrank.rank`: the calibration of its probabilities, and its notes."""

import json

import numpy as np
import pytest
from scipy import stats

import pyrank as pr


def simulate_thurstone_profile(utilities, judge_count, rng):
    return pr.Profile.from_scores(utilities + rng.normal(size=(judge_count, len(utilities))))


def simulate_two_groups(rng, first_group_size, second_group_size, in_group_bias):
    """Return the utilities of 10 items that alternate between two groups, and a profile."""
    utilities = rng.normal(size=10)
    item_groups = np.arange(10) % 2
    judge_groups = np.repeat([0, 1], [first_group_size, second_group_size])
    in_group = judge_groups[:, None] == item_groups
    scores = rng.normal(utilities + in_group_bias * in_group, 0.4)
    profile = pr.Profile.from_scores(scores, judge_groups=judge_groups, item_groups=item_groups)
    return utilities, profile


@pytest.mark.parametrize("judge_count", [9, 100, 5000])
def test_pairwise_separates_different_items_and_rarely_equal_ones(judge_count):
    rng = np.random.default_rng(judge_count)
    utilities = np.array([8, 5, 2.5, 2, 1.5, 1, 1, 0.5, 0, -0.5])
    profiles = [simulate_thurstone_profile(utilities, judge_count, rng) for _ in range(40)]
    results = [
        pr.rank(profile, model="mallows", rng=0, draws=300, chains=2) for profile in profiles
    ]
    equal, different = np.transpose([result.pairwise()[[5, 1], [6, 3]] for result in results])
    assert np.mean(abs(equal - 0.5) >= 0.45) <= 0.15
    assert np.mean(different >= 0.95) >= 0.85
    if judge_count == 5000:
        # Control: the posterior alone separates the equal items.
        posterior_only = np.array([result.posterior.pairwise()[5, 6] for result in results])
        assert np.mean(abs(posterior_only - 0.5) >= 0.45) > 0.7


def test_pairwise_rarely_separates_equal_items_when_ballots_share_two_contexts():
    rng = np.random.default_rng(0)
    judge_count = 200
    contexts = np.arange(judge_count) % 2
    separated_count = 0
    for _ in range(40):
        scores = rng.normal([3, 1, 1, 0], size=(judge_count, 4))
        profile = pr.Profile.from_scores(scores, judges=range(judge_count), ballots=contexts)
        probability = pr.rank(profile, rng=0, draws=100, chains=2).pairwise()[1, 2]
        separated_count += abs(probability - 0.5) > 0.45
    assert separated_count <= 6


def test_bias_finding_reports_real_bias_but_not_uneven_utility_gaps():
    rng = np.random.default_rng(1)

    def simulate_result(in_group_bias):
        _, profile = simulate_two_groups(rng, 180, 20, in_group_bias)
        return pr.rank(profile, model="mallows", rng=0, draws=100, chains=2)

    unbiased_results = [simulate_result(0) for _ in range(30)]
    assert sum("judges lean" in result.findings()["bias"] for result in unbiased_results) <= 6
    # Control: the posterior alone reports a bias in most of these panels.
    posterior_only = [result.posterior.probability_positive() for result in unbiased_results]
    assert sum(abs(probability - 0.5) > 0.45 for probability in posterior_only) >= 15
    assert all(simulate_result(0.5).bias_probability() > 0.95 for _ in range(5))


def test_bias_contrast_matches_least_squares():
    rng = np.random.default_rng(0)
    ranks = np.where(rng.random((40, 6)) < 0.7, rng.random((40, 6)).argsort() + 1, np.nan)
    groups = {"judge_groups": np.arange(40) % 3, "item_groups": np.arange(6) % 3}
    profile = pr.Profile.from_ranks(ranks, unranked="unseen", **groups)
    judges, items = np.nonzero(profile.listed)
    design = np.c_[profile.own[judges, items], np.eye(40)[judges], np.eye(6)[items]]
    responses = -profile.ranks[judges, items] / profile.listed.sum(axis=1)[judges]
    pseudoinverse = np.linalg.pinv(design, rtol=None)  # The same cutoff as matrix_rank.
    bias_weights = pseudoinverse[0]
    residuals = responses - design @ pseudoinverse @ responses
    degrees_of_freedom = len(responses) - np.linalg.matrix_rank(design)
    classical_variance = residuals @ residuals / degrees_of_freedom * bias_weights @ bias_weights
    clustered_variance = (np.bincount(judges, bias_weights * residuals) ** 2).sum()
    statistic = bias_weights @ responses / np.sqrt(max(classical_variance, clustered_variance))
    expected = stats.t.cdf(statistic, degrees_of_freedom)
    assert pr.fit(profile, draws=5).checks().contrast.compute_probability() == pytest.approx(
        expected
    )


def test_judge_table_rarely_flags_bias_when_judges_are_unbiased():
    rng = np.random.default_rng(0)
    labels = {"judges": np.arange(400) % 4, "ballots": np.arange(400) // 4}
    groups = {"judge_groups": np.arange(400) % 4, "item_groups": range(8)}
    is_flagged = []
    for _ in range(8):
        scores = rng.normal(rng.normal(size=8), 0.7, (400, 8))
        profile = pr.Profile.from_scores(scores, **labels, **groups)
        table = pr.fit(profile, bias="judge", rng=0, draws=100, chains=2).checks().judge_table()
        is_flagged += [row["bias_low"] > 0 or row["bias_high"] < 0 for row in table]
    assert np.mean(is_flagged) <= 0.1


@pytest.mark.parametrize("seed", [7, 10])
def test_optimal_order_corrects_for_bias_when_one_group_dominates(seed):
    utilities, profile = simulate_two_groups(np.random.default_rng(seed), 90, 10, in_group_bias=2)
    ranks = pr.fit(profile, rng=0, draws=300).optimal_order().ranks
    is_ahead = ranks[:, None] < ranks
    is_clearly_worse = utilities[:, None] < utilities - 0.5
    assert not np.any(is_ahead & is_clearly_worse)


def test_borderline_includes_unobserved_item():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        scores = rng.normal(rng.normal(size=30), 0.6, (30, 30))
        scores[(rng.random((30, 30)) > 0.2) | (np.arange(30) == 0)] = np.nan
        result = pr.rank(pr.Profile.from_scores(scores), rng=0, draws=300)
        assert 0 in result.borderline(10)
        assert result.top_probabilities(10)[0] == pytest.approx(1 / 3, abs=0.1)
        assert result.top_probabilities(10).sum() == pytest.approx(10)


def test_intervals_have_nominal_coverage_when_model_is_misspecified():
    rng = np.random.default_rng(0)
    item_count = 120
    is_covered = []
    for _ in range(4):
        utilities = rng.normal(size=item_count)
        assignments = np.concatenate([rng.permutation(item_count) for _ in range(4)]).reshape(60, 8)
        scores = np.full((60, item_count), np.nan)
        observed_scores = utilities[assignments] + rng.normal(0, 0.7, (60, 8))
        np.put_along_axis(scores, assignments, observed_scores, axis=1)
        low, high = pr.rank(pr.Profile.from_scores(scores), rng=0, draws=500).intervals(0.9).T
        true_ranks = (-utilities).argsort().argsort() + 1
        is_covered.append((low <= true_ranks) & (true_ranks <= high))
    assert 0.85 <= np.mean(is_covered) <= 0.97


@pytest.mark.parametrize(
    ("ballots", "expected_ranks"),
    [
        ([[2, 3, 1]], [2, 3, 1]),
        ([[1], [1]], [1]),
        ([[1, 2], [1, 2], [2, 1]], [1, 2]),
        ([[1, 2], [2, 1]], [1, 1]),
        ([[1, 2, 3]] * 3, [1, 2, 3]),
        ([[1, 1, 1]] * 3, [1, 1, 1]),
        ([[1, 2, 2, 4]] * 5, [1, 2, 2, 4]),
    ],
)
def test_rank_returns_consistent_result_when_profile_is_minimal(ballots, expected_ranks):
    result = pr.rank(pr.Profile.from_ranks(ballots), rng=0)
    assert result.ranking.ranks.tolist() == expected_ranks
    assert result.ranking.optimal
    off_diagonal = 1 - np.eye(len(expected_ranks))
    assert result.pairwise() + result.pairwise().T == pytest.approx(off_diagonal)
    assert result.top_probabilities(1).sum() == pytest.approx(1)
    assert json.loads(json.dumps(result.to_dict(1), allow_nan=False))["converged"]


def test_rank_adds_note_when_order_violates_majority():
    profile = pr.Profile.from_orders([list("ABCDE"), list("BCDAE")], counts=[60, 40])
    result = pr.rank(profile, rng=0, alpha=0.1, beta=2)
    assert result.order[0] == "B"
    assert any("60 of 100 judges prefer 'A' to 'B'" in note for note in result.notes)
    assert pr.rank(profile, rng=0, beta=0).order[0] == "A"


def test_rank_adds_notes_when_items_are_disconnected():
    profile = pr.Profile.from_orders(
        [["A", "B"], ["C", "D"]], items=list("ABCDE"), unranked="unseen"
    )
    result = pr.rank(profile, rng=0)
    assert result.pairwise()[[0, 1], [2, 3]] == pytest.approx(0.5, abs=0.05)
    assert result.intervals()[4].tolist() == [1, 5]
    assert "No judge saw 'E'" in result.notes[0]
    assert "no judge in common" in result.notes[1]


def test_intervals_are_wide_and_stable_across_seeds_when_item_is_compared_once():
    ranks = np.c_[pr.VoteModel(0.8).sample(range(1, 70), 5, rng=0).ranks, np.full(5, np.nan)]
    single_comparison = np.full(70, np.nan)
    single_comparison[[30, 69]] = 1, 2
    profile = pr.Profile.from_ranks([*ranks, single_comparison], unranked="unseen")
    intervals = np.array(
        [pr.rank(profile, model="mallows", rng=seed).intervals()[69] for seed in range(3)]
    )
    assert (np.diff(intervals) > 35).all()  # 90% of the 39 ranks behind its only opponent
    assert (np.ptp(intervals, axis=0) <= 4).all()


@pytest.mark.parametrize(
    ("judge_groups", "reason"),
    [("xy", "shares a group"), ("aa", "all the judges are of one group")],
)
def test_rank_adds_note_when_bias_is_unidentified(judge_groups, reason):
    profile = pr.Profile.from_ranks(
        [[1, 2, 3]] * 2, judge_groups=list(judge_groups), item_groups=list("abc")
    )
    result = pr.rank(profile, rng=0, draws=200)
    assert "bias" not in result.findings()
    assert any(reason in note for note in result.notes)


def test_bias_finding_states_probability_under_normalized_model():
    profile = pr.Profile.from_ranks([range(1, 14)] * 2, judge_groups=[0, 1], item_groups=range(13))
    parameters = {"alpha": 0.666, "beta": 0.034, "gamma": 0.451}
    expected = pr.VoteModel(**parameters).pair_probabilities(13, own=[7])[6, [5, 7]].mean()
    finding = pr.rank(profile, rng=0, draws=50, **parameters).findings()["bias"]
    assert f"{expected:.0%} of the time" in finding


def test_rank_ties_all_items_when_every_comparison_is_a_tie():
    frame = {
        "model_a": ["a", "a", "b", "a"],
        "model_b": ["b", "c", "c", "b"],
        "winner": ["tie"] * 4,
    }
    assert pr.rank(pr.Comparisons.from_frame(frame), rng=0).ranking.ranks.tolist() == [1, 1, 1]
