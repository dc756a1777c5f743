"""The two ISU rules, against their definitions and official results."""

import csv
import itertools

import numpy as np
import pytest

import pyrank as pr


def compute_isu94_keys(ranks):
    keys = []
    for ordinals in ranks.T:
        majority_rank = np.sort(ordinals)[len(ordinals) // 2]
        majority = ordinals[ordinals <= majority_rank]
        keys.append((majority_rank, -len(majority), majority.sum(), ordinals.sum()))
    return keys


def compute_isu98_keys(ranks):
    judges_in_favor = (ranks[:, :, None] <= ranks[:, None]).sum(axis=0)
    win_counts = (judges_in_favor >= judges_in_favor.T).sum(axis=1)
    return list(zip(-win_counts, -judges_in_favor.sum(axis=1), strict=True))


@pytest.mark.parametrize(
    ("rule", "compute_keys"),
    [(pr.rules.isu94, compute_isu94_keys), (pr.rules.isu98, compute_isu98_keys)],
)
def test_skating_rule_matches_definition(rule, compute_keys):
    rng = np.random.default_rng(4)
    for judge_count in list(range(1, 10)) * 10:
        profile = pr.Profile.from_ranks(rng.integers(1, 8, (judge_count, 5)))
        keys = compute_keys(profile.ranks)
        assert list(rule(profile).ranks) == [sorted(keys).index(key) + 1 for key in keys]


def test_isu94_matches_official_ranks(real_data_directory):
    with (real_data_directory / "preflib00006_official" / "official_placements.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 330
    for file_name, event_rows in itertools.groupby(rows, lambda row: row["file"]):
        ranking = pr.rules.isu94(pr.read(real_data_directory / "preflib00006" / file_name))
        official_ranks = {row["item"]: int(row["official_rank"]) for row in event_rows}
        assert dict(zip(ranking.items, ranking.ranks, strict=True)) == official_ranks


@pytest.mark.parametrize("event", ["ladies_free", "pairs_short", "pairs_free"])
def test_isu98_matches_official_ranks(real_data_directory, event):
    path = real_data_directory / "olympics2002" / f"{event}.csv"
    with path.open() as file:
        official_ranks = {row["item"]: int(row["official_rank"]) for row in csv.DictReader(file)}
    ranking = pr.rules.isu98(pr.read(path))
    assert dict(zip(ranking.items, ranking.ranks, strict=True)) == official_ranks
