"""A portable build, which selects its vector code at run time, against one with `-march=native`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import REPOSITORY_DIRECTORY, format_duration, print_header, print_row

ROUND_COUNT = 3


def install_build(target_directory, build_name, compiler_flags):
    build_directory = REPOSITORY_DIRECTORY / "build" / build_name
    command = ["uv", "pip", "install", "--quiet", "--python", sys.executable, "--reinstall"]
    command += ["--no-deps", "--no-build-isolation", "-C", f"build-dir={build_directory}"]
    command += ["--target", target_directory, REPOSITORY_DIRECTORY]
    subprocess.run(command, check=True, env=os.environ | {"CXXFLAGS": compiler_flags})


def measure_jobs(target_directory):
    """Return each job's CPU seconds under the build that is installed in `target_directory`."""
    search_path = os.pathsep.join([str(target_directory), *sys.path])
    # -S disables `site`, through which an editable install would shadow the build.
    command = [sys.executable, "-S", Path(__file__).with_name("native_jobs.py")]
    return json.loads(
        subprocess.check_output(command, env=os.environ | {"PYTHONPATH": search_path})
    )


def main():
    portable_rounds = []
    native_rounds = []
    with (
        tempfile.TemporaryDirectory() as portable_directory,
        tempfile.TemporaryDirectory() as native_directory,
    ):
        install_build(portable_directory, "portable", "")
        install_build(native_directory, "native", "-march=native")
        for _ in range(ROUND_COUNT):
            portable_rounds.append(measure_jobs(portable_directory))
            native_rounds.append(measure_jobs(native_directory))
    print_header("Job", "native", "portable, over native")
    for name in native_rounds[0]:
        portable_seconds = min(durations[name] for durations in portable_rounds)
        native_seconds = min(durations[name] for durations in native_rounds)
        print_row(name, format_duration(native_seconds), f"{portable_seconds / native_seconds:.2f}")


if __name__ == "__main__":
    main()
