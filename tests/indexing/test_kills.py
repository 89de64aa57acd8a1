"""A process dies, with no chance to tidy up, just before each step that makes something last."""

import os
import subprocess
import sys

import pytest

from seealso.indexing import build_index, check, rebuild
from support.store_sites import RIVER_SITE, change, page, pages_in, query, state

# One process does the work once, and copies the folder at each of these moments, as a kill would
# leave it. At the last moment that it is given, it is killed in earnest.
WORK = """
import os, shutil, signal, sqlite3, sys
from pathlib import Path
from seealso.indexing import build_index, rebuild
from seealso.pages import Entry, Page

home, moments, operation, fatal = Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:]
inside = []

def moment(name):
    if not inside:
        inside.append(name)
        shutil.copytree(home, moments / str(len(list(moments.iterdir()))))
        inside.pop()
    if name == fatal:
        os.kill(os.getpid(), signal.SIGKILL)

def audit(event, arguments):
    if event in ("os.rename", "shutil.rmtree") and str(arguments[0]).startswith(str(home)):
        moment(event)

def traced(*arguments, **options):
    db = connect(*arguments, **options)
    steps = ("COMMIT", "DETACH", "DELETE FROM main.stored_links")
    db.set_trace_callback(lambda sql: sql.startswith(steps) and moment(sql))
    return db

connect, sqlite3.connect = sqlite3.connect, traced
sys.addaudithook(audit)
if operation == "rebuild":
    rebuild(home / "index")
else:
    pages = [Page(title, (Entry("new [[one]]"),)) for title in ("one", "two")]
    build_index(pages, home / "index", language="en", replace=True)
"""


def moments_of(home, operation, fatal=""):
    moments = home.with_name("moments")
    moments.mkdir()
    command = [sys.executable, "-c", WORK, *map(os.fspath, (home, moments, operation, fatal))]
    assert subprocess.run(command).returncode == (-9 if fatal else 0)
    return [path / "index" for path in sorted(moments.iterdir(), key=lambda path: int(path.name))]


@pytest.fixture
def home(index, tmp_path):
    (tmp_path / "home").mkdir()
    change(index, page("written", "through the API"))
    return index.rename(tmp_path / "home" / "index").parent


def test_a_killed_new_build_leaves_no_index(tmp_path):
    (tmp_path / "home").mkdir()
    *earlier, last = moments_of(tmp_path / "home", "index")
    assert earlier
    assert not any(folder.exists() for folder in earlier)
    assert not check(last)
    build_index(RIVER_SITE, earlier[-1], language="en")
    assert [path.name for path in earlier[-1].parent.iterdir()] == ["index"]


def test_a_killed_rebuild_leaves_the_old_generation_or_the_new(home):
    before, names = pages_in(home / "index"), set()
    for folder in moments_of(home, "rebuild"):
        assert (pages_in(folder), bool(check(folder))) == (before, False)
        names.add(state(folder).generation)
    assert len(names) == 2


def test_a_killed_replacement_leaves_the_old_pages_or_the_new(home):
    old, seen = frozenset(pages_in(home / "index")), set()
    for folder in moments_of(home, "index"):
        assert not check(folder)
        seen.add(frozenset(pages_in(folder)))
    assert seen == {old, frozenset({"one", "two", "written"})}


def test_the_next_builder_tidies_up_after_a_killed_one(home):
    index, before = home / "index", pages_in(home / "index")
    moments_of(home, "index", fatal="DELETE FROM main.stored_links")
    assert pages_in(index) == before
    change(index, page("later"))
    rebuild(index)
    assert query(index, "SELECT count(*) FROM journal") == [(0,)]
    assert not list(index.glob(".*"))
    assert len(list((index / "generations").iterdir())) == 1
