import random
from xml.etree import ElementTree

import pytest
from selectolax.lexbor import LexborHTMLParser

from seealso.errors import BadInput
from seealso.inject.box import box_of, heading_in, labels_of
from seealso.inject.html_file import HtmlFile
from seealso.queries import Title

BOX = box_of("Bkz", [("a b.html?x&y", "<Işık>")])
TEXT = "<h1>Otter</h1><p>It hunts by the river at dusk."


def test_the_markup():
    assert BOX == (
        '<nav class="seealso" data-seealso-box aria-label="Bkz"><h2>Bkz</h2><ul>'
        '<li><a href="a b.html?x&amp;y">&lt;I&#351;&#305;k&gt;</a></li></ul></nav>'
    )
    assert box_of("Bkz", []) == ""
    assert ElementTree.fromstring(box_of("Bkz", [("a", "b")], as_xml=True)).tag == "nav"


def test_the_heading_follows_a_language_tag():
    tags = ("pt_BR", "SV", "zh-Hant-TW", "zh-CN", "tlh")
    assert [*map(heading_in, tags)] == ["Ver também", "Se även", "另請參閱", "另请参阅", "See also"]
    assert HtmlFile(b"<!doctype html><html lang=de-AT><p lang=en>a", "a").language == "de-AT"


@pytest.mark.parametrize(
    ("urls", "labels"),
    [
        (("/docs/go/setup/", "/docs/c/setup/index.html"), ["Setup (go)", "Setup (c)"]),
        (("/setup.html", "/old/setup.html"), ["Setup", "Setup (old)"]),
        (("/?p=1", None), ["Setup (a)", "Setup (b)"]),
    ],
)
def test_answers_with_one_title_are_told_apart(urls, labels):
    pages = [Title(name, "Setup", url) for name, url in zip("ab", urls, strict=True)]
    assert [*labels_of([*pages, Title("c", "Other", "/c")]).values()] == [*labels, "Other"]


@pytest.mark.parametrize(
    "html",
    [f"<body><main>{TEXT}@</main><footer>f</footer></body>",
     f"<MAIN><nav>n</nav><article>{TEXT}<article>reply</article>@</article><aside>a</aside></MAIN>",
     f"<div><div id=content title='a > </div>'><div>{TEXT}@</div></div></div>",
     f"<script>'</main>'</script><main>{TEXT}<!-- </main> -->@</main>",
     f"<body>{TEXT}@<footer>f</footer></body>", f"<html><body>{TEXT}\r\n@</body>\r\n</html>",
     f"{TEXT}@", f"<main>{TEXT}</main><aside><!-- seealso -->@</aside>",
     f'<main><div class="x" data-seealso>@</div>{TEXT}</main>',
     f"<main>{TEXT}<script>'<!-- seealso -->'</script><code>&lt;!-- seealso --></code>@</main>",
     f"<html><body><svg><title/><path/></svg><main>{TEXT}@</main></body></html>",
     f"<main>{TEXT}<iframe></main></iframe><xmp><!-- seealso --></xmp>@</main>",
     f"<main>{TEXT}<a title='<!-- seealso --> data-seealso '>a</a>@</main>",
     f"<template><div data-seealso></div></template><main>{TEXT}@</main>",
     f"<p data-seealso>A paragraph cannot hold it.</p>@<main>{TEXT}</main>",
     f"<main>{TEXT}<textarea><nav data-seealso-box></nav></textarea>@</main>",
     f"<html><body>{TEXT}</p>@</body></html><script src=a></script>",
     f"<main>{TEXT}</p>@<footer>f</footer></main>",
     f"<div id=content>{TEXT}</p><img src=a>@<div><div class=site-footer>f</div></div></div>",
     f"<body><div class=page>{TEXT}</p>@<div id=footer>f</div></div><script>a</script></body>",
     f"<main><aside>a</aside><div>{TEXT}@</div></main>",
     f"<main><div><a href=a>{'A menu. ' * 9}</a></div><div>{TEXT}@</div><div>An ad</div></main>",
     "<main><div><header><h1>A</h1></header><div><p>Some text.</p>@</div><nav>n</nav></div></main>",
     f"<main><section>{TEXT}</section><section>More.</section>@</main>",
     f"<main>{TEXT}</p><div><pre>{'code ' * 20}</pre></div><ul><li>a<nav>n</nav></ul>@</main>",
     "<main><header><h1>A</h1></header><div><div>one</div><div>two</div></div>@</main>",
     f"\ufeff<!doctype html><title>a</title><body><div id=content>{TEXT}@</body>"],
)  # fmt: skip
def test_where_the_box_goes(html):
    bare, boxed = (html.replace("@", box).encode() for box in ("", BOX))
    assert HtmlFile(bare, "a").with_box(BOX) == boxed
    assert HtmlFile(boxed, "a").with_box(BOX) == boxed
    assert HtmlFile(boxed, "a").without_box == bare


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1254", "utf-16", "shift_jisx0213"])
def test_the_other_bytes_stay(encoding):
    html = "<main>ışık\r\n%s</main>"
    boxed = HtmlFile((html % "").encode(encoding, "replace"), "a").with_box(BOX)
    assert boxed == (html % BOX).encode(encoding, "replace")


