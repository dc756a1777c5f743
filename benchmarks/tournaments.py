"""Tournaments and generalized variance against plain SciPy and Python.

python benchmarks/tournaments.py
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import collections
import itertools
import time
from typing import NamedTuple

import numpy as np
from harness import read_megabytes
from scipy import integrate, special

import pyrank as pr

REPETITION_COUNT = 3


class PopulationSummary(NamedTuple):
    """The log determinant of a scatter matrix, and the gamma shapes of its distribution."""

    log_determinant: float
    gamma_shapes: np.ndarray


def measure_min_seconds(job, repetition_count=REPETITION_COUNT):
    """Return the minimum CPU time of `job` over repetitions, and its result."""
    durations = []
    for _ in range(repetition_count):
        start = time.process_time()
        result = job()
        durations.append(time.process_time() - start)
    return min(durations), result


def summarize_population(sample):
    size, dimension = sample.shape
    log_determinant = np.linalg.slogdet(np.cov(sample.T) * (size - 1)).logabsdet
    return PopulationSummary(log_determinant, (size - np.arange(1, dimension + 1)) / 2)


def integrate_pair_probability(first, second):
    """Return Pr(|Σ₁| < |Σ₂|), by inverting the characteristic function of the log ratio."""
    first_shapes, second_shapes = first.gamma_shapes, second.gamma_shapes
    log_normalizer = special.gammaln(first_shapes).sum() + special.gammaln(second_shapes).sum()
    log_ratio = second.log_determinant - first.log_determinant

    def compute_integrand(t):
        log_gamma = special.loggamma(first_shapes + 1j * t).sum()
        log_gamma += special.loggamma(second_shapes - 1j * t).sum()
        return np.exp(log_gamma - log_normalizer + 1j * t * log_ratio).imag / t

    integral, _ = integrate.quad(compute_integrand, 0, np.inf)
    return 0.5 + integral / np.pi


def compare_generalized_variance(population_count=200, dimension=4, timed_pair_count=1000):
    rng = np.random.default_rng(0)
    sizes = rng.integers(10, 100, population_count)
    samples = [rng.normal(size=(size, dimension)) * rng.uniform(0.9, 1.1) for size in sizes]
    pyrank_seconds, result = measure_min_seconds(lambda: pr.generalized_variance(samples))

    summaries = [summarize_population(sample) for sample in samples]
    pairs = list(itertools.combinations(range(population_count), 2))
    timed_pairs = rng.permutation(pairs)[:timed_pair_count]
    baseline_seconds, expected = measure_min_seconds(
        lambda: [integrate_pair_probability(summaries[i], summaries[j]) for i, j in timed_pairs],
        repetition_count=1,
    )
    baseline_seconds *= len(pairs) / timed_pair_count
    max_difference = abs(result.probabilities[*timed_pairs.T] - expected).max()
    print(
        f"All pairs of {population_count} populations: {pyrank_seconds:.3f} s; "
        f"quad {baseline_seconds:.1f} s, from {timed_pair_count:,} of the pairs: "
        f"{baseline_seconds / pyrank_seconds:,.0f}×. They differ by at most {max_difference:.0e}."
    )


def create_random_tournament(item_count):
    rng = np.random.default_rng(item_count)
    margins = np.triu(rng.choice([-0.25, 0.25], (item_count, item_count)), 1)
    return pr.Tournament(0.5 + margins - margins.T)


def iterate_paths_recursively(successors):
    """Yield the Hamiltonian paths by depth-first search over adjacency lists."""
    path = []
    is_visited = [False] * len(successors)

    def extend_path(candidates):
        if len(path) == len(successors):
            yield tuple(path)
        for item in candidates:
            if not is_visited[item]:
                is_visited[item] = True
                path.append(item)
                yield from extend_path(successors[item])
                is_visited[path.pop()] = False

    return extend_path(range(len(successors)))


def compare_path_enumeration(item_count=13):
    tournament = create_random_tournament(item_count)
    successors = [np.flatnonzero(row).tolist() for row in tournament.arcs]
    assert set(tournament.hamiltonian_paths()) == set(iterate_paths_recursively(successors))

    def compare_consumer(name, consume, iterate_paths):
        pyrank_seconds, _ = measure_min_seconds(lambda: consume(iterate_paths()))
        baseline_seconds, _ = measure_min_seconds(
            lambda: consume(iterate_paths_recursively(successors)), repetition_count=1
        )
        print(
            f"Listing the {tournament.count_hamiltonian_paths():,} paths of {item_count} items, "
            f"{name}: {pyrank_seconds:.4f} s; recursive Python {baseline_seconds:.2f} s: "
            f"{baseline_seconds / pyrank_seconds:.0f}×."
        )

    discard_all = collections.deque(maxlen=0).extend
    compare_consumer("as arrays", discard_all, tournament.hamiltonian_path_arrays)
    compare_consumer("as tuples", discard_all, tournament.hamiltonian_paths)
    compare_consumer("as tuples kept in a list", list, tournament.hamiltonian_paths)


def measure_path_counting(item_count=22):
    tournament = create_random_tournament(item_count)
    seconds, path_count = measure_min_seconds(
        tournament.count_hamiltonian_paths, repetition_count=1
    )
    print(
        f"Counting the {path_count:,} paths of {item_count} items: {seconds:.1f} s, "
        f"{read_megabytes('VmHWM'):.0f} MB in all."
    )


if __name__ == "__main__":
    measure_path_counting()
    compare_generalized_variance()
    compare_path_enumeration()
