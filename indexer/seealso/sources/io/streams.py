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
from seealso.sources.options import Warn, checked_encoding, ignore

BLOCK_SIZE = 2**20
# A byte-order mark, XML's declaration, which means UTF-8 where it names nothing, or HTML's.
_DECLARED = re.compile(
    rb"""\xef\xbb\xbf|\s*+<(?:\?xml[^>]*?encoding|.{0,4000}?(?<=<)meta\s[^>]*?charset)"""
    rb"""\s*=\s*["']?([\w-]+)|\s*+<(?:\?xml|mediawiki)""",
    re.DOTALL | re.IGNORECASE,
)
_AS_BROWSERS_READ = {"ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254"}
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


def as_browsers_read(declared: str, place: str = "") -> str:
    encoding = checked_encoding(declared, place)
    return _AS_BROWSERS_READ.get(encoding, encoding)


def _encoding_of(start: bytes, name: object, warn: Warn) -> str:
    if declared := _DECLARED.match(start[: 2**13]):
        return as_browsers_read((declared[1] or b"utf-8").decode(), f"{name}, line 1: ")
    # UTF-8 with a damaged byte is still UTF-8, and is refused at that byte.
    text = codecs.utf_8_decode(start, "replace")[0]
    damaged = text.count("\ufffd") - start.count("\ufffd".encode())
    if "\0" not in text and 4 * damaged <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    # Thousands of lines of plain digits would drown the few letters that tell.
    lines = enumerate(io.BytesIO(start))
    sample = b"".join(line for at, line in lines if at < 3 or b"\0" in line or not line.isascii())
    guess = chardet.detect(sample, max_bytes=len(sample), prefer_superset=True)["encoding"]
    if guess is None:
        raise BadInput(f"{name}: not a text file; if it is one, name its encoding with --encoding")
    if not guess.lower().startswith("utf"):
        warn(f"{name}: not UTF-8, so its encoding was guessed as {guess}; --encoding names another")
    return guess


def wrong_encoding(name: object, line: int, encoding: str) -> BadInput:
    return BadInput(
        f"{name}, line {line}: not {encoding} text; mend that line, "
        "or name the encoding with --encoding"
    )


def decode(data: bytes, name: object, encoding: str | None, warn: Warn = ignore) -> str:
    """The text of a whole file, with `\\n` for every kind of line end."""
    return "".join(_decoded(io.BytesIO(data), name, encoding, warn))


def text_blocks(path: Path, encoding: str | None, warn: Warn = ignore) -> Iterator[str]:
    """A file's text in pieces, with `\\n` for every kind of line end."""
    with open_bytes(path) as stream:
        yield from _decoded(stream, path, encoding, warn)


def _decoded(stream: IO[bytes], name: object, encoding: str | None, warn: Warn) -> Iterator[str]:
    data = stream.read(BLOCK_SIZE)
    encoding = encoding or _encoding_of(data, name, warn)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    line = 1
    while data:
        following = stream.read(BLOCK_SIZE)
        try:
            text = decoder.decode(data, final=not following)
        except UnicodeError as error:
            line += data.count(b"\n", 0, getattr(error, "start", 0))
            raise wrong_encoding(name, line, encoding) from None
        yield text.removeprefix("\ufeff") if line == 1 else text
        line, data = line + text.count("\n"), following


def line_blocks(path: Path, encoding: str | None, warn: Warn) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, without the last line end, each with the number of its first line."""
    line, rest = 1, ""
    held: tuple[int, str] | None = None
    for text in text_blocks(path, encoding, warn):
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


def utf8_blocks(path: Path, encoding: str | None, warn: Warn) -> Iterator[tuple[int, bytes]]:
    """`line_blocks` for a parser that takes bytes. It has to refuse a line that is too long."""
    with open_bytes(path) as stream:
        line, data = 1, stream.read(BLOCK_SIZE)
        encoding = encoding or _encoding_of(data, path, warn)
        if encoding != "utf-8" or b"\n" not in data or data.startswith(codecs.BOM_UTF8):
            yield from ((at, text.encode()) for at, text in line_blocks(path, encoding, warn))
            return
        while data := data + stream.readline(MAX_PAGE_SIZE + 1):
            yield line, data
            line, data = line + data.count(b"\n"), stream.read(BLOCK_SIZE)
