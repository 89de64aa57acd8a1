"""Finds the indexes to serve, checks each one, and publishes their list to the workers."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec

from seealso.errors import BadInput, NotAnIndex, SeealsoError
from seealso.index_folder import is_index, is_sound, require_index, store_identity
from seealso_server.index_names import index_name
from seealso_server.logs import log
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder
from seealso_server.process.replication import publishing

_LIST_FILE = "indexes"
_SECONDS_BETWEEN_SCANS = 0.25
_SECONDS_FOR_CHECKS = 30.0  # With several indexes, a start waits no longer for the slow ones.
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_QUIET_SECONDS, _MOST_QUIET_WAITS = 0.5, 60
_CHECKS_AT_ONCE = 2


class FoundIndex(msgspec.Struct, frozen=True):
    name: str
    path: bytes
    serial: int  # Tells it from an earlier index of the same name.
    ready: bool

    @property
    def folder(self) -> Path:
        return Path(os.fsdecode(self.path))


class IndexList(msgspec.Struct, frozen=True):
    indexes: tuple[FoundIndex, ...] = ()
    default: str = ""  # The index of requests that name none.


def read_index_list(shared: Path) -> IndexList:
    return msgspec.msgpack.decode((shared / _LIST_FILE).read_bytes(), type=IndexList)


@dataclass
class _Watched:
    folder: Path
    identity: tuple[int, int] | None
    serial: int
    ready: bool = False
    error: Exception | None = None
    checked: threading.Event = field(default_factory=threading.Event)
    gone: threading.Event = field(default_factory=threading.Event)
    let_go: threading.Event = field(default_factory=threading.Event)


class IndexWatcher:
    """Each of `paths` is an index, or a folder in which indexes come and go."""

    def __init__(self, paths: Sequence[Path], options: ServerOptions, shared: Path) -> None:
        self._paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
        # These are never searched for indexes inside, even while their store is missing.
        self._named = set(filter(is_index, self._paths))
        self._alone = len(self._paths) == len(self._named) == 1
        self._given, self._options, self._shared = paths, options, shared
        self._builder = Builder(options.log_level)
        self._found: dict[str, _Watched] = {}
        self._names_ever: set[str] = set()
        self._clashes: set[str] = set()
        self._serials = count()
        self._checks = threading.Semaphore(_CHECKS_AT_ONCE)
        self._lock = threading.RLock()
        self._stopped = threading.Event()

    def start(self) -> None:
        """Return when the indexes are checked. A fault of one stops a start only if it is alone."""
        for path in self._given:
            if not path.is_dir():
                require_index(path)
        folders, clashes = self._scan()
        if clashes:
            raise BadInput(clashes[0])
        if not folders:
            raise NotAnIndex(
                f"{self._given[0]} is not a seealso index, and holds none; "
                "make an index with `seealso index SOURCE --out ...`"
            )
        self._follow(folders, at_start=True)
        end = time.monotonic() + _SECONDS_FOR_CHECKS
        for found in self._found.values():
            found.checked.wait(None if self._alone else max(end - time.monotonic(), 0))
            if self._alone and found.error:
                raise found.error
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            for found in self._found.values():
                found.gone.set()
        self._builder.close()
        end = time.monotonic() + self._options.grace  # For publishing the last writes.
        for found in self._found.values():
            if found.ready:
                found.let_go.wait(max(end - time.monotonic(), 0))

    def check_again(self) -> None:
        """Check the indexes after a worker has died, since a damaged file may be the cause."""
        for name, found in list(self._found.items()):
            try:
                if found.ready and not self._is_sound(found.folder):
                    self._builder.suggest(found.folder, "repair")
            except (SeealsoError, OSError) as error:
                log(logging.ERROR, "index damaged", index=name, cause=str(error))

    def _watch(self) -> None:
        while not self._stopped.wait(_SECONDS_BETWEEN_SCANS):
            folders, clashes = self._scan()
            for clash in set(clashes) - self._clashes:
                log(logging.ERROR, "index left out", cause=clash)
            self._clashes = set(clashes)
            self._follow(folders, at_start=False)

    def _scan(self) -> tuple[dict[str, Path], list[str]]:
        """The indexes by name, and what to say of those whose name is taken."""
        candidates: list[Path] = []
        for path in self._paths:
            if path in self._named or is_index(path):
                candidates += filter(is_index, [path])
                continue
            with suppress(OSError):  # Names that start with a dot are those of unfinished work.
                inside = sorted(each for each in path.iterdir() if not each.name.startswith("."))
                candidates += filter(is_index, inside)
        served = {found.folder for found in self._found.values()}
        folders: dict[str, Path] = {}
        clashes = []
        for folder in sorted(candidates, key=lambda each: each not in served):
            name = index_name(os.fsencode(folder.name).decode(errors="replace"))
            if folders.setdefault(name, folder) != folder:
                clashes.append(
                    f"{folders[name]} and {folder} would both be called {name!r}; "
                    "rename one, or serve it through a symbolic link of another name"
                )
        return folders, clashes

    def _follow(self, folders: dict[str, Path], at_start: bool) -> None:
        with self._lock:
            if self._stopped.is_set():
                return
            changed = False
            for name, found in list(self._found.items()):
                if (
                    folders.get(name) != found.folder
                    or store_identity(found.folder) != found.identity
                ):
                    self._found.pop(name).gone.set()
                    log(logging.INFO, "index gone", index=name)
                    changed = True
            for name in folders.keys() - self._found.keys():
                found = _Watched(folders[name], store_identity(folders[name]), next(self._serials))
                self._found[name] = found
                self._names_ever.add(name)
                arguments = (name, found, at_start)
                threading.Thread(target=self._hold, args=arguments, daemon=True).start()
                changed = True
            if changed:
                self._publish()

    def _hold(self, name: str, found: _Watched, at_start: bool) -> None:
        """Check an index until it is sound, then mark it as served until it goes."""
        from seealso.indexing import serving

        if not at_start:
            _await_quiet(found.folder)
        pause = _FIRST_PAUSE
        with ExitStack() as held:
            held.callback(found.let_go.set)
            while not found.gone.is_set():
                try:
                    if not self._is_sound(found.folder):
                        self._builder.request(found.folder, "repair").result()
                        log(logging.WARNING, "rebuilt damaged or outdated files", index=name)
                    if self._options.auto_rebuild:
                        held.enter_context(serving(found.folder))
                    if url := self._options.publish:
                        url = url if self._alone else f"{url.rstrip('/')}/{name}"
                        held.enter_context(publishing(url, found.folder, name, self._shared))
                except Exception as error:
                    if repr(error) != repr(found.error) and not found.gone.is_set():
                        log(logging.ERROR, "index damaged", index=name, cause=str(error))
                    found.error = error
                    found.checked.set()
                    found.gone.wait(pause)
                    pause = min(2 * pause, _LONGEST_PAUSE)
                else:
                    found.ready, found.error = True, None
                    self._publish()
                    if not at_start:
                        log(logging.INFO, "index added", index=name)
                    found.checked.set()
                    if self._options.follow:
                        self._keep_in_step(found, self._options.follow)
                    found.gone.wait()

    def _keep_in_step(self, found: _Watched, seconds: float) -> None:
        """With a builder of its own, so that a slow site holds up no other and no rebuild."""
        with closing(Builder(self._options.log_level)) as builder:
            while not found.gone.is_set():
                builder.suggest(found.folder, "sync")
                found.gone.wait(seconds)

    def _is_sound(self, folder: Path) -> bool:
        with self._checks:
            return is_sound(folder)

    def _publish(self) -> None:
        with self._lock:
            if self._stopped.is_set():
                return
            indexes = tuple(
                FoundIndex(name, os.fsencode(found.folder), found.serial, found.ready)
                for name, found in sorted(self._found.items())
            )
            # A write that names no index must not reach another site than it did yesterday.
            default = next(iter(self._names_ever)) if len(self._names_ever) == 1 else ""
            staged = self._shared / f"{_LIST_FILE}.next"
            staged.write_bytes(msgspec.msgpack.encode(IndexList(indexes, default)))
            staged.replace(self._shared / _LIST_FILE)


def _await_quiet(folder: Path) -> None:
    """An index that is still being copied in would look damaged."""
    for _ in range(_MOST_QUIET_WAITS):
        with suppress(OSError):
            newest = max((path.stat().st_ctime for path in folder.rglob("*")), default=0)
            if time.time() > newest + _QUIET_SECONDS:
                return
        time.sleep(_QUIET_SECONDS)
