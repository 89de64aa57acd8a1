"""Sending what has changed in an index to the place where it is published."""

import os
import secrets
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from seealso.errors import BadInput, DamagedIndex
from seealso.indexing import rebuild, verify_or_rebuild
from seealso.indexing.inputs import PathLike
from seealso.indexing.rebuilds import layout
from seealso.progress import Progress, silent
from seealso.replication import versions
from seealso.replication.bucket import Bucket, StorageError, in_parallel
from seealso.replication.versions import ChunkedFile, Version, chunk_name
from seealso.storage import generations, locks
from seealso.storage.failures import explained
from seealso.storage.store import STORE_FORMAT, Store
from seealso.storage.store_image import store_image

_LOCK = "publish.lock"
# A listing finds chunks that were lost, and those that a killed publisher has left.
_SECONDS_BETWEEN_LISTINGS = 600.0


@dataclass(frozen=True, slots=True)
class Publication:
    version: int  # Its number.
    bytes_sent: int


def publish(
    folder: PathLike, url: PathLike, *, replace: bool = False, progress: Progress = silent
) -> Publication:
    """Make `url` hold the index as it is now. The index may be in use.

    BadInput protects a version there that does not come from this index, unless `replace`.
    """
    with Publisher(folder, url) as publisher:
        verify_or_rebuild(folder, progress=progress)
        return publisher.publish(replace, progress)


class Publisher:
    """Call `publish` as often as you like: while nothing changes, it costs one small request."""

    def __init__(self, folder: PathLike, url: PathLike) -> None:
        self._bucket = bucket = Bucket(os.fspath(url))
        if bucket.folder and bucket.folder.is_relative_to(Path(folder).resolve()):
            raise BadInput(f"{url} lies in the index itself; name a folder outside it")
        self._store = Store.open(folder)
        self._level: tuple[int, str | None] | None = None  # The store's version and the bucket's.
        self._number = self._sent = 0
        self._stored: set[str] = set()
        self._next_listing = 0.0

    def publish(self, replace: bool = False, progress: Progress = silent) -> Publication:
        self._sent, changes = 0, self._store.version()
        listing = time.monotonic() > self._next_listing
        if replace or listing or self._level != (changes, self._bucket.tag()):
            try:
                with (
                    explained(self._store.folder),
                    locks.locked(self._store.folder / _LOCK, wait=True),
                ):
                    self._publish(replace, listing, progress)
                    self._level = changes, self._bucket.tag()
            except BaseException:
                self._next_listing = 0.0
                raise
        return Publication(self._number, self._sent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._store.close()

    def _publish(self, replace: bool, listing: bool, progress: Progress) -> None:
        previous = self._replaced(progress) if replace else self._continued()
        if not previous:
            self._bucket.require_vacant()
        progress("Publishing", 0, None)
        if listing or replace or not previous:
            self._bucket.delete_unfinished()
            found = self._bucket.chunks()
            self._next_listing = time.monotonic() + _SECONDS_BETWEEN_LISTINGS
        else:
            found = previous.chunks()
        self._stored = set() if replace else set(found)
        version = self._send(previous)
        if previous and not replace and version.store == previous.store:
            version = previous
        else:
            if not replace:
                self._continued()  # Another writer may have come while the chunks were sent.
            earlier = [previous.id] if previous else []
            versions.remember(self._store.folder, version.series, *earlier, version.id)
            self._sent += self._bucket.put_version(version)
        self._bucket.delete_chunks((found | self._stored) - version.chunks())
        self._number = version.number

    def _continued(self) -> Version | None:
        found = self._bucket.version()
        if found and not versions.continues(self._store.folder, found):
            raise BadInput(
                f"{self._bucket.url} holds a version that this index has not published, so another "
                "writer has; `seealso publish --replace` discards it"
            )
        return found

    def _replaced(self, progress: Progress) -> Version | None:
        """Replicas keep what they derive by epoch and generation, which a copied folder shares."""
        found = None
        with suppress(StorageError):  # It may be damaged.
            found = self._bucket.version()
        if found and not versions.continues(self._store.folder, found):
            with self._store.read() as snapshot:
                copied = snapshot.epoch == found.epoch
            if copied:
                self._store.begin_epoch()
                rebuild(self._store.folder, progress=progress)
        return found

    def _send(self, previous: Version | None) -> Version:
        """The generation goes first. It may take long, and the store should be fresh after it."""
        while True:
            generation, files = self._send_generation(previous)
            # New chunks wait here, lest a slow upload hold a snapshot open and hold up an erasure.
            with tempfile.TemporaryFile(dir=self._store.folder) as waiting:
                with store_image(self._store) as image:
                    if image.snapshot.state().generation != generation:
                        continue
                    length = versions.store_chunk_bytes(image.size)
                    store = ChunkedFile(image.size, length, [])
                    for place, data in enumerate(image.chunks(length)):
                        store.chunks.append(chunk_name(data))
                        if store.chunks[-1] not in self._stored:
                            waiting.seek(place * length)
                            waiting.write(data)
                waiting.flush()
                self._upload([(waiting, store)])
            return Version(
                series=previous.series if previous else secrets.token_hex(8),
                id=secrets.token_hex(8),
                number=previous.number + 1 if previous else 1,
                store_format=STORE_FORMAT,
                layout=layout(),
                epoch=image.snapshot.epoch,
                store=store,
                generation=generation,
                generation_files=files,
            )

    def _send_generation(self, previous: Version | None) -> tuple[str, dict[str, ChunkedFile]]:
        with ExitStack() as stack:
            with self._store.read() as snapshot:
                name = snapshot.state().generation
                sent = previous.generation_files if previous and previous.generation == name else {}
                if sent and all(self._stored.issuperset(file.chunks) for file in sent.values()):
                    return name, sent
                if faults := generations.faults(snapshot, layout()):
                    raise DamagedIndex(f"{snapshot.folder}: {faults[0]}")
                opened = {  # An open file outlasts the next rebuild.
                    path.name: stack.enter_context(path.open("rb"))
                    for path in generations.sealed_files(snapshot.generation_folder(name))
                }
            files = {each: _chunked(file) for each, file in opened.items()}
            self._upload([(opened[each], files[each]) for each in files])
        return name, files

    def _upload(self, files: list[tuple[IO[bytes], ChunkedFile]]) -> None:
        lacking = {
            name: (file.fileno(), chunked.chunk_bytes, place * chunked.chunk_bytes)
            for file, chunked in files
            for place, name in enumerate(chunked.chunks)
            if name not in self._stored
        }
        put = self._bucket.put_chunk
        self._sent += sum(in_parallel(lambda name: put(name, os.pread(*lacking[name])), lacking))
        self._stored.update(lacking)


def _chunked(file: IO[bytes]) -> ChunkedFile:
    length = versions.GENERATION_CHUNK_BYTES
    names = [chunk_name(data) for data in iter(lambda: file.read(length), b"")]
    return ChunkedFile(file.tell(), length, names)
