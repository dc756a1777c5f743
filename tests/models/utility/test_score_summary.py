"""The columns, findings and plots of a result for scores."""

import tracemalloc

import numpy as np
import pytest
from matplotlib.figure import Figure

import pyrank as pr
from pyrank.models.draws import Draws
from pyrank.rendering.item_table import format_item_table

MERITS = np.linspace(20, 40, 6)
OFFSETS = np.linspace(-4, 4, 30)
BIAS = 3


@pytest.fixture(scope="module")
def result():
    """Return the result for scores on which lower is better."""
    judge_groups, item_groups = np.arange(30) % 3, np.arange(6) % 3
    means = MERITS - OFFSETS[:, None] - BIAS * (judge_groups[:, None] == item_groups)
    scores = np.random.default_rng(0).normal(means).round()
    profile = pr.Profile.from_scores(
        scores, lower_is_better=True, judge_groups=judge_groups, item_groups=item_groups
    )
    return pr.rank(profile, reliability=True, draws=200, rng=0)


def test_merit_is_negated_only_for_display_when_lower_is_better(result):
    table = result.table()
    assert table["merit"] == pytest.approx(-MERITS, abs=1)
    assert (np.diff([table["merit_low"], table["merit"], table["merit_high"]], axis=0) > 0).all()
    columns = {column.header: column for column in format_item_table(result.summarize()).statistics}
    assert [float(cell.text) for cell in columns["Merit"].cells] == pytest.approx(MERITS, abs=1)


def test_judge_table_recovers_offsets(result):
    table = result.judge_table()
    assert table["offset"] == pytest.approx(OFFSETS, abs=1.5)
    assert np.mean(table["reliability"]) == pytest.approx(1)
    assert {"scale_low", "noise_high"} <= table.columns.keys()
    assert 29 in result.findings()["judges"].fields["lenient_judges"]


def test_bias_finding_is_in_points(result):
    finding = result.findings()["bias"]
    assert finding.fields["gamma"] == pytest.approx(BIAS, abs=0.5)
    assert "points better" in finding


def test_plots_and_report_accept_utility_fit(result, tmp_path):
    assert pr.plot.trace(result, ax=Figure().add_subplot()).get_ylabel() == "σ"
    curve = pr.plot.agreement(result, ax=Figure().add_subplot()).lines[0].get_ydata()
    assert len(curve) == 5
    assert (np.diff(curve) > 0).all()
    result.report(tmp_path / "report.html")
    assert "points better" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("model", ["mallows", "utility"])
def test_table_omits_mean_score_when_units_differ(model):
    scores = np.random.default_rng(0).normal(np.arange(9), size=(3, 9)) * [[1], [1e3], [1e-3]]
    result = pr.rank(pr.Profile.from_scores(scores), model=model, draws=20, rng=0)
    assert "mean_score" not in result.table().columns


def test_findings_omit_prior_figures_when_no_item_has_two_scores():
    profile = pr.Profile.from_scores([[1, 2, np.nan, np.nan], [np.nan, np.nan, 4, 6]])
    findings = pr.rank(profile, draws=50, rng=0).findings()
    assert findings["agreement"].code == "unidentified_noise"
    assert "judges" not in findings


def test_summary_memory_follows_entries_when_scores_are_sparse():
    size = 3000
    rng = np.random.default_rng(0)
    judges = np.arange(size).repeat(3)
    items = (judges + np.tile([0, 1, 37], size)) % size
    labels = {index: index % 5 for index in range(size)}
    scores = rng.normal(rng.normal(size=size)[items]).round(1)
    profile = pr.Profile.from_frame(
        {"judge": judges, "item": items, "score": scores}, judge_groups=labels, item_groups=labels
    )
    tracemalloc.start()
    pr.rank(profile, loss=pr.Loss.top(1), draws=10, chains=1, rng=0).to_dict()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 8 * size**2


def test_draws_summarize_float32_views_without_copying():
    table = np.random.default_rng(0).normal(size=(2, 300, 500)).astype(np.float32)
    draws = Draws(None, np.ones((2, 300, 1), int), {"merit": table[..., :400]})
    assert np.shares_memory(draws.params["merit"], table)
    expected = np.quantile(table[..., :400], [0.05, 0.95], axis=(0, 1)).T
    np.testing.assert_allclose(draws.summarize_parameter("merit")["interval"], expected, 1e-5)


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(("best_scores", "is_outside"), [([10, 10, 10], True), ([8, 12, 9], False)])
def test_merit_note_explains_a_merit_outside_the_scores(best_scores, is_outside, lower_is_better):
    others = [[9, 8, 9], [7, 8, 8], [7, 6, 7], [5, 6, 6], [4, 5, 4], [5, 1, 4]]
    scores = np.array([best_scores, *others]).T
    profile = pr.Profile.from_scores(
        20 - scores if lower_is_better else scores, lower_is_better=lower_is_better
    )
    [note] = (n for n in pr.rank(profile, draws=200, rng=0).notes if n.code == "merit_in_points")
    assert ("outside the scores" in note) == is_outside


def test_findings_state_no_merit_spread_when_there_is_one_item():
    findings = pr.rank(pr.Profile.from_scores([[3], [4]]), draws=200, rng=0).findings()
    assert "single_item" in {note.code for note in findings.values()}


def test_direction_finding_quotes_one_judge_when_units_differ():
    scores = [[0.9, 0.8, 0.5, 0.3], [1290, 1250, 1100, 1000]]
    profile = pr.Profile.from_scores(scores, items=list("ABCD"), judges=["accuracy", "Elo"])
    text = " ".join(pr.rank(profile, draws=200, rng=0).findings().values())
    assert "'A' has 0.9 from 'accuracy', and that judge's scores run from 0.3 to 0.9." in text
