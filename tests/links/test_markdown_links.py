"""Where a link goes in Markdown, with a renderer as the judge of what it changed."""

import random
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from seealso.links.edits.markdown_links import with_link
from seealso.queries import LinkSuggestion, Title

# Its sentence is only its word, so that it fits every place.
LINK = LinkSuggestion(Title("a", "A"), Title("h", "Holt"), 1.0, "holt", "holt", 0)
render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def plain(words, in_table):
    return f"[{words}](h.md)"


def wiki(words, in_table):
    return f"[[Holt\\|{words}]]" if in_table else f"[[Holt|{words}]]"


@pytest.mark.parametrize(
    "text",
    ["Read [more on holt] now.\n\n[more on holt]: /x", "[a holt][]\n\n[a holt]: /x",
     "[a\nholt][1]\n\n[1]: /x", "[a][holt]\n\n[holt]: /x", "[a]: /x\n  'The holt'", "See [a holt].",
     "[a](/x 'The (a) holt')", "[![a](i.png) holt](/x)", "![a holt]\n\n[a holt]: i.png",
     "<a name=x>a holt</a>", "a <button>holt</button>", "<div>\nholt\n</div>", "A holt\n======",
     "`` a ` holt ``", "- a\n\n      holt", "````\n```\nholt\n````", "> ~~~\n> holt",
     "[[Den|a holt]]", "![[a holt]]", "$a holt b$", "\\( a holt \\)", "%% a holt %%", "[^holt]",
     "{% raw %}\n\na holt\n\n{% endraw %}", "{{< highlight go >}}\nholt\n{{< /highlight >}}",
     '!!! note "A holt"', ":::tip A holt", "*[holt]: A den", "import a from 'a holt'",
     "a{: title='a holt'}", "#dens/a-holt", "---\ntitle: holt\n---\n", "a!holt", "a \\holt"],
)  # fmt: skip
@pytest.mark.parametrize("markup", [plain, wiki])
def test_words_that_are_not_prose_get_no_link(text, markup):
    assert with_link(text, LINK, "en", markup) is None


@pytest.mark.parametrize(
    "text",
    ["Read [more on holt], or a @.\n\n[more on holt]: /x", "One | a @, with no table.",
     "`a | b` and a @", "| a | b |\n|---|---|\n| [[x\\|y]] | a @@ |", "a | b\n-|-\nc | a @@",
     "| a @@ |\n|---|", "> - **A @**, ~~b~~", "@ first", "<a href=x>a</a> @<br>", "[[a]] @ [[b]]",
     "It costs $5, a @ $6.", "[a](b)@", "a[^1]\n\n[^1]: In a @.",
     "\ufeff---\na: holt\n---\r\nA @\r\n"],
)  # fmt: skip
def test_a_bar_is_escaped_in_tables_alone(text):
    linked = text.replace("@@", wiki("holt", True)).replace("@", wiki("holt", False))
    assert with_link(re.sub("@+", "holt", text), LINK, "en", wiki) == linked


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("A holt is dry. In the [wet](https://a.example/season) season a @ floods.",
         "In the wet season a holt floods."),
        ("Cubs leave a holt, we hear.\n\n- Cubs *leave*\n  a @.", "Cubs leave a holt."),
        ("A holt. Run `ls` in [[a/Den|the]] @ &amp; go", "… `ls` in the holt & …"),
        ("<div>\nCubs leave a holt.\n</div>\n\nA holt is dry.", "Cubs leave a holt."),
    ],
)  # fmt: skip
def test_the_link_goes_into_its_sentence_or_nowhere(text, sentence):
    link = replace(LINK, sentence=sentence, start=sentence.index("holt"))
    wanted = text.replace("@", "[holt](h.md)") if "@" in text else None
    assert with_link(text.replace("@", "holt"), link, "en", plain) == wanted


def test_any_markdown_renders_as_before_but_for_the_link():
    pieces = [*"[]()!*_`|<>\\#\n\n  ", *[" holt ", "holt"] * 3, "\n\n", "\n- ", "\n> ", "\n    ",
              "```", "\n-|-\n", "\n===\n", "](/x)", "\n\n[holt]: /y\n\n", "<a>", "</a>",
              "a"]  # fmt: skip
    rng, made = random.Random(0), 0
    for _ in range(1_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 16)))
        if edited := with_link(text, LINK, "en", plain):
            made += 1
            assert edited.replace("[holt](h.md)", "holt") == text
            assert render(edited).count('<a href="h.md">holt</a>') == 1
            assert render(edited).replace('<a href="h.md">holt</a>', "holt") == render(text)
    assert made > 400
