"""A database as a source. PostgreSQL and MariaDB are real servers on loopback."""

import gc
import io
import random
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from click.testing import CliRunner

from seealso import Index, build_index, indexing
from seealso.errors import BadInput, SourceUnavailable
from seealso.sources.databases import connection
from seealso.sources.options import ReadOptions
from seealso.sources.reading import read_pages
from seealso.storage.reads.whole_pages import stored_pages
from seealso.storage.store import Store
from seealso_cli.main import main
from support.databases import PASSWORD, MariaDB, PostgreSQL, SQLite

SERVERS = [pytest.param(kind, marks=pytest.mark.integration) for kind in (PostgreSQL, MariaDB)]
TOPICS = "SELECT id, title, body, hidden, edited FROM topics WHERE title NOT LIKE '%: off'; -- all"
servers_only = pytest.mark.parametrize("running", SERVERS, indirect=True)


@pytest.fixture(scope="module")
def started():
    """Each kind starts once, when a test first needs it."""
    databases = {}
    yield lambda kind: databases.get(kind) or databases.setdefault(kind, kind().__enter__())
    for database in databases.values():
        database.__exit__()


@pytest.fixture(params=[SQLite, *SERVERS])
def running(request, started):
    return started(request.param)


@pytest.fixture
def database(running, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    rows = [(n, f"Topic {n}", f"ışık word{n} word{n + 1}", 0, "2024-01-01") for n in range(40)]
    running.run(
        "DROP TABLE IF EXISTS topics",
        "CREATE TABLE topics (id INT, title TEXT, body TEXT, hidden INT, edited TIMESTAMP NULL)",
        f"INSERT INTO topics VALUES {str(rows)[1:-1]}",
    )
    return running


@pytest.fixture
def fetched(monkeypatch):
    """The number of rows with texts that each statement has fetched."""
    sizes, batches = [], connection.Query.batches

    def counted(query, statement):
        for rows in batches(query, statement):
            sizes.extend([len(rows)] * (len(rows[0]) > 2))
            yield rows

    monkeypatch.setattr(connection.Query, "batches", counted)
    return sizes


def indexed(database, folder, query=TOPICS, **options):
    read = ReadOptions(query=query, **options)
    build_index([database.url], folder / "site", read=read, language="en")
    return folder / "site"


def synced(site, **options):
    with indexing.serving(site):  # So that no rebuild is waited for.
        ((_, outcome),) = indexing.sync_all(site, **options)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome.added, outcome.changed, outcome.deleted


def pages(site):
    with Store.open(site) as store, store.read() as snapshot:
        return {page.id: page for page in stored_pages(snapshot)}


def dumped(site):
    indexing.dump(site, out := io.BytesIO())
    return out.getvalue()


def run(*arguments):
    return CliRunner().invoke(main, map(str, arguments), catch_exceptions=False)


@pytest.mark.parametrize("change_column", [None, "edited"])
def test_a_sync_fetches_only_changes_and_equals_a_fresh_import(
    database, tmp_path, fetched, change_column
):
    database.run("UPDATE topics SET edited = '2024-02-02 10:00:00' WHERE id = 9")
    site = indexed(database, tmp_path, change_column=change_column)
    fetched.clear()
    assert (synced(site), fetched) == ((0, 0, 0), [])

    database.run(
        "INSERT INTO topics VALUES (77, 'New', 'just written', 0, '2024-03-01')",
        "UPDATE topics SET body = 'committed late', edited = '2024-01-15' WHERE id = 1",
        "UPDATE topics SET title = 'Renamed', edited = '2024-03-01' WHERE id = 2",
        "UPDATE topics SET hidden = 1 WHERE id = 3",
        "UPDATE topics SET title = 'Topic: off' WHERE id = 4",
        "DELETE FROM topics WHERE id = 5",
        "UPDATE topics SET body = 'ışık word9 word11' WHERE id = 9",  # Within the same second.
    )
    assert synced(site) == (1, 4, 2)
    assert sum(fetched) == 5

    export = tmp_path / "export.csv"
    rows = database.run("SELECT id, title, body, hidden FROM topics WHERE id != 4")
    export.write_text(
        "id,title,body,hidden\n" + "".join(f"{','.join(map(str, r))}\n" for r in rows)
    )
    build_index([export], tmp_path / "fresh", language="en")
    assert dumped(site) == dumped(tmp_path / "fresh")


def test_a_sozluks_entries_stay_in_step_through_random_changes(database, tmp_path):
    chance, numbers = random.Random(1), count(100)
    titles = ["çay", "çay ", "Çay", "simit", "kedi", "vapur"]  # Two are spellings of one title.
    site = indexed(database, tmp_path, "SELECT id, title AS baslik, body AS entry FROM topics")
    for turn in range(8):
        for _ in range(4):
            some = chance.choice(database.run("SELECT id FROM topics ORDER BY id"))[0]
            title = chance.choice(titles)
            statements = [
                f"INSERT INTO topics (id, title, body) VALUES ({next(numbers)}, '{title}', 'yeni')",
                f"UPDATE topics SET title = '{title}' WHERE id = {some}",
                f"UPDATE topics SET body = 'edit {turn}' WHERE id = {some}",
                f"DELETE FROM topics WHERE id = {some}",
            ]
            database.run(chance.choice(statements))
        synced(site)
        rows = database.run("SELECT id, title, body FROM topics")
        stored = pages(site).values()
        assert {(e.id, page.id, e.text) for page in stored for e in page.entries} == {
            (str(number), title.strip(), body) for number, title, body in rows
        }
        assert all(page.entries for page in stored)


def test_an_emptied_or_broken_table_deletes_nothing(database, tmp_path):
    site = indexed(database, tmp_path)
    before = dumped(site)
    database.run("UPDATE topics SET title = '' WHERE id = 7")
    with pytest.raises(BadInput, match="row with the id 7: the title is empty"):
        synced(site)
    database.run("DELETE FROM topics WHERE id < 30")
    with pytest.raises(BadInput, match="30 of 40 pages"):
        synced(site)
    database.run("ALTER TABLE topics RENAME TO away")
    with pytest.raises(BadInput, match=r"the query failed: .*topics"):
        synced(site)
    assert dumped(site) == before
    database.run("ALTER TABLE away RENAME TO topics")
    assert synced(site, allow_deletes=True) == (0, 0, 30)


@servers_only
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_server_that_stops_in_the_middle_of_a_sync_changes_nothing(
    database, tmp_path, monkeypatch
):
    site = indexed(database, tmp_path)
    before, batches = dumped(site), connection.Query.batches
    more = [(n, f"Topic {n}") for n in range(100, 8_000)]
    database.run(
        f"INSERT INTO topics (id, title) VALUES {str(more)[1:-1]}",
        "UPDATE topics SET body = repeat('more than a socket holds ', 200) WHERE id >= 100",
        "DELETE FROM topics WHERE id = 5",
    )

    def stopping(query, statement):
        for rows in batches(query, statement):
            yield rows
            if len(rows[0]) > 2:
                database.stop()

    with monkeypatch.context() as patch:
        patch.setattr(connection.Query, "batches", stopping)
        with pytest.raises(SourceUnavailable, match="the connection broke"):
            synced(site)
    with pytest.raises(SourceUnavailable, match="cannot connect"):
        synced(site)
    assert dumped(site) == before
    assert indexing.sources_of(site)[0].state().failing
    gc.collect()

    database.start()
    database.run("DELETE FROM topics WHERE id > 100")
    assert synced(site) == (1, 0, 1)
    assert not indexing.sources_of(site)[0].state().failing


@servers_only
def test_a_password_is_in_no_file_and_no_message(database, tmp_path, monkeypatch):
    for variable in ("PGPASSWORD", "MYSQL_PWD"):
        monkeypatch.delenv(variable)
    site, address = tmp_path / "site", database.url.replace("site@", f"site:{PASSWORD}@")
    results = [
        run("index", address, "--query", TOPICS, "--out", site),
        run("sync", site, f"{database.url}?password={PASSWORD}"),
        run("sync", site, address.replace(PASSWORD, PASSWORD + "x")),
        run("sync", site, address, "--query", "SELECT nothing FROM topics"),
        run("sync", site),
        run("status", site),
        run("backup", site, "--out", tmp_path / "copy"),
    ]
    assert [result.exit_code for result in results] == [0, 0, 1, 1, 1, 0, 0]
    assert "it is read from" in results[4].output
    assert database.url in results[5].output
    assert not any(PASSWORD in result.output for result in results)
    files = filter(lambda path: path.is_file(), tmp_path.rglob("*"))
    assert not any(PASSWORD.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter2/db",
        "postgresql://me:a@hunter2@127.0.0.1/db",
        "mysql://me:a@b/hunter2@127.0.0.1/db",
        "jdbc:postgresql://127.0.0.1/db?password=hunter2",
        "oracle://me:hunter2@127.0.0.1/db",
    ],
)
def test_a_wrong_address_is_refused_and_not_repeated(address, tmp_path):
    result = run("index", address, "--out", tmp_path / "site")
    assert result.exit_code == 1
    assert "postgresql://" in result.output
    assert "hunter2" not in result.output


