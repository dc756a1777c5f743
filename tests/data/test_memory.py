"""The memory for sparse ballots is proportional to their entries."""

import subprocess
import sys

import numpy as np
import pytest

JUDGE_COUNT = ITEM_COUNT = 10_000
REVIEWS_PER_JUDGE = 4
MAX_PROCESS_BYTES = 200_000_000

# VmHWM is used because `ru_maxrss` inherits the peak of the parent process.
SCRIPT = """
import csv, re, sys
from pathlib import Path
import numpy as np
import pyrank as pr

path, reader = Path(sys.argv[1]), sys.argv[2]
if reader == "read":
    profile = pr.read(path)
else:
    header, *rows = csv.reader(path.read_text().splitlines())
    profile = pr.Profile.from_frame(dict(zip(header, zip(*rows))))
assert repr(profile) == "<Profile: 10,000 judges × 10,000 items, scores, 0% filled>"
assert profile.n_reviews.tolist() == [4] * 10_000
assert np.isclose(profile.mean_scores.mean(), profile.observations.values.mean())
assert profile.notes == () and len(profile.linked_groups) == 1
assert len(profile.without_order) < 100
assert len(profile.select(np.arange(1_000)).notes) == 2
draws = np.arange(1, 10_001).reshape(1, 1, -1)
pr.Posterior(profile.items, draws, profile=profile).save(path.with_suffix(".npz"))
assert pr.load(path.with_suffix(".npz")).profile.n_reviews.sum() == 40_000
try:
    profile.ranks
except pr.InputError as error:
    assert error.code == "limit_exceeded"
print(1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("reader", ["read", "from_frame"])
def test_reading_40000_sparse_scores_takes_under_200_mb(reader, tmp_path):
    rng = np.random.default_rng(0)
    block_size = ITEM_COUNT // REVIEWS_PER_JUDGE
    rows = ["judge,item,score"]
    for block in range(REVIEWS_PER_JUDGE):
        # Each judge scores one item of each block, so no judge repeats an item.
        items = block * block_size + rng.permutation(JUDGE_COUNT) % block_size
        scores = rng.integers(1, 11, JUDGE_COUNT)
        rows += [f"j{judge},i{items[judge]},{scores[judge]}" for judge in range(JUDGE_COUNT)]
    path = tmp_path / "scores.csv"
    path.write_text("\n".join(rows))
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT, path, reader], capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    print(f"peak memory: {int(process.stdout):,} bytes")
    assert int(process.stdout) < MAX_PROCESS_BYTES
