import pytest

from seealso import Entry, Page
from seealso.evaluation.see_also_sections import cut_sections
from seealso.pages import Link
from seealso.sources.reading import read_pages


def cut(entry, language="en"):
    page, targets = cut_sections(Page("otter", (entry,)), language)
    return " ".join(page.entries[0].text.split()), page.entries[0].links, targets


@pytest.mark.parametrize(
    "section",
    [
        "\n\nSEE ALSO\n[[mink]], [[St. Kilda]]\n\n",
        "\r\n## See also\r\n\r\n- [[mink]]: a cousin\r\n- [[St. Kilda|isle]]\r\n\r\n",
        "\n== İlgili sayfalar ==\n* [[mink]]\n* [[St. Kilda]]\n",
        " See also [[mink]],\n[[St. Kilda]]. ",
        "\nAyrıca bakınız: [[mink]] ve [[St. Kilda]]\n",
    ],
)
def test_marked_up_sections(section):
    text, _, targets = cut(Entry(f"It eats [[eel]].{section}Range\nThe [[river]]."))
    assert (text, targets) == ("It eats [[eel]]. Range The [[river]].", ["mink", "St. Kilda"])


@pytest.mark.parametrize(
    "text",
    ["We see also [[mink]] there.", "Related\nNothing is.\n[[mink]]", "su samuru (bkz: vizon)"],
)
def test_other_text_stays(text):
    assert cut(Entry(text), "tr") == (" ".join(text.split()), (), [])


def test_links_beside_the_text_are_known_by_their_words():
    links = (Link("Eel"), Link("Mink"), Link("Ink"))
    found = cut(Entry("It eats eel.\nSee also\n* mink\nRange", links=links))
    assert found == ("It eats eel. Range", (Link("Eel"), Link("Ink")), ["Mink"])


def test_a_section_of_a_markdown_file(tmp_path):
    (tmp_path / "otter.md").write_text(
        "It fights the [mink](mink.md).\n\n## See also\n\nThese may help.\n\n"
        "- The [mink](mink.md), a cousin\n- [Elsewhere](https://example.org)\n"
        "- An [eel](eel.md), its food\n\n## Range\n\nRivers.\n"
    )
    for name in ("mink", "eel"):
        (tmp_path / f"{name}.md").write_text("An animal.")
    (otter,) = (page for page in read_pages(tmp_path) if page.id == "otter")
    text, links, targets = cut(otter.entries[0])
    assert (text, targets) == ("It fights the mink. Range Rivers.", ["mink", "eel"])
    assert links == (Link("mink", "mink"),)
