"""Checking and tidying what writers send."""

import math
import re
from array import array
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any
from unicodedata import normalize

import msgspec
from msgspec import UNSET

from seealso import changes as limits
from seealso.changes import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, marks_in
from seealso.errors import BadInput, TooLarge
from seealso.pages import Entry, Link, Page, Span
from seealso.sources.cleaning import cleaned, is_clean
from seealso.storage import field_values
from seealso.storage.page_rows import day_of
from seealso.storage.reads.lookup import UNSTORABLE

_LANGUAGE_TAG = re.compile(r"([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]{1,8})*")
_Offset = Annotated[int, msgspec.Meta(ge=0, le=MAX_TEXT_CHARACTERS)]
_encode = msgspec.json.Encoder().encode
_pack = msgspec.msgpack.Encoder().encode
_NO_DETAILS = _encode(Page("")).partition(b'"disambiguation":false')[2][:-1]


def check_text(text: object, field: str, most: int = MAX_TEXT_CHARACTERS) -> None:
    if not isinstance(text, str):
        raise BadInput(f"{field} must be text, not {type(text).__name__}")
    if len(text) > most:
        raise TooLarge(f"{field} has {len(text):,} characters; the limit is {most:,}")
    if found := UNSTORABLE.search(text):
        what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise BadInput(f"{field} holds {what}, at character {found.start() + 1}")


def checked_name(name: str, field: str) -> str:
    """The name as a file's reader gives it: composed, and without spaces around it."""
    if type(name) is not str or len(name) > MAX_NAME_CHARACTERS or not name.isprintable():
        check_text(name, field, MAX_NAME_CHARACTERS)
    if not (tidy := normalize("NFC", name.strip())):
        raise BadInput(f"{field} is empty")
    return tidy


def checked(page: Page) -> tuple[Page, bytes]:
    """The record tidied and cleaned, with its fields in their stored form, and as MessagePack.

    Every page passes here, whether it comes from a file, from Python or from the API.
    BadInput names the page and what is wrong with it.
    """
    if not isinstance(page, Page):
        raise BadInput(f"expected a Page, not {type(page).__name__}")
    try:
        title = checked_name(page.title, "the title")
        page_id = title if page.id is page.title else checked_name(page.id, "the id")
        aliases = _checked_names(page.aliases, "aliases") if page.aliases else ()
        categories = _checked_names(page.categories, "categories") if page.categories else ()
        entries = tuple(map(_checked_entry, page.entries))
        given = (page.title, page.id, page.aliases, page.categories, page.entries)
        if (title, page_id, aliases, categories, entries) != given:
            names: dict[str, Any] = {"aliases": aliases, "categories": categories}
            page = replace(page, title=title, id=page_id, entries=entries, **names)
        if page.url is not None:
            check_text(page.url, "the URL")
        if has_details(page):
            page = _with_checked_details(page)
        encoded = _packed(page)
        if is_clean(page):
            return page, encoded
        page = _as_stored(cleaned(page))
        return page, _packed(page)
    except BadInput as error:
        raise type(error)(f"page {str(page.id)[:80]!r}: {error}") from None


def _as_stored(page: Page) -> Page:
    """Without the formats of its texts, which have served their purpose."""
    entries = tuple(
        Entry(e.text, e.id, e.date, e.links, e.markup, UNSET, e.unlinkable) for e in page.entries
    )
    return replace(page, entries=entries, categories=_checked_names(page.categories, "categories"))


def lasting_json(page: Page) -> bytes:
    """A checked record as JSON that stays the same in every release, for stored digests."""
    encoded = _encode(page)
    return encoded if has_details(page) else b"".join(encoded.rsplit(_NO_DETAILS, 1))


def has_details(page: Page) -> bool:
    """Whether the record says anything that most records of a large site do not."""
    said = page.scope or page.language or page.fields or page.date or page.image or page.summary
    return bool(said) or page.vector is not None


