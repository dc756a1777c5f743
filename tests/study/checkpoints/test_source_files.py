import functools
import json
import runpy
import shutil
import sys

import numpy as np
import pytest
from support.studies import MALLOWS

import pyrank as pr
from pyrank.study import Careless
from pyrank.study.checkpoints.source_files import hash_source_files

HELPER_SOURCE = """
import functools

JUDGE_INDEX = 0

def score(profile):
    return profile.ranks[0]

@functools.cache
def get_index():
    return 0

class Base:
    def sample(self, *arguments): ...
"""
RULE_SOURCE = "def rule(profile):\n    return profile.ranks[0]\n"
EDITED_RULE_SOURCE = RULE_SOURCE.replace("[0]", "[0 if profile.n_judges < 99 else 1]")


def run_study(rule_path, output_directory):
    rule = runpy.run_path(str(rule_path))["rule"]
    return pr.Study(4, 3, MALLOWS, rule, replicates=5).run(output=output_directory).rows


@pytest.mark.parametrize(
    "source",
    [
        "from study_helper import score\ndef root(p): return score(p)",
        "lazy from study_helper import score\ndef root(p): return score(p)",
        "import study_helper\ndef root(p): return p.ranks[study_helper.JUDGE_INDEX]",
        "from study_helper import score\nSTEPS = [{1: score}]\ndef root(p): return STEPS[0][1](p)",
        "from study_helper import get_index\ndef root(p): return p.ranks[get_index()]",
        "from study_helper import score\ndef root(p, step=score): return step(p)",
        "from study_helper import score\nroot = (lambda step: lambda p: step(p))(score)",
        "from study_helper import score\nroot = partial(lambda step, p: step(p), score)",
        "from study_helper import Base\nclass M(Base):\n def f(_): ...\nroot = Careless(M(), 0.1)",
    ],
)
def test_hash_source_files_follows_references_to_other_modules(tmp_path, monkeypatch, source):
    (tmp_path / "study_helper.py").write_text(HELPER_SOURCE)
    (tmp_path / "script.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"partial": functools.partial, "Careless": Careless}
    try:
        root = runpy.run_path(str(tmp_path / "script.py"), names)["root"]
        assert [file.name for file in hash_source_files([root])] == ["script.py", "study_helper.py"]
    finally:
        sys.modules.pop("study_helper", None)


def test_hash_source_files_skips_libraries():
    roots = [
        Careless(MALLOWS, 0.1),
        "borda",
        functools.partial(pr.rules.borda),
        np.median,
        json.dumps,
    ]
    assert hash_source_files(roots) == []


def test_resume_error_names_source_file_when_edit_changes_no_saved_replicate(tmp_path):
    rule_path = tmp_path / "custom.py"
    rule_path.write_text(RULE_SOURCE)
    expected_rows = run_study(rule_path, tmp_path / "output")
    rule_path.write_text(EDITED_RULE_SOURCE)
    with pytest.raises(pr.InputError, match=r"source code of 'custom\.py'"):
        run_study(rule_path, tmp_path / "output")

    # The message's advice works, and the new hash is recorded.
    manifest_path = tmp_path / "output/study.json"
    manifest_path.write_text(
        json.dumps(json.loads(manifest_path.read_text()) | {"source_files": {}})
    )
    assert run_study(rule_path, tmp_path / "output") == expected_rows
    rule_path.write_text(RULE_SOURCE)
    with pytest.raises(pr.InputError, match="source code"):
        run_study(rule_path, tmp_path / "output")


def test_resume_is_invariant_to_source_path_and_line_endings(tmp_path):
    (tmp_path / "custom.py").write_text(RULE_SOURCE, newline="\n")
    expected_rows = run_study(tmp_path / "custom.py", tmp_path / "output")
    moved_directory = shutil.move(tmp_path / "output", tmp_path / "moved")
    (tmp_path / "renamed.py").write_text(RULE_SOURCE, newline="\r\n")
    assert run_study(tmp_path / "renamed.py", moved_directory) == expected_rows


def test_run_accepts_edited_source_when_no_chunk_is_saved(tmp_path):
    rule_path = tmp_path / "custom.py"
    rule_path.write_text(RULE_SOURCE.replace("[0]", "[99]"))
    with pytest.raises(IndexError):
        run_study(rule_path, tmp_path / "output")
    rule_path.write_text(RULE_SOURCE)
    assert run_study(rule_path, tmp_path / "output") == run_study(rule_path, None)
