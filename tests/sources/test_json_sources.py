import bz2
import gzip
import io
import json
import lzma
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seealso.changes import MarkedPage
from seealso.errors import BadInput, TooLarge
from seealso.pages import Entry, Link, Page
from seealso.sources.io.limits import MAX_PAGE_SIZE
from seealso.sources.tables.jsonl import write_pages
from support.source_files import read, read_file, visible, write

ROW = '{"title": "ışık", "text": "güneşten gelen şey"}\n'
PAGE = Page("ışık", (Entry("güneşten gelen şey"),))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(tmp_path, pack):
    assert read_file(tmp_path, "export", pack(ROW.encode() * 2)) == [PAGE, PAGE]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1254"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n \n"])
def test_encodings_and_line_ends(tmp_path, encoding, end):
    content = (ROW * 2).replace("\n", end).encode(encoding)
    assert read_file(tmp_path, "a.jsonl", content) == [PAGE, PAGE]


def test_first_accent_far_into_the_file(tmp_path):
    plain = json.dumps({"title": "a", "text": "b " * 5000}) + "\n"
    assert read_file(tmp_path, "a.jsonl", plain * 300 + ROW)[-1] == PAGE


def test_a_named_encoding_overrides(tmp_path):
    assert read_file(tmp_path, "a.jsonl", ROW.encode("cp857"), encoding="cp857") == [PAGE]
    with pytest.raises(BadInput, match="line 2: not utf-8"):
        read_file(tmp_path, "a.jsonl", ROW.encode() + ROW.encode("cp1254"), encoding="utf-8")
    with pytest.raises(BadInput, match="unknown encoding"):
        read(tmp_path, encoding="zlib")


def test_one_damaged_byte_does_not_change_the_encoding(tmp_path):
    with pytest.raises(BadInput, match="line 2: not utf-8"):
        read_file(tmp_path, "a.jsonl", ROW.encode() + ROW.encode().replace(b"gelen", b"\xfd"))


def test_numbers_are_names_as_written(tmp_path):
    names = ["7", '"007"', "1.10", "123456789012345678901234567890"]
    rows = "".join(f'{{"title": {name}, "id": {name}, "text": ""}}\n' for name in names)
    pages = read_file(tmp_path, "a.jsonl", rows)
    assert [(p.id, p.title) for p in pages] == [(name.strip('"'),) * 2 for name in names]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"title": "a", "text": "b"', "not valid JSON"),
        ('{"title": "a", "text": "\\ud800"}', "not valid JSON"),
        ("[1]", "must be a JSON object"),
        ('{"text": "b"}', "'title' is missing"),
        ('{"title": "a"}', "'text' is missing"),
        ('{"title": " ", "text": "b"}', "title is empty"),
        ('{"title": true, "text": "b"}', "'title' must be a string"),
        ('{"title": "a", "text": ["b"]}', "'text' must be a string"),
        ('{"title": "a", "text": "b", "aliases": {}}', "'aliases' must be a list"),
        ('{"title": "a", "text": "b", "links": [{}]}', "needs a 'target'"),
        ('{"title": "a", "text": "b", "hidden": "maybe"}', "'hidden' must be true or false"),
        ('{"title": "a", "text": "b", "date": "soon"}', "'soon' is not a date"),
        ('{"title": "a", "text": "b", "vector": [1, "x"]}', "'vector' must be a list of finite"),
        ('{"title": "a", "text": "b", "fields": {"c": {}}}', "'c' must be text, a number"),
        ('{"title": "a", "text": "b", "editor_marks": [1]}', "pairs of strings"),
        ('{"title": "a", "text": "b", "x": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(BadInput, match=f"a.jsonl, line 3: .*{message}"):
        read_file(tmp_path, "a.jsonl", f"{ROW}\n{row}\n{ROW}")


def test_missing_empty_and_cut_files(tmp_path):
    with pytest.raises(BadInput, match="nowhere: no such file"):
        read(tmp_path / "nowhere")
    with pytest.raises(BadInput, match="the file is empty"):
        read_file(tmp_path, "a.jsonl", "\n")
    with pytest.raises(BadInput, match=r"a\.gz: cut short or damaged near byte"):
        read_file(tmp_path, "a.gz", gzip.compress(ROW.encode() * 100)[:-12])


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.jsonl", b'{"text": "'), ("a.json", b'[{"text": "'), ("a.csv", b"title,text\na,"),
     ("a.xml", b"<mediawiki><page><title>"), ("a.md", b"")],
)  # fmt: skip
def test_a_page_past_the_limit(tmp_path, name, start):
    content = gzip.compress(start) + gzip.compress(b"x" * 2**20) * ((MAX_PAGE_SIZE >> 20) + 3)
    content += gzip.compress(b'"}]')
    with pytest.raises(TooLarge, match="limit of 16 MiB"):
        read_file(tmp_path, f"{name}.gz", content)


def test_endless_expansion(tmp_path):
    content = gzip.compress(ROW.encode()) + gzip.compress(b"\n" * 2**22) * 1000
    with pytest.raises(TooLarge, match="expands"):
        read_file(tmp_path, "a.jsonl.gz", content)


@pytest.mark.parametrize("shape", ["[%s]", '{"count": 1, "pages": [%s], "next": null}', "%s"])
def test_json_arrays(tmp_path, shape):
    assert read_file(tmp_path, "a.json", shape % ROW.replace(",", ",\n")) == [PAGE]


def test_a_long_array_equals_its_lines(tmp_path):
    rows = [{"title": i, "text": f'ş "{i}" ' * (i % 300), "hidden": False} for i in range(2000)]
    lines = read_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, rows)))
    assert read_file(tmp_path, "a.json", json.dumps(rows)) == lines
    with pytest.raises(BadInput, match=r"line 10000: .*cut short"):
        read_file(tmp_path, "a.json", json.dumps(rows, indent=1)[:-16])


