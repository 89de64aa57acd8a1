from concurrent.futures import ThreadPoolExecutor

import pytest

from seealso import changes
from seealso.changes import (
    Block,
    ById,
    DeleteEntry,
    DeletePage,
    Hide,
    JudgeLink,
    MarkedPage,
    Pin,
    Rename,
)
from seealso.errors import BadInput, TooLarge, UnknownTitle
from seealso.pages import Entry, Link, Page
from seealso.storage.store import Store
from seealso.storage.writes.batches import apply_changes
from support.store_sites import (
    change,
    entry,
    links_in,
    page,
    pages_in,
    query,
    state,
    texts_in,
    visible_in,
)


def goal_of(index, target):
    change(index, Page("probe", (Entry("", links=(Link(target),)),)))
    return next(goal for source, _, goal in links_in(index) if source == "probe")


@pytest.mark.parametrize(
    ("target", "goal"),
    [
        ("C#", "C#"),
        ("c#", "C#"),
        ("C##History", "C#"),
        ("C#History", "C"),
        ("C# basics", ""),
        ("F#", ""),
        ("Holt#Size#Depth", "holt"),
        ("DEN", "holt"),
        ("Otter", "big"),
        ("OTTER", "otter"),
        ("cafe", ""),
        ("CAFE\u0301", "café"),
    ],
)
def test_how_links_resolve(index, target, goal):
    change(index, *map(page, ["C", "C#", "F", "café"]), page("Otter", id="big"))
    assert goal_of(index, target) == goal


def test_a_tie_goes_to_a_visible_page_and_then_to_the_smallest_id(index):
    change(index, page("twin", id="b"), page("twin", id="a"))
    assert goal_of(index, "twin") == "a"
    change(index, Hide("a"))
    assert ("probe", "twin", "b") in links_in(index)


def test_a_failed_batch_changes_nothing(index):
    before = pages_in(index), state(index)
    with pytest.raises(UnknownTitle, match="did you mean 'otter'"):
        change(index, page("new", "unheard words"), DeletePage("kiln"), Hide("oter"))
    assert (pages_in(index), state(index)) == before


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (page(""), "title is empty"),
        (page(" \t"), "title is empty"),
        (page(7), "title must be text"),
        (page("a\0b"), "title holds a NUL"),
        (page("a", "b\0"), "'a': the text holds a NUL character, at character 2"),
        (page("a", "b\ud800"), "text holds half of a surrogate pair"),
        (page("a", aliases="den"), "aliases must be a list"),
        (page("a", categories=("",)), "categories is empty"),
        (page("a", url="\udc80"), "URL holds half"),
        (MarkedPage("a", marks=(("bless", ""),)), "not an editor's mark"),
        (Page("a", ("text",)), "must be an Entry"),
        (Page("a", (Entry("b", date="31.12.2020"),)), "not ISO 8601"),
        (Page("a", (Entry("b", links=(Link("\0"),)),)), "a link holds a NUL"),
        (Page("a", (Entry("b", links=("otter",)),)), "must be a Link"),
        (entry("a", ""), "entry id is empty"),
        (Rename("otter", ""), "Rename: the title is empty"),
        (Rename("otter", "holt"), "exists already"),
        (Hide("\ud800"), "surrogate"),
        (Pin("holt", "den"), "the same page"),
        (JudgeLink("otter", "holt", "maybe"), "a verdict is"),
        ("otter", "not a change"),
    ],
)
def test_bad_changes_are_refused_by_name(index, bad, message):
    with pytest.raises(BadInput, match=message):
        change(index, bad)
    assert state(index).head == 0


def test_names_are_tidied_as_in_a_file(index):
    change(index, entry("café", "1", "old"), Hide("otter"), entry(" cafe\u0301 ", "1 ", "new"))
    change(index, Rename("kiln", "ose\u0301 "))
    assert texts_in(index)["café"] == ["new"]
    assert "osé" in visible_in(index)


def test_text_that_only_spells_an_escape_is_fine(index):
    change(index, page("json", r"write \u0000 for NUL"))
    assert texts_in(index)["json"] == [r"write \u0000 for NUL"]


def test_limits(index):
    longest = "a" * changes.MAX_TEXT_CHARACTERS
    for batch in (
        [Hide("otter")] * (changes.MAX_CHANGES + 1),
        [page("a" * (changes.MAX_NAME_CHARACTERS + 1))],
        [page("a", longest + "a")],
        [page(title, longest) for title in "abcd"],
    ):
        with pytest.raises(TooLarge):
            change(index, *batch)


@pytest.mark.parametrize(
    "once",
    [
        page("otter", "new [[text]]", aliases=("lutra",), categories=("animals",), url="/otter"),
        entry("otter", "1", "more"),
        DeletePage("otter"),
        DeletePage(ById("otter")),
        DeleteEntry("0"),
        Rename("otter", "lutra"),
        Rename(ById("otter"), "lutra"),
        Hide("otter"),
        Pin("otter", "kiln"),
        Block("otter", "holt"),
        JudgeLink("otter", "beaver", "rejected"),
    ],
)
def test_a_retry_changes_and_logs_nothing(index, once):
    # Other pages answer to the same names, and must not be hit the second time.
    change(index, entry("Otter", "0"), page("otter", id="9"), page("lair", aliases=("DEN",)))
    first = change(index, once)
    after = pages_in(index)
    second = change(index, once)
    assert (first.changed, second.changed, second.position) == (1, 0, first.position)
    assert pages_in(index) == after


