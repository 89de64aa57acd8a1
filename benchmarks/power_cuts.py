"""Cut the power, in simulation, while an index is added to, synced, built, migrated and restored.

    python -m benchmarks.power_cuts --cuts 1000

A small library stops the working process at every fsync, SQLite's too. This process keeps what has
been synced so far, and at each stop writes disks as a cut could leave them: each file's unsynced
bytes are kept, dropped, cut short or garbled, and each folder's unsynced names are there or not.
One disk in five keeps everything, as a kill does. On each, the index must open, be sound, answer,
and hold exactly the acknowledged writes, with or without the whole of the one under way.
It needs Linux and a C compiler.
"""

import argparse
import hashlib
import io
import os
import shutil
import socket
import stat
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from seealso import Entry, Index, Page, Settings, indexing
from seealso.changes import DeletePage, Hide, SetFields
from seealso.storage.reads.census import feedback_counts
from seealso.storage.store import Store

RELEASED = Path(__file__).parent.parent / "tests" / "storage" / "released" / "0.1.0.tar.xz"
SECTOR = 512
HOOK = """
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
int fsync(int file) {
    int channel = atoi(getenv("CHANNEL"));
    char go;
    pthread_mutex_lock(&turn);
    int done = write(channel, &file, sizeof file) > 0 && read(channel, &go, 1) > 0;
    pthread_mutex_unlock(&turn);
    return done ? 0 : -1;
}
int fdatasync(int file) { return fsync(file); }
"""


def content(folder: Path) -> str:
    """A digest of the pages, the editors' choices and the number of ratings."""
    if not folder.exists():
        return "nothing"
    indexing.dump(folder, dumped := io.BytesIO())
    with Store.open(folder) as store, store.read() as snapshot:
        return f"{hashlib.sha256(dumped.getvalue()).hexdigest()}-{feedback_counts(snapshot)}"


def work(home: Path) -> None:
    """What the hooked process does. Each step is acknowledged by a line in a file."""
    old, new, site = home / "disk" / "index", home / "disk" / "new", home / "site.jsonl"
    settings = Settings(encoder="none")

    def write(*numbers: int) -> Path:
        line = '{{"title": "p{0}", "text": "otter river word{0} [[p{1}]] {2}"}}\n'
        site.write_text("".join(line.format(n, n + 1, "clay " * len(numbers)) for n in numbers))
        return site

    def apply(*changes: object) -> None:
        with Index(old, keep_fresh=False) as index:
            index.apply(changes)

    steps = [
        ("migrating", old, lambda: Store.open(old).close()),
        ("building", old, lambda: indexing.rebuild(old, encoder="none")),
        ("adding", old, lambda: apply(Page("vole", (Entry("A vole by the [[otter]]."),)))),
        ("adding", old, lambda: indexing.add(old, write(1, 2, 3))),
        ("backing up", old, lambda: indexing.backup(old, home / "disk" / "saved")),
        ("adding", old, lambda: apply(Hide("p1"), DeletePage("kiln"), SetFields("p2", {"a": 1}))),
        ("syncing", old, lambda: indexing.sync(old, write(2, 3, 4, 5))),
        ("syncing", old, lambda: indexing.sync(old, write(3, 4, 5, 6, 7))),
        ("building", old, lambda: indexing.build_index(site, old, replace=True, **allowed)),
        ("restoring", old, lambda: indexing.restore(saved, old, replace=True, **allowed)),
        ("building", new, lambda: indexing.build_index(site, new, settings=settings)),
    ]
    saved, allowed = home / "disk" / "saved", {"allow_deletes": True, "allow_unhide": True}
    with (home / "steps").open("w", buffering=1) as log:
        for name, folder, step in steps:
            print(name, folder.name, sep="\t", file=log)
            step()
            print("acknowledged", folder.name, sep="\t", file=log)
            os.fsync(log.fileno())


class Disk:
    """What has been synced of a folder. Files go by inode, held open so that none is reused."""

    def __init__(self, root: Path) -> None:
        self._open: dict[int, int] = {}
        self._synced: dict[int, bytes | dict[str, int]] = {}
        self._root = self._hold(root)
        for path in (root, *root.rglob("*")):
            self.sync(path)

    def _hold(self, path: Path | str, folder: int | None = None) -> int:
        descriptor = os.open(path, os.O_RDONLY, dir_fd=folder)
        inode = os.fstat(descriptor).st_ino
        if self._open.setdefault(inode, descriptor) != descriptor:
            os.close(descriptor)
        return inode

    def _now(self, inode: int) -> bytes | dict[str, int]:
        descriptor = self._open[inode]
        status = os.fstat(descriptor)
        if not stat.S_ISDIR(status.st_mode):
            return os.pread(descriptor, status.st_size, 0)
        names = os.listdir(descriptor) if status.st_nlink else []  # noqa: PTH208
        return {name: self._hold(name, descriptor) for name in names}

    def sync(self, path: Path) -> None:
        inode = self._hold(path)
        self._synced[inode] = self._now(inode)

    def write_after_cut(self, to: Path, random: Random, kill: bool, inode: int = 0) -> None:
        now = self._now(inode or self._root)
        synced = now if kill else self._synced.get(inode or self._root, type(now)())
        if isinstance(now, bytes):
            to.write_bytes(_damaged(synced, now, random))
            return
        to.mkdir()
        for name in sorted(now.keys() | synced.keys()):
            if child := random.choice([now, synced]).get(name):
                self.write_after_cut(to / name, random, kill, child)

    def close(self) -> None:
        for descriptor in self._open.values():
            os.close(descriptor)


