import os
import sys
from types import ModuleType

import joblib
import pytest
from support.studies import MALLOWS, create_small_study, run_until_interrupted

import pyrank as pr

pytestmark = pytest.mark.usefixtures("small_chunks")

LOOPBACK_OPTIONS = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
# Even without a dashboard, a scheduler opens an HTTP port, by default always the same one.
SCHEDULER_OPTIONS = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "allowed_failures": 1}


def create_custom_study():
    """Return a study whose metric and loss are lambdas, which are pickled by value."""
    metrics = {"first": lambda profile, ranking: ranking.ranks[0], "ties": "ties"}
    return pr.Study(3, 3, MALLOWS, "borda", lambda a, b: abs(a - b).sum(), 6, metrics=metrics)


@pytest.fixture(scope="module")
def cluster():
    """A cluster of one thread, which gives up on a task after its second killed worker."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        scheduler_kwargs=SCHEDULER_OPTIONS,
        **LOOPBACK_OPTIONS,
    ) as local_cluster:
        yield local_cluster


def test_rows_are_invariant_to_worker_count(tmp_path):
    expected_rows = create_small_study().run(1).rows
    assert create_small_study().run(2).rows == expected_rows
    assert create_custom_study().run(2).rows == create_custom_study().run(1).rows
    run_until_interrupted(create_small_study(), tmp_path)
    assert create_small_study().run(2, output=tmp_path).rows == expected_rows


def test_run_raises_worker_error_when_process_is_killed(tmp_path):
    with pytest.raises(pr.study.WorkerError, match="To resume, run the study again with output="):
        pr.Study(3, 3, MALLOWS, lambda _: os._exit(1), replicates=2).run(2, output=tmp_path)


def test_rows_are_identical_on_dask_cluster(cluster, tmp_path):
    expected_rows = create_small_study().run().rows
    run_until_interrupted(create_small_study(), tmp_path)
    address = cluster.scheduler_address
    assert create_small_study().run(-1, scheduler=address).rows == expected_rows
    assert cluster.scheduler.n_tasks > 10
    assert create_small_study().run(-1, scheduler=address, output=tmp_path).rows == expected_rows
    assert create_custom_study().run(scheduler=address).rows == create_custom_study().run().rows


def test_one_thread_cluster_runs_tasks_outside_client(cluster):
    study = pr.Study(3, 3, MALLOWS, "borda", replicates=1, metrics={"pid": lambda *_: os.getpid()})
    worker_ids = [cluster.workers[0].pid]
    assert study.run(scheduler=cluster.scheduler_address)["pid"] == worker_ids
    with cluster.get_client(), joblib.parallel_config(backend="dask"):
        assert study.run()["pid"] == worker_ids


def test_run_names_module_that_dask_workers_lack(cluster, monkeypatch):
    module = ModuleType("client_only")
    exec("def rule(profile):\n    return profile.ranks[0]", vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    with pytest.raises(pr.InputError, match=r"workers cannot import .*client_only"):
        pr.Study(3, 3, MALLOWS, module.rule, replicates=1).run(scheduler=cluster.scheduler_address)


def test_run_raises_worker_error_when_task_kills_dask_workers(cluster):
    study = pr.Study(3, 3, MALLOWS, lambda _: os._exit(1), replicates=1)
    with pytest.raises(pr.study.WorkerError, match="killed 2 Dask workers"):
        study.run(scheduler=cluster.scheduler_address)


def test_run_raises_worker_error_when_cluster_has_no_workers(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("pyrank.study.cluster._NO_WORKER_TIMEOUT_SECONDS", 0.1)
    with (
        distributed.LocalCluster(
            n_workers=0, scheduler_kwargs=SCHEDULER_OPTIONS, **LOOPBACK_OPTIONS
        ) as empty_cluster,
        pytest.raises(pr.study.WorkerError, match="no workers"),
    ):
        create_custom_study().run(scheduler=empty_cluster.scheduler_address)
