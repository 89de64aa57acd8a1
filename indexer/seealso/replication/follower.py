"""Fetching the published version: for a replica again and again, or once to restore a writer."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from seealso import indexing
from seealso.errors import NotAnIndex
from seealso.indexing.inputs import PathLike
from seealso.indexing.rebuilds import layout
from seealso.progress import Progress, silent
from seealso.replication import versions
from seealso.replication.bucket import Bucket, MissingObject, in_parallel
from seealso.replication.versions import ChunkedFile, Version
from seealso.storage import locks, replica_store
from seealso.storage.failures import explained
from seealso.storage.snapshot import GENERATIONS
from seealso.storage.store import FILE_NAME, REPLICA_MARK, STORE_FORMAT

_SECONDS_FOR_READERS, _SECONDS_BETWEEN_LOOKS = 1.0, 0.02


class _Copy:
    """A local file, and the chunks that it is known to hold."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.generation = ""  # Of a store: the one that it names.
        self._held: dict[int, str] = {}  # By where they start.
        self._file: ChunkedFile | None = None  # What it is all of, if anything.
        self._signature: tuple[int, int] | None = None

    def equals(self, file: ChunkedFile) -> bool:
        return self._file == file and self._is_untouched()

    def patch(self, file: ChunkedFile, bucket: Bucket, near: "_Copy | None" = None) -> None:
        """Write the chunks that differ. What `near` has is taken from there."""
        if not self._is_untouched():
            self._held.clear()
            self.path.unlink(missing_ok=True)  # Somebody may have it mapped.
        wanted = {place * file.chunk_bytes: name for place, name in enumerate(file.chunks)}
        self._file, self._held = None, dict(self._held.items() & wanted.items())
        at_hand = near._held if near and near._is_untouched() else {}

        def write(start: int) -> None:
            if near and at_hand.get(start) == wanted[start]:
                with near.path.open("rb") as source:
                    length = min(file.chunk_bytes, file.size - start)
                    data = os.pread(source.fileno(), length, start)
            else:
                data = bucket.chunk(wanted[start])
            with self.path.open("r+b") as target:
                target.seek(start)
                target.write(data)
            self._held[start] = wanted[start]

        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        try:
            os.truncate(self.path, file.size)
            in_parallel(write, [start for start in wanted if start not in self._held])
            self._file = file
        finally:
            self._signature = self._present_signature()

    def _is_untouched(self) -> bool:
        return self._signature is not None and self._signature == self._present_signature()

    def _present_signature(self) -> tuple[int, int] | None:
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return status.st_size, status.st_mtime_ns
        return None


class Follower:
    """Keeps `folder`, a new one, as the published index is. `Index(folder)` reads it meanwhile."""

    def __init__(self, url: PathLike, folder: Path) -> None:
        self._bucket, self.folder = Bucket(os.fspath(url)), folder
        self._newest: tuple[str | None, Version] | None = None  # With the bucket's tag.
        self._generations: dict[str, dict[str, _Copy]] = {}
        self._turns = count(1)
        self._current: _Copy | None = None
        self._spare = self._new_spare()
        self._former: list[_Copy] = []  # Copies of the store that queries may still be reading.

    def follow(self) -> int:
        """Fetch what has changed, show it in one step, and return the version's number.

        After a failure the index is as it was, and the next call goes on where this one stopped.
        """
        with explained(self.folder):
            self._retire()
            version = self._fetch(of_this_release=True)
            if not (self._current and self._current.equals(version.store)):
                (self.folder / REPLICA_MARK).touch()
                self._spare.path = replica_store.turn_to(self._spare.path, next(self._turns))
                self._former += filter(None, [self._current])
                self._current, self._spare = self._spare, self._new_spare()
                deadline = time.monotonic() + _SECONDS_FOR_READERS
                while not self._retire() and self._former and time.monotonic() < deadline:
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
            if not self._spare.equals(version.store):  # What was erased must leave this copy too.
                self._spare.patch(version.store, self._bucket, self._current)
            self._remove_unused_generations()
        return version.number

    def download(self) -> Version:
        """Make the folder an ordinary index instead, of whatever release has published it."""
        with explained(self.folder):
            version = self._fetch(of_this_release=False)
            self._spare.path.rename(self.folder / FILE_NAME)
        return version

    def _fetch(self, of_this_release: bool) -> Version:
        version = self._published()
        while True:
            release = version.store_format, version.layout
            if of_this_release and release != (STORE_FORMAT, layout()):
                raise NotAnIndex(
                    f"{self._bucket.url} was published by another release of seealso; "
                    "the writer and its replicas need the same one"
                )
            try:
                self._fetch_generation(version)
                if not (self._current and self._current.equals(version.store)):
                    self._spare.patch(version.store, self._bucket, self._current)
                    self._spare.generation = version.generation
                return version
            except MissingObject:  # The publisher deletes a version once it has sent the next.
                tried, version = version, self._published()
                if version is tried:
                    raise

    def _published(self) -> Version:
        tag = self._bucket.tag()
        if not (tag and self._newest and self._newest[0] == tag):
            if (version := self._bucket.version()) is None:
                raise NotAnIndex(
                    f"nothing is published at {self._bucket.url}; "
                    "send an index there with `seealso publish INDEX URL`"
                )
            self._newest = tag, version
        return self._newest[1]

    def _fetch_generation(self, version: Version) -> None:
        folder = self.folder / GENERATIONS / version.generation
        copies = self._generations.setdefault(version.generation, {})
        files = version.generation_files
        copies |= {name: _Copy(folder / name) for name in files.keys() - copies.keys()}
        lacking = [name for name in files if not copies[name].equals(files[name])]
        in_parallel(lambda name: copies[name].patch(files[name], self._bucket), lacking)

    def _new_spare(self) -> _Copy:
        return _Copy(self.folder / "spare")

    def _retire(self) -> bool:
        """Delete the former copies that nobody reads. True if one became the spare instead."""
        reused = False
        for copy in [each for each in self._former if not replica_store.is_being_read(each.path)]:
            self._former.remove(copy)
            if self._spare.path.exists() or not copy.path.exists():
                copy.path.unlink(missing_ok=True)
            else:
                copy.path, self._spare, reused = copy.path.rename(self._spare.path), copy, True
        return reused

    def _remove_unused_generations(self) -> None:
        used = {copy.generation for copy in (self._current, *self._former) if copy}
        for name in self._generations.keys() - used:
            del self._generations[name]
            shutil.rmtree(self.folder / GENERATIONS / name, ignore_errors=True)


def restore(
    url: PathLike, out: PathLike, *, progress: Progress = silent, **options: Any
) -> indexing.Impact:
    """`indexing.restore`, from the published version. `out` may then go on publishing there."""
    out = Path(out).resolve()
    near = next(each for each in (out, *out.parents) if os.access(each, os.W_OK) and each.is_dir())
    with (
        tempfile.TemporaryDirectory(prefix=".scratch-", dir=near) as scratch,
        locks.building(Path(scratch)),  # Or a build in `out` would take it for abandoned.
    ):
        progress("Fetching", 0, None)
        version = Follower(url, Path(scratch)).download()
        impact = indexing.restore(scratch, out, progress=progress, **options)
    if not options.get("dry_run"):
        versions.remember(out, version.series, version.id)
    return impact
