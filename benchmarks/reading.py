"""Reading 5 million values into validated observations, beside `pandas.read_csv` on the same file.

Times are CPU seconds on all threads, after imports. Memory is the peak that the call adds.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import read_megabytes
from peers.measurement import run_in_subprocess

import pyrank as pr

JUDGE_COUNT, ITEM_COUNT = 50_000, 100


def write_files(directory):
    rng = np.random.default_rng(0)
    ranks = rng.random((JUDGE_COUNT, ITEM_COUNT)).argsort(axis=1) + 1
    judges = pd.Index([f"judge {index}" for index in range(JUDGE_COUNT)], name="judge")
    items = pd.Index([f"item {index}" for index in range(ITEM_COUNT)], name="item")
    wide = pd.DataFrame(ranks, judges, items)
    wide.to_csv(directory / "wide.csv")
    long = wide.stack().rename("rank").reset_index()
    long.to_csv(directory / "long.csv", index=False)
    long["rank"] = rng.normal(size=len(long)).round(6)
    long.rename(columns={"rank": "score"}).to_csv(directory / "scores.csv", index=False)
    lines = [f"1: {','.join(map(str, order))}" for order in ranks.tolist()]
    (directory / "orders.soc").write_text(
        "\n".join([f"# NUMBER ALTERNATIVES: {ITEM_COUNT}", *lines])
    )
    (directory / "small.csv").write_text("judge,item,rank\np,A,1\np,B,2")


def measure_read(read, path):
    read(path.with_name("small.csv"))
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    initial_megabytes, start = read_megabytes("VmRSS"), time.process_time()
    read(path)
    return time.process_time() - start, read_megabytes("VmHWM") - initial_megabytes


def read_ballots(path):
    return pr.read(path, values="ranks" if path.stem == "wide" else None)


def main():
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        run_in_subprocess(partial(write_files, directory), None)
        print("| File | pyrank | pandas |\n|---|---:|---:|")
        for file_name in ("long.csv", "scores.csv", "wide.csv", "orders.soc"):
            cells = [file_name]
            for read in (read_ballots, pd.read_csv)[: 1 if file_name == "orders.soc" else 2]:
                job = partial(measure_read, read, directory / file_name)
                seconds, megabytes = min(run_in_subprocess(job, None) for _ in range(2))
                cells.append(f"{seconds:.2f} s, {megabytes:,.0f} MB")
            print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
