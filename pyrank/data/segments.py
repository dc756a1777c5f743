"""Flat arrays that are split into consecutive segments. Segment i is `offsets[i]:offsets[i+1]`."""

import numpy as np

from pyrank.arrays import FloatArray, IntArray, compute_competition_ranks

_MAX_CELLS_PER_ENTRY = 4
_SMALL_MATRIX_CELLS = 2**20


def is_dense_enough(cell_count: int, entry_count: int) -> bool:
    """Whether a matrix of `cell_count` cells is small, or proportional in size to its entries."""
    return cell_count <= max(_SMALL_MATRIX_CELLS, _MAX_CELLS_PER_ENTRY * entry_count)


def compute_offsets(sizes: IntArray) -> IntArray:
    """Return the offsets of segments with these `sizes`."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=offsets[1:])
    return offsets


def find_segment_indices(offsets: IntArray, entry_indices: IntArray) -> IntArray:
    """Return the index of the segment that contains each entry."""
    return offsets.searchsorted(entry_indices, side="right") - 1


def select_segments(offsets: IntArray, segment_indices: IntArray) -> tuple[IntArray, IntArray]:
    """Return the offsets of the selected segments, and the original index of each entry in them."""
    starts = offsets[segment_indices]
    sizes = offsets[segment_indices + 1] - starts
    new_offsets = compute_offsets(sizes)
    return new_offsets, np.arange(new_offsets[-1]) + (starts - new_offsets[:-1]).repeat(sizes)


def compute_segment_ranks(keys: FloatArray, offsets: IntArray) -> FloatArray:
    """Return competition ranks within each segment, lowest key first."""
    sizes = np.diff(offsets)
    ranks = np.empty(len(keys))
    # Segments of one size form a matrix. There are at most √(2 × entries) distinct sizes.
    for size in np.unique(sizes[sizes > 0]):
        entry_indices = offsets[:-1][sizes == size, None] + np.arange(size)
        ranks[entry_indices] = compute_competition_ranks(keys[entry_indices])
    return ranks
