import csv
import functools
import json
import shutil

import pytest
from support.studies import KEMENY_LOSS, MALLOWS, create_small_study, run_until_interrupted

import pyrank as pr
from pyrank.study.checkpoints.store import CheckpointStore


def increment_first_sum(text):
    document = json.loads(text)
    document["sums"][0][0] += 1
    return json.dumps(document)


@pytest.mark.usefixtures("small_chunks")
def test_interrupted_run_resumes_to_same_rows(tmp_path, monkeypatch):
    expected_results = create_small_study().run()
    run_until_interrupted(create_small_study(), tmp_path)
    assert create_small_study().run(output=tmp_path).rows == expected_results.rows
    monkeypatch.delattr(CheckpointStore, "save_chunk")
    assert create_small_study().run(output=tmp_path).rows == expected_results.rows
    with (tmp_path / "results.csv").open() as file:
        assert [float(row["risk"]) for row in csv.DictReader(file)] == expected_results["risk"]


@pytest.mark.usefixtures("small_chunks")
def test_resume_keeps_stored_chunk_sizes(tmp_path, monkeypatch):
    expected_rows = create_small_study().run().rows
    run_until_interrupted(create_small_study(), tmp_path)
    monkeypatch.setattr("pyrank.study.chunks._TARGET_CHUNK_COST", 70)
    assert create_small_study().run(output=tmp_path).rows == expected_rows


@pytest.mark.parametrize(
    ("original", "changed", "expected_key"),
    [
        ({"rng": 0}, {"rng": 1}, "seed"),
        ({"replicates": 5}, {"replicates": 6}, "replicates"),
        ({"models": MALLOWS}, {"models": pr.VoteModel(0.6)}, "models"),
        ({"losses": pr.Loss()}, {"losses": KEMENY_LOSS}, "losses"),
        ({"rules": {"rule": "borda"}}, {"rules": {"rule": "kemeny"}}, "rules"),
        (
            {"rules": functools.partial(pr.rules.reciprocal_rank_fusion, k=1)},
            {"rules": functools.partial(pr.rules.reciprocal_rank_fusion, k=2)},
            "rules",
        ),
    ],
)
def test_resume_error_names_changed_parameter(tmp_path, original, changed, expected_key):
    for _ in range(2):
        create_small_study(**{"replicates": 5} | original).run(output=tmp_path)
    with pytest.raises(pr.InputError, match=f"differs in '{expected_key}'") as caught:
        create_small_study(**{"replicates": 5} | changed).run(output=tmp_path)
    assert caught.value.code == "stale_checkpoint"


@pytest.mark.parametrize(
    ("corrupt_text", "expected_message"),
    [
        (lambda text: text[:20], "cannot read"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 1 or 2"),
        (lambda text: text.replace('"version": 2', '"version": 1'), "not a chunk"),
        (lambda text: text.replace('"study_hash": "', '"study_hash": "0'), "not a chunk"),
        (lambda text: text.replace('"checksum"', '"other"'), "'checksum' is missing"),
        (increment_first_sum, "edited"),
    ],
)
@pytest.mark.usefixtures("small_chunks")
def test_resume_error_names_corrupted_chunk(tmp_path, corrupt_text, expected_message):
    run_until_interrupted(create_small_study(), tmp_path, fraction=0.1)
    path = max(tmp_path.glob("chunks/0-*.json"))
    path.write_text(corrupt_text(path.read_text()))
    with pytest.raises(pr.InputError, match=expected_message) as caught:
        create_small_study().run(output=tmp_path)
    assert caught.value.fields["path"] == str(path)
    path.unlink()
    assert create_small_study().run(output=tmp_path).rows == create_small_study().run().rows


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [("other/chunks/0-0.json", "study hash"), ("study/chunks/1-0.json", "file name")],
)
def test_resume_raises_input_error_when_chunk_is_replaced(tmp_path, source, expected_message):
    create_small_study().run(output=tmp_path / "study")
    create_small_study(rng=1).run(output=tmp_path / "other")
    shutil.copy(tmp_path / source, tmp_path / "study/chunks/0-0.json")
    with pytest.raises(pr.InputError, match=expected_message):
        create_small_study().run(output=tmp_path / "study")


@pytest.mark.parametrize(
    "change", [{"chunk_sizes": [0] * 6}, {"chunk_sizes": [9]}, {"specification": None}]
)
def test_resume_raises_input_error_when_manifest_is_malformed(tmp_path, change):
    create_small_study().run(output=tmp_path)
    path = tmp_path / "study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(pr.InputError, match="malformed"):
        create_small_study().run(output=tmp_path)


def test_resume_ignores_unrelated_files(tmp_path):
    expected_rows = create_small_study().run(output=tmp_path).rows
    for name in ("._0-0.json", "0-0 (copy).json", "notes.json", ".DS_Store"):
        (tmp_path / "chunks" / name).write_bytes(b"\x00\x05\x16\x07")
    assert create_small_study().run(output=tmp_path).rows == expected_rows


def test_run_raises_input_error_when_directory_holds_other_files(tmp_path):
    (tmp_path / "results.csv").write_text("unrelated")
    with pytest.raises(pr.InputError, match="other files"):
        create_small_study().run(output=tmp_path)
    assert (tmp_path / "results.csv").read_text() == "unrelated"
