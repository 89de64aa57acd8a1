"""A free text as a page that can ask, and that changes nothing on the site."""

import numpy as np

from seealso.generation.pages import Tokens
from seealso.generation.parts import (
    Batch,
    Described,
    Generation,
    Part,
    Query,
    SomePart,
    page_fields,
)
from seealso.sparse import rows, tables
from seealso.storage.reads.corpus import Corpus
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.tokens import BODY, BREAK
from seealso.text.words import forms

_NO_KEY = 0  # The store's keys start at 1.
_WORDS_KEPT = 30_000


class Draft(Generation):
    """The site's parts with one row each, which is described when the part is first read."""

    def __init__(self, site: Generation, snapshot: Snapshot, text: str) -> None:
        self.folder, self.facts, self.lasting = site.folder, site.facts, site.lasting
        self.memo, self._parts = {}, {}
        self.site = site
        language = self.language = snapshot.language_of_text(text)
        self.text, links = parse_links(text, language)
        terms = _terms_of(site, snapshot, forms(self.text, language), language)
        tokens = np.array([BREAK, BODY, *terms, BREAK], np.int32)
        linked = {snapshot.find(target) for target in {link.target for link in links}} - {None}
        corpus = Corpus(
            keys=np.array([_NO_KEY]),
            titles=[""],
            paths=[""],
            scopes=[""],
            languages=[language],
            tokens=rows.packed(np.array([len(tokens)]), tokens),
            lengths=np.array([len(terms)], np.int32),
            days=np.full((1, 2), np.nan, np.float32),
            recommendable=np.zeros(1, bool),
            categories=[[]],
            links=np.array([(_NO_KEY, key) for key in linked], np.int64).reshape(-1, 2),
        )
        row, page = np.zeros(1, np.int64), np.full(1, -1)
        self.batch = Batch(self, row, page, corpus, snapshot, np.ones(1, bool))

    @property
    def asking(self) -> Query:
        return Query(self, self.batch.rows, self.batch.pages)

    def _open(self, kind: type[SomePart]) -> SomePart:
        shared, memo = self.site[kind], self.site.memo
        described = shared.describe(self.batch) if kind.IN_DRAFTS else {}
        if (blank := memo.get(("blank", kind))) is None:
            blank = memo["blank", kind] = _with(shared, _blanks(shared) | {"blank": True})
        return _with(blank, described | {"blank": False}) if described else blank


def _terms_of(site: Generation, snapshot: Snapshot, words: list[str], language: str) -> list[int]:
    """A word that no page has is -1, which is BREAK: no name runs across it."""
    known = site.memo.get(("terms", language), {})
    known = site.memo["terms", language] = known if len(known) < _WORDS_KEPT else {}

    def looked_up(new: list[str], analyse: bool) -> dict[str, int]:
        ids = np.array(snapshot.term_ids(new, analyse, language), np.int64)
        return dict(zip(new, site[Tokens].numbers_of(ids).tolist(), strict=True))

    unseen: dict[str, int] = {}  # Their terms depend on each other, so they are not kept.
    if new := [word for word in words if word not in known]:
        known.update(each for each in looked_up(new, False).items() if each[1] >= 0)
        if new := [word for word in new if word not in known]:
            unseen = looked_up(new, True)
    return [unseen[word] if word in unseen else known[word] for word in words]


def _with(part: SomePart, arrays: Described) -> SomePart:
    changed = type(part)(part.generation)
    changed.__dict__ = part.__dict__ | arrays
    return changed


def _blanks(shared: Part) -> Described:
    """One empty row of each kind."""
    fields = {name: getattr(shared, name) for name in page_fields(type(shared))}
    return {
        name: tables.empty(1)
        if isinstance(like, tuple)
        else np.zeros((1, *like.shape[1:]), like.dtype)
        for name, like in fields.items()
    }
