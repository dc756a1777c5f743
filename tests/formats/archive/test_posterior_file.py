"""Saving and loading a posterior."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.observations import assert_observations_equal, create_observations_with_every_field
from support.public_attributes import (
    LABELS_OF_EVERY_TYPE,
    collect_data_attributes,
    collect_posterior_attributes,
)

import pyrank as pr
from pyrank.summary.note import Note

VERSION_1_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "archive_v1"
VERSION_1_ATTRIBUTES = json.loads((VERSION_1_DIRECTORY / "expected.json").read_text())
CORRUPTION_STEP_BYTES = 29


def create_posterior(items, **options):
    rng = np.random.default_rng(0)
    ranks = pr.Posterior.from_draws(rng.normal(size=(2, 50, len(items)))).rank_draws
    params = {"alpha": rng.random((2, 50)), "beta": np.zeros((2, 50)), "u": rng.random((2, 50, 3))}
    return pr.Posterior(items, ranks, params, **options)


def read_members(path):
    with np.load(path) as archive:
        members = dict(archive)
    return json.loads(members.pop("header").tobytes()), members


def write_members(path, header, members):
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **members)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fit.npz"


def test_load_restores_every_attribute(tmp_path):
    profile = pr.Profile.from_scores(
        [[1, 2, np.nan], [3, 3, 1]], "abc", [("x", 1), 2], [3, 1], ["FR", None], ["FR", "US", "US"]
    )
    settings = {"seed": 2**64 - 1, "prior": {"tuple": [1, 2.5], "maximum": float("inf")}}
    saved = create_posterior("abc", notes=["A note."], settings=settings, profile=profile)
    saved.save(tmp_path / "fit.any")
    loaded = pr.load(tmp_path / "fit.any")
    assert (loaded.items, loaded.notes, loaded.settings) == (saved.items, saved.notes, settings)
    np.testing.assert_equal(loaded.rank_draws, saved.rank_draws)
    np.testing.assert_equal(loaded.params, saved.params)
    assert_observations_equal(loaded.profile.observations, profile.observations)
    assert [path.name for path in tmp_path.iterdir()] == ["fit.any"]


def test_load_restores_optional_observation_fields(path):
    observations = create_observations_with_every_field()
    create_posterior("abc", profile=pr.Profile(observations)).save(path)
    assert_observations_equal(pr.load(path).profile.observations, observations)


def test_load_restores_note_code_and_fields(path):
    note = Note("Text.", code="example", items=("a", ("b", 1)), share=0.5)
    create_posterior("ab", notes=[note]).save(path)
    [loaded_note] = pr.load(path).notes
    assert (loaded_note, loaded_note.code, loaded_note.fields) == (note, note.code, note.fields)


def test_load_preserves_label_types(path):
    create_posterior(LABELS_OF_EVERY_TYPE).save(path)
    assert list(map(repr, pr.load(path).items)) == list(map(repr, LABELS_OF_EVERY_TYPE))


def test_loaded_fit_finds_same_map_order(path):
    profile = pr.Profile.from_ranks([[1, 2, 3, 4], [2, 1, 3, 4], [1, 3, 2, 2]], "abcd")
    fitted = pr.fit(profile, draws=100, rng=0)
    fitted.save(path)
    loss = pr.Loss.all_or_nothing()
    actual, expected = pr.load(path).optimal_order(loss), fitted.optimal_order(loss)
    np.testing.assert_equal(vars(actual), vars(expected))


def test_save_writes_documented_version_2_names(path):
    profile = pr.Profile(create_observations_with_every_field())
    create_posterior("abc", notes=["Text."], profile=profile).save(path)
    header, members = read_members(path)
    data_members = header["observations"].pop("members")
    assert header == {
        "format": "pyrank posterior",
        "version": 2,
        "model": None,
        "items": ["a", "b", "c"],
        "params": ["alpha", "beta", "u"],
        "notes": [{"text": "Text.", "code": "text", "fields": {}}],
        "settings": {"dict": []},
        "observations": {
            "kind": "scores",
            "unranked": "last",
            "origin": "A test.",
            "items": ["a", "b", "c"],
            "judges": ["p", "q"],
            "contexts": ["round 1", "round 2"],
            "criteria": ["style", "skill"],
            "covariates": ["length"],
            "judge_groups": ["x", "y"],
            "item_groups": ["x", "y", None],
        },
    }
    assert members.keys() == {"rank_draws", "params/0", "params/1", "params/2", *data_members}
    assert {name: members[name].tolist() for name in data_members} == {
        "ballots/offset": [0, 4, 6],
        "ballots/judge": [0, 1],
        "ballots/context": [0, 1],
        "ballots/count": [2, 1],
        "ballots/weight": [0.5, 2],
        "ballots/lower_is_better": [False, True],
        "entries/item": [0, 0, 2, 2, 1, 1],
        "entries/value": [4, 2, 1, 3, 5, 7],
        "entries/criterion": [0, 1, 0, 1, 0, 1],
        "entries/combined_score": [3, 3, 2, 2, 6, 6],
        "entries/display_position": [2, 2, 0, 0, 1, 1],
        "entries/covariates": [[0], [0], [2], [2], [4], [4]],
        "missing/offset": [0, 0, 1],
        "missing/item": [0],
        "criteria/weight": [1, 1],
        "criteria/lower_is_better": [False, False],
    }


@pytest.mark.parametrize(
    ("name", "expected_model"),
    [("complete", "mallows"), ("comparisons", "utility"), ("from_draws", None)],
)
def test_save_stores_model_name(name, expected_model, path):
    pr.load(VERSION_1_DIRECTORY / f"{name}.npz").save(path)
    header, _ = read_members(path)
    assert header["model"] == expected_model


@pytest.mark.parametrize("name", VERSION_1_ATTRIBUTES)
def test_version_1_archive_matches_release_before_and_after_round_trip(name, path):
    loaded = pr.load(VERSION_1_DIRECTORY / f"{name}.npz")
    assert collect_posterior_attributes(loaded) == VERSION_1_ATTRIBUTES[name]
    loaded.save(path)
    assert collect_posterior_attributes(pr.load(path)) == VERSION_1_ATTRIBUTES[name]


def test_version_1_ballot_fit_supports_model_queries():
    loaded = pr.load(VERSION_1_DIRECTORY / "release_0_1_ballots.npz")
    scores = [[9, 7, np.nan, 1], [8, 8, 5, 2], [3, 1, 2, 4]]
    groups = ["x", "y", None], ["x", "y", "y", None]
    profile = pr.Profile.from_scores(
        scores, [*"abc", ("d", 1)], "pqr", [2, 1, 1], *groups, lower_is_better=["r"]
    )
    assert_observations_equal(loaded.profile.observations, profile.observations)
    assert collect_data_attributes(loaded.profile) == collect_data_attributes(profile)
    assert loaded.rank_draws.sum(axis=(0, 1)).tolist() == [79, 49, 117, 155]
    assert loaded.params["gamma"].mean() == pytest.approx(1.563659)
    assert loaded.optimal_order(pr.Loss.all_or_nothing()).order == ["b", "a", "c", ("d", 1)]
    assert loaded.log_likelihood().shape == (2, 20, 4)
    assert loaded.checks().judge_table()["judge"] == ["p", "q", "r"]


def test_version_1_comparisons_fit_supports_model_queries():
    loaded = pr.load(VERSION_1_DIRECTORY / "release_0_1_comparisons.npz")
    pairs = {("a", "b"): 5, ("b", "c"): 4, frozenset("ac"): 2, ("c", "a"): 1}
    groups = {"judge_groups": {"p": "x", "q": "y"}, "item_groups": {"a": "x", "c": "y"}}
    expected = pr.Comparisons.from_pairs(pairs, judges=[*"ppqq"], ballots=[1, 2, 1, 2], **groups)
    np.testing.assert_equal(loaded.profile.pairings.totals, expected.pairings.totals)
    np.testing.assert_equal(loaded.profile.units, expected.units)
    assert loaded.rank_draws.sum(axis=(0, 1)).tolist() == [68, 55, 117]
    assert loaded.params["sigma"].mean() == pytest.approx(2.665822)
    assert loaded.optimal_order(pr.Loss.all_or_nothing()).order == ["b", "a", "c"]


def test_save_keeps_existing_file_when_it_fails(path, monkeypatch):
    def write_partially(file, **arrays):
        file.write(b"half")
        raise KeyboardInterrupt

    create_posterior("ab").save(path)
    with pytest.raises(pr.InputError, match=r"cannot save .* object"):
        create_posterior([object(), 1]).save(path)
    monkeypatch.setattr(np, "savez_compressed", write_partially)
    with pytest.raises(KeyboardInterrupt):
        create_posterior("cd").save(path)
    assert [pr.load(file).items for file in path.parent.iterdir()] == [("a", "b")]


def test_load_raises_input_error_when_file_is_absent_newer_or_foreign(path):
    with pytest.raises(pr.InputError, match="cannot read"):
        pr.load(path)
    write_members(path, {"format": "pyrank posterior", "version": 3}, {})
    with pytest.raises(pr.InputError, match="version 3"):
        pr.load(path)
    np.savez(path, header=np.array([{}], object))
    with pytest.raises(pr.InputError, match="not a saved posterior"):
        pr.load(path)


def test_load_raises_input_error_when_observations_are_inconsistent(path):
    create_posterior("abc", profile=pr.Profile(create_observations_with_every_field())).save(path)
    header, members = read_members(path)
    write_members(path, header, members | {"entries/item": members["entries/item"] + 1})
    with pytest.raises(pr.InputError, match=r"cannot load .* item_indices"):
        pr.load(path)
    del members["ballots/weight"]
    write_members(path, header, members)
    with pytest.raises(pr.InputError, match="damaged"):
        pr.load(path)


def test_load_raises_or_is_unaffected_when_bytes_are_corrupted(path):
    saved = create_posterior("abc")
    saved.save(path)
    content, error_count = path.read_bytes(), 0
    for offset in range(0, len(content), CORRUPTION_STEP_BYTES):
        flipped = content[:offset] + bytes([content[offset] ^ 0x55]) + content[offset + 1 :]
        for corrupted in (content[:offset], flipped):
            path.write_bytes(corrupted)
            try:
                loaded = pr.load(path)
            except pr.InputError:
                error_count += 1
            else:
                assert collect_posterior_attributes(loaded) == collect_posterior_attributes(saved)
    assert error_count > len(content) / CORRUPTION_STEP_BYTES
