"""The public `Tournament` class. The sibling modules hold its algorithms."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from pyrank._core import tournament as core
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.decision.linear_ordering import linear_ordering
from pyrank.decision.ranking import Ranking
from pyrank.labels import Label, Labels, argsort_labels
from pyrank.table import Table
from pyrank.tournament.arguments import validate_order, validate_probabilities, validate_wins
from pyrank.tournament.paths import count_paths, enumerate_index_paths, enumerate_label_paths
from pyrank.tournament.scores import (
    MAX_POWER_ITERATIONS,
    compute_kendall_wei_ranks,
    compute_kendall_wei_scores,
    rank_scores,
)
from pyrank.tournament.transitivity import find_intransitive_triads, is_transitive
from pyrank.validation import validate_integer, validate_type
lazy from pyrank.posterior import Posterior
lazy from pyrank.profile import Profile


class Tournament:
    """The probability that each item is preferred to each other item.

    There is an arc from i to j if that probability exceeds ½. An *even* pair, at exactly ½, has no
    arc.

    Parameters
    ----------
    probabilities : array_like or data frame
        A square matrix in which `[i, j]` and `[j, i]` sum to 1. The diagonal is ignored.
    items : iterable of Label, optional
        The labels. For a data frame they default to its columns.

    Attributes
    ----------
    items : tuple of Label
    probabilities : ndarray of float
        `[i, j]` is the probability that i is preferred to j. The diagonal is ½.

    Raises
    ------
    InputError
        If the matrix is not square, an element is not a probability, or a pair does not sum to 1.

    Examples
    --------
    >>> tournament = Tournament([[0.5, 0.9, 0.4], [0.1, 0.5, 0.8], [0.6, 0.2, 0.5]], items="abc")
    >>> tournament.optimal_order(weighted=True).order
    ['a', 'b', 'c']
    >>> tournament.backward_arcs(["a", "b", "c"])
    [('c', 'a')]
    """

    def __init__(self, probabilities: Any, items: Iterable[Label] | None = None) -> None:
        self.probabilities, self.items = validate_probabilities(probabilities, items)

    @staticmethod
    def from_wins(wins: Any, items: Iterable[Label] | None = None) -> Tournament:
        """Create a tournament from win counts.

        Parameters
        ----------
        wins : array_like or data frame
            `[i, j]` is the number of wins of i over j.
        items : iterable of Label, optional
            The labels. For a data frame they default to its columns.

        Returns
        -------
        Tournament
            Each probability is a win fraction, or ½ for a pair without comparisons.

        Raises
        ------
        InputError
            If `wins` is not a square matrix of finite, non-negative numbers.
        """
        win_counts, labels = validate_wins(wins, items)
        return Tournament(_compute_win_fractions(win_counts, win_counts + win_counts.T), labels)

    @staticmethod
    def from_profile(profile: Profile) -> Tournament:
        """Create the majority tournament of a profile.

        Parameters
        ----------
        profile : Profile
            The ballots.

        Returns
        -------
        Tournament
            Each probability is a fraction of the judges who ranked both items, with a tie as half
            a win.

        Raises
        ------
        InputError
            If `profile` is not a `Profile`.
        """
        validate_type("profile", profile, Profile)
        is_observed = ~np.isnan(profile.ranks)
        comparison_counts = (is_observed.T * profile.counts.astype(float)) @ is_observed
        wins_with_ties = (comparison_counts + profile.pair_counts - profile.pair_counts.T) / 2
        return Tournament(_compute_win_fractions(wins_with_ties, comparison_counts), profile.items)

    @staticmethod
    def from_posterior(posterior: Posterior) -> Tournament:
        """Create a tournament from the probabilities that each item is truly ahead of each other.

        Parameters
        ----------
        posterior : Posterior or Result
            The source of the pairwise probabilities.

        Returns
        -------
        Tournament

        Raises
        ------
        InputError
            If `posterior` has neither type.
        """
        if not hasattr(posterior, "pairwise"):
            validate_type("posterior", posterior, Posterior)
        return Tournament(posterior.pairwise(), posterior.items)

    def __repr__(self) -> str:
        arc_count = int(self.arcs.sum())
        description = f"{len(self.items):,} items, {arc_count:,} arcs"
        if even_pair_count := math.comb(len(self.items), 2) - arc_count:
            description += f", {even_pair_count:,} even pairs"
        return f"<{type(self).__name__}: {description}>"

    def _repr_html_(self) -> str:
        return self.table().to_html()

    def table(self) -> Table:
        """Summarize each item.

        Returns
        -------
        Table
            The columns `item`, `row_sum` and `preferred_to` (the out-degree), by descending row
            sum.
        """
        ranking = self.row_sum_order()
        return Table(
            {
                "item": ranking.order,
                "row_sum": self.row_sums()[ranking.indices],
                "preferred_to": self.arcs.sum(axis=1)[ranking.indices],
            }
        )

    @property
    def arcs(self) -> BoolArray:
        """The adjacency matrix: `[i, j]` is whether there is an arc from i to j."""
        return self.probabilities > self.probabilities.T

    def backward_arcs(self, order: Ranking | Iterable[Label]) -> list[tuple[Label, Label]]:
        """List the arcs that an order violates.

        Parameters
        ----------
        order : Ranking or iterable of Label
            A ranking, or the labels from best to worst.

        Returns
        -------
        list of (Label, Label)
            Each (winner, loser) for which `order` has the loser ahead.

        Raises
        ------
        InputError
            If `order` does not have each item exactly once.
        """
        arcs = np.argwhere(self._find_backward_arcs(order))
        return [(self.items[winner], self.items[loser]) for winner, loser in arcs]

    def violations(self, order: Ranking | Iterable[Label], weighted: bool = False) -> float:
        """Count the arcs that an order violates.

        Parameters
        ----------
        order : Ranking or iterable of Label
            A ranking, or the labels from best to worst.
        weighted : bool
            Whether to weight each arc by `probabilities[i, j] - probabilities[j, i]`.

        Returns
        -------
        float
            The number or total weight of the backward arcs.

        Raises
        ------
        InputError
            If `order` does not have each item exactly once.
        """
        weights = self._compute_arc_weights(weighted)
        total: float = weights[self._find_backward_arcs(order)].sum().item()
        return total

    def optimal_order(self, weighted: bool = False, time_limit: float | None = None) -> Ranking:
        """Find the order that minimizes `violations`, with `pyrank.linear_ordering`.

        Parameters
        ----------
        weighted : bool
            Whether to weight each arc by its margin.
        time_limit : float, optional
            Seconds after which the best order so far is returned, with `optimal=False`.

        Returns
        -------
        Ranking
            Its `value` is the order's `violations`.

        Raises
        ------
        InputError
            If there are more than 5,000 items, or `time_limit` is negative.
        """
        return linear_ordering(self._compute_arc_weights(weighted), time_limit, items=self.items)

    def is_weakly_transitive(self) -> bool:
        """Test weak stochastic transitivity.

        Returns
        -------
        bool
            Whether p[i, j] ≥ ½ and p[j, k] ≥ ½ always imply p[i, k] ≥ ½.
        """
        return is_transitive(self._sorted_margins, strong=False)

    def is_strongly_transitive(self) -> bool:
        """Test strong stochastic transitivity.

        Returns
        -------
        bool
            Whether p[i, j] ≥ ½ and p[j, k] ≥ ½ always imply p[i, k] ≥ max(p[i, j], p[j, k]).
        """
        return is_transitive(self._sorted_margins, strong=True)

    def intransitive_triads(self, strong: bool = False) -> Iterator[Labels]:
        """Enumerate the violations of transitivity lazily.

        Parameters
        ----------
        strong : bool
            Whether to test the strong condition instead of the weak one.

        Returns
        -------
        iterator of tuple of Label
            One violating (i, j, k) for each set of three items that has any.
        """
        return map(self._get_labels, find_intransitive_triads(self._sorted_margins, bool(strong)))

    def row_sums(self) -> FloatArray:
        """Sum each item's probabilities.

        Returns
        -------
        ndarray of float
            The sums, which include the ½ on the diagonal.
        """
        # Sorting makes the rounding error independent of the column order.
        sums: FloatArray = np.sort(self.probabilities).sum(axis=1)
        return sums

    def row_sum_order(self) -> Ranking:
        """Rank by descending row sum. Under strong transitivity this violates no arc.

        Returns
        -------
        Ranking
            Items with equal sums are tied.
        """
        return Ranking(self.items, rank_scores(self.row_sums()))

    def kendall_wei_scores(self, steps: int | None = None) -> FloatArray:
        """Compute row sums in which each column is weighted by its own score, iteratively.

        Parameters
        ----------
        steps : int, optional
            The number of power iterations; 1 gives the row sums. By default they continue until
            they converge to the leading eigenvector, up to 10,000.

        Returns
        -------
        ndarray of float
            The scores, normalized to sum to 1.

        Raises
        ------
        InputError
            If `steps` is not a positive integer.
        """
        max_iterations = MAX_POWER_ITERATIONS if steps is None else validate_integer("steps", steps)
        scores = compute_kendall_wei_scores(self._sorted_probabilities, max_iterations)
        return scores[np.argsort(self._sorted_indices)]

    def kendall_wei_order(self) -> Ranking:
        """Rank by descending Kendall–Wei score.

        In a group that loses to the other items with probability 1, all scores converge to 0. Such
        groups are therefore ranked in sequence, each by the scores of its own submatrix.

        Returns
        -------
        Ranking
            Items with equal scores are tied.
        """
        ranks = compute_kendall_wei_ranks(self._sorted_probabilities)
        return Ranking(self.items, ranks[np.argsort(self._sorted_indices)])

    def components(self) -> list[Labels]:
        """Find the strong components, with an even pair counted as an arc in both directions.

        Returns
        -------
        list of tuple of Label
            The finest partition in which each item beats all items of all later groups.
        """
        return list(map(self._get_labels, core.find_strong_components(self._sorted_arcs)))

    def hamiltonian_path(self) -> Labels | None:
        """Find one order in which each item beats the next.

        Returns
        -------
        tuple of Label or None
            `None` if there is no such order, which is possible only with even pairs.
        """
        return self._get_labels(core.find_hamiltonian_path(self._sorted_arcs)) or None

    def hamiltonian_paths(self) -> Iterator[Labels]:
        """Enumerate the orders in which each item beats the next, lazily.

        Returns
        -------
        iterator of tuple of Label
        """
        return enumerate_label_paths(self._sorted_arcs, self._get_labels(range(len(self.items))))

    def hamiltonian_path_arrays(self) -> Iterator[IntArray]:
        """Enumerate the same paths as `hamiltonian_paths` in batches, which is faster.

        Returns
        -------
        iterator of ndarray of int
            Each row of a batch is a path, as indices into `items`.
        """
        return map(self._sorted_indices.take, enumerate_index_paths(self._sorted_arcs))

    def count_hamiltonian_paths(self) -> int:
        """Count the Hamiltonian paths without enumerating them.

        Returns
        -------
        int
            The exact count.

        Raises
        ------
        InputError
            If a component needs more than 1 GB. One of up to 24 items never does, nor does a much
            larger one with few backward arcs.
        """
        return count_paths(self._sorted_arcs)

    @cached_property
    def _sorted_indices(self) -> IntArray:
        """The label order. Algorithms run in it so that the input order has no effect."""
        return argsort_labels(self.items)

    @cached_property
    def _sorted_probabilities(self) -> FloatArray:
        return self.probabilities[np.ix_(self._sorted_indices, self._sorted_indices)]

    @cached_property
    def _sorted_arcs(self) -> BoolArray:
        return self._sorted_probabilities > self._sorted_probabilities.T

    @property
    def _sorted_margins(self) -> FloatArray:
        return self._sorted_probabilities - self._sorted_probabilities.T

    def _get_labels(self, sorted_positions: Iterable[int]) -> Labels:
        return tuple(self.items[self._sorted_indices[position]] for position in sorted_positions)

    def _compute_arc_weights(self, weighted: bool) -> FloatArray | IntArray:
        if weighted:
            return np.maximum(self.probabilities - self.probabilities.T, 0)
        return self.arcs.astype(np.int64)

    def _find_backward_arcs(self, order: Ranking | Iterable[Label]) -> BoolArray:
        ranks = validate_order(order, self.items)
        is_backward: BoolArray = self.arcs & (ranks[:, None] > ranks)
        return is_backward


def _compute_win_fractions(win_counts: FloatArray, comparison_counts: FloatArray) -> FloatArray:
    fractions = np.full(win_counts.shape, 0.5)
    np.divide(win_counts, comparison_counts, out=fractions, where=comparison_counts > 0)
    return fractions
