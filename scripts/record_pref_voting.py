# /// script
# requires-python = "==3.13.*"
# dependencies = ["numpy==2.3.5", "pref-voting==1.18.2"]
# ///
"""Record pref_voting's outputs on seeded profiles, for the cross-check in `tests/rules/`.

pref_voting has no build for the Python version that pyrank requires, so it runs in an
environment of its own:

    uv run scripts/record_pref_voting.py
"""

import itertools
import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pref_voting import iterative_methods, scoring_methods
from pref_voting.combined_methods import blacks
from pref_voting.margin_based_methods import beat_path, is_stack, minimax
from pref_voting.other_methods import kemeny_young_rankings
from pref_voting.profiles import Profile

OUTPUT_PATH = Path(__file__).parents[1] / "tests" / "fixtures" / "pref_voting.json"
PROFILES_PER_SHAPE = 40
MAX_BALLOT_WEIGHT = 10**4
SINGLE_WINNER_SHAPES = (3, 4), (4, 9), (5, 6), (6, 25)  # items × ballots
SINGLE_WINNER_METHODS = {
    "plurality": scoring_methods.plurality,
    "plurality_with_runoff": iterative_methods.plurality_with_runoff_put,
    "instant_runoff": iterative_methods.instant_runoff_put,
    "instant_runoff_simultaneous": iterative_methods.instant_runoff,
    "baldwin": iterative_methods.baldwin_put,
    "baldwin_simultaneous": iterative_methods.baldwin,
    "nanson": iterative_methods.strict_nanson,
    "minimax": minimax,
    "black": blacks,
    "anti_plurality": scoring_methods.anti_plurality,
}


def sample_rank_matrices(item_count, ballot_count):
    """Yield ballots × items matrices of uniformly random ranks."""
    rng = np.random.default_rng(0)
    for _ in range(PROFILES_PER_SHAPE):
        yield rng.random((ballot_count, item_count)).argsort() + 1


def record_unweighted_case(ranks):
    """Return the Borda, Copeland, Schulze and Kemeny results for one profile."""
    profile = Profile(ranks.argsort().tolist())
    borda_scores = profile.borda_scores()
    copeland_scores = profile.copeland_scores()
    kemeny_orders, kemeny_distance = kemeny_young_rankings(profile)
    return {
        "ranks": ranks.tolist(),
        "borda_scores": [borda_scores[item] for item in profile.candidates],
        "copeland_scores": [copeland_scores[item] for item in profile.candidates],
        "schulze_winners": beat_path(profile),
        "kemeny_orders": sorted(kemeny_orders),
        "kemeny_distance": kemeny_distance,
    }


def record_weighted_cases():
    """Yield the ranked pairs orders (stacks) of the profiles whose margins are all distinct."""
    rng = np.random.default_rng(2)
    for ranks in sample_rank_matrices(item_count=6, ballot_count=12):
        counts = rng.integers(1, MAX_BALLOT_WEIGHT, len(ranks)).tolist()
        profile = Profile(ranks.argsort().tolist(), rcounts=counts)
        if profile.is_uniquely_weighted():
            orders = map(list, itertools.permutations(profile.candidates))
            stacks = [order for order in orders if is_stack(profile, order)]
            yield {"ranks": ranks.tolist(), "counts": counts, "ranked_pairs_orders": stacks}


def record_single_winner_cases():
    """Yield each method's winners."""
    for shape in SINGLE_WINNER_SHAPES:
        for ranks in sample_rank_matrices(*shape):
            profile = Profile(ranks.argsort().tolist())
            winners = [sorted(method(profile)) for method in SINGLE_WINNER_METHODS.values()]
            yield {"ranks": ranks.tolist(), "winners": winners}


def format_cases(cases):
    """Return a JSON array with one case on each line."""
    lines = [json.dumps(case, separators=(",", ":"), default=np.generic.item) for case in cases]
    return "[\n" + ",\n".join(lines) + "\n]"


def write_fixture():
    """Write the profiles, the outputs and pref_voting's version to `OUTPUT_PATH`."""
    rank_matrices = itertools.chain(
        sample_rank_matrices(item_count=5, ballot_count=4),
        sample_rank_matrices(item_count=5, ballot_count=7),
    )
    members = [
        f'"pref_voting_version": "{version("pref-voting")}"',
        f'"unweighted_cases": {format_cases(map(record_unweighted_case, rank_matrices))}',
        f'"weighted_cases": {format_cases(record_weighted_cases())}',
        f'"single_winner_methods": {json.dumps(list(SINGLE_WINNER_METHODS))}',
        f'"single_winner_cases": {format_cases(record_single_winner_cases())}',
    ]
    OUTPUT_PATH.write_text("{\n" + ",\n".join(members) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    write_fixture()
