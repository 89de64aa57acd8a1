"""The markup of the box of related pages."""

from collections.abc import Iterable
from html import escape

from seealso.sources.html.fragments import BOX_ATTRIBUTE

HEADINGS = {
    "de": "Siehe auch", "en": "See also", "es": "Véase también", "fr": "Voir aussi",
    "it": "Vedi anche", "ja": "関連項目", "ko": "같이 보기", "nl": "Zie ook", "pl": "Zobacz też",
    "pt": "Ver também", "ru": "См. также", "tr": "Ayrıca bakınız", "zh": "另请参阅",
}  # fmt: skip


def box_of(heading: str, links: Iterable[tuple[str, str]], as_xml: bool = False) -> str:
    """The box for these hrefs and titles. It is ASCII, so it fits a file in any encoding."""
    items = "".join(f'<li><a href="{escape(to)}">{escape(title)}</a></li>' for to, title in links)
    label = escape(heading or HEADINGS["en"])
    top = f"<h2>{label}</h2>" if heading else ""
    mark = f'{BOX_ATTRIBUTE}=""' if as_xml else BOX_ATTRIBUTE
    box = f'<nav class="seealso" {mark} aria-label="{label}">{top}<ul>{items}</ul></nav>'
    return box.encode("ascii", "xmlcharrefreplace").decode() if items else ""
