"""Finds groups of judges that rate another group's items unlike the other judges do.

A cell is one jury (a group of judges) and one item, and a block is the cells of one jury and one
group of items. A jury shares some taste for every item, so its judges are not independent. The
variance of that taste is estimated, and a block is a discovery only if it exceeds it.
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import brentq
lazy from scipy.special import ndtri, stdtr
lazy from scipy.stats import false_discovery_control

from pyrank.arrays import BoolArray, FloatArray, IntArray
from pyrank.data.ballot_ranks import RankedEntries
from pyrank.data.label_encoding import factorize_labels, rank_labels, take_labels
from pyrank.errors import InputError
from pyrank.labels import Labels, format_labels
from pyrank.models.base import FittedModel
from pyrank.models.effects import predict_win_shares
from pyrank.summary.note import Note
from pyrank.table import Table
from pyrank.validation import validate_float

DEFAULT_FALSE_DISCOVERY_RATE = 0.1

_COLUMNS = "judge_group", "item_group", "affinity", "sd", "p_value", "q_value", "discovery"
_CENTERING_ROUNDS = 20
_MAX_EXCLUSION_ROUNDS = 5
_MIN_UNEXPLAINED_FRACTION = 1e-6  # A block with less determines its own fitted value.
_MIN_VARIANCE = 1e-12
_MIN_WITHIN_BLOCK_FRACTION = 0.25  # of the cells, to estimate taste from within the blocks
_MUTUAL_WEIGHT = 0.2
_MAX_MUTUAL_P_VALUE = 0.02  # A one-way affinity then passes for mutual at most 1% of the time.
_MAX_DESCRIBED_PAIRS = 5


class _Cells(NamedTuple):
    juries: IntArray
    items: IntArray
    means: FloatArray
    variances: FloatArray  # of each mean, if the jury's judges were independent


class _BlockTests(NamedTuple):
    affinities: FloatArray
    standard_errors: FloatArray
    p_values: FloatArray  # NaN where a block cannot be measured


def estimate_affinities(
    fit: FittedModel, false_discovery_rate: float = DEFAULT_FALSE_DISCOVERY_RATE
) -> Table:
    """Return the table of `Result.estimate_affinities`."""
    false_discovery_rate = validate_float("false_discovery_rate", false_discovery_rate, 0, 1)
    observations = fit.observations
    if not observations.has_groups:
        raise InputError(
            "affinities require groups for both the judges and the items",
            code="unsupported_data",
            parameter="groups",
        )
    jury_labels, judge_juries = _encode_groups((*(observations.judge_groups or ()), None))
    group_labels, item_groups = _encode_groups(observations.item_groups or ())
    cells = _collect_cells(fit, judge_juries)
    if not len(cells.means):
        return Table(dict.fromkeys(_COLUMNS, ()))
    keys, blocks = np.unique(
        cells.juries * (item_groups.max() + 1) + item_groups[cells.items], return_inverse=True
    )
    juries, groups = np.divmod(keys, item_groups.max() + 1)
    is_named = (juries < len(jury_labels)) & (groups < len(group_labels))

    pairs = {
        (jury_labels[juries[block]], group_labels[groups[block]]): block
        for block in np.flatnonzero(is_named)
    }
    reverse_blocks = np.full(len(keys), -1)
    reverse_blocks[is_named] = [pairs.get((group, jury), -1) for jury, group in pairs]

    # A strong affinity distorts the baselines of its jury and its items, so it is left out of them.
    is_excluded = np.zeros(len(keys), bool)
    for _ in range(_MAX_EXCLUSION_ROUNDS):
        tests = _test_blocks(cells, blocks, is_excluded)
        is_tested = is_named & ~np.isnan(tests.p_values)
        p_values = _add_mutual_evidence(tests, reverse_blocks)
        q_values = np.ones(len(keys))
        q_values[is_tested] = false_discovery_control(p_values[is_tested])
        is_candidate = is_tested & (q_values <= false_discovery_rate) & ~is_excluded
        strengths = np.where(is_candidate, abs(tests.affinities) / tests.standard_errors, 0)
        is_new = is_candidate & _is_largest(strengths, juries) & _is_largest(strengths, groups)
        if not is_new.any():
            break
        is_excluded |= is_new

    rows = np.flatnonzero(is_tested)
    rows = rows[np.argsort(p_values[rows].astype(np.float32), kind="stable")]
    columns = (
        take_labels(jury_labels, juries[rows]),
        take_labels(group_labels, groups[rows]),
        *(values[rows] for values in (tests.affinities, tests.standard_errors, p_values, q_values)),
        q_values[rows] <= false_discovery_rate,
    )
    return Table(dict(zip(_COLUMNS, columns, strict=True)))


def describe_affinities(table: Table) -> Note | None:
    """Return the finding on the discoveries in `table`, if there are any."""
    discoveries = [row for row in table if row["discovery"]]
    if not discoveries:
        return None
    clauses = [
        f"judges of {format_labels([row['judge_group']])} rate "
        f"{format_labels([row['item_group']])} {'higher' if row['affinity'] > 0 else 'lower'}"
        for row in discoveries[:_MAX_DESCRIBED_PAIRS]
    ]
    if len(discoveries) > len(clauses):
        clauses.append(f"and {len(discoveries) - len(clauses):,} more")
    return Note(
        f"Compared with the other judges, {len(discoveries):,} of {len(table):,} pairs of groups "
        f"stand out: {'; '.join(clauses)}. Up to {DEFAULT_FALSE_DISCOVERY_RATE:.0%} of such "
        "findings are expected to be chance. They show a pattern, not its cause, which may be a "
        "shared taste or language. The order is not corrected for them.",
        code="group_affinity",
        pairs=[(row["judge_group"], row["item_group"]) for row in discoveries],
    )


def _encode_groups(member_groups: Labels) -> tuple[Labels, IntArray]:
    """Return the sorted groups and each member's index. A member without one gets a new index."""
    has_group = np.array([group is not None for group in member_groups])
    labels, codes = factorize_labels([group for group in member_groups if group is not None])
    numbers = rank_labels(labels)
    indices = len(labels) + np.cumsum(~has_group) - 1
    indices[has_group] = numbers[codes]
    return take_labels(labels, np.argsort(numbers)), indices


