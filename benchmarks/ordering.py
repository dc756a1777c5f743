"""Exact linear ordering against cutting planes on HiGHS, igraph and corankco's BioConsert.

    python benchmarks/ordering.py [--full]

Times are CPU seconds on one thread. A peer's timeout is 2 s an instance, or 20 s with --full. On
timeout the time that it had used is reported, so a ratio marked > is a lower bound.
"""

import argparse
import csv
import os
import statistics
import sys
import time
from typing import NamedTuple

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from harness import BASELINE_DIRECTORY, DATA_DIRECTORY, read_megabytes, run_peer
from peers.measurement import measure_solver, run_in_subprocess

import pyrank as pr

PYRANK_TIMEOUT_SECONDS = 20
PEER_TIMEOUT_SECONDS = 2
FULL_PEER_TIMEOUT_SECONDS = 20
LARGE_INSTANCE_TIMEOUT_SECONDS = 5
UNIFORM_JUDGE_COUNT = 11
MALLOWS_JUDGE_COUNT = 9


class Instance(NamedTuple):
    name: str
    pair_counts: np.ndarray
    known_optimum: int | None = None


def sample_uniform_ranks(item_count, seed):
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(item_count) for _ in range(UNIFORM_JUDGE_COUNT)])


def sample_mallows_ranks(item_count, dispersion, seed):
    """Sample by repeated insertion, around a random central order."""
    rng = np.random.default_rng(seed)
    central_order = rng.permutation(item_count)
    orders = [[] for _ in range(MALLOWS_JUDGE_COUNT)]
    for order in orders:
        for position, item in enumerate(central_order):
            weights = dispersion ** np.arange(position, -1, -1)
            order.insert(rng.choice(position + 1, p=weights / weights.sum()), item)
    return np.argsort(orders)


def count_pairs(ranks):
    return sum((ballot[:, None] < ballot).astype(np.int64) for ballot in ranks)


def load_reference_instances(directory):
    with (directory / "optima.csv").open() as file:
        for row in csv.DictReader(file):
            pair_counts = np.loadtxt(directory / f"{row['name']}.txt", skiprows=1, dtype=np.int64)
            yield Instance(row["name"], pair_counts, int(row["optimum"]))


def generate_mixed_instances(seed):
    for item_count in (15, 20, 30, 40, 50, 60):
        ranks = sample_uniform_ranks(item_count, [seed, item_count])
        yield Instance(f"uniform_{item_count}", count_pairs(ranks))
    for percent in (90, 97):
        for item_count in (50, 100, 200):
            ranks = sample_mallows_ranks(item_count, percent / 100, [seed, item_count, percent])
            yield Instance(f"mallows{percent}_{item_count}", count_pairs(ranks))


def generate_uniform_instances(seed, item_count, instance_count):
    for index in range(instance_count):
        ranks = sample_uniform_ranks(item_count, [seed, item_count, index])
        yield Instance(f"uniform_{item_count} ({index + 1})", count_pairs(ranks))


def solve_with_pyrank(pair_counts):
    optimum = pr.linear_ordering(pair_counts, PYRANK_TIMEOUT_SECONDS)
    return int(optimum.value) if optimum.optimal else None


def measure_exact_peers(instances, timeout_seconds):
    """Return, by peer name, its outcome on each instance."""
    highs_baseline_path = BASELINE_DIRECTORY / "highs_triangles.py"
    if not highs_baseline_path.exists():
        print(f"{highs_baseline_path} is absent.")
    outcomes = run_peer(
        "exact_ordering",
        matrices=[instance.pair_counts.tolist() for instance in instances],
        highs_baseline_path=highs_baseline_path,
        timeout_seconds=timeout_seconds,
    )
    return outcomes or {}


def print_instance_row(instance, outcome, peer_outcomes):
    """Print the times on `instance`, and exit if the solvers' optima disagree."""
    line = f"{instance.name:<26}{outcome['seconds']:>10.5f}"
    for peer_outcome in peer_outcomes:
        speedup = f"{peer_outcome['seconds'] / outcome['seconds']:.0f}×"
        if peer_outcome["value"] is None:
            speedup = f">{speedup}"
        line += f"{peer_outcome['seconds']:>10.4f}{speedup:>10}"
    if outcome["value"] is None:
        line += "  not proved by pyrank"
    print(line, flush=True)
    optima = {instance.known_optimum, outcome["value"], *(peer["value"] for peer in peer_outcomes)}
    if len(optima - {None}) > 1:
        sys.exit(f"The optima of {instance.name} disagree: {optima}")


