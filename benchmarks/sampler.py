"""Effective samples per second of the worst-mixing quantity, against BayesMallows and a baseline.

    python benchmarks/sampler.py

Everything runs on one thread, setup is included, and one estimator computes every bulk ESS.
"""

import io
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import BASELINE_DIRECTORY, DATA_DIRECTORY, PEERS_DIRECTORY

import pyrank as pr

EVENTS = [
    "preflib00006/00006-00000004.soc",
    "olympics2002/pairs_free.csv",
    "olympics2002/pairs_short.csv",
    "isu_modern/owg2018_pairs_free.csv",
    "isu_modern/owg2018_dance_free.csv",
    "olympics2002/ladies_free.csv",
]
MALLOWS_DRAW_COUNT = 20_000
FULL_MODEL_DRAW_COUNT = 10_000
BAYESMALLOWS_WARMUP_FRACTION = 0.25

BASELINE_SECONDS = 4
BASELINE_PARAMETER_COUNT = 3  # α, β and γ precede the ranks in its output
PILOT_SWEEP_COUNT = 3
MIN_SWEEP_COUNT = 10
MIN_SWEEP_COUNT_FOR_ESS = 1000


class BayesMallowsOptions(NamedTuple):
    """Tuned options, in the order that `bayesmallows.R` takes them."""

    step_count: int
    thinning: int
    rho_proposal: str
    alpha_proposal_sd: float
    alpha_jump: int


def read_command_output(*command, stdin_text=None):
    """Return the matrix that `command` prints."""
    output = subprocess.check_output(list(map(str, command)), input=stdin_text, text=True)
    return np.loadtxt(io.StringIO(output), ndmin=2)


def compute_min_ess(rank_draws, parameter_draws):
    params = {str(index): column[None] for index, column in enumerate(parameter_draws.T)}
    return pr.Posterior(None, rank_draws[None].astype(int), params).diagnostics().least_ess


def measure_pyrank_ess_rate(profile, draw_count, **fixed_parameters):
    start = time.process_time()
    posterior = pr.fit(profile, rng=0, draws=draw_count, n_jobs=1, **fixed_parameters)
    seconds = time.process_time() - start
    return posterior.diagnostics().least_ess / seconds


def print_rates(name, pyrank_rate, baseline_rate, remark=""):
    line = f"{name:38} {pyrank_rate:10,.0f}"
    if baseline_rate:
        line += f" {baseline_rate:12,.2f} {pyrank_rate / baseline_rate:10,.0f}×"
    print(line, remark, flush=True)


def is_bayesmallows_installed():
    if shutil.which("Rscript") is None:
        return False
    command = ["Rscript", "-e", "library(BayesMallows)"]
    return subprocess.run(command, capture_output=True).returncode == 0


def measure_bayesmallows_ess_rate(profile, options, directory):
    ranks_path = directory / "ranks.txt"
    np.savetxt(ranks_path, profile.ranks, "%d")
    output = read_command_output(
        "Rscript", PEERS_DIRECTORY / "bayesmallows.R", ranks_path, *options
    )
    # Its warm-up is discarded and is not charged to it.
    output = output[int(len(output) * BAYESMALLOWS_WARMUP_FRACTION) :]
    seconds, alpha_draws, rank_draws = np.hsplit(output, [1, 2])
    sampling_seconds = (1 - BAYESMALLOWS_WARMUP_FRACTION) * seconds[0, 0]
    return compute_min_ess(rank_draws, alpha_draws) / sampling_seconds


def compare_with_bayesmallows(directory):
    is_installed = is_bayesmallows_installed()
    print("β = 0, no bias: pyrank, BayesMallows" + ("" if is_installed else " (not installed)"))
    ladies = pr.read(DATA_DIRECTORY / "olympics2002/ladies_free.csv")
    tie_breaker = 0.5 * (np.array(ladies.items) == "Kettunen")
    cases = {
        "2002 ladies, 23 × 9": (
            pr.Profile.from_ranks(ladies.ranks + tie_breaker),
            BayesMallowsOptions(1_000_000, 20, "swap", 0.19, 3),
        ),
        "simulated, 100 × 20": (
            pr.VoteModel(0.7).sample(range(1, 101), 20, rng=1),
            BayesMallowsOptions(600_000, 100, "ls", 0.055, 3),
        ),
    }
    if is_installed:
        export = "write.table(BayesMallows::sushi_rankings, row.names = FALSE, col.names = FALSE)"
        sushi = pr.Profile.from_ranks(read_command_output("Rscript", "-e", export))
        cases["sushi, 10 × 5,000"] = (sushi, BayesMallowsOptions(8000, 1, "swap", 0.026, 1))
    for name, (profile, options) in cases.items():
        peer_rate = None
        if is_installed:
            peer_rate = measure_bayesmallows_ess_rate(profile, options, directory)
        print_rates(name, measure_pyrank_ess_rate(profile, MALLOWS_DRAW_COUNT, beta=0), peer_rate)


def run_metropolis_baseline(executable, profile, sweep_count):
    """Return the baseline's draws, and its seconds per sweep."""
    ranks = np.repeat(profile.ranks, profile.counts, axis=0)
    in_group = np.repeat(profile.own, profile.counts, axis=0)
    judge_count, item_count = ranks.shape
    uses_flat_prior = False
    seed = 1
    header = [item_count, judge_count, sweep_count, uses_flat_prior, in_group.any(), seed]
    stdin_text = " ".join(str(int(number)) for number in [*header, *ranks.flat, *in_group.flat])
    start = time.perf_counter()
    draws = read_command_output(executable, stdin_text=stdin_text)
    return draws, (time.perf_counter() - start) / sweep_count


def compare_with_metropolis_baseline(directory):
    print("\nThe full model: pyrank, plain Metropolis")
    executable = directory / "plain_metropolis"
    source_path = BASELINE_DIRECTORY / "plain_metropolis.cpp"
    compiler_flags = ["-std=c++20", "-O3", "-march=native"]
    subprocess.run(["c++", *compiler_flags, source_path, "-o", executable], check=True)
    max_ess_per_sweep = 0
    for event in EVENTS:
        profile = pr.read(DATA_DIRECTORY / event)
        _, sweep_seconds = run_metropolis_baseline(executable, profile, PILOT_SWEEP_COUNT)
        sweep_count = max(int(BASELINE_SECONDS / sweep_seconds), MIN_SWEEP_COUNT)
        draws, sweep_seconds = run_metropolis_baseline(executable, profile, sweep_count)
        remark = f"{len(profile.items)} items, {sweep_seconds:.2g} s a sweep"
        if sweep_count >= MIN_SWEEP_COUNT_FOR_ESS:
            parameter_draws, rank_draws = np.hsplit(draws, [BASELINE_PARAMETER_COUNT])
            ess_per_sweep = compute_min_ess(rank_draws, parameter_draws) / sweep_count
            max_ess_per_sweep = max(max_ess_per_sweep, ess_per_sweep)
        else:
            # A run too short to measure is credited with the best rate of the longer ones.
            ess_per_sweep = max_ess_per_sweep
            remark += ", credited"
        pyrank_rate = measure_pyrank_ess_rate(profile, FULL_MODEL_DRAW_COUNT)
        print_rates(event, pyrank_rate, ess_per_sweep / sweep_seconds, remark)


def main():
    if not DATA_DIRECTORY.is_dir():
        print(f"{DATA_DIRECTORY} is absent.")
        return
    with tempfile.TemporaryDirectory() as directory:
        compare_with_bayesmallows(Path(directory))
        compare_with_metropolis_baseline(Path(directory))


if __name__ == "__main__":
    main()
