"""Loss functions and their minimization, against the definitions and brute-force enumeration."""

import itertools
import pickle

import numpy as np
import pytest

import pyrank as pr

OVERTAKING_LOSSES = [
    pr.Loss(eta, theta)
    for eta, theta in [(0, 0), (0, 1), (0.5, 1), (1, 0), (1, 1.5), (2, 1), (5, 2)]
]
ALL_LOSSES = [*OVERTAKING_LOSSES, pr.Loss.top(2), pr.Loss.all_or_nothing()]


def compute_reference_losses(loss, true_ranks, chosen_ranks):
    """Evaluate the definition of `loss` for each row of `true_ranks`."""
    true_ranks = np.atleast_2d(true_ranks)
    chosen_ranks = np.asarray(chosen_ranks)
    if loss.k is not None:
        return ((true_ranks <= loss.k) & (chosen_ranks > loss.k)).sum(axis=1)
    if loss.eta is None:
        return (true_ranks != chosen_ranks).any(axis=1)
    is_truly_ahead = true_ranks[:, :, None] < true_ranks[:, None]
    is_chosen_behind = chosen_ranks[:, None] > chosen_ranks
    overtaker_counts = (is_truly_ahead & is_chosen_behind).sum(axis=2)
    penalties = np.where(overtaker_counts > 0, overtaker_counts.astype(float) ** loss.eta, 0)
    return (penalties * (len(chosen_ranks) - true_ranks + 1.0) ** loss.theta).sum(axis=1)


def enumerate_risks(posterior, loss):
    """Map every rank vector to its mean loss over the first chain."""
    draws = posterior.rank_draws[0]
    permutations = itertools.permutations(range(1, len(posterior.items) + 1))
    return {ranks: compute_reference_losses(loss, draws, ranks).mean() for ranks in permutations}


def sample_utility_draws(item_count, noise_scale, draw_count=500, seed=0):
    rng = np.random.default_rng(seed)
    utilities = np.arange(item_count) + rng.normal(size=item_count)
    noise = rng.normal(size=(draw_count, item_count))
    return utilities + noise * noise_scale * rng.uniform(0.3, 1.7, item_count)


def sample_posterior(item_count, noise_scale, draw_count=500, seed=0):
    return pr.Posterior.from_draws(sample_utility_draws(item_count, noise_scale, draw_count, seed))


@pytest.mark.parametrize(
    ("eta", "theta", "published_ratios"),
    [
        (0.5, 1, [0.304, 0.228, 0.152]),
        (1, 0, [0.167, 0.167, 0.167]),
        (1, 0.5, [0.184, 0.159, 0.130]),
        (1, 1, [0.200, 0.150, 0.100]),
        (1, 2, [0.229, 0.129, 0.057]),
    ],
)
def test_loss_matches_gordon_and_truchon_table_1(eta, theta, published_ratios):
    loss = pr.Loss(eta, theta)
    true_ranks = [1, 2, 3, 4]
    swap_losses = [loss(true_ranks, ranks) for ranks in ([2, 1, 3, 4], [1, 3, 2, 4], [1, 2, 4, 3])]
    reversal_loss = loss(true_ranks, true_ranks[::-1])
    assert np.divide(swap_losses, reversal_loss) == pytest.approx(published_ratios, abs=6e-4)


@pytest.mark.parametrize("loss", ALL_LOSSES, ids=repr)
@pytest.mark.parametrize("item_count", [1, 2, 7, 64, 65, 200])
def test_loss_matches_definition(loss, item_count):
    rng = np.random.default_rng(item_count)
    true_ranks = rng.permutation(item_count) + 1
    chosen_ranks = rng.permutation(item_count) + 1
    expected = compute_reference_losses(loss, true_ranks, chosen_ranks).item()
    assert loss(true_ranks, chosen_ranks) == pytest.approx(float(expected))
    assert loss(true_ranks, true_ranks) == 0


def test_loss_is_hashed_by_value():
    assert len({pr.Loss(), pr.Loss(1.0, 1), pr.Loss.top(3), pr.Loss.top(3), pr.Loss(3, 1)}) == 3


@pytest.mark.parametrize("loss", ALL_LOSSES, ids=repr)
def test_loss_round_trips_through_pickle_and_repr(loss):
    assert pickle.loads(pickle.dumps(loss)) == loss
    assert eval(repr(loss), {"Loss": pr.Loss}) == loss


def test_loss_matches_ranks_by_label_and_breaks_ties_optimally():
    true_ranking = pr.Ranking(("a", "b", "c"), np.array([1, 2, 3]))
    assert pr.Loss(1, 0)(true_ranking, {"c": 9, "a": 1, "b": 5}) == 0
    assert pr.Loss(1, 0)(true_ranking, [2, 1, 1]) == 2


