"""The paper's models as dense matrices, straight from their definitions and from invented text."""

import re
from collections import Counter

import numpy as np


def _unit(matrix):
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-300)


class PlainModels:
    """Each matrix is [page asked about, answer], with the pages in the order of their ids."""

    def __init__(self, pages, settings):
        pages = sorted(pages, key=lambda page: page.id)
        self.ids = [page.id for page in pages]
        texts = [" ".join(entry.text for entry in page.entries) for page in pages]
        bodies = [re.findall(r"\w+", text) for text in texts]
        bags = [Counter([page.title, *body]) for page, body in zip(pages, bodies, strict=True)]
        frequency = sum(bags, Counter())
        ranked = sorted(frequency, key=lambda term: (-frequency[term], term))
        terms = ranked[settings.skip_terms :][: settings.terms]
        counts = np.array([[bag[term] for term in terms] for bag in bags])
        vectors = _unit(counts * (np.log((1 + len(pages)) / (1 + (counts > 0).sum(axis=0))) + 1))

        self.links = np.array([[f"[[{other}]]" in text for other in self.ids] for text in texts])
        np.fill_diagonal(self.links, False)
        in_links, lengths = self.links.sum(axis=0), np.array([len(body) for body in bodies])
        long = [at for at in range(len(pages)) if lengths[at] >= settings.concept_words]
        concepts = sorted(long, key=lambda at: (-in_links[at], -lengths[at]))[: settings.concepts]
        concept_vectors = _unit(vectors @ vectors[concepts].T)
        little_linked = np.flatnonzero(in_links <= settings.target_in_links)
        longest = sorted(little_linked, key=lambda at: -lengths[at])[: settings.targets]

        self.targets = {self.ids[at] for at in longest}
        self.trm = vectors @ vectors.T
        self.con = concept_vectors @ concept_vectors.T
        self.bck = self.links.T * self.trm
        self.ref = self.links.T.astype(float) @ self.links
        self.shared_out_links = self.links.astype(float) @ self.links.T
