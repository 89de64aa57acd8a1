import pytest

from seealso.changes import NeverRecommend
from support.invented_sites import page


@pytest.mark.parametrize("every", [2, 25], ids=["many", "few"])
def test_orphans_come_in_the_order_of_their_ids_also_after_changes(index_of, every):
    names = [f"p{number:03}" for number in range(100)]
    linked = [name for number, name in enumerate(names) if number % every]
    hub = page("hub", " ".join(f"[[{name}]]" for name in linked))
    index = index_of([hub, *(page(name, "words") for name in names)])
    index.apply([page("p010 late", "words"), NeverRecommend("p050")])
    found = [""]
    while some := index.orphans(3, found[-1]):
        found += [title.id for title in some]
    assert found[1:] == sorted({"hub", "p010 late", *names} - {"p050", *linked})
