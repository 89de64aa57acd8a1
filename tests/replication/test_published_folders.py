"""Publishing to a folder, following it, and restoring from it."""

import random
import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing

import msgspec
import pytest
from backports import zstd

from seealso import Index, indexing, replication
from seealso.changes import DeletePage, Hide
from seealso.errors import BadInput, NotAnIndex, UnknownTitle
from seealso.events import Event, Events
from seealso.ratings import Ratings
from seealso.replication import Follower, Publisher, ReadOnlyReplica, StorageError, publish
from seealso.replication.bucket import Bucket
from seealso.storage.store import Store
from seealso.storage.store_image import store_image
from support.invented_sites import page
from support.server_sites import fresh_index, titles


@pytest.fixture
def writer(tmp_path_factory):
    with Index(fresh_index(tmp_path_factory), keep_fresh=False) as index:
        yield index


@pytest.fixture
def url(tmp_path):
    return tmp_path / "storage" / "wiki"


@pytest.fixture
def follower(writer, url, tmp_path):
    publish(writer.folder, url)
    following = Follower(url, tmp_path / "replica")
    following.follow()
    return following


@pytest.fixture
def replica(follower):
    with Index(follower.folder, repair=False) as index:
        yield index


def add(index, title, text="It hunts fish by the river like an [[Otter]]."):
    index.apply([page(title, text)])


def lists(index):
    return [index.related(title) for title in ("Otter", "Beaver")], index.status()


def all_bytes(folder, unpack=bytes):
    return b"".join(unpack(path.read_bytes()) for path in folder.rglob("*") if path.is_file())


def test_a_replica_equals_its_writer_through_every_kind_of_change(writer, url, follower, replica):
    changes = [
        lambda: add(writer, "Stoat"),
        lambda: writer.apply([DeletePage("Stoat")]),
        writer.rebuild,
        lambda: add(writer, "Mink"),
    ]
    for number, change in enumerate(changes, 2):
        before = lists(replica)
        change()
        assert publish(writer.folder, url).version == number
        assert lists(replica) == before
        assert follower.follow() == number
        assert lists(replica) == lists(writer) != before
    assert len(list((follower.folder / "generations").iterdir())) == 1


def test_only_what_changed_is_sent(writer, url):
    chance = random.Random(0)
    Ratings(writer).add_ratings([(chance.randbytes(40).hex(), "Otter", 3) for _ in range(5_000)])
    whole = publish(writer.folder, url).bytes_sent
    assert publish(writer.folder, url) == replication.Publication(1, 0)
    add(writer, "Stoat")
    assert 0 < publish(writer.folder, url).bytes_sent < whole / 5


def test_the_image_is_sqlites_own_backup_whatever_readers_and_writers_do(writer, tmp_path):
    chance = random.Random(0)
    with Store.open(writer.folder) as store, ExitStack() as old_readers:
        for number in range(12):
            if chance.random() < 0.4:
                old_readers.enter_context(store.read())  # It keeps pages in the log.
            elif chance.random() < 0.5:
                old_readers.close()
            add(writer, f"Before {number}", chance.randbytes(3000).hex(" ", 4))
            with store_image(store) as image:
                add(writer, f"After {number}")
                with store.writer() as db:
                    db.execute("PRAGMA wal_checkpoint(PASSIVE)")
                found = b"".join(map(bytes, image.chunks(8192)))
                with closing(sqlite3.connect(tmp_path / f"{number}.sqlite")) as plain:
                    image.snapshot._db.backup(plain)
            # The header has counters that a backup sets anew.
            assert found[100:] == (tmp_path / f"{number}.sqlite").read_bytes()[100:]


def test_no_reader_sees_half_a_version(writer, url, follower, replica):
    start, seen, done = writer.status().pages, [], threading.Event()

    def read():
        while not done.wait(0.001):
            seen.append(replica.status().pages - start)

    reader = threading.Thread(target=read)
    reader.start()
    try:
        with Publisher(writer.folder, url) as publisher:
            for number in range(8):
                writer.apply([page(f"{side} {number}") for side in ("Left", "Right")])
                publisher.publish()
                follower.follow()
        assert reader.is_alive()
    finally:
        done.set()
        reader.join()
    assert seen == sorted(seen)
    assert len(set(seen)) > 1
    assert not any(pages % 2 for pages in seen)


def test_a_long_query_keeps_its_version_and_holds_up_no_other(
    writer, url, follower, replica, monkeypatch
):
    monkeypatch.setattr("seealso.replication.follower._SECONDS_FOR_READERS", 0)
    before = writer.related("Beaver", model="trm")
    with replica.frozen() as slow:
        for title in ("Stoat", "Mink"):
            add(writer, title)
            writer.rebuild()
            publish(writer.folder, url)
            follower.follow()
            assert lists(replica) == lists(writer)
        assert slow.related("Beaver", model="trm") == before
    follower.follow()
    assert len(list(follower.folder.glob("copy-*"))) == 1
    assert len(list((follower.folder / "generations").iterdir())) == 1


