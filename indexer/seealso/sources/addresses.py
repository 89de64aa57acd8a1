"""Telling when two URLs name the same page."""

import re
from unicodedata import normalize
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urljoin, urlsplit

from seealso.pages import Page

ADDRESS = "//"  # Starts the target of a link that gives a URL, and not a name.

_DEFAULT_ENDING = re.compile(r"(?:(?:^|/)index)?\.html?$")
_CAMPAIGNS = ("utm_", "fbclid", "gclid")


def split(url: str, base: str = "") -> SplitResult:
    """The URL's parts. What is no URL comes back with a scheme that no page has."""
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


def served_at(url: str | None, base_url: str | None) -> str | None:
    """The URL with the scheme and the host of `base_url`, if there is one."""
    if base_url and url:
        return split(split(url)._replace(scheme="", netloc="").geturl(), base_url).geturl()
    return url or None


def url_parts(url: str) -> tuple[str, str, set[tuple[str, str]]]:
    """The host, the path without the endings that servers add or drop, and the query."""
    try:
        _, host, path, query, _ = urlsplit(url.strip())
    except ValueError:
        host, path, query = "", url, ""
    path = _DEFAULT_ENDING.sub("", normalize("NFC", unquote(path))).strip("/")
    return host.lower().removeprefix("www."), path, set(parse_qsl(query))


def address_of(url: str) -> str:
    """The one spelling by which a link names the page at a URL: //host/path?query.

    The host is empty for a URL that has none.
    """
    host, path, query = url_parts(url)
    kept = urlencode(sorted(pair for pair in query if not pair[0].startswith(_CAMPAIGNS)))
    return f"{ADDRESS}{host}/{quote(path, errors='replace')}?{kept}".removesuffix("?")


def addresses_of(url: str | None) -> tuple[str, ...]:
    """The addresses that lead to the page at this URL: with its host, and without."""
    if not url:
        return ()
    address = address_of(url)
    return address, ADDRESS + address[address.index("/", 2) :]


def paths_of(page: Page) -> list[str]:
    """What a pattern can match of a page that is no file: its id, and its URL's path."""
    return [page.id, *([file_path(split(page.url))] if page.url else [])]
