"""The quick way to a stored list gives what the general way gives."""

import random
from dataclasses import replace

import pytest

from seealso import ListOptions
from seealso.changes import Block, DeletePage, Hide, NeverRecommend, Pin
from seealso.query import plain_lists
from seealso.query.plain_lists import PlainLists
from seealso.storage.reads.page_facts import visible_ids

OPTIONS = (ListOptions(), ListOptions(k=3, offset=2), ListOptions(k=60))


@pytest.mark.parametrize("compiled", [False, True])
def test_also_with_scopes_copies_choices_and_changes(index_of, topic_pages, monkeypatch, compiled):
    choose = (
        (lambda read: read)
        if compiled
        else lambda read: getattr(read, "py_func", 0) or read._function
    )
    monkeypatch.setattr(plain_lists, "unless_loaded", choose)
    rng = random.Random(0)
    pages = [replace(page, scope="ab"[n % 3 == 0]) for n, page in enumerate(topic_pages[:150])]
    pages += [replace(page, id=f"copy {n}", title=f"copy {n}") for n, page in enumerate(pages[:9])]
    index = index_of(pages)
    for step in range(4):
        with index.reading() as reader:
            ids = visible_ids(reader.snapshot)
            keys = rng.sample(sorted(ids), 40)
            assert any(PlainLists(reader.generation).of(list(ids), ListOptions()))
            for options in OPTIONS:
                general = [reader.made_list([key], options) for key in keys]
                assert reader.lists_of(keys, options) == general
                assert [reader.lists_of([key], options)[0] for key in keys] == general
        a, b, c, d = (ids[key] for key in keys[:4])
        first = index.related(a, min_score=0).related[0].id
        new = replace(rng.choice(pages), id=f"new {step}")
        steps = ([Pin(c, d), Block(first, a)], [NeverRecommend(b)], [Hide(c), DeletePage(d), new])
        index.apply(steps[step % 3])