def print_peer_summary(peer_name, peer_outcomes, outcomes):
    speedups = []
    proved_speedups = []
    for peer_outcome, outcome in zip(peer_outcomes, outcomes, strict=True):
        speedups.append(peer_outcome["seconds"] / outcome["seconds"])
        if peer_outcome["value"] is not None:
            proved_speedups.append(speedups[-1])
    line = f"{peer_name} proved {len(proved_speedups)}. pyrank is faster by a geometric mean of"
    if proved_speedups:
        line += f" {statistics.geometric_mean(proved_speedups):.0f}× on those, and"
    line += f" at least {statistics.geometric_mean(speedups):.0f}× on all."
    print(f"{line} The minimum ratio is {min(speedups):.1f}×.")


def compare_solvers(title, instances, peer_timeout_seconds=None):
    """Print a table of times on `instances`. Peers run only if they have a timeout."""
    instances = list(instances)
    outcomes_by_peer = {}
    if peer_timeout_seconds is not None:
        outcomes_by_peer = measure_exact_peers(instances, peer_timeout_seconds)
    print(f"\n{title:<26}{'pyrank':>10}" + "".join(f"{name:>20}" for name in outcomes_by_peer))
    outcomes = [measure_solver(solve_with_pyrank, instance.pair_counts) for instance in instances]
    for instance, outcome, *peer_outcomes in zip(
        instances, outcomes, *outcomes_by_peer.values(), strict=True
    ):
        print_instance_row(instance, outcome, peer_outcomes)
    proved_count = sum(outcome["value"] is not None for outcome in outcomes)
    print(f"pyrank proved {proved_count} of {len(outcomes)}.")
    for peer_name, peer_outcomes in outcomes_by_peer.items():
        print_peer_summary(peer_name, peer_outcomes, outcomes)


def describe_limited_search(ranks):
    pair_counts = count_pairs(ranks)
    start = time.perf_counter()
    best = pr.linear_ordering(pair_counts, LARGE_INSTANCE_TIMEOUT_SECONDS)
    seconds = time.perf_counter() - start
    megabytes = read_megabytes("VmHWM")
    return f"cost {best.value:,.0f}, bound {best.bound:,.0f}, {seconds:.2f} s, {megabytes:.0f} MB"


def compare_on_large_instance(name, ranks, with_peer=True):
    print(f"\n{name}, with a timeout of {LARGE_INSTANCE_TIMEOUT_SECONDS} s")
    print(f"pyrank:     {run_in_subprocess(lambda: describe_limited_search(ranks))}", flush=True)
    if not with_peer:
        print("BioConsert takes minutes here, and runs with --full.")
        return
    outcome = run_peer("corankco_bioconsert", orders=np.argsort(ranks).tolist())
    if outcome is not None:
        ordered_counts = count_pairs(ranks)[np.ix_(outcome["order"], outcome["order"])]
        cost = np.tril(ordered_counts, -1).sum()
        print(f"BioConsert: cost {cost:,}, {outcome['seconds']:.1f} s with compilation")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--full", action="store_true", help="20 s for peers, and more instances")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the generated instances")
    options = parser.parse_args()
    seed = options.seed
    timeout_seconds = FULL_PEER_TIMEOUT_SECONDS if options.full else PEER_TIMEOUT_SECONDS
    pr.linear_ordering([[0]])  # resolves lazy imports

    directory = DATA_DIRECTORY / "ordering"
    if directory.is_dir():
        compare_solvers("Reference instances", load_reference_instances(directory), timeout_seconds)
    else:
        print(f"{directory} is absent.")
    compare_solvers("Generated instances", generate_mixed_instances(seed), timeout_seconds)
    compare_solvers("11 random judges", generate_uniform_instances(seed, 80, 3), timeout_seconds)
    compare_solvers("More, without peers", generate_uniform_instances(seed + 1, 80, 10))
    if options.full:
        compare_solvers("More, without peers", generate_uniform_instances(seed + 1, 100, 10))
    compare_on_large_instance(
        "2,000 items from 11 random judges", sample_uniform_ranks(2000, seed), options.full
    )
    compare_on_large_instance(
        "2,000 items from 9 Mallows judges, φ = 0.99", sample_mallows_ranks(2000, 0.99, seed)
    )


if __name__ == "__main__":
    main()
