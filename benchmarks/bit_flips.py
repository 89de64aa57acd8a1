"""Flip random bits in the derived files of a copy of an index, one at a time, and query it.

    python -m benchmarks.bit_flips INDEX --flips 1000

Each query must give the answer that it gave before, or say that the index is damaged. Now and then
the index is left to repair itself, and must then answer as before. A crash ends the run.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from seealso import Index, indexing
from seealso.errors import DamagedIndex
from seealso.queries import MODELS


def questions(index: Index, title: str) -> list[Callable[[], object]]:
    return [
        *(partial(index.related, title, model=model, reasons=True) for model in MODELS),
        partial(index.related, text=index.page(title).excerpt),
        partial(index.back_links, title),
        partial(index.suggest_links_to, title),
        index.orphans,
    ]


def flip_bits(folder: Path, flips: int, repairs: int, seed: int = 0) -> Counter[str]:
    """Raise AssertionError at the first wrong answer. Returns how the flips ended."""
    random, counts = Random(seed), Counter[str]()
    with Index(folder) as index:
        titles = [title.id for title in index.orphans(2) + index.search("", 3)]
        expected = {title: [ask() for ask in questions(index, title)] for title in titles}
    for flip in range(flips):
        files = sorted(path for path in folder.glob("generations/*/*") if path.stat().st_size)
        # Half go by size, as a disk's faults do. The others reach the small files too.
        sizes = [path.stat().st_size for path in files] if flip % 2 else None
        (file,), title = random.choices(files, sizes), random.choice(titles)
        place, bit = random.randrange(file.stat().st_size), 1 << random.randrange(8)
        _flip(file, place, bit)
        with Index(folder, repair=flip < repairs) as index:
            try:
                for ask, answer in zip(questions(index, title), expected[title], strict=True):
                    assert ask() == answer, (file.name, place, bit)
            except DamagedIndex:
                assert flip >= repairs, (file.name, place, bit)
                counts["found"] += 1
            else:
                counts["harmless" if file.exists() else "rebuilt"] += 1
        if file.exists() and file.suffix != ".npz":  # That one is learned again by itself.
            assert indexing.check(folder).derived
            _flip(file, place, bit)
    return counts


def _flip(file: Path, place: int, bit: int) -> None:
    with file.open("r+b") as opened:
        opened.seek(place)
        (byte,) = opened.read(1)
        opened.seek(place)
        opened.write(bytes([byte ^ bit]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("index", type=Path)
    parser.add_argument("--flips", type=int, default=1000)
    parser.add_argument("--repairs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.index, Path(scratch, "index"))
        indexing.rebuild(copy)
        counted = flip_bits(copy, arguments.flips, arguments.repairs, arguments.seed)
    print(f"{counted.total():,} flips, no crash and no wrong answer: {dict(counted)}")
