"""A single OpenSearch node on 127.0.0.1, which keeps all of its files in one folder."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.related.programs import HOST, install, owner_of
from scripts.free_ports import free_ports

HEAP = "2g"
SECONDS_TO_START = 180


class Connection:
    """One kept-alive HTTP connection, which costs a client less than OpenSearch's own library."""

    def __init__(self, port: int) -> None:
        self._http = http.client.HTTPConnection(HOST, port, timeout=1800)

    def send(self, method: str, path: str, body: object = None) -> Any:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        self._http.request(method, path, data, {"Content-Type": "application/json"})
        response = self._http.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise http.client.HTTPException(f"{method} {path}: {answer[:500]!r}")
        return json.loads(answer)


@contextmanager
def running_node(prefix: Path, folder: Path) -> Iterator[tuple[int, int]]:
    """Yield the node's HTTP port and process id, once its indices can answer."""
    install(prefix, "opensearch")
    home = prefix / "libexec/opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    port = _configure(home, folder)
    user = owner_of(folder)
    environment = {
        "PATH": os.defpath,
        "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
        "OPENSEARCH_PATH_CONF": str(folder / "config"),
        "OPENSEARCH_TMPDIR": str(folder / "tmp"),
    }
    log = folder / "console.log"
    with log.open("wb") as output:
        node = subprocess.Popen(
            [home / "bin/opensearch"],
            env=environment,
            cwd=home,
            stdout=output,
            stderr=output,
            **user,
        )
    try:
        _await_health(node, port, log)
        yield port, node.pid
    finally:
        node.terminate()
        node.wait()


def _configure(home: Path, folder: Path) -> int:
    config = folder / "config"
    shutil.copytree(home / "config", config, dirs_exist_ok=True)
    (folder / "tmp").mkdir(exist_ok=True)
    port, transport_port = free_ports(2)
    settings = {
        "discovery.type": "single-node",
        "network.host": HOST,
        "http.port": port,
        "transport.port": transport_port,
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (config / "opensearch.yml").write_text(json.dumps(settings))
    # With a hosts file of its own, the JVM asks no name server.
    (config / "hosts").write_text(f"{HOST} localhost {socket.gethostname()}\n")
    stock = (home / "config/jvm.options").read_text().splitlines()
    options = [line for line in stock if "logs/" not in line and "HeapDump" not in line]
    options += [f"-Xms{HEAP}", f"-Xmx{HEAP}", f"-Djdk.net.hosts.file={config / 'hosts'}"]
    (config / "jvm.options").write_text("\n".join(options) + "\n")
    return port


def _await_health(node: subprocess.Popen[bytes], port: int, log: Path) -> None:
    end = time.monotonic() + SECONDS_TO_START
    while node.poll() is None and time.monotonic() < end:
        try:
            Connection(port).send("GET", "/_cluster/health?wait_for_status=green&timeout=5s")
        except (OSError, http.client.HTTPException):
            time.sleep(0.5)
        else:
            return
    raise RuntimeError(f"OpenSearch did not start; see {log}")