def _collect_cells(fit: FittedModel, judge_juries: IntArray) -> _Cells:
    """Average the residuals by jury and item. In-group entries are left to γ."""
    observations = fit.observations
    if observations.kind == "pairs":
        ballots, items = observations.entry_ballot_indices, observations.item_indices
        values = np.outer(observations.values[0::2] - predict_win_shares(fit), [1, -1]).ravel()
        is_used = ~observations.entry_in_group
    else:
        entries = RankedEntries.from_observations(observations)
        ballots, items = entries.ballot_indices, entries.item_indices
        sizes = np.diff(entries.offsets)[ballots]
        values = ndtri(0.5 - entries.centered_midranks / sizes)
        is_used = ~entries.is_in_group & (sizes > 1)
    ballots, items, values = ballots[is_used], items[is_used], values[is_used]
    weights = observations.weighted_counts[ballots]
    if observations.kind != "pairs":
        values = _remove_effects(values, weights, ballots, items)

    item_count = len(observations.items)
    keys = judge_juries[observations.judge_indices[ballots]] * item_count + items
    keys, cells = np.unique(keys, return_inverse=True)
    totals = np.bincount(cells, weights)
    means = np.bincount(cells, weights * values) / totals
    within_count = observations.counts[ballots].sum() - len(keys)
    variance = weights @ (values - means[cells]) ** 2 / max(within_count, 1)
    juries, cell_items = np.divmod(keys, item_count)
    return _Cells(juries, cell_items, means, (variance + _MIN_VARIANCE) / totals)


