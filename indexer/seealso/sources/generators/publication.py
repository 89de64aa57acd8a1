"""What a site generator publishes, and the helpers for asking Hugo, Jekyll and MkDocs."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from seealso.errors import BadInput

_SECONDS = 900
# The plug-ins, and the calls in a site's own code, that hide pages or give them other URLs.
_MOVING_PLUGIN = re.compile(
    r"i18n|language|polyglot|blog|publisher|m(ono|ulti)repo|readme|front-matter|same-dir|slug"
    r"|permalink|draft|exclude(?!-search)|filter(?!s)|ignore|private|protect|password|encrypt"
)
_MOVING_CODE = re.compile(
    rb"permalink|published|reject!|select!|delete_if|keep_if|(docs|pages)\.delete|def url\b|@url\b"
    rb"|on_files|dest_(uri|path)|exclude_docs"
)


class NoAnswer(Exception):
    """The generator cannot say what it publishes, so the built site has to be read."""

    is_missing = False


class NotInstalled(NoAnswer):
    is_missing = True

    def __init__(self, program: str) -> None:
        super().__init__(f"{program} is not on the PATH")


class SiteFile(msgspec.Struct):
    file: str  # Absolute, or from the site's root.
    url: str | None  # None if it is not published.
    front_matter: dict[str, Any] = {}  # With the site's defaults.
    told: dict[str, Any] = {}  # What the generator works out: title, date, categories, tags.
    language: str = ""
    name: str = ""  # The title, if the page gives none.


class Publication(msgspec.Struct):
    content: str  # The folder from which ids start, from the site's root.
    base_url: str
    site_files: list[SiteFile]
    judged: tuple[str, ...] = ()  # Front matter whose meaning the generator has settled.
    knows_languages: bool = False


def run(command: list[str], folder: Path, env: Mapping[str, str]) -> tuple[str, str]:
    """The output, and the program's complaint if it failed."""
    if not shutil.which(command[0]):
        raise NotInstalled(command[0])
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BadInput(f"{command[0]} gave no answer in {_SECONDS} seconds") from None
    lines = (done.stderr.strip() or done.stdout.strip() or "it gave no reason").splitlines()
    complaint = next((line for line in lines if re.match("(?i)error", line)), lines[-1])
    return done.stdout, complaint[:400] if done.returncode else ""


def check_plugins(names: Iterable[str], own_code: Iterable[Path]) -> None:
    """Plug-ins are never run, so the answer is not exact where one decides about pages."""
    moving = [name for name in names if _MOVING_PLUGIN.search(name)] + [
        path.name for path in own_code if path.is_file() and _MOVING_CODE.search(path.read_bytes())
    ]
    if moving:
        raise NoAnswer(f"its plug-in {moving[0]} may hide or move pages, and is never run")
