"""Terms for words that the lexicon lacks: names, foreign words and slang, often with suffixes.

Their terms have no accents, so that Kılıçdaroğlu meets kilicdaroglu, and LINUX linux.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

from seealso.text.normal_forms import fold_accents
from seealso.text.turkish.analyser import Analyser
from seealso.text.turkish.zemberek_adapter import to_ascii

_SHORTEST_NAME = 3
_SHORT_WORD = 4
_SUFFIX_STARTS = frozenset("acçdeıilmnsştuüy")

# Plurals and cases that agree with the spelling. They go even if the bare word was never seen.
_BACK = r"(?:[aıou][^aeıioöuü]*)"
_FRONT = r"(?:[eiöü][^aeıioöuü]*)"
_PLAIN_ENDINGS = re.compile(
    rf"(?P<back>.{{2,}}?{_BACK})(?:lar(?:ı|a|ın[ıa]?|(?:ın)?da(?:n|ki)?|(?:ıy)?la)?"
    r"|(?:(?<=[çfhkpsştx])t|(?<![çfhkpsştx])d)a(?:n|ki)?|(?<=[aıou])(?:n[ıu]n|yla))"
    rf"|(?P<front>.{{2,}}?{_FRONT})(?:ler(?:i|e|in[ie]?|(?:in)?de(?:n|ki)?|(?:iy)?le)"
    r"|(?:(?<=[çfhkpsştx])t|(?<![çfhkpsştx])d)e(?:n|ki)?|(?<=[eiöü])(?:n[iü]n|yle))"
)


def bare_forms(analyser: Analyser, forms: Sequence[str]) -> dict[str, list[str]]:
    """The starts of each form whose rest could be the suffixes of a name.

    Suffixes follow the sound of a foreign word, which its spelling does not tell: twitterda.
    Short common words start too many foreign ones to count: binance is no form of bina.
    """
    starts = []
    for at, end in analyser.names_in(forms):
        form = forms[at]
        digits = len(form) - len(form.lstrip("0123456789"))
        if end >= (digits or _SHORTEST_NAME) and form[end] in _SUFFIX_STARTS:
            starts.append((form, form[:end]))
    short = list({start for _, start in starts if len(start) <= _SHORT_WORD})
    read = analyser.readings(short)
    common = {short[at] for at in read.words[~read.proper].tolist()}
    found: dict[str, list[str]] = {form: [] for form in forms}
    for form, start in starts:
        if start not in common:
            found[form].append(start)
    return found


def terms_of_unknown(
    unknown: Mapping[str, Sequence[str]],
    counts: Mapping[str, int],
    lemmas: Mapping[str, str],
    known: Callable[[Collection[str]], set[str]] | None,
) -> dict[str, str]:
    """Give each form the term of a bare form that the site also uses, or else a term of its own.

    `unknown` has the `bare_forms` of each form, and `lemmas` the forms that the lexicon knows.
    """
    uses: Counter[str] = Counter()  # By the form without accents, like `terms`.
    for form in unknown:
        uses[_plain(form)] += counts[form]
    in_index: set[str] = set()
    if known and unknown:
        bare_ones = set().union(*unknown.values(), map(_without_plain_ending, unknown))
        in_index = known({*uses, *bare_ones, *map(_plain, bare_ones)})
    terms: dict[str, str] = {}

    def term_of(bare: str) -> str:
        if bare in lemmas or bare in in_index:
            return lemmas.get(bare, bare)
        return terms.get(_plain(bare)) or _plain(_without_plain_ending(bare))

    def support(bare: str, word: str) -> int:
        # Short suffixes end many foreign words too: spider is no form of spide.
        sure = bare.isdigit() or len(word) - len(bare) > 2
        if not sure and len(bare) == _SHORTEST_NAME:
            return 0
        if bare in in_index or _plain(bare) in in_index:
            return len(bare) + uses[word]
        seen = counts[bare] if bare in lemmas else uses[_plain(bare)]
        return seen if sure or 2 * seen >= uses[word] else 0

    for form in sorted(unknown, key=lambda form: (len(form), -counts[form], form)):
        if (word := _plain(form)) in terms:
            continue
        seen, bare = max(((support(bare, word), bare) for bare in unknown[form]), default=(0, ""))
        if word in in_index:
            terms[word] = word
        else:
            terms[word] = term_of(bare if seen else _without_plain_ending(form))
    return {form: terms[_plain(form)] for form in unknown}


def _without_plain_ending(form: str) -> str:
    match = _PLAIN_ENDINGS.fullmatch(form)
    bare = (match["back"] or match["front"]) if match else ""
    return bare if len(bare) > _SHORTEST_NAME else form


def _plain(form: str) -> str:
    plain = to_ascii(form)
    return plain if plain.isascii() else fold_accents(form, "tr") or form
