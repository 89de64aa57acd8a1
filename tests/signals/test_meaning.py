"""The encoder's part in an index: synonyms, its cache, users' own vectors, and its absence."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest

from seealso import Entry, Index, Link, Page, SeealsoError, Settings, build_index
from seealso.changes import DeletePage
from seealso.errors import EncoderUnavailable
from seealso.indexing import rebuild
from seealso.signals import page_vectors
from seealso.storage import locks
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes
from seealso.text.encoder.background import BACKGROUND
from seealso.text.encoder.transformer import Transformer
from support.invented_sites import ids, page, unrelated_pages
from support.tiny_encoder import write_tiny_encoder


@pytest.fixture
def shop(index_of, tmp_path):
    settings = Settings(encoder=str(write_tiny_encoder(tmp_path / "encoder")))
    return index_of([page("sneakers", "sneakers"), *unrelated_pages(40)], settings=settings)


@pytest.fixture
def encoded(monkeypatch):
    """The texts of pages that the real encoder is given."""
    texts, encode = [], Transformer.encode

    def noting(encoder, new, **options):
        texts.extend(text for text in new if text not in BACKGROUND)
        return encode(encoder, new, **options)

    monkeypatch.setattr(Transformer, "encode", noting)
    return texts


def test_a_synonym_finds_the_page_and_says_why(shop):
    first = shop.related(text="trainers. trainers", reasons=True).related[0]
    assert (first.id, first.reasons[0].text) == ("sneakers", "similar in meaning")


def test_pages_added_live_find_each_other_by_meaning(shop):
    shop.apply([DeletePage("sneakers")])
    shop.apply([page("sneakers 1", "sneakers"), page("trainers 2", "trainers")])
    assert ids(shop.related("trainers 2"))[0] == "sneakers 1"


def test_only_changed_text_is_encoded_and_only_once(shop, encoded):
    shop.apply([page("trainers", "trainers")])
    with Index(shop.folder) as other:
        assert ids(other.related("trainers"))[0] == "sneakers"
    shop.rebuild()
    assert encoded == ["trainers. trainers"]


def test_a_reader_waits_for_the_vectors_that_a_writer_is_making(shop, encoded, monkeypatch):
    encode, is_encoding, reader_waits, lists = Transformer.encode, locks.is_encoding, Event(), []

    def noted(folder):
        reader_waits.set()
        return is_encoding(folder)

    def once_a_reader_waits(encoder, texts, **options):
        monkeypatch.setattr(Transformer, "encode", encode)
        reader_waits.clear()
        lists.append(reader.submit(other.related, "trainers"))
        assert reader_waits.wait(30)
        return encode(encoder, texts, **options)

    monkeypatch.setattr(page_vectors, "_PATIENCE", 10**4)
    monkeypatch.setattr(locks, "is_encoding", noted)
    monkeypatch.setattr(Transformer, "encode", once_a_reader_waits)
    with Index(shop.folder) as other, ThreadPoolExecutor(1) as reader:
        shop.apply([page("trainers", "trainers")])
        assert ids(lists[0].result())[0] == "sneakers"
    assert encoded == ["trainers. trainers"]


def test_a_reader_encodes_for_itself_if_the_writer_is_stuck(shop):
    with Store.open(shop.folder) as store, locks.encoding(store.folder):
        apply_changes(store, [page("trainers", "trainers")])
        assert ids(shop.related("trainers"))[0] == "sneakers"


@pytest.mark.parametrize("variant", ["", "#static"])
def test_a_list_after_a_change_needs_no_encoder(index_of, tmp_path, caplog, variant):
    settings = Settings(encoder=f"{write_tiny_encoder(tmp_path / 'encoder')}{variant}")
    shop = index_of([page("sneakers", "sneakers"), *unrelated_pages(40)], settings=settings)
    shop.apply([page("trainers", "trainers")])
    with Index(shop.folder) as other:
        before = other.related("trainers", min_score=0)
    shutil.rmtree(tmp_path / "encoder")
    page_vectors.reopened.cache_clear()
    assert shop.related("trainers", min_score=0) == before
    assert ids(before)[0] == "sneakers"
    assert not caplog.text


def test_a_build_that_learns_from_lists_encodes_each_page_once(index_of, tmp_path, encoded):
    pages = [
        Page(f"p{n}", (Entry(f"kind{n // 2}", links=(Link(f"p{n ^ 1}", "", "See also"),)),))
        for n in range(60)
    ]
    settings = Settings(encoder=str(write_tiny_encoder(tmp_path / "encoder")))
    assert index_of(pages, settings=settings).status().teaching.before is not None
    assert len(encoded) == len(pages)


def test_an_index_still_answers_when_its_encoder_is_gone(shop, tmp_path, caplog):
    shutil.rmtree(tmp_path / "encoder")
    page_vectors.reopened.cache_clear()
    shop.apply([page("old sneakers", "sneakers")])
    assert ids(shop.related("old sneakers"))[0] == "sneakers"
    assert "without their meaning" in caplog.text


def test_a_rebuild_without_the_encoder_keeps_the_meaning_that_it_has(shop, tmp_path, caplog):
    before, name = shop.vectors("meaning"), shop.status().encoder
    (tmp_path / "encoder").rename(tmp_path / "away")
    page_vectors.reopened.cache_clear()
    shop.apply([page("trainers", "trainers")])
    shop.rebuild()
    assert "The encoder is missing" in caplog.text
    assert (shop.status().encoder, shop.status().pending_changes) == (name, 0)
    assert (shop.vectors("meaning", titles=before.ids).matrix == before.matrix).all()
    assert not shop.vectors("meaning", titles="trainers").matrix.any()

    (tmp_path / "away").rename(tmp_path / "encoder")
    shop.rebuild()
    assert ids(shop.related("trainers"))[0] == "sneakers"


def test_only_the_option_takes_an_encoder_away(index_of, tmp_path, monkeypatch):
    monkeypatch.setenv("SEEALSO_ENCODER", str(write_tiny_encoder(tmp_path / "encoder")))
    index = index_of(unrelated_pages(10))
    monkeypatch.setenv("SEEALSO_ENCODER", "none")
    index.rebuild()
    assert index.status().encoder
    with pytest.raises(SeealsoError):
        rebuild(index.folder, encoder=str(tmp_path))
    rebuild(index.folder, encoder="none")
    assert not index.status().encoder


def test_users_own_vectors_relate_pages_that_share_no_word(index_of):
    def axis(number):
        return tuple(float(at == number) for at in range(24))

    others = [page(f"x{n}", f"y{n}", vector=axis(n)) for n in range(1, 24)]
    index = index_of(
        [page("kiln", "hot", vector=axis(0)), page("oven", "bake", vector=axis(0)), *others]
    )
    assert ids(index.related("kiln")) == ["oven"]
    index.apply([page("furnace", "melt", vector=axis(0))])
    assert sorted(ids(index.related("kiln"))) == ["furnace", "oven"]


def test_the_static_encoder_never_says_that_two_pages_mean_the_same(index_of, tmp_path):
    settings = Settings(encoder=f"{write_tiny_encoder(tmp_path / 'encoder')}#static")
    pages = [page("Ada Byrne", "sneakers"), page("Ada Cole", "sneakers"), *unrelated_pages(40)]
    first = index_of(pages, settings=settings).related("Ada Byrne", reasons=True).related[0]
    assert first.id == "Ada Cole"
    assert "similar_meaning" not in [reason.kind for reason in first.reasons]


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_new_index_answers_before_a_long_encoding(tmp_path, monkeypatch, interrupted):
    monkeypatch.setattr(page_vectors, "_MOST_MINUTES_IN_A_HURRY", 0.001)
    settings = Settings(encoder=str(write_tiny_encoder(tmp_path / "encoder")))
    pages = [page("sneakers", "red shoes"), page("boots", "red shoes too"), *unrelated_pages(40)]
    folder, meanwhile = tmp_path / "index", []

    def progress(step, done, total):
        if step.startswith("Encoding"):
            with Index(folder) as index:
                meanwhile.append((ids(index.related("boots")), index.status().encoding_due))
            if interrupted:
                raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        build_index(pages, folder, language="en", settings=settings, progress=progress)
    assert meanwhile == [(["sneakers"], True)]
    with Index(folder) as index:
        assert index.status().encoding_due == interrupted
        index.apply([page("clogs", "wood")])  # Any write brings on what is due.
        assert (index.status().encoding_due, index.status().encoder) == (False, settings.encoder)


def test_a_first_answer_waits_for_no_download(tmp_path, monkeypatch):
    answered = []

    def unavailable(name, progress):
        with Index(tmp_path / "index") as index:
            answered.append(ids(index.related("boots")))
        raise EncoderUnavailable("no network")

    monkeypatch.delenv("SEEALSO_ENCODER")
    monkeypatch.setattr(page_vectors, "_MOST_MINUTES_IN_A_HURRY", 0.001)
    monkeypatch.setattr(page_vectors, "open_encoder", unavailable)
    pages = [page("sneakers", "red shoes"), page("boots", "red shoes too"), *unrelated_pages(40)]
    build_index(pages, tmp_path / "index", language="en")
    assert answered == [["sneakers"]]
    with Index(tmp_path / "index") as index:
        assert not index.status().encoding_due
