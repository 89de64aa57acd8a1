"""A free text as a page that can ask, and that changes nothing on the site."""

import numpy as np

from seealso.generation.pages import Tokens
from seealso.generation.parts import Batch, Generation, Query, SomePart, page_fields
from seealso.sparse import rows
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links
from seealso.text.tokens import BODY, BREAK
from seealso.text.words import forms

_NO_KEY = 0  # The store's keys start at 1.


class Draft(Generation):
    """The site's parts with one row each, which is described when the part is first read."""

    def __init__(self, site: Generation, snapshot: Snapshot, text: str) -> None:
        self.folder, self.facts, self.lasting = site.folder, site.facts, site.lasting
        self.memo, self._parts = {}, {}
        self.site = site
        language = self.language = snapshot.language_of_text(text)
        self.text, links = parse_links(text, language)
        ids = np.array(snapshot.term_ids(forms(self.text, language), language=language), np.int64)
        # A word that no page has is -1, which is BREAK: no name runs across it.
        tokens = np.concatenate([[BREAK, BODY], site[Tokens].numbers_of(ids), [BREAK]])
        linked = {snapshot.find(target) for target in {link.target for link in links}} - {None}
        corpus = Corpus(
            keys=np.array([_NO_KEY]),
            titles=[""],
            paths=[""],
            scopes=[""],
            languages=[language],
            tokens=rows.packed(np.array([len(tokens)]), tokens.astype(np.int32)),
            lengths=np.array([len(ids)], np.int32),
            days=np.full((1, 2), np.nan, np.float32),
            recommendable=np.zeros(1, bool),
            categories=[[]],
            links=np.array([(_NO_KEY, key) for key in linked], np.int64).reshape(-1, 2),
        )
        row, page = np.zeros(1, np.int64), np.full(1, -1)
        self._batch = Batch(self, row, page, corpus, snapshot, np.ones(1, bool))

    @property
    def asking(self) -> Query:
        return self._batch.some(slice(1))

    def _open(self, kind: type[SomePart]) -> SomePart:
        shared, part = self.site[kind], kind(self)
        described = shared.describe(self._batch) if kind.IN_DRAFTS else {}
        part.__dict__ = shared.__dict__ | described
        for name in set(page_fields(kind)) - set(described):
            like = getattr(shared, name)
            blank = (
                rows.empty(1)
                if isinstance(like, Rows)
                else np.zeros((1, *like.shape[1:]), like.dtype)
            )
            setattr(part, name, blank)
        return part
