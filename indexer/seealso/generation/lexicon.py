"""From a free text's words to the numbers of their terms."""

from array import array

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Generation
from seealso.sparse import tables
from seealso.sparse.hashes import places_in
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import all_lemmas, terms_starting
from seealso.storage.snapshot import Snapshot


class Lexicon:
    """The forms of the site's language, by their hashes. A form never changes its term."""

    def __init__(self, site: Generation, snapshot: Snapshot) -> None:
        hashes, ids = array("q"), array("q")
        for forms, terms in all_lemmas(snapshot):
            hashes.extend(map(hash, forms))
            ids.extend(terms)
        order = np.argsort(hashes)
        self._hashes = np.asarray(hashes)[order]
        self._numbers = site[Tokens].numbers_of(np.append(np.asarray(ids)[order], -1))

    def numbers_of(self, words: list[str]) -> Array:
        """-1 for a word that it lacks."""
        hashes = np.fromiter(map(hash, words), np.int64, len(words))
        return self._numbers[places_in(self._hashes, hashes)]


LEXICON = Slot[Lexicon](Lifetime.GENERATION)
_FEWEST_LETTERS_TO_COMPLETE = 4  # A shorter word is too often a whole one that the site lacks.
_NEW_TERMS = Slot[set[int]](Lifetime.STATE)


def terms_of(site: Generation, snapshot: Snapshot, words: list[str], language: str) -> list[int]:
    """A word that no page has is -1, which is BREAK: no name runs across it."""
    lexicon = site.cache.peek(LEXICON) if language == snapshot.language else None
    terms = lexicon.numbers_of(words).tolist() if lexicon else [-1] * len(words)
    if -1 not in terms:
        return _without_abandoned(site, terms)
    lacking = [word for word, term in zip(words, terms, strict=True) if term < 0]
    ids = np.array(snapshot.term_ids(lacking, language=language), np.int64)
    found = iter(site[Tokens].numbers_of(ids).tolist())
    return _without_abandoned(site, [term if term >= 0 else next(found) for term in terms])


def completed(site: Generation, snapshot: Snapshot, start: str, language: str) -> int:
    """The commonest term of the words that begin so, or -1."""
    if len(start) < _FEWEST_LETTERS_TO_COMPLETE:
        return -1
    terms = site[Tokens].numbers_of(terms_starting(snapshot, start, language))
    return min(terms[(terms >= 0) & (terms < site[Tokens].count_at_build[0])].tolist(), default=-1)


def _without_abandoned(site: Generation, terms: list[int]) -> list[int]:
    """A term that came and went since the build has a number only in the processes that saw it."""
    first_new = int(site[Tokens].count_at_build[0])
    if max(terms, default=-1) < first_new:
        return terms

    def held() -> set[int]:
        ids = tables.take(site[Words].counts, site[PageTable].changed.nonzero()[0]).cells["id"]
        return set(ids[ids >= first_new].tolist())

    new = site.cache.get(_NEW_TERMS, held)
    return [term if term < first_new or term in new else -1 for term in terms]
