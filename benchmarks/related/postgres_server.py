"""A PostgreSQL server with pgvector on 127.0.0.1, which keeps all of its files in one folder."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psycopg

from benchmarks.related.programs import HOST, install, owner_of
from scripts.free_ports import free_ports

# Both the table and the graph that is being built fit in memory, as pgvector advises.
TUNING = {
    "shared_buffers": "2GB",
    "maintenance_work_mem": "2GB",
    "work_mem": "64MB",
    "max_wal_size": "4GB",
    "max_parallel_maintenance_workers": len(os.sched_getaffinity(0)),
    "random_page_cost": 1.1,
    "jit": "off",
}


@contextmanager
def running_server(prefix: Path, folder: Path) -> Iterator[str]:
    """Yield what connects to it."""
    install(prefix, "postgresql", "pgvector")
    owner, data = owner_of(folder), folder / "data"
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, cwd=folder, **owner)
    if not data.exists():
        run([prefix / "bin/initdb", data, "-Upeer", "-Atrust", "-EUTF8", "--locale=C.UTF-8"])
    (port,) = free_ports(1)
    settings = TUNING | {"listen_addresses": HOST, "port": port, "unix_socket_directories": ""}
    options = " ".join(f"-c {name}={value}" for name, value in settings.items())
    control = [prefix / "bin/pg_ctl", "-D", data, "-l", folder / "server.log"]
    run([*control, "-o", options, "start"])
    try:
        address = f"host={HOST} port={port} user=peer dbname=postgres"
        with psycopg.connect(address) as database:
            database.execute("CREATE EXTENSION IF NOT EXISTS vector")
        yield address
    finally:
        run([*control, "stop"])
