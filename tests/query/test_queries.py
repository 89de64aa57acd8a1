"""List options, drafts, reasons and link suggestions with the default model."""

import numpy as np
import pytest

from seealso.errors import BadInput, TooLarge
from seealso.queries import MAX_EXAMPLES, MAX_K, MAX_QUERY_CHARACTERS
from support.invented_sites import WORDS, ids, page, scores


def topics_of(listed):
    return [WORDS.index(found) % 12 for found in ids(listed)]


def out_links(topic_pages, title):
    text = topic_pages[WORDS.index(title)].entries[0].text
    return {word.strip("[]") for word in text.split() if word.startswith("[[")} - {title}


def test_several_examples_draw_on_each_and_list_none_of_them(topics):
    listed = topics.related(WORDS[0], WORDS[1], k=40)
    assert {WORDS[0], WORDS[1]}.isdisjoint(ids(listed))
    assert min(topics_of(listed).count(topic) for topic in (0, 1)) >= 10
    assert listed.related == topics.related(WORDS[1], WORDS[0], WORDS[1], k=40).related


def test_a_negative_example_pushes_its_kind_down(index_of):
    index = index_of(
        [
            page("jaguar", "cat jungle prey engine wheels saloon"),
            page("leopard", "cat jungle prey spots"),
            page("ocelot", "cat jungle prey night"),
            page("daimler", "engine wheels saloon leather"),
            page("rover", "engine wheels saloon rust"),
            page("tax form", "income"),
        ]
    )
    assert ids(index.related("jaguar", unlike=["daimler"]))[:2] in (
        ["leopard", "ocelot"],
        ["ocelot", "leopard"],
    )
    against_cats = ids(index.related("jaguar", unlike=["leopard"]))
    assert set(against_cats[:2]) == {"daimler", "rover"}
    assert "leopard" not in against_cats


def test_diversity_makes_room_for_another_subject(index_of):
    cats = [
        page(WORDS[n], f"cat jungle prey claws {WORDS[50 + n]} {WORDS[70 + n]}") for n in range(6)
    ]
    others = [page(WORDS[n], WORDS[100 + n]) for n in range(10, 40)]
    car = page("daimler", "engine leather walnut chrome")
    index = index_of([page("jaguar", "cat jungle prey claws engine"), *cats, car, *others])
    plain, spread = (ids(index.related("jaguar", k=3, diversity=d)) for d in (0, 0.8))
    assert "daimler" not in plain
    assert spread[:2] == [plain[0], "daimler"]


def test_filters_keep_what_they_say(topics, topic_pages):
    title = WORDS[0]
    usual = topics.related(title, k=12)
    without = topics.related(title, exclude=[*ids(usual)[:2], "no such page"])
    assert ids(without) == ids(usual)[2:]
    assert set(topics_of(topics.related(title, categories=["TOPIC 3", "topic 4"]))) <= {3, 4}
    assert 0 not in topics_of(topics.related(title, exclude_categories=["topic 0"]))
    assert {
        topics.page(found).in_links for found in ids(topics.related(title, max_in_links=1))
    } == {0, 1}
    floor = usual.related[4].score - 1e-6
    assert ids(topics.related(title, min_score=floor)) == ids(usual)[:5]
    assert "filters" in topics.related(title, categories=["no such category"]).note

    for title in WORDS[:12]:
        linked = out_links(topic_pages, title)
        assert linked.isdisjoint(ids(topics.related(title, exclude_linked="out")))
        linked.update(ids(topics.back_links(title, k=100)))
        assert linked.isdisjoint(ids(topics.related(title, exclude_linked="both")))


def test_default_lists_show_a_back_link_and_more_than_the_page_s_own_links(topics, topic_pages):
    with_back_link, own_share = [], []
    for listed in topics.export():
        if sources := set(ids(topics.back_links(listed.id, k=100))):
            with_back_link.append(not sources.isdisjoint(ids(listed)))
        own_share.append(len(out_links(topic_pages, listed.id) & set(ids(listed))) / 10)
    assert np.mean(with_back_link) >= 0.9
    assert np.mean(own_share) <= 0.5


@pytest.mark.parametrize("model", ["blend", "trm", "con"])
def test_a_page_s_own_text_finds_it(topics, topic_pages, model):
    for each in topic_pages[:360:30]:
        text = each.entries[0].text.replace("[[", "").replace("]]", "")
        listed = topics.related(text=text, model=model)
        assert ids(listed)[0] == each.id
        assert listed.id == ""


def test_a_draft_leaves_nothing_behind(topics):
    before = topics.status(), topics.related(WORDS[5]), topics.related(text=WORDS[700])
    topics.related(text=f"[[{WORDS[5]}]] " + " ".join(WORDS[:900]), reasons=True)
    assert (topics.status(), topics.related(WORDS[5]), topics.related(text=WORDS[700])) == before
    assert "" not in ids(topics.related(WORDS[5], model="rnd", k=1000))


