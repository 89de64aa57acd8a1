import pytest

from seealso.inject.box import Document, box_of

BOX = box_of("Bkz", [("a b.html?x&y", "<Işık>")])
TEXT = "<h1>Otter</h1><p>It hunts by the river at dusk."


def test_the_markup():
    assert BOX == (
        '<nav class="seealso" data-seealso-box aria-label="Bkz"><h2>Bkz</h2><ul>'
        '<li><a href="a b.html?x&amp;y">&lt;I&#351;&#305;k&gt;</a></li></ul></nav>'
    )
    assert box_of("Bkz", []) == ""


@pytest.mark.parametrize(
    "html",
    [f"<body><main>{TEXT}@</main><footer>f</footer></body>",
     f"<MAIN><nav>n</nav><article>{TEXT}<article>reply</article>@</article><aside>a</aside></MAIN>",
     f"<div><div id=content title='a > </div>'><div>{TEXT}</div>@</div></div>",
     f"<script>'</main>'</script><main>{TEXT}<!-- </main> -->@</main>",
     f"<body>{TEXT}@<footer>f</footer></body>", f"<html><body>{TEXT}\r\n@</body>\r\n</html>",
     f"{TEXT}@", f"<main>{TEXT}</main><aside><!-- seealso -->@</aside>",
     f'<main><div class="x" data-seealso>@</div>{TEXT}</main>',
     f"<main>{TEXT}<script>'<!-- seealso -->'</script><code>&lt;!-- seealso --></code>@</main>"],
)  # fmt: skip
def test_where_the_box_goes(html):
    bare, boxed = (html.replace("@", box).encode() for box in ("", BOX))
    assert Document(bare, "a").with_box(BOX) == boxed
    assert Document(boxed, "a").with_box(BOX) == boxed
    assert Document(boxed, "a").with_box("") == bare


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1254", "utf-16", "shift_jisx0213"])
def test_the_other_bytes_stay(encoding):
    html = "<main>ışık\r\n%s</main>"
    boxed = Document((html % "").encode(encoding, "replace"), "a").with_box(BOX)
    assert boxed == (html % BOX).encode(encoding, "replace")
