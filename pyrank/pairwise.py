"""`Comparisons`: the public view of games, matches or pairwise votes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.arguments import validate_sequence
from pyrank.data.concatenation import concatenate_observations
from pyrank.data.fields import TIE, make_read_only
from pyrank.data.groups import Groups
from pyrank.data.input_validation import build_observations
from pyrank.data.label_encoding import Similar
from pyrank.data.observations import Observations
from pyrank.data.pair_input import build_from_pairs, resolve_pair_judge_groups
from pyrank.data.pairwise_counts import PairwiseCounts
from pyrank.decision.majority_violations import describe_majority_violations
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, Labels
from pyrank.limits import MAX_ITEMS, validate_limit
from pyrank.summary.note import Note
lazy from pyrank.formats.reading import read_frame

_MAX_CHECKED_POSITIONS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons:
    """Head-to-head results, a row for each. Build them with a `from_…` method or `pyrank.read`.

    Attributes
    ----------
    observations : Observations
        The results in long form: each row is a ballot of two entries.
    """

    observations: Observations

    def __post_init__(self) -> None:
        if not isinstance(self.observations, Observations) or self.observations.kind != "pairs":
            raise InputError(
                f"Comparisons takes Observations of pairs, not {self.observations!r:.80}: use "
                "Comparisons.from_pairs",
                code="invalid_type",
                parameter="observations",
            )

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[Iterable[Label]],
        items: Iterable[Label] | None = None,
        judges: Iterable[Label] | None = None,
        counts: ArrayLike | None = None,
        judge_groups: Groups | None = None,
        item_groups: Groups | None = None,
        *,
        draws: Iterable[bool] | None = None,
        ballots: Iterable[Label] | None = None,
        first: Iterable[bool] | None = None,
        weights: ArrayLike | None = None,
        outcomes: ArrayLike | None = None,
        covariates: Mapping[Label, ArrayLike] | None = None,
        similar: Similar | None = None,
        drop_invalid: bool = False,
    ) -> Self:
        """Build comparisons from `(winner, loser)` pairs, which may repeat and form cycles.

        A pair with one item on both sides is dropped, with a note.

        Parameters
        ----------
        pairs : iterable or mapping
            The results, or a mapping from each to its count. A set, `{"a", "b"}`, is a tie.
        items : iterable of labels, optional
            All the items, including any in no pair. By default those named, sorted.
        judges : iterable of labels, optional
            The judge of each pair.
        counts : array_like, optional
            How many times each result occurred.
        judge_groups : mapping or iterable, optional
            A mapping from judges to their groups, or the judge's group for each pair.
        item_groups : mapping or iterable, optional
            A mapping from items to their groups, or the groups in the order of the items.
        draws : iterable of bool, optional
            Whether each pair is a tie, which counts as half a win for each side.
        ballots : iterable of labels, optional
            Each pair's context, such as a prompt. `pyrank.rank` treats each as a cluster.
        first : iterable of bool, optional
            Whether the pair's first label, normally the winner, was shown first or was at home.
        weights : array_like, optional
            A real weight for each pair. A pair with a weight of 0 is dropped.
        outcomes : array_like, optional
            The share of the win, from 0 to 1, that goes to each pair's first label.
        covariates : mapping, optional
            From a name to a difference for each pair: the first side minus the second, or
            without `first`, the pair's first label minus its second.
        similar : {"same", "distinct"}, optional
            How to treat labels such as `Alice` and `alice`. Required if there are any.
        drop_invalid : bool
            Drop invalid pairs instead of raising an error that lists them.

        Returns
        -------
        Comparisons

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.

        Examples
        --------
        >>> Comparisons.from_pairs({("a", "b"): 3, ("b", "a"): 1}).pair_counts.tolist()
        [[0.0, 3.0], [1.0, 0.0]]
        """
        builder = build_from_pairs(
            pairs,
            counts=counts,
            weights=weights,
            outcomes=outcomes,
            tie_flags=draws,
            first_flags=first,
            covariates=covariates,
            judges=judges,
            contexts=ballots,
            similar=similar,
        )
        builder.set_items(() if items is None else tuple(validate_sequence(items, "items")))
        builder.judge_groups = resolve_pair_judge_groups(judge_groups, builder)
        builder.item_groups = item_groups
        return cls(build_observations(builder, drop_invalid=drop_invalid, similar=similar))

    @classmethod
    def from_frame(
        cls, frame: Any, winner: Label = None, loser: Label = None, **options: Any
    ) -> Self:
        """Build comparisons from a table with a row for each result.

        Parameters
        ----------
        frame : data frame or dict
            A pandas, Polars or Arrow table, or a dict of columns. The default columns are `winner`
            and `loser`, or an arena's `model_a`, `model_b` and `winner`.
        winner, loser : label, optional
            Other column names. Pass `winner=` with either `loser=` or `sides=`.
        **options
            The keywords of `pyrank.read`, such as `count=`, `weight=`, `judge=`, `ballot=` and
            `covariates=`, whose columns hold the first side's value minus the second side's.

        Returns
        -------
        Comparisons

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.
        """
        return cls(read_frame(frame, dict(options, winner=winner, loser=loser), expects_pairs=True))

    def append(self, new: Comparisons | Iterable[Iterable[Label]]) -> Self:
        """Return these comparisons with further ones. Labels match, and may be new.

        Parameters
        ----------
        new : Comparisons or iterable of (winner, loser)
            It must have sides, ballots and covariates if these comparisons do; see `from_pairs`.

        Returns
        -------
        Comparisons

        Raises
        ------
        InputError
            If `new` is invalid, or has other fields.
        """
        if not isinstance(new, Comparisons):
            new = self.from_pairs(new)
        return type(self)(concatenate_observations(self.observations, new.observations))

    @property
    def items(self) -> Labels:
        """The items' labels."""
        return self.observations.items

    @cached_property
    def winners(self) -> IntArray:
        """Each row's winner, as an index into `items`."""
        return make_read_only(self.observations.item_indices[0::2])

    @cached_property
    def losers(self) -> IntArray:
        """Each row's loser, as an index into `items`."""
        return make_read_only(self.observations.item_indices[1::2])

    @property
    def counts(self) -> IntArray:
        """How many times each row's result occurred."""
        return self.observations.counts

    @cached_property
    def drawn(self) -> BoolArray:
        """Whether each row is a tie, in which case its winner and loser are just its two sides."""
        return make_read_only(self.observations.values[0::2] == TIE)

    @property
    def weights(self) -> FloatArray | None:
        """Each row's weight, or None if there are no weights."""
        return self.observations.weights

    @property
    def outcomes(self) -> FloatArray:
        """Each row's share of the win for its winner: 1, 0.5 for a tie, or between if soft."""
        return self.observations.values[0::2]

    @property
    def first(self) -> BoolArray | None:
        """Whether each row's winner was shown first or was at home. None if sides are unknown."""
        positions = self.observations.display_positions
        return None if positions is None else np.equal(positions[0::2], 0)

    @property
    def judges(self) -> Labels:
        """The distinct judges. Empty if none is named."""
        return self.observations.judges

    @property
    def judge_of(self) -> IntArray:
        """Each row's index into `judges`, or -1."""
        return self.observations.judge_indices

    @property
    def ballots(self) -> Labels:
        """The distinct contexts, such as prompts. Empty if none is named."""
        return self.observations.contexts

    @property
    def ballot_of(self) -> IntArray:
        """Each row's index into `ballots`, or -1."""
        return self.observations.context_indices

    @property
    def judge_groups(self) -> Labels | None:
        """Each judge's group, with None for a judge without one."""
        return self.observations.judge_groups

    @property
    def item_groups(self) -> Labels | None:
        """Each item's group, with None for an item without one."""
        return self.observations.item_groups

    @property
    def origin(self) -> str:
        """One line on how the file or data frame was read. Empty for other input."""
        return self.observations.origin

    @property
    def n_comparisons(self) -> int:
        """The number of results: the sum of `counts`."""
        return self.observations.vote_count

    @property
    def n_played(self) -> IntArray:
        """For each item, the number of comparisons that include it."""
        return self.observations.item_vote_counts

    @property
    def pair_counts(self) -> FloatArray:
        """`[item, other]` is the weighted number of times that `item` beat `other`.

        Ties are excluded, and a soft outcome is shared between the two items.
        """
        item_count = len(self.items)
        validate_limit(item_count, MAX_ITEMS, "items for a dense matrix")
        return self._count_wins(np.arange(item_count))

    @property
    def pairings(self) -> PairwiseCounts:
        """The rows aggregated by pair of items."""
        return self.observations.pairwise_counts

    @property
    def units(self) -> IntArray:
        """Each row's resampling unit: its context, or else its judge, or else -1."""
        return self.observations.cluster_indices

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on dropped rows, and on the items that these results do not compare."""
        return self.observations.notes

    def describe_majority_violations(self, ranks: IntArray) -> tuple[Note, ...]:
        """Describe the pairs that `ranks` orders against their head-to-head results.

        Parameters
        ----------
        ranks : ndarray of int
            A rank for each item. The first 1,000 positions of its order are checked.

        Returns
        -------
        tuple of Note
            One note, or none if no lead is reversed.
        """
        return describe_majority_violations(
            Ranking(self.items, ranks),
            self._count_wins,
            max_positions=_MAX_CHECKED_POSITIONS,
        )

    def _count_wins(self, item_indices: IntArray) -> FloatArray:
        """Return `pair_counts` among these items."""
        # The other items share a last row and column, which are dropped.
        size = len(item_indices)
        positions = np.full(len(self.items), size)
        positions[item_indices] = np.arange(size)
        winners, losers = positions[self.winners], positions[self.losers]
        wins = np.zeros((size + 1, size + 1))
        weights = np.where(self.drawn, 0.0, self.observations.weighted_counts)
        np.add.at(wins, (winners, losers), weights * self.outcomes)
        np.add.at(wins, (losers, winners), weights * (1 - self.outcomes))
        return np.ascontiguousarray(wins[:size, :size])

    def __repr__(self) -> str:
        suffix = ", with groups" if self.observations.has_groups else ""
        return f"<Comparisons: {self.n_comparisons:,} among {len(self.items):,} items{suffix}>"
