# ruff: noqa: E501
import json

import polars as pl
import pytest

from seealso.errors import BadInput
from support.source_files import by_id, read, read_file, targets, text, visible

SHOPIFY_HEADERS = (
    "Handle,Title,Body (HTML),Type,Tags,Published,Status,Variant SKU,Variant Price,"
    "Variant Inventory Qty,Image Src,Cost per item",
    "URL handle,Title,Description,Type,Tags,Published on online store,Status,SKU,Price,"
    "Inventory quantity,Product image URL,Cost per item",
)
SHOPIFY_ROWS = """
teapot,Teapot,Stoneware &amp; cork.,Kitchen,"tea, pots",TRUE,active,TP-R,24.00,2,https://c.example/1.jpg,7
teapot,,,,,,,TP-B,20.50,3,https://c.example/2.jpg,7
teapot,,,,,,,,,,https://c.example/3.jpg,
bowl,Bowl,<p>Not yet.</p>,,,true,draft,BO,9,1,,3
bowl,,,,,,,BO-2,9,1,,3
mug,Mug,<p>For the till.</p>,,,false,active,,5,1,,2
"""
WOO_HEADERS = (
    "ID,Type,SKU,Name,Published,Visibility in catalog,Short description,Description,In stock?,"
    "Sale price,Regular price,Categories,Images,Parent,Cross-sells,Purchase note",
    "Kimlik,Tür,Stok kodu (SKU),İsim,Yayımlanmış,Katalogda görünürlük,Kısa açıklama,Açıklama,"
    "Stokta?,İndirimli satış fiyatı,Normal fiyat,Kategoriler,Görseller,Ebeveyn,Cross-sells,Not",
)
WOO_ROWS = r"""
21,"variation, virtual",TP-R,Teapot - Red,1,visible,,,0,"18,50",24,,,TP,,
11,variable,TP,Teapot,1,visible,A pot.,Stoneware.\nFor tea.,0,,,"Home > Tea, Pots\, pans","a.jpg, b.jpg",,"id:12",secret
22,variation,TP-B,Teapot - Blue,1,visible,,,1,,20,,,id:11,,
23,variation,TP-G,Teapot - Gold,0,visible,,,1,,2,,,id:11,,
12,simple,,Cup,1,visible,Only a short one.,,0,,8,,,,,
13,variable,BO,Bowl,'-1,visible,,Not yet.,1,,,,,,,
24,variation,,Bowl - Red,1,visible,,,1,,9,,,BO,,
14,simple,,Mug,1,hidden,,For staff.,1,,5,,,,,
"""


@pytest.mark.parametrize("header", SHOPIFY_HEADERS)
def test_shopifys_products(tmp_path, header):
    said = []
    pages = read_file(tmp_path, "p.csv", header + SHOPIFY_ROWS, said)
    assert [(p.id, bool(p.hidden)) for p in pages] == [("teapot", 0), ("bowl", 1), ("mug", 1)]
    teapot = pages[0]
    assert (teapot.title, text(teapot)) == ("Teapot", "Stoneware & cork.")
    assert (teapot.url, teapot.image) == ("/products/teapot", "https://c.example/1.jpg")
    assert teapot.fields == {"price": 20.5, "stock": 5}
    assert (teapot.categories, teapot.aliases) == (("Kitchen", "tea", "pots"), ("TP-R", "TP-B"))
    assert said[0].endswith("read as Shopify's products")


def test_an_export_of_no_products(tmp_path):
    with pytest.raises(BadInput, match="no pages found"):
        read_file(tmp_path, "p.csv", SHOPIFY_HEADERS[0])


def test_a_layout_yields_to_chosen_and_added_columns(tmp_path):
    rows = "Handle,Title,Body (HTML),Blurb,Size,url,hidden\na,A,long,short,9,/x/,\nb,B,t,u,1,,yes"
    pages = read_file(tmp_path, "p.csv", rows, columns={"text": "Blurb"}, fields=["Size"])
    assert (text(pages[0]), pages[0].url, pages[0].fields) == ("short", "/x/", {"Size": 9})
    assert visible(pages) == {"a"}


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_shopifys_products_with_nested_variants(tmp_path, suffix):
    variants = [{"sku": "A1", "price": "4.00"}, {"sku": "A2", "price": "3.00"}]
    product = {"handle": "a", "title": "A", "body_html": "<p>Tin.</p>", "variants": variants}
    (tmp_path / "p.json").write_text(json.dumps({"products": [product | {"tags": ["x", "y"]}]}))
    pl.DataFrame([product | {"tags": ["x", "y"]}]).write_parquet(tmp_path / "p.parquet")
    (page,) = read(tmp_path / f"p.{suffix}")
    assert (page.aliases, page.categories, page.fields) == (("A1", "A2"), ("x", "y"), {"price": 3})


