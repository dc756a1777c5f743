"""The factors by which ballots are clustered, and the sentence that names them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pyrank.arrays import FloatArray, IntArray
from pyrank.data.label_encoding import factorize_labels
from pyrank.data.observations import Observations
from pyrank.summary.note import Note

type FactorName = Literal["cell", "context", "judge", "jury"]

_NO_INDEX = -1
_MAX_CELLS_PER_VOTE = 0.98


@dataclass(frozen=True, eq=False)
class Factor:
    """A partition of the votes into clusters. A cell is one judge in one context.

    Attributes
    ----------
    name : {"cell", "context", "judge", "jury"}
    indices : ndarray
        Each ballot's cluster.
    multiplicities : ndarray
        The number of independent, identical clusters that each index represents.
    parent : Factor or None
        The finer partition whose variance is already counted. `None` means single votes.
    """

    name: FactorName
    indices: IntArray
    multiplicities: FloatArray
    parent: Factor | None = None

    @property
    def cluster_count(self) -> int:
        """The number of clusters, including their multiplicities."""
        return int(self.multiplicities.sum())


def find_factors(observations: Observations, includes_single_votes: bool) -> list[Factor]:
    """Return each factor that is coarser than its parent, after that parent.

    Contexts and judges may be crossed or nested, and both have the cells as their parent. With
    `includes_single_votes`, the cells are a factor even if each has one vote.
    """
    judges, contexts = observations.judge_indices, observations.context_indices
    candidates: dict[FactorName, IntArray] = {}
    if observations.kind != "pairs" and not observations.contexts:
        # A ballot with count n represents n judges.
        if includes_single_votes:
            candidates["cell"] = np.full(len(judges), _NO_INDEX)
    elif observations.contexts and observations.judges:
        cells = np.where(contexts < 0, _NO_INDEX, contexts * (judges.max() + 2) + judges + 1)
        candidates = {"cell": cells, "context": contexts, "judge": judges}
    elif observations.contexts or observations.judges:
        candidates = {"context": contexts} if observations.contexts else {"judge": judges}
    if observations.judge_groups:
        groups, codes = factorize_labels(observations.judge_groups)
        is_missing = np.array([group is None for group in groups])[codes]
        own_codes = len(groups) + np.arange(len(codes)) if "judge" in candidates else _NO_INDEX
        candidates["jury"] = np.append(np.where(is_missing, own_codes, codes), _NO_INDEX)[judges]

    factors: dict[FactorName, Factor] = {}
    for name, codes in candidates.items():
        parent = factors.get("cell")
        if name == "jury":
            parent = factors.get("judge", parent)
        factor = _create_factor(name, codes, observations, parent)
        max_count = observations.vote_count if parent is None else parent.cluster_count
        if name == "cell":  # A few repeated votes are counted by both their context and judge.
            max_count = math.ceil(_MAX_CELLS_PER_VOTE * max_count)
        is_required = name == "cell" and includes_single_votes
        if factor.cluster_count > 1 and (factor.cluster_count < max_count or is_required):
            factors[name] = factor
    return list(factors.values())


def is_single_cluster(observations: Observations) -> bool:
    """Return whether all the votes are in one context, and not from several named judges."""
    if len(observations.contexts) != 1 or observations.context_indices.min() < 0:
        return False
    return len(observations.judges) <= 1


def describe_population(observations: Observations, factors: Sequence[Factor]) -> Note:
    """Say in one sentence what the draws generalize over. `factors` are those that were applied."""
    context_count, judge_count = len(observations.contexts), len(observations.judges)
    if is_single_cluster(observations):
        text = (
            f"All the votes are on one prompt or round, {observations.contexts[0]!r}, which cannot "
            "show how others would go, so every pair is a close call; to rank it alone, read the "
            "data without that column."
        )
        return Note(text, code="single_cluster", context=observations.contexts[0])

    if observations.kind != "pairs" and not context_count:
        judge_count = observations.vote_count
    counts = {"judges": judge_count, "prompts or rounds": context_count}
    jury_count = next((factor.cluster_count for factor in factors if factor.name == "jury"), 0)
    counts["groups of judges"] = jury_count
    samples = [f"other {unit} like these {count:,}" for unit, count in counts.items() if count > 1]
    text = "The chances and ranges are about "
    text += ", and ".join(samples or ["further independent results like these"])
    if judge_count == 1:
        text += ", for this one judge only"
    if context_count == 1:
        text += ", on this one prompt or round only"
    fields = {"judge_count": judge_count, "context_count": context_count}
    return Note(f"{text}.", code="population", jury_count=jury_count, **fields)


def _create_factor(
    name: FactorName, codes: IntArray, observations: Observations, parent: Factor | None
) -> Factor:
    """Number the clusters. Each vote of a ballot without a code is a cluster of its own."""
    is_coded = codes != _NO_INDEX
    indices = np.empty(len(codes), np.int64)
    distinct_codes, indices[is_coded] = np.unique(codes[is_coded], return_inverse=True)
    copy_counts = observations.counts[~is_coded]
    indices[~is_coded] = len(distinct_codes) + np.arange(len(copy_counts))
    return Factor(name, indices, np.r_[np.ones(len(distinct_codes)), copy_counts], parent)
