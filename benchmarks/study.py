"""`Study.run` against peers, the speedup from a second worker, and each rule's time per profile.

    python benchmarks/study.py

Against the peers, a profile is 9 Mallows ballots at α = 0.51, ranked by Borda and Kemeny. pyrank
also computes the losses.
"""

import os
import runpy

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from harness import BASELINE_DIRECTORY, format_duration, print_header, print_row, run_peer
from peers.measurement import measure_wall_seconds

import pyrank as pr
from pyrank.study import Careless, ImpartialCulture, PlackettLuce, Thurstone

ALPHA = 0.51
JUDGE_COUNT = 9
REPLICATES_BY_ITEM_COUNT = {5: 4_000_000, 7: 3_000_000, 20: 800_000}
PARALLEL_REPLICATES = 8_000_000
PREF_VOTING_ITEM_COUNT = 5  # it enumerates every order
PREF_VOTING_SECONDS = 3
NUMPY_BASELINE_PATH = BASELINE_DIRECTORY / "numpy_study.py"
MULTINOMIAL_BASELINE_PATH = BASELINE_DIRECTORY / "numpy_multinomial.py"
REPLICATES_BY_CULTURE_SHAPE = {(3, 101): 3_000_000, (3, 1_000_001): 3_000_000, (10, 1_001): 30_000}

MODEL = pr.VoteModel(0.4, 0.01)
SHAPES = (5, 9), (20, 9), (100, 99)  # items × judges
MIN_RUN_SECONDS = 1
REPLICATE_GROWTH_FACTOR = 4


def measure_study(study, n_jobs=1):
    return measure_wall_seconds(lambda: study.run(n_jobs, progress=False))


def measure_throughput(item_count, replicates, beta=0.0, n_jobs=1):
    """Return the profiles per second."""
    model = pr.VoteModel(ALPHA, beta)
    study = pr.Study(item_count, JUDGE_COUNT, model, ["borda", "kemeny"], replicates=replicates)
    return replicates / measure_study(study, n_jobs)


def print_peer_throughput(name, peer_throughput, throughput):
    if peer_throughput is not None:
        speedup = throughput / peer_throughput
        print(f"  {name}: {peer_throughput:,.0f} a second, pyrank is {speedup:,.1f}×")


def compare_throughput(item_count, replicates):
    throughput = measure_throughput(item_count, replicates)
    print(f"{item_count} items: {throughput:,.0f} profiles a second")
    for beta in (0.01, 0.1):
        slowdown = throughput / measure_throughput(item_count, replicates, beta)
        print(f"  with β = {beta}: {slowdown:.2f}× the time")
    if NUMPY_BASELINE_PATH.exists():
        numpy_throughput = run_peer(
            "numpy_study", baseline_path=NUMPY_BASELINE_PATH, item_count=item_count
        )
        print_peer_throughput("NumPy baseline", numpy_throughput, throughput)
    else:
        print(f"  {NUMPY_BASELINE_PATH} is absent.")
    if item_count == PREF_VOTING_ITEM_COUNT:
        pref_voting_throughput = run_peer(
            "pref_voting_study",
            item_count=item_count,
            judge_count=JUDGE_COUNT,
            alpha=ALPHA,
            duration_seconds=PREF_VOTING_SECONDS,
        )
        print_peer_throughput("prefsampling with pref_voting", pref_voting_throughput, throughput)


def compare_impartial_culture(shape, replicates):
    """Time the Condorcet efficiencies of plurality and Borda."""
    study = pr.Study(*shape, ImpartialCulture(), ["plurality", "borda"], replicates=replicates)
    throughput = replicates / measure_study(study)
    item_count, judge_count = shape
    print(f"Impartial culture, {item_count} × {judge_count:,}: {throughput:,.0f} profiles a second")
    if item_count > 3:
        peer_throughput = run_peer("elsim_study", item_count=item_count, judge_count=judge_count)
        print_peer_throughput("elsim", peer_throughput, throughput)
    elif MULTINOMIAL_BASELINE_PATH.exists():
        measure_rate = runpy.run_path(MULTINOMIAL_BASELINE_PATH)["measure_profile_rate"]
        print_peer_throughput("NumPy baseline", measure_rate(judge_count), throughput)


def measure_seconds_per_profile(shape, generator, rule):
    """Return the marginal time of a profile, from the last two runs of growing length."""
    replicates = 1
    durations = []
    while len(durations) < 2 or durations[-1] < MIN_RUN_SECONDS:
        replicates *= REPLICATE_GROWTH_FACTOR
        study = pr.Study(*shape, generator, rule, replicates=replicates, assumed=MODEL)
        durations.append(measure_study(study))
    added_replicates = replicates - replicates // REPLICATE_GROWTH_FACTOR
    return (durations[-1] - durations[-2]) / added_replicates


def print_time_per_profile_table():
    cases = {rule: (MODEL, rule) for rule in [*pr.rules.RULES, "mel", "bayes"]}
    for generator in (PlackettLuce(0.5), Thurstone(0.5), Careless(MODEL, 0.2)):
        cases[f"borda, under {type(generator).__name__}"] = (generator, "borda")
    print_header("Time a profile", *(f"{items} × {judges}" for items, judges in SHAPES))
    for name, (generator, rule) in cases.items():
        durations = [measure_seconds_per_profile(shape, generator, rule) for shape in SHAPES]
        print_row(name, *map(format_duration, durations))


def main():
    measure_throughput(3, 1)  # resolves lazy imports
    for item_count, replicates in REPLICATES_BY_ITEM_COUNT.items():
        compare_throughput(item_count, replicates)
    for shape, replicates in REPLICATES_BY_CULTURE_SHAPE.items():
        compare_impartial_culture(shape, replicates)
    serial_throughput = measure_throughput(20, PARALLEL_REPLICATES, n_jobs=1)
    parallel_throughput = measure_throughput(20, PARALLEL_REPLICATES, n_jobs=2)
    print(f"Two workers, start-up included: {parallel_throughput / serial_throughput:.2f}× one")
    print_time_per_profile_table()


if __name__ == "__main__":
    main()
