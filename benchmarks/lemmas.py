"""Measure Turkish lemmas against a treebank, and what they cost.

    python benchmarks/lemmas.py tr_boun-ud-test.conllu.gz sozluk-entries.jsonl.gz

The treebank's words are counted together with the site's, as if both were in one index.
"""

import argparse
import gzip
import itertools
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer

from seealso.text.bulk import Splitter
from seealso.text.markup import parse_links
from seealso.text.terms import terms_of
from seealso.text.words import forms


def open_text(path: Path) -> TextIO:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")


def gold_lemmas(treebank: Path) -> Iterator[tuple[str, str]]:
    """The form and lemma of each alphabetic token in a CoNLL-U file, both normalised."""
    with open_text(treebank) as lines:
        for line in lines:
            number, word, lemma, *_ = [*line.split("\t"), "", ""]
            if number.isdigit() and word.isalpha():
                yield "".join(forms(word, "tr")), "".join(forms(lemma, "tr"))


def accuracy(gold: list[tuple[str, str]], terms: dict[str, str]) -> float:
    """The treebank writes verbs without -mak and -mek."""
    right = sum(terms[form] in (lemma, lemma + "mak", lemma + "mek") for form, lemma in gold)
    return right / len(gold)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("treebank", type=Path, help="CoNLL-U, plain or .gz")
    parser.add_argument("site", type=Path, help="JSON Lines, plain or .gz")
    args = parser.parse_args()

    gold = list(gold_lemmas(args.treebank))
    with open_text(args.site) as lines:
        texts = [parse_links(json.loads(line)["text"], "tr")[0] for line in lines]

    def timed(name, step):
        wall, cpu = time.perf_counter(), time.process_time()
        result = step()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:24}{wall:6.1f} s wall {cpu:6.1f} s CPU in this process")
        return result

    timed("TfidfVectorizer.fit", lambda: TfidfVectorizer().fit(texts))
    splitter = Splitter("tr", itertools.count().__next__)
    codes, _ = timed("Splitter.split", lambda: splitter.split(texts))
    counts = Counter(dict(zip(splitter.codes, np.bincount(codes).tolist(), strict=True)))
    counts.update(form for form, _ in gold)
    terms = timed("terms_of", lambda: terms_of(counts, "tr"))

    stemmer = Stemmer.Stemmer("turkish")
    stems = {form: stemmer.stemWord(form) for form, _ in gold}
    print(f"{len(codes):,} words, {len(counts):,} forms, {len(set(terms.values())):,} terms")
    print(f"right, of {len(gold):,} tokens: {accuracy(gold, terms):.2%}", end=" ")
    print(f"(Snowball: {accuracy(gold, stems):.2%})")


if __name__ == "__main__":
    main()
