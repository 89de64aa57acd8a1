"""A file's bytes, whether or not it is compressed, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from seealso.errors import BadInput
from seealso.sources.io.limits import MAX_PAGE_SIZE, check_expansion, page_too_large

BLOCK_SIZE = 2**20
_TELLING = re.compile(rb"[\0<\x80-\xff]")
_COMPRESSIONS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2,
    rb"\xfd7zXZ\x00": lzma,
}


class _Unpacked(io.RawIOBase):
    """Decompresses within the limit, and names the place of any damage."""

    def __init__(self, path: Path, packed: IO[bytes], module: Any) -> None:
        self._path, self._packed, self._stream = path, packed, module.open(packed)
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto1(buffer)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise BadInput(
                f"{self._path}: cut short or damaged near byte {self._packed.tell():,} ({error})"
            ) from None
        self._size += count
        check_expansion(self._path, self._packed.tell(), self._size)
        return count


def check_exists(path: Path) -> None:
    if not path.exists():
        raise BadInput(f"{path}: no such file or folder")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, gzip, bzip2 or xz file, whatever its name."""
    check_exists(path)
    if not path.is_file():
        raise BadInput(f"{path}: not a regular file")
    try:
        file = path.open("rb")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    with file:
        start = file.peek(10)
        module = next((m for magic, m in _COMPRESSIONS.items() if re.match(magic, start)), None)
        yield io.BufferedReader(_Unpacked(path, file, module)) if module else file


def plain_suffix(path: Path) -> str:
    """The lower-case suffix that is left without that of a compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def encoding_of(data: bytes, name: object) -> str:
    import chardet

    # Thousands of lines of plain digits would drown the few letters that tell.
    data = b"\n".join(filter(_TELLING.search, data.split(b"\n")))
    encoding = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise BadInput(f"{name}: not a text file; if it is one, name its encoding with --encoding")
    return encoding


def decode(data: bytes, name: object, encoding: str | None) -> str:
    """The text of a whole file, with `\\n` for every kind of line end."""
    return "".join(decoded_blocks(io.BytesIO(data), name, encoding, len(data)))


def decoded_blocks(
    stream: IO[bytes], name: object, encoding: str | None, size: int = BLOCK_SIZE
) -> Iterator[str]:
    """Text in pieces of about `size`, with `\\n` for every kind of line end."""
    decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    while True:
        data = stream.read(size) + stream.readline(size)
        last = len(data) < size or not data
        # Plain ASCII says nothing about the encoding, so the first other block is asked.
        if decoder is None and (not data.isascii() or b"\0" in data):
            encoding = encoding_of(data, name)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = decoder.decode(data, last) if decoder else data.decode("ascii")
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            raise BadInput(
                f"{name}, line {line}: not {encoding} text; name the encoding with --encoding"
            ) from None
        text = newlines.decode(text, last)
        yield text.removeprefix("\ufeff") if line == 1 else text
        if last:
            return
        line += text.count("\n")


def line_blocks(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, without the last line end, each with the number of its first line."""
    line, rest = 1, ""
    held: tuple[int, str] | None = None
    with open_bytes(path) as stream:
        for text in decoded_blocks(stream, path, encoding):
            if len(rest) + len(text.partition("\n")[0]) > MAX_PAGE_SIZE:
                raise page_too_large(f"{path}, line {line}")
            more, ended, rest = (rest + text).rpartition("\n")
            if ended:
                if held:
                    yield held
                held = line, more
                line += more.count("\n") + 1
    if held:  # Held back, so that a last line with no line end joins its neighbours.
        yield (held[0], f"{held[1]}\n{rest}") if rest else held
    elif rest:
        yield line, rest
