"""What differs between the databases."""

from typing import NamedTuple

_SECONDS_TO_CONNECT = 15
_SECONDS_A_QUERY = 1_800


class Dialect(NamedTuple):
    driver: str  # As SQLAlchemy names it.
    quote: str  # Stands around a column's name.
    checksum: str  # An integer of the `{cells}`,
    cell: str  # each written so,
    between: str  # with this between them.
    opening: tuple[str, ...] = ()  # Statements that start a transaction which cannot write.
    defaults: tuple[tuple[str, object], ...] = ()  # Unless the address has these parameters.
    password_variable: str = ""  # The one that the database's own clients read.
    number: str = "{checksum}"  # An integer of one `{cell}`, where that can be had more quickly.
    apart: str = ""  # Ends a subquery that has to run before a sort.

    def quoted(self, name: str) -> str:
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def checksum_of(self, *cells: str) -> str:
        return self.checksum.format(cells=self.between.join(map(self.cell.format, cells)))

    def number_of(self, cell: str) -> str:
        return self.number.format(cell=cell, checksum=self.checksum_of(cell))


SQLITE = Dialect(
    "sqlite",
    '"',
    "crc32(CAST({cells} AS BLOB))",
    "quote({})",
    " || ',' || ",
    # These two halve a sync's query: crc32 is a call into Python, and a sort would copy the texts.
    number="iif(typeof({cell}) = 'integer', {cell}, {checksum})",
    apart="LIMIT -1 OFFSET 0",
)
POSTGRESQL = Dialect(
    "postgresql+psycopg",
    '"',
    "hashtext(ROW({cells})::text)",
    "{}",
    ", ",
    (
        "SET TRANSACTION READ ONLY",
        f"SET LOCAL statement_timeout = '{_SECONDS_A_QUERY}s'",
        "SET LOCAL cursor_tuple_fraction = 1",  # Or the planner hurries only the first rows.
    ),
    (
        ("connect_timeout", _SECONDS_TO_CONNECT),
        ("keepalives_idle", 60),
        ("client_encoding", "utf8"),
        ("application_name", "seealso"),
    ),
    "PGPASSWORD",
)
MYSQL = Dialect(
    "mysql+pymysql",
    "`",
    # A binary comma joins any collations. A row above the size of a packet gives NULL.
    "coalesce(CRC32(CONCAT_WS(0x2c, {cells})), 0)",
    "QUOTE({})",
    ", ",
    (
        # MySQL cuts a GROUP_CONCAT at 1,024 bytes by default, and says nothing.
        "SET SESSION group_concat_max_len = 16777216",
        "START TRANSACTION READ ONLY",
    ),
    (("connect_timeout", _SECONDS_TO_CONNECT), ("read_timeout", _SECONDS_A_QUERY)),
    "MYSQL_PWD",
)
BY_SCHEME = {"postgresql": POSTGRESQL, "postgres": POSTGRESQL, "mysql": MYSQL, "mariadb": MYSQL}
