"""What is kept of each URL of a site that is read as HTML."""

import re
import time
from email.message import Message
from typing import Any
from urllib.parse import quote

import msgspec
from backports import zstd

from seealso.errors import BadInput
from seealso.sources import addresses
from seealso.sources.fields import from_json
from seealso.sources.html.blocks import parse_html
from seealso.sources.html.document import HtmlPage, main_content, parse_document
from seealso.sources.io.streams import as_browsers_read, decode
from seealso.sources.live.web.fetcher import AGENT, Answer
from seealso.sources.options import ReadOptions

_NOTICE = 400  # Characters. A page with more text is no mere notice or login form.
_MAINTENANCE = re.compile(
    r"(under|for|scheduled|site|in) maintenance|^maintenance( mode)?$|temporarily unavailable"
    r"|be (right )?back (soon|shortly)|database (connection )?error|bakımda|bakım (modu|çalışması)"
    r"|wartungs(arbeiten|modus)",
    re.IGNORECASE,
)
_PASSWORD_FIELD = "input[type=password]:not(:is(nav, header, aside, footer, dialog, [hidden]) *)"
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Record(msgspec.Struct):
    url: str
    page: HtmlPage | None = None  # None where there is no page to show.
    leads_to: str = ""  # After a redirect.
    links: list[str] = []  # Those that a visitor may follow.
    conditions: dict[str, str] = {}  # The headers that ask for it only if it has changed.
    listed_date: str = ""  # What the sitemap said when it was fetched.
    fetched_at: float = 0

    def __post_init__(self) -> None:
        if self.page:  # Dates and lists come back from JSON as other types.
            self.page.fields = {key: from_json(key, one) for key, one in self.page.fields.items()}

    @property
    def is_shown(self) -> bool:
        return self.page is not None and not self.page.noindex

    @property
    def may_be_a_notice(self) -> bool:
        """Of maintenance. But a short article may have such a title too."""
        names = (self.page.title, self.page.heading) if self.page and _is_short(self.page) else ()
        return any(map(_MAINTENANCE.search, names))

    def resembles(self, other: "Record") -> bool:
        """Whether both are pages, and the other has most of this one's text."""
        if not (self.page and other.page and self.is_shown and other.is_shown):
            return False
        texts = {block.text for block in other.page.blocks}
        sizes = [(len(block.text), block.text in texts) for block in self.page.blocks]
        return 2 * sum(size for size, kept in sizes if kept) >= sum(size for size, _ in sizes)

    def packed(self) -> bytes:
        return zstd.compress(msgspec.json.encode(self))


def unpacked(note: bytes | None) -> Record | None:
    try:
        return msgspec.json.decode(zstd.decompress(note), type=Record) if note else None
    except (zstd.ZstdError, msgspec.DecodeError):
        return None


def name_of(url: str) -> str:
    """A page's id: its path, as in a folder that holds the site, and any query."""
    parts = addresses.split(url)
    path = addresses.file_path(parts).removeprefix("/")
    if query := addresses.address_of(url).partition("?")[2]:
        return f"{path}?{query}"
    return f"{path}index.html" if path.endswith("/") or not path else path


def url_of(name: str, start: str) -> str:
    path, _, query = name.removesuffix("index.html").partition("?")
    return addresses.split(start)._replace(path=f"/{quote(path)}", query=query).geturl()


def record_of(answer: Answer, options: ReadOptions) -> Record:
    """Raises SourceUnavailable unless the answer gives a page, or says that there is none."""
    record = Record(answer.url, fetched_at=time.time())
    if answer.refusal or answer.status in (204, 401, 402, 403, 404, 410, 451):
        return record
    if answer.status != 200:
        raise answer.failure()
    if not answer.is_html:
        return record
    try:
        html = _text_of(answer, options)
        page = parse_document(html, name_of(answer.url), answer.url, options, [])
    except BadInput as error:
        raise answer.failure(str(error).removeprefix(answer.url).lstrip(",: ")) from None
    tree = parse_html(html, answer.url)
    if _is_short(page):
        if not (page.title or page.blocks or page.redirect):
            raise answer.failure("the page is empty")
        page.noindex |= main_content(tree).css_first(_PASSWORD_FIELD) is not None
    rules = _robot_rules(answer, tree)
    page.noindex |= bool(rules & {"noindex", "none"})
    if not rules & {"nofollow", "none"}:
        base = addresses.split(page.base, answer.url).geturl()
        nodes = tree.css("a[href]:not([rel~=nofollow]), area[href], link[rel=next]")
        hrefs = dict.fromkeys((node.attributes.get("href") or "").strip() for node in nodes)
        record.links = [addresses.split(href, base).geturl() for href in (*hrefs, page.redirect)]
    if page.noindex or page.is_scheduled:
        page = msgspec.structs.replace(page, blocks=[], summary="", image="", fields={})
    record.page = page
    record.conditions = {
        ask: answer.headers[given] for given, ask in _VALIDATORS.items() if given in answer.headers
    }
    # A second edit within that second would have the same time.
    if answer.headers.get("Last-Modified") == answer.headers.get("Date"):
        record.conditions.pop("If-Modified-Since", None)
    return record


def _is_short(page: HtmlPage) -> bool:
    return sum(len(block.text) for block in page.blocks) < _NOTICE


def _text_of(answer: Answer, options: ReadOptions) -> str:
    header = Message()
    header["Content-Type"] = answer.headers.get("Content-Type", "")
    encoding = options.encoding or header.get_content_charset()
    if encoding:  # As a browser does, which shows a page in spite of a wrong byte.
        return answer.body.decode(as_browsers_read(encoding), "replace").removeprefix("\ufeff")
    return decode(answer.body, answer.url, None)


def _robot_rules(answer: Answer, tree: Any) -> set[str]:
    """What the header and the page ask of all robots, and of us."""
    nodes = tree.css(f"meta[name=robots i], meta[name={AGENT} i]")
    rules = [rule for node in nodes for rule in (node.attributes.get("content") or "").split(",")]
    agent = ""
    for rule in answer.headers.get("X-Robots-Tag", "").lower().split(","):
        if named := re.match(r"\s*(?!max-|unavailable_after)([a-z][\w-]*):(.*)", rule):
            agent, rule = named.groups()
        if agent in ("", AGENT, "googlebot"):
            rules.append(rule)
    return {rule.strip().lower() for rule in rules}
