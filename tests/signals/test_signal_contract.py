"""What every signal promises. A new one is tested here by being registered."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from seealso import Index, Settings, build_index
from seealso.changes import DeletePage
from seealso.generation.page_text import PageText
from seealso.index import engine_of
from seealso.models.blend.features import pairs_in
from seealso.signals import SIGNALS
from support.invented_sites import WORDS, page, topic_site
from support.tiny_encoder import write_tiny_encoder

pytestmark = pytest.mark.parametrize("kind", SIGNALS, ids=lambda kind: kind.__name__)
ASKED, EVERYONE = np.arange(0, 80, 7), np.arange(80, dtype=np.int32)


@pytest.fixture(scope="module")
def pages():
    """Something for every signal to see."""
    return [
        replace(each, title=f"{WORDS[900 + n % 4]} {n // 4}: {each.title} {WORDS[910 + n % 3]}",
                aliases=(each.title,), url=f"/part{n % 4}/{n}.html",
                fields={kind.NAME: n % 5 for kind in SIGNALS if kind.READS_FIELDS})
        for n, each in enumerate(topic_site(pages=80, topics=4))
    ]  # fmt: skip


@pytest.fixture(scope="module")
def sites(tmp_path_factory, pages):
    """The site as built; after a third of its pages were sent again; and with one deleted."""
    folder = tmp_path_factory.mktemp("signals")
    settings = Settings(encoder=str(write_tiny_encoder(folder / "encoder")))
    build_index(pages, folder / "built", language="en", settings=settings)
    with (
        Index(folder / "built") as built,
        Index(shutil.copytree(folder / "built", folder / "resent"), keep_fresh=False) as resent,
        Index(shutil.copytree(folder / "built", folder / "cut")) as cut,
    ):
        resent.apply([page(each.title, id=each.id) for each in pages[::3]])
        resent.status()
        resent.apply(pages[::3])
        cut.apply([DeletePage(min(each.id for each in pages))])
        yield {"built": built, "resent": resent, "cut": cut}


def features(reader, kind, query):
    others = np.tile(EVERYONE, (len(query.rows), 1))
    return reader.generation[kind].features(pairs_in(query, others))


def candidates(reader, kind, query, allowed):
    found = reader.generation[kind].candidates(query, 8, allowed)
    return np.hstack([np.empty((len(query.rows), 0), int), *found])


def test_features_are_finite_not_negative_and_tell_pairs_apart(sites, kind):
    with engine_of(sites["built"]).reading() as reader:
        found = features(reader, kind, reader.generation.query(ASKED))
        assert set(found) == set(kind.FEATURES)
        assert set(reader.generation[kind].traits(reader.generation.query(0))) == set(kind.TRAITS)
        for values in found.values():
            assert np.isfinite(values).all()
            assert 0 <= values.min() < values.max()


def test_one_page_gets_what_it_gets_among_many(sites, kind):
    with engine_of(sites["built"]).reading() as reader:
        site, allowed = reader.generation, reader.table.recommendable
        together = features(reader, kind, site.query(ASKED))
        proposed = candidates(reader, kind, site.query(ASKED), allowed)
        for at, asked in enumerate(ASKED):
            for name, values in features(reader, kind, site.query(asked)).items():
                assert values.tolist() == together[name].reshape(len(ASKED), -1)[at].tolist()
            assert set(candidates(reader, kind, site.query(asked), allowed)[0]) == set(proposed[at])


@pytest.mark.parametrize("passing", [EVERYONE % 3 != 1, EVERYONE % 40 == 2], ids=["most", "few"])
def test_candidates_are_allowed_pages(sites, kind, passing):
    for index in sites.values():
        with engine_of(index).reading() as reader:
            allowed = reader.table.recommendable & passing
            found = candidates(reader, kind, reader.generation.query(ASKED), allowed)
            assert allowed[found[found >= 0]].all()


def test_a_change_describes_a_page_as_a_build_does(sites, kind):
    with (
        engine_of(sites["built"]).reading() as built,
        engine_of(sites["resent"]).reading() as resent,
    ):
        before, after = (features(r, kind, r.generation.query(ASKED)) for r in (built, resent))
        for name in before:
            assert after[name] == pytest.approx(before[name], abs=1e-5), name


def test_a_deleted_page_has_nothing_in_common_with_any(sites, kind):
    with engine_of(sites["cut"]).reading() as reader:
        for values in features(reader, kind, reader.generation.query(ASKED[1:])).values():
            assert not values.reshape(len(ASKED) - 1, -1)[:, 0].any()


@pytest.mark.parametrize("text", ["", "the of", f"[[{WORDS[4]}]] {' '.join(WORDS[:400])}"], ids=len)
def test_a_draft_can_ask_and_changes_nothing(sites, kind, text):
    with engine_of(sites["built"]).reading() as reader:
        signal, asked = reader.generation[kind], reader.generation.query(ASKED)
        before, draft = features(reader, kind, asked), reader.draft(text)
        assert len(candidates(reader, kind, draft, reader.table.recommendable)) == 1
        assert all(np.isfinite(values).all() for values in features(reader, kind, draft).values())
        assert all(reason.text for reason in signal.reasons(PageText(reader.snapshot, draft), 3))
        for name, values in features(reader, kind, asked).items():
            assert values.tolist() == before[name].tolist()


def test_a_reason_is_given_only_where_the_signal_sees_something(sites, kind):
    with engine_of(sites["built"]).reading() as reader:
        asked = reader.generation.query(7)
        seen = np.any(list(features(reader, kind, asked).values()), axis=0)
        text = PageText(reader.snapshot, asked)
        for other in np.delete(EVERYONE, 7).tolist():
            if any(reader.generation[kind].reasons(text, other)):
                assert seen[other]
