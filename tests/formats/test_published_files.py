"""Published files are read with options alone, and agree with pandas or with published results."""

import numpy as np
import pandas as pd
import pytest

import pyrank as pr

EUROVISION = {"judge": "From country", "item": "To country"}


def get_mean_scores(profile):
    return pd.Series(profile.mean_scores, profile.items)


def test_eurovision_blank_means_no_points(real_data_directory):
    path = real_data_directory / "scores/original/eurovision2014_voting_sheet.csv"
    order = pr.rules.borda(pr.read(path, **EUROVISION, score="Points")).order
    assert order[0] == "Austria"
    assert order.index("Montenegro") > 14
    seats = [f"Jury {seat}" for seat in "ABCDE"]
    jurors = pr.read(
        path, **EUROVISION, columns=seats, values="ranks", unranked="unseen", unseen="-"
    )
    assert jurors.ranks[jurors.judges.index("Albania / Jury B"), jurors.items.index("Belarus")] == 8


def test_diving_sums_weighted_marks_and_asks_about_official_rank(real_data_directory):
    path = real_data_directory / "scores/original/Diving2000.csv"
    assert "official result" in pr.io.infer_schema(path).questions[0].text
    where = {"Event": "M3mSB", "Round": "Final"}
    profile = pr.read(path, score="JScore", where=where, weight="Difficulty", repeats="sum")
    marks = pd.read_csv(path).query("Event == 'M3mSB' and Round == 'Final'")
    totals = (marks.JScore * marks.Difficulty).groupby([marks.Judge, marks.Diver]).sum().unstack()
    assert profile.scores == pytest.approx(totals.loc[list(profile.judges), list(profile.items)])


def test_chopin_matches_published_means_and_asks_about_their_column(real_data_directory):
    path = real_data_directory / "scores/original/chopin_competition_scores.csv"
    options = {
        "item": "Imię i Nazwisko",
        "where": {"typ": "punkty", "stage": 1},
        "values": "scores",
    }
    schema = pr.io.infer_schema(path, **options)
    answers = [question.answers[0].options for question in schema.questions]
    assert answers == [{"ignore": ["Nr"]}, {"ignore": ["średnia ocena"]}]
    profile = pr.read(path, **schema.merge_options(*answers))
    published = pd.read_csv(path).astype({"stage": str}).query("typ == 'punkty' and stage == '1'")
    assert profile.mean_scores == pytest.approx(published["średnia ocena"], abs=0.01)


def test_formula_one_puts_retirements_last(real_data_directory):
    path = real_data_directory / "scores/original/formula1_2021.txt"
    markers = {"last": ["Ret", "DSQ"], "unseen": ["DNS", "WD"]}
    profile = pr.read(path, rows="items", values="ranks", ignore="points", **markers)
    race = profile.ranks[profile.judges.index("GBR")]
    assert (race[0], race[1]) == (np.nanmax(race), 1)  # Verstappen retired, and Hamilton won.
    assert profile.ranks.shape == (22, 21)


def test_leaderboards_match_pandas(real_data_directory):
    path = real_data_directory / "leaderboards/bakeoff_resamples.csv.gz"
    means = get_mean_scores(pr.read(path, score="accuracy", ballot="resample")).sort_index()
    assert means.tolist() == pytest.approx(
        pd.read_csv(path).groupby("model").accuracy.mean().tolist()
    )
    path = real_data_directory / "leaderboards/open_llm_20230915.csv"
    options = {"ignore": ["Average", "Parameters"], "repeats": "first", "similar": "distinct"}
    means = get_mean_scores(pr.read(path, values="scores", **options))
    assert means.tolist() == pytest.approx(
        pd.read_csv(path).drop_duplicates("Model").Average.tolist(), abs=0.1
    )
    path = real_data_directory / "leaderboards/tabarena_lite_results_per_split.csv"
    assert pr.io.infer_schema(path, score="metric_error").questions[0].code == "direction"
    path = real_data_directory / "leaderboards/arena_hard_local_battles.jsonl.gz"
    battles = pd.read_json(path, lines=True)
    assert pr.read(path).n_comparisons == (battles.model_a != battles.model_b).sum()
