"""Every feature through Python, for each panel shape. A job's parameters name its `Inputs`."""

import contextlib
import inspect
import io
import tempfile
import warnings
from functools import partial

from harness import measure_job, print_header, print_row, round_to_two_digits, run_peer
from inputs import SHAPES, Inputs
lazy import arviz

import pyrank as pr

PEER_TIMEOUT_SECONDS = 10
SEARCH_TIMEOUT_SECONDS = 10


def compute_summaries(posterior):
    return posterior.summary(), posterior.pairwise(), posterior.table(top=3)


def save_and_load(posterior, directory):
    posterior.save(directory / "posterior")
    return pr.load(directory / "posterior")


def render_plot(plot, result):
    plot(result).figure.savefig(io.BytesIO(), format="png")


def find_optimal_order(loss, original_posterior):
    return original_posterior.optimal_order(loss, time_limit=SEARCH_TIMEOUT_SECONDS)


def apply_rule(rule, profile):
    return rule(profile)


def compute_arviz_diagnostics(posterior):
    draws = arviz.convert_to_dataset(posterior.params | {"rank": posterior.rank_draws})
    return arviz.rhat(draws), arviz.ess(draws)


LOSSES = {
    f"Loss({eta}, {theta})": pr.Loss(eta, theta)
    for eta, theta in [(1, 1), (1, 0), (0.5, 1), (2, 1), (0, 0)]
}
LOSSES |= {repr(loss): loss for loss in (pr.Loss.top(3), pr.Loss.all_or_nothing())}
PLOT_NAMES = ("intervals", "rank_probabilities", "pairwise", "parameter", "trace")
JOBS = {
    "read PrefLib": lambda preflib_file: pr.read(preflib_file),
    "from_frame": lambda frame: pr.Profile.from_frame(frame, "judge", "item", "rank"),
    "from_ranks": lambda ranks: pr.Profile.from_ranks(ranks),
    "write CSV": lambda profile, directory: pr.write(profile, directory / "out.csv"),
    "simulate votes": lambda true_ranks, judge_count: pr.VoteModel(0.4, 0.01).sample(
        true_ranks, judge_count
    ),
    "fit": lambda profile: pr.fit(profile),
    "fit, β = 0": lambda profile: pr.fit(profile, beta=0),
    "rank": lambda profile: pr.rank(profile),
    "diagnostics": lambda posterior: posterior.diagnostics(),
    "summaries": compute_summaries,
    "model checks": lambda posterior: posterior.checks().to_dict(),
    "from_draws": lambda external_draws: pr.Posterior.from_draws(external_draws),
    "save and load": save_and_load,
    **{f"best order, {name}": partial(find_optimal_order, loss) for name, loss in LOSSES.items()},
    **{name: partial(apply_rule, rule) for name, rule in pr.rules.RULES.items()},
    "compare": lambda profile, original_posterior: pr.compare(
        profile, posterior=original_posterior
    ),
    "tournament order": lambda tournament: tournament.optimal_order(),
    "transitivity": lambda tournament: tournament.is_strongly_transitive(),
    "generalized_variance": lambda populations: pr.generalized_variance(populations),
    **{f"plot {name}": partial(render_plot, getattr(pr.plot, name)) for name in PLOT_NAMES},
    "report": lambda result, directory: result.report(directory / "report.html"),
}


def get_arguments(job, inputs):
    return [getattr(inputs, name) for name in inspect.signature(job).parameters]


def measure_on_panels(job, panels, timeout_seconds=None):
    job(*get_arguments(job, panels[0]))  # resolves lazy imports
    measurements = []
    for inputs in panels:
        get_arguments(job, inputs)  # fills the cached inputs before forking
        create_arguments = partial(get_arguments, job, inputs)
        measurements.append(measure_job(job, create_arguments, timeout_seconds=timeout_seconds))
    return measurements


def time_installed_peer(job, panels):
    try:
        measurements = measure_on_panels(job, panels, PEER_TIMEOUT_SECONDS)
    except ImportError as error:
        print(f"Skipped a peer: {error}")
        return None
    return [None if measurement is None else measurement.seconds for measurement in measurements]


def time_preflibtools(panels):
    paths = [inputs.preflib_file for inputs in panels]
    return run_peer("preflibtools_reading", paths=paths, timeout_seconds=PEER_TIMEOUT_SECONDS)


def time_pref_voting(rule_name, panels):
    paths = [inputs.ranks_file for inputs in panels]
    return run_peer(
        "pref_voting_rules", rule_name=rule_name, paths=paths, timeout_seconds=PEER_TIMEOUT_SECONDS
    )


# For a job, the peer's name and a function that returns its seconds on each panel.
PEERS = {
    "read PrefLib": ("preflibtools", time_preflibtools),
    "diagnostics": ("arviz", partial(time_installed_peer, compute_arviz_diagnostics)),
    "borda": ("pref_voting", partial(time_pref_voting, "borda")),
    "copeland": ("pref_voting", partial(time_pref_voting, "copeland")),
}


def format_speedup(measurement, peer_seconds):
    """Format the ratio of times. If the peer timed out, it is a lower bound."""
    if peer_seconds is None:
        return f"> {round_to_two_digits(PEER_TIMEOUT_SECONDS / measurement.seconds):,g}×"
    return f"{round_to_two_digits(peer_seconds / measurement.seconds):,g}×"


def main():
    warnings.simplefilter("ignore")  # from the peers
    with contextlib.ExitStack() as stack:
        panels = [
            Inputs(*shape, stack.enter_context(tempfile.TemporaryDirectory())) for shape in SHAPES
        ]
        print_header("Items × judges", *(inputs.name for inputs in panels))
        for job_name, job in JOBS.items():
            measurements = measure_on_panels(job, panels)
            print_row(job_name, *measurements)
            if job_name not in PEERS:
                continue
            peer_name, time_peer = PEERS[job_name]
            peer_durations = time_peer(panels)
            if peer_durations is not None:
                speedups = map(format_speedup, measurements, peer_durations, strict=True)
                print_row(f"*speed against {peer_name}*", *speedups)


if __name__ == "__main__":
    main()
