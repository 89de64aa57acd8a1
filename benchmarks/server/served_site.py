"""What the benchmarks of a live server share: a scratch index, and `seealso serve` on loopback."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from statistics import quantiles

import psutil

import seealso


def site_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "site",
        nargs="?",
        type=Path,
        default=Path(str(files("seealso_cli") / "demo_data" / "wiki.jsonl")),
        help="a source to index, or an index, which is copied (default: the demo's wiki)",
    )
    return parser


@contextmanager
def scratch_index(site: Path) -> Iterator[Path]:
    """In $TMPDIR, whose disk the timings of writes depend on."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "index"
        if (site / "store.sqlite").exists():
            shutil.copytree(site, folder)
        else:
            seealso.build_index([site], folder)
        yield folder


def sample_pages(folder: Path, count: int) -> list[tuple[str, str]]:
    """Ids of pages from all over the index, with the start of their text."""
    from seealso.storage.reads.page_facts import opening, visible_ids
    from seealso.storage.store import Store

    with Store.open(folder) as store, store.read() as snapshot:
        pages = list(visible_ids(snapshot).items())
        chosen = random.Random(0).sample(pages, min(count, len(pages)))
        # Without the last word, which the cut may have made into a form that the index lacks.
        return [(page, opening(snapshot, key, 1000).rpartition(" ")[0]) for key, page in chosen]


@contextmanager
def served(folder: Path, *flags: str) -> Iterator[tuple[psutil.Popen, str]]:
    """The server's parent process and its gRPC address."""
    command = [sys.executable, "-m", "seealso_cli", "serve", folder, "--log-level=warning"]
    with psutil.Popen([*command, "--port=0", *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            ready = re.search(r"gRPC on (\S+),", server.stdout.readline())
            if not ready:
                sys.exit("the server did not start")
            yield server, ready[1]
        finally:
            if server.poll() is None:
                server.terminate()


def milliseconds(seconds: list[float]) -> str:
    cuts = quantiles(seconds, n=100, method="inclusive")
    return f"p50 {1000 * cuts[49]:.2f} ms, p99 {1000 * cuts[98]:.2f} ms"
