"""Times every feature through Python, the command and a study, on newly simulated inputs.

    python benchmarks [SECTION ...]

It prints Markdown tables, and requires Linux to measure peak memory. Real data and baselines are
read from `../shared`, and uv runs the scripts in `benchmarks/peers`. What is absent is skipped.
"""

import os
import subprocess
import sys
from pathlib import Path

SECTIONS = (
    "features",
    "reading",
    "fits",
    "commands",
    "scaling",
    "native",
    "study",
    "sampler",
    "ordering",
    "tournaments",
    "comparisons",
    "leaderboard",
    "accuracy",
    "calibration",
    "utility_accuracy",
    "utility_speed",
    "design",
    "web",
)


def main():
    sections = sys.argv[1:] or SECTIONS
    if not set(sections) <= set(SECTIONS):
        sys.exit(f"{__doc__}\nThe sections are {', '.join(SECTIONS)}.")
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for section in sections:
        print(f"\n## {section}", flush=True)
        script_path = Path(__file__).with_name(f"{section}.py")
        subprocess.run([sys.executable, script_path], env=environment, check=True)


if __name__ == "__main__":
    main()
