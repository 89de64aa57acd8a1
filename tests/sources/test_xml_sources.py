from html import escape

import pytest

from seealso.errors import BadInput, TooLarge
from seealso.pages import Link
from seealso.sources.reading import read_pages
from seealso.workers import Workers
from support.source_files import by_id, read, read_file, targets, text, visible

SITE = """<siteinfo><base>https://viki.example/wiki/Anasayfa</base><case>first-letter</case>
<namespaces><namespace key="1">Tartışma</namespace><namespace key="10">Şablon</namespace>
<namespace key="14">Kategori</namespace></namespaces></siteinfo>"""


def article(title, *texts, ns=0):
    revisions = "".join(
        f"<revision><timestamp>{2020 - i}-01-01T10:00:00Z</timestamp><text>{escape(body)}</text>"
        "</revision>"
        for i, body in enumerate(texts)
    )
    return f"<page><title>{title}</title><ns>{ns}</ns>{revisions}</page>\n"


def dump(folder, *articles):
    return by_id(read_file(folder, "dump", f"<mediawiki>{SITE}{''.join(articles)}</mediawiki>"))


def test_a_turkish_wiki(tmp_path):
    pages = dump(
        tmp_path,
        article("Bizans", "#YÖNLENDİRME [[Dersaadet]]"),
        article("İstanbul", "Yeni. [[kategori:Şehirler|ist]] [[en:Istanbul]]", "Eski."),
        article("Dersaadet", "#yönlendirme [[istanbul#Tarih]]"),
        article("Boğaz", "[[istanbul]]'da, [[bizans|orada]], [[ırmak_ağzı]]. {{Anlam ayrımı}}"),
        article("Tartışma:Boğaz", "Konuşma.", ns=1),
        article("Gizli", "__NOINDEX__ Sır."),
    )
    assert visible(pages.values()) == {"İstanbul", "Boğaz"}
    city = pages["İstanbul"]
    assert (text(city), city.categories) == ("Yeni.", ("Şehirler",))
    assert city.aliases == ("Bizans", "Dersaadet")
    assert city.url == "https://viki.example/wiki/%C4%B0stanbul"
    assert targets(pages["Boğaz"]) == ["İstanbul", "İstanbul", "Irmak ağzı"]
    assert pages["Boğaz"].disambiguation and not city.disambiguation


def test_markup_leaves_no_words(tmp_path):
    source = """{{Infobox film|director=[[Ann Lee]]|budget=9}}<!-- note -->
'''Tarka''' swims<ref name="a">{{cite|by=[[Press]]}}</ref><ref name=a/>&nbsp;{{convert|5|km}}.
[[File:T.jpg|thumb|200px|A photo]]
== Cast ==
=== Animals ===
{| class="wikitable"
|-
| align="left" | [[otter]]s || Tarka
|}
See [https://a.example the site].
== References ==
{{reflist}}"""
    page = dump(tmp_path, article("Tarka", source))["Tarka"]
    assert text(page) == "Tarka swims 5 km. Animals otters Tarka See the site."
    assert page.entries[0].links == (Link("Ann Lee"), Link("Otter", "otter", "Cast"))


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ('<!DOCTYPE m [<!ENTITY x SYSTEM "other.txt">]><mediawiki>&x;', BadInput, "entities"),
        ("<mediawiki>\n<page>\n<title>a", BadInput, "line 3: .*cut short"),
        ("<mediawiki>\n<page></title>", BadInput, "line 2: .*mismatched tag"),
        ("<mediawiki>" + "<a>" * 3000, TooLarge, "nested"),
        ("<feed></feed>", BadInput, "neither"),
    ],
    ids=["entity", "cut", "broken", "deep", "other"],
)
def test_bad_xml(tmp_path, content, error, message):
    with pytest.raises(error, match=message):
        read_file(tmp_path, "a.xml", content)


def post(number, body="", status="publish", more="", kind="post", date="2020-01-01 10:00:00"):
    return f"""<item><title>Post &amp;#8217;{number}</title>
    <link>https://blog.example/2020/p{number}/</link><wp:post_name>p{number}</wp:post_name>
    <content:encoded><![CDATA[{body}]]></content:encoded><wp:post_id>{number}</wp:post_id>
    <wp:post_date_gmt>{date}</wp:post_date_gmt><wp:status>{status}</wp:status>
    <wp:post_type>{kind}</wp:post_type>{more}</item>"""


def export(folder, *posts):
    start = '\n<?xml version="1.0"?><rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>'
    return by_id(read_file(folder, "blog.xml", f"{start}{''.join(posts)}</channel></rss>"))


def test_wordpress_text_and_links(tmp_path):
    body = """<!-- wp:paragraph -->[caption id="a"]An otter[/caption] [sic]\x0b [gallery]
    <a href="http://www.blog.example/2020/p2#more">two</a> <a href="/?p=3">three</a>
    <a href="https://other.example/2020/p4/">out</a>\n\nhttps://blog.example/old/p5/"""
    more = """<category domain="post_tag">R&amp;amp;D</category>
    <category domain="category" nicename="uncategorized">Uncategorized</category>
    <wp:comment><wp:comment_content>spam</wp:comment_content></wp:comment>"""
    page = export(tmp_path, post(1, body, more=more), *map(post, range(2, 6)))["1"]
    assert (page.title, page.categories) == ("Post ’1", ("R&D",))
    assert text(page) == "An otter [sic] two three out"
    assert targets(page) == ["2", "3", "5"]
    assert page.url == "https://blog.example/2020/p1/"


