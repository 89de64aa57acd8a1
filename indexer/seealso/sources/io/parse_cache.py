"""What a parser made of each file of a folder, kept so that a sync parses only those that changed.

The cache holds the files of the latest reading and no others. It is a Zstandard frame with a
checksum, and one that cannot be read counts as empty.
"""

import io
import pickle
import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec
import xxhash
from backports import zstd

from seealso.errors import DamagedIndex
from seealso.sources.io.parser_pool import parse_all
from seealso.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_BYTES = 2**29  # It is held in memory, so the files beyond this are parsed every time.
_PLAIN_MODULES = ("datetime", "decimal", "seealso.pages")


class _Records(pickle.Unpickler):
    """An unpickler that makes only our own records, since an index may come from anywhere."""

    _found: ClassVar[dict[tuple[str, str], type]] = {}

    def find_class(self, module: str, name: str) -> Any:
        if found := self._found.get((module, name)):
            return found
        if module in _PLAIN_MODULES or module.startswith("seealso.sources."):
            found = super().find_class(module, name)
            if isinstance(found, type) and (
                found.__module__ in _PLAIN_MODULES or issubclass(found, msgspec.Struct)
            ):
                return self._found.setdefault((module, name), found)
        raise DamagedIndex(f"the cache of parsed files holds a {module}.{name}; delete it")


def parse_changed(
    parse: Callable[[Item], Result],
    items: Iterable[Item],
    inputs: Callable[[Item], tuple[bytes, object]],
    lasts: Callable[[Result], bool],
    workers: Workers | None,
    cache: Path | None,
) -> Iterator[Result]:
    """`parse_all` with a cache. `inputs` gives an item's bytes, and what else decides its result.

    A result is kept only if it `lasts`, which one that depends on the time does not.
    """
    old, code = _read(cache), _code_digest()
    new: dict[bytes, bytes] = {}
    room = _MOST_BYTES - sum(map(len, old.values()))
    waiting: deque[tuple[bytes, bool]] = deque()  # Keys, and whether they are known.

    def unknown() -> Iterator[Item]:
        for item in items:
            data, context = inputs(item)
            key = xxhash.xxh3_128_digest(repr(context).encode(errors="replace") + data, code)
            waiting.append((key, key in old))
            if key not in old:
                yield item

    def known() -> Iterator[Result]:
        while waiting and waiting[0][1]:
            key, _ = waiting.popleft()
            new[key] = old[key]
            yield _Records(io.BytesIO(old[key])).load()

    for result in parse_all(parse, unknown(), lambda item: len(inputs(item)[0]), workers):
        yield from known()
        key, _ = waiting.popleft()
        if cache and room > 0 and lasts(result):
            new[key] = pickle.dumps(result)
            room -= len(new[key])
        yield result
    yield from known()
    if cache and new.keys() != old.keys():
        _write(cache, new)


def _code_digest() -> int:
    """A digest of the readers' code, since another version may parse a file differently."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return xxhash.xxh3_64_intdigest(b"".join(map(Path.read_bytes, files)))


def _read(cache: Path | None) -> dict[bytes, bytes]:
    with suppress(OSError, zstd.ZstdError, msgspec.DecodeError):
        if cache:
            data = zstd.decompress(cache.read_bytes())
            return msgspec.msgpack.decode(data, type=dict[bytes, bytes])
    return {}


def _write(cache: Path, results: dict[bytes, bytes]) -> None:
    staged = cache.with_suffix(f".{secrets.token_hex(6)}")
    with suppress(OSError):  # It only saves time.
        cache.parent.mkdir(exist_ok=True)
        for stale in cache.parent.glob(f"{cache.stem}.*"):
            stale.unlink()
        kind = zstd.CompressionParameter
        options: dict[int, int] = {kind.compression_level: 1, kind.checksum_flag: 1}
        staged.write_bytes(zstd.compress(msgspec.msgpack.encode(results), options=options))
        staged.replace(cache)
