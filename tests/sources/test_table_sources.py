import csv
import io
import random
import zipfile
from datetime import UTC, date, datetime
from unicodedata import normalize

import openpyxl
import polars as pl
import pytest
import xlwt

from seealso.errors import BadInput, TooLarge
from seealso.pages import Entry, Link, Page
from seealso.sources.options import ReadOptions
from seealso.sources.reading import read_pages, separate_links
from seealso.sources.tables.table import read_table
from support.source_files import by_id, read, read_file, targets, write

CLEAN = "başlık,metin,tarih\nışık,güneşten gelen şey,2024-01-31\n007,öğrenci ajan,2024-02-01\n"
PAGES = [
    Page("ışık", (Entry("güneşten gelen şey", date="2024-01-31"),), date="2024-01-31"),
    Page("007", (Entry("öğrenci ajan", date="2024-02-01"),), date="2024-02-01"),
]
ROLES = {"user": ["user id", "kullanıcı"], "item": ["movie id", "film"],
         "rating": ["score", "puan"], "time": ["timestamp"]}  # fmt: skip


def ratings(folder, content, name="r.csv", **options):
    path = write(folder, {name: content}) / name
    rows = []
    for b in read_table(path, ROLES, [*ROLES][:3], ReadOptions(**options), headerless=[*ROLES]):
        rows += zip(b.strings("user"), b.strings("item"), b.numbers("rating"), strict=True)
    return rows


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "turkish excel": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1254"),
    "title row": "Sözlük, Ocak\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n \n"),
    "capitals": CLEAN.replace("başlık,metin", "BAŞLIK , METİN"),
    "decomposed": normalize("NFD", CLEAN),
    "quoted": "".join('"' + row.replace(",", '", "') + '"\n' for row in CLEAN.splitlines()),
    "empty column": CLEAN.replace("\n", ",\n"),
    "no last line end": CLEAN.replace("2024-01-31", "31/1/24").replace("2024-02-01\n", "1/2/24"),
    "header again": CLEAN.replace("007", "başlık,metin,tarih\n007"),
    "totals": CLEAN + "Toplam,,\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(tmp_path, way):
    assert read_file(tmp_path, "a.csv", SAVED[way]) == PAGES


@pytest.mark.parametrize(
    "date", ["31.01.2024", "1/31/2024", "31 Ocak 2024", "Jan 31, 2024", "2024/01/31", "45322",
             "20240131", "31-Jan-24", "31.01.2024 00:00 ~ 00:15"],
)  # fmt: skip
def test_date_spellings(tmp_path, date):
    (page,) = read_file(tmp_path, "a.csv", f"title;text;date\na;b;{date}\n")
    assert page.entries[0].date == "2024-01-31"


def test_an_ambiguous_date_needs_its_order(tmp_path):
    content = "title,text,date\na,b,01/02/2024\n"
    with pytest.raises(BadInput, match=r"line 2: .*ambiguous.*--date-order"):
        read_file(tmp_path, "a.csv", content)
    (page,) = read_file(tmp_path, "a.csv", content, date_order="mdy")
    assert page.entries[0].date == "2024-01-02"


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in (["Sözlük"], [], ["Başlık", "Metin", "Tarih"]):
        sheet.append(row)
    for page in PAGES:
        entry = page.entries[0]
        sheet.append([page.title, entry.text, datetime.fromisoformat(entry.date)])
    sheet.append([1984.0, 42])
    book.save(path := tmp_path / "a.xlsx")
    assert read(path) == [*PAGES, Page("1984", (Entry("42"),))]
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "bare.xlsx", "w") as bare:
        for name in set(whole.namelist()) - {"_rels/.rels"}:
            bare.writestr(name, whole.read(name))
    assert len(read(tmp_path / "bare.xlsx")) == 3
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(BadInput, match="--sheet"):
        read(path)
    assert len(read(path, sheet="data")) == 3
    with pytest.raises(BadInput, match="cut short"):
        read_file(tmp_path, "b.xlsx", path.read_bytes()[:-100])


