# /// script
# requires-python = ">=3.15"
# dependencies = ["highspy==1.16.1", "igraph==1.0.0", "numpy==2.6.0"]
# ///
"""Times exact linear ordering by igraph, and by the cutting-plane baseline on HiGHS."""

import runpy
from pathlib import Path

import igraph
import numpy as np
from measurement import answer_request, measure_solver


def solve_with_igraph(pair_counts):
    margins = pair_counts - pair_counts.T
    graph = igraph.Graph(len(pair_counts), np.argwhere(margins > 0).tolist(), directed=True)
    weights = margins[margins > 0]
    removed_arcs = graph.feedback_arc_set(weights.tolist(), method="ip")
    minority_cost = np.triu(np.minimum(pair_counts, pair_counts.T), 1).sum()
    return int(minority_cost + weights[removed_arcs].sum())


def measure_solvers(matrices, highs_baseline_path, timeout_seconds):
    """Return, by solver name, the outcome of `measure_solver` for each of `matrices`."""
    solvers = {"igraph": solve_with_igraph}
    if Path(highs_baseline_path).exists():
        baseline = runpy.run_path(highs_baseline_path)
        solvers["HiGHS"] = lambda counts: baseline["cost"](counts, baseline["solve"](counts))
    return {
        name: [measure_solver(solve, np.array(matrix), timeout_seconds) for matrix in matrices]
        for name, solve in solvers.items()
    }


if __name__ == "__main__":
    answer_request(measure_solvers)
