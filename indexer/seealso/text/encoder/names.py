"""The built-in encoders, and what a name stands for."""

from pathlib import Path

ENGLISH = "all-MiniLM-L6-v2"
MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
STATIC = "#static"

_PUBLISHER = "sentence-transformers/"
_REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def default_encoder(language: str) -> str:
    """The encoder for a site in this language, which is a code such as `en`."""
    return ENGLISH if language == "en" else MULTILINGUAL


def pages_a_minute(name: str) -> int:
    """Roughly what two cores encode. It is fixed, so that a site gets one choice everywhere."""
    if name.endswith(STATIC):
        return 300_000
    return 7_000 if canonical(name) == ENGLISH else 3_500


def canonical(name: str) -> str:
    """The one spelling of a name. That of a folder is its absolute path."""
    if name.endswith(STATIC):
        return canonical(name.removesuffix(STATIC)) + STATIC
    if name not in _REVISIONS:
        path = Path(name).expanduser()
        if path.is_dir() or name.startswith((".", "/", "~")):
            return str(path.resolve())
    short = name.removeprefix(_PUBLISHER)
    return short if short in _REVISIONS else name


def hub_address(name: str) -> tuple[str, str]:
    """The repository and the revision."""
    model, _, revision = name.partition("@")
    return model if "/" in model else _PUBLISHER + model, revision or _REVISIONS.get(model, "main")
