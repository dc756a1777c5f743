"""Enumeration and counting of Hamiltonian paths."""

import itertools
import math
from collections.abc import Callable, Iterator, Sized

import numpy as np
from numpy.typing import NDArray

from pyrank._core import tournament as core
from pyrank.arrays import BoolArray
from pyrank.errors import InputError
from pyrank.labels import Labels

_MAX_BATCH_ELEMENTS = 4096  # the caller reads a batch while it is still in the CPU cache


def enumerate_label_paths(arcs: BoolArray, labels: Labels) -> Iterator[Labels]:
    """Return an iterator over the paths, each as a tuple of `labels`."""
    enumerator = core.PathEnumerator(arcs)
    batches = _generate_batches(lambda count: enumerator.take_labels(count, labels), len(arcs))
    return itertools.chain.from_iterable(batches)


def enumerate_index_paths(arcs: BoolArray) -> Iterator[NDArray[np.int32]]:
    """Return an iterator over batches of paths, each a paths × items array of row indices."""
    return _generate_batches(core.PathEnumerator(arcs).take_indices, len(arcs))


def count_paths(arcs: BoolArray) -> int:
    """Return the number of paths, which is the product of the counts in the strong components."""
    try:
        component_digits = core.count_hamiltonian_paths(arcs)
    except ValueError:
        component_size = max(map(len, core.find_strong_components(arcs)))
        raise InputError(
            f"counting the paths through a strong component of {component_size:,} items needs "
            "more than 1 GB; a component of up to 24 items can always be counted",
            code="limit_exceeded",
            component_size=component_size,
        ) from None
    return math.prod(map(_convert_digits, component_digits))


def _convert_digits(digits: list[int]) -> int:
    """Return the integer with these little-endian digits in base `2**DIGIT_BITS`."""
    return sum(digit << (core.DIGIT_BITS * index) for index, digit in enumerate(digits))


def _generate_batches[Batch: Sized](
    take_batch: Callable[[int], Batch], path_length: int
) -> Iterator[Batch]:
    """Yield batches whose size doubles from 1, so that the first path is returned immediately."""
    max_batch_size = _MAX_BATCH_ELEMENTS // path_length + 1
    batch_size = 1
    while len(batch := take_batch(batch_size)):
        yield batch
        batch_size = min(2 * batch_size, max_batch_size)
