"""`Result`: its summary, and the agreement of the front ends."""

from dataclasses import replace

import numpy as np
import pytest

import pyrank as pr
from pyrank.decision.rank_distribution import RankDistribution
from pyrank.rendering.item_table import format_item_table
from pyrank.table import Table


@pytest.fixture(scope="module")
def result():
    scores = np.random.default_rng(0).normal(-np.arange(6), 2, (5, 6))
    return pr.rank(pr.Profile.from_scores(scores, items="abcdef"), rng=0, draws=100)


def test_summary_matches_result_methods(result):
    summary = result.summarize(top=2)
    order = result.ranking.indices
    assert summary.order == result.order
    assert summary.borderline == result.borderline(2)
    assert summary.close_calls == result.close_calls()
    assert summary.table["p_ahead_of_next"] == [*result.pairwise()[order[:-1], order[1:]], None]
    assert summary.to_dict() == result.to_dict(2)


def test_to_dict_computes_no_item_by_item_matrix(result, monkeypatch):
    for name in ("_win_counts", "_rank_counts"):
        monkeypatch.setattr(RankDistribution, name, property(lambda _: pytest.fail("dense matrix")))
    assert len(replace(result).to_dict(2)["places"]) == 6


def test_item_table_formats_unknown_model_columns(result):
    summary = result.summarize()
    columns = {"win_rate": [0.5] * 6, "win_rate_sd": [0.1] * 6, "game_count": [1200] * 6}
    table = Table(summary.table.columns | columns)
    statistics = format_item_table(
        replace(summary, table=table, model_columns=tuple(columns))
    ).statistics
    first_row = {column.header: column.cells[0].text for column in statistics[-2:]}
    assert first_row == {"Win rate": "0.500", "Game count": "1,200"}


def test_findings_have_codes(result):
    findings = result.findings()
    assert findings["order"].code == "order_optimal"
    assert findings["convergence"].code == "not_converged"


@pytest.mark.parametrize("top", [0, 7, 1.5])
def test_report_raises_input_error_when_top_is_invalid(result, tmp_path, top):
    with pytest.raises(pr.InputError, match="top must be an integer from 1 to 6"):
        result.report(tmp_path / "report.html", top)