@pytest.mark.parametrize("header", WOO_HEADERS)
def test_woocommerces_products(tmp_path, header):
    pages = by_id(read_file(tmp_path, "p.csv", header + WOO_ROWS))
    assert (set(pages), visible(pages.values())) == ({"11", "12", "13", "14"}, {"11", "12"})
    teapot = pages["11"]
    assert (text(teapot), teapot.summary, teapot.image) == (
        "Stoneware. For tea.",
        "A pot.",
        "a.jpg",
    )
    assert teapot.fields == {"price": 18.5, "in_stock": True}
    assert teapot.categories == ("Home", "Tea", "Pots, pans")
    assert (teapot.aliases, targets(teapot)) == (("TP", "TP-R", "TP-B"), ["12"])
    assert (text(pages["12"]), pages["12"].fields["in_stock"]) == ("Only a short one.", False)


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_ghosts_export(tmp_path, is_wrapped):
    def post(name, html, status="published", visibility="public"):
        names = {"id": name, "slug": name, "title": name.title()}
        return names | {"html": html, "status": status, "visibility": visibility}

    gated = '<!--kg-gated-block:begin nonMember:false memberSegment:"status:-free" -->'
    posts = [
        post("kiln", f'<p>See <a href="__GHOST_URL__/glaze/">it</a></p>{gated}Code 7<!--kg-gated-block:end-->'),
        post("glaze", "<p>Preview.</p><!--members-only--><p>Recipe.</p>", visibility="paid"),
        post("clay", "<p>Recipe.</p>", visibility="status:-free"),
        post("draft", None, "draft"),
        post("letter", "<p>By mail.</p>", "sent"),
    ]  # fmt: skip
    data = {
        "posts": posts,
        "tags": [{"id": 1, "name": "Pots"}, {"id": 2, "name": "#import"}],
        "posts_tags": [{"post_id": "kiln", "tag_id": tag} for tag in (1, 2)],
        "users": [{"id": 1, "name": "Ada", "password": "hash"}],
    }
    export = {"meta": {"exported_on": 1, "version": "5.0"}, "data": data}
    pages = read_file(tmp_path, "g.json", json.dumps({"db": [export]} if is_wrapped else export))
    shown = {page.id: text(page) for page in pages if not page.hidden}
    assert shown == {"kiln": "See it", "glaze": "Preview.", "clay": ""}
    assert (pages[0].url, pages[0].categories, targets(pages[0])) == (
        "/kiln/",
        ("Pots",),
        ["///glaze"],
    )


def test_nested_members(tmp_path):
    row = {"id": 3, "title": {"rendered": "Tea &#038; cake"}, "content": {"rendered": "<p>Hot</p>"}}
    row |= {"acf": {"price": 4}, "media": [{"src": "a.jpg"}]}
    rows = json.dumps([row, row | {"id": 4, "acf": None}])
    options = {"columns": {"image": "media.0.src"}, "fields": ["acf.price"]}
    one, other = read_file(tmp_path, "p.json", rows, **options)
    assert (one.title, text(one), one.image) == ("Tea & cake", "Hot", "a.jpg")
    assert (one.fields, other.fields) == ({"acf.price": 4}, {})


def test_null_is_no_value_but_may_be_a_title(tmp_path):
    rows = "title,text,date,url,tags,hidden,size\nNULL,NULL,NULL,\\N,NULL,NULL,NULL\nNone,None,NaT,null,null,,None"
    one, other = read_file(tmp_path, "p.csv", rows, fields=["size"])
    assert (one.title, text(one), one.date, one.url) == ("NULL", "", None, None)
    assert (one.categories, one.hidden, one.fields) == ((), None, {})
    assert (other.title, text(other), other.categories) == ("None", "None", ("null",))


def test_two_vague_dates_are_asked_about(tmp_path):
    with pytest.raises(BadInput, match=r"ambiguous.*--column date=NAME"):
        read_file(tmp_path, "p.csv", "title,text,created,timestamp\na,b,2020,2021")
