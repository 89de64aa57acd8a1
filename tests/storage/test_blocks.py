"""The compressed store gives what a plain one would."""

from contextlib import suppress
from random import Random

import numpy as np

from seealso.changes import DeleteEntry
from seealso.indexing import build_index, check
from seealso.storage import blocks
from seealso.storage.reads.corpus import read_corpus
from seealso.storage.store import Store
from seealso.text.tokens import BODY, BREAK
from support.invented_sites import WORDS
from support.store_sites import change, entry, query, terms_in, texts_in


def test_entries_in_many_blocks_are_written_moved_and_erased(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CHARACTERS", 200)
    random, expected = Random(0), {}

    def some_entries(count):
        for _ in range(count):
            name, title = str(random.randrange(60)), random.choice("abcde")
            text = " ".join(random.choices(WORDS, k=random.choice([0, 3, 10, 80])))
            expected[name] = title, text
            yield entry(title, name, text)

    folder = tmp_path / "index"
    build_index(some_entries(80), folder, language="en")
    for _ in range(5):
        gone = random.sample(sorted(expected), 9)
        for name in gone:
            del expected[name]
        change(folder, *map(DeleteEntry, gone), *some_entries(6))
        texts, terms = texts_in(folder), terms_in(folder)
        stored = sorted((title, text) for title in texts for text in texts[title])
        assert stored == sorted(expected.values())
        assert terms == {title: " ".join(texts[title]).split() for title in texts}
    in_blocks = [
        text
        for (data,) in query(folder, "SELECT data FROM text_blocks")
        for text in blocks.unpack_texts(data)
        if bytes(text) != b"\xc0"
    ]
    assert len(in_blocks) == len(expected)

    plain = []
    for key, title in query(folder, "SELECT page, terms FROM names ORDER BY name"):
        plain += [*np.frombuffer(title, "<i4"), BREAK, BODY]
        for (own,) in query(
            folder, "SELECT terms FROM entry_terms WHERE page = ? ORDER BY entry", key
        ):
            plain += [*np.frombuffer(own, "<i4"), BREAK]
    with Store.open(folder) as store, store.read() as snapshot:
        corpus = read_corpus(snapshot)
        assert read_corpus(snapshot, []).tokens.cells.tolist() == []
    assert corpus.tokens.cells.tolist() == plain
    assert corpus.lengths.tolist() == [len(terms[title]) for title in "abcde"]


def test_no_flipped_bit_changes_a_block_of_terms_unnoticed():
    whole = ([2, 0, 200], np.arange(202, dtype="<i4").tobytes())
    data = blocks.pack_terms(*whole)
    for bit in range(8 * len(data)):
        flipped = (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))
        with suppress(*blocks.DAMAGE):
            assert blocks.unpack_terms(flipped) == whole


def test_a_damaged_block_is_found(index):
    with Store.open(index) as store, store.write() as db:
        (data,) = db.execute("SELECT data FROM text_blocks").fetchone()
        db.execute("UPDATE text_blocks SET data = ?", (data.replace(data[90:92], b"??", 1),))
    assert check(index).store == ("1 compressed blocks fail their checksum",)
