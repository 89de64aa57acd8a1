"""Naming a database without its password, and reading it."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import ArgumentError, DBAPIError

from seealso.errors import BadInput, SourceUnavailable
from seealso.sources.databases.dialects import BY_SCHEME, MYSQL, SQLITE, Dialect
from seealso.sources.options import Warn

_SECRET_PARAMETER = re.compile("passw|pwd|secret", re.IGNORECASE)
_ROWS_AT_ONCE = 2_000


def public_address(address: str) -> str:
    url = _parsed(address)
    secrets = filter(_SECRET_PARAMETER.search, url.query)
    return str(url._replace(password=None).difference_update_query(list(secrets)))


def _parsed(address: str) -> sqlalchemy.URL:
    """No error repeats the address, since a password may stand anywhere in a wrong one."""
    try:
        url = sqlalchemy.make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.password and "@" in address.split(":", 2)[2].partition("@")[2]):
        raise BadInput(
            "write a database's address as postgresql://USER@HOST:PORT/NAME or mysql://..., "
            "and put its password in PGPASSWORD or MYSQL_PWD"
        )
    return url.set(drivername=url.drivername.partition("+")[0].lower())


class Query:
    """A user's query on an open database. Statements read its rows from `self.table`."""

    def __init__(
        self, name: str, dialect: Dialect, connection: sqlalchemy.Connection, text: str | None
    ) -> None:
        self.name, self.dialect, self._connection = name, dialect, connection
        text = re.sub(r";\s*(--.*)?$", "", (text or self._only_table()).strip())
        if not re.search(r"(?i)\b(select|table|values)\b", text):
            raise BadInput(f"{name}: --query takes one SELECT statement")
        self.table = f"(\n{text}\n) AS given"  # The line break ends a last comment.
        with self._run(f"SELECT * FROM {self.table} LIMIT 0") as result:
            self.columns = list(result.keys())

    def batches(self, statement: str) -> Iterator[Sequence[Sequence[Any]]]:
        with self._run(statement) as result:
            yield from result.partitions(_ROWS_AT_ONCE)

    def literal(self, value: object) -> str:
        """A time is written as text, which a database converts when it compares."""
        bound = sqlalchemy.literal(value if type(value) in (int, float) else str(value))
        return str(bound.compile(self._connection, compile_kwargs={"literal_binds": True}))

    def _run(self, statement: str) -> sqlalchemy.CursorResult[Any]:
        options = {"no_parameters": True, "stream_results": True}  # A % is then only a character.
        return self._connection.exec_driver_sql(statement, execution_options=options)

    def _only_table(self) -> str:
        inspector = sqlalchemy.inspect(self._connection)
        tables = inspector.get_table_names() if inspector.default_schema_name else []
        if len(tables) != 1:
            raise BadInput(
                f"{self.name}: say what to read, as in --query 'SELECT id, title, body FROM "
                f"topics'; the tables are: {', '.join(sorted(tables)[:40]) or 'none'}"
            )
        return f"SELECT * FROM {self.dialect.quoted(tables[0])}"


@contextmanager
def opened(database: Path | str, text: str | None, warn: Warn) -> Iterator[Query]:
    """A query of an SQLite file, or of the database at an address."""
    if isinstance(database, Path):
        name, dialect, uri = str(database), SQLITE, database.resolve().as_uri()
        url = sqlalchemy.URL.create("sqlite", database=uri, query={"mode": "ro", "uri": "true"})
    else:
        name, url = public_address(database), _parsed(database)
        dialect = BY_SCHEME[url.drivername]
        if name != url.render_as_string(hide_password=False):
            warn(f"the password of {name} is not kept; put it in {dialect.password_variable}")
    driver: Any = None
    try:
        with _connect(name, url, dialect) as connection:
            driver = connection.connection.driver_connection
            if dialect is SQLITE:
                driver.create_function("crc32", 1, zlib.crc32, deterministic=True)
            for statement in dialect.opening:
                connection.exec_driver_sql(statement)
            yield Query(name, dialect, connection, text)
    except DBAPIError as error:
        cause = str(((error.orig and error.orig.args) or ["no reason given"])[-1]).partition("\n")[
            0
        ]
        if not driver and "password" in cause:
            cause += f"; it is read from {dialect.password_variable}"
        if error.connection_invalidated or not driver:
            what = "the connection broke" if driver else "cannot connect"
            raise SourceUnavailable(f"{name}: {what}: {cause}") from None
        raise BadInput(f"{name}: the query failed: {cause}") from None
    finally:
        # PyMySQL would print a traceback, as it tried to finish a result from a broken connection.
        if unfinished := getattr(driver, "_result", None):
            unfinished.unbuffered_active = False


def _connect(name: str, url: sqlalchemy.URL, dialect: Dialect) -> sqlalchemy.Connection:
    defaults = {key: str(value) for key, value in dialect.defaults if key not in url.query}
    url = url.set(drivername=dialect.driver).update_query_dict(defaults)
    given: dict[str, Any] = {}
    if dialect is MYSQL:  # PostgreSQL's driver reads its variable itself.
        given["conv"] = _mysql_conversions()
        if password := url.password or os.environ.get(dialect.password_variable):
            given["password"] = os.fsencode(password)  # PyMySQL would take text for Latin-1.
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=given)
        return engine.connect()
    except (ArgumentError, AttributeError, TypeError, ValueError) as error:
        raise BadInput(f"{name}: the driver refuses a parameter: {error}") from None


def _mysql_conversions() -> dict[Any, Any]:
    """A BIT is a number, and the date 0000-00-00 is no date."""
    from pymysql.constants import FIELD_TYPE
    from pymysql.converters import conversions

    times = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)
    own: dict[Any, Any] = dict.fromkeys(times, lambda t: None if t.startswith("0000") else t)
    return conversions | own | {FIELD_TYPE.BIT: int.from_bytes}
