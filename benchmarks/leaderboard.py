"""A leaderboard with style covariates, from a data frame to clustered intervals, beside arena-rank.

    python benchmarks/leaderboard.py [--battles N] [--no-peer]

Times are wall seconds on all cores. The memory is the peak that pyrank adds to the data frame.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from comparisons import compute_discordant_fraction
from harness import measure_job, run_peer
from scipy.special import expit

import pyrank as pr

MODEL_COUNT = 200
BATTLES_PER_PROMPT = 10
FIRST_SIDE_ADVANTAGE = 0.1
EFFECTS = {"length": 0.3, "headers": 0.1, "lists": 0.1, "bold": 0.05}


def simulate_battles(battle_count, rng):
    """Return the utilities by model, and a battle log in which each model has its own style."""
    names = np.array([f"model {index}" for index in range(MODEL_COUNT)], object)
    utilities = rng.normal(0, 0.7, MODEL_COUNT)
    first = rng.integers(MODEL_COUNT, size=battle_count)
    second = (first + rng.integers(1, MODEL_COUNT, size=battle_count)) % MODEL_COUNT
    columns = {
        "question_id": np.arange(battle_count) // BATTLES_PER_PROMPT,
        "model_a": names[first],
        "model_b": names[second],
    }
    log_odds = utilities[first] - utilities[second] + FIRST_SIDE_ADVANTAGE
    for name, effect in EFFECTS.items():
        styles = rng.normal(size=MODEL_COUNT)
        columns[name] = styles[first] - styles[second] + rng.normal(size=battle_count)
        log_odds += effect * columns[name]
    is_first_win = rng.random(battle_count) < expit(log_odds)
    columns["winner"] = np.array(["model_b", "model_a"], object)[is_first_win.astype(int)]
    return pd.Series(utilities, names), pd.DataFrame(columns)


def compute_ratings(frame):
    comparisons = pr.Comparisons.from_frame(frame, covariates=list(EFFECTS))
    return pr.rank(comparisons, rng=0).compute_ratings()


def format_error(utilities, ratings):
    estimates = pd.Series(ratings)[utilities.index].to_numpy()
    return f"{compute_discordant_fraction(utilities.to_numpy(), estimates):.2%} of pairs misordered"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--battles", type=int, default=1_000_000)
    parser.add_argument("--no-peer", action="store_true", help="do not run arena-rank")
    options = parser.parse_args()
    utilities, frame = simulate_battles(options.battles, np.random.default_rng(0))
    compute_ratings(frame.head(50_000))  # Imports are not timed.
    measurement = measure_job(compute_ratings, lambda: (frame,), lambda table: table.columns)
    ratings = dict(zip(measurement.result["item"], measurement.result["rating"], strict=True))
    print(f"pyrank: {measurement}; {format_error(utilities, ratings)}")
    if options.no_peer:
        return
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "battles.parquet"
        frame.to_parquet(path)
        peer = run_peer("arena_rank_style", path=path, covariates=list(EFFECTS))
    if peer is not None:
        ratio = peer["seconds"] / measurement.seconds
        error = format_error(utilities, peer["ratings"])
        print(f"arena-rank: {peer['seconds']:.1f} s, or {ratio:.1f}× as long; {error}")


if __name__ == "__main__":
    main()
