"""A record of named fields, from JSON or a table, as a page."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import msgspec

from seealso.changes import MarkedPage
from seealso.pages import Entry, Link, Page
from seealso.sources.fields import from_json
from seealso.sources.options import ReadOptions
from seealso.sources.paywalls import PAYWALL_KEYS
from seealso.sources.scopes import language_tag
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.dates import DateReader
from seealso.sources.visibility import VISIBILITY_KEYS, flag, hides

PAGE_COLUMNS = {
    "title": ("başlık", "başlık adı", "page title", "post title", "topic", "headword", "madde"),
    "text": ("body", "content", "entry", "entry text", "post content", "metin", "içerik", "girdi"),
    "id": ("page id", "post id", "article id", "title id", "topic id", "başlık id", "sayfa id"),
    "entry_id": ("entry no", "girdi id", "girdi no"),
    "date": ("tarih", "entry date", "post date", "publish date", "published at"),
    "aliases": ("alias", "redirects", "synonyms", "diğer adlar", "takma adlar"),
    "links": ("see also", "outlinks", "bağlantılar", "linkler", "bkz"),
    "categories": ("category", "kategori", "kategoriler"),
    "tags": ("tag", "etiket", "etiketler"),
    "url": ("permalink", "adres"),
    "scope": (),
    "language": ("lang", "locale", "dil"),
    "fields": (),
    "vector": (),
    "page_date": (),
    "image": ("image url", "image src", "featured image", "feature image", "görsel", "resim"),
    "summary": (),
    "markup": (),
    "editor_marks": (),
    "disambiguation": (),
    **dict.fromkeys(sorted(VISIBILITY_KEYS | PAYWALL_KEYS), ()),
}
VAGUE_PAGE_COLUMNS = {
    "title": ("name", "page", "term", "subject", "heading", "ad", "adı", "isim", "konu", "sayfa"),
    "text": ("description", "definition", "article", "summary", "overview", "abstract", "plot",
             "açıklama", "tanım", "yazı", "özet"),
    "image": ("thumbnail", "cover", "cover image"),
    "summary": ("excerpt", "custom excerpt", "post excerpt", "short description"),
    "date": ("created", "created at", "timestamp", "zaman"),
}  # fmt: skip


def page_roles(options: ReadOptions) -> Roles:
    required = ("title", "text")
    return Roles(PAGE_COLUMNS, required, VAGUE_PAGE_COLUMNS, options.columns, options.fields)


def date_of(entry: Entry) -> str | None:
    """An entry's date says when it was written; a whole page's, when it was published."""
    return None if entry.id else entry.date


def page_of(record: Mapping[str, Any], dates: DateReader) -> Page:
    """Raises a ValueError, which names the field, if the record is wrong."""
    get = record.get
    title = _name(get("title"), "title")
    if not title:
        raise ValueError("the title is empty")
    text = get("text")
    if text is not None and type(text) is not str:
        raise _mistyped("text", "a string", text)
    if len(record) == 2 and text is not None:
        return Page(title, (Entry(text),), title)
    entry_id = _name(get("entry_id"), "entry_id") or None
    date = _name(get("date"), "date")
    links = tuple(_links(record["links"])) if "links" in record else ()
    markup = "markup" not in record or _flag(record, "markup") is not False
    entry = Entry(text or "", entry_id, dates.iso(date) if date else None, links, markup)
    language = language_tag(get("language"))
    page_date = _name(get("page_date"), "page_date")
    about = (
        title,
        (entry,) if text is not None or links or entry_id else (),
        _name(get("id"), "id") or title,
        _names(get("aliases"), "aliases"),
        _names(get("categories"), "categories") + _names(get("tags"), "tags"),
        _name(get("url"), "url") or None,
        None if VISIBILITY_KEYS.isdisjoint(record) else _hidden(record),
        "disambiguation" in record and bool(_flag(record, "disambiguation")),
        _name(record["scope"], "scope") if "scope" in record else language,
        language,
        _fields(get("fields")),
        _vector(get("vector")),
        dates.iso(page_date) if page_date else date_of(entry),
        _text(get("image")),
        _text(get("summary")),
    )
    return MarkedPage(*about, _marks(marks)) if (marks := get("editor_marks")) else Page(*about)


def _text(value: object) -> str | None:
    """For what a page can do without, and exports give in many shapes."""
    return _name(value, "") or None if type(value) is str else None


def _fields(value: object) -> dict[str, Any]:
    if value is None or value == "":
        return {}
    if not isinstance(value, dict):
        raise _mistyped("fields", "an object", value)
    return {name: from_json(name, item) for name, item in value.items() if item is not None}


def _vector(value: Any) -> tuple[float, ...] | None:
    if not value:
        return None
    try:
        vector = tuple(map(float, value)) if isinstance(value, list) else (math.nan,)
    except (ValueError, TypeError, OverflowError):
        vector = (math.nan,)
    if not math.isfinite(sum(vector)):
        raise ValueError("the field 'vector' must be a list of finite numbers")
    return vector


def _marks(value: object) -> tuple[tuple[str, str], ...]:
    try:
        return msgspec.convert(value, tuple[tuple[str, str], ...])
    except msgspec.ValidationError:
        raise ValueError("the field 'editor_marks' must be a list of pairs of strings") from None


def _mistyped(field: str, wanted: str, value: object) -> ValueError:
    kinds = {dict: "an object", list: "a list", int: "a number", Decimal: "a number"}
    found = kinds.get(type(value)) or repr(value)[:40]
    return ValueError(f"the field {field!r} must be {wanted}, not {found}")


def _name(value: object, field: str) -> str:
    if type(value) is str:
        return normalize("NFC", value.strip())
    if value is None:
        return ""
    if type(value) in (int, Decimal):
        return str(value)
    raise _mistyped(field, "a string or a number", value)


def _list(value: object, field: str) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, list):
        return value
    if isinstance(value, str) or (type(value) is int and field == "categories"):
        return [value]
    raise _mistyped(field, "a list", value)


def _names(value: object, field: str) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(name for item in _list(value, field) if (name := _name(item, field)))


def _links(value: object) -> list[Link]:
    links = []
    for item in _list(value, "links"):
        if not isinstance(item, dict):
            links.append(Link(_name(item, "links")))
        elif "target" in item:
            parts = (_name(item.get(part), "links") for part in ("target", "words", "section"))
            links.append(Link(*parts))
        else:
            raise ValueError("an object in the field 'links' needs a 'target'")
    return [link for link in links if link.target]


def _flag(record: Mapping[str, Any], field: str) -> bool | None:
    value = record.get(field)
    if value is None or value == "":
        return None
    if isinstance(value, list | dict) or (answer := flag(value)) is None:
        raise _mistyped(field, "true or false", value)
    return answer


def _hidden(record: Mapping[str, Any]) -> bool | None:
    said = _flag(record, "hidden")
    return any(hides(key, record[key]) for key in VISIBILITY_KEYS.intersection(record)) or said
