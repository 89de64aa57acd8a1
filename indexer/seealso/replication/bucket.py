"""The place where an index is published: a folder, or a prefix in S3-compatible storage."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec
from backports import zstd

from seealso.errors import BadInput, SeealsoError
from seealso.replication.versions import CHUNK_NAME, Version, chunk_name
from seealso.storage.generations import sync_to_disk

Item = TypeVar("Item")
Result = TypeVar("Result")

_VERSION, _CHUNKS = "version.json.zst", "chunks"
_TRANSFERS_AT_ONCE = 8
_PACKING: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
# Without one of these, the client would go and ask a cloud's metadata address.
_CREDENTIALS = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    ("AWS_METADATA_ENDPOINT",),
)


class StorageError(SeealsoError):
    """The place where an index is published cannot be reached, refuses, or is damaged."""


class MissingObject(StorageError):
    pass


def is_published(place: str | os.PathLike[str]) -> bool:
    """Whether this is a URL, or a folder to which an index has been published."""
    return "://" in os.fspath(place) or Path(place, _VERSION).is_file()


def check_url(url: str) -> None:
    """Raise BadInput for a wrong URL or missing credentials. Nothing is asked of the storage."""
    Bucket(url)


def name_of(url: str) -> str:
    """The last part of its path, or else its bucket."""
    folder = _folder_of(url)
    return folder.name if folder else url.rstrip("/").rpartition("/")[2]


def in_parallel(transfer: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(_TRANSFERS_AT_ONCE) as threads:
        return list(threads.map(transfer, items))


class Bucket:
    """Making one asks nothing of the storage. Threads may share it."""

    def __init__(self, url: str) -> None:
        from obstore.store import LocalStore

        self.url, self.folder = url, _folder_of(url)
        with self._explained():
            self._objects: Any = LocalStore() if self.folder else _s3(url)
        # The folder may come and go, so it is no part of the client.
        self._prefix = f"{self.folder}/".lstrip("/") if self.folder else ""

    def require_vacant(self) -> None:
        """Before a first version: a folder with other things in it was not meant."""
        own = (_VERSION, _CHUNKS, "lost+found", ".")
        if self.folder and any(not each.name.startswith(own) for each in self.folder.glob("*")):
            raise BadInput(f"{self.url} holds other files; name a new or empty folder")

    def tag(self) -> str | None:
        """What changes whenever the version does, and is cheaper to ask for."""
        with suppress(MissingObject), self._explained():
            return self._objects.head(self._prefix + _VERSION)["e_tag"]
        return None

    def version(self) -> Version | None:
        try:
            return msgspec.json.decode(self._get(_VERSION), type=Version)
        except MissingObject:
            return None
        except msgspec.DecodeError as error:
            raise self._damaged(f"{_VERSION}: {error}") from None

    def put_version(self, version: Version) -> int:
        with self._explained():
            self._sync(_CHUNKS)
            sent = self._put(_VERSION, msgspec.json.encode(version))
            self._sync(".")
        return sent

    def chunk(self, name: str) -> bytes:
        data = self._get(f"{_CHUNKS}/{name}")
        if chunk_name(data) != name:
            raise self._damaged(f"{_CHUNKS}/{name} fails its checksum")
        return data

    def put_chunk(self, name: str, data: bytes) -> int:
        """Returns the bytes that were sent."""
        return self._put(f"{_CHUNKS}/{name}", data)

    def chunks(self) -> set[str]:
        with self._explained():
            found = self._objects.list(self._prefix + _CHUNKS).collect()
        places = (each["path"].removeprefix(f"{self._prefix}{_CHUNKS}/") for each in found)
        return {name for name in places if re.match(CHUNK_NAME, name)}

    def delete_chunks(self, names: set[str]) -> None:
        with self._explained():
            self._objects.delete([f"{self._prefix}{_CHUNKS}/{name}" for name in names])

    def delete_unfinished(self) -> None:
        """What a killed publisher was writing to a folder. The client does not list it."""
        for left in self.folder.glob(f"{_CHUNKS}/{'[0-9a-f]' * 32}#*") if self.folder else ():
            left.unlink()

    def _get(self, name: str) -> bytes:
        with self._explained():
            packed = self._objects.get(self._prefix + name).bytes()
        try:
            return zstd.decompress(packed)
        except zstd.ZstdError as error:
            raise self._damaged(f"{name}: {error}") from None

    def _put(self, name: str, data: bytes) -> int:
        packed = zstd.compress(data, options=_PACKING)
        with self._explained():
            self._objects.put(self._prefix + name, packed, use_multipart=False)
            self._sync(name)
        return len(packed)

    def _sync(self, name: str) -> None:
        if self.folder:
            sync_to_disk(self.folder / name)

    def _damaged(self, fault: str) -> StorageError:
        return StorageError(
            f"{self.url} is damaged or of another release ({fault}); "
            "`seealso publish --replace` sends everything again"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError) as error:
            kind = MissingObject if isinstance(error, FileNotFoundError) else StorageError
            cause = " ".join(str(error).partition("\n\nDebug source")[0].split())
            raise kind(f"cannot use {self.url}: {cause}") from error


def _folder_of(url: str) -> Path | None:
    if "://" not in url:
        return Path(url).resolve()
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise BadInput("give the storage's keys as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return Path(unquote(parts.path)).resolve()
    if parts.scheme != "s3" or not parts.netloc:
        raise BadInput(f"{url} must be a folder, file:///FOLDER or s3://BUCKET/NAME")
    return None


def _s3(url: str) -> Any:
    """All else is set by the environment, as the client documents."""
    from obstore.store import S3Store

    if not any(all(map(os.environ.get, names)) for names in _CREDENTIALS):
        raise BadInput(f"{url} needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    return S3Store.from_url(
        url,
        client_options={"allow_http": True},  # An endpoint that says http:// means it.
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
    )
