"""The step that reads a page's text: its formats, its paywalls and its drafts."""

import pytest

from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page
from seealso.sources.cleaning import cleaned, read_free_text
from seealso.sources.python_values import pages_in
from seealso.sources.text_formats import detect_text_format


def read(text, url=None, **entry):
    return cleaned(Page("Otter", (Entry(text, **entry),), url=url))


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and b > c, then a <b and c> d.",
        "A List<String> or a Map<K, V>, after #include <stdio.h>.",
        "<p> starts a paragraph, and </p> ends it.",
        "The <b>bold</b> element is older than <strong>.",
        "Use a <br> to break a line.",
        "Write `<a href='/a'>a</a>` or `[a](/a)`.",
        "Mail <otter@example.org>, or see <https://example.org>. <3",
        "# install it\nmake *.c && f(**kwargs) # twice\nx = a[i](y) * 2 ** n",
        "def f():\n    '''Return {{x}}.'''\n    return [[1, 2]] == y",
        "Lives in a [[holt]], as (bkz: su samuru) and `dere` say.\n- one\n- two",
        "R&amp;D at AT&T [citation needed] costs 5 * 3 = 15.",
    ],
)
def test_plain_text_and_code_stay_as_they_are(text):
    assert read(text).entries == (Entry(text),)


@pytest.mark.parametrize(
    ("text_format", "text"),
    [
        ("html", '<blockquote>It <b>sleeps</b> in <a href="/holt">a den</a>.</blockquote>'),
        ("html", '<ol><li>It sleeps in <a href="https://a.example/holt/">a den</a>.</ol>'),
        ("html", '<!-- wp:paragraph --><P>It sleeps in <A HREF="holt#top">a den</A>.</P>'),
        ("html", '<em>It</em> sleeps in <a href="/holt?utm_source=x">a den</a>.<br>'),
        ("html", 'It sleeps in <a href="holt.html">a&nbsp;den</a>.<img src="a.png">'),
        ("html", '<html><nav>Home</nav><h1>Otter</h1><p>It sleeps in <a href="holt">a den</a>.'),
        ("markdown", "It *sleeps* in [a den](/holt)."),
        ("markdown", "# Otter\r\n\r\nIt sleeps in [a den][1].\r\n\r\n[1]: https://a.example/holt"),
        ("markdown", "---\nlayout: post\n---\nIt sleeps in [a den](holt)."),
    ],
)
def test_markup_gives_its_words_and_links(text_format, text):
    expected = Entry("It sleeps in a den.", links=(Link("//a.example/holt", "a den"),))
    assert detect_text_format(text) == text_format
    for declared in ({}, {"text_format": text_format}):
        assert read(text, "https://a.example/otter", **declared).entries == (expected,)


def test_wiki_text_gives_its_links_and_categories():
    page = read("It sleeps<ref>Kruuk</ref> in [[holt|a den]].\n[[Category:Mammals]]")
    assert page.entries[0].text == "It sleeps in a den."
    assert (page.entries[0].links, page.categories) == ((Link("Holt", "a den"),), ("Mammals",))


def test_markdown_keeps_names_and_code():
    text = "## Use\n\n[[C#]] has a List<T>, **unlike** [[TCP/IP]] or [it](../go.md): `a<b`"
    (entry,) = cleaned(Page("Otter", (Entry(text),), "a/b/otter")).entries
    assert entry.text == "Use\n\nC# has a List<T>, unlike TCP/IP or it: `a<b`"
    assert [link.target for link in entry.links] == ["C#", "TCP/IP", "a/go"]
    assert not entry.markup


def test_html_keeps_the_links_that_were_typed_into_it():
    assert read("<p>(bkz: dere) ve [[holt]]</p>").entries == (Entry("(bkz: dere) ve [[holt]]"),)


def test_a_declared_format_wins():
    assert read("<p>a</p>", text_format="plain").entries[0].text == "<p>a</p>"
    assert read("<p>a</p>", markup=False).entries[0].text == "<p>a</p>"
    assert read("*a* &amp; b", text_format="Markdown").entries[0].text == "a & b"
    with pytest.raises(BadInput, match="unknown text format 'rtf'"):
        read("a", text_format="rtf")


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("Free <!--members-only--> PAID", {}),
        ("Free <!--members-only--> PAID", {"markup": False}),
        ("Free [restrict level=2]PAID[/restrict]", {"text_format": "plain"}),
        ("Free {% members %}PAID{% endmembers %}", {"text_format": "markdown"}),
        ("Free <!-- paywall --> [[PAID]]", {"text_format": "wikitext"}),
        ('Free <span class="big paywall">[[PAID]]</span>', {"text_format": "wikitext"}),
        ('<p>Free</p><div class="members-only"><a href="/PAID">PAID</a></div>', {}),
        ('Free List<T> tags <div class="paid-content">PAID</div>', {}),
        ("Free\n\n<div data-paywall>PAID</div>", {"text_format": "markdown"}),
        ("<html><body><p>Free</p><!--members-only--><p>PAID</p></body></html>", {}),
    ],
)
def test_members_only_text_is_cut_from_texts_and_summaries(text, entry):
    page = cleaned(Page("Otter", (Entry(text, **entry),), summary=text))
    assert page.entries[0].text.startswith("Free") and page.summary.startswith("Free")
    assert "PAID" not in repr(page)


def test_front_matter_can_close_a_text():
    assert read("---\nvisibility: members\n---\nPAID").entries[0].text == ""
    assert read("---\ndraft: true\n---\nSoon").hidden
    assert read("+++\ndraft = false\n+++\nNow").hidden is None
    assert read("Soon __NOINDEX__", text_format="wikitext").hidden


def test_cleaning_twice_changes_nothing():
    escaped = "<p>&lt;p&gt;a&lt;/p&gt; &lt;!--members-only--&gt; b</p>"
    once = cleaned(Page("Otter", (Entry(escaped),), summary=escaped))
    assert once.entries[0].text == once.summary == "<p>a</p> <!--members-only--> b"
    assert cleaned(once) == once


def test_a_free_text_is_parsed_but_not_cut():
    entry = read_free_text('<p>An otter</p><!--members-only--><p>in a <a href="/holt">den</a></p>')
    assert entry == Entry("An otter\n\nin a den", links=(Link("///holt", "den"),))


@pytest.mark.parametrize(
    ("column", "hiding", "showing"),
    [
        (
            "Published",
            [-1, "-1", "'-1", "(1)", "1-", -1.0, 0, 2, "FALSE", "draft"],
            [1, "TRUE", "2019", ""],
        ),
        ("Visibility in catalog", ["hidden"], ["visible", "catalog", "search"]),
        ("Status", ["archived", "draft", "Disabled", 0, False], ["active", "publish", 1, 2]),
        ("Yayımlanmış", [-1, 0], [1]),
        ("hidden", [-1, 1], [0]),
    ],
)
def test_each_system_s_mark_of_a_draft_hides(column, hiding, showing):
    rows = [{"title": "a", "text": "b", column: value} for value in hiding + showing]
    hidden = [bool(page.hidden) for page in pages_in(rows)]
    assert hidden == [True] * len(hiding) + [False] * len(showing)
