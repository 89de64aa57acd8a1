"""Pages from a query, and at a later reading only those that may have changed.

Rows fall into buckets by a hash of their page's id. The index notes each bucket's ids and the sum
of its rows' checksums. A sync has the database add these sums up again, and fetches the buckets
whose sums differ. Unlike a cursor on the time of change, this also sees a deletion, a transaction
that commits late, and a row that a join lets in or out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import msgspec

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.databases.connection import Query, opened, public_address
from seealso.sources.formats.base import TableJob
from seealso.sources.formats.tables import InMemory
from seealso.sources.io.parser_pool import Spool
from seealso.sources.live.base import Checkpoint, LiveJob, LiveSource
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.columns import UNREAD, header_key
from seealso.sources.tables.dates import is_scheduled
from seealso.sources.tables.json_rows import Records
from seealso.sources.tables.memory import plain
from seealso.sources.tables.records import page_roles
from seealso.sources.tables.row_pages import interpreted, read_rows

_BUCKETS = 16_381  # A prime, since ids may all be multiples of some number.
_SETTLED = "settled"  # The note of the change column's greatest value at the first reading.


class _Bucket(NamedTuple):
    checksum: int | None  # None: it is read at every sync.
    ids: list[str]


_decode = msgspec.msgpack.Decoder(_Bucket).decode


class DatabaseServer(LiveSource):
    def public_address(self, address: str) -> str:
        return public_address(address)

    def pages(self, job: LiveJob) -> Iterator[Page]:
        return query_pages(job.address, job.options, job.warn, job.checkpoint)


def query_pages(
    database: Path | str, options: ReadOptions, warn: Warn, checkpoint: Checkpoint
) -> Iterator[Page]:
    notes = checkpoint.notes
    old = {int(name): _decode(note) for name, note in notes.items() if name != _SETTLED}
    # Rows wait on disk, so that the site's writers do not wait for the index.
    with Spool[list[tuple[Any, ...]]]() as spool:
        with opened(database, options.query, warn) as query:
            rows = _Rows(query, options, notes, spool)
            reread = rows.fetch_changes(old) if old and rows.bucket else None
            if reread is None:
                rows.fetch()
        given, scheduled = set(), set()
        for page in read_rows(rows, query.name, options, warn):
            if reread is not None:
                given.add(page.id)
            if page.hidden and is_scheduled(page.date):
                scheduled.add(page.id)
            yield page
    for number in old if reread is None else reread:
        notes.pop(str(number), None)
    for number, ids in rows.ids.items():
        # A scheduled page comes out without a change to its row.
        checksum = rows.checksums[number] if scheduled.isdisjoint(ids) else None
        notes[str(number)] = msgspec.msgpack.encode((checksum, list(ids)))
    if reread is not None:
        checkpoint.deleted = {i for number in reread & old.keys() for i in old[number].ids} - given


def _name(cell: object) -> str:
    return "" if cell is None else normalize("NFC", str(cell).strip())


class _Rows(InMemory):
    """Fetches a query's rows into a spool, and then gives them as a table's."""

    def __init__(
        self,
        query: Query,
        options: ReadOptions,
        notes: dict[str, bytes],
        spool: Spool[list[tuple[Any, ...]]],
    ) -> None:
        self._query, self._spool = query, spool
        self.checksums: defaultdict[int, int] = defaultdict(int)  # Of the fetched buckets.
        self.ids: defaultdict[int, dict[str, None]] = defaultdict(dict)
        self._places = page_roles(options).assign(query.columns, query.name)
        cells = {role: query.dialect.quoted(query.columns[at]) for role, at in self._places.items()}
        self._cells = list(cells.values())
        self._key = "id" if "id" in cells else "title"
        # A page's id has to follow from one row alone, or else all rows are read every time.
        is_plain = {"title", "text"} <= cells.keys() and not any(UNREAD in r for r in cells)
        self.bucket = self._checksum = ""
        if is_plain and ("id" in cells or {"scope", "language"}.isdisjoint(cells)):
            self.bucket = f"abs({query.dialect.number_of(cells[self._key])} % {_BUCKETS})"
            if options.change_column:
                cells |= self._sparing_old_texts(cells["text"], options.change_column, notes)
            self._checksum = query.dialect.checksum_of(*cells.values())

    def _sparing_old_texts(self, text: str, name: str, notes: dict[str, bytes]) -> dict[str, str]:
        """A later text is still summed, since two edits may fall into the same second."""
        query = self._query
        if not (named := [one for one in query.columns if header_key(one) == header_key(name)]):
            found = ", ".join(query.columns)
            raise BadInput(f"{query.name}: the query has no column {name!r}; it has {found}")
        column = query.dialect.quoted(named[0])
        if _SETTLED not in notes:
            (((last,),),) = query.batches(f"SELECT max({column}) FROM {query.table}")
            notes[_SETTLED] = ("NULL" if last is None else query.literal(last)).encode()
        recent = f"CASE WHEN {column} < {notes[_SETTLED].decode()} THEN NULL ELSE {text} END"
        return {"text": recent, "changed": column}

    def fetch_changes(self, old: dict[int, _Bucket]) -> set[int]:
        """Returns the buckets that were fetched."""
        query = self._query
        rows = f"SELECT {self.bucket} AS b, {self._checksum} AS c FROM {query.table}"
        sums = f"SELECT b, sum(c) FROM ({rows} {query.dialect.apart}) AS summed GROUP BY b"
        now = {number: int(total) for some in query.batches(sums) for number, total in some}
        before = {number: bucket.checksum for number, bucket in old.items()}
        wanted = {n for n in now.keys() | old.keys() if before.get(n) != now.get(n, "gone")}
        done: set[int] = set()
        while wanted:
            self.fetch(wanted)
            done |= wanted
            # A page's rows lie in several buckets if its id is spelled in several ways.
            ids = {i for n in wanted & old.keys() for i in old[n].ids}.union(*self.ids.values())
            wanted = {n for n, bucket in old.items() if not ids.isdisjoint(bucket.ids)} - done
        return done

    def fetch(self, buckets: Collection[int] | None = None) -> None:
        cells = [*self._cells, *filter(None, (self.bucket, self._checksum))]
        statement = f"SELECT {', '.join(cells)} FROM {self._query.table}"
        if buckets is not None:
            statement += f" WHERE {self.bucket} IN ({', '.join(map(str, sorted(buckets)))})"
        roles = list(self._places)
        for batch in self._query.batches(statement):
            rows = [tuple(map(plain, row)) for row in batch]
            if self.bucket:
                key, title = roles.index(self._key), roles.index("title")
                for row in rows:
                    self.checksums[row[-2]] += row[-1]
                    self.ids[row[-2]][_name(row[key]) or _name(row[title])] = None
            self._spool.append(rows)

    def records(self, job: TableJob) -> Iterable[Records]:
        job.roles.assign(self._query.columns, self._query.name)  # It notes the unused columns.
        if job.options.change_column:
            job.roles.left.pop(job.options.change_column, None)
        return interpreted(map(self._by_role, self._spool))

    def _by_role(self, batch: list[tuple[Any, ...]]) -> list[dict[str, Any]]:
        rows = [dict(zip(self._places, row, strict=False)) for row in batch]
        for row in rows:
            if type(row.get("text")) in (int, Decimal):  # SQLite may store "1984" as a number.
                row["text"] = str(row["text"])
            # A query's rows have no lasting numbers for a message to give.
            row["line"] = f"with the {self._key} {row.get(self._key)!r}"
        return rows