@pytest.mark.parametrize(
    ("call", "message", "code"),
    [
        (lambda: pr.Loss(-1), "eta", "invalid_value"),
        (lambda: pr.Loss(1, float("nan")), "theta", "invalid_value"),
        (lambda: pr.Loss.top(0), "k must", "invalid_value"),
        (lambda: pr.Loss.named("nothing")([1], [1]), "no loss called nothing", "invalid_choice"),
        (lambda: pr.Loss.named("top"), "takes 'k'", "invalid_value"),
        (lambda: pr.Loss.named("overtaking", -1), "eta", "invalid_value"),
        (lambda: pr.Loss()([1, 1], [1, 2]), "ties", "invalid_value"),
        (lambda: pr.Loss()([1, 2], [0, 1]), r"chosen_ranks\[0\]", "invalid_value"),
        (lambda: pr.Loss()([1, 2], [1, 2, 3]), "3 ranks, for 2 items", "shape_mismatch"),
        (lambda: pr.Loss()([1, 2], ["a", "b"]), "a number for each item", "invalid_type"),
        (lambda: pr.Loss()([1, 2], [[1], [1, 2]]), "a number for each item", "invalid_type"),
        (lambda: pr.Loss()({"a": 1}, {"b": 1}), "no rank for 'a'", "missing_value"),
    ],
)
def test_loss_raises_input_error_when_argument_is_invalid(call, message, code):
    with pytest.raises(pr.InputError, match=message) as raised:
        call()
    assert raised.value.code == code


@pytest.mark.parametrize("loss", OVERTAKING_LOSSES, ids=repr)
def test_optimal_order_and_uniqueness_match_enumeration(loss):
    cases = itertools.product([1, 2, 4, 5], [0.4, 2, 50], [1, 2, 4, 40])
    for seed, (item_count, noise_scale, draw_count) in enumerate(cases):
        posterior = sample_posterior(item_count, noise_scale, draw_count, seed)
        risks = enumerate_risks(posterior, loss)
        min_risk = min(risks.values())
        optima = [ranks for ranks, risk in risks.items() if risk < min_risk + 1e-9]
        ranking = posterior.optimal_order(loss)
        assert tuple(ranking.ranks) in optima
        assert ranking.optimal
        assert ranking.value == ranking.bound == pytest.approx(risks[optima[0]])
        assert ranking.unique == (len(optima) == 1)
        assert bool(ranking.notes) == (len(optima) > 1)


def test_optimal_order_matches_enumeration_when_eta_is_0_and_one_item_is_always_last():
    for seed in range(60):
        draw_count = 2 + seed % 5
        utilities = sample_utility_draws(4, 9, draw_count, seed)
        posterior = pr.Posterior.from_draws(np.column_stack([utilities, np.full(draw_count, -99)]))
        loss = pr.Loss(0, seed % 3)
        min_risk, second_risk, *_ = sorted(enumerate_risks(posterior, loss).values())
        ranking = posterior.optimal_order(loss)
        assert ranking.value == pytest.approx(min_risk)
        assert ranking.unique == (min_risk < second_risk - 1e-9)


@pytest.mark.parametrize("loss", ALL_LOSSES, ids=repr)
def test_expected_loss_is_minimum_over_linear_extensions_when_ranks_are_tied(loss):
    for seed in range(8):
        posterior = sample_posterior(5, 2, 60, seed)
        tied_ranks = np.random.default_rng(seed).integers(1, 4, 5)
        extension_risks = [
            risk
            for ranks, risk in enumerate_risks(posterior, loss).items()
            if (np.diff(tied_ranks[np.argsort(ranks)]) >= 0).all()
        ]
        assert posterior.expected_loss(tied_ranks, loss) == pytest.approx(min(extension_risks))


def test_tie_breaking_reports_timeout(monkeypatch):
    monkeypatch.setattr("pyrank.decision.loss.DEFAULT_SEARCH_TIMEOUT", 0)
    posterior = sample_posterior(12, 100)
    loss = pr.Loss(2, 1)
    tied_ranks = [1] + [2] * 11
    with pytest.warns(RuntimeWarning, match="stopped early") as warnings:
        timed_out_risk = posterior.expected_loss(tied_ranks, loss)
    assert warnings[0].filename == __file__

    ranking = posterior.break_ties(tied_ranks, loss, time_limit=60)
    assert ranking.optimal
    assert ranking.ranks[0] == 1
    assert ranking.value <= timed_out_risk

    profile = pr.Profile.from_ranks([tied_ranks])
    comparison = pr.compare(profile, "borda", loss=loss, posterior=posterior, time_limit=0)
    assert "Time ran out" in comparison.rankings["borda"].notes[0]


