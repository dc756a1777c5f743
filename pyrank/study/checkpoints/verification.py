"""Checks on resuming that the current code and data still reproduce the saved chunks."""

import warnings
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from pyrank.arrays import FloatArray
from pyrank.errors import InputError
from pyrank.study.accumulator import find_sums_of_rules
from pyrank.study.checkpoints.store import CheckpointStore
from pyrank.study.chunks import Chunk, ChunkResult, Probe
from pyrank.study.grid_point import GridPoint
from pyrank.study.keys import get_generator_key
from pyrank.study.simulation import Simulation
from pyrank.study.workers import WorkerPool

_MIN_PROBE_REPLICATES = 64
_CHUNK_TO_PROBE_RATIO = 16
_RELATIVE_TOLERANCE = 1e-12  # math libraries differ in the last bits of a fractional power
_RUN_CALLER_STACK_LEVEL = 4


class _Outcome(Enum):
    REPRODUCED = auto()
    CHANGED = auto()
    NONDETERMINISTIC = auto()


def compute_probe(simulation: Simulation, chunk: Chunk) -> Probe | None:
    """Return a probe for the first chunk of a grid point, unless the whole chunk is as small."""
    replicate_count = max(_MIN_PROBE_REPLICATES, chunk.replicate_count // _CHUNK_TO_PROBE_RATIO)
    if chunk.first_replicate > 0 or replicate_count >= chunk.replicate_count:
        return None
    return Probe(replicate_count, simulation.run_replicates(0, replicate_count))


def verify_checkpoints(
    store: CheckpointStore, points: Sequence[GridPoint], pool: WorkerPool
) -> None:
    """Recompute saved replicates of each grid point, and raise `InputError` if they differ."""
    tasks = [(points[result.chunk.point_index], result) for result in _select_chunks(store)]
    if not tasks:
        return
    is_deterministic = True
    with pool.run_tasks(_recompute_chunk, tasks) as outcomes:
        for chunk, outcome in outcomes:
            if outcome is _Outcome.CHANGED:
                raise _create_stale_error(store, points[chunk.point_index], chunk)
            if outcome is _Outcome.NONDETERMINISTIC:
                is_deterministic = False
    if not is_deterministic:
        warnings.warn(
            f"the chunks in {store.directory} are used without verification: a custom rule or "
            "model returns different results on each call with the same arguments",
            RuntimeWarning,
            stacklevel=_RUN_CALLER_STACK_LEVEL,
        )


def _select_chunks(store: CheckpointStore) -> list[ChunkResult]:
    """Return the first saved chunk of each grid point, and for version 1 the last one too.

    Version 1 has no source hashes and can hold chunks from before and after an edit.
    """
    first_results: dict[int, ChunkResult] = {}
    last_results: dict[int, ChunkResult] = {}
    for result in store.load_chunks():
        index = result.chunk.point_index
        if index not in first_results or result.chunk < first_results[index].chunk:
            first_results[index] = result
        if index not in last_results or result.chunk > last_results[index].chunk:
            last_results[index] = result
    selected = {result.chunk: result for result in first_results.values()}
    if store.is_version_1:
        selected |= {result.chunk: result for result in last_results.values()}
    return [selected[chunk] for chunk in sorted(selected)]


def _recompute_chunk(point: GridPoint, saved: ChunkResult) -> tuple[Chunk, _Outcome]:
    """Compare the probe of `saved`, or all of it if it has none, with a new computation."""
    chunk = saved.chunk
    expected = saved.probe or Probe(chunk.replicate_count, saved.sums)
    simulation = Simulation(point)
    sums = simulation.run_replicates(chunk.first_replicate, expected.replicate_count)
    if _reproduces_sums(point, sums, expected.sums):
        return chunk, _Outcome.REPRODUCED
    repeated_sums = simulation.run_replicates(chunk.first_replicate, expected.replicate_count)
    if _are_sums_equal(sums, repeated_sums):
        return chunk, _Outcome.CHANGED
    return chunk, _Outcome.NONDETERMINISTIC


def _reproduces_sums(point: GridPoint, sums: FloatArray, saved_sums: FloatArray) -> bool:
    if sums.shape == saved_sums.shape:
        return _are_sums_equal(sums, saved_sums)
    # An earlier release saved it. Its sampled rules have the same risk, but drew other orders.
    is_comparable = find_sums_of_rules(
        [not point.is_sampled(rule) for rule in point.rules], len(sums)
    )
    return _are_sums_equal(sums[:, : saved_sums.shape[1]][is_comparable], saved_sums[is_comparable])


def _are_sums_equal(sums: FloatArray, other_sums: FloatArray) -> bool:
    return np.allclose(sums, other_sums, rtol=_RELATIVE_TOLERANCE, atol=0)


def _create_stale_error(store: CheckpointStore, point: GridPoint, chunk: Chunk) -> InputError:
    path = store.get_chunk_path(chunk)
    return InputError(
        f"{store.directory} holds a study that differs in its results: recomputing {path} "
        f"({get_generator_key(point.generator)}, n_items={point.item_count}, "
        f"n_judges={point.judge_count}) gives other sums. A rule, a model, data that they read or "
        "that file has changed: restore it to resume, or choose another output directory",
        code="stale_checkpoint",
        path=str(path),
    )
