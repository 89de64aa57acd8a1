import signal
import subprocess
import sys
from collections import Counter

import pytest

from seealso.changes import Hide, Rename
from seealso.errors import BadInput, NotReady
from seealso.index import engine_of
from seealso.indexing import build_index
from seealso.pages import Entry, Page
from seealso.storage.store import Store
from seealso.study import questionnaire, studies
from seealso.study.design import Design, create_study
from seealso.study.invitations import NotInvited, invite, revoke
from seealso.study.report import all_answers, make_report


@pytest.fixture
def store(index):
    create_study(index, Design(targets=8, subtests=4))
    return engine_of(index).store


def questions(store, token):
    total = questionnaire.sheet(store, token).total
    return [questionnaire.sheet(store, token, number).question for number in range(1, total + 1)]


def test_everybody_gets_the_common_subtest_and_one_more(index, store):
    invited = invite(index, "abcd") + invite(index, "ef")
    assert Counter(one.subtest for one in invited) == {1: 2, 2: 2, 3: 2}
    a, b, c, d = ([q.pair for q in questions(store, one.token)] for one in invited[:4])
    common = set(a) & set(b)
    assert common == set(b) & set(c) == set(a) & set(c) != set()
    assert len({*a, *b, *c}) == studies.all_studies(index)[0].pairs
    assert sorted(a) == sorted(d) and a != d

    with pytest.raises(BadInput, match="not one of yours"):
        questionnaire.answer(store, invited[0].token, min(set(b) - common), 3)


def test_a_new_link_replaces_the_old_and_keeps_the_answers(index, store):
    (old,) = invite(index, ["Ada"])
    questionnaire.answer(store, old.token, questionnaire.sheet(store, old.token).question.pair, 4)
    (new,) = invite(index, ["Ada"])
    assert (new.renewed, new.subtest) == (True, old.subtest)
    assert questionnaire.sheet(store, new.token).question.number == 2
    revoke(index, ["Ada"])
    for token in (old.token, new.token, ""):
        with pytest.raises(NotInvited):
            questionnaire.sheet(store, token)
    assert len(all_answers(index)) == 1
    stored = b"".join(file.read_bytes() for file in store.folder.glob("store.sqlite*"))
    assert new.token.encode() not in stored
    revoke(index, ["Ada"], erase=True)
    assert all_answers(index) == []


def test_a_page_hidden_since_is_neither_shown_nor_rated(index, store):
    token = invite(index, ["Ada"])[0].token
    before = questions(store, token)
    gone = {before[0].target.title, before[-1].other.title}
    index.apply([Hide(title) for title in gone])
    left = [q.pair for q in before if not gone & {q.target.title, q.other.title}]
    assert [q.pair for q in questions(store, token)] == left
    with pytest.raises(BadInput):
        questionnaire.answer(store, token, before[0].pair, 1)


def test_the_report_counts_the_pairs_that_a_reader_can_answer(index, store):
    token = invite(index, ["Ada"])[0].token
    first, drawn = questionnaire.sheet(store, token).question, make_report(index)
    questionnaire.answer(store, token, first.pair, 4)
    index.apply([Hide(first.target.title)])
    for question in questions(store, token):
        questionnaire.answer(store, token, question.pair, 2)
    report = make_report(index)
    (ada,) = report.readers
    assert ada.rated == ada.pairs == 1 + questionnaire.sheet(store, token).total
    assert report.pairs + report.withdrawn == drawn.pairs > report.pairs
    assert [m.per_title for m in report.models] == [m.per_title for m in drawn.models]


def test_a_closed_study_shows_no_pages_and_takes_no_answers(index, store):
    token = invite(index, ["Ada"])[0].token
    pair = questionnaire.sheet(store, token).question.pair
    studies.set_closed(index, None, True)
    assert questionnaire.sheet(store, token, 1).question is None
    with pytest.raises(NotReady):
        questionnaire.answer(store, token, pair, 2)


def test_pairs_follow_a_rename(index, store):
    token = invite(index, ["Ada"])[0].token
    before = questionnaire.sheet(store, token)
    index.apply([Rename(before.question.other.title, "Renamed")])
    after = questionnaire.sheet(store, token)
    assert (after.total, after.question.other.title) == (before.total, "Renamed")
    assert "[[" not in after.question.other.paragraphs[0]


def test_a_title_with_many_entries_is_shown_by_the_start_of_several(index, store):
    token = invite(index, ["Ada"])[0].token
    title = questionnaire.sheet(store, token).question.target.title
    index.apply([Page(title, tuple(Entry(f"entry{n} " + "word " * 900) for n in range(9)))])
    paragraphs = questionnaire.sheet(store, token).question.target.paragraphs
    assert [text.split()[0] for text in paragraphs] == [f"entry{n}" for n in range(5)]
    assert 1_900 < sum(map(len, paragraphs)) < 2_020


def test_an_answer_outlives_a_kill_and_a_replacement_of_the_pages(index, store, wiki_source):
    token = invite(index, ["Ada"])[0].token
    first = questionnaire.sheet(store, token).question
    script = (
        "import os, sys; from seealso.storage.store import Store;"
        "from seealso.study import questionnaire;"
        f"questionnaire.answer(Store.open(sys.argv[1]), {token!r}, {first.pair}, 3);"
        "os.kill(os.getpid(), 9)"
    )
    killed = subprocess.run([sys.executable, "-c", script, index.folder], check=False)
    assert killed.returncode == -signal.SIGKILL
    build_index([wiki_source], index.folder, language="en", replace=True)
    with Store.open(index.folder) as reopened:
        again = questionnaire.sheet(reopened, token, 1).question
    assert (again.rating, again.target, again.other) == (3, first.target, first.other)
