"""Calibrated draws: their variance against closed forms, and their false claims and power."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import pyrank as pr

RUN_OPTIONS = {"rng": 0, "chains": 2, "draws": 200}


def build_fold_profile(scores):
    """From datasets × folds × items."""
    dataset_count, fold_count, item_count = scores.shape
    return pr.Profile.from_scores(
        scores.reshape(-1, item_count),
        judges=np.arange(dataset_count).repeat(fold_count),
        ballots=np.tile(np.arange(fold_count), dataset_count),
    )


def compute_difference_sd(draws, first=0, second=1):
    return (draws.params["merit"][..., first] - draws.params["merit"][..., second]).std()


def simulate_battles(rng, judge_count, prompt_count, judge_sd, prompt_sd, battle_count=1500):
    """Items 0 and 1 are equal, and item 2 is better than item 3."""
    pairs = rng.random((battle_count, 4)).argsort()[:, :2]
    judges, prompts = rng.integers([judge_count, prompt_count], size=(battle_count, 2)).T
    values = np.array([0, 0, 0.8, -0.8])[pairs]
    values += rng.normal(0, judge_sd, (judge_count, 4))[judges[:, None], pairs]
    values += rng.normal(0, prompt_sd, (prompt_count, 4))[prompts[:, None], pairs]
    outcomes = 1.0 * (rng.random(battle_count) < expit(values[:, 0] - values[:, 1]))
    return pr.Comparisons.from_pairs(
        pairs.tolist(), range(4), judges, ballots=prompts, outcomes=outcomes
    )


def compute_claim_rate(probabilities):
    return np.mean(abs(np.asarray(probabilities) - 0.5) >= 0.45)


def test_variance_matches_delta_method_when_votes_share_prompts():
    rng = np.random.default_rng(0)
    outcomes = rng.random((200, 20)) < rng.beta(2, 1, (200, 1))
    comparisons = pr.Comparisons.from_pairs(
        [(0, 1)] * outcomes.size, ballots=np.arange(200).repeat(20), outcomes=1.0 * outcomes.ravel()
    )
    result = pr.rank(comparisons, rng=0)
    rate = outcomes.mean()
    expected = stats.sem(outcomes.mean(axis=1)) / (rate * (1 - rate))
    assert compute_difference_sd(result.calibrated) == pytest.approx(expected, rel=0.08)
    assert compute_difference_sd(result.posterior) < 0.6 * expected
    merits = result.calibrated.params["merit"][..., result.ranking.indices]
    assert result.table()["merit_sd"] == pytest.approx(merits.std(axis=(0, 1)), rel=1e-3)
    assert result.to_dict()["params"]["merit"]["sd"][0] == result.table()["merit_sd"][0]


def test_effect_variance_matches_delta_method_when_judges_differ_in_position_bias():
    rng = np.random.default_rng(0)
    outcomes = rng.random((100, 40)) < rng.beta(2, 1, (100, 1))
    comparisons = pr.Comparisons.from_pairs(
        [(0, 1), (1, 0)] * 2000,
        judges=np.arange(100).repeat(40),
        first=[True] * 4000,
        outcomes=1.0 * outcomes.ravel(),
    )
    rate = outcomes.mean()
    expected = stats.sem(outcomes.mean(axis=1)) / (rate * (1 - rate))
    result = pr.rank(comparisons, rng=0)
    assert result.calibrated.params["effects"].std() == pytest.approx(expected, rel=0.1)
    assert result.posterior.params["effects"].std() < 0.5 * expected


@pytest.mark.parametrize(
    "design",
    [(12, 10**6, 0.6, 0.0), (300, 5, 0.0, 0.6), (15, 15, 0.5, 0.5)],
    ids=["unique prompts", "few prompts", "crossed"],
)
def test_pairwise_rarely_separates_equal_items_when_battles_are_clustered(design):
    rng = np.random.default_rng(0)
    judge_count, prompt_count, *spreads = design
    results = [
        pr.rank(
            simulate_battles(rng, judge_count, min(prompt_count, 20_000), *spreads), **RUN_OPTIONS
        )
        for _ in range(40)
    ]
    assert compute_claim_rate([result.pairwise()[0, 1] for result in results]) <= 0.2
    assert compute_claim_rate([result.posterior.pairwise()[0, 1] for result in results]) > 0.3
    assert np.mean([result.pairwise()[2, 3] >= 0.95 for result in results]) >= 0.85


def test_pairwise_rarely_separates_equal_items_when_marks_repeat_across_folds():
    rng = np.random.default_rng(0)
    marks = (rng.normal(5, 1, (30, 12, 1, 2)) + rng.normal(0, 0.5, (30, 12, 8, 2))).round()
    results = [pr.rank(build_fold_profile(panel), **RUN_OPTIONS) for panel in marks]
    assert compute_claim_rate([result.pairwise()[0, 1] for result in results]) <= 0.2
    assert compute_claim_rate([result.posterior.pairwise()[0, 1] for result in results]) > 0.3


@pytest.mark.parametrize("decimals", [0, 6])
def test_duplicated_folds_add_no_certainty(decimals):
    scores = np.random.default_rng(0).normal(np.linspace(4, 6, 6), 1.5, (40, 1, 6)).round(decimals)
    single, duplicated = (
        pr.rank(build_fold_profile(scores.repeat(count, axis=1)), rng=0, draws=300)
        for count in (1, 10)
    )
    ratio = np.mean(duplicated.table()["merit_sd"]) / np.mean(single.table()["merit_sd"])
    assert 0.9 < ratio < 1.25
    assert duplicated.checks.camps is None


def test_variance_includes_anticorrelation_of_two_items():
    rng = np.random.default_rng(0)
    scores = rng.normal(50, 5, (2000, 6))
    scores[:, :2] = 50 + np.outer(rng.normal(0, 5, 2000), [1, -1])
    result = pr.rank(pr.Profile.from_scores(scores.round()[:, :6] // 3), **RUN_OPTIONS)
    assert compute_difference_sd(result.calibrated) > 1.2 * compute_difference_sd(result.posterior)


@pytest.mark.parametrize(("jury_sd", "expected_jury_count"), [(0.0, 0), (1.5, 20)])
def test_groups_are_clusters_only_when_their_ballots_are_correlated(jury_sd, expected_jury_count):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, jury_sd, (20, 8)).repeat(5, axis=0) + rng.normal(size=(100, 8))
    ranks = scores.argsort().argsort() + 1
    plain, grouped = (
        pr.rank(pr.Profile.from_ranks(ranks, judge_groups=groups), rng=0)
        for groups in (None, np.arange(20).repeat(5))
    )
    assert grouped.notes[-1].fields["jury_count"] == expected_jury_count
    ratio = np.mean([r.calibrated.params["merit"].std(axis=(0, 1)) for r in (grouped, plain)], 1)
    correlation = jury_sd**2 / (1 + jury_sd**2)
    assert ratio[0] / ratio[1] == pytest.approx(np.sqrt(1 + 4 * correlation), rel=0.15)


def test_rank_makes_no_claim_when_all_votes_are_on_one_prompt():
    result = pr.rank(pr.Comparisons.from_pairs([("A", "B")] * 30, ballots=["q"] * 30), rng=0)
    assert result.order == ["A", "B"]
    assert result.pairwise()[0, 1] < 0.8
    assert result.notes[-1].code == "single_cluster"


def test_population_note_names_what_is_sampled_and_what_is_fixed():
    pairs = [("A", "B"), ("B", "A")] * 10
    comparisons = pr.Comparisons.from_pairs(pairs, judges=["llm"] * 20, ballots=np.arange(20) // 4)
    assert pr.rank(comparisons, **RUN_OPTIONS).notes[-1] == (
        "The chances and ranges are about other prompts or rounds like these 5, for this one judge "
        "only."
    )


def test_draws_are_shared_when_nothing_is_clustered():
    result = pr.rank(pr.Comparisons.from_pairs([("A", "B"), ("B", "C")]), **RUN_OPTIONS)
    assert result.resampled.rank_draws is result.posterior.rank_draws


@pytest.mark.parametrize("kind", ["scores", "few ranks", "many ranks", "top lists"])
def test_draws_are_invariant_to_row_order_column_order_and_thread_count(kind):
    rng = np.random.default_rng(0)
    row_count = 400 if kind == "many ranks" else 40
    judges, contexts = np.divmod(np.arange(row_count), 4)
    scores = rng.normal(size=(row_count, 5)) + rng.normal(size=(row_count, 5))[judges]
    ranks = scores.argsort().argsort() + 1.0
    options = {}
    if kind == "top lists":
        ranks[ranks > 2] = np.nan
        options = {"unranked": "last"}
    build = pr.Profile.from_scores if kind == "scores" else pr.Profile.from_ranks

    def sample_merits(rows, columns, n_jobs):
        profile = build(
            (scores if kind == "scores" else ranks)[np.ix_(rows, columns)],
            items=columns,
            judges=judges[rows],
            ballots=contexts[rows],
            **options,
        )
        result = pr.rank(profile, n_jobs=n_jobs, **RUN_OPTIONS)
        return result.calibrated.params["merit"][..., np.argsort(columns)]

    np.testing.assert_allclose(
        sample_merits(np.arange(row_count), np.arange(5), 1),
        sample_merits(rng.permutation(row_count), rng.permutation(5), 2),
        atol=1e-9,
    )


@pytest.mark.parametrize(
    "data",
    [
        pr.Profile.from_orders([list("ABC"), list("BCA"), list("CAB")]),
        pr.Profile.from_orders(
            [list("ABCD"), list("BCDA"), list("CDAB"), list("DABC")], counts=[99] * 4
        ),
        pr.Profile.from_scores([[1, 2, 4], [2, 4, 1], [4, 1, 2]]),
        pr.Comparisons.from_pairs([("A", "B"), ("B", "C"), ("C", "A")]),
    ],
)
def test_items_share_rank_when_cycle_is_symmetric(data):
    assert set(pr.rank(data, **RUN_OPTIONS).ranking.ranks) == {1}


def test_items_keep_separate_ranks_when_only_their_records_are_equal():
    chain = pr.Comparisons.from_pairs([("A", "B"), ("B", "C"), ("C", "D"), ("D", "E")] * 5)
    assert pr.rank(chain, **RUN_OPTIONS).ranking.ranks.tolist() == [1, 2, 3, 4, 5]
