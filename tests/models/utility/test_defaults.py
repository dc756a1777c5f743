"""The answers of `rank` on designs that an exchangeable or order-only model gets wrong."""

import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyrank as pr


@pytest.fixture(scope="module")
def cases_directory(real_data_directory):
    return real_data_directory.parent / "cases"


def test_top_k_follows_scores_when_reviewers_are_specialists(cases_directory):
    result = pr.rank(pr.read(cases_directory / "specialist_reviewers.csv"), rng=0)
    assert result.ranking.order[:3] == ["S1", "S2", "S3"]


def test_divisions_hardly_interleave(cases_directory):
    order = pr.rank(pr.read(cases_directory / "duel_divisions.csv"), rng=0).ranking.order
    divisions = np.array([int(item[1:]) // 10 for item in order])
    assert divisions[0] == 0
    assert np.count_nonzero(divisions != np.sort(divisions)) <= 4


@pytest.mark.parametrize(("win_count", "loss_count"), [(8, 0), (60, 40)])
def test_order_follows_chain_when_each_item_beats_the_next(win_count, loss_count):
    counts = {(item, item + 1): win_count for item in range(29)}
    if loss_count:
        counts |= {(item + 1, item): loss_count for item in range(29)}
    assert pr.rank(pr.Comparisons.from_pairs(counts), rng=0).ranking.order == list(range(30))


def test_merits_follow_listing_counts_when_ballots_are_top_lists(cases_directory):
    profile = pr.read(cases_directory / "top3_1000_ballots.txt", unranked="last")
    posterior = pr.fit(profile, rng=0, time_limit=20)
    listed_counts = profile.counts @ profile.listed
    assert stats.spearmanr(posterior.params["merit"].mean(axis=(0, 1)), listed_counts)[0] > 0.95


def test_fit_keeps_timeout_when_top_lists_have_large_counts():
    orders = [[0, 1, 2], [1, 0, 3], [2, 4, 0], [5, 1, 6]]
    counts = [400_000, 150_000, 100_000, 50_000]
    profile = pr.Profile.from_orders(orders, range(30), counts=counts, unranked="last")
    start = time.process_time()
    with suppress(pr.ConvergenceError):
        pr.fit(profile, rng=0, time_limit=1)
    assert time.process_time() - start < 5


def test_scores_tie_when_they_differ_by_rounding_error():
    result = pr.rank(pr.Profile.from_scores([[0.1 + 0.2, 0.3, 0.1]] * 9), rng=0)
    assert result.ranking.ranks.tolist() == [1, 1, 3]


def simulate_frame(kind, rng):
    """Return a long table in which 12 judges in 2 groups see 4 of 8 items."""
    judges = np.arange(12).repeat(4)
    items = rng.permuted(np.tile(range(8), (12, 1)), axis=1)[:, :4].ravel()
    scores = np.round(items / 2 + rng.normal(size=len(items)))
    frame = pd.DataFrame({"judge": judges, "item": items, "score": scores})
    if kind == "pairs":
        pairs = frame.sort_values(["judge", "score"])["item"].to_numpy().reshape(-1, 2)
        return pd.DataFrame({"judge": judges[::2], "loser": pairs[:, 0], "winner": pairs[:, 1]})
    if kind == "orders":
        frame["rank"] = frame.pop("score").groupby(judges).rank(method="min", ascending=False)
    return frame.assign(judge_group=judges % 2, item_group=items % 2)


def sample_merits(data, **options):
    """Return the draws of the merits, with the items in the order of their labels."""
    posterior = pr.fit(data, rng=0, draws=50, **options)
    return posterior.params["merit"][..., np.argsort(posterior.items)]


@pytest.mark.parametrize("kind", ["scores", "orders", "pairs"])
def test_draws_are_invariant_to_thread_count_and_row_order(kind):
    def read_frame(frame):
        if kind == "pairs":
            return pr.Comparisons.from_frame(frame)
        return pr.Profile.from_frame(frame, unranked="unseen")

    rng = np.random.default_rng(0)
    frame = simulate_frame(kind, rng)
    expected = sample_merits(read_frame(frame), n_jobs=1)
    assert np.array_equal(sample_merits(read_frame(frame), n_jobs=3), expected)
    shuffled = read_frame(frame.sample(frac=1, random_state=rng))
    assert np.array_equal(sample_merits(shuffled, n_jobs=1), expected)


def simulate_benchmark_table(item_count):
    rng = np.random.default_rng(0)
    return rng.normal(size=item_count) + rng.normal(0, 0.5, (5, item_count))


def test_draws_are_invariant_to_row_and_column_order():
    scores = simulate_benchmark_table(10)
    items, judges = np.arange(10), np.arange(5)
    expected = sample_merits(pr.Profile.from_scores(scores, items, judges))
    reversed_profile = pr.Profile.from_scores(np.flip(scores), items[::-1], judges[::-1])
    assert np.array_equal(sample_merits(reversed_profile), expected)


@pytest.mark.parametrize("item_count", [4, 12])
@pytest.mark.parametrize("factor", [1e-4, 1.5, 1000])
def test_rank_draws_are_invariant_to_benchmark_unit(item_count, factor):
    scores = simulate_benchmark_table(item_count)
    expected = pr.fit(pr.Profile.from_scores(scores), rng=0, draws=50).rank_draws
    scores[2] = factor * (scores[2] + 7)
    rank_draws = pr.fit(pr.Profile.from_scores(scores), rng=0, draws=50).rank_draws
    assert np.array_equal(rank_draws, expected)
