"""Which language a site is written in."""

from collections.abc import Sequence

from seealso.errors import BadInput


def detect_language(texts: Sequence[str]) -> str:
    import py3langid

    sample = " ".join(text[:300] for text in texts[:: len(texts) // 200 + 1])
    return py3langid.classify(sample)[0] if len(sample) > 60 else "en"


def check_language(code: str) -> str:
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    if len(language) != 2 or not language.isalpha():
        raise BadInput(f"{code!r} is not a language code; give two letters, such as en or tr")
    return language
