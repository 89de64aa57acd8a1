"""Time a database's first read against a file's, and a sync of 100 changed rows, as whole commands.

python -m benchmarks.database_sync --rows 1000000

It starts PostgreSQL and MariaDB in temporary folders. The rows are short and invented. Unless
--build is given, a first read stops once the store is filled: the build that follows is the same
for every source, and would only bring the ratio nearer to 1.
"""

import argparse
import csv
import os
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.sync_time import timed
from seealso.indexing import serving

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.databases import PASSWORD, MariaDB, PostgreSQL, SQLite

KINDS = {"sqlite": SQLite, "postgresql": PostgreSQL, "mariadb": MariaDB}
QUERY = ("--query", "SELECT id, title, body, edited FROM topics", "--change-column", "edited")
WITHOUT_BUILD = """from seealso.indexing import full_import
full_import.make_generation = lambda *arguments: None
from seealso_cli.main import main
main()"""


def rows(count: int) -> Iterator[tuple[int, str, str, int]]:
    chance = random.Random(0)
    words = ["".join(chance.choices("bcdfgklmnprst" + 2 * "aeiou", k=7)) for _ in range(20_000)]
    for number in range(count):
        title, body = (" ".join(chance.choices(words, k=k)) for k in (2, 8))
        yield number, title, body, number


def fill(database: Any, count: int) -> None:
    database.run("CREATE TABLE topics (id INT PRIMARY KEY, title TEXT, body TEXT, edited INT)")
    invented = rows(count)
    with closing(database.connect()) as connection:
        while some := list(islice(invented, 5_000)):
            connection.cursor().execute(f"INSERT INTO topics VALUES {str(some)[1:-1]}")


def change(database: Any, count: int, turn: int) -> None:
    """Edit 60 rows, delete 20 and add 20."""
    ids, now = random.Random(turn).sample(range(count), 80), count + turn
    added = [(count + 20 * turn + n, f"new {turn} {n}", "just written", now) for n in range(20)]
    database.run(
        f"UPDATE topics SET body = 'edit {turn}', edited = {now} WHERE id IN {tuple(ids[:60])}",
        f"DELETE FROM topics WHERE id IN {tuple(ids[60:])}",
        f"INSERT INTO topics VALUES {str(added)[1:-1]}",
    )


def measured(*arguments: object, **options: Any) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of the command and of the database's server together."""

    def of_servers() -> float:
        servers = psutil.Process().children(recursive=True)
        return sum(sum(server.cpu_times()[:4]) for server in servers)

    before = of_servers()
    wall, cpu = timed(*arguments, **options)
    return wall, cpu + of_servers() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--kind", choices=KINDS, action="append")
    parser.add_argument("--build", action="store_true")
    arguments = parser.parse_args()
    os.environ |= {"PGPASSWORD": PASSWORD, "MYSQL_PWD": PASSWORD, "SEEALSO_ENCODER": "none"}
    count, how = arguments.rows, {} if arguments.build else {"start": ("-c", WITHOUT_BUILD)}
    with tempfile.TemporaryDirectory() as scratch:
        with (file := Path(scratch, "topics.csv")).open("w", newline="") as out:
            csv.writer(out).writerows(chain([("id", "title", "body", "edited")], rows(count)))
        index = partial(measured, "index", "--language=en", **how)
        of_file = index(file, "--out", Path(scratch, "file"))
        print(f"CSV: first read {of_file[0]:.1f} s, CPU {of_file[1]:.1f} s", flush=True)
        for name in arguments.kind or KINDS:
            with KINDS[name]() as database:
                fill(database, count)
                wall, cpu = index(database.url, *QUERY, "--out", site := Path(scratch, name))
                print(f"{name}: first read {wall:.1f} s ({wall / of_file[0]:.2f} times)", end=", ")
                print(f"CPU {cpu:.1f} s ({cpu / of_file[1]:.2f} times)")
                for turn in range(3):
                    change(database, count, turn)
                    with serving(site):  # As beside a server, which does the rebuilds.
                        wall, cpu = measured("sync", site)
                    print(f"{name}: sync {wall:.1f} s, CPU {cpu:.1f} s", flush=True)


if __name__ == "__main__":
    main()
