import json
import runpy
import shutil
from pathlib import Path

import pytest
from support.studies import MALLOWS

import pyrank as pr
from pyrank.study import Careless, Thurstone
from pyrank.study.checkpoints.store import CheckpointStore

FIXTURE_DIRECTORY = Path(__file__).parents[2] / "fixtures" / "studies"
DEFINITIONS = runpy.run_path(str(FIXTURE_DIRECTORY / "definitions.py"))


def copy_fixture(name, tmp_path):
    return shutil.copytree(FIXTURE_DIRECTORY / name, tmp_path / name)


def load_released_rows(name):
    rows = json.loads((FIXTURE_DIRECTORY / f"{name}_rows.json").read_text())
    for row in rows:
        for column, value in row.items():
            if isinstance(value, float):  # the last bits of `pow` vary by math library
                row[column] = pytest.approx(value, rel=1e-12)
    return rows


def read_documents(directory):
    return {path: json.loads(path.read_text()) for path in directory.rglob("*.json")}


@pytest.mark.parametrize("kind", ["built_in", "custom"])
def test_version_1_resumes_to_released_rows_and_becomes_version_2(tmp_path, kind):
    directory = copy_fixture(f"v1_{kind}", tmp_path)
    for _ in range(2):
        rows = DEFINITIONS[f"create_{kind}_study"]().run(output=directory).rows
        assert rows == load_released_rows(f"v1_{kind}")
        assert {document["version"] for document in read_documents(directory).values()} == {2}


def test_version_2_resumes_to_released_rows(tmp_path):
    results = DEFINITIONS["create_built_in_study"]().run(
        output=copy_fixture("v2_built_in", tmp_path)
    )
    assert results.rows == load_released_rows("v1_built_in")


def test_first_release_resumes_to_its_rows(tmp_path):
    study = pr.Study(5, [3, 4], [MALLOWS, Careless(Thurstone(0.3), 0.2)], replicates=1000)
    fractions = []
    results = study.run(output=copy_fixture("v1_release_0_1", tmp_path), progress=fractions.append)
    assert results["risk"] == [8.891, 8.846, 8.087, 7.922, 12.804, 12.799, 11.741, 11.362]
    assert fractions == [0.25, 0.5, 0.75, 1]


def test_version_1_resumes_when_conversion_was_interrupted(tmp_path, monkeypatch):
    directory = copy_fixture("v1_built_in", tmp_path)
    save_chunk = CheckpointStore.save_chunk

    def save_and_interrupt(store, result):
        save_chunk(store, result)
        raise KeyboardInterrupt

    study = DEFINITIONS["create_built_in_study"]()
    with monkeypatch.context() as patch:
        patch.setattr(CheckpointStore, "save_chunk", save_and_interrupt)
        with pytest.raises(KeyboardInterrupt):
            study.run(output=directory)
    assert {document["version"] for document in read_documents(directory).values()} == {1, 2}
    assert study.run(output=directory).rows == load_released_rows("v1_built_in")


@pytest.mark.parametrize("rule", [lambda profile: profile.ranks[1], "kemeny"])
def test_version_1_is_rejected_and_unmodified_when_rule_changed(tmp_path, rule):
    directory = copy_fixture("v1_custom", tmp_path)
    original_documents = read_documents(directory)
    with pytest.raises(pr.InputError, match="differs in its results"):
        DEFINITIONS["create_custom_study"](rule).run(output=directory)
    assert read_documents(directory) == original_documents


def test_version_1_error_names_changed_parameter(tmp_path):
    study = pr.Study(5, [3, 4], [MALLOWS, Careless(Thurstone(0.3), 0.2)], replicates=1000, rng=1)
    with pytest.raises(pr.InputError, match="differs in 'seed'"):
        study.run(output=copy_fixture("v1_release_0_1", tmp_path))


@pytest.mark.parametrize("file_name", ["0-0.json", "0-832.json"])
def test_version_1_error_names_edited_chunk(tmp_path, file_name):
    directory = copy_fixture("v1_custom", tmp_path)
    path = directory / "chunks" / file_name
    document = json.loads(path.read_text())
    document["sums"][0][0] += 1
    path.write_text(json.dumps(document))
    with pytest.raises(pr.InputError) as caught:
        DEFINITIONS["create_custom_study"]().run(output=directory)
    assert caught.value.fields["path"] == str(path)
