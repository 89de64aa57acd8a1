"""The files of a folder, tar or zip archive. No link is followed."""

import copy
import lzma
import os
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.sources.formats.documents import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from seealso.sources.io.file_kinds import binary_kind, open_zip
from seealso.sources.io.limits import MAX_PAGE_SIZE, check_expansion, page_too_large
from seealso.sources.io.streams import open_bytes, plain_suffix
from seealso.sources.options import Warn

# A name with forward slashes, and how to open it; None for a link.
Member = tuple[str, Callable[[], Any] | None]

Excluded = Callable[[Path], bool]  # Whether a folder's pages are left out, so it need not be read.

_ARCHIVE_ERRORS = (
    tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError,
    RuntimeError, UnicodeError,
)  # fmt: skip

_USUAL_SIZE = 2**16

VAULT_SETTINGS = ".obsidian/app.json"
# The settings of Obsidian's plug-ins that name templates, and the key that does.
VAULT_TEMPLATES = {
    ".obsidian/templates.json": "folder",
    ".obsidian/daily-notes.json": "template",
    ".obsidian/zk-prefixer.json": "template",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
# They tell what the tree is.
_DOT_NAMES = (".obsidian", VAULT_SETTINGS, *VAULT_TEMPLATES, ".eleventy.js")
_DOT_ENDINGS = tuple(f"/{name}" for name in _DOT_NAMES)


def _none(folder: Path) -> bool:
    return False


def _is_hidden(part: str) -> bool:
    return part.startswith(".") or part in ("__MACOSX", "node_modules")


def _tidy(name: str) -> str:
    return normalize("NFC", name.encode(errors="replace").decode())


class Tree(ABC):
    """A folder or an archive. `names` are its files' sorted, relative paths, without dot files."""

    is_archive = False
    _folder = ""

    def __init__(self, path: Path, warn: Warn, is_excluded: Excluded = _none) -> None:
        self.path, self.is_excluded = path, is_excluded
        self._names: dict[str, str] = {}  # By the name as stored.
        for stored, opener in self._members():
            path_in_tree = _tidy(stored).replace("\\", "/")
            parts = [part for part in path_in_tree.split("/") if part not in ("", ".")]
            name = "/".join(parts) or "."
            if path_in_tree.startswith("/") or ".." in parts:
                warn(f"{path}: left out {stored!r}, which lies outside the archive")
            elif any(map(_is_hidden, parts)) and not f"/{name}".endswith(_DOT_ENDINGS):
                continue
            elif opener:
                self._names[stored] = name
            elif PurePosixPath(name).suffix.lower() in {"", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES}:
                warn(f"{self.place(name)}: a link or special file; left out")

    @property
    def names(self) -> list[str]:
        return sorted({name for name in self._names.values() if "/." not in f"/{name}"})

    @property
    def dot_names(self) -> list[str]:
        return [name for name in self._names.values() if name in _DOT_NAMES]

    def place(self, name: str) -> str:
        return f"{self.path}/{self._folder}{name}"

    def file(self, name: str) -> Path:
        """Where a folder stores this name, which it may spell with other code points."""
        return self.path / self._stored[name]

    @cached_property
    def _stored(self) -> dict[str, str]:
        return {name: stored for stored, name in self._names.items()}

    def within(self, folder: str) -> "Tree":
        inner, start = copy.copy(self), f"{folder}/"
        inner._folder += start
        inner._names = {k: n[len(start) :] for k, n in self._names.items() if n.startswith(start)}
        return inner

    def bytes_of(self, name: str) -> bytes:
        return [data for _, data in self.read([name])][-1]

    def read(self, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """The contents of these files, in the order in which they are stored."""
        wanted, total = set(names), 0
        for stored, opener in self._members():
            name = self._names.get(stored, "")
            if name not in wanted or not opener:
                continue
            try:
                with opener() as file:
                    data = file.read(_USUAL_SIZE)  # A read first takes all the memory it may need.
                    if len(data) == _USUAL_SIZE:
                        data += file.read(MAX_PAGE_SIZE + 1 - _USUAL_SIZE)
            except _ARCHIVE_ERRORS as error:
                reason = getattr(error, "strerror", None) or error
                raise BadInput(f"{self.place(name)}: cannot be read: {reason}") from None
            if len(data) > MAX_PAGE_SIZE:
                raise page_too_large(self.place(name))
            total += len(data)
            self._check_total(total)
            yield name, data

    def _check_total(self, total: int) -> None:
        check_expansion(self.path, self.path.stat().st_size, total)

    @abstractmethod
    def _members(self) -> Iterator[Member]: ...


class _Folder(Tree):
    """It is listed once, since a generator's project is looked at many times."""

    def _check_total(self, total: int) -> None:
        pass

    def _members(self) -> Iterator[Member]:
        return iter(self._listing)

    @cached_property
    def _listing(self) -> list[Member]:
        folders, members = [""], list[Member]()
        while folders:
            folder = folders.pop()
            try:
                entries = sorted(os.scandir(self.path / folder), key=lambda entry: entry.name)
            except OSError as error:  # To skip it would delete its pages in a sync.
                if self.is_excluded(self.path / folder):
                    continue
                raise BadInput(f"{self.path / folder}: cannot be read: {error.strerror}") from None
            for entry in entries:
                if _is_hidden(entry.name) and entry.name not in _DOT_NAMES:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
                else:
                    is_file = entry.is_file(follow_symlinks=False)
                    opener = partial(open, entry.path, "rb", _USUAL_SIZE) if is_file else None
                    members.append((folder + entry.name, opener))
        return members


class _OneFile(Tree):
    def place(self, name: str) -> str:
        return str(self.path)

    def read(self, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
        for name in names:
            with open_bytes(self.path) as file:
                data = file.read(MAX_PAGE_SIZE + 1)
            if len(data) > MAX_PAGE_SIZE:
                raise page_too_large(str(self.path))
            yield name, data

    def _members(self) -> Iterator[Member]:
        packed = plain_suffix(self.path) != self.path.suffix.lower()
        yield self.path.stem if packed else self.path.name, partial(self.path.open, "rb")


class _Archive(Tree):
    is_archive = True

    def __init__(self, path: Path, warn: Warn) -> None:
        super().__init__(path, warn)
        # An archive of a folder gives the same names as that folder.
        tops = {name.partition("/")[:2] for name in self._names.values()}
        if len(tops) == 1 and (top := tops.pop())[1] and top[0] not in ("_posts", "_drafts"):
            self._names = {key: name.partition("/")[2] for key, name in self._names.items()}


class _Zip(_Archive):
    def _members(self) -> Iterator[Member]:
        with open_zip(self.path) as archive:
            for part in self._parts(archive):
                for info in part.infolist():
                    name = info.filename
                    if not info.flag_bits & 0x800:  # Many programs write UTF-8 without saying so.
                        with suppress(UnicodeError):
                            name = name.encode("cp437").decode()
                    if not name.endswith("/"):
                        link = stat.S_ISLNK(info.external_attr >> 16)
                        yield name, None if link else partial(self._open, part, info)

    def _parts(self, archive: zipfile.ZipFile) -> Iterator[zipfile.ZipFile]:
        """The archive itself, or the zip files in one that holds nothing else, as Notion's does."""
        files = [one for one in archive.infolist() if not one.filename.endswith("/")]
        files = [one for one in files if not any(map(_is_hidden, one.filename.split("/")))]
        if not files or not all(one.filename.lower().endswith(".zip") for one in files):
            yield archive
            return
        self._check_total(sum(one.file_size for one in files))
        for one in files:
            with tempfile.TemporaryFile() as unpacked:  # A zip file is read from its end.
                try:
                    with self._open(archive, one) as packed:
                        shutil.copyfileobj(packed, unpacked)
                    part = zipfile.ZipFile(unpacked)
                except (*_ARCHIVE_ERRORS, ValueError) as error:
                    raise BadInput(f"{self.place(one.filename)}: cannot be read: {error}") from None
                yield part

    def _open(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile expands the other kinds with no bound on memory.
            raise RuntimeError("pack it with zip's usual method, deflate")
        return archive.open(info)


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


class _Tar(_Archive):
    def _members(self) -> Iterator[Member]:
        name = ""
        with open_bytes(self.path) as stream:
            try:
                with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader) as archive:
                    for info in archive:
                        name = info.name
                        if not info.isdir():
                            yield name, partial(archive.extractfile, info) if info.isreg() else None
            except (tarfile.TarError, RecursionError) as error:
                raise BadInput(
                    f"{self.path}: the archive is cut short or damaged at {name!r} ({error})"
                ) from None
            while stream.read(2**20):  # The checksum is at the end.
                pass


def open_tree(path: Path, warn: Warn, is_excluded: Excluded = _none) -> Tree:
    if path.is_dir():
        return _Folder(path, warn, is_excluded)
    if binary_kind(path) != "folder":
        return _OneFile(path, warn)
    with path.open("rb") as file:
        return (_Zip if file.read(4) in (b"PK\x03\x04", b"PK\x05\x06") else _Tar)(path, warn)
