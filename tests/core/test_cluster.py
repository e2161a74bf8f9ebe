"""A Dask cluster gives the same results as threads, and its failures give clear errors."""

import importlib.metadata
import os
import signal
import socket
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from quick import made_up

import rankmi
from rankmi.core.engine.progress import report_progress_to


@pytest.fixture(scope="module")
def client():
    """Yield a client of a local cluster with two worker processes."""
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as connection:
        yield connection


@pytest.fixture(scope="module")
def table():
    """Return weakly correlated columns, of which five have ties and one has missing values."""
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 90)) + 0.2 * random.normal(size=(1500, 1))
    values[:, :5] = values[:, :5].round()
    values[:40, 5] = np.nan
    return values


def test_rmi_matrix_is_identical_on_a_cluster(client, table):
    assert rankmi.rmi_matrix(table, client=client).equals(rankmi.rmi_matrix(table))
    assert client.status == "running"


@pytest.mark.parametrize(
    ("method", "target"),
    [("mean", None), ("robust", None), ("mrmr", None), ("cover", None), ("mrmr", 7)],
)
def test_selection_is_identical_on_a_cluster(client, table, method, target):
    local = rankmi.select(table, "auto", method, target, stability=3)
    remote = rankmi.select(table, "auto", method, target, stability=3, client=client)
    assert remote.to_dict() == local.to_dict()


@pytest.mark.parametrize("method", ["mean", "robust"])
def test_quick_selection_is_identical_on_a_cluster(client, method):
    wide = made_up("eight factors", 0, 60, 1_500)
    local = rankmi.select(wide, 3, method, quick=True)
    remote = rankmi.select(wide, 3, method, quick=True, client=client)
    assert local.estimated.any()
    assert remote.to_dict() == local.to_dict()


def test_scheduler_option_does_not_change_the_ranking(client, document, samples):
    command = ("rank", samples / "countries.csv", "--lower-is-better=birth_rate", "--intervals", 3)
    assert document(*command, "--scheduler", client.scheduler.address) == document(*command)


def test_result_survives_a_worker_killed_mid_run(client):
    wide = np.random.default_rng(1).normal(size=(1000, 500))
    n_tiles = None

    def kill_one_worker(_, n_done, total):
        nonlocal n_tiles
        if n_done == 2 and n_tiles is None:
            n_tiles = total
            worker = next(iter(client.cluster.workers.values()))
            os.kill(worker.pid, signal.SIGKILL)

    with report_progress_to(kill_one_worker):
        remote = rankmi.rmi_matrix(wide, client=client)
    assert n_tiles > 24  # Some tiles were not yet submitted when the worker died.
    assert remote.equals(rankmi.rmi_matrix(wide))
    client.wait_for_workers(2, timeout=60)


def test_interrupt_cancels_the_remote_tasks(client):
    def interrupt(_, n_done, __):
        if n_done:
            raise KeyboardInterrupt

    def list_remaining_tasks():
        return [key for key in client.cluster.scheduler.tasks.copy() if "rankmi-" in str(key)]

    with pytest.raises(KeyboardInterrupt) as caught, report_progress_to(interrupt):
        rankmi.rmi_matrix(np.random.default_rng(0).normal(size=(1000, 900)), client=client)
    for _ in range(200):
        time.sleep(0.1 * bool(list_remaining_tasks()))
    # The tasks are gone although `caught` still holds the traceback, and with it the frames.
    assert caught.value
    assert list_remaining_tasks() == []


def test_workers_with_another_rankmi_version_are_rejected(client, table, monkeypatch):
    monkeypatch.setattr("rankmi.core.engine.cluster.__version__", "0.0.0")
    with pytest.raises(
        rankmi.InputError, match=f"has rankmi {importlib.metadata.version('rankmi')}"
    ):
        rankmi.select(table, client=client)


def test_unreachable_scheduler_gives_a_clear_error(run, samples):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = run("select", samples / "countries.csv", "--scheduler", address, status=1)
    assert "Cannot reach" in result.stderr


def test_adaptive_cluster_may_start_without_workers(related):
    with LocalCluster(
        host="127.0.0.1",
        n_workers=0,
        processes=False,
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        with pytest.raises(rankmi.InputError, match=r"Client\(cluster\)"):
            rankmi.select(related, client=cluster)
        cluster.adapt(maximum=1, interval="100ms")
        with Client(cluster, set_as_default=False) as adaptive_client:
            remote = rankmi.select(related, client=adaptive_client)
            assert remote.to_dict() == rankmi.select(related).to_dict()


def test_losing_all_workers_gives_an_error_instead_of_hanging(monkeypatch):
    monkeypatch.setattr("rankmi.core.engine.cluster._WORKER_TIMEOUT_SECONDS", 2)
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", processes=False, protocol="tcp://", **options) as cluster,
        Client(cluster, set_as_default=False) as client,
        pytest.raises(rankmi.InputError, match="lost all"),
        report_progress_to(lambda *_: cluster.scale(0)),
    ):
        rankmi.rmi_matrix(np.random.default_rng(0).normal(size=(1000, 1500)), client=client)


def test_tls_address_without_certificates_gives_a_clear_error(run, samples):
    result = run("select", samples / "countries.csv", "--scheduler", "tls://127.0.0.1:1", status=1)
    assert "certificates" in result.stderr
