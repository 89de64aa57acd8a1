"""Generations on disk: sealed with checksums, published by a pointer, and cleared away."""

import hashlib
import mmap
import os
import secrets
import shutil
import sqlite3
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from seealso.errors import DamagedIndex
from seealso.settings import Settings
from seealso.storage.connections import read_meta, write_meta
from seealso.storage.snapshot import GENERATIONS, Snapshot
from seealso.storage.store import Store

MANIFEST = "manifest.json"

_READERS_WAIT_SECONDS = 2.0
_LARGEST_COPIED_BYTES = 2**18
_REMEMBERED_GENERATIONS = 256


class File(msgspec.Struct):
    size: int
    checksum: str = ""  # XXH3, which is as quick as memory.


class Manifest(msgspec.Struct):
    layout: int
    files: dict[str, File]


class Sealed(NamedTuple):
    """A finished generation. The store keeps its manifest's checksum."""

    name: str
    checksum: str


def new_name(previous: str) -> str:
    """A number for people, and a random part because readers cache contents by name."""
    number = int(previous.partition("-")[0] or 0) + 1
    return f"{number:06}-{secrets.token_hex(6)}"


def sync_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def seal(folder: Path, layout: int) -> str:
    """Write the manifest and sync every file. Returns the manifest's checksum."""
    paths = sorted(folder.rglob("*"))
    files = {path.relative_to(folder).as_posix(): _sealed(path) for path in paths if path.is_file()}
    manifest = folder / MANIFEST
    manifest.write_bytes(msgspec.json.format(msgspec.json.encode(Manifest(layout, files))))
    for path in (*filter(Path.is_dir, paths), manifest, folder):
        sync_to_disk(path)
    return hashlib.sha256(manifest.read_bytes()).hexdigest()


def _sealed(path: Path) -> File:
    sync_to_disk(path)
    return File(path.stat().st_size, _checksum(path))


def sealed_files(folder: Path) -> list[Path]:
    """A generation's files, without those that were made later, on first use."""
    return [folder / name for name in (MANIFEST, *_manifest(folder).files)]


def move_in(built: Path, index: Path, name: str) -> None:
    """Give a sealed folder its place in an index. No reader opens it until `point_to`."""
    generations = index / GENERATIONS
    generations.mkdir(exist_ok=True)
    built.rename(generations / name)
    sync_to_disk(generations)
    sync_to_disk(index)


def point_to(db: sqlite3.Connection, generation: Sealed, built_at: int) -> None:
    """Make a generation current and trim the log, so that a reader sees both or neither."""
    write_meta(db, generation=generation.name, manifest=generation.checksum, built_at=built_at)
    write_meta(db, changed_labels=0, provisional=0)
    db.execute("DELETE FROM log WHERE position <= ?", (built_at,))


def publish(
    store: Store, generation: Sealed, built_at: int, settings: Settings, provisional: bool = False
) -> None:
    """Name the generation, and the settings that it was built with."""
    with store.write() as db:
        if settings.encoder != Snapshot(db, store.folder).settings.encoder:
            write_meta(db, settings=msgspec.json.encode(settings).decode())
        point_to(db, generation, built_at)
        write_meta(db, provisional=int(provisional))


def is_provisional(snapshot: Snapshot) -> bool:
    """Whether the generation was built in a hurry, without the encoder's vectors."""
    return bool(read_meta(snapshot._db, "provisional"))


def remove_old(store: Store) -> None:
    """Remove all but the current generation. Call it under the builder's lock.

    A read transaction from before the publication may be about to open the old files. If one
    lasts, they stay until the next build.
    """
    with store.read() as snapshot:
        current = snapshot.state().generation
    old = [path for path in (store.folder / GENERATIONS).glob("*") if path.name != current]
    if old and _old_readers_have_left(store):
        for path in old:
            shutil.rmtree(path, ignore_errors=True)


def _old_readers_have_left(store: Store) -> bool:
    """SQLite checkpoints no frame that is newer than an open read transaction."""
    deadline = time.monotonic() + _READERS_WAIT_SECONDS
    wanted = None
    while True:
        with store.writer() as db:
            busy, frames, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if not busy:
            wanted = frames if wanted is None else wanted
            if copied >= wanted or frames < wanted:
                return True
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)


def faults(snapshot: Snapshot, layout: int | None, contents: bool = True) -> list[str]:
    """What is wrong with the current generation. Without `contents`, only sizes are compared."""
    name = snapshot.state().generation
    folder = snapshot.generation_folder(name)
    place = f"{GENERATIONS}/{name}"
    if not (folder / MANIFEST).is_file():
        return [f"{place}/{MANIFEST} is missing"]
    written = (folder / MANIFEST).read_bytes()
    if hashlib.sha256(written).hexdigest() != read_meta(snapshot._db, "manifest"):
        return [f"{place}/{MANIFEST} fails its checksum"]
    manifest = msgspec.json.decode(written, type=Manifest)
    if layout not in (None, manifest.layout):
        return [f"{place} is of another release: its layout is {manifest.layout}, not {layout}"]
    found = []
    for relative, file in manifest.files.items():
        path = folder / relative
        if not path.is_file():
            found.append(f"{place}/{relative} is missing")
        elif (size := path.stat().st_size) != file.size:
            found.append(f"{place}/{relative} has {size:,} bytes, not {file.size:,}")
        elif contents and _checksum(path) != file.checksum:
            found.append(f"{place}/{relative} fails its checksum")
    return found


def check_sizes(snapshot: Snapshot, layout: int | None = None) -> None:
    """Raise DamagedIndex if a file is missing or cut short. This is cheap enough to do often."""
    if found := faults(snapshot, layout, contents=False):
        raise DamagedIndex(f"{snapshot.folder}: {found[0]}")


def read_verified(path: Path) -> bytearray | mmap.mmap:
    """A generation's file, to change in this process alone; DamagedIndex if it fails its checksum.

    So a command pays only for the files that it uses. A small one is copied, and no later damage
    reaches it. A large one is mapped, and verified once for as long as it is not written to.
    """
    sealed = (path.parent / MANIFEST).exists()  # Else it is still being built.
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size <= _LARGEST_COPIED_BYTES:
                data = bytearray(file.read())
                if sealed:
                    _require_checksum(path, xxhash.xxh3_64_hexdigest(data))
                return data
            if sealed and _verified(path.parent).get(path) != _signature(status):
                _require_checksum(path, _checksum(path))
                _verified(path.parent)[path] = _signature(status)
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    except FileNotFoundError:
        raise DamagedIndex(f"{path} is missing") from None


def was_written_to(folder: Path) -> bool:
    """Whether a file that this process has mapped is no longer as it was when it was verified."""
    try:
        return any(_signature(path.stat()) != old for path, old in list(_verified(folder).items()))
    except OSError:
        return True


def _require_checksum(path: Path, checksum: str) -> None:
    if _manifest(path.parent).files[path.name].checksum != checksum:
        raise DamagedIndex(f"{path} fails its checksum")


@lru_cache(_REMEMBERED_GENERATIONS)
def _manifest(folder: Path) -> Manifest:
    """Read a manifest that `check_sizes` has verified. A generation never changes it."""
    return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)


@lru_cache(_REMEMBERED_GENERATIONS)
def _verified(folder: Path) -> dict[Path, tuple[int, int]]:
    return {}


def _signature(status: os.stat_result) -> tuple[int, int]:
    return status.st_ino, status.st_ctime_ns


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
