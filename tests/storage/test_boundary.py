"""The import contract keeps `sqlite3` in `storage`. This keeps its connections there too."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
USERS_DATABASES = ROOT / "indexer/seealso/sources/databases"  # It lies below the store.
REACHING_IN = re.compile(
    r"\._?db\b|\.execute(many|script)?\(|store\.writer?\(\)|\bSELECT\b.*\bFROM\b"
)


def test_no_sql_stands_outside_storage():
    files = [path for top in ("indexer", "server", "cli") for path in (ROOT / top).rglob("*.py")]
    files = [path for path in files if path.parent != USERS_DATABASES]
    found = {path for path in files if REACHING_IN.search(path.read_text(encoding="utf-8"))}
    assert found
    assert not {path for path in found if ROOT / "indexer/seealso/storage" not in path.parents}
