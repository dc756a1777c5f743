import sys
import types

import numpy as np
import pytest
from support.studies import MALLOWS, create_small_study, run_until_interrupted

import pyrank as pr
from pyrank.study import Careless

# These sources are executed without files, as in a notebook, so no source hash covers them.
HELPER_SOURCE = "K = {k}\ndef score(p): return p.ranks[:{k}].mean(0)"
SCRIPT_SOURCES = [
    "def rule(p): return p.ranks[:{k}].mean(0)",
    "from helper import score\ndef rule(p): return score(p)",
    "import helper\ndef rule(p): return p.ranks[:helper.K].mean(0)",
    "STEPS = [lambda p: p.ranks[:{k}].mean(0)]\ndef rule(p): return STEPS[0](p)",
    "class R:\n def f(_, p): return p.ranks[:{k}].mean(0)\nr = R()\ndef rule(p): return r.f(p)",
    "@functools.cache\ndef n(): return {k}\ndef rule(p): return p.ranks[:n()].mean(0)",
    "class B:\n def sample(_, *a): return pr.VoteModel({k}).sample(*a)\n"
    "class M(B): pass\nmodel = M()",
    "class M:\n k = property(lambda _: {k})\n"
    " def sample(m, *a): return pr.VoteModel(m.k).sample(*a)\nmodel = M()",
]


def create_ballot_rule(judge_index):
    return lambda profile: profile.ranks[judge_index]


def create_nested_generator_options(seed_offset):
    class OffsetGenerator:
        def sample(self, true_ranks, n_judges, rng):
            return MALLOWS.sample(true_ranks, n_judges, rng + seed_offset)

    return {"models": Careless(Careless(OffsetGenerator(), 0.1), 0.1), "rules": "borda"}


@pytest.mark.parametrize("source", SCRIPT_SOURCES)
def test_resume_raises_input_error_when_code_is_edited(tmp_path, monkeypatch, source):
    def run_study(constant):
        helper = types.ModuleType("helper")
        exec(HELPER_SOURCE.format(k=constant), vars(helper))
        monkeypatch.setitem(sys.modules, "helper", helper)
        script = {"__name__": "script", "model": pr.VoteModel(1), "rule": "borda"}
        exec("import functools\nimport pyrank as pr\n" + source.format(k=constant), script)
        study = pr.Study(4, 5, script["model"], script["rule"], replicates=5)
        return study.run(output=tmp_path).rows

    assert run_study(1) == run_study(1)
    with pytest.raises(pr.InputError, match="differs in its results"):
        run_study(5)


@pytest.mark.parametrize(
    ("original", "changed"),
    [
        (create_nested_generator_options(0), create_nested_generator_options(1)),
        ({"rules": create_ballot_rule(0)}, {"rules": create_ballot_rule(1)}),
        ({"rules": lambda profile: profile.ranks[0]}, {"rules": lambda profile: profile.ranks[1]}),
    ],
)
def test_resume_raises_input_error_when_callable_differs(tmp_path, original, changed):
    for _ in range(2):
        create_small_study(replicates=5, **original).run(output=tmp_path)
    with pytest.raises(pr.InputError, match="differs in its results"):
        create_small_study(replicates=5, **changed).run(output=tmp_path)


@pytest.mark.parametrize("has_first_chunk", [True, False])
def test_resume_raises_input_error_when_data_file_changes(tmp_path, has_first_chunk):
    data_path = tmp_path / "judge_count.txt"
    output_directory = tmp_path / "output"

    def average_first_ballots(profile):
        judge_count = int(data_path.read_text()) if profile.n_judges == 5 else 1
        return profile.ranks[:judge_count].mean(axis=0)

    data_path.write_text("1")
    study = pr.Study(4, [3, 5], MALLOWS, average_first_ballots, replicates=900)
    expected_rows = study.run(output=output_directory).rows
    if not has_first_chunk:
        (output_directory / "chunks/1-0.json").unlink()
    data_path.write_text("5")
    with pytest.raises(pr.InputError, match="n_judges=5") as caught:
        study.run(output=output_directory)
    assert caught.value.code == "stale_checkpoint"
    data_path.write_text("1")
    assert study.run(output=output_directory).rows == expected_rows


def test_resume_recomputes_only_probe_when_rule_counts_its_calls(tmp_path):
    call_count = 0

    def count_calls(profile):
        nonlocal call_count
        call_count += 1
        return profile.ranks[0]

    pr.Study(4, 5, MALLOWS, count_calls, replicates=300).run(output=tmp_path)
    initial_count = call_count
    pr.Study(4, 5, MALLOWS, count_calls, replicates=300).run(output=tmp_path)
    assert call_count - initial_count == 64


def test_resume_warns_when_rule_is_nondeterministic(tmp_path):
    rng = np.random.default_rng(0)
    study = create_small_study(
        rules=lambda profile: rng.permutation(profile.ranks[0]), replicates=30
    )
    run_until_interrupted(study, tmp_path)
    with pytest.warns(RuntimeWarning, match="without verification") as caught:
        assert study.run(output=tmp_path)["replicates"] == [30] * 6
    assert caught[0].filename == __file__