@servers_only
def test_a_wrong_parameter_is_named(database, tmp_path):
    result = run("index", f"{database.url}?tls_mood=on", "--out", tmp_path / "site")
    assert (result.exit_code, "'tls_mood'" in result.output.replace('"', "'")) == (1, True)


@servers_only
def test_a_query_cannot_write(database, tmp_path):
    database.run("DROP SEQUENCE IF EXISTS turns", "CREATE SEQUENCE turns")
    turn = "nextval('turns')" if isinstance(database, PostgreSQL) else "nextval(turns)"
    for query in (
        f"SELECT {turn} AS id, title, body FROM topics",
        "SELECT title, body FROM topics; DELETE FROM topics",
        "DELETE FROM topics RETURNING title, body",
    ):
        with pytest.raises(BadInput):
            indexed(database, tmp_path, query)
    assert database.run(f"SELECT count(*), max({turn}) FROM topics") == [(40, 40)]


@servers_only
def test_a_servers_own_types_are_read(database, tmp_path):
    if isinstance(database, PostgreSQL):
        types = "id UUID, title BYTEA, tags TEXT[], hidden BOOL, price NUMERIC, date TIMESTAMPTZ"
        values = "gen_random_uuid(), 'Çay', '{a,b}', false, 1.5, NULL"
    else:
        types = "id SERIAL, title BLOB, tags SET('a', 'b'), hidden BIT, price DEC(4, 1), date DATE"
        values = "1, 'Çay', 'a,b', 0, 1.5, '0000-00-00'"
    database.run(f"CREATE TABLE goods ({types})", f"INSERT INTO goods VALUES ({values})")
    site = indexed(database, tmp_path, "SELECT *, 1984 AS text FROM goods", fields=["price"])
    (page,) = pages(site).values()
    assert (page.title, page.categories, page.fields) == ("Çay", ("a", "b"), {"price": 1.5})
    assert (page.hidden, page.date, page.entries[0].text) == (None, None, "1984")
    assert synced(site) == (0, 0, 0)


