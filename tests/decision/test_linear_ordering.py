"""`linear_ordering` and `optimal_orders`, against three independent exact solvers."""

import csv
import itertools
import math
import signal
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, sparse

import pyrank as pr
from pyrank.limits import MAX_FIT_ITEMS
from pyrank.ordering import optimal_orders

CYCLE = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])


def compute_cost(counts, order):
    return np.tril(counts[np.ix_(order, order)], -1).sum()


def solve_by_enumeration(counts):
    """Return the minimum cost and the set of optimal orders."""
    orders = np.array(list(itertools.permutations(range(len(counts)))))
    behind, ahead = np.tril_indices(len(counts), -1)
    costs = counts[orders[:, behind], orders[:, ahead]].sum(axis=1)
    return costs.min(), set(map(tuple, orders[costs == costs.min()].tolist()))


def solve_by_dynamic_programming(counts):
    """Return the minimum cost and the number of optimal orders, from a recursion on subsets."""
    item_count = len(counts)
    subset_count = 2**item_count
    item_bits = 1 << np.arange(item_count)
    is_member = (np.arange(subset_count)[:, None] & item_bits) > 0
    last_item_costs = is_member @ (counts - np.diag(np.diag(counts))).T
    subset_sizes = is_member.sum(axis=1)
    min_costs = np.zeros(subset_count)
    optimum_counts = np.ones(subset_count)
    for size in range(1, item_count + 1):
        subsets = np.flatnonzero(subset_sizes == size)
        prefixes = subsets[:, None] ^ item_bits
        costs = np.where(is_member[subsets], min_costs[prefixes] + last_item_costs[subsets], np.inf)
        min_costs[subsets] = costs.min(axis=1)
        is_optimal = costs == min_costs[subsets, None]
        optimum_counts[subsets] = optimum_counts[prefixes].sum(axis=1, where=is_optimal)
    return min_costs[-1], optimum_counts[-1]


