"""`Profile`: the public view of ballots of ranks or scores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core.ballots import count_pairwise_wins
from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.arguments import convert_counts, resolve_score_directions
from pyrank.data.ballot_ranks import build_rank_matrix, iterate_judge_chunks
from pyrank.data.concatenation import concatenate_observations
from pyrank.data.fields import Unranked, make_read_only
from pyrank.data.groups import Groups
from pyrank.data.input_validation import Zero, build_observations
from pyrank.data.label_encoding import Similar, take_labels
from pyrank.data.matrix_input import attach_matrix_covariates, build_from_matrix
from pyrank.data.observations import Observations
from pyrank.data.order_input import build_from_orders
from pyrank.data.score_triples import convert_score_triples
from pyrank.decision.majority_violations import describe_majority_violations
from pyrank.decision.ranking import Ranking
from pyrank.errors import InputError
from pyrank.labels import Label, Labels
from pyrank.summary.note import Note
lazy from pyrank.formats.reading import read_frame
lazy from pyrank.formats.writing import build_long_table
lazy from pyrank.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Judges' ballots on the same items. Build one with a `from_…` method or `pyrank.read`.

    A row is one stored ballot. `ranks`, `listed`, `scores` and `own` are read-only rows × items
    matrices that are built on first use. They raise `InputError` above 50,000,000 cells or 10,000
    items, as do `pair_counts` and `table`. The other members need no such matrix.

    Attributes
    ----------
    observations : Observations
        The ballots in long form, with one entry for each rank or score.
    """

    observations: Observations

    def __post_init__(self) -> None:
        if not isinstance(self.observations, Observations) or self.observations.kind == "pairs":
            raise InputError(
                f"Profile takes Observations of ranks or scores, not {self.observations!r:.80}: "
                "use Profile.from_ranks, from_scores or from_orders",
                code="invalid_type",
                parameter="observations",
            )

    @classmethod
    def from_ranks(
        cls,
        ranks: ArrayLike,
        items: Iterable[Label] | None = None,
        judges: Iterable[Label] | None = None,
        counts: ArrayLike | None = None,
        judge_groups: Groups | None = None,
        item_groups: Groups | None = None,
        unranked: Unranked | None = None,
        *,
        zero: Zero | None = None,
        similar: Similar | None = None,
        drop_invalid: bool = False,
        ballots: Iterable[Label] | None = None,
    ) -> Self:
        """Build a profile from a judges × items table of ranks.

        Parameters
        ----------
        ranks : array_like
            1 is best, equal ranks are ties, and NaN is unranked. Only each judge's order is used:
            1, 5, 9 becomes 1, 2, 3. A data frame supplies default labels.
        items, judges : iterable of labels, optional
            By default 0, 1, 2, …
        counts : array_like or mapping, optional
            How many judges cast each ballot. A ballot with a count of 0 is dropped.
        judge_groups, item_groups : mapping or iterable, optional
            Each judge's or item's group, such as a country, a lab or a model family.
        unranked : {"unseen", "last"}, optional
            The meaning of an omitted item: not assessed (not assigned, or recused), or behind all
            the listed items (a top-k list). Required if a ballot omits an item.
        zero : {"best", "unranked"}, optional
            The meaning of a rank of 0. Required if there is one.
        similar : {"same", "distinct"}, optional
            How to treat groups such as `USA` and `usa`. Required if there are any.
        drop_invalid : bool
            Drop invalid ballots instead of raising an error that lists them.
        ballots : iterable of labels, optional
            Each row's context, such as a prompt, where a judge casts several ballots. `judges`
            then names each row's judge.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.

        Examples
        --------
        >>> Profile.from_ranks([[1, 5, 9], [2, 1, 2]], items="abc").ranks.tolist()
        [[1.0, 2.0, 3.0], [2.0, 1.0, 2.0]]
        """
        builder = build_from_matrix(ranks, items, judges, ballots)
        builder.counts = convert_counts(counts, builder.ballot_count, builder.judges)
        builder.judge_groups, builder.item_groups = judge_groups, item_groups
        observations = build_observations(
            builder, unranked=unranked, zero=zero, drop_invalid=drop_invalid, similar=similar
        )
        return cls(observations)

    @classmethod
    def from_scores(
        cls,
        scores: ArrayLike,
        items: Iterable[Label] | None = None,
        judges: Iterable[Label] | None = None,
        counts: ArrayLike | None = None,
        judge_groups: Groups | None = None,
        item_groups: Groups | None = None,
        unranked: Unranked | None = "unseen",
        *,
        higher_is_better: bool = True,
        lower_is_better: Iterable[Label] = (),
        covariates: Mapping[Label, ArrayLike] | None = None,
        similar: Similar | None = None,
        drop_invalid: bool = False,
        ballots: Iterable[Label] | None = None,
    ) -> Self:
        """Build a profile from a judges × items table of scores.

        Parameters
        ----------
        scores : array_like
            NaN is unscored. The ranks follow from each judge's order of the scores.
        items, judges, counts, judge_groups, item_groups, unranked, similar, drop_invalid, ballots
            As in `from_ranks`.
        higher_is_better : bool
            False reverses every judge's scale.
        lower_is_better : iterable
            The judges whose scale is reversed, or a flag for each judge.
        covariates : mapping, optional
            From a name, such as `"length"`, to a table like `scores` or to one value for each item.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.

        Examples
        --------
        >>> Profile.from_scores([[7, 9, None], [6, 8, 3]]).mean_scores.tolist()
        [6.5, 8.5, 3.0]
        """
        builder = build_from_matrix(scores, items, judges, ballots)
        builder.counts = convert_counts(counts, builder.ballot_count, builder.judges)
        builder.judge_groups, builder.item_groups = judge_groups, item_groups
        if covariates:
            attach_matrix_covariates(builder, covariates)
        builder.lower_is_better = resolve_score_directions(
            builder.judges, higher_is_better, lower_is_better
        )
        observations = build_observations(
            builder, unranked=unranked, drop_invalid=drop_invalid, similar=similar
        )
        return cls(observations)

    @classmethod
    def from_orders(
        cls,
        orders: Iterable[Iterable[Any]],
        items: Iterable[Label] | None = None,
        judges: Iterable[Label] | None = None,
        counts: ArrayLike | None = None,
        judge_groups: Groups | None = None,
        item_groups: Groups | None = None,
        unranked: Unranked | None = None,
        *,
        similar: Similar | None = None,
        drop_invalid: bool = False,
        ballots: Iterable[Label] | None = None,
    ) -> Self:
        """Build a profile from lists of labels, best first.

        Parameters
        ----------
        orders : iterable or mapping
            A list for each ballot, with a set for each tie, or a mapping from judges to lists.
        items : iterable of labels, optional
            By default the items that the ballots name, sorted.
        judges, counts, judge_groups, item_groups, unranked, drop_invalid, ballots
            As in `from_ranks`.
        similar : {"same", "distinct"}, optional
            How to treat labels such as `Alice` and `alice`. Required if there are any.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.

        Examples
        --------
        >>> Profile.from_orders([["b", {"a", "c"}]]).ranks.tolist()
        [[2.0, 1.0, 2.0]]
        """
        builder = build_from_orders(orders, items, judges, similar, contexts=ballots)
        builder.counts = convert_counts(counts, builder.ballot_count, builder.judges)
        builder.judge_groups, builder.item_groups = judge_groups, item_groups
        observations = build_observations(
            builder, unranked=unranked, drop_invalid=drop_invalid, similar=similar
        )
        return cls(observations)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        judge: Label = None,
        item: Label = None,
        rank: Label = None,
        **options: Any,
    ) -> Self:
        """Build a profile from a long or wide table.

        Parameters
        ----------
        frame : data frame or dict
            A pandas, Polars or Arrow table, or a dict of columns.
        judge, item, rank : label, optional
            Column names, needed only where the headings do not identify the columns.
        **options
            The keywords of `pyrank.read`, such as `score=`.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If the input is invalid, ambiguous or above a size limit.
        """
        return cls(
            read_frame(frame, dict(options, judge=judge, item=item, rank=rank), expects_pairs=False)
        )

    def select(self, rows: BoolArray | IntArray) -> Self:
        """Return the profile of some rows.

        Parameters
        ----------
        rows : array_like
            A mask, or row indices, which may repeat.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If `rows` is out of range or selects nothing.
        """
        return type(self)(self.observations.select_ballots(rows))

    def append(self, new: Profile | Iterable[tuple[Label, Label, float]]) -> Self:
        """Return this profile with further ballots or scores. Labels match, and may be new.

        Parameters
        ----------
        new : Profile or iterable of (judge, item, score)
            A judge's further scores join their ballot. Triples take this profile's direction.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If a judge scores an item again, or `new` is another kind of data.

        Examples
        --------
        >>> import pyrank as pr
        >>> profile = pr.Profile.from_scores([[4, 3]], items=["a", "b"], judges=["Ana"])
        >>> profile.append([("Ana", "c", 5), ("Bo", "a", 2)]).mean_scores.tolist()
        [3.0, 3.0, 5.0]
        """
        if isinstance(new, Profile):
            observations = new.observations
        else:
            observations = convert_score_triples(new, self.observations)
        return type(self)(concatenate_observations(self.observations, observations))

    def table(self) -> Table:
        """Return the ballots in the long layout.

        Returns
        -------
        Table
            A row for each ballot and item, blank where the ballot omits the item.
        """
        return build_long_table(self.observations)

    @property
    def items(self) -> Labels:
        """The items' labels."""
        return self.observations.items

    @cached_property
    def judges(self) -> Labels:
        """Each row's judge. With `ballots`, a judge occurs once for each of their rows."""
        return take_labels(self.observations.judges, self.observations.judge_indices)

    @cached_property
    def ballots(self) -> Labels | None:
        """Each row's context, such as a prompt. None unless judges cast several ballots."""
        if not self.observations.contexts:
            return None
        return take_labels((*self.observations.contexts, None), self.observations.context_indices)

    @cached_property
    def judge_groups(self) -> Labels | None:
        """The group of each row's judge, with None for a judge without one."""
        if self.observations.judge_groups is None:
            return None
        return take_labels(self.observations.judge_groups, self.observations.judge_indices)

    @property
    def item_groups(self) -> Labels | None:
        """Each item's group, with None for an item without one."""
        return self.observations.item_groups

    @property
    def counts(self) -> IntArray:
        """How many judges cast each row."""
        return self.observations.counts

    @property
    def ranks(self) -> FloatArray:
        """Rows × items. 1 is best, ties share the better rank (1, 1, 3), and NaN is unseen.

        Under `unranked="last"` the omitted items tie behind the listed ones.
        """
        return self.observations.rank_matrix

    @property
    def listed(self) -> BoolArray:
        """Rows × items: whether the ballot itself names the item."""
        return self.observations.listed_matrix

    @property
    def scores(self) -> FloatArray | None:
        """Rows × items, or None for ranks. Several criteria give their weighted mean."""
        return self.observations.score_matrix

    @property
    def own(self) -> BoolArray:
        """Rows × items: whether the item belongs to the judge's group."""
        return self.observations.in_group_matrix

    @property
    def lower_is_better(self) -> BoolArray | None:
        """The direction of each row's scores, or None for ranks."""
        return self.observations.lower_is_better

    @property
    def origin(self) -> str:
        """One line on how the file or data frame was read. Empty for other input."""
        return self.observations.origin

    @property
    def n_judges(self) -> int:
        """The number of votes: the sum of `counts`."""
        return self.observations.vote_count

    @property
    def by_judge(self) -> tuple[Labels, IntArray]:
        """The distinct judges in order of first appearance, and each row's index among them."""
        return self.observations.judges, self.observations.judge_indices

    @cached_property
    def pair_counts(self) -> FloatArray:
        """`[item, other]` is the number of judges who put `item` strictly ahead of `other`."""
        return make_read_only(count_pairwise_wins(self.ranks, self.counts.astype(float)))

    @property
    def n_reviews(self) -> IntArray:
        """For each item, the number of judges who ranked or scored it."""
        return self.observations.item_vote_counts

    @property
    def mean_scores(self) -> FloatArray | None:
        """Each item's mean score. None without scores, or where their directions differ."""
        return self.observations.mean_scores

    @property
    def without_order(self) -> Labels:
        """The judges whose ballots put no item ahead of another."""
        return take_labels(self.judges, np.flatnonzero(~self.observations.ballot_has_order))

    @property
    def never_seen(self) -> Labels:
        """The items that no judge saw, sorted."""
        return self.observations.connectivity.unobserved_items

    @property
    def linked_groups(self) -> list[Labels]:
        """The seen items, in groups that have no judge in common. Most panels have one group."""
        return self.observations.connectivity.components

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on the items that these ballots do not compare."""
        return self.observations.notes

    def describe_majority_violations(self, ranks: IntArray) -> tuple[Note, ...]:
        """Describe the pairs that `ranks` orders against a majority of the judges.

        Parameters
        ----------
        ranks : ndarray of int
            A rank for each item. The first 200 positions of its order are checked.

        Returns
        -------
        tuple of Note
            One note, or none if no majority is violated.
        """
        ranking = Ranking(self.items, ranks)
        has_repeated_judges = self.observations.ballot_count > len(self.observations.judges)
        unit = "ballot" if has_repeated_judges else "judge"
        return describe_majority_violations(
            ranking, self._count_wins, self._count_common_votes, unit=unit
        )

    def _count_wins(self, item_indices: IntArray) -> FloatArray:
        if len(item_indices) == len(self.items) and self.observations.is_dense:
            return self.pair_counts[np.ix_(item_indices, item_indices)]
        wins = np.zeros((len(item_indices), len(item_indices)))
        for _, chunk in iterate_judge_chunks(self.observations, len(item_indices)):
            ranks = build_rank_matrix(chunk, item_indices)
            is_relevant = np.count_nonzero(ranks > 0, axis=1) > 1
            wins += count_pairwise_wins(ranks[is_relevant], chunk.counts[is_relevant].astype(float))
        return wins

    def _count_common_votes(self, item: int, other_item: int) -> int:
        ranks = build_rank_matrix(self.observations, np.array([item, other_item]))
        return int(self.counts @ ~np.isnan(ranks.sum(axis=1)))

    def __repr__(self) -> str:
        observations = self.observations.combined
        noun = "ballots" if observations.contexts else "judges"
        parts = [f"{self.n_judges:,} {noun} × {len(self.items):,} items", observations.kind]
        if not observations.is_complete:
            cell_count = observations.ballot_count * len(self.items)
            parts.append(f"{len(observations.values) / cell_count:.0%} filled")
        if observations.has_groups:
            parts.append("with groups")
        return f"<Profile: {', '.join(parts)}>"