@pytest.mark.parametrize(("item_count", "eta"), [(100, 0), (37, 0.5), (100, 0.5), (100, 2)])
def test_optimal_order_is_proved_and_locally_optimal_when_items_are_many(item_count, eta):
    posterior = sample_posterior(item_count, 1)
    loss = pr.Loss(eta, 1)
    ranking = posterior.optimal_order(loss)
    assert ranking.optimal
    for item_index, shift in itertools.product(range(item_count), [-2.5, -1.5, 1.5, 2.5]):
        shifted_ranks = ranking.ranks + 3.0
        shifted_ranks[item_index] += shift
        assert posterior.expected_loss(shifted_ranks, loss) >= ranking.value - 1e-9


@pytest.mark.parametrize("eta", [0.5, 2])
@pytest.mark.parametrize("timeout_seconds", [0, 0.002])
def test_optimal_order_brackets_optimum_when_search_times_out(eta, timeout_seconds):
    posterior = sample_posterior(12, 100, 200)
    loss = pr.Loss(eta, 1)
    timed_out = posterior.optimal_order(loss, timeout_seconds)
    optimum = posterior.optimal_order(loss)
    assert timed_out.bound <= optimum.value <= timed_out.value
    assert timed_out.value == posterior.expected_loss(timed_out, loss)
    assert timed_out.optimal == (timed_out.bound == timed_out.value)
    if timeout_seconds == 0:
        assert "stopped early" in timed_out.notes[0]


@pytest.mark.parametrize("loss", ALL_LOSSES, ids=repr)
def test_optimal_order_is_invariant_to_column_order_when_optima_tie(loss):
    values = np.array([[1, 2, 3, 4], [2, 1, 4, 3], [4, 3, 2, 1], [3, 4, 1, 2]] * 5)
    rankings = []
    for columns in itertools.permutations(range(4)):
        labels = ["abcd"[column] for column in columns]
        rankings.append(pr.Posterior.from_draws(values[:, columns], labels).optimal_order(loss))
    assert len({tuple(ranking.order) for ranking in rankings}) == 1
    assert all(ranking.unique is False for ranking in rankings)


def test_top_loss_selects_items_with_highest_top_probabilities():
    posterior = sample_posterior(6, 3)
    loss = pr.Loss.top(3)
    ranking = posterior.optimal_order(loss)
    assert ranking.value == pytest.approx(min(enumerate_risks(posterior, loss).values()))
    assert ranking.value == pytest.approx(3 - np.sort(posterior.top_probabilities(3))[3:].sum())


def test_all_or_nothing_raises_input_error_when_no_draw_recurs():
    with pytest.raises(pr.InputError, match="no order clearly recurs"):
        sample_posterior(30, 5).optimal_order(pr.Loss.all_or_nothing())


def test_all_or_nothing_delegates_to_find_mode_when_posterior_has_one():
    rank_draws = sample_posterior(30, 5).rank_draws
    posterior = pr.Posterior(None, rank_draws, find_mode=lambda _, timeout_seconds: timeout_seconds)
    assert posterior.optimal_order(pr.Loss.all_or_nothing(), time_limit=3) == 3


def test_all_or_nothing_returns_most_frequent_draw():
    draws = [[1, 2, 3]] * 30 + [[3, 2, 1]] * 90 + [[2, 1, 3]] * 40
    ranking = pr.Posterior("abc", [draws]).optimal_order(pr.Loss.all_or_nothing())
    assert ranking.order == ["c", "b", "a"]
    assert ranking.value == 70 / 160
    assert ranking.notes == ()


def simulate_noisy_posterior(item_count, draw_count=60):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(draw_count, item_count)) * rng.uniform(0.1, 0.4, item_count)
    return pr.Posterior.from_draws(rng.normal(size=item_count) + noise)


def test_optimal_order_is_near_optimal_with_true_bound_when_cycle_is_large(monkeypatch):
    posterior = simulate_noisy_posterior(450, draw_count=1000)
    monkeypatch.setattr("pyrank.decision.losses.overtaking._MAX_QUICKLY_PROVED_ITEMS", 2)
    local, exact = posterior.optimal_order(), posterior.optimal_order(time_limit=61)
    assert (local.optimal, exact.optimal) == (False, True)
    assert 0 < local.bound <= exact.value <= local.value < exact.value * (1 + 1e-5)


def test_optimal_order_improves_on_mean_ranks_when_items_exceed_matrix_limit():
    posterior = simulate_noisy_posterior(5001)
    ranking = posterior.optimal_order()
    assert (ranking.optimal, ranking.bound) == (False, 0)
    assert ranking.value < posterior.expected_loss(posterior.mean_ranks().argsort().argsort() + 1)
