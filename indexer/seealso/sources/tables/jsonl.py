"""Pages as JSON Lines, from which they are read back whole."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import msgspec

from seealso.changes import marks_in
from seealso.pages import Entry, Link, Page
from seealso.sources.cleaning import is_clean
from seealso.sources.site_pages import is_row_about_the_site
from seealso.sources.tables.records import date_of


def rows_of(page: Page) -> Iterator[dict[str, Any]]:
    """A row for each entry. The first also holds what belongs to the page."""
    about: dict[str, Any] = {
        "aliases": list(page.aliases),
        "categories": list(page.categories),
        "url": page.url,
        "language": page.language,
        "fields": page.fields,
        "vector": page.vector,
        "page_date": None if page.entries and page.date == date_of(page.entries[0]) else page.date,
        "image": page.image,
        "summary": page.summary,
        "disambiguation": page.disambiguation,
        "editor_marks": [list(mark) for mark in marks_in(page)],
    }
    about = {field: value for field, value in about.items() if value}
    if is_row_about_the_site(page):  # Unless the row says otherwise, it is read back as such.
        about["disambiguation"] = page.disambiguation
    if page.scope != page.language:
        about["scope"] = page.scope
    name: dict[str, Any] = {"title": page.title}
    if page.id != page.title:
        name["id"] = page.id
    if not is_clean(page):  # It has been cleaned, and must not be parsed or cut a second time.
        name["text_format"] = "verbatim"
    if page.hidden is not None:
        name["hidden"] = page.hidden
    for fields in map(_entry_fields, page.entries) if page.entries else [{"text": None}]:
        yield name | about | fields
        about = {}


def write_pages(pages: Iterable[Page], out: IO[bytes]) -> None:
    encoder = msgspec.json.Encoder()
    for page in pages:
        out.write(encoder.encode_lines(rows_of(page)))


def _entry_fields(entry: Entry) -> dict[str, Any]:
    fields = {
        "entry_id": entry.id,
        "date": entry.date,
        "text": entry.text,
        "links": [_link_field(link) for link in entry.links] or None,
        "unlinkable": entry.unlinkable or None,
        "markup": None if entry.markup else False,
    }
    return {field: value for field, value in fields.items() if value is not None}


def _link_field(link: Link) -> str | dict[str, str]:
    more = {
        key: value for key, value in (("words", link.words), ("section", link.section)) if value
    }
    return {"target": link.target, **more} if more else link.target
