"""A piece of HTML that is all content: a post's body, a cell, a summary or rendered Markdown."""

import re
from typing import Any

from seealso.sources.html.blocks import TextBlock, blocks_of, parse_html, squeeze
from seealso.sources.paywalls import PAID_ELEMENTS, public_part

BOX_ATTRIBUTE = "data-seealso-box"  # Marks what `seealso inject` wrote.
HIDDEN_ELEMENTS = "[hidden], [style*='display:none'], [style*='display: none']"

_SHORTCODE = re.compile(r"\[(/?)([a-z][\w-]*+)([^\[\]]*)\]")
_CORE_SHORTCODES = {"gallery", "playlist", "audio", "video"}
_BARE_URL = re.compile(r"(?:^|(?<=\[embed\]))(https?://[^\s<>\"\[]+)(?=$|\[/embed)", re.MULTILINE)


def remove(tree: Any, selector: str) -> int:
    """Take these elements out of the tree, and return their number."""
    nodes = [node for node in tree.css(selector) if node.tag not in ("html", "body")]
    for node in nodes:
        node.decompose(recursive=False)
    return len(nodes)


def public_blocks(html: str, place: object, code_mark: str = "`") -> list[TextBlock]:
    """The blocks that any visitor sees."""
    tree = parse_html(html, place)
    remove(tree, f"{PAID_ELEMENTS}, {HIDDEN_ELEMENTS}, [{BOX_ATTRIBUTE}]")
    return blocks_of(tree.body, code_mark)


def public_line(html: str, place: object) -> str:
    """A title or a summary on one line, without its markup and its members-only text."""
    html = public_part(html)
    if "<" not in html and "&" not in html:
        return squeeze(html)
    return " ".join(block.text for block in public_blocks(html, place, "") if block.text)


def fragment_blocks(content: str, place: object) -> list[TextBlock]:
    """Read it as WordPress shows it.

    Shortcodes are dropped, a blank line ends a paragraph, and a URL alone on its line is a link.
    """
    content = _BARE_URL.sub(r'<a href="\1"></a>', content)
    paired = _CORE_SHORTCODES | set(re.findall(r"\[/([\w-]+)\]", content))

    def without_shortcode(match: re.Match[str]) -> str:
        has_attributes = match[3].startswith(" ") and re.search(r"\w=[^=]", match[3])
        return " " if match[2] in paired or has_attributes else match[0]

    content = _SHORTCODE.sub(without_shortcode, content)
    return public_blocks(re.sub(r"\n[ \t]*\n", "<hr>", content), place)
