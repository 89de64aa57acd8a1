"""A site that relatedness is measured on, and the lists of what people would use instead of us.

A site is a folder with pages.jsonl.gz. It is Turkish if it is called sozluk or ends in -tr.
The peers are tuned TF-IDF (stems, sublinear counts, the title tripled), the default encoder less
the site's mean, and the sum of their cosines. The folder keeps the vectors as vectors.npy.
"""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize

from seealso.sources.reading import read_pages
from seealso.text.encoder import default_encoder, open_encoder
from seealso.text.markup import parse_links

Lists = dict[str, list[str]]  # A page's id -> the ids in its list, the best first.
ASKED = 50
_STEMMER = Stemmer.Stemmer("english")


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.language = "tr" if self.name == "sozluk" or self.name.endswith("-tr") else "en"
        self.titles: dict[str, str] = {}
        self.texts: dict[str, str] = defaultdict(str)
        names, targets, hidden = {}, set(), set()
        for page in read_pages(folder / "pages.jsonl.gz"):
            self.titles.setdefault(page.id, page.title)
            names |= {name.casefold(): page.id for name in (*page.aliases, page.title, page.id)}
            if page.hidden or page.disambiguation:
                hidden.add(page.id)
            for entry in page.entries:
                text, links = (
                    parse_links(entry.text, self.language) if entry.markup else (entry.text, [])
                )
                self.texts[page.id] += text + "\n"
                targets |= {(page.id, link.target.casefold()) for link in (*links, *entry.links)}
        self.shown = [page for page in self.titles if page not in hidden]
        linked = {names.get(name) for source, name in targets if names.get(name) != source}
        self.orphans = set(self.shown) - linked
        self.asked = random.Random(0).sample(sorted(self.shown), min(ASKED, len(self.shown)))

    def peer_lists(self, pages: Sequence[str], k: int = 10) -> dict[str, Lists]:
        ids = list(self.titles)
        row_of = {page: row for row, page in enumerate(ids)}
        hidden = [row_of[page] for page in set(ids) - set(self.shown)]
        terms = TfidfVectorizer(
            analyzer=self._terms, sublinear_tf=True, min_df=2, dtype=np.float32
        ).fit_transform(f"{self.titles[page]} " * 3 + self.texts[page] for page in ids)
        postings, vectors = terms.T.tocsr(), self._vectors()
        lists: dict[str, Lists] = defaultdict(dict)
        for page in pages:
            row = row_of[page]
            words, meaning = (terms[row] @ postings).toarray()[0], vectors @ vectors[row]
            for name, scores in ("tfidf", words), ("encoder", meaning), ("sum", words + meaning):
                scores[[row, *hidden]] = -np.inf
                lists[name][page] = [ids[at] for at in np.argsort(-scores, kind="stable")[:k]]
        return lists

    def _terms(self, text: str) -> list[str]:
        if self.language == "tr":
            folded = text.replace("İ", "i").replace("I", "ı").lower()
            return [word[:5] for word in re.findall(r"\w+", folded)]
        words = re.findall(r"\w+", text.lower())
        return _STEMMER.stemWords([word for word in words if word not in ENGLISH_STOP_WORDS])

    def _vectors(self) -> np.ndarray:
        file = self.folder / "vectors.npy"
        if not file.exists():
            texts = [f"{title}. {self.texts[page]}" for page, title in self.titles.items()]
            np.save(file, open_encoder(default_encoder(self.language)).encode(texts))
        vectors = np.load(file)
        return normalize(vectors - vectors.mean(axis=0))
