"""Telling a site's translations and versions apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from seealso.errors import BadInput
from seealso.text.language import check_language, detect_language

_TAG = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl|419)){0,2}")
_NUMBERED = re.compile(r"(?:version[-_]|release[-_])?(v\d+(\.[\dx]+)*|\d{1,3}(\.[\dx]+)+)(-\w+)?")
_NAMED_VERSIONS = {"latest", "stable", "next", "dev", "devel", "main", "master", "nightly"}
_FOLDER = re.compile(r"([^/]+)/")
_TAGGED_NAME = re.compile(r"(.+)\.([\w-]+)(\.\w+)")
_INDEX = re.compile(r"(_?index|readme)\.\w+", re.IGNORECASE)


class Clues(NamedTuple):
    language: str  # The tag that the page declares, if any.
    sample: str  # The start of its text.


class _Mark(NamedTuple):
    """A part of a path that may name a language or a version."""

    name: str
    place: str  # The path before it,
    rest: str  # and after it.
    certain: bool


def language_tag(text: object) -> str:
    """The tag in its normal form, such as "pt-br" for "pt_BR", or "" if it names no language."""
    if isinstance(text, str) and _TAG.fullmatch(tag := text.strip().lower()):
        with suppress(BadInput):
            check_language(tag)
            return tag.replace("_", "-")
    return ""


def scopes_of(pages: Mapping[str, Clues], exact: bool = False) -> dict[str, tuple[str, str]]:
    """The scope and language for each path. With `exact`, a generator has told the languages.

    A site in one language gets none, since themes declare "en" whatever their users write.
    """
    languages = {path: clues.language for path, clues in pages.items()}
    if not exact or len(set(languages.values())) == 1:
        languages = _languages(pages)
    if len(set(languages.values())) == 1:
        languages = dict.fromkeys(pages, "")
    versions = _confirmed(pages, _version_marks)
    return {
        path: ("/".join(filter(None, (name, versions.get(path)))), language_tag(name))
        for path, name in languages.items()
    }


def _languages(pages: Mapping[str, Clues]) -> dict[str, str]:
    in_path = _confirmed(pages, _language_marks)
    # "en" and "en-us" are one language, unless the site tells such variants apart.
    regional = {clues.language for clues in pages.values() if "-" in clues.language}
    variants = Counter(tag[:2] for tag in regional)
    kept = {tag for tag in regional if variants[tag[:2]] > 1}.union(in_path.values())
    languages = {
        path: in_path.get(path) or (tag if tag in kept else tag[:2])
        for path, (tag, _) in pages.items()
    }
    silent = [pages[path].sample for path, tag in languages.items() if not tag]
    if 0 < len(silent) < len(pages):
        usual = detect_language(silent)
        return {path: tag or usual for path, tag in languages.items()}
    return languages


def _folders(path: str) -> Iterator[tuple[str, str, str]]:
    for folder in _FOLDER.finditer(path) if "/" in path else ():
        yield folder[1].lower(), path[: folder.start()], path[folder.end() :]


def _language_marks(path: str) -> Iterator[_Mark]:
    for name, place, rest in _folders(path):
        if tag := language_tag(name):
            yield _Mark(tag, place, rest, place == "i18n/")
    if (named := _TAGGED_NAME.fullmatch(path)) and (tag := language_tag(named[2])):
        yield _Mark(tag, "", named[1] + named[3], False)


def _version_marks(path: str) -> Iterator[_Mark]:
    for name, place, rest in _folders(path):
        if _NUMBERED.fullmatch(name) or name in _NAMED_VERSIONS:
            short = name.removeprefix("version-")
            yield _Mark(short, place, rest, short != name)


def _confirmed(
    paths: Collection[str], marks_of: Callable[[str], Iterator[_Mark]]
) -> dict[str, str]:
    """Each path's first true mark. `it/` or `dev/` is one only if its pages stand elsewhere too."""
    places: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in paths:
        for mark in marks_of(path):
            places[mark.place][mark.name].add(mark.rest)
    true: set[tuple[str, str]] = set()
    for place, folders in places.items():
        counts = Counter(rest for rests in folders.values() for rest in rests)
        own = {n: [r for r in rests if not _INDEX.fullmatch(r)] for n, rests in folders.items()}
        twins = {n: sum(counts[r] > 1 or place + r in paths for r in own[n]) for n in own}
        if "en" in folders and len(folders) > 1:  # Translated pages may have translated names.
            true.update((place, name) for name in folders)
        elif any(2 * twins[n] > len(own[n]) + (n in _NAMED_VERSIONS) for n in own):
            true.update((place, name) for name in folders if twins[name])
    return {
        path: mark.name
        for path in paths
        for mark in reversed(list(marks_of(path)))
        if mark.certain or (mark.place, mark.name) in true
    }
