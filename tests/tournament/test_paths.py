"""Hamiltonian paths: finding, enumerating and counting them, and their relation to optima."""

import itertools

import numpy as np
import pytest
from support.tournaments import sample_tournament

import pyrank as pr


def sort_rows(rows):
    return sorted(map(tuple, rows))


@pytest.mark.parametrize("slope", [0, 0.4])
@pytest.mark.parametrize("even_fraction", [0, 0.15, 0.5])
@pytest.mark.parametrize("item_count", range(1, 9))
def test_paths_and_optima_match_enumeration(item_count, even_fraction, slope):
    orders = np.array(list(itertools.permutations(range(item_count))))
    ahead, behind = np.triu_indices(item_count, 1)
    for seed in range(3):
        tournament = sample_tournament(item_count, seed, even_fraction, slope)
        arcs = tournament.probabilities > 0.5
        is_path = arcs[orders[:, :-1], orders[:, 1:]].all(axis=1)
        paths = sort_rows(orders[is_path].tolist())
        assert sorted(tournament.hamiltonian_paths()) == paths
        assert sort_rows(itertools.chain(*tournament.hamiltonian_path_arrays())) == paths
        assert tournament.count_hamiltonian_paths() == len(paths)
        assert tournament.hamiltonian_path() in (paths or [None])

        margins = np.where(arcs, 2 * tournament.probabilities - 1, 0)
        for weighted, weights in [(True, margins), (False, arcs)]:
            costs = weights[orders[:, behind], orders[:, ahead]].sum(axis=1)
            ranking = tournament.optimal_order(weighted)
            assert ranking.value == pytest.approx(costs.min())
            assert tournament.violations(ranking.order, weighted) == pytest.approx(costs.min())
            if not weighted and even_fraction == 0:  # Kim and Kim's Theorem 1
                assert is_path[costs == costs.min()].all()


@pytest.mark.parametrize("item_count", [5, 12])
def test_path_count_matches_formula_when_only_last_item_beats_first(item_count):
    matrix = np.triu(np.ones((item_count, item_count)), 1)
    matrix[0, -1] = 0
    matrix[-1, 0] = 1
    tournament = pr.Tournament(matrix)
    expected = 2 ** (item_count - 2) + 1
    assert tournament.count_hamiltonian_paths() == expected
    assert len(set(tournament.hamiltonian_paths())) == expected


@pytest.mark.parametrize("item_count", [40, 60, 100])
def test_path_count_does_not_overflow(item_count):
    # Each item beats all later ones except the next, so the counts are a tribonacci sequence.
    matrix = np.triu(np.ones((item_count, item_count)), 2) + np.eye(item_count, k=-1)
    expected_counts = [1, 1, 1, 3]
    while len(expected_counts) <= item_count:
        expected_counts.append(sum(expected_counts[-3:]))
    assert pr.Tournament(matrix).count_hamiltonian_paths() == expected_counts[item_count]


@pytest.mark.parametrize(
    ("item_count", "even_fraction", "slope"),
    [(11, 0, 0), (12, 0.3, 0), (16, 0.1, 0.2), (24, 0, 0.7)],
)
def test_path_count_matches_enumerated_paths_when_items_are_many(item_count, even_fraction, slope):
    tournament = sample_tournament(item_count, 0, even_fraction, slope)
    paths = np.array(list(tournament.hamiltonian_paths()))
    assert tournament.arcs[paths[:, :-1], paths[:, 1:]].all()
    assert len(np.unique(paths, axis=0)) == len(paths) == tournament.count_hamiltonian_paths()


def test_path_count_is_product_over_components():
    cycle = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
    arcs_between_cycles = np.kron(np.triu(np.ones((50, 50)), 1), np.ones((3, 3)))
    tournament = pr.Tournament(arcs_between_cycles + np.kron(np.eye(50), cycle))
    assert tournament.count_hamiltonian_paths() == 3**50
    assert list(map(sorted, tournament.components()[:2])) == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("item_count", [40, 200, 300, 1100])
def test_hamiltonian_paths_is_lazy(item_count):
    tournament = sample_tournament(item_count, seed=0)
    enumerated_paths = list(itertools.islice(tournament.hamiltonian_paths(), 99))
    assert len(set(enumerated_paths)) == 99
    paths = np.array([tournament.hamiltonian_path(), *enumerated_paths])
    assert (np.sort(paths) == np.arange(item_count)).all()
    assert tournament.arcs[paths[:, :-1], paths[:, 1:]].all()
