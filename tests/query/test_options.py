"""Every declared option has an effect, and no value of one gets another value's cached list."""

import random

from seealso import Entry, Index, Page, Settings
from seealso.changes import Pin
from seealso.queries import DECLARATIONS

# Values that give different lists. A new option fails the test until it has some here.
VALUES = {
    "k": (3, 4),
    "offset": (1, 2),
    "model": ("trm", "rnd"),
    "exclude_linked": ("out", "both"),
    "exclude": (["p2"], ["p4"]),
    "categories": (["c0"], ["c1"]),
    "exclude_categories": (["c0"], ["c1"]),
    "max_in_links": (0, 1),
    "targets": (True,),
    "min_score": (0.0, 2.0),
    "diversity": (0.9,),
    "keep_copies": (True,),
    "exact": (),  # On so small a site, the usual search is exact too.
    "reasons": (True,),
    "scope": ("b", "any"),
    "section": (["s0"], ["s1"]),
    "exclude_section": (["s0"], ["s1"]),
    "where": (["n<20"], ["n<10"], ["group=@group"]),
    "prefer_recent": (30, 3_000),
    "ignore_pins": (True,),
}


def page(n):
    rng = random.Random({12: 10}.get(n, n))  # One page is a copy of another.
    words = rng.choices([f"word{n % 2}x{at}" for at in range(30)], k=40)
    links = {0: " [[p2]]", 4: " [[p0]] [[p2]] [[p6]]"}.get(n, "")
    return Page(
        f"p{n}",
        (Entry(" ".join(words) + links),),
        url=f"/s{n % 3}/{n}",
        categories=(f"c{n % 3}",),
        scope="b" if n % 5 == 3 else "a",
        fields={"n": n, "group": n % 4},
        date=f"{2000 + n % 20}-01-01",
    )


def test_each_value_gives_its_own_list(index_of):
    assert VALUES.keys() == DECLARATIONS.keys()
    index = index_of(list(map(page, range(120))), settings=Settings(targets=40))
    index.apply([Pin("p0", "p1")])

    def lists(source, **option):
        return tuple(source.related(title, **{"k": 200} | option) for title in ("p0", "p2"))

    for name, values in VALUES.items():
        found = [lists(index, **{name: value}) for value in values]
        assert len({lists(index), *found}) == len(values) + 1, name
        with Index(index.folder) as fresh:  # Whose cache has seen no other value.
            assert [lists(fresh, **{name: value}) for value in values[-1:]] == found[-1:], name
