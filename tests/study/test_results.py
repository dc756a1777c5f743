import math

from matplotlib.figure import Figure
from scipy import stats

import pyrank as pr


def test_judges_needed_returns_smallest_sufficient_panel():
    # On two items the winner is right exactly when the majority is.
    judge_counts = range(1, 16, 2)
    judge_accuracy = 1 / (1 + 1 / math.e)
    expected_count = min(
        count for count in judge_counts if stats.binom.sf(count // 2, count, judge_accuracy) > 0.9
    )
    results = pr.Study(2, judge_counts, pr.VoteModel(1), "borda", replicates=20_000).run()
    assert results.judges_needed(right_winner=0.9)["n_judges"] == [expected_count]
    assert results.judges_needed(risk=0)["n_judges"] == [None]


def test_plot_draws_selected_rows():
    models = [pr.VoteModel(alpha) for alpha in (0.6, 0.2)]
    results = pr.Study(4, [3, 5], models, {"_a $\\b$": "borda"}, replicates=50).run()
    ax = Figure().subplots()
    assert results.plot("alpha", ax=ax, n_judges=5) is ax
    (line,) = ax.lines
    assert line.get_xydata().tolist() == [[0.2, results["risk"][3]], [0.6, results["risk"][1]]]
    assert ax.get_legend().get_texts()[0].get_text() == "_a $\\b$"
    ax.figure.draw_without_rendering()
    assert len(results.plot(ax=Figure().subplots()).lines) == 2
