"""Helpers that the tests of the aggregation rules share."""

import pyrank as pr


def build_profile(*ballots: str, **options) -> pr.Profile:
    """Build a profile from strings of one-letter items, best first."""
    return pr.Profile.from_orders([list(ballot) for ballot in ballots], **options)


def collect_optimal_ranks(ranking: pr.Ranking) -> set[tuple[int, ...]]:
    """Return every rank vector that the rule accepts, and check `ranking` against them."""
    optima = ranking.all_optima() if isinstance(ranking, pr.rules.Optimum) else [ranking]
    rank_vectors = {tuple(optimum.ranks) for optimum in optima}
    assert tuple(ranking.ranks) in rank_vectors
    assert len(rank_vectors) == 1 or not ranking.unique
    return rank_vectors
