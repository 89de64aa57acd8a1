"""Starting on a damaged index, rebuilding unasked, a full disk, stopping and being killed."""

import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from seealso import Index
from seealso.indexing import rebuild
from seealso_client import Client, Page, errors
from seealso_client.protocol import METHODS
from support.running_server import serving, serving_by_command
from support.server_sites import eventually, fresh_index, metric, refuses_connections, titles, web

pytestmark = pytest.mark.integration


def largest_derived_file(folder):
    return max(folder.glob("generations/*/*"), key=lambda path: path.stat().st_size)


@pytest.fixture(scope="module")
def mended(tmp_path_factory):
    """A server that was started on an index with one bit flipped."""
    folder = fresh_index(tmp_path_factory)
    damaged = largest_derived_file(folder)
    data = bytearray(damaged.read_bytes())
    data[len(data) // 2] ^= 1
    damaged.write_bytes(data)
    with serving(folder) as server, Client(server.address) as client:
        yield server, client, damaged


def test_a_damaged_file_is_rebuilt_and_never_served(mended):
    _, client, damaged = mended
    assert client.status().generation != damaged.parent.name
    assert "Holt" in titles(client.related("Otter"))


def test_piled_up_changes_are_built_in_at_low_priority(mended):
    server, client, _ = mended
    worker = psutil.Process(server.worker_pids[0])
    client.add_pages(Page(title=f"Crate {n}", text=f"crate number{n}") for n in range(30))
    eventually(lambda: any(child.nice() > worker.nice() for child in worker.children()))
    eventually(lambda: metric(server, 'seealso_builds_total{result="ok"') == 1)
    assert client.status().pending_changes == 0
    assert len(list(server.folder.glob("generations/*"))) == 1


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process, as on Linux")
def test_a_full_disk_is_a_clear_error_and_reads_go_on(mended):
    server, client, _ = mended
    worker, page = server.worker_pids[0], Page(title="No room", text="word " * 5_000)
    limits = resource.prlimit(worker, resource.RLIMIT_FSIZE)
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        with pytest.raises(errors.DiskFull):
            client.add_pages([page])
        assert "Holt" in titles(client.related("Otter"))
        assert client.search("No room") == []
    finally:
        resource.prlimit(worker, resource.RLIMIT_FSIZE, limits)
    assert client.add_pages([page]).changed == 1


def test_a_file_that_goes_missing_under_it_is_rebuilt(mended):
    server, client, _ = mended
    worker = psutil.Process(server.worker_pids[0])
    worker.suspend()  # So that it has not opened the new generation before the damage.
    try:
        rebuild(server.folder)
        largest_derived_file(server.folder).unlink()
    finally:
        worker.resume()
    with web(server) as http:
        assert http.get(METHODS["GetStatus"].path).json()["kind"] == "ERROR_KIND_DAMAGED_INDEX"
        eventually(lambda: http.get(METHODS["GetStatus"].path).is_success)
    assert "Holt" in titles(client.related("Otter"))


def test_a_stop_lets_a_stream_finish_and_takes_no_new_one(tmp_path_factory):
    folder, go_on = fresh_index(tmp_path_factory), threading.Event()

    def pages():
        yield from (Page(title=title, text="early") for title in ("First", "Second"))
        go_on.wait(60)
        yield Page(title="Last", text="late")

    with (
        serving_by_command(folder, "--workers=1", "--grace=60") as server,
        Client(server.address) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        load = pool.submit(client.load_pages, pages(), batch=1)
        eventually(lambda: client.search("First"))
        server.process.terminate()
        eventually(lambda: refuses_connections(server))
        go_on.set()
        assert load.result().changed == 3
        assert server.process.wait() == 0
    with Index(folder) as index:
        assert index.page("Last").excerpt == "late"


def test_a_killed_server_leaves_no_process_and_loses_no_write():
    script = [sys.executable, "-m", "benchmarks.server.crash", "--rounds=2"]
    run = subprocess.run(script, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "0 lost, 0 half" in run.stdout
