"""Times the web page's screens in headless Chromium, for a simulated panel of 200 proposals."""

import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict

import numpy as np
from harness import format_duration, print_header, print_row
from playwright.sync_api import Page, sync_playwright

PROPOSAL_COUNT = 200
REVIEWER_COUNT = 40
REVIEWS_PER_PROPOSAL = 3
RUN_COUNT = 5


def simulate_panel(seed: int) -> bytes:
    """Return a long CSV table of scores from reviewers of unequal leniency."""
    rng = np.random.default_rng(seed)
    reviewers = rng.random((PROPOSAL_COUNT, REVIEWER_COUNT)).argsort()[:, :REVIEWS_PER_PROPOSAL]
    means = rng.normal(6, 1.2, (PROPOSAL_COUNT, 1)) + rng.normal(0, 0.7, REVIEWER_COUNT)[reviewers]
    scores = np.ndenumerate(rng.normal(means, 0.7).round().clip(1, 10))
    rows = (f"R{reviewers[index]},P{index[0]},{score:g}\n" for index, score in scores)
    return "".join(["reviewer,proposal,score\n", *rows]).encode()


def time_screens(page: Page, content: bytes) -> dict[str, float]:
    """Return the seconds from each action on the start page `page` until its screen is visible."""
    file = {"name": "panel.csv", "mimeType": "text/csv", "buffer": content}
    steps = {
        "preview": (lambda: page.set_input_files("#file", file), "#origin"),
        "result": (lambda: page.dispatch_event("[name=fit]", "click"), "#decision"),
        "new cutoff": (lambda: page.fill("[name=top]", "20"), "h1:has-text('Selecting 20')"),
    }
    seconds_by_screen = {}
    for screen, (run_action, selector) in steps.items():
        start_time = time.perf_counter()
        run_action()
        while not page.is_visible(selector):  # `wait_for_selector` polls at up to 500 ms.
            page.wait_for_timeout(10)
        seconds_by_screen[screen] = time.perf_counter() - start_time
    return seconds_by_screen


def main() -> None:
    command = [sys.executable, "-m", "pyrank", "serve", "--port", "0", "--no-browser"]
    timings = defaultdict(list)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                ).new_page()
                for seed in range(RUN_COUNT):
                    page.goto(url)
                    for screen, seconds in time_screens(page, simulate_panel(seed)).items():
                        timings[screen].append(seconds)
        finally:
            server.terminate()
    print_header("screen", "median", "maximum")
    for screen, values in timings.items():
        print_row(screen, format_duration(statistics.median(values)), format_duration(max(values)))


if __name__ == "__main__":
    main()
