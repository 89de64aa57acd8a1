"""A format that is registered is read everywhere."""

import polars as pl

from seealso.pages import Entry, Page
from seealso.sources import formats
from seealso.sources.formats.base import TableFormat
from seealso.sources.tables.table import read_table
from support.source_files import read, write


class Glossary(TableFormat):
    """Lines such as "otter = A mammal"."""

    NAMES, DATA_SUFFIXES, UNIT = ("glossary",), (".gloss",), "line"

    def fits(self, sample):
        return sample.suffix in self.DATA_SUFFIXES

    def frames(self, job):
        rows = [line.split("=") for line in job.table.read_text().splitlines()]
        frame = pl.DataFrame(rows, ["title", "text"], orient="row")
        return {}, [frame.with_row_index("line", 1)]


def test_a_new_format_is_one_class_and_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "FORMATS", (Glossary(), *formats.FORMATS))
    write(tmp_path, {"a.gloss": "otter = <p>A mammal</p>", "a.txt.bak": "otter = A mammal"})
    pages = [Page("otter", (Entry("A mammal"),))]
    assert read(tmp_path / "a.gloss") == read(tmp_path) == pages
    assert read(tmp_path / "a.txt.bak", format="glossary") == pages
    (rows,) = read_table(tmp_path / "a.gloss", {"title": ()}, ["title"])
    assert rows.strings("title") == ["otter"]
