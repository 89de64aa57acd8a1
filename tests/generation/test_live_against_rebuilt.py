"""A generation that took changes in memory against one built after them."""

import random
from dataclasses import replace

import pytest

from seealso import Entry, Index, Page, Settings
from seealso.changes import DeletePage, Hide, Rename
from seealso.index import engine_of
from seealso.links.predictor.site_arrays import site_arrays
from seealso.queries import MODELS
from seealso.signals import mentions
from seealso.sparse import tables
from support.invented_sites import WORDS, ids, page, topic_site


def structure(index):
    """What must not wait for a rebuild, by page id. Weights may: they follow the site's counts."""
    with engine_of(index).reading() as reader:
        site = site_arrays(reader.generation)
        shown = site.shown.nonzero()[0].tolist()
        id_of = {n: t.id for n, t in zip(shown, reader.titles(shown), strict=True)}

        def named(table, number):
            return sorted(
                (id_of[n], round(value, 4)) for n, value in tables.row(table, number).tolist()
            )

        return {
            id_of[number]: {
                "links": named(site.links, number),
                "mentions": named(site.mentions, number),
                "mentioned by": named(site.mentioned_by, number),
                "fellow members": sorted(
                    [member for member, _ in named(site.members, category)]
                    for category in tables.row(site.categories, number)["id"]
                ),
                "counts": sorted(tables.row(site.words, number)["value"].tolist()),
                "length and in-links": (site.lengths[number], site.in_links[number]),
            }
            for number in shown
        }


def random_change(rng, index, fresh_words):
    titles = [title.id for letter in "bdfgmnprtvz" for title in index.search(letter, k=100)]
    victim, kind = (
        rng.choice(titles),
        rng.choice(["add", "add", "replace", "delete", "hide", "rename"]),
    )
    if kind == "delete":
        return DeletePage(victim)
    if kind == "hide":
        return Hide(victim)
    if kind == "rename":
        return Rename(victim, fresh_words.pop())
    words = rng.sample(WORDS[:90], 6) + [f"[[{word}]]" for word in rng.sample(WORDS[:90], 3)]
    return page(
        victim if kind == "replace" else fresh_words.pop(),
        " ".join(words),
        aliases=(" ".join(rng.sample(WORDS[60:64], 2)),) * rng.randint(0, 1),
        categories=tuple(f"topic {n}" for n in rng.sample(range(7), rng.randint(0, 2))),
    )


@pytest.mark.parametrize("seed", range(4))
def test_links_mentions_and_categories_do_not_wait_for_a_rebuild(index_of, seed):
    rng, fresh_words = random.Random(seed), WORDS[60:100]
    follower = index_of(topic_site(pages=60, topics=4, links=2, seed=seed))
    hidden = []
    for step in range(30):
        change = random_change(rng, follower, fresh_words)
        hidden += [change] * isinstance(change, Hide)
        follower.apply([change])
        if step % 10 == 9 and hidden:
            follower.apply([replace(hidden.pop(0), on=False)])
        follower.status()
    one_by_one = structure(follower)
    with Index(follower.folder) as latecomer:
        all_at_once = structure(latecomer)
    follower.rebuild()
    assert one_by_one == structure(follower)
    assert all_at_once == structure(follower)


def everything(index, texts):
    titles = index.vectors("terms").ids
    found = {model: [index.related(title, model=model) for title in titles] for model in MODELS}
    assert list(index.export()) == found["blend"]
    return found | {
        "reasons": [index.related(title, reasons=True, k=3) for title in titles[::9]],
        "targets": [index.related(title, targets=True, k=30) for title in titles[::9]],
        "texts": [index.related(text=text, model=m) for text in texts for m in ("blend", "trm")],
    }


@pytest.mark.parametrize("seed", range(2))
def test_lists_do_not_depend_on_when_a_process_read_the_changes(index_of, seed, monkeypatch):
    monkeypatch.setattr(mentions, "_PAGES_FOR_A_NAME", 3)
    rng, fresh_words = random.Random(seed), WORDS[60:100] + WORDS[260:300:2]
    rng.shuffle(fresh_words)
    pages = topic_site(pages=60, topics=4, links=2, seed=seed)
    settings = Settings(large_site=bool(seed % 2), targets=20)
    follower, undoing, texts = index_of(pages, settings=settings), [], []
    for step in range(40):
        change = random_change(rng, follower, fresh_words)
        if isinstance(change, Page):
            copied = rng.choice(pages).entries * rng.randint(0, 1)
            change = replace(change, entries=copied or (*change.entries, Entry(f"novel{step % 9}")))
            texts.append(change.entries[-1].text)
        undoing += [replace(change, on=False)] if isinstance(change, Hide) else []
        follower.apply([change, *([undoing.pop(0)] if undoing and step % 5 == 4 else [])])
        for match in follower.search(rng.choice("bdfgmnprtvz"), k=2) * rng.randint(0, 1):
            follower.related(match.id)
    with Index(follower.folder, keep_fresh=False) as latecomer:
        late, early = everything(latecomer, texts), everything(follower, texts)
    for name in late:
        assert early[name] == late[name], name


@pytest.mark.parametrize("model", ["blend", "trm", "con", "ref"])
def test_sending_pages_again_changes_no_list(index_of, model):
    pages = topic_site(pages=60, topics=4, links=2)
    index = index_of(pages)
    before = list(index.export(model=model))
    index.apply([replace(each, entries=()) for each in pages[::3]])
    index.status()
    index.apply(pages[::3])
    after = [index.related(listed.id, model=model) for listed in before]
    assert list(map(ids, after)) == list(map(ids, before))
