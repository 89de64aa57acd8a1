"""Changes to a live index, seen from two workers."""

import datetime
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager

import psutil
import pytest

from seealso.changes import Block, DeletePage
from seealso.indexing import build_index
from seealso.serving import store_version
from seealso_client import Client, Entry, Page, changes, errors
from seealso_client.protocol import METHODS
from seealso_server import ServerOptions
from seealso_server.process.index_watcher import FoundIndex
from seealso_server.process.served_index import ServedIndex
from support.running_server import serving
from support.server_sites import DEMO, eventually, fresh_index, metric, titles, web

QUEUE = 4


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = fresh_index(tmp_path_factory)
    with serving(folder, workers=2, queue=QUEUE, auto_rebuild=False) as running:
        yield running


@pytest.fixture(scope="module")
def clients(server):
    """One for each worker. The kernel deals out connections, so connect until each has one."""

    def peers(pid):
        return {each.raddr.port for each in psutil.Process(pid).net_connections() if each.raddr}

    with ExitStack() as stack:
        by_worker = {}

        def connect():
            before = {pid: peers(pid) for pid in server.worker_pids}
            client = stack.enter_context(Client(server.address))
            client.status()
            by_worker.update({pid: client for pid in before if peers(pid) - before[pid]})
            return len(by_worker) == 2

        eventually(connect)
        yield list(by_worker.values())


@pytest.fixture
def client(clients):
    return clients[0]


def twins(word):
    return [Page(title=f"{word} {n}", text=f"{word} {word}ish") for n in ("one", "two")]


def test_a_write_shows_in_the_next_query_of_every_worker(clients):
    for writer, word in zip(clients, ("zorp", "quib"), strict=True):
        assert writer.add_pages(twins(word)).changed == 2
        for reader in clients:
            assert f"{word} two" in titles(reader.related(f"{word} one"))
        writer.apply([changes.delete_page(f"{word} two")])
        for reader in clients:
            assert f"{word} two" not in titles(reader.related(f"{word} one"))


def test_so_does_a_write_by_the_command(server, clients, tmp_path):
    source = tmp_path / "new.jsonl"
    source.write_text(json.dumps({"title": "Mink", "text": "It hunts fish, like the [[Otter]]."}))
    command = [sys.executable, "-m", "seealso_cli", "add", server.folder, source]
    subprocess.run(command, check=True, capture_output=True)
    for reader in clients:
        assert "Mink" in titles(reader.back_links("Otter", k=50))


def test_every_field_of_a_page_arrives(client):
    page = Page(
        id="007",
        title="Işık/C++",
        text="One [[Kiln]].",
        entry_id="e1",
        date="2009-05-31",
        links=["Clay"],
        entries=[Entry(text="Two [[Glaze]].", id="e2", plain=True)],
        aliases=["Lamp"],
        categories=["Light"],
        url="https://wiki.example/007",
    )
    client.add_pages([page])
    info = client.page("Lamp")
    assert (info.id, info.title, info.url) == (page.id, page.title, page.url)
    assert (info.entries, info.out_links, info.categories) == (2, 2, ["Light"])
    client.add_pages([{"id": "007", "title": page.title, "text": "Three.", "entry_id": "e3"}])
    assert client.page("007").entries == 3
    receipt = client.apply([changes.delete_entry("e1"), changes.delete_entry("e9")])
    assert (receipt.missing, client.page("007").entries) == (["e9"], 2)
    client.add_pages([Page(id="007", title=page.title, text="", hidden=True)])
    assert client.search("Işık") == []


def test_editors_choices_apply_are_listed_and_can_be_undone(client):
    def marks(on):
        return [
            changes.hide("Dough", on),
            changes.never_recommend("Flour", on),
            changes.pin("Bread", "Moon", on),
            changes.block("Bread", "Yeast", on),
            changes.judge_link("Rye", "Bread", "accepted" if on else None),
            changes.mark_answer("Bread", "Rye", "bad" if on else None),
        ]

    before = titles(client.related("Bread", k=20))
    assert {"Dough", "Flour", "Yeast"} <= set(before)
    client.apply(marks(True))
    after = titles(client.related("Bread", k=20))
    assert after[0] == "Moon" and not {"Dough", "Flour", "Yeast"} & set(after)
    with pytest.raises(errors.UnknownTitle):
        client.page("Dough")
    listed = [(each.page.title, each.other.title) for each in client.choices().choices]
    assert listed == [
        ("Dough", ""),
        ("Flour", ""),
        ("Bread", "Moon"),
        ("Bread", "Yeast"),
        ("Rye", "Bread"),
        ("Bread", "Rye"),
    ]
    assert [each.page.id for each in client.choices("accepted").choices] == ["Rye"]
    assert client.choices(page_id="Bread", k=2).more
    assert not client.choices(page_id="Bread", k=2, offset=2).more
    client.apply(marks(False))
    assert not client.choices().choices
    assert {"Dough", "Flour", "Yeast"} <= set(titles(client.related("Bread", k=20)))


