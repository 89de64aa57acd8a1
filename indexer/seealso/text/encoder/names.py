"""The built-in encoders, and what a name stands for."""

from pathlib import Path
from typing import NamedTuple

ENGLISH = "granite-embedding-small-english-r2"
MULTILINGUAL = "granite-embedding-97m-multilingual-r2"
STATIC = "#static"


class _BuiltIn(NamedTuple):
    publisher: str
    revision: str
    pages_a_minute: int


_USUAL_PUBLISHER = "sentence-transformers"
_BUILT_IN = {
    ENGLISH: _BuiltIn("ibm-granite", "2ab6fa8ea2d674564defd37171ae19079b864b33", 7_500),
    MULTILINGUAL: _BuiltIn("ibm-granite", "d0638e6c9b1f30388df3fd3187951b547c422883", 7_500),
    "all-MiniLM-L6-v2": _BuiltIn(
        _USUAL_PUBLISHER, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 18_000
    ),
    "paraphrase-multilingual-MiniLM-L12-v2": _BuiltIn(
        _USUAL_PUBLISHER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 7_500
    ),
}


def default_encoder(language: str) -> str:
    """The encoder for a site in this language, which is a code such as `en`."""
    return ENGLISH if language == "en" else MULTILINGUAL


def pages_a_minute(name: str) -> int:
    """Roughly what two cores encode. It is fixed, so that a site gets one choice everywhere."""
    if name.endswith(STATIC):
        return 300_000
    return _BUILT_IN.get(canonical(name), _BUILT_IN[MULTILINGUAL]).pages_a_minute


def is_built_in(name: str) -> bool:
    return canonical(name) in _BUILT_IN


def canonical(name: str) -> str:
    """The one spelling of a name. That of a folder is its absolute path."""
    if name.endswith(STATIC):
        return canonical(name.removesuffix(STATIC)) + STATIC
    if name not in _BUILT_IN:
        path = Path(name).expanduser()
        if path.is_dir() or name.startswith((".", "/", "~")):
            return str(path.resolve())
    publisher, _, short = name.rpartition("/")
    return short if short in _BUILT_IN and publisher == _BUILT_IN[short].publisher else name


def hub_address(name: str) -> tuple[str, str]:
    """The repository and the revision."""
    model, _, revision = name.partition("@")
    publisher, pinned, _ = _BUILT_IN.get(model, (_USUAL_PUBLISHER, "main", 0))
    return model if "/" in model else f"{publisher}/{model}", revision or pinned
