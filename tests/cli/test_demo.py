"""The demo itself runs from the wheel, in tests/packaging."""


def test_it_leaves_a_folder_that_is_not_its_own(seealso, own_wiki):
    before = sorted(own_wiki.parent.rglob("*"))
    assert "not the demo's" in seealso("demo", "--out", own_wiki.parent, code=1).stderr
    assert sorted(own_wiki.parent.rglob("*")) == before
