import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support.cli import invoke_cli

import pyrank as pr
from pyrank.study import Careless, Thurstone, read_study

POLL_INTERVAL_SECONDS = 0.005


def test_study_expands_specification_file_to_grid(tmp_path):
    (tmp_path / "custom.py").write_text("def first(profile):\n    return profile.ranks[0]\n")
    specification_path = tmp_path / "spec.toml"
    specification_path.write_text("""
        n_items = 3
        n_judges = [3]
        rules = ["ml", "custom.py:first"]
        replicates = 20
        seed = 4
        assumed = { alpha = 0.5 }
        losses = [{ theta = 2 }, { kind = "top", k = 1 }]
        models = [
            { alpha = [0.2, 0.4], beta = 0.1 },
            { kind = "careless", share = 0.5, model = { kind = "thurstone", gap = 1 } },
        ]
    """)
    study = read_study(specification_path)
    expected_models = pr.VoteModel(0.2, 0.1), pr.VoteModel(0.4, 0.1), Careless(Thurstone(1), 0.5)
    assert study.models == expected_models
    assert study.losses == (pr.Loss(1, 2), pr.Loss.top(1))
    assert study.seed == 4
    result = invoke_cli("study", specification_path, "--jobs", 1)
    assert result.stdout.count(" ± ") > 12
    assert result.stdout.count("\nfirst ") == 6


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        ({"n_items": "[5"}, "spec.toml"),
        ({"n_items": None}, "needs the key 'n_items'"),
        ({"n_items": "1000000"}, "n_items must be"),
        ({"n_judges": "[3, 3]"}, "more than once"),
        ({"n_judges": "[]"}, "empty"),
        ({"replicate": "5"}, "no key 'replicate'"),
        ({"models": "0.5"}, "tables"),
        ({"models": "{ alpha = -1 }"}, "alpha must be"),
        ({"models": "{ kind = 'luce' }"}, "no kind 'luce'"),
        ({"models": "{ kind = 'thurstone', gap = 1 }", "rules": "['mel']"}, "assumed"),
        ({"rules": "['absent.py:rule']"}, "no file"),
    ],
)
def test_study_error_names_cause_when_specification_is_invalid(tmp_path, change, expected_message):
    specification = {"n_items": "3", "n_judges": "3", "models": "{ alpha = 1 }"} | change
    lines = [f"{key} = {value}" for key, value in specification.items() if value is not None]
    (tmp_path / "spec.toml").write_text("\n".join(lines))
    result = invoke_cli("study", tmp_path / "spec.toml")
    assert result.exit_code == 2
    assert expected_message in result.stderr


def test_study_resumes_to_same_rows_when_process_was_killed(tmp_path):
    specification_path = tmp_path / "spec.toml"
    output_directory = tmp_path / "output"
    # The iteration order of this set varies by process.
    (tmp_path / "custom.py").write_text(
        "def first(profile):\n    return profile.ranks[0 if 'a' in {'a', 'b', 'c'} else 1]"
    )
    specification_path.write_text("""
        n_items = 9
        n_judges = [3, 4, 5, 6, 7, 8]
        rules = ["kemeny", "custom.py:first"]
        models = { kind = "careless", share = 0.3, model = { alpha = 1 } }
        replicates = 1500
    """)
    arguments = ["study", specification_path, "--json", "--jobs", "1", "--output", output_directory]
    with subprocess.Popen([sys.executable, "-m", "pyrank", *arguments]) as process:
        while process.poll() is None and not any(output_directory.glob("chunks/*.json")):
            time.sleep(POLL_INTERVAL_SECONDS)
        process.kill()
    assert not (output_directory / "results.csv").exists()
    resumed_rows = json.loads(invoke_cli(*arguments).stdout)["rows"]
    assert resumed_rows == read_study(specification_path).run().rows


def test_study_reads_electorates_metrics_and_profiles(tmp_path):
    (tmp_path / "real.txt").write_text("a > b > c\nc > a\n")
    (tmp_path / "custom.py").write_text(
        "def winner(profile, ranking):\n    return ranking.order[0]"
    )
    (tmp_path / "spec.toml").write_text("""
        n_items = 3
        n_judges = 5
        rules = ["irv", "scoring:2:1"]
        metrics = ["agreement", "custom.py:winner"]
        replicates = 10
        models = [
            { kind = "resampled", profile = { path = "real.txt", unranked = "last" } },
            { kind = "mixture", weights = [1, 2], models = { kind = "urn", contagion = [0, 1] } },
        ]
    """)
    result = invoke_cli("study", tmp_path / "spec.toml", "--jobs", 1)
    assert result.stdout.count("\nscoring:2:1 ") == 2
    assert "agreement" in result.stdout
    assert "winner" in result.stdout


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_study_leaves_no_child_process_when_signaled(tmp_path, signal_name):
    (tmp_path / "spec.toml").write_text(
        "n_items = 5\nn_judges = 9\nmodels = { alpha = 1 }\nreplicates = 10_000_000_000"
    )
    arguments = ["study", tmp_path / "spec.toml", "--jobs", "2", "--output", tmp_path / "output"]
    with subprocess.Popen(
        [sys.executable, "-m", "pyrank", *arguments], stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        while process.poll() is None and not any(tmp_path.glob("output/chunks/*.json")):
            time.sleep(POLL_INTERVAL_SECONDS)
        send_signal = os.killpg if signal_name == "SIGINT" else os.kill  # Ctrl-C reaches the group.
        send_signal(process.pid, signal.Signals[signal_name])
        # Every child holds the pipe, so it closes only when all of them have ended.
        _, message = process.communicate(timeout=30)
    if signal_name != "SIGKILL":
        assert process.returncode == 128 + signal.Signals[signal_name]
        assert b"run the study again with --output" in message
        assert len(message.splitlines()) == 1