def test_a_draft_s_links_can_be_left_out(topics):
    text = f"[[{WORDS[0]}]] [[{WORDS[12]}]] [[no such page]]"
    assert {WORDS[0], WORDS[12]} <= set(ids(topics.related(text=text, k=40)))
    assert {WORDS[0], WORDS[12]}.isdisjoint(
        ids(topics.related(text=text, k=40, exclude_linked="out"))
    )


def test_the_link_predictor_gives_every_true_reason(topics, topic_pages):
    def words(title):
        text = topic_pages[WORDS.index(title)].entries[0].text
        return {title, *(word.strip("[]") for word in text.split())}

    links = {each.id: out_links(topic_pages, each.id) for each in topic_pages}
    kinds = set()
    for title in WORDS[:360:12]:
        listed = topics.related(title, reasons=True, model="links")
        assert scores(listed) == scores(topics.related(title, model="links"))
        for other in listed.related:
            reasons = {reason.kind: reason for reason in other.reasons}
            kinds.update(reasons)
            assert reasons
            assert ("links_here" in reasons) == (title in links[other.id])
            assert ("linked_from_here" in reasons) == (other.id in links[title])
            assert ("mentions_this" in reasons) == (title in words(other.id) - links[other.id])
            assert ("mentioned_here" in reasons) == (other.id in words(title) - links[title])
            for kind, shared in {
                "linked_from_same": {s for s in links if {title, other.id} <= links[s]},
                "links_to_same": links[title] & links[other.id],
            }.items():
                assert (reasons[kind].count if kind in reasons else 0) == len(shared)
                assert not shared or set(reasons[kind].items) <= shared
            if "shared_words" in reasons:
                assert set(reasons["shared_words"].items) <= words(title) & words(other.id)
    assert kinds >= {"shared_words", "shared_concepts", "shared_categories", "mentions_this"}


def test_suggested_links_are_missing_ones_with_their_words(topics, topic_pages):
    quoted = 0
    for title in WORDS[:360:12]:
        for suggestion in topics.suggest_links_to(title) + topics.suggest_links_from(title):
            source, target = suggestion.source.id, suggestion.target.id
            assert title in (source, target)
            assert target not in {source, *out_links(topic_pages, source)}
            mentioned = target in topic_pages[WORDS.index(source)].entries[0].text.split()
            assert suggestion.words == (target if mentioned else "")
            assert suggestion.words in suggestion.sentence
            quoted += mentioned
    assert quoted >= 10


def test_a_draft_is_told_the_links_that_it_lacks(topics):
    draft = f"It has [[{WORDS[12]}]]. Then comes {WORDS[24].upper()} here."
    found = {each.target.id: each for each in topics.suggest_links_from(text=draft)}
    assert WORDS[12] not in found
    assert found[WORDS[24]].sentence == f"Then comes {WORDS[24].upper()} here."
    assert found[WORDS[24]].words == WORDS[24].upper()


def test_wrong_or_oversized_questions_are_refused(topics):
    for error, titles, options in (
        (BadInput, [], {}),
        (BadInput, WORDS[:1], {"k": 0}),
        (BadInput, WORDS[:1], {"model": "best"}),
        (BadInput, WORDS[:1], {"diversity": float("nan")}),
        (TooLarge, WORDS[:1], {"k": MAX_K + 1}),
        (TooLarge, WORDS[: MAX_EXAMPLES + 1], {}),
        (TooLarge, [], {"text": "a" * (MAX_QUERY_CHARACTERS + 1)}),
    ):
        with pytest.raises(error):
            topics.related(*titles, **options)


@pytest.mark.parametrize(
    ("title", "text", "words"),
    [
        ("Iron", "Ironically, it rusts.", ""),
        ("Iron", "Ironically, it rusts. It is iron.", "iron"),
        ("Animation", "An animal rusts.", ""),
        ("German language", "The Germanic languages rust.", ""),
        ("City", "Cities rust.", "Cities"),
        ("Glasses", "A glass rusts.", "glass"),
        ("Café (place)", "The cafe's roof rusts.", "cafe"),
    ],
)
def test_a_shared_english_stem_is_no_mention(index_of, title, text, words):
    others = [page(word, f"{word} income") for word in WORDS[:8]]
    index = index_of([page(title, "It rusts."), page("Decay", text), *others], language="en")

    def kinds(asked, listed):
        found = {
            each.id: each for each in index.related(asked, reasons=True, model="links").related
        }
        return {reason.kind for reason in found[listed].reasons}

    assert ("mentions_this" in kinds(title, "Decay")) == bool(words)
    assert ("mentioned_here" in kinds("Decay", title)) == bool(words)
    for suggestions in (
        index.suggest_links_to(title),
        index.suggest_links_from("Decay"),
        index.suggest_links_from(text=text),
    ):
        quoted = [each.words for each in suggestions if each.target.id == title and each.words]
        assert quoted == ([words] if words else [])
