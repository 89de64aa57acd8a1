import gzip
import json

from benchmarks.make_foldoc import make_pages, read_definitions
from benchmarks.related.hidden_links import hide_links
from seealso.pages import Entry, Link, Page

DICTIONARY = """

00-database-short
     A dictionary

den

   {holt}

holt
otter den

   <zoology, homes> Where {Otters} sleep, as
   {a map (http://example.org/map)} and {nobody} show.

   (2001-03-26)

otter

   A mammal.
"""


def test_a_dictd_file_becomes_pages_with_links_and_aliases(tmp_path):
    (tmp_path / "d.dict.dz").write_bytes(gzip.compress(DICTIONARY.encode()))
    holt, otter = make_pages(list(read_definitions(tmp_path / "d.dict.dz")))
    assert holt == {
        "title": "holt",
        "aliases": ["otter den", "den"],
        "text": "Where [[otter|Otters]] sleep, as a map and nobody show.",
        "categories": ["homes", "zoology"],
    }
    assert otter["text"] == "A mammal."


def test_a_hidden_pair_leaves_no_trace_in_either_page():
    def page(number):
        after, before = f"ad{(number + 1) % 40:02}", f"takma{(number - 1) % 40:02}"
        text = f"söz (bkz: {after}) `{before.upper()}` `:{after}` [[{after}|{after}]]"
        entry = Entry(text, links=(Link(before),))
        return Page(f"ad{number:02}", (entry,), aliases=(f"takma{number:02}",))

    pages, hidden, kept = hide_links([page(number) for number in range(40)], "tr", seed=0)
    assert sum(map(len, hidden.values())) == 8 and sum(map(len, kept.values())) == 72
    for left in pages:
        written = json.dumps(
            [left.entries[0].text, [link.target for link in left.entries[0].links]]
        )
        assert not any(other[2:] in written for other in hidden.get(left.id, ()))
        assert all(other[2:] in written for other in kept.get(left.id, ()))