def test_a_rename_over_http_keeps_the_old_name(server, client):
    with web(server) as http:
        body = {"changes": [{"rename": {"page": "Comet", "title": "Comets"}}]}
        assert http.post(METHODS["ApplyChanges"].path, json=body).json()["changed"] == 1
    assert client.page("Comet").title == "Comets"


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        (changes.pin("Otter", "no such page"), "no such page"),
        (Page(text="untitled"), r"changes\[1\]: title"),
        (Page(title="Otter", categories=["Only this"]), r"changes\[1\]: text"),
        (Page(title="Dated", text="x", date="yesterday"), "yesterday"),
        (changes.judge_link("Otter", "Holt", "maybe"), "verdict"),
        (changes.mark_answer("Otter", "Holt", "maybe"), "mark"),
    ],
)
def test_a_batch_is_all_or_nothing(client, wrong, words):
    with pytest.raises((errors.BadInput, errors.UnknownTitle), match=words):
        client.apply([Page(title="Half", text="half"), wrong])
    assert client.search("Half") == []


def test_a_late_retry_does_not_undo_a_newer_write(clients):
    first = [Page(title="Draft", text="first")]
    assert not clients[0].add_pages(first, "request-1").repeated
    clients[0].add_pages([Page(title="Draft", text="second")])
    assert clients[1].add_pages(first, "request-1").repeated
    assert clients[1].page("Draft").excerpt == "second"


def test_a_stream_loads_in_batches_and_names_the_one_that_failed(client):
    pages = [{"title": f"Bulk {n // 2}", "text": f"crate {n}"} for n in range(14)]
    assert client.load_pages(iter(pages), batch=3).changed == 7
    assert {client.page(f"Bulk {n}").entries for n in range(7)} == {2}
    with pytest.raises(errors.BadInput, match=r"batch 2 .*pages\[0\]"):
        client.load_pages([Page(title="Kept", text=""), Page(title="No text")], batch=1)
    assert client.page("Kept").title == "Kept"
    with pytest.raises(errors.BadInput, match="would replace 'Bulk 0'"):
        client.load_pages([*pages, pages[0]], batch=3)


def test_ratings_count_in_the_next_call_of_every_worker(clients):
    one, other = clients
    stored = [(u, page, 1 + (u + n) % 5) for u in range(6) for n, page in enumerate(("Sun", "Eel"))]
    assert one.add_ratings([*stored, ("ada", "Star", 5, 1e9), ("ada", "Clay", 1)]) == 14
    assert other.ratings_status().scale == [1, 5]
    known, unknown = other.predict([("ada", "Sun"), ("nobody", "nothing")], because=2)
    assert (known.user, known.basis, unknown.basis) == ("ada", "ratings", "global_mean")
    assert {each.item for each in known.because} <= {"Star", "Clay"}
    listed = [each.item for each in other.recommend("ada", k=100, exclude=["Sun"])]
    assert listed and not {"Star", "Clay", "Sun"} & set(listed)
    assert "Eel" not in [each.item for each in other.recommend(ratings={"Eel": 5}, k=100)]
    with pytest.raises(errors.BadInput):
        one.add_ratings([("ada", "Moon", 3), ("ada", "Sun", float("nan"))])
    assert one.delete_ratings([("ada", "Clay"), ("ada", "Moon")]) == 1
    assert [(r.item, r.rating, r.time) for r in other.ratings_of("ada")] == [("Star", 5, 1e9)]
    (match,) = one.add_items([{"id": "k1", "title": "Kiln", "genres": ["Hot"]}])
    assert match.page == "Kiln"
    assert other.delete_items("k1") == 1
    assert one.erase_user("ada") == 1
    assert other.ratings_of("ada") == []


def test_ratings_over_http_need_a_value_and_take_numbers_as_ids(server, client):
    with web(server) as http:
        path, rating = METHODS["AddRatings"].path, {"user": 77, "item": "Sun"}
        assert "rating is missing" in http.post(path, json={"ratings": [rating]}).text
        assert http.post(path, json={"ratings": [{**rating, "rating": 4}]}).json() == {"count": 1}
        reply = http.post(METHODS["Recommend"].path, json={"ratings": {"Sun": 5}, "k": 2})
    assert len(reply.json()["recommendations"]) == 2
    assert client.ratings_of("77")[0].rating == 4


@contextmanager
def asking_meanwhile(clients):
    """Fails if any query fails while the block runs."""
    done = threading.Event()

    def ask():
        while not done.wait(0.01):
            assert all("Holt" in titles(client.related("Otter")) for client in clients)

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            yield
        finally:
            done.set()
        asking.result()


def test_a_rebuild_takes_over_in_every_worker_with_no_failed_query(clients):
    clients[0].add_pages(twins("blick"))
    old = clients[0].status().generation
    with asking_meanwhile(clients):
        new = clients[0].rebuild()
    assert new != old
    for reader in clients:
        assert (reader.status().generation, reader.status().pending_changes) == (new, 0)
        assert "blick two" in titles(reader.related("blick one"))


