"""What the box of related pages says, and its markup."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from seealso.queries import Related
from seealso.sources import addresses
from seealso.sources.html.fragments import BOX_ATTRIBUTE

_HEADINGS = {
    "ar": "انظر أيضًا", "az": "Həmçinin bax", "bg": "Вижте също", "ca": "Vegeu també",
    "cs": "Viz také", "da": "Se også", "de": "Siehe auch", "el": "Δείτε επίσης", "en": "See also",
    "es": "Véase también", "et": "Vaata ka", "fa": "همچنین ببینید", "fi": "Katso myös",
    "fr": "Voir aussi", "he": "ראו גם", "hi": "इन्हें भी देखें", "hr": "Vidi još", "hu": "Lásd még",
    "id": "Lihat pula", "it": "Vedi anche", "ja": "関連項目", "ko": "같이 보기",
    "lt": "Taip pat žiūrėkite", "lv": "Skatīt arī", "nb": "Se også", "nl": "Zie ook",
    "nn": "Sjå òg", "no": "Se også", "pl": "Zobacz też", "pt": "Ver também", "ro": "Vezi și",
    "ru": "См. также", "sk": "Pozri aj", "sl": "Glej tudi", "sr": "Види још", "sv": "Se även",
    "th": "ดูเพิ่ม", "tr": "Ayrıca bakınız", "uk": "Див. також", "vi": "Xem thêm",
    "zh": "另请参阅", "zh-hant": "另請參閱", "zh-hk": "另請參閱", "zh-tw": "另請參閱",
}  # fmt: skip


def heading_in(language: str) -> str:
    """The words "See also" for a tag such as tr or pt-BR."""
    parts = re.split("[-_]", language.strip().lower())
    return _HEADINGS.get("-".join(parts[:2])) or _HEADINGS.get(parts[0], _HEADINGS["en"])


def labels_of(pages: Sequence[Related]) -> dict[str, str]:
    """Each page's title by its id. Pages of one title add what differs in their paths."""
    namesakes = defaultdict(list)
    for page in pages:
        namesakes[page.title.casefold()].append(page)
    return {
        page.id: f"{page.title} ({own})" if own else page.title
        for group in namesakes.values()
        for page, own in zip(group, _differences(group), strict=True)
    }


def _differences(pages: list[Related]) -> list[str]:
    """The parts that not all of them share: of their URLs if those tell them apart, or of ids."""
    ids = [page.id for page in pages]
    for paths in ([addresses.file_path(addresses.split(page.url or "")) for page in pages], ids):
        parts = [re.sub(r"(/index)?\.html?$", "", path).strip("/").split("/") for path in paths]
        shared = set(parts[0]).intersection(*parts)
        found = ["/".join(part for part in own if part not in shared) for own in parts]
        if len(set(found)) == len(pages):
            return found
    return ids


def box_of(heading: str, links: Iterable[tuple[str, str]], as_xml: bool = False) -> str:
    """The box for these hrefs and titles. It is ASCII, so it fits a file in any encoding."""
    items = "".join(f'<li><a href="{escape(to)}">{escape(title)}</a></li>' for to, title in links)
    label = escape(heading or _HEADINGS["en"])
    top = f"<h2>{label}</h2>" if heading else ""
    mark = f'{BOX_ATTRIBUTE}=""' if as_xml else BOX_ATTRIBUTE
    box = f'<nav class="seealso" {mark} aria-label="{label}">{top}<ul>{items}</ul></nav>'
    return box.encode("ascii", "xmlcharrefreplace").decode() if items else ""