def checked_fields(fields: Mapping[str, object]) -> dict[str, Any]:
    """The fields in their stored form; None stays."""
    if not isinstance(fields, Mapping):
        raise BadInput(f"the fields must be names with values, not {type(fields).__name__}")
    stored = {}
    for name, value in fields.items():
        tidy = checked_name(name, "a field's name")
        stored[tidy] = None if value is None else field_values.to_stored(tidy, value)
        for text in value if isinstance(value, list | tuple) else [value]:
            if isinstance(text, str):
                check_text(text, f"the field {tidy!r}")
    check_size_of_fields(stored)
    return stored


def check_size_of_fields(stored: Mapping[str, Any]) -> None:
    if (size := len(_encode(stored))) > limits.MAX_FIELDS_BYTES:
        raise TooLarge(f"the fields take {size:,} bytes; the limit is {limits.MAX_FIELDS_BYTES:,}")


def _with_checked_details(page: Page) -> Page:
    for name in ("language", "date", "image", "summary"):
        check_text(getattr(page, name) or "", f"the {name}")
    day_of(page.date or None)
    tag = _LANGUAGE_TAG.fullmatch((page.language or "").strip())
    if page.language and not tag:
        raise BadInput(f"{page.language[:40]!r} is not a language code, such as en, tr or pt-BR")
    fields = checked_fields(page.fields or {})
    return replace(
        page,
        scope=checked_name(page.scope, "the scope") if page.scope else "",
        language=tag[1].lower() if tag else "",
        fields={name: value for name, value in fields.items() if value is not None},
        vector=None if page.vector is None else _checked_vector(page.vector),
        date=page.date or None,
    )


def _checked_vector(vector: Any) -> tuple[float, ...]:
    """With the precision in which it is stored."""
    try:
        numbers = array("f", iter(vector))
    except (TypeError, OverflowError):
        raise BadInput("the vector must be a list of numbers") from None
    if not 0 < len(numbers) <= limits.MAX_VECTOR_LENGTH:
        raise BadInput(
            f"a vector has 1 to {limits.MAX_VECTOR_LENGTH:,} numbers, not {len(numbers):,}"
        )
    if not math.isfinite(sum(numbers)):
        raise BadInput("the vector holds a number that is not finite, or too large for 32 bits")
    return tuple(numbers)


def _checked_names(names: tuple[str, ...], field: str) -> tuple[str, ...]:
    if isinstance(names, str):
        raise BadInput(f"{field} must be a list of names")
    return tuple(checked_name(name, f"one of the {field}") for name in names)


def _checked_entry(entry: Entry) -> Entry:
    if not isinstance(entry, Entry):
        raise BadInput(f"an entry must be an Entry, not {type(entry).__name__}")
    if type(entry.text) is not str or len(entry.text) > MAX_TEXT_CHARACTERS:
        check_text(entry.text, "the text")
    if entry.text_format is not UNSET and not isinstance(entry.text_format, str | None):
        raise BadInput(f"the text format must be text, not {type(entry.text_format).__name__}")
    if entry.date is not None:
        check_text(entry.date, "the date")
        day_of(entry.date)
    if entry.links and not all(isinstance(link, Link) for link in entry.links):
        raise BadInput("a link must be a Link")
    if entry.unlinkable is not UNSET:
        entry = replace(entry, unlinkable=_checked_spans(entry.unlinkable) or UNSET)
    if entry.id is not None and (tidy := checked_name(entry.id, "the entry id")) != entry.id:
        return replace(entry, id=tidy)
    return entry


def _checked_spans(given: object) -> tuple[Span, ...]:
    try:
        return msgspec.convert(given, tuple[tuple[_Offset, _Offset], ...])
    except msgspec.ValidationError:
        raise BadInput("'unlinkable' must be a list of starts and ends in the text") from None


def _packed(page: Page) -> bytes:
    """Encoding finds bad characters far sooner than a search, which only has to name the field."""
    try:
        encoded = _pack(page)
    except UnicodeEncodeError:
        encoded = b""
    if not encoded or 0 in encoded:
        for entry in page.entries:
            check_text(entry.text, "the text")
            for link in entry.links:
                check_text(link.target + link.words + link.section, "a link")
        for kind, other in marks_in(page):
            check_text(kind + other, "a mark")
    return encoded
