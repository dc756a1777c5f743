import json

import numpy as np
import pytest
from support.cli import invoke_cli

import pyrank as pr
from pyrank.study import ScorePanel, SparseAssignment

ITEM_COUNT = 40
TOP = 8
PANEL = SparseAssignment(ScorePanel(noise=0.7, offset_sd=1), 5)


@pytest.fixture(scope="module")
def result():
    profile = PANEL.sample(range(1, ITEM_COUNT + 1), 12, rng=0)
    return pr.rank(profile, draws=300, rng=0, n_jobs=1)


def test_adaptive_panel_spends_same_budget_near_cutoff(result):
    even, adaptive = (
        panel.sample(np.arange(1, ITEM_COUNT + 1), 12, 0).n_reviews
        for panel in pr.Study.from_result(result, 4, TOP).models
    )
    assert set(even) == {4}
    assert adaptive.sum() == even.sum()
    assert adaptive[TOP - 4 : TOP + 4].mean() > adaptive[-15:].mean() + 2


def test_fitted_panel_predicts_risk_of_panel_that_was_fitted(result):
    fitted_panel = pr.Study.from_result(result, 2, TOP).models[0]
    models = [fitted_panel, SparseAssignment(PANEL.model, 2), SparseAssignment(ScorePanel(0.7), 2)]
    study = pr.Study(ITEM_COUNT, 12, models, "mean_score", pr.Loss.top(TOP), 100)
    predicted_risk, true_risk, risk_without_offsets = study.run()["risk"]
    assert predicted_risk == pytest.approx(true_risk, rel=0.25)
    assert predicted_risk > 1.25 * risk_without_offsets


def test_plan_command_writes_rows_and_plot(result, tmp_path):
    result.profile.table().to_csv(tmp_path / "reviews.csv")
    options = ["--top", TOP, "--reviews", "1,4", "--replicates", 2, "--jobs", 1, "--json"]
    options += ["--score", "score", "--unranked", "unseen", "--plot", tmp_path / "plan.png"]
    rows = json.loads(invoke_cli("plan", tmp_path / "reviews.csv", *options).stdout)["rows"]
    assert len({(row["reviews_per_item"], row["assignment"], row["rule"]) for row in rows}) == 8
    assert (tmp_path / "plan.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [((3,), "top must be"), ((3, ITEM_COUNT), "top must be"), ((13, TOP), "reviews_per_item")],
)
def test_from_result_raises_input_error_when_out_of_range(result, arguments, expected_message):
    with pytest.raises(pr.InputError, match=expected_message):
        pr.Study.from_result(result, *arguments)


def test_from_result_raises_input_error_when_ballots_are_ranks():
    posterior = pr.fit(pr.Profile.from_ranks([[1, 2, 3]]), draws=10)
    with pytest.raises(pr.InputError, match="requires reviews with scores"):
        pr.Study.from_result(posterior, 1, 1)
