"""A record of named fields, from JSON or a table, as a page."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import msgspec

from seealso.changes import MarkedPage
from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page
from seealso.sources.fields import from_json
from seealso.sources.options import ReadOptions
from seealso.sources.paywalls import PAYWALL_KEYS
from seealso.sources.scopes import language_tag
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.layouts import layouts
from seealso.sources.text_formats import checked_text_format
from seealso.sources.visibility import VISIBILITY_KEYS, flag, hides
from seealso.text.see_also import SECTION

PAGE_COLUMNS = {
    "title": ("başlık", "başlık adı", "page title", "post title", "topic", "headword", "madde"),
    "text": ("body", "content", "entry", "entry text", "post content", "metin", "içerik", "girdi"),
    "id": ("page id", "post id", "article id", "title id", "topic id", "başlık id", "sayfa id"),
    "entry_id": ("entry no", "girdi id", "girdi no"),
    "date": ("tarih", "entry date", "post date", "publish date", "published at"),
    "aliases": ("alias", "redirects", "synonyms", "diğer adlar", "takma adlar"),
    "links": ("outlinks", "bağlantılar", "linkler"),
    "related": ("see also", "related posts", "related pages", "bkz", "ilgili"),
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
    "unlinkable": (),
    "text_format": (),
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
    return Roles(
        PAGE_COLUMNS,
        required,
        VAGUE_PAGE_COLUMNS,
        options.columns,
        options.fields,
        layouts=layouts("pages"),
    )


def date_of(entry: Entry) -> str | None:
    """The date that an entry gives its page. One with an id dates only itself."""
    return None if entry.id else entry.date


def page_of(record: Mapping[str, Any], dates: DateReader) -> Page:
    """The page in a record. Raises a ValueError that names the field if the record is wrong.

    It runs for each of millions of rows, so it looks only at the roles that a record has.
    """
    title, text, entry_id = record["title"], record["text"], record.get("entry_id")
    is_bare = len(record) == (3 if type(entry_id) is str else 2)
    if is_bare and type(title) is type(text) is str and (title := normalize("NFC", title.strip())):
        entry_id = entry_id and normalize("NFC", entry_id.strip())
        return Page(title, (Entry(text, entry_id or None),), title)
    page: dict[str, Any] = {}
    entry: dict[str, Any] = {}
    for role, value in record.items():
        if value is not None and (how := _ATTRIBUTES.get(role)):
            of_entry, name, read = how
            if (value := read(value, role)) != "":
                (entry if of_entry else page)[name] = value
    if "title" not in page:
        raise ValueError("the title is empty")
    if text is not None and type(text) is not str:
        raise _mistyped("text", "a string", text)
    if "related" in entry:
        entry["links"] = entry.get("links", ()) + entry.pop("related")
    if "date" in entry:
        entry["date"] = dates.iso(entry["date"])
    if text is not None or entry.get("links") or "id" in entry:
        page["entries"] = (Entry(text or "", **entry),)
    if "date" in page:
        page["date"] = dates.iso(page["date"])
    elif "date" in entry and "id" not in entry:
        page["date"] = entry["date"]
    if "tags" in page:
        page["categories"] = page.get("categories", ()) + page.pop("tags")
    if "language" in page and "scope" not in record:
        page["scope"] = page["language"]
    if not VISIBILITY_KEYS.isdisjoint(record):
        page["hidden"] = _hidden(record)
    return MarkedPage(**page) if "marks" in page else Page(**page)


def _text(value: object, field: str) -> str:
    """An optional text. Exports give these in many shapes, and any but a string is ignored."""
    return _name(value, field) if type(value) is str else ""


def _text_format(value: object, field: str) -> str:
    try:
        return checked_text_format(value) if value != "" else ""
    except BadInput as error:
        raise ValueError(str(error)) from None


def _fields(value: object, field: str) -> dict[str, Any]:
    if value == "":
        return {}
    if not isinstance(value, dict):
        raise _mistyped("fields", "an object", value)
    return {name: from_json(name, item) for name, item in value.items() if item is not None}


def _vector(value: Any, field: str) -> tuple[float, ...] | None:
    if not value:
        return None
    try:
        vector = tuple(map(float, value)) if isinstance(value, list) else (math.nan,)
    except (ValueError, TypeError, OverflowError):
        vector = (math.nan,)
    if not math.isfinite(sum(vector)):
        raise ValueError("the field 'vector' must be a list of finite numbers")
    return vector


def _marks(value: object, field: str) -> tuple[tuple[str, str], ...]:
    try:
        return msgspec.convert(value or (), tuple[tuple[str, str], ...])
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
    if isinstance(value, list):
        return value
    if isinstance(value, str) or (type(value) is int and field == "categories"):
        return [value]
    raise _mistyped(field, "a list", value)


def _names(value: object, field: str) -> tuple[str, ...]:
    return tuple(name for item in _list(value, field) if (name := _name(item, field)))


def _links(value: object, field: str) -> tuple[Link, ...]:
    links = []
    for item in _list(value, "links"):
        if not isinstance(item, dict):
            links.append(Link(_name(item, "links")))
        elif "target" in item:
            parts = (_name(item.get(part), "links") for part in ("target", "words", "section"))
            links.append(Link(*parts))
        else:
            raise ValueError("an object in the field 'links' needs a 'target'")
    return tuple(link for link in links if link.target)


def _related(value: object, field: str) -> tuple[Link, ...]:
    """Editors' own list. Exports use its names for other things too, which are ignored."""
    items = value if isinstance(value, list) else [value]
    named = [i for i in items if type(i) in (str, int) or (type(i) is dict and "target" in i)]
    return tuple(replace(link, section=SECTION) for link in _links(named, field))


def _flag(value: object, field: str) -> bool | None:
    if value is None or value == "":
        return None
    if isinstance(value, list | dict) or (answer := flag(value)) is None:
        raise _mistyped(field, "true or false", value)
    return answer


def _hidden(record: Mapping[str, Any]) -> bool | None:
    said = _flag(record.get("hidden"), "hidden")
    return any(hides(key, record[key]) for key in VISIBILITY_KEYS.intersection(record)) or said


# For each role: whether it belongs to the entry or the page, its attribute, and how to read it.
_ATTRIBUTES: dict[str, tuple[bool, str, Callable[[Any, str], object]]] = {
    **{role: (False, role, _name) for role in ("title", "id", "url", "scope")},
    **{role: (False, role, _names) for role in ("aliases", "categories", "tags")},
    **{role: (False, role, _text) for role in ("image", "summary")},
    "page_date": (False, "date", _name),
    "language": (False, "language", lambda value, _: language_tag(value)),
    "fields": (False, "fields", _fields),
    "vector": (False, "vector", _vector),
    "editor_marks": (False, "marks", _marks),
    "disambiguation": (False, "disambiguation", lambda value, role: bool(_flag(value, role))),
    "entry_id": (True, "id", _name),
    "date": (True, "date", _name),
    "text_format": (True, "text_format", _text_format),
    "unlinkable": (True, "unlinkable", lambda value, _: value),
    "links": (True, "links", _links),
    "related": (True, "related", _related),
    "markup": (True, "markup", lambda value, role: _flag(value, role) is not False),
}
