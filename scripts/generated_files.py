"""What the scripts that generate files share."""

import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def write_or_check(wanted: Mapping[Path, str | None]) -> None:
    """Give each file its text, or remove it for None. With --check, only fail if one differs."""
    for path, text in wanted.items():
        if text == (path.read_text("utf-8") if path.exists() else None):
            continue
        if "--check" in sys.argv[1:]:
            sys.exit(f"{path.relative_to(ROOT)} is out of date; run `make generated`")
        if text is None:
            path.unlink()
        else:
            path.write_text(text, "utf-8")
