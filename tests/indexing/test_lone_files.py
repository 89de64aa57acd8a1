"""A file is the same page, whether it arrives alone or with its folder."""

import pytest

from seealso import Index, build_index
from seealso.changes import Hide
from seealso.errors import BadInput
from seealso.indexing import add, sync
from support.source_files import write

NOTES = {"a.md": "otter river", "notes/b.md": "holt river", "notes/plan.md": "# Layoffs\nriver"}


def shown(folder):
    with Index(folder) as index:
        return {found.id for found in index.export()}


def hide_the_plan(folder):
    with Index(folder) as index:
        index.apply([Hide("Layoffs")])


def test_a_file_after_its_folder(tmp_path):
    site, index = write(tmp_path / "site", NOTES), tmp_path / "index"
    build_index([site, site / "notes/b.md"], index, language="en")
    hide_the_plan(index)
    write(site, {"notes/plan.md": "# Layoffs\nsoon", "notes/c.md": "eel", "d.md": "later"})
    update = add(index, [site / "notes/plan.md", site / "notes/c.md"])
    assert (update.added, update.changed) == (1, 1)
    assert shown(index) == {"a", "notes/b", "notes/c"}
    assert sync(index, site / "notes").added == 1
    assert shown(index) == {"a", "notes/b", "notes/c", "d"}


@pytest.mark.parametrize("way", ["--was", "--replace"])
def test_a_folder_after_its_file(tmp_path, way):
    site, index = write(tmp_path / "site", NOTES), tmp_path / "index"
    build_index(site / "notes/plan.md", index, language="en")
    hide_the_plan(index)
    with pytest.raises(BadInput, match=way):
        add(index, site)
    if way == "--was":
        sync(index, site, was=site / "notes/plan.md")
    else:
        build_index(site, index, replace=True)
    assert shown(index) == {"a", "notes/b"}
