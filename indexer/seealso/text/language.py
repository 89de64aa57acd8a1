"""Which language a site is written in. Languages go by their ISO 639-1 codes."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from seealso.errors import BadInput
from seealso.text.stop_words import stop_words
from seealso.text.words import forms

_CODES = """
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia
    id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo
    lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl
    ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
    tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
_SAMPLED_TEXTS = 400
_WORDS_A_TEXT = 60
_WORDS_A_VOTE = 150


def detect_language(texts: Sequence[str]) -> str:
    """The language of most of a sample of the texts; English where they give too little to tell."""
    words = [
        word
        for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1]
        for word in forms(text[: 20 * _WORDS_A_TEXT], "en")[:_WORDS_A_TEXT]
        if not word.isdigit()
    ]
    english = set(stop_words("en"))
    if 4 * sum(word in english for word in words) >= len(words):
        return "en"  # Without the half second that the model takes to load.

    votes: Counter[str] = Counter()
    for start in range(0, len(words), _WORDS_A_VOTE):
        piece = words[start : start + _WORDS_A_VOTE]
        for language, chance in _model().rank(" ".join(piece))[:3]:
            votes[language] += chance * len(piece) / len(words)
    ((language, share),) = votes.most_common(1)
    letters = set("".join(words))
    if language == "az" and "ə" not in letters:  # No Azerbaijani text goes without it.
        return "tr"
    # The model finds some language in any few nouns, such as Danish in "otter den".
    if len(set(words)) < 200 and "".join(letters).isascii():
        function_words = set(stop_words(language)).intersection(words)
        return language if share >= (0.5 if len(function_words) > 1 else 0.95) else "en"
    return language


def check_language(code: str) -> str:
    """The ISO 639-1 code in a tag such as TR or en-GB."""
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    if language not in _CODES.split():
        raise BadInput(f"{code!r} is not a language code; give one of ISO 639-1, such as en or tr")
    return language


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages([label for label in model.labels if label in _CODES.split()])
    return model
