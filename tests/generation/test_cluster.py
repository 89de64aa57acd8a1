"""Builds and exports on a real Dask cluster of two worker processes, on loopback."""

import json
import os
import shutil
import signal

import pytest
from click.testing import CliRunner

from seealso import Index, build_index
from seealso.index import engine_of
from seealso.indexing import rebuild
from seealso_cli.main import main
from support.invented_sites import topic_site

pytestmark = pytest.mark.integration

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, client):
        self.client, self.address = client, client.scheduler.address

    def tasks_run(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def pids(self):
        self.client.wait_for_workers(2, timeout=120)
        return set(self.client.run(os.getpid).values())


class DiesAtWork(distributed.WorkerPlugin):
    """The first worker to start a task is killed with it. The marker file keeps it to one."""

    name = "dies-at-work"

    def __init__(self, marker):
        self.marker = marker

    def transition(self, key, start, finish, **details):
        if finish == "executing":
            try:
                self.marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield Cluster(client)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A source with more pages than one partition of an export, its index, and their lists."""
    folder = tmp_path_factory.mktemp("local")
    pages = topic_site(pages=1_100, topics=20, links=0)
    linked = topic_site(pages=1_100, topics=20, links=2)
    rows = [
        {"title": each.title, "text": each.entries[0].text, "categories": each.categories}
        for each in linked[:100] + pages[100:]
    ]
    (folder / "pages.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    build_index([folder / "pages.jsonl"], folder / "index", language="en")
    seealso("export", folder / "index", "--out", folder / "lists.jsonl")
    return folder


def seealso(*arguments):
    result = CliRunner().invoke(main, map(str, arguments), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def arrays(folder):
    with Index(folder) as index, engine_of(index).store.read() as snapshot:
        built = snapshot.generation_folder(snapshot.state().generation)
        return {path.name: path.read_bytes() for path in built.glob("*.npy")}


def differing(ours, theirs):
    assert len(ours) > 30
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


def test_the_commands_give_what_a_local_run_gives(cluster, local, tmp_path):
    index, lists = tmp_path / "index", tmp_path / "lists.jsonl"
    for command in (
        ("index", local / "pages.jsonl", "--out", index, "--language", "en"),
        ("rebuild", index),
        ("export", index, "--out", lists),
    ):
        before = cluster.tasks_run()
        seealso(*command, "--cluster", cluster.address)
        assert cluster.tasks_run() > before
        assert differing(arrays(index), arrays(local / "index")) == []
    assert lists.read_text() == (local / "lists.jsonl").read_text()


@pytest.mark.parametrize("step", ["index", "rebuild", "export"])
def test_a_worker_killed_midway_changes_nothing(cluster, local, tmp_path, step):
    index, before = tmp_path / "index", cluster.pids()

    def arm():
        cluster.client.register_plugin(DiesAtWork(tmp_path / "killed"))

    def arm_midway(name, done, total):
        if name == "Finding concepts":
            arm()

    try:
        if step == "index":
            source = [local / "pages.jsonl"]
            build_index(source, index, language="en", cluster=cluster.address, progress=arm_midway)
        else:
            shutil.copytree(local / "index", index)
        if step == "rebuild":
            rebuild(index, cluster=cluster.address, progress=arm_midway)
        if step == "export":
            arm()
            seealso(
                "export", index, "--out", tmp_path / "lists.jsonl", "--cluster", cluster.address
            )
            assert (tmp_path / "lists.jsonl").read_text() == (local / "lists.jsonl").read_text()
    finally:
        cluster.client.unregister_worker_plugin(DiesAtWork.name)
    assert differing(arrays(index), arrays(local / "index")) == []
    assert len(before - cluster.pids()) == 1
