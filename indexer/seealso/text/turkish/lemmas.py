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
from concurrent.futures import Future
from itertools import islice
from typing import TYPE_CHECKING

from seealso.text.stop_words import stop_words
from seealso.text.turkish.analyser import Analyser, Reading
from seealso.text.turkish.unknown_words import bare_forms, terms_of_unknown

if TYPE_CHECKING:
    from seealso.workers import Workers

Known = Callable[[Collection[str]], set[str]]
Candidates = tuple[tuple[str, float, int], ...]  # Lemma, chance of the form, uses assumed.
# The likeliest lemma, all of them if there are several, and the `bare_forms` if there is none.
_Analysis = tuple[str, Candidates, tuple[str, ...]]

_NAME_CHANCE = 0.2  # So Roma is rom + a only if rom is used about as much as Roma.
_USES_IF_COMMON = 5  # On little evidence, a common word beats a name.
_USES_IF_FUNCTION_WORD = 20  # So even on a tiny site bunlar is bu, not the plural of bun.
_USES_IF_KNOWN = 100  # An index tells only whether it has a term, not how often.

_FORMS_FOR_A_POOL = 100_000  # Fewer do not repay processes that each grow an automaton.
_FORMS_A_JOB = 10_000
_JOBS_WORTH_HELPING = 8  # For each worker. This process would have to grow an automaton too.
_MAX_NODES = 150_000  # A large site needs half as many; only made-up words need more.
_FUNCTION_WORDS = frozenset(stop_words("tr"))
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")

_lock = threading.Lock()
_analyser: Analyser | None = None


class FormAnalyses:
    """Analyses forms on the workers, and can start while more are still being found."""

    def __init__(self, workers: "Workers") -> None:
        self._workers = workers
        self._jobs: list[tuple[list[str], Future[list[_Analysis]]]] = []
        self._sent = 0

    def start(self, forms: dict[str, int], least: int = _FORMS_A_JOB) -> None:
        """Give all forms so far, in the order of finding. Fewer new ones than `least` wait."""
        new = len(forms) - self._sent
        if len(forms) >= _FORMS_FOR_A_POOL and new >= least and self._workers.count > 1:
            waiting, self._sent = sorted(islice(reversed(forms), new)), len(forms)
            for start in range(0, new, _FORMS_A_JOB):
                share = waiting[start : start + _FORMS_A_JOB]
                self._jobs.append((share, self._workers.spare_processes.submit(_analyse, share)))

    def finish(self, forms: Mapping[str, int]) -> dict[str, _Analysis]:
        """The analyses of all these forms, or of none if they were too few for the workers."""
        self.start(dict(forms), 1)
        found: dict[str, _Analysis] = {}
        waiting = sum(not job.done() for _, job in self._jobs)
        helps = waiting > _JOBS_WORTH_HELPING * max(1, self._workers.count - 1)
        while self._jobs:
            share, job = self._jobs.pop()
            made = _analyse(share) if helps and job.cancel() else job.result()
            found.update(zip(share, made, strict=True))
        return found

    def cancel(self) -> None:
        for _, job in self._jobs:
            job.cancel()


def lemmas_of(
    counts: Mapping[str, int], analyses: FormAnalyses | None = None, known: Known | None = None
) -> dict[str, str]:
    """Each form's lemma. Neither the order of `counts` nor the number of workers matters."""
    forms = sorted(counts)
    made = analyses.finish(counts) if analyses else {}
    found = map(made.__getitem__, forms) if made else _analyse(forms)

    lemmas: dict[str, str] = {}
    ambiguous: dict[str, Candidates] = {}
    unknown: dict[str, Sequence[str]] = {}
    for form, (lemma, candidates, bare) in zip(forms, found, strict=True):
        if lemma:
            lemmas[form] = lemma
            if candidates:
                ambiguous[form] = candidates
        else:
            unknown[form] = bare
    _choose(lemmas, ambiguous, counts, known)
    return lemmas | terms_of_unknown(unknown, counts, lemmas, known)


def _choose(
    lemmas: dict[str, str],
    ambiguous: Mapping[str, Candidates],
    counts: Mapping[str, int],
    known: Known | None,
) -> None:
    """Choose again for ambiguous forms, now by how much the site uses each lemma.

    A lemma scores the uses of its other forms and of itself, times the chance of this form. In
    the first round each form's uses are shared by those chances, in the second they go to the
    winner. Forms come sorted, so the sums are the same each time.
    """
    in_index: set[str] = set()
    if known and ambiguous:
        in_index = known({lemma for found in ambiguous.values() for lemma, _, _ in found})
    sure: dict[str, float] = dict.fromkeys(in_index, _USES_IF_KNOWN)
    for form, lemma in lemmas.items():
        if form not in ambiguous:
            sure[lemma] = sure.get(lemma, 0) + counts[form]

    def choose(form: str, uses: Mapping[str, float], own: Mapping[str, float]) -> str:
        best, choice = -1.0, ""
        for lemma, chance, assumed in ambiguous[form]:
            others = uses.get(lemma, 0) - own.get(lemma, 0)
            score = chance * (others + assumed + (counts[form] if lemma == form else 1))
            if score > best:
                best, choice = score, lemma
        return choice

    shares: dict[str, dict[str, float]] = {}
    for form, found in ambiguous.items():
        scale = counts[form] / sum(chance for _, chance, _ in found)
        shares[form] = {lemma: scale * chance for lemma, chance, _ in found}
    for _ in range(2):
        uses = sure.copy()
        for own in shares.values():
            for lemma, share in own.items():
                uses[lemma] = uses.get(lemma, 0) + share
        shares = {form: {choose(form, uses, own): counts[form]} for form, own in shares.items()}
    lemmas.update((form, lemma) for form, (lemma,) in shares.items())


def _analyse(forms: list[str]) -> list[_Analysis]:
    global _analyser
    found: list[_Analysis] = []
    for form in forms:
        with _lock:
            if _analyser is None or _analyser.size > _MAX_NODES:
                _analyser = Analyser()
            readings = _readings(_analyser, form)
            if not readings:
                found.append(("", (), bare_forms(_analyser, form)))
                continue
        candidates = _candidates(readings) if len(readings) > 1 else ()
        lemma = (candidates or readings)[0][0]
        found.append((lemma, candidates if len(candidates) > 1 else (), ()))
    return found


def _readings(analyser: Analyser, form: str) -> list[Reading]:
    if _STRETCHED.search(form) and form.strip("ivx"):  # çoook, but not viii
        form = calm if len(calm := _STRETCHED.sub(r"\1", form)) > 1 else form
    return analyser.readings(form) or analyser.readings(form, ignore_accents=True)


def _candidates(readings: list[Reading]) -> Candidates:
    """Each lemma once, the likeliest first."""
    best: dict[str, tuple[str, float, int]] = {}
    for lemma, proper, cost in sorted(readings, key=_likeliest_first):
        if lemma not in best:
            chance = 0.5**cost * (_NAME_CHANCE if proper else 1)
            common = _USES_IF_FUNCTION_WORD if lemma in _FUNCTION_WORDS else _USES_IF_COMMON
            best[lemma] = (lemma, chance, 0 if proper else common)
    return tuple(best.values())


def _likeliest_first(reading: Reading) -> tuple[int, bool, int, str]:
    return reading.cost + 6 * reading.proper, reading.proper, -len(reading.lemma), reading.lemma
