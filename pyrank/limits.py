"""Size limits on input. Each limit is checked before the memory is allocated."""

from pyrank.errors import InputError

MAX_OBSERVATIONS = 50_000_000
"""Stored entries: one for each rank or score, and two for each pairwise comparison."""

MAX_OBSERVED_ITEMS = 30_000
"""Items in a data set. Every rank fits in the int16 of a rank draw."""

MAX_BALLOTS = 2_000_000
MAX_COMPARISON_ROWS = 20_000_000

MAX_JUDGES = 1_000_000_000
"""The sum of the ballots' counts."""

MAX_COMPARISONS = 1_000_000_000
"""The sum of the comparisons' counts."""

MAX_ITEMS = 10_000
"""Items in a dense matrix, from which an items × items matrix may be computed."""

MAX_CELLS = 50_000_000
"""Cells in a dense ballots × items matrix."""

MAX_FIT_ITEMS = 5_000
"""Items in a fit of the Mallows family. The utility family takes `MAX_OBSERVED_ITEMS`."""

MAX_FIT_SCORES = 10_000_000
"""Scores in a fit of the utility family, where a ballot with count n is stored n times."""

MAX_COVARIATES = 100
"""Covariates in a fit."""

MAX_BENCHMARK_ITEMS = 2_000
"""Items in the tables of mean ranks and wins, which compare every pair."""

MAX_CATEGORIES = 200
"""Leaderboards in one run of `pyrank rank --by`."""

MAX_TABLE_CELLS = 2 * MAX_CELLS  # a table holds labels as well as ranks
MAX_FILE_BYTES = 256 * 2**20

MAX_PARAMETER = 100.0
"""At log-odds of 100 the error probability is negligible, and products of odds fit in a float."""


def validate_limit(size: float, limit: int, quantity: str) -> None:
    """Check that `size`, a count of `quantity`, is at most `limit`."""
    if size > limit:
        raise InputError(
            f"too many {quantity}: {size:,.0f}, and the limit is {limit:,}",
            code="limit_exceeded",
            quantity=quantity,
            size=size,
            limit=limit,
        )


def validate_profile_size(ballot_count: int, item_count: int) -> None:
    """Check that the numbers of ballots and items are positive and within their limits."""
    if not ballot_count:
        raise InputError("there are no ballots", code="empty_input")
    if not item_count:
        raise InputError("there are no items", code="empty_input")
    validate_limit(item_count, MAX_OBSERVED_ITEMS, "items")
    validate_limit(ballot_count, MAX_BALLOTS, "ballots")


def validate_matrix_size(ballot_count: int, item_count: int) -> None:
    """Check the shape of ballots that are given as a dense matrix."""
    validate_profile_size(ballot_count, item_count)
    validate_limit(ballot_count * item_count, MAX_CELLS, "cells (ballots × items)")