@pytest.mark.parametrize(
    "html",
    ["<body><svg><title/></svg><main>a@</main></body></html>##", "<main>a@</main><!-- open##",
     "<main>a@</main><script>open##", "<main><svg>#</svg><a>#</a><table>#</table>@</main>",
     "<main>a<nav data-seealso-box=''\n class=seealso>\n  <ul></ul>\n</NAV >@</main>"],
)  # fmt: skip
def test_boxes_that_were_misplaced_piled_up_or_reformatted_are_replaced(html):
    old = html.replace("#", box_of("Old", [("hidden.html", "Hidden")])).replace("@", "")
    new = HtmlFile(old.encode(), "a").with_box(BOX).decode()
    assert new.count("<nav") == 1
    assert BOX + "</main>" in new


@pytest.mark.parametrize(
    "data", [b"<frameset></frameset>", b"<plaintext>a", "<p>a".encode("utf-16-le"), b"<!-- a"]
)
def test_a_file_that_cannot_hold_a_box_gets_none(data):
    assert HtmlFile(data, "a").with_box(BOX) is None


def test_a_box_without_its_end_takes_no_text_with_it():
    with pytest.raises(BadInput, match="no end tag"):
        HtmlFile(f"<main>{BOX[:-6]}{TEXT}".encode(), "a")


PIECES = """<main> </main> <article> </article> <div> </div> <p> </p> <b> </b> <a> </a> <table> <td>
    </table> <svg> </svg> <title/> <title> </title> <script> </script> <!-- --> <!--seealso--> <pre>
    <template> </template> <select> </select> <textarea> </textarea> <nav> </nav> <footer> </body>
    </html> <![CDATA[ ]]> <h1> <math> <noscript> <br/> otter < > &amp ş""".split()  # noqa: SIM905


def test_any_tag_soup_parses_to_the_same_page_plus_one_box():
    rng, boxed, other = random.Random(0), 0, box_of("Other", [("b", "B")])
    for _ in range(1_500):
        bare = "".join(rng.choices(PIECES, k=rng.randint(0, 14))).encode()
        if (new := HtmlFile(bare, "a").with_box(BOX)) is None:
            continue
        boxed += 1
        assert new.replace(BOX.encode(), b"") == bare
        assert HtmlFile(new, "a").with_box(other) == new.replace(BOX.encode(), other.encode())
        tree = LexborHTMLParser(new)
        (box,) = tree.css("[data-seealso-box]")
        assert box.text() == "Bkz<Işık>"
        box.decompose()
        assert tree.html == LexborHTMLParser(bare).html
    assert boxed > 800