def solve_by_integer_programming(counts):
    """Return the minimum cost from SciPy's MILP solver, with every triangle inequality."""
    item_count = len(counts)
    ahead, behind = np.triu_indices(item_count, 1)
    variable_indices = np.zeros((item_count, item_count), int)
    variable_indices[ahead, behind] = range(len(ahead))
    first, second, third = np.array(list(itertools.combinations(range(item_count), 3))).T
    identity = sparse.eye_array(len(ahead), format="csr")
    triangles = (
        identity[variable_indices[first, second]]
        + identity[variable_indices[second, third]]
        - identity[variable_indices[first, third]]
    )
    solution = optimize.milp(
        counts[behind, ahead] - counts[ahead, behind],
        constraints=(triangles, 0, 1),
        integrality=1,
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    return counts[ahead, behind].sum() + solution.fun


def sample_pair_counts(item_count, judge_count, seed=0):
    """Return the pair counts of uniformly random ballots."""
    keys = np.random.default_rng(seed).random((judge_count, item_count))
    return (keys[:, :, None] < keys[:, None, :]).sum(axis=0)


@st.composite
def generate_matrices(draw, batch_shape=()):
    item_count = draw(st.integers(1, 7))
    shape = (*batch_shape, item_count, item_count)
    return draw(arrays(int, shape, elements=st.integers(-1, 2), fill=st.nothing()))


SIZE = 14
SHAPE = (SIZE, SIZE)
MATRIX_SAMPLERS = {
    "odd panel": lambda rng: sample_pair_counts(SIZE, 5, rng),
    "even panel": lambda rng: sample_pair_counts(SIZE, 6, rng),
    "tournament": lambda rng: np.triu(rng.choice([-1, 1], SHAPE), 1),
    "signed": lambda rng: rng.integers(-50, 50, SHAPE),
    "sparse": lambda rng: rng.integers(1, 4, SHAPE) * (rng.random(SHAPE) < 0.5),
    "many scales": lambda rng: np.floor(10 ** rng.uniform(0, 11, SHAPE)),
    "two scales": lambda rng: sample_pair_counts(SIZE, 4, rng) * 10**11 + rng.integers(0, 3, SHAPE),
}


@given(generate_matrices(), st.sampled_from([1, 0.1, 1 / 3, math.pi * 1e-300, 1e300, 1e-320]))
def test_optima_match_enumeration_at_any_scale(counts, scale):
    min_cost, expected_orders = solve_by_enumeration(counts)
    ranking = pr.linear_ordering(counts * scale)
    assert tuple(ranking.order) in expected_orders
    assert ranking.value == ranking.bound == pytest.approx(min_cost * scale, abs=1e-12 * scale)
    assert ranking.optimal
    assert ranking.unique == (len(expected_orders) == 1) == (not ranking.notes)
    optima = list(optimal_orders(counts * scale))
    assert sorted(tuple(optimum.order) for optimum in optima) == sorted(expected_orders)
    assert {optimum.unique for optimum in optima} == {ranking.unique}


@pytest.mark.parametrize("sample_matrix", MATRIX_SAMPLERS.values(), ids=MATRIX_SAMPLERS)
def test_optima_match_dynamic_programming(sample_matrix):
    max_orders = 300
    for seed in range(12):
        counts = sample_matrix(np.random.default_rng(seed))
        min_cost, optimum_count = solve_by_dynamic_programming(counts)
        ranking = pr.linear_ordering(counts)
        assert ranking.value == min_cost
        assert ranking.optimal is True
        assert ranking.unique == (optimum_count == 1)
        optima = itertools.islice(optimal_orders(counts), max_orders)
        orders = [tuple(optimum.order) for optimum in optima]
        assert len(orders) == len(set(orders)) == min(optimum_count, max_orders)
        assert {compute_cost(counts, order) for order in orders} == {min_cost}


@pytest.mark.parametrize("seed", range(3))
def test_linear_ordering_matches_integer_programming_when_weights_are_real(seed):
    counts = np.random.default_rng(seed).normal(size=(20, 20))
    ranking = pr.linear_ordering(counts)
    assert ranking.value == pytest.approx(solve_by_integer_programming(counts), abs=1e-6)
    assert ranking.value == pytest.approx(compute_cost(counts, ranking.order))
    assert ranking.unique


def test_linear_ordering_matches_reference_optima(real_data_directory):
    directory = real_data_directory / "ordering"
    with (directory / "optima.csv").open() as file:
        min_costs = {row["name"]: int(row["optimum"]) for row in csv.DictReader(file)}
    assert len(min_costs) == 30
    for name, min_cost in min_costs.items():
        counts = np.loadtxt(directory / f"{name}.txt", skiprows=1)
        ranking = pr.linear_ordering(counts)
        assert compute_cost(counts, ranking.order) == min_cost, name
        assert ranking.value == ranking.bound == min_cost, name
        assert ranking.optimal
        assert ranking.unique is not None


def test_linear_ordering_proves_optimum_of_80_randomly_ranked_items():
    counts = sample_pair_counts(80, 11)
    ranking = pr.linear_ordering(counts)
    reversed_ranking = pr.linear_ordering(counts.T)
    assert ranking.optimal
    assert ranking.value == reversed_ranking.value == compute_cost(counts, ranking.order)


@pytest.mark.parametrize("large_weight", [1e9, 1e30, 1e200])
def test_linear_ordering_treats_large_weights_as_constraints(large_weight):
    rng = np.random.default_rng(1)
    counts = rng.random((13, 13))
    is_constrained = np.triu(rng.random((13, 13)) < 0.15, 1)
    min_cost, _ = solve_by_dynamic_programming(counts + 1000 * is_constrained)
    ranking = pr.linear_ordering(counts + large_weight * is_constrained)
    assert ranking.value == pytest.approx(min_cost, abs=1e-9)


def test_linear_ordering_distinguishes_small_margins_from_rounding_error():
    assert pr.linear_ordering([[0, 0.1 + 0.2], [0.3, 0]]).unique is False
    assert pr.linear_ordering([[0, 10**14], [10**14 + 1, 0]]).order == [1, 0]
    ranking = pr.linear_ordering(CYCLE * [[math.pi], [math.pi - 1e-9], [math.pi]])
    assert ranking.order == [2, 0, 1]
    assert ranking.unique is True


@given(generate_matrices(batch_shape=(2,)), st.sampled_from([1, 1e-40, math.pi * 1e9]))
def test_tie_break_minimizes_second_cost_among_optima(matrices, scale):
    counts, tie_break = matrices
    min_cost, optima = solve_by_enumeration(counts)
    ranking = pr.linear_ordering(counts, tie_break=tie_break * scale)
    assert ranking.value == min_cost
    assert ranking.unique == (len(optima) == 1)
    min_second_cost = min(compute_cost(tie_break, order) for order in optima)
    assert compute_cost(tie_break, ranking.order) == min_second_cost


def test_tie_break_succeeds_when_optima_are_too_many_to_enumerate():
    counts = sample_pair_counts(16, 2)
    tie_break = np.random.default_rng(0).integers(0, 100, (16, 16))
    lexicographic_counts = counts * 10**5 + tie_break
    min_cost, _ = solve_by_dynamic_programming(lexicographic_counts)
    ranking = pr.linear_ordering(counts, tie_break=tie_break)
    assert compute_cost(lexicographic_counts, ranking.order) == min_cost

    ranking = pr.linear_ordering(np.zeros((60, 60)), tie_break=np.tril(np.ones((60, 60))))
    assert ranking.order == list(reversed(range(60)))


def test_optimal_orders_is_lazy():
    optima = itertools.islice(optimal_orders(np.zeros((100, 100))), 50)
    assert len({tuple(optimum.order) for optimum in optima}) == 50


def test_linear_ordering_is_invariant_to_labeled_row_order():
    counts = sample_pair_counts(25, 4) / 7
    labels = np.array([f"item {index}" for index in range(25)])
    permutation = np.random.default_rng(0).permutation(25)
    ranking = pr.linear_ordering(counts, items=labels)
    permuted = pr.linear_ordering(
        counts[np.ix_(permutation, permutation)], items=labels[permutation]
    )
    assert ranking.unique is False
    assert ranking.order == permuted.order
    assert ranking.value == permuted.value
    assert np.array_equal(ranking.ranks[permutation], permuted.ranks)


def test_linear_ordering_ignores_diagonal_without_mutating_input():
    counts = np.array([[np.nan, 1], [3, np.inf]])
    assert pr.linear_ordering(counts).value == 1
    assert np.isnan(counts[0, 0])


@pytest.mark.parametrize("noise_scale", [0, 0.5])
def test_linear_ordering_returns_valid_bound_when_search_times_out(noise_scale):
    counts = sample_pair_counts(70, 11) + noise_scale * np.random.default_rng(0).random((70, 70))
    min_cost = pr.linear_ordering(counts).value
    for timeout_seconds in [0, 1e-3, 2e-3, 4e-3, 8e-3]:
        ranking = pr.linear_ordering(counts, timeout_seconds)
        assert ranking.bound <= min_cost <= ranking.value
        assert ranking.value == pytest.approx(compute_cost(counts, ranking.order))
        assert ranking.optimal == (ranking.bound == ranking.value)


def test_linear_ordering_stops_at_time_limit_when_problem_is_intractable():
    ranking = pr.linear_ordering(sample_pair_counts(300, 5), 0.2)
    assert ranking.optimal is False
    assert ranking.unique is None
    assert ranking.bound < ranking.value
    assert "time limit" in ranking.notes[0]


@pytest.mark.parametrize(
    "run_search", [pr.linear_ordering, lambda counts: next(optimal_orders(counts))]
)
def test_search_raises_keyboard_interrupt_on_sigint(run_search):
    counts = sample_pair_counts(300, 5)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run_search(counts)


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ([[0, 1, 2], [1, 0, 2]], {}, r"square.*\(2, 3\)"),
        (np.zeros((0, 0)), {}, "square"),
        (np.broadcast_to(0, (MAX_FIT_ITEMS + 1,) * 2), {}, "5,000 items"),
        ([[0, 1], [1]], {}, "real numbers"),
        ([["0", "1"], ["1", "0"]], {}, "real numbers"),
        ([[0, 1j], [1, 0]], {}, "real numbers"),
        ([[0, 1], [np.nan, 0]], {"items": "ba"}, r"counts\[1, 0\] must be a finite"),
        (CYCLE * 1e308, {}, "too large"),
        (CYCLE, {"items": "ab"}, "names 2"),
        (CYCLE, {"time_limit": -1}, "time_limit"),
        (CYCLE, {"time_limit": math.nan}, "time_limit"),
        (CYCLE, {"tie_break": np.eye(2)}, "tie_break has 2"),
    ],
)
def test_linear_ordering_raises_input_error_when_argument_is_invalid(counts, options, message):
    with pytest.raises(pr.InputError, match=message):
        pr.linear_ordering(counts, **options)
