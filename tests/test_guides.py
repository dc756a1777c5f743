"""Runs the commands and Python blocks of each guide, in order."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from support.cli import invoke_cli

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("guide", ["competition", "funding", "llm-judges", "rules"])
def test_guide_runs_without_error(guide, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    text = (ROOT / "docs" / "guides" / f"{guide}.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    assert {language for language, _ in blocks} == {"sh", "python"}
    namespace = {}
    for language, code in blocks:
        if language == "python":
            exec(code, namespace)
        else:
            _, *arguments = shlex.split(code)
            outcome = invoke_cli(*arguments, catch_exceptions=False)
            assert outcome.exit_code == 0, outcome.output
    plt.close("all")
