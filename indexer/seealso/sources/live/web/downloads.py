"""What a reading has fetched so far. It waits on disk, so an interrupted reading can go on."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Generic, Self, TypeVar

import msgspec

Record = TypeVar("Record")


class Downloads(Generic[Record]):
    """Records by name, as lines of JSON in the `folder`. The last one of a name counts."""

    def __init__(self, folder: Path | None, shape: type[Record]) -> None:
        self._decoder = msgspec.json.Decoder(tuple[str, shape])  # type: ignore[valid-type]
        self._path = folder and folder / f"{shape.__name__}.jsonl"
        self._starts: dict[str, int] = {}
        self._file: IO[bytes]
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a+b")
        else:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._end = self._file.seek(0)
        with suppress(msgspec.DecodeError, UnicodeError):  # A killed process leaves half a line.
            while (line := self._file.readline()).endswith(b"\n"):
                self._starts[self._decoder.decode(line)[0]] = self._end
                self._end += len(line)
        self._file.truncate(self._end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._file.close()
        if self._path and not self._starts:
            self._path.unlink(missing_ok=True)
            with suppress(OSError):
                self._path.parent.rmdir()

    def get(self, name: str) -> Record | None:
        if name not in self._starts:
            return None
        self._file.seek(self._starts[name])
        return self._decoder.decode(self._file.readline())[1]

    def put(self, name: str, record: Record) -> None:
        self._starts[name] = self._file.seek(self._end)
        self._end += self._file.write(msgspec.json.encode((name, record)) + b"\n")
        self._file.flush()

    def clear(self) -> None:
        self._starts, self._end = {}, self._file.truncate(0)
