"""A rule, a loss and a ballot generator each take one file and one line: see CONTRIBUTING.md."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pyrank import _core

ROOT = Path(__file__).parents[1]
SPEC = """
n_items = 4
n_judges = 3
rules = ["best_rank", "borda"]
losses = [{ kind = "footrule" }, { eta = 1, theta = 0 }]
models = { kind = "shortlists", gap = 0.5, length = 2 }
replicates = 100
"""
USAGE_SCRIPT = """
import json, sys
sys.meta_path[:] = [f for f in sys.meta_path if "editable" not in type(f).__module__]
from click.testing import CliRunner
import pyrank as pr
from pyrank.cli import main

def run_command(line):
    run = CliRunner().invoke(main, [*line.split(), "--json"], catch_exceptions=False)
    return json.loads(run.stdout)

loss = pr.Loss.named("footrule", 2)
posterior = pr.Posterior("abc", [[[1, 2, 3], [1, 2, 3], [2, 1, 3]]])
print(json.dumps({
    "rule": str(pr.rules.best_rank(pr.read("ballots.txt"))),
    "loss": [repr(loss), loss([1, 2, 3], [3, 1, 2]), posterior.optimal_order(loss).order],
    "model": pr.study.Shortlists(99, 1).sample([2, 1, 3], 1, 0).ranks.tolist(),
    "compare": run_command("compare ballots.txt --no-fit")["rows"][-1],
    "rank": run_command("rank ballots.txt --loss footrule:2 --draws 50")["order"],
    "study": run_command("study spec.toml --jobs 1")["rows"],
}))
"""


@pytest.fixture(scope="module")
def additions():
    guide = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    return dict(re.findall(r"(?s)```python\n# (pyrank/\S+\.py)[^\n]*\n(.*?)```", guide))


def test_recipe_adds_one_file_and_one_line(additions):
    line_counts = [code.count("\n") for path, code in additions.items() if (ROOT / path).exists()]
    assert (len(additions), line_counts) == (6, [1, 1, 1])


def test_recipes_work_in_library_command_and_study(additions, tmp_path):
    shutil.copytree(ROOT / "pyrank", tmp_path / "pyrank")
    shutil.copy(_core.__file__, tmp_path / "pyrank")
    for path, code in additions.items():
        with (tmp_path / path).open("a", encoding="utf-8") as file:
            file.write(code)
    (tmp_path / "spec.toml").write_text(SPEC)
    (tmp_path / "ballots.txt").write_text("a > b > c\na > b > c\nc > b > a\n")
    output = json.loads(subprocess.check_output([sys.executable, "-c", USAGE_SCRIPT], cwd=tmp_path))
    assert output["rule"] == "a = c > b"
    assert output["loss"] == ["Loss.named('footrule', 2)", 6, ["a", "b", "c"]]
    assert output["model"] == [[2, 1, 2]]
    assert (output["compare"]["rule"], output["compare"]["order"][-1]) == ("best_rank", "b")
    assert output["rank"] == ["a", "b", "c"]
    # Diaconis and Graham: the footrule is between the Kemeny distance and twice that.
    for footrule, kemeny in zip(output["study"][:2], output["study"][2:], strict=True):
        assert 0 < kemeny["risk"] < footrule["risk"] <= 2 * kemeny["risk"]