def test_wordpress_shows_only_what_is_public(tmp_path):
    noindex = """<wp:postmeta><wp:meta_key>_yoast_wpseo_meta-robots-noindex</wp:meta_key>
    <wp:meta_value>1</wp:meta_value></wp:postmeta>"""
    pages = export(
        tmp_path,
        post(1, kind="page"),
        *(post(s, "secret", s) for s in ("draft", "private", "future", "trash", "pending")),
        post(2, "secret", more="<wp:post_password>x</wp:post_password>"),
        post(3, "secret", date="2999-01-01 00:00:00"),
        post(4, "secret", more=noindex),
        post(5, "secret", kind="attachment"),
    )
    assert visible(pages.values()) == {"1"}
    assert "secret" not in repr(pages)


def test_the_real_dump_in_parallel(real_data):
    with Workers() as workers:
        pages = by_id(read_pages(real_data / "formats/enwiki-sample.xml.bz2", workers=workers))
    assert len(pages) == 106
    assert "ANOVA" in pages["Analysis of variance"].aliases
    for debris in ("{{", "[[", "<ref", "colspan", "accessdate", "thumb|"):
        assert not [page.id for page in pages.values() if debris in text(page)]


def test_the_real_export(real_data):
    pages = by_id(read(real_data / "formats/wordpress-export.xml.gz"))
    assert len(visible(pages.values())) == 224
    assert targets(pages["116"]) == ["67"]


@pytest.mark.parametrize("opener", ["{{ ", "[[ ", "<div>", "{| a=b\n"])
def test_unclosed_markup_is_dropped(tmp_path, opener):
    page = dump(tmp_path, article("A", opener * 5000 + "1 < 2 [[b]]"))["A"]
    assert (text(page), targets(page)) == ("1 < 2 b", ["B"])


@pytest.mark.parametrize(
    ("source", "target"),
    [("[[V: The Series]]", "V: The Series"), ("[[m:I]]", "M:I"),
     ("[[Bild: Zeitung]]", "Bild: Zeitung"), ("{{City|a=[[Holt]]}}", "Holt"),
     ("[[Special:MyLanguage/Holt|den]]", "Holt"), ("[[Holt\u200e]]", "Holt"), ("[[/B]]", "A/B"),
     ("[[w:Holt]] [[de:Holt]] {{cite book|by=[[Press]]}} [[/dev]]", "/dev")],
)  # fmt: skip
def test_links_that_look_like_something_else(tmp_path, source, target):
    others = (article(title, "x") for title in ("M:I", "/dev", "Bild: Zeitung"))
    pages = dump(tmp_path, article("A", source), *others)
    assert targets(pages["A"]) == [target]


def test_only_a_working_noindex_hides(tmp_path):
    words = ["__ENDEKSYOK__", "__KEIN_INDEX__", "__БЕЗ_ИНДЕКСА__", "__NÃOINDEXAR__"]
    others = ["<nowiki>__NOINDEX__</nowiki>", "__INDEX__", "__NOTOC__", "<!-- __NOINDEX__ -->"]
    pages = dump(tmp_path, *(article(i, f"{word} x") for i, word in enumerate(words + others)))
    assert visible(pages.values()) == set("4567")


def test_disambiguation_as_a_topic(tmp_path):
    marks = ["[[Category:Word-sense disambiguation]]", "[[Category:All disambiguation pages]]"]
    pages = dump(tmp_path, *map(article, "AB", marks))
    assert [page.disambiguation for page in pages.values()] == [False, True]


def test_a_dump_without_text_is_reported(tmp_path):
    warnings = []
    read_file(tmp_path, "dump", f"<mediawiki>{article('A', '')}</mediawiki>", warnings)
    assert "1 of 1 pages have no text" in warnings[0]


def meta(key, value):
    return (
        f"<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value>"
        "</wp:postmeta>"
    )


@pytest.mark.parametrize(
    ("body", "more", "public"),
    [("a [restrict][restrict]PAID[/restrict]PAID[/restrict] b", "", "a b"),
     ('a [mepr-active ifallowed="show"]PAID[/mepr-active]', "", "a"),
     ("a <!-- wp:jetpack/paywall /-->PAID", meta("_jetpack_newsletter_access", "subscribers"), "a"),
     ("a <!-- wp:premium-content/container -->PAID<!-- /wp:premium-content/container -->", "", "a"),
     ("PAID", meta("rcp_subscription_level", "any-paid"), ""),
     ("a [note]b[/note]", meta("_jetpack_newsletter_access", "everybody"), "a b")],
)  # fmt: skip
def test_text_for_members_is_left_out(tmp_path, body, more, public):
    assert text(export(tmp_path, post(1, body, more=more))["1"]) == public


def test_a_post_with_a_pattern_an_image_and_markup_in_its_title(tmp_path):
    ref = '<!-- wp:block {"ref":%d} /-->'
    more = f"{meta('_thumbnail_id', 4)}<excerpt:encoded>In short</excerpt:encoded>"
    page = export(
        tmp_path,
        post(1, ref % 2 + ref % 3, more=more).replace("Post", "H&lt;sub&gt;2&lt;/sub&gt;O"),
        post(2, "Shared", kind="wp_block"),
        post(3, "secret", "draft", kind="wp_block"),
        post(4, kind="attachment", more="<wp:attachment_url>/a.png</wp:attachment_url>"),
    )["1"]
    assert (page.title, text(page)) == ("H2O ’1", "Shared")
    assert (page.image, page.summary) == ("/a.png", "In short")


def test_a_damaged_byte_in_a_file_that_declares_its_encoding(tmp_path):
    content = '<?xml version="1.0" encoding="UTF-8"?>\n<mediawiki>ışık\n'.encode() + b"\xfd"
    with pytest.raises(BadInput, match="line 3: not utf-8"):
        read_file(tmp_path, "a.xml", content)