def test_xls_and_a_table_away_from_the_corner(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([["title", "text"], ["Işık", 1984], [None, "x"]], 3):
        for column, cell in enumerate(cells, 2):
            sheet.write(row, column, cell)
    book.save(path := tmp_path / "a.xls")
    pages = read_pages(path, ReadOptions(columns={"text": "4"}))
    assert next(pages) == Page("Işık", (Entry("1984"),))
    with pytest.raises(BadInput, match="row 6: the title is empty"):
        next(pages)


def ods(path, *rows):
    cell = '<table:table-cell office:value-type="string"><text:p>%s</text:p></table:table-cell>'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">'
        f"{''.join(cell % text for text in cells)}</table:table-row>"
        for count, *cells in rows
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{body}</table:table>')
    return path


def test_ods(tmp_path):
    path = ods(tmp_path / "a.ods", (1, "başlık", "metin"), (2, "ışık", "şey"))
    assert read(path) == [Page("ışık", (Entry("şey"),))] * 2


@pytest.mark.parametrize("rows", [50, 50_000])
def test_a_workbook_that_repeats_a_long_cell_is_refused(tmp_path, rows):
    path = ods(tmp_path / "a.ods", (1, "title", "text"), (rows, "a", "x" * 2**20))
    with pytest.raises(TooLarge, match="limit"):
        read(path)


SHOP = """name;description;price;In stock;sizes;added;sku;cost;category;summary;image;vector
Mug;A mug;1.299,50 TL;EVET;S|M;31.01.2024;007;3;Cups;Holds tea;/mug.png;[0.5, 1e-3]
Cup;A cup;ask us;no;L;;12;4;Cups;;;
"""


def test_named_columns_are_kept_with_their_types_and_the_others_are_named(tmp_path):
    warnings, names = [], ("price", "in_stock", "sizes", "added", "sku", "category")
    mug, cup = read_file(
        tmp_path, "a.csv", SHOP, warnings, fields=names, base_url="https://a.example"
    )
    values = (1299.5, True, ("S", "M"), date(2024, 1, 31), "007", "Cups")
    assert mug.fields == dict(zip(names, values, strict=True))
    assert (cup.fields["price"], cup.fields["in_stock"]) == ("ask us", False)
    assert cup.fields["sizes"] == ("L",) and "added" not in cup.fields
    assert (mug.categories, mug.summary) == (("Cups",), "Holds tea")
    assert (mug.image, mug.vector, cup.vector) == ("https://a.example/mug.png", (0.5, 0.001), None)
    assert len(warnings) == 1 and "did not keep 'cost'; --field" in warnings[0]


def test_an_ambiguous_price_is_refused(tmp_path):
    with pytest.raises(BadInput, match=r"line 2: the field 'price': '1,299' is ambiguous"):
        read_file(tmp_path, "a.tsv", "title\ttext\tprice\na\tb\t1,299\n", fields=["price"])


def test_a_guessed_encoding_is_named(tmp_path):
    warnings, content = [], "title,text\nOtter,It hunts in a river.\nCitroën,A car.\n"
    assert read_file(tmp_path, "a.csv", content.encode("cp1252"), warnings)[1].title == "Citroën"
    assert "guessed as Windows-1252" in warnings[0]


@pytest.mark.parametrize("separator", ",;\t|")
def test_prose_does_not_hide_the_separator(tmp_path, separator):
    out, prose = io.StringIO(), "one, two, three; four | five:: six, seven"
    csv.writer(out, delimiter=separator).writerows([["title", "text"], *[["a", prose]] * 3])
    pages = read_file(tmp_path, "a.csv", "Pages, all of them\n" + out.getvalue())
    assert pages == [Page("a", (Entry(prose),))] * 3


def test_parquet(tmp_path):
    columns = {"id": [7.0, None], "Title": ["a", "b"], "body": ["c", "d"],
               "aliases": [["Smith, John"], None]}  # fmt: skip
    pl.DataFrame(columns).write_parquet(path := tmp_path / "a[1].parquet")
    assert read(path) == [Page("a", (Entry("c"),), "7", ("Smith, John",)), Page("b", (Entry("d"),))]
    with pytest.raises(BadInput, match="cut short"):
        read_file(tmp_path, "b.parquet", path.read_bytes()[:-20])


def test_a_parquet_file_that_expands_too_far_is_refused(tmp_path):
    path = tmp_path / "a.parquet"
    pl.DataFrame({"title": ["a"], "text": ["x" * 2**26]}).write_parquet(path, statistics=False)
    with pytest.raises(TooLarge, match="expands to more than"):
        read(path)


def test_the_id_beside_an_entry_is_the_entrys(tmp_path):
    pages = read_file(tmp_path, "a.csv", "id,başlık,entry\n1,su,ıslak\n2,su,hayat\n")
    assert [(page.id, page.entries[0].id) for page in pages] == [("su", "1"), ("su", "2")]


@pytest.mark.parametrize("cell", ["a|b c", "a; b c", "a, b c", "['a', 'b c']", "[[a]], [[b c]]"])
def test_lists_in_cells(tmp_path, cell):
    (page,) = read_file(tmp_path, "a.tsv", f"title\ttext\ttags\nt\tx\t{cell}\n")
    assert page.categories == ("a", "b c")


def test_choosing_columns(tmp_path):
    content = "name,body,content,summary\na,b,c,d\n"
    with pytest.raises(BadInput, match=r"ambiguous: 'body'.* and 'content'"):
        read_file(tmp_path, "a.csv", content)
    for choice in ("Content", "3"):
        pages = read_file(tmp_path, "a.csv", content, columns={"text": choice})
        assert pages == [Page("a", (Entry("c"),), summary="d")]
    pages = read_file(tmp_path, "a.csv", "a,b\nc,d\n", columns={"title": "2", "text": "1"})
    assert [page.title for page in pages] == ["b", "d"]


@pytest.mark.parametrize(
    ("row", "message"),
    [("c,d,e", "expected 2 cells but found 3"), ("c", "expected 2 cells but found 1"),
     ('c,"d', "a quoted cell is not closed"), (",d", "the title is empty")],
)  # fmt: skip
def test_a_broken_row_is_named(tmp_path, row, message):
    with pytest.raises(BadInput, match=f"a.csv, line 4: {message}"):
        read_file(tmp_path, "a.csv", f'title,text\na,"b\nb"\n{row}\nf,g\n')


def test_quotes_in_unquoted_tsv_are_text(tmp_path):
    pages = read_file(tmp_path, "a.tsv", 'title\ttext\na\t"Hi" he said\nb\t"open\nc\td\n')
    assert [page.entries[0].text for page in pages] == ['"Hi" he said', '"open', "d"]


@pytest.mark.parametrize(
    "content",
    ["userId,movieId,rating\n1,007,3.5\n1,7,4\n", "1\t007\t3.5\t88\n1\t7\t4\t89\n",
     "1::007::3.5::88\n1::7::4::89\n", "1|007|3.5\n1|7|4\n", "1 007 3.5\n1 7 4\n",
     "1;007;3,5\n1;7;4,0\n", "Puanlar\nPUAN;Film;Kullanıcı\n3,5;007;1\n4;7;1\n",
     '{"user":1,"item":"007","rating":3.5}\n{"user":1,"item":7,"rating":4}\n'],
)  # fmt: skip
def test_ratings_in_usual_shapes(tmp_path, content):
    assert ratings(tmp_path, content, "r.dat") == [("1", "007", 3.5), ("1", "7", 4)]


def test_a_turkish_header_above_many_digits(tmp_path):
    content = "kullanıcı;film;puan\r\n" + "1;2;3,5\r\n" * 5000
    assert ratings(tmp_path, content.encode("cp1254")) == [("1", "2", 3.5)] * 5000


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b,c\n1,2,3\n", "line 1: the column 'user' is missing"),
     ("user,item,score,puan\n1,2,3,4\n", "line 1: the columns are ambiguous"),
     ("user,item,rating\n1,2,3\n1,2,nan\n", "line 3: the rating 'nan' is not a number"),
     ("user,item,rating\n1,2,3,5\n", "line 2: expected 3 cells"),
     ("user,item,rating,time\n1,3,964982703\n", "line 2: expected 4 cells"),
     ("user;item;rating\n1;2;1,234\n", "line 2: the rating '1,234' is ambiguous")],
)  # fmt: skip
def test_bad_ratings(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        ratings(tmp_path, content)


@pytest.mark.parametrize(
    "time", ["1706696100", "2024-01-31 10:15:00", "2024-01-31T13:15:00+03:00", "31.01.2024 10:15"]
)
def test_times(tmp_path, time):
    write(tmp_path, {"a.csv": f"user,time\n1,{time}\n"})
    (batch,) = read_table(tmp_path / "a.csv", ROLES, ["user"])
    assert batch.times("time")[0] == datetime(2024, 1, 31, 10, 15, tzinfo=UTC).timestamp()


def test_both_splitters_agree_with_the_csv_module(tmp_path):
    rng = random.Random(0)
    rows = [[f"u{i}", "ş" * 90 + str(i)] for i in range(20_000)]
    for row in rows[4000:7000]:  # Quoted cells that span blocks, between blocks with few quotes.
        row[1] += "".join(rng.choices('a,"\n', k=40)) + "z"
    for row in rows[::97]:
        row[1] += ', "b"'
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([["user", "item"], *rows])
    batches = list(read_table(write(tmp_path, {"a": out.getvalue()}) / "a", ROLES, ["user"]))
    assert len(batches) > 2
    assert [list(row) for b in batches for row in b.frame.select("user", "item").rows()] == rows
    assert batches[-1].lines[-1] == out.getvalue().count("\n")


def test_a_table_of_links(tmp_path):
    write(tmp_path, {
        "pages.csv": "id,title,text\n1,otter,a\n2,1,b\n3,Işık,c\n",
        "links.csv": "From;To;Section\n1;3;Home\nışık;otter;\nnobody;1;\n",
    })  # fmt: skip
    (path,), options = separate_links(
        [tmp_path / "links.csv", tmp_path / "pages.csv"], ReadOptions()
    )
    warnings = []
    pages = by_id(read_pages(path, options, warn=warnings.append))
    assert pages["1"].entries[0].links == (Link("3", section="Home"),)
    assert (targets(pages["2"]), targets(pages["3"])) == ([], ["otter"])
    assert "'nobody'" in warnings[0]


def test_an_export_with_html_and_relative_urls(tmp_path):
    content = "post_title,post_content,url\na,<p>R&amp;D</p><p>b</p>,/a/\n"
    pages = read_file(tmp_path, "a.csv", content, base_url="https://a.example")
    assert pages == [Page("a", (Entry("R&D\n\nb"),), url="https://a.example/a/")]


def test_numbers_as_pandas_and_spreadsheets_write_them(tmp_path):
    content = "id,title,text,price\n7.0,1.0,a,1.25E+01\n8.0,2.0,b,１２\nTotal,,,24.5\n"
    pages = read_file(tmp_path, "a.csv", content, fields=["price"])
    assert [(p.id, p.title, p.fields["price"]) for p in pages] == [
        ("7", "1.0", 12.5),
        ("8", "2.0", 12),
    ]
