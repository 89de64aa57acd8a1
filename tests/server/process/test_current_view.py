import pytest

from seealso import UnknownTitle
from seealso.changes import Hide
from seealso_server.process.current_view import CurrentView
from support.invented_sites import topic_site


def test_it_answers_only_at_the_loaded_version_and_outlives_an_error(index_of):
    pages = topic_site(pages=20, topics=2)
    index, name = index_of(pages), pages[0].id
    current = CurrentView(index)

    def ask(version, title=name):
        return current.ask(version, lambda view: view.related(title))

    assert ask(1) is None
    current.loaded(1)
    before = ask(1)
    with pytest.raises(UnknownTitle):
        ask(1, "no such page")
    assert ask(1) == before == index.related(name)
    index.apply([Hide(before.related[0].id)])
    assert ask(2) is None
    current.loaded(2)
    assert ask(2) == index.related(name) != before
    current.release()