def _damaged(synced: bytes, now: bytes, random: Random) -> bytes:
    fate = random.choice(["kept", "dropped", "cut", "garbled"])
    if fate == "kept" or synced == now:
        return now
    if fate == "dropped":
        return synced
    if fate == "cut":
        end = random.randint(0, len(now))
        return now[:end] + synced[end:]
    numbers = np.random.default_rng(random.getrandbits(32))
    new = np.frombuffer(now, np.uint8)
    old = np.frombuffer(synced[: len(now)].ljust(len(now), b"\0"), np.uint8)
    noise = np.where(old == new, old, numbers.integers(256, size=len(now), dtype=np.uint8))
    choice = numbers.integers(3, size=len(now) // SECTOR + 1).repeat(SECTOR)[: len(now)]
    return np.choose(choice, [old, new, noise]).tobytes()


def cut_power(home: Path, cuts: int, seed: int = 0) -> Counter[str]:
    """Raise AssertionError at the first wrong disk. Returns the cuts in each kind of step."""
    random = Random(seed)
    stops = _record(home, random, max(1, cuts // 40))
    steps = [line.split("\t") for line in (home / "steps").read_text().splitlines()]
    # The disk of a kill at each acknowledgement says what the index holds from then on.
    holds = {"index": [content(home / "released" / "index")], "new": ["nothing"]}
    done = []
    for line, (name, folder) in enumerate(steps):
        done.append(len(holds[folder]) - 1)
        if name == "acknowledged":
            holds[folder].append(content(home / f"acknowledged {line}" / folder))
    counts: Counter[str] = Counter()
    by_step = [disks for disks in stops.values() if disks]
    for turn in range(cuts):
        if not (by_step := [disks for disks in by_step if disks]):
            break
        disks = by_step[turn % len(by_step)]
        line, disk = disks.pop(random.randrange(len(disks)))
        name, folder = steps[line]
        allowed = holds[folder][done[line] + (name == "acknowledged") :][
            : 1 + (name != "acknowledged")
        ]
        _verify(disk / folder, allowed, has_generation=line > 2)
        counts[steps[line - (name == "acknowledged")][0]] += 1
    return counts


def _record(home: Path, random: Random, each: int) -> dict[int, list[tuple[int, Path]]]:
    """Run the work. Returns, for each step, disks and the line of `steps` that they were cut at."""
    for folder in ("disk", "released"):
        with tarfile.open(RELEASED) as archive:
            archive.extractall(home / folder, filter="data")
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", home / "hook.so"]
    subprocess.run(compiler, input=HOOK, text=True, check=True)
    disk, (ours, theirs) = Disk(home / "disk"), socket.socketpair()
    hooked = {"LD_PRELOAD": str(home / "hook.so"), "CHANNEL": str(theirs.fileno())}
    command = [sys.executable, __file__, "--work", home]
    stops: dict[int, list[tuple[int, Path]]] = {}
    with (
        subprocess.Popen(command, env=os.environ | hooked, pass_fds=[theirs.fileno()]) as worker,
        ours,
    ):
        theirs.close()
        while message := ours.recv(4):
            synced = Path(f"/proc/{worker.pid}/fd/{int.from_bytes(message, sys.byteorder)}")
            line = len((home / "steps").read_text().splitlines()) - 1
            if synced.resolve() == home / "steps":
                disk.write_after_cut(home / f"acknowledged {line}", random, kill=True)
            # A build syncs its many files one by one, and nobody reads them yet.
            routine = "generation" in str(synced.resolve().parent)
            for _ in range(int(random.random() < each / 20) if routine else each):
                disks = stops.setdefault(line // 2, [])
                disks.append((line, to := home / f"cut {line} {len(disks)}"))
                disk.write_after_cut(to, random, kill=random.random() < 0.2)
            disk.sync(synced)
            ours.send(b".")
    disk.close()
    assert worker.returncode == 0
    return stops


def _verify(folder: Path, allowed: list[str], has_generation: bool) -> None:
    assert content(folder) in allowed, folder
    if folder.exists():
        faults = indexing.check(folder)
        assert not faults.store, (folder, faults)
        if has_generation:  # Until the first build, it has the released version's.
            assert not faults.derived, (folder, faults)
            with Index(folder) as index:
                assert index.status().pages
    shutil.rmtree(folder.parent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--cuts", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        work(arguments.work)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            counted = cut_power(Path(scratch).resolve(), arguments.cuts, arguments.seed)
        print(f"{counted.total():,} cuts and kills, and nothing lost: {dict(counted)}")