def test_rows_that_are_not_for_readers(tmp_path):
    fields = [{}, {"draft": True}, {"Status": "Trash"}, {"published": 0}, {"password": "x"},
              {"date": "2999-01-01"}, {"date": "2999-01-01", "hidden": False},
              {"status": "publish", "password": ""}]  # fmt: skip
    rows = [{"title": i, "text": "x"} | more for i, more in enumerate(fields)]
    assert visible(read_file(tmp_path, "a.json", json.dumps(rows))) == {"0", "6", "7"}


def test_objects_one_after_another(tmp_path):
    assert read_file(tmp_path, "a.json", ROW.replace(",", ",\n") * 2) == [PAGE, PAGE]


def test_a_bad_row_of_an_array_is_named(tmp_path):
    with pytest.raises(BadInput, match="line 4: the title is empty"):
        read_file(tmp_path, "a.json", f'{{"rows": [\n{ROW},{ROW},{ROW.replace("ışık", "")}]}}')


def test_a_language_is_a_scope_unless_another_is_given(tmp_path):
    more = [{"lang": "pt_BR"}, {"language": "tr", "scope": "v2"}, {"language": "Python"}]
    rows = json.dumps([{"title": "a", "text": "b"} | some for some in more])
    pages = read_file(tmp_path, "a.json", rows)
    assert [(p.scope, p.language) for p in pages] == [("pt-br", "pt-br"), ("v2", "tr"), ("", "")]
    assert [page.id for page in pages] == ["a", "v2/a", "a"]


def test_rows_behind_a_paywall_keep_only_their_preview(tmp_path):
    texts = [("<p>Free</p><!--members-only--><p>PAID</p>", "public"), ("PAID", "members")]
    rows = json.dumps([{"title": "a", "text": text, "visibility": who} for text, who in texts])
    assert [page.entries[0].text for page in read_file(tmp_path, "a.json", rows)] == ["Free", ""]


def test_rows_are_chosen_by_their_urls(tmp_path):
    urls = ["https://a.example/blog/a/", "/blog/old/b/", "/shop/c"]
    rows = json.dumps([{"title": i, "text": "b", "url": url} for i, url in enumerate(urls)])
    pages = read_file(tmp_path, "a.json", rows, include=["blog/**"], exclude_paths=["old/"])
    assert [page.url for page in pages] == urls[:1]


def test_a_folder_of_parts(tmp_path):
    write(tmp_path, {"1.jsonl": ROW, "2.jsonl.gz": gzip.compress(ROW.encode()), "README.md": "x"})
    assert read(tmp_path) == [PAGE, PAGE]


names = st.text('aış7"\\|,', min_size=1, max_size=4)
links = st.builds(Link, names, names | st.just(""), names | st.just(""))
entries = st.builds(
    Entry, st.text(), st.none() | names, st.sampled_from([None, "2024-01-31"]),
    st.lists(links, max_size=2).map(tuple), st.booleans(),
)  # fmt: skip


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(names, names, st.lists(entries, max_size=3), st.none() | st.booleans())
def test_written_pages_are_read_whole(tmp_path_factory, title, page_id, entries, hidden):
    values = {"price": 1.5, "new": True, "on": date(2024, 1, 31), "sizes": ("S",), "sku": "7"}
    fields = (page_id, ("b, c",), ("d",), "/e", hidden, True, "", "tr", values, (0.5, 2.0))
    fields += ("2020-01-02", "/a.png", "In short", (("pin", "f"),))
    out = io.BytesIO()
    write_pages([MarkedPage(title, tuple(entries), *fields)], out)
    rows = read_file(tmp_path_factory.mktemp("dump"), "a.jsonl", out.getvalue())
    assert rows[0] == MarkedPage(title, tuple(entries[:1]), *fields)
    assert [entry for row in rows for entry in row.entries] == entries
    assert {(row.id, row.title, row.hidden) for row in rows} == {(page_id, title, hidden)}