@pytest.mark.parametrize("step", ["put_chunk", "put_version", "delete_chunks"])
def test_an_interrupted_publisher_leaves_a_whole_version(
    writer, url, follower, replica, monkeypatch, step
):
    before = lists(writer)
    add(writer, "Stoat")
    with monkeypatch.context() as patch:
        patch.setattr(Bucket, step, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            publish(writer.folder, url)
    follower.follow()
    assert lists(replica) == (lists(writer) if step == "delete_chunks" else before)
    add(writer, "Mink")
    (url / "chunks" / f"{'0' * 32}#1").touch()
    publish(writer.folder, url)
    follower.follow()
    assert lists(replica) == lists(writer)
    assert {path.name for path in (url / "chunks").iterdir()} == Bucket(str(url)).version().chunks()


def test_a_version_that_is_replaced_during_its_fetch(writer, url, follower, replica, monkeypatch):
    add(writer, "Stoat")
    publish(writer.folder, url)
    fetch, lock, waiting = Bucket.chunk, threading.Lock(), ["Mink"]

    def overtaken(bucket, name):
        with lock:
            if waiting:
                add(writer, waiting.pop())
                publish(writer.folder, url)
        return fetch(bucket, name)

    monkeypatch.setattr(Bucket, "chunk", overtaken)
    assert follower.follow() == 3
    assert lists(replica) == lists(writer)


def test_hidden_pages_and_erased_users_leave(writer, url, follower, replica, tmp_path):
    user = "ada.lovelace@example.org"
    Ratings(writer).add_ratings([(user, "Otter", 5), ("bob", "Beaver", 4)])
    Events(writer).add([Event(user, "Otter")])
    publish(writer.folder, url)
    follower.follow()
    assert Ratings(replica).recommend(user)
    assert user.encode() in all_bytes(url, zstd.decompress)
    hidden = titles(replica.related("Otter"))[0]
    writer.apply([Hide(hidden)])
    Events(writer).erase_user(user)
    publish(writer.folder, url)
    follower.follow()
    assert user.encode() not in all_bytes(url, zstd.decompress) + all_bytes(follower.folder)
    assert (len(Ratings(replica).ratings_of(user)), Events(replica).status().events) == (0, 0)
    replication.restore(url, tmp_path / "restored")
    with Index(tmp_path / "restored") as restored:
        for index in (replica, restored):
            assert hidden not in titles(index.related("Otter"))
            with pytest.raises(UnknownTitle):
                index.related(hidden)


def test_a_replica_refuses_writes(replica):
    with pytest.raises(ReadOnlyReplica, match="send it to the writer"):
        add(replica, "Stoat")


def test_damage_is_never_shown_and_is_mended(writer, url, follower, replica):
    before, known = lists(replica), set((url / "chunks").iterdir())
    add(writer, "Stoat")
    publish(writer.folder, url)
    min(set((url / "chunks").iterdir()) - known).write_bytes(zstd.compress(b"something else"))
    with pytest.raises(StorageError, match="fails its checksum"):
        follower.follow()
    assert lists(replica) == before
    publish(writer.folder, url, replace=True)
    next(follower.folder.glob("generations/*/storedlists.pages.npy")).unlink()
    follower.follow()
    assert lists(replica) == lists(writer)
    assert not indexing.check(follower.folder)


def test_a_restored_writer_takes_over_from_the_lost_one(writer, url, follower, replica, tmp_path):
    Ratings(writer).add_ratings([("ada", "Otter", 5)])
    publish(writer.folder, url)
    replication.restore(url.as_uri(), tmp_path / "new")
    with Index(tmp_path / "new") as restored:
        assert lists(restored)[0] == lists(writer)[0]
        assert Ratings(restored).ratings_of("ada") == Ratings(writer).ratings_of("ada")
        add(restored, "Stoat")
        publish(restored.folder, url)
        follower.follow()
        assert lists(replica) == lists(restored)
    with pytest.raises(BadInput, match="another writer"):
        publish(writer.folder, url)


def test_an_older_copy_needs_replace(writer, url, follower, replica, tmp_path):
    with Index(shutil.copytree(writer.folder, tmp_path / "copy"), keep_fresh=False) as copy:
        add(writer, "Stoat")
        add(copy, "Mink", "It gnaws trees and builds dams.")  # At the same place in the log.
        publish(writer.folder, url)
        follower.follow()
        assert lists(replica) == lists(writer)
        with pytest.raises(BadInput, match="--replace"):
            publish(copy.folder, url)
        publish(copy.folder, url, replace=True)
        follower.follow()
        assert lists(replica) == lists(copy)


@pytest.mark.parametrize(
    ("change", "words"),
    [({"layout": 1}, "another release"), ({"generation": "../out"}, "damaged")],
)
def test_a_version_that_cannot_be_followed(url, follower, replica, change, words):
    before, bucket = lists(replica), Bucket(str(url))
    bucket.put_version(msgspec.structs.replace(bucket.version(), **change))
    with pytest.raises((NotAnIndex, StorageError), match=words):
        follower.follow()
    assert lists(replica) == before


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ("ftp://127.0.0.1/wiki", "must be a folder"),
        ("file://storage/wiki", "must be a folder"),
        ("s3://key:secret@lists/wiki", "AWS_ACCESS_KEY_ID"),
        ("s3://lists/wiki", "needs credentials"),
        ("{index}/inside", "lies in the index"),
        ("{index}/..", "holds other files"),
    ],
)
def test_wrong_urls(writer, monkeypatch, wrong, words):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("obstore.store.S3Store", None)  # No client can be made, so none asks.
    with pytest.raises(BadInput, match=words) as refusal:
        publish(writer.folder, wrong.format(index=writer.folder))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["sözlük arşivi", "50% #1 [a]?"])
def test_any_name_of_a_folder(writer, tmp_path, name):
    publish(writer.folder, tmp_path / name)
    add(writer, "Stoat")
    publish(writer.folder, (tmp_path / name).as_uri())
    assert Follower(tmp_path / name, tmp_path / "replica").follow() == 2
