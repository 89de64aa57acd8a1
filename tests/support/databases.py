"""Real database servers, each in a folder of its own and on a free port of loopback."""

import getpass
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psycopg
import pymysql

from scripts.free_ports import free_ports
from support.programs import require

PASSWORD = "Wq7-otter-Zx9"


class _Server:
    """It runs inside a `with`, and has the database `site` and the user `site` with PASSWORD."""

    def __init__(self):
        # The path of a socket is limited to about 100 characters, and pytest's folders are longer.
        self.folder = Path(tempfile.mkdtemp(prefix="db"))
        (self.port,) = free_ports(1)
        self.url = f"{self.SCHEME}://site@127.0.0.1:{self.port}/site"
        self._process = None

    def __enter__(self):
        try:
            self._create()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exc_info):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(self._command(), stderr=log, **self._as_user())
        deadline = time.monotonic() + 60
        while True:
            try:
                return self.run("SELECT 1", database=None)
            except (psycopg.OperationalError, pymysql.OperationalError):
                alive = self._process.poll() is None and time.monotonic() < deadline
                assert alive, (self.folder / "log").read_text()
                time.sleep(0.05)

    def stop(self):
        """At once, as in a crash."""
        if self._process:
            self._process.send_signal(self.STOP)
            self._process.wait()
            self._process = None

    def run(self, *statements, database="site"):
        """Run these as the administrator, and return the rows of the last."""
        with closing(self.connect(database)) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def _as_user(self):
        return {"cwd": self.folder, "stdout": subprocess.DEVNULL}


class MariaDB(_Server):
    SCHEME, STOP = "mysql", 9

    def __init__(self):
        self._program = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
        require(self._program, "mariadb-install-db")
        super().__init__()
        self.socket = self.folder / "socket"
        self._options = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=16M",
            "--innodb-flush-log-at-trx-commit=2",
        ]

    def connect(self, database="site"):
        return pymysql.connect(
            unix_socket=str(self.socket), user="root", database=database, autocommit=True
        )

    def _command(self):
        listening = [f"--socket={self.socket}", "--bind-address=127.0.0.1", f"--port={self.port}"]
        return [self._program, *self._options, *listening, "--skip-name-resolve"]

    def _create(self):
        plain = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        install = ["mariadb-install-db", *self._options, *plain, "--skip-name-resolve"]
        subprocess.run(install, check=True, **self._as_user())
        self.start()
        self.run(
            "CREATE DATABASE site CHARACTER SET utf8mb4",
            f"GRANT ALL ON site.* TO site IDENTIFIED BY '{PASSWORD}'",
            database=None,
        )


class PostgreSQL(_Server):
    SCHEME, STOP = "postgresql", 3

    def __init__(self):
        on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or max(on_debian, default="initdb")
        require(initdb)
        super().__init__()
        self._programs = Path(initdb).resolve().parent

    def connect(self, database="site"):
        place = {"host": str(self.folder), "port": self.port, "dbname": database or "postgres"}
        return psycopg.connect(**place, user="site", autocommit=True)

    def _as_user(self):
        """PostgreSQL refuses to run as root."""
        return super()._as_user() | ({"user": "nobody"} if os.geteuid() == 0 else {})

    def _command(self):
        listening = ["-k", self.folder, "-h", "127.0.0.1", "-p", str(self.port)]
        return [self._programs / "postgres", "-D", "data", "-F", *listening]

    def _create(self):
        if user := self._as_user().get("user"):
            shutil.chown(self.folder, user)
        access = ["--username=site", "--auth-local=trust", "--auth-host=scram-sha-256"]
        (self.folder / "password").write_text(PASSWORD)
        install = [self._programs / "initdb", "data", "--no-sync", "--pwfile=password", *access]
        subprocess.run([*install, "--encoding=UTF8", "--locale=C"], check=True, **self._as_user())
        self.start()
        self.run("CREATE DATABASE site", database=None)


class SQLite(_Server):
    """A file, with the same methods."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="db"))
        self.url = f"sqlite:///{self.folder}/site.db"
        self._process = None

    def connect(self, database="site"):
        return sqlite3.connect(self.folder / "site.db", isolation_level=None)

    def _create(self):
        self.run("PRAGMA journal_mode = WAL")