def test_replacing_the_pages_loses_no_rating_pin_or_hide(server, clients):
    clients[0].apply([changes.pin("Otter", "Saturn"), changes.hide("Raku")])
    clients[0].add_ratings([("grace", "Otter", 4)])
    with asking_meanwhile(clients):
        build_index([str(DEMO / "wiki.jsonl")], server.folder, language="en", replace=True)
    for reader in clients:
        assert titles(reader.related("Otter"))[0] == "Saturn"
        assert reader.search("Raku") == []
        assert [(each.item, each.rating) for each in reader.ratings_of("grace")] == [("Otter", 4)]


def test_a_full_queue_refuses_and_reads_go_on(server, client):
    def write(number):
        return client.add_pages([Page(title=f"Queued {number}", text="waiting")], timeout=60)

    with ThreadPoolExecutor(QUEUE + 1) as pool:
        with closing(sqlite3.connect(server.folder / "store.sqlite")) as other_writer:
            other_writer.execute("BEGIN IMMEDIATE")
            writes = [pool.submit(write, number) for number in range(QUEUE + 1)]
            refused = next(as_completed(writes))
            assert isinstance(refused.exception(), errors.Overloaded)
            assert "Holt" in titles(client.related("Otter"))
        assert [each.result().changed for each in writes if each is not refused] == [1] * QUEUE


def test_metrics_are_summed_over_workers(server, clients):
    series = 'seealso_calls_total{code="NOT_FOUND",method="BackLinks",transport="grpc"}'
    for reader in clients:
        with pytest.raises(errors.UnknownTitle):
            reader.back_links("no such page")
    eventually(lambda: metric(server, series) == 2)


def test_a_dead_worker_is_replaced_and_its_clients_go_on(server, clients):
    dead = server.worker_pids[0]
    os.kill(dead, signal.SIGKILL)
    assert all("Holt" in titles(reader.related("Otter")) for reader in clients)
    eventually(lambda: metric(server, "seealso_worker_starts_total") == 3)
    assert dead not in server.worker_pids and len(server.worker_pids) == 2


def test_large_requests_are_answered_by_a_process_that_is_replaced_if_it_dies(server, client):
    def bulk_processes():
        workers = map(psutil.Process, server.worker_pids)
        return [c for w in workers for c in w.children() if "process.bulk" in " ".join(c.cmdline())]

    client.add_pages([Page(title="Long", text="otter holt " * 10_000)])
    assert "Long" in titles(client.related("Holt", k=50, model="trm"))
    with pytest.raises(errors.UnknownTitle, match="Otter"):
        client.related("Oter", text="river " * 20_000)
    assert bulk_processes()
    for process in bulk_processes():
        process.kill()
        eventually(lambda process=process: process.status() == psutil.STATUS_ZOMBIE)
        eventually(lambda process=process: process.num_threads() == 1)
    assert client.related_batch(["Otter"] * 300) == [client.related("Otter")] * 300


def test_fields_scopes_and_dates_go_in_and_come_out(server, client):
    def coat(name, scope, **fields):
        about = {
            "url": f"/{scope}/{name}/",
            "date": "2024-05-01",
            "image": "/i.png",
            "summary": "S",
        }
        text = "waxed oilskin coat"
        return {"title": name, "text": text, "scope": scope, "fields": fields, **about}

    sold = datetime.date(2024, 6, 1)
    client.add_pages(
        [
            coat("Parka", "shop", price=80),
            coat("Anorak", "shop", price=40.5, sold=sold, sizes=["S", "M"], in_stock=True),
            coat("Cagoule", "outlet", price=10),
        ]
    )
    (answer,) = client.related("/shop/Parka/", where=["price<@price", "sold=2024-06"]).related
    assert (answer.date, answer.image, answer.summary) == ("2024-05-01", "/i.png", "S")
    assert answer.fields["price"] == 40.5 and client.page("Anorak").scope == "shop"
    client.set_fields("Anorak", {"in_stock": False, "sold": None})
    assert not client.related("Parka", where="in_stock=true").related
    with web(server) as http:
        change = {"set_fields": {"page": "Anorak", "fields": {"price": 30, "sizes": None}}}
        http.post(METHODS["ApplyChanges"].path, json={"changes": [change]}).raise_for_status()
        query = {"title": "Parka", "scope": "any", "where": ["price<50", "price>20"]}
        (answer,) = http.get(METHODS["RelatedTitles"].path, params=query).json()["related"]
    assert answer["fields"] == {"price": 30, "in_stock": False}
    with pytest.raises(errors.BadInput, match="nested"):
        client.set_fields("Anorak", {"nested": {"a": 1}})


def test_a_held_snapshot_stands_in_for_its_own_batch_and_no_other_write(tmp_path_factory):
    folder = fresh_index(tmp_path_factory)
    site = ServedIndex(
        FoundIndex("wiki", bytes(folder), 0, True), ServerOptions(), None, folder.parent
    )

    def held_list():
        return site.held.ask(store_version(site.index), lambda held: held.related("Otter"))

    with site.index, site.held.holding("batch"):
        before = site.index.related("Otter")
        site.index.apply([DeletePage("Holt")], "batch")
        assert held_list() == before != site.index.related("Otter")
        site.index.apply([Block("Otter", "Eel")])
        assert held_list() is None
