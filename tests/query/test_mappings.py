"""Queries run side by side, each on a site that does not change under it."""

from concurrent.futures import ThreadPoolExecutor

from seealso.changes import DeletePage
from seealso.index import engine_of
from seealso.queries import MODELS, ListOptions
from support.invented_sites import WORDS, ids, page, topic_site


def test_threads_get_the_answers_of_one_thread(topics):
    def ask(case):
        model, title = case
        return topics.related(title, model=model), topics.related(text=title, model=model)

    cases = [(model, title) for title in WORDS[:12] for model in MODELS]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(ask, cases)) == list(map(ask, cases))


def test_an_open_query_sees_no_change_and_holds_none_up(index_of):
    pages = topic_site(pages=60, topics=4)
    index, asked = index_of(pages), pages[0]
    with engine_of(index).reading() as slow:
        keys = [slow.snapshot.require(asked.id)]
        before = slow.related(keys, ListOptions())
        index.apply([DeletePage(ids(before)[0]), page("twin", asked.entries[0].text)])
        after = index.related(asked.id)
        assert ids(after)[0] == "twin"
        assert ids(before)[0] not in ids(after)
        assert slow.related(keys, ListOptions()) == before
    assert index.related(asked.id) == after
