"""The time of the default `pr.rank` with the utility model, beside lme4 and nutpie.

python benchmarks/utility_speed.py [nutpie] [lme4] [files] [simulated] [conference]
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from harness import (
    DATA_DIRECTORY,
    format_duration,
    measure_job,
    print_header,
    print_row,
    run_peer,
)
from simulated_data import simulate_reviews, simulate_scores, truncate_ballots
from utility_data import PanelDesign, fit_lme4, load_insteval, simulate_marks

import pyrank as pr

TIMEOUT_SECONDS = 300
ESS_DRAW_COUNT = 4000
REAL_FILES = {
    "scores/nih_all_lower_is_better.csv": {"higher_is_better": False},
    "scores/eurovision2014_jurors.csv": {"unranked": "unseen"},
    "scores/eurovision2014_jurors_by_region.csv": {"unranked": "unseen"},
    "preflib_other/00001-00000002.soi": {"unranked": "last"},
    "preflib_other/00014-00000002.soi": {"unranked": "unseen"},
    "preflib_other/00026-00000003.toc": {},
    "preflib_other/00038-00000003.soi": {"unranked": "last"},
}


def print_measurement(name, job):
    """Print the cost of `job`, which returns a `Result`."""

    def format_quality_cells(result):
        return result.posterior.settings["thin"], "yes" if result.ranking.optimal else "no"

    measurement = measure_job(job, tuple, format_quality_cells, TIMEOUT_SECONDS)
    print_row(name, *((measurement, *measurement.result) if measurement else ["no result"]))


def print_rank_measurement(name, data, **options):
    print_measurement(name, partial(pr.rank, data, rng=0, **options))


def compare_with_nutpie():
    """Use marks that are fine enough to have no censoring, which the peer's model lacks."""
    design = PanelDesign(item_count=300, offset_sd=0.5, max_mark=10**6)
    _, reviews = simulate_marks(design, np.random.default_rng(0))
    reviews = reviews[reviews["score"].between(1, design.max_mark, inclusive="neither")]
    reviews = pd.DataFrame(
        {name: reviews[name].factorize()[0] for name in ("judge", "item")}
        | {"score": (reviews["score"] - reviews["score"].mean()) / reviews["score"].std(ddof=0)}
    )
    columns = {f"{name}s": column.tolist() for name, column in reviews.items()}
    if (peer := run_peer("nutpie_scores", **columns, draw_count=ESS_DRAW_COUNT)) is None:
        return
    profile = pr.Profile.from_frame(reviews)
    start = time.process_time()
    posterior = pr.fit(profile, rng=0, chains=1, draws=ESS_DRAW_COUNT, n_jobs=1)
    seconds = time.process_time() - start
    rate, peer_rate = (
        posterior.diagnostics().least_ess / seconds,
        peer["least_ess"] / peer["seconds"],
    )
    merits = posterior.params["merit"][0]
    peer_merits = np.take(peer["merits"], [int(item) for item in posterior.items])
    max_difference = np.max(abs(merits.mean(axis=0) - peer_merits) / merits.std(axis=0))
    print(
        f"\nLeast ESS a second: pyrank {rate:,.0f}, nutpie {peer_rate:,.0f}, ratio "
        f"{rate / peer_rate:.1f}. The mean merits differ by at most {max_difference:.2f} sd."
    )


def compare_with_lme4():
    if (reviews := load_insteval()) is None:
        return
    print_rank_measurement("InstEval", pr.Profile.from_frame(reviews))
    if fits := fit_lme4([reviews]):
        print_row("the same, lme4's point estimate", format_duration(fits[0].cpu_seconds), "", "")


def measure_files():
    if not DATA_DIRECTORY.is_dir():
        return
    for name, options in REAL_FILES.items():
        print_rank_measurement(name, pr.read(DATA_DIRECTORY / name, **options))
    dives = pr.read(DATA_DIRECTORY / "scores/diving2000_all_dives.csv")
    print_rank_measurement('diving2000_all_dives, `bias="judge"`', dives, bias="judge")
    table = pd.read_csv(DATA_DIRECTORY / "leaderboards/open_llm_20230915.csv")
    table = table.drop_duplicates("Model").set_index("Model").filter(like="-shot")
    profile = pr.Profile.from_scores(
        table.T.to_numpy(), table.index, table.columns, similar="distinct"
    )
    print_rank_measurement("Open LLM, deduplicated", profile)


def measure_simulated():
    rng = np.random.default_rng(0)
    proposals = simulate_reviews(rng.normal(size=500), 200, 10, rng)
    print_rank_measurement("500 × 200 who see 10", proposals)
    print_rank_measurement('the same, `model="mallows"`', proposals, model="mallows")
    ballots = truncate_ballots(simulate_scores(30, 100_000, rng), 3)
    print_rank_measurement("100,000 top-3 ballots on 30 items", ballots)


def rank_conference(profile):
    result = pr.rank(profile, rng=0)
    result.intervals(0.9)
    result.top_probabilities(len(profile.items) // 4)
    return result


def measure_conference():
    for paper_count in (2000, 20_000):
        design = PanelDesign(paper_count, reviews_per_item=4, items_per_judge=5, offset_sd=0.5)
        _, reviews = simulate_marks(design, np.random.default_rng(0))
        job = partial(rank_conference, pr.Profile.from_frame(reviews))
        print_measurement(f"{paper_count:,} papers × 4 reviews", job)


PARTS = {
    "lme4": compare_with_lme4,
    "files": measure_files,
    "simulated": measure_simulated,
    "conference": measure_conference,
    "nutpie": compare_with_nutpie,
}


def main():
    print_header("Data", "cost", "thinning", "proved")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
