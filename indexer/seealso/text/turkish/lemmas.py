"""One lemma for each Turkish word form, chosen without its sentence.

1. Every form goes through Zemberek's lexicon and grammar, informal endings included (geliyom). A
form with no reading is tried again with accents ignored (ogrenci). Stretched letters are shortened
first (çoook).

2. Among several readings, a lemma scores its uses on the site times the chance of its suffixes. So
Roma is a name where it is frequent, and ligi is a form of lig.

3. `unknown_words` gives terms to the rest.

A form that first appears in a write or a query prefers a term that the index already has.
"""

import re
import threading
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from seealso.sparse.kernels import Array
from seealso.text.stop_words import stop_words
from seealso.text.turkish.analyser import Analyser, Readings
from seealso.text.turkish.unknown_words import bare_forms, terms_of_unknown

Known = Callable[[Collection[str]], set[str]]

_NAME_CHANCE = 0.2  # So Roma is rom + a only if rom is used about as much as Roma.
_USES_IF_COMMON = 5  # On little evidence, a common word beats a name.
_USES_IF_FUNCTION_WORD = 20  # So even on a tiny site bunlar is bu, not the plural of bun.
_USES_IF_KNOWN = 100  # An index tells only whether it has a term, not how often.

_FORMS_AT_ONCE = 5_000  # A query may have to wait for so many of a large write.
_MAX_SIZE = 400_000  # A large site needs half as many; only made-up words need more.
_FUNCTION_WORDS = frozenset(stop_words("tr"))
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")

_lock = threading.Lock()
_analyser: Analyser | None = None


def lemmas_of(counts: Mapping[str, int], known: Known | None = None) -> dict[str, str]:
    """Each form's lemma. The order of `counts` does not matter."""
    global _analyser
    forms, parts = sorted(counts), []
    unknown: dict[str, Sequence[str]] = {}
    for first in range(0, len(forms), _FORMS_AT_ONCE):
        some = forms[first : first + _FORMS_AT_ONCE]
        with _lock:
            if _analyser is None or _analyser.size > _MAX_SIZE:
                _analyser = Analyser()
            found, unread = _readings(_analyser, some)
            if unread:
                unknown.update(bare_forms(_analyser, unread))
        parts += [part._replace(words=part.words + first) for part in found]
    lemmas = {}
    if len(unknown) < len(forms):
        readings = Readings(*map(np.concatenate, zip(*parts, strict=True)))
        lemmas = _chosen(forms, np.array([counts[form] for form in forms]), readings, known)
    return lemmas | terms_of_unknown(unknown, counts, lemmas, known)


def _readings(analyser: Analyser, forms: list[str]) -> tuple[list[Readings], list[str]]:
    """Those with accents, those without, and the forms that have none."""
    calm, left, found = list(map(_unstretched, forms)), np.arange(len(forms)), []
    for ignore_accents in (False, True):
        if len(left):
            read = analyser.readings(
                [calm[at] for at in left.tolist()], ignore_accents=ignore_accents
            )
            found.append(read._replace(words=left[read.words]))
            left = np.delete(left, read.words)
    return found, [forms[at] for at in left.tolist()]


def _unstretched(form: str) -> str:
    if _STRETCHED.search(form) and form.strip("ivx"):  # çoook, but not viii
        return calm if len(calm := _STRETCHED.sub(r"\1", form)) > 1 else form
    return form


def _chosen(forms: list[str], counts: Array, read: Readings, known: Known | None) -> dict[str, str]:
    """The lemma of each form that has readings, by how much the site uses each lemma.

    A lemma scores the uses of its other forms and of itself, times the chance of this form. In
    the first round each form's uses are shared by those chances, in the second they go to the
    winner. Of equals, the likelier reading wins, and then the longer lemma.
    """
    names = np.array(sorted(set(read.lemmas), key=lambda name: (-len(name), name)), object)
    numbers = {name: number for number, name in enumerate(names)}
    lemma = np.fromiter(map(numbers.__getitem__, read.lemmas), int, len(read.lemmas))
    order = np.lexsort((lemma, read.proper, read.costs + 6 * read.proper, read.words))
    _, likeliest = np.unique((read.words * len(names) + lemma)[order], return_index=True)
    order = order[np.sort(likeliest)]  # A row for each lemma of each form.
    form, lemma, proper = read.words[order], lemma[order], read.proper[order]
    _, starts, group, sizes = np.unique(form, True, True, True)

    chance = 0.5 ** read.costs[order] * np.where(proper, _NAME_CHANCE, 1)
    is_function_word = np.array([name in _FUNCTION_WORDS for name in names])[lemma]
    assumed = np.where(is_function_word, _USES_IF_FUNCTION_WORD, _USES_IF_COMMON) * ~proper
    assumed += np.where(names[lemma] == np.array(forms, object)[form], counts[form], 1)
    if known and (doubtful := set(names[lemma[sizes[group] > 1]])):
        assumed += _USES_IF_KNOWN * np.isin(lemma, [numbers[name] for name in known(doubtful)])

    shares = counts[form] * chance / np.add.reduceat(chance, starts)[group]
    for _ in range(2):
        scores = chance * (np.bincount(lemma, shares)[lemma] - shares + assumed)
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts)[group])
        winners = best[np.searchsorted(best, starts)]
        shares = np.zeros(len(form))
        shares[winners] = counts[form[winners]]
    return dict(
        zip([forms[at] for at in form[starts].tolist()], names[lemma[winners]], strict=True)
    )
