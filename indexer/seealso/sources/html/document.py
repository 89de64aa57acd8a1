"""One HTML file: its main content, and what its head says about it."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from selectolax.lexbor import SelectolaxError

from seealso.sources.fields import named_fields
from seealso.sources.html.blocks import TextBlock, blocks_of, parse_html, squeeze
from seealso.sources.html.fragments import BOX_ATTRIBUTE, HIDDEN_ELEMENTS, remove
from seealso.sources.io.streams import decode
from seealso.sources.options import ReadOptions
from seealso.sources.paywalls import PAID_ELEMENTS, public_part
from seealso.sources.scopes import language_tag
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.dates import is_scheduled, iso_or_none

_CONFLUENCE = "#main-content.wiki-content"
_MAIN = ("main, [role=main]", "article", "#main-content, #content, #main, .main-content")
_AROUND_CONTENT = (
    "nav, footer, aside:not([class*=footnote]), [aria-hidden=true], [role=navigation],"
    "[role=banner], [role=contentinfo], [role=search], [role=complementary], [role=dialog],"
    "a.headerlink, a.anchor, a.hash-link, a[rel~=prev], a[rel~=next], a[rel~=tag], .sr-only,"
    f".visually-hidden, .screen-reader-text, .skip-link, .byline, .page-metadata,"
    f".post-meta, .entry-meta, {HIDDEN_ELEMENTS}"
)
_CHROME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|side|left|right|post|global|md|wy)[-_]?)?"
    r"(?:nav|navbar|navigation|navheader|navfooter|menu|sidebar|footer|masthead|breadcrumbs?|toc"
    r"|pagination|pager|related|share|comments|cookies?)(?:[-_]\S*)?(?:\s|$)",
    re.IGNORECASE,
)
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_SEARCH_BOX = "input:is([type=search], [name=q], [name=s], [name=query], [id*=search])"
_PARAGRAPH = 100  # Characters; a date or a category above a title is shorter.
_FINDING_AIDS = {"search", "index", "contents", "toc"}


class HtmlPage(msgspec.Struct):
    name: str
    title: str  # From <title>.
    heading: str  # The content's first <h1>.
    heading_is_doubtful: bool  # It stands like the heading of a section.
    title_heading: str  # The longest <h1> anywhere that <title> holds too.
    base: str
    canonical: str
    redirect: str
    noindex: bool
    date: str | None
    is_scheduled: bool
    image: str
    summary: str
    language: str
    translations: dict[str, str]  # The language by href.
    fields: dict[str, Any]
    problems: list[str]
    categories: list[str]
    finding_aids: list[str]  # The hrefs that it declares as the site's index, contents or search.
    has_search_box: bool
    blocks: list[TextBlock]


def parse_page(options: ReadOptions, file: tuple[str, str, bytes]) -> HtmlPage:
    name, place, data = file
    problems: list[str] = []
    html = decode(data, place, options.encoding, problems.append)
    return parse_document(html, name, place, options, problems)


def parse_document(
    html: str, name: str, place: str, options: ReadOptions, problems: list[str]
) -> HtmlPage:
    tree = parse_html(public_part(html), place)
    meta = _meta(tree)
    linked_data = " ".join(node.text() for node in tree.css("script[type*='ld+json']"))
    related = [(set(_get(n, "rel").lower().split()), _get(n, "href")) for n in tree.css("link")]
    robots = " ".join(meta.get("robots", []) + meta.get("googlebot", [])).lower()
    refresh = re.match(r"[0-5]\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", _first(meta, "refresh"), re.I)
    categories = meta.get("article:tag", []) + meta.get("article:section", [])
    title = squeeze(node.text()) if (node := tree.css_first("head > title")) else ""
    in_title = [text for text in map(_heading_text, tree.css("h1")) if text in title]
    if is_confluence := bool(tree.css_first(_CONFLUENCE)) and title in in_title:
        title = title.split(" : ", 1)[-1]  # The name of its space stands first.
    remove(tree, f"[{BOX_ATTRIBUTE}]")
    is_open = _cut_paid_parts(tree, linked_data, _first(meta, "article:content_tier"))
    main = main_content(tree)
    published = iso_or_none(_first(meta, "article:published_time"))
    dates = [
        *meta.get("datepublished", ()),
        *re.findall(r'"datePublished"\s*:\s*"(.*?)"', linked_data),
    ]
    dates += [_get(node, "datetime") for node in main.css("time[datetime]")[:1]]
    categories += [node.text() for node in main.css("a[rel~=tag]")]
    heading = main.css_first("h1")
    for node in chrome_of(main, heading):
        if node.parent is not None:
            node.decompose(recursive=False)
    blocks = blocks_of(main)
    return HtmlPage(
        name,
        title,
        title if is_confluence else _heading_text(heading),
        not is_confluence and _has_h1_sections(blocks),
        "" if is_confluence else max(in_title, key=len, default=""),
        _get(tree.css_first("base[href]"), "href"),
        next((href for kinds, href in related if "canonical" in kinds), _first(meta, "og:url")),
        refresh[1].strip() if refresh else "",
        bool(re.search(r"\b(noindex|none)\b(?<!:none)", robots)),
        published or next(filter(None, map(iso_or_none, dates)), None),
        is_scheduled(published),
        _first(meta, "og:image") or _first(meta, "twitter:image"),
        squeeze(public_part(_first(meta, "description") or _first(meta, "og:description"))),
        language_tag(_get(tree.root, "lang") or _first(meta, "content-language")),
        {_get(n, "href"): language_tag(_get(n, "hreflang")) for n in tree.css("link[hreflang]")},
        named_fields({header_key(key): meta[key][0] for key in meta}, options, place),
        problems,
        list(dict.fromkeys(filter(None, map(squeeze, categories)))),
        [href for kinds, href in related if kinds & _FINDING_AIDS and "#" not in href],
        main.css_first(_SEARCH_BOX) is not None,
        blocks if is_open else [],
    )


def _heading_text(heading: Any) -> str:
    return next((block.text for block in blocks_of(heading, "") if block.text), "")


def _has_h1_sections(blocks: list[TextBlock]) -> bool:
    """Whether there are several <h1>, or a paragraph stands above the first."""
    places = [at for at, block in enumerate(blocks) if block.level == 1]
    above = blocks[: places[0]] if places else []
    return len(places) > 1 or any(len(block.text) > _PARAGRAPH for block in above)


def _meta(tree: Any) -> dict[str, list[str]]:
    meta: dict[str, list[str]] = {}
    for node in tree.css("meta[content]"):
        names = (_get(node, name) for name in ("name", "property", "http-equiv", "itemprop"))
        key = next(filter(None, names), "").lower()
        # A page for browsers with scripts sends the others away; a redirect has no heading.
        if key != "refresh" or node.parent.tag != "noscript" or _is_only_a_redirect(tree):
            meta.setdefault(key, []).append(_get(node, "content"))
    return meta


def _is_only_a_redirect(tree: Any) -> bool:
    scripts = (node.text() for node in tree.css("script"))
    return not tree.css_first("h1") and any("location" in script for script in scripts)


def _cut_paid_parts(tree: Any, linked_data: str, tier: str) -> bool:
    """Take out what is for subscribers. False if the page does not tell which part that is."""
    is_open = remove(tree, PAID_ELEMENTS) > 0 or not (
        tier == "locked" or _NOT_FREE.search(linked_data)
    )
    if _NOT_FREE.search(linked_data):
        for selectors in re.findall(r'"cssSelector"\s*:\s*("[^"]*"|\[[^\]]*\])', linked_data):
            with suppress(SelectolaxError):
                remove(tree, ",".join(re.findall(r'"([^"]+)"', selectors)))
                is_open = True
    return is_open


def _get(node: Any, attribute: str) -> str:
    return (node.attributes.get(attribute) or "").strip() if node is not None else ""


def _first(meta: dict[str, list[str]], key: str) -> str:
    return meta.get(key, [""])[0]


def main_content(tree: Any) -> Any:
    body = tree.body or tree.root
    if page := body.css_first(_CONFLUENCE):
        return page
    for selector in _MAIN:
        found = list({node.mem_id: node for node in body.css(selector)}.values())
        # A lone <article> may be a teaser in a margin.
        if found and (
            selector == _MAIN[0]
            or (
                (len(found) == 1 or selector != "article")
                and (found[0].css_first("h1") or 3 * _size(found[0]) > _size(body))
            )
        ):
            return found[0]
    return body


def _size(node: Any) -> int:
    return len(node.text(strip=True))


def chrome_of(main: Any, heading: Any) -> list[Any]:
    """The menus, footers and the like, unless they seem to hold the page itself."""
    chrome = main.css(_AROUND_CONTENT)
    if main.tag == "body":
        chrome += main.css("header:not(article header, section header), #header, .site-header")
    around_heading = set()
    while heading is not None:
        around_heading.add(heading.mem_id)
        heading = heading.parent
    for node in main.css(":is(div, ul, ol, table, td, p):is([class], [id])"):
        names = f"{_get(node, 'class')} {_get(node, 'id')}"
        if (
            _CHROME_NAME.search(names)
            and node.mem_id not in around_heading
            and "section" not in names.split()
        ):
            chrome.append(node)
    return [node for node in chrome if node.mem_id != main.mem_id]
