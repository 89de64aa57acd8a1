"""Running a reader in a process whose memory is limited.

The libraries for workbooks and Parquet unpack a whole sheet or page before they tell its size, and
abort when memory runs out. A small file can ask them for gigabytes.
"""

import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from seealso.errors import SeealsoError, TooLarge
from seealso.sources.io.limits import FREE_MEMORY, MAX_EXPANSION

Item = TypeVar("Item")


def bounded(read: Callable[..., Iterator[Item]], path: Path, *more: object) -> Iterator[Item]:
    """What `read(path, *more)` yields, or raises on purpose. It is a module-level function."""
    limit = FREE_MEMORY + MAX_EXPANSION * path.stat().st_size
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"},
    ) as child:
        assert child.stdin and child.stdout
        try:
            with child.stdin:
                pickle.dump((limit, read, (path, *more)), child.stdin)
            while (item := pickle.load(child.stdout)) is not None:
                if isinstance(item, SeealsoError):
                    raise item
                yield item
        except (EOFError, pickle.UnpicklingError):
            raise TooLarge(
                f"{path}: expands to more than the limit of {limit >> 20:,} MiB of memory "
                "for a file of its size, or is damaged"
            ) from None
        finally:
            child.kill()


def _serve() -> None:
    limit, read, arguments = pickle.load(sys.stdin.buffer)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    with sys.stdout.buffer as out:
        try:
            for item in read(*arguments):
                pickle.dump(item, out)
        except SeealsoError as error:
            pickle.dump(error, out)
        pickle.dump(None, out)


if __name__ == "__main__":
    _serve()
