"""A tiny site, and ways to ask a server about it, for the tests of the server and the client."""

import os
import shutil
import socket
import time
from functools import cache
from importlib.resources import files

import httpx

from seealso.indexing import build_index

DEMO = files("seealso_cli") / "demo_data"


@cache
def _built(folder):
    build_index([str(DEMO / "wiki.jsonl")], folder, language="en")
    return folder


def fresh_index(tmp_path_factory):
    """A copy of the demo wiki's index, which is built once."""
    built = _built(tmp_path_factory.getbasetemp() / "served-wiki")
    return shutil.copytree(built, tmp_path_factory.mktemp("site") / "wiki")


def titles(reply):
    return [page.title for page in reply.related]


def web(server, **options):
    return httpx.Client(base_url=server.url, trust_env=False, **options)


def metric(server, series, **options):
    with web(server, **options) as http:
        lines = http.get("/metrics").raise_for_status().text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(series))


def refuses_connections(server):
    """Not asked with a call: gRPC may hold one that comes as a stop begins until the stop ends."""
    host, port = server.address.split(":")
    with socket.socket() as newcomer:
        return newcomer.connect_ex((host, int(port))) != 0


def eventually(condition, seconds=90):
    """Wait for what another process does. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def without_settings():
    return {name: value for name, value in os.environ.items() if not name.startswith("SEEALSO_")}
