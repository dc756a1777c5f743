"""The distribution of a judge's ballot, given the true order."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyrank._core import mallows as core
from pyrank.arrays import FloatArray, IntArray, Seed, resolve_seed
from pyrank.data.groups import Groups
from pyrank.errors import InputError
from pyrank.labels import Label, is_keyed_by
from pyrank.limits import MAX_CELLS, MAX_FIT_ITEMS
from pyrank.models.prior import SHARED_PARAMETERS, validate_shared_parameter
from pyrank.profile import Profile
from pyrank.validation import validate_integer, validate_type


@dataclass(frozen=True)
class VoteModel:
    """Gordon and Truchon's model of judges who observe the true order with error.

    If item s is truly `gap` ranks ahead of item t, the log-odds that a judge agrees are
    `alpha + beta * (gap - 1) + gamma * (own[s] - own[t])`, where `own` indicates the items of the
    judge's group. A ballot's probability is the product over all pairs, normalized over the linear
    orders. `beta = gamma = 0` is the Mallows model.

    Parameters
    ----------
    alpha : float
        The log-odds of ordering two adjacent items correctly, from 0 to 100.
    beta : float
        The increase in the log-odds for each further rank of distance, from 0 to 100.
    gamma : float
        The in-group bias, from -100 to 100.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> from pyrank import VoteModel
    >>> model = VoteModel(alpha=1.0)
    >>> model.sample([1, 2, 3], n_judges=5, rng=0).ranks.shape
    (5, 3)
    >>> print(model.pair_probabilities(2)[0, 1].round(3))
    0.731
    """

    alpha: float
    beta: float = 0.0
    gamma: float = 0.0

    def __post_init__(self) -> None:
        for name in SHARED_PARAMETERS:
            object.__setattr__(self, name, validate_shared_parameter(name, getattr(self, name)))

    @property
    def params(self) -> tuple[float, float, float]:
        """`(alpha, beta, gamma)`."""
        return self.alpha, self.beta, self.gamma

    def log_normalizer(self, m: int, own: Iterable[int] = ()) -> float:
        """Compute the logarithm of the normalizing constant Z.

        Parameters
        ----------
        m : int
            The number of items, at most 5,000.
        own : iterable of int
            The true ranks of the judge's in-group items.

        Returns
        -------
        float

        Raises
        ------
        InputError
            If `m` or a rank in `own` is out of range.
        """
        return core.compute_log_normalizer(self.params, *_validate_rank_pattern(m, own))

    def pair_probabilities(self, m: int, own: Iterable[int] = ()) -> FloatArray:
        """Compute the pairwise marginals of a ballot, which differ from the logistic function.

        Parameters
        ----------
        m : int
            The number of items, at most 5,000.
        own : iterable of int
            The true ranks of the judge's in-group items.

        Returns
        -------
        ndarray of float
            `[i, j]` is the probability that a judge puts true rank `i + 1` ahead of true rank
            `j + 1`.

        Raises
        ------
        InputError
            If `m` or a rank in `own` is out of range.
        """
        return core.compute_pair_probabilities(self.params, *_validate_rank_pattern(m, own))

    def log_likelihood(self, profile: Profile, true_ranks: ArrayLike) -> float:
        """Compute the log probability of ballots.

        Parameters
        ----------
        profile : Profile
            The ballots. The probability of one with ties is the sum over its linear extensions.
        true_ranks : array_like or mapping
            Each item's true rank, aligned with `profile.items` or keyed by label.

        Returns
        -------
        float

        Raises
        ------
        InputError
            If `true_ranks` is not a permutation of 1 … item count.
        """
        observations = validate_type("profile", profile, Profile).observations
        ranks: Any = true_ranks
        if is_keyed_by(ranks, observations.items):
            ranks = [ranks.get(item) for item in observations.items]
        order = convert_true_ranks_to_order(ranks)
        if len(order) != len(observations.items):
            raise InputError(
                f"there are {len(observations.items)} items, but {len(order)} true ranks",
                code="shape_mismatch",
                parameter="true_ranks",
            )
        ballot_log_likelihoods = core.compute_log_likelihood(
            self.params, observations.rank_matrix[:, order], observations.in_group_matrix[:, order]
        )
        return float(ballot_log_likelihoods @ observations.counts)

    def sample(
        self,
        true_ranks: ArrayLike,
        n_judges: int = 9,
        rng: Seed = None,
        *,
        items: Iterable[Label] | None = None,
        judge_groups: Groups | None = None,
        item_groups: Groups | None = None,
    ) -> Profile:
        """Sample independent complete ballots.

        Parameters
        ----------
        true_ranks : array_like
            Each item's true rank. 1 is best.
        n_judges : int
            The number of ballots.
        rng : int or numpy.random.Generator, optional
            The seed.
        items : iterable of Label, optional
            The items' labels. The default is 0, 1, 2, …
        judge_groups, item_groups : sequence or mapping, optional
            Each judge's and each item's group. `gamma` applies where they are equal.

        Returns
        -------
        Profile

        Raises
        ------
        InputError
            If `true_ranks` is not a permutation of 1 … item count, or `n_judges` is out of range.
        """
        order = convert_true_ranks_to_order(true_ranks)
        judge_count = validate_integer("n_judges", n_judges, 1, MAX_CELLS // len(order))
        # All-tied ballots resolve the labels and groups that the sampled ballots depend on.
        template = Profile.from_ranks(
            np.ones((judge_count, len(order))),
            items,
            judge_groups=judge_groups,
            item_groups=item_groups,
        )
        ranks = core.sample_ballots(self.params, template.own[:, order], resolve_seed(rng))
        return Profile.from_ranks(
            ranks[:, np.argsort(order)],
            template.items,
            judge_groups=template.judge_groups,
            item_groups=template.item_groups,
        )


def convert_true_ranks_to_order(true_ranks: ArrayLike) -> IntArray:
    """Return the item indices, best first, if `true_ranks` is a permutation of 1 … item count."""
    ranks = np.asarray(true_ranks)
    if ranks.ndim != 1 or ranks.dtype.kind not in "iuf" or not 1 <= len(ranks) <= MAX_FIT_ITEMS:
        message = f"true_ranks must be one number for each of 1 to {MAX_FIT_ITEMS:,} items"
    elif not np.array_equal(np.sort(ranks), np.arange(1, len(ranks) + 1)):
        message = f"true_ranks must hold each rank from 1 to {len(ranks)} once, 1 for best"
    else:
        return np.argsort(ranks)
    raise InputError(message, code="invalid_value", parameter="true_ranks")


def _validate_rank_pattern(item_count: int, in_group_ranks: Iterable[int]) -> tuple[int, list[int]]:
    """Return the item count and the 0-based positions of the in-group items."""
    item_count = validate_integer("m", item_count, 1, MAX_FIT_ITEMS)
    ranks = in_group_ranks if isinstance(in_group_ranks, Iterable) else [in_group_ranks]
    positions = [validate_integer("a rank in own", rank, 1, item_count) - 1 for rank in ranks]
    return item_count, positions