def _test_blocks(cells: _Cells, blocks: IntArray, is_excluded: BoolArray) -> _BlockTests:
    """Compare each block with what the cells outside it and outside `is_excluded` predict."""
    is_fitted = ~is_excluded[blocks]
    taste_variance = 0.0
    for _ in range(2):  # The weights depend on the variance that the residuals give.
        weights = 1 / (cells.variances + taste_variance)
        residuals = _remove_effects(cells.means, weights * is_fitted, cells.juries, cells.items)
        item_shares = _compute_shares(weights, weights, is_fitted, cells.items)
        block_weights = np.bincount(blocks, weights)
        jury_shares = _compute_shares(block_weights[blocks], weights, is_fitted, cells.juries)
        unexplained = (1 - item_shares) * (1 - jury_shares)
        is_measured = unexplained > _MIN_UNEXPLAINED_FRACTION
        unexplained[~is_measured] = _MIN_UNEXPLAINED_FRACTION
        information = np.bincount(blocks, weights * unexplained)
        affinities = np.bincount(blocks, weights * residuals)
        affinities /= np.where(is_excluded, block_weights, information)

        deviations = residuals - _compute_means(residuals, weights, blocks)[blocks]
        within_fractions = (1 - item_shares) * (1 - weights / block_weights[blocks])
        fractions = np.where(is_measured & is_fitted, unexplained, 0)
        if within_fractions.sum() < _MIN_WITHIN_BLOCK_FRACTION * fractions.sum():
            deviations = residuals  # Most groups have one item, so the other blocks are the null.
        else:
            fractions = within_fractions
        degrees_of_freedom = fractions.sum()
        taste_variance = _estimate_taste_variance(deviations, fractions, cells.variances)

    errors = np.bincount(blocks, unexplained / (cells.variances + taste_variance)) ** -0.5
    p_values = 2 * stdtr(max(degrees_of_freedom, 1), -abs(affinities) / errors)
    return _BlockTests(
        affinities, errors, np.where(np.bincount(blocks, is_measured) > 0, p_values, np.nan)
    )


def _add_mutual_evidence(tests: _BlockTests, reverse_blocks: IntArray) -> FloatArray:
    """Combine each p-value with that of two groups leaning alike, by weighted Bonferroni.

    With one item in each group, only a mutual affinity can exceed what taste explains.
    """
    has_reverse = (reverse_blocks >= 0) & ~np.isnan(tests.p_values[reverse_blocks])
    larger = np.maximum(tests.p_values, tests.p_values[reverse_blocks])
    has_same_sign = tests.affinities * tests.affinities[reverse_blocks] > 0
    mutual = np.where(has_same_sign & (larger <= _MAX_MUTUAL_P_VALUE), larger**2 / 2, 1)
    combined = np.minimum(tests.p_values / (1 - _MUTUAL_WEIGHT), mutual / _MUTUAL_WEIGHT)
    return np.where(has_reverse, np.minimum(combined, 1), tests.p_values)


def _estimate_taste_variance(
    deviations: FloatArray, fractions: FloatArray, variances: FloatArray
) -> float:
    """Paule and Mandel's estimate. A deviation has `fractions` of its cell's variance."""
    squares = np.where(fractions > _MIN_UNEXPLAINED_FRACTION, deviations**2, 0)

    def compute_excess(taste_variance: float) -> float:
        return float((squares / (variances + taste_variance)).sum() - fractions.sum())

    if not squares.any() or compute_excess(0) <= 0:
        return 0.0
    return float(brentq(compute_excess, 0, 2 * squares.sum() / fractions.sum()))


def _compute_shares(
    own_weights: FloatArray, weights: FloatArray, is_fitted: BoolArray, indices: IntArray
) -> FloatArray:
    """Return `own_weights` as shares of their level's fitted weight, which includes them."""
    totals = np.bincount(indices, weights * is_fitted)[indices]
    return np.asarray(own_weights / (totals + own_weights * ~is_fitted))


def _remove_effects(values: FloatArray, weights: FloatArray, *factors: IntArray) -> FloatArray:
    """Return the residuals of weighted least squares on `factors`, by alternating projections."""
    for _ in range(_CENTERING_ROUNDS):
        for indices in factors:
            values = values - _compute_means(values, weights, indices)[indices]
    return values


def _compute_means(values: FloatArray, weights: FloatArray, indices: IntArray) -> FloatArray:
    totals = np.bincount(indices, weights)
    return np.bincount(indices, weights * values) / np.where(totals > 0, totals, 1)


def _is_largest(values: FloatArray, indices: IntArray) -> BoolArray:
    maxima = np.zeros(indices.max() + 1)
    np.maximum.at(maxima, indices, values)
    return np.asarray(values == maxima[indices])
