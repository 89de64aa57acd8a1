"""Telling when two URLs name the same page."""

import re
from unicodedata import normalize
from urllib.parse import SplitResult, unquote, urljoin, urlsplit

from seealso.pages import Page


def split(url: str, base: str = "") -> SplitResult:
    """Something that is no URL comes back with a scheme that no page has."""
    try:
        return urlsplit(urljoin(base, url))
    except ValueError:
        return urlsplit("invalid:")


def host(url: SplitResult) -> str:
    return url.netloc.lower().removeprefix("www.")


def file_path(url: SplitResult) -> str:
    return normalize("NFC", unquote(url.path))


def route(path: str) -> str:
    """One key for /a, /a/, /A.html and /a/index.html."""
    return re.sub(r"(^|/)_?index(\.x?html?)?$|\.x?html?$", "", path.strip("/").lower())


def is_web(url: str | None) -> bool:
    return bool(url and re.match(r"https?://", url, re.IGNORECASE))


def under(base_url: str | None, path: str) -> str:
    return f"{(base_url or '').rstrip('/')}/{path.lstrip('/')}"


def absolute(base_url: str, url: str | None) -> str | None:
    return under(base_url, url) if url and not is_web(url) and url[:2] != "//" else url


def paths_of(page: Page) -> list[str]:
    """What a pattern can match of a page that is no file: its id, and its URL's path."""
    return [page.id, *([file_path(split(page.url))] if page.url else [])]