def test_ratings_and_events_come_from_a_query(database, tmp_path):
    site = indexed(database, tmp_path)
    pairs = "FROM topics a, topics b WHERE a.id < 6 AND b.id < 5"
    ratings = f"SELECT a.id AS user_id, b.id AS item_id, 1 + (a.id + b.id) % 5 AS stars {pairs}"
    items = "SELECT id AS item_id, title FROM topics"
    fitted = run("ratings", "fit", site, database.url, "--query", ratings, "--items-query", items)
    assert "on 30 ratings from 1 to 5 by 6 users" in fitted.output
    events = f"SELECT a.id AS session_id, b.id AS page_id, a.edited AS created_at {pairs}"
    command = ("events", "add", site, database.url, "--query", events)
    assert "Stored 30 events" in run(*command).output
    assert "30 were stored already" in run(*command).output


@pytest.fixture
def file(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "a b?.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE posts (id, title, body, date)")
        rows = [(n, f"Post {n}", f"word{n}", None) for n in range(4)]
        db.executemany("INSERT INTO posts VALUES (?, ?, ?, ?)", rows)
        yield file, db


def test_an_only_table_needs_no_query(file):
    path, db = file
    assert [page.id for page in read_pages(path)] == ["0", "1", "2", "3"]
    db.execute("CREATE TABLE users (name)")
    with pytest.raises(BadInput, match=r"--query .* the tables are: posts, users"):
        list(read_pages(path))


def test_each_query_is_a_source_and_an_edited_one_stays_the_same(file, tmp_path):
    (path, db), site = file, tmp_path / "site"
    posts, notes = "SELECT * FROM posts", "SELECT 'n' || id AS title, body FROM posts"
    run("index", path, "--query", posts, "--out", site)
    run("add", site, path, "--query", notes)
    assert "several queries" in run("sync", site, path).output
    assert "1 deleted" in run("sync", site, path, "--query", f"{posts} WHERE id > 0").output
    db.execute("DELETE FROM posts WHERE id = 1")
    assert run("sync", site).output.count("1 deleted") == 2
    assert set(pages(site)) == {"2", "3", "n0", "n2", "n3"}
    (table := tmp_path / "pages.csv").write_text("title,text\na,b\n")
    assert "only with a database" in run("add", site, table, "--query", posts).output


def test_a_narrower_query_takes_the_place_of_the_only_one(file, tmp_path):
    (path, _), site = file, tmp_path / "site"
    query = "SELECT id, title, body AS words FROM posts"
    run("index", path, "--query", query, "--column", "text=words", "--out", site)
    assert "3 deleted" in run("sync", site, path, "--query", f"{query} WHERE id = 2").output
    assert len(indexing.sources_of(site)) == 1


def test_a_scheduled_row_comes_out_when_its_time_has_come(file, tmp_path, monkeypatch):
    (path, db), site = file, tmp_path / "site"
    db.execute("UPDATE posts SET date = '2999-01-01' WHERE id = 0")
    build_index([path], site, language="en")
    assert synced(site) == (0, 0, 0)
    monkeypatch.setattr("seealso.sources.tables.dates.is_future", lambda moment: False)
    assert synced(site) == (0, 1, 0)
    with Index(site) as index:
        assert index.page("0").title == "Post 0"