def test_a_name_can_be_deleted_again_once_a_page_has_it_anew(index):
    change(index, page("Otter"), DeletePage("otter"))
    change(index, page("otter"), DeletePage("otter"))
    assert {"otter", "Otter"} & visible_in(index) == {"Otter"}


def test_a_late_retry_does_not_undo_a_newer_write(index):
    first = change(index, page("otter", "old"), request_id="r1")
    change(index, page("otter", "new"))
    again = change(index, page("otter", "old"), request_id="r1")
    assert (again.repeated, again.position) == (True, first.position)
    assert texts_in(index)["otter"] == ["new"]
    with pytest.raises(BadInput, match="other changes"):
        change(index, page("otter", "other"), request_id="r1")


def test_request_ids_are_forgotten_in_time(index):
    change(index, Hide("otter"), request_id="old")
    with Store.open(index) as store, store.write() as db:
        db.execute("UPDATE requests SET time = time - ?", (changes.REQUEST_ID_SECONDS + 1,))
    change(index, Hide("holt"), request_id="new")
    assert query(index, "SELECT id FROM requests") == [("new",)]


def test_a_writer_must_say_which_of_two_pages(index):
    change(index, page("twin", id="1"), page("twin", id="2"))
    with pytest.raises(BadInput, match="names 2 pages"):
        change(index, DeletePage("twin"))


def test_deleting_what_is_missing(index):
    assert change(index, DeletePage("nobody"), DeleteEntry("9")).missing == ("nobody", "9")
    with pytest.raises(UnknownTitle):
        change(index, DeletePage("kiln"), DeletePage("nobody"), must_exist=True)
    assert "kiln" in visible_in(index)


def test_records_of_one_page_in_a_batch_are_its_entries(index):
    change(index, page("otter", "one"), entry("holt", "1", "x"), page("otter", "two", hidden=True))
    assert texts_in(index)["otter"] == ["", ""]  # One record hides the page, and so all its text.
    change(index, entry("otter", "1", "moved"))
    assert texts_in(index)["otter"] == ["", "", "moved"]
    assert len(texts_in(index)["holt"]) == 1
    assert "otter" not in visible_in(index)


def test_an_entry_costs_the_same_under_a_long_title(index):
    def steps_to_add(store, title):
        steps = []
        with store.writer() as db:
            db.set_progress_handler(lambda: steps.append(1), 10)
        apply_changes(store, [entry(title, f"{title} new", "river [[otter]]")])
        return len(steps)

    with Store.open(index) as store:
        apply_changes(store, [entry("long", f"e{n}", "river [[otter]]") for n in range(3_000)])
        apply_changes(store, [entry("short", "s", "river [[otter]]")])
        assert steps_to_add(store, "long") < 1.5 * steps_to_add(store, "short")


def test_choices_follow_a_rename(index):
    change(index, Hide("otter"), Pin("holt", "otter"), Block("otter", "kiln"))
    with Store.open(index) as store, store.write() as db:
        values = "'1', 'Otter', key FROM identities WHERE page_id = 'otter'"
        db.execute(f"INSERT INTO items (id, title, identity) SELECT {values}")
    change(index, Rename("otter", "lutra"))
    assert pages_in(index)["lutra"].marks == (("hide", ""), ("block", "kiln"))
    assert pages_in(index)["holt"].marks == (("pin", "lutra"),)
    assert query(index, "SELECT page_id FROM items JOIN identities d ON d.key = identity") == [
        ("lutra",)
    ]

    change(index, page("lutra", "rewritten"))
    assert ("trout", "otter", "lutra") in links_in(index)
    change(index, page("otter", "sent again under its old title"))
    assert not {"otter", "lutra"} & visible_in(index)


def test_a_hide_after_a_rename_covers_the_old_id(index):
    change(index, Rename("otter", "lutra"), Hide("lutra"), page("otter", "from an old export"))
    assert not {"otter", "lutra"} & visible_in(index)


def test_a_hide_outlives_its_page_and_can_still_be_taken_back(index):
    change(index, Hide("otter"), DeletePage("otter"), page("otter", hidden=False))
    assert "otter" not in visible_in(index)
    change(index, DeletePage("otter"), Hide("otter", on=False), page("otter"))
    assert "otter" in visible_in(index)


def test_a_choice_about_a_pair_can_be_taken_back_after_one_page_is_gone(index):
    change(index, page("brief"), Pin("otter", "brief"), Block("brief", "otter"))
    change(index, JudgeLink("brief", "otter", "rejected"), DeletePage("brief"))
    change(index, Pin("otter", "brief", on=False), Block("otter", "brief", on=False))
    change(index, JudgeLink("brief", "otter", None))
    assert query(index, "SELECT * FROM pair_marks") == []
    with pytest.raises(UnknownTitle):
        change(index, Pin("otter", "brief", on=False))


def test_writers_in_several_threads_and_stores_lose_nothing(index):
    def write(number):
        store = stores[number % 2]
        apply_changes(store, [entry("busy", str(number), f"shared{number // 4} [[otter]]")])

    with Store.open(index) as one, Store.open(index) as other, ThreadPoolExecutor(4) as pool:
        stores = one, other
        list(pool.map(write, range(40)))
    assert len(texts_in(index)["busy"]) == 40
    assert query(index, "SELECT count(*) FROM terms WHERE text LIKE 'shared%'") == [(10,)]
