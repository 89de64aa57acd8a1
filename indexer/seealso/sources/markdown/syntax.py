"""Markdown, with what Obsidian, Hugo, Jekyll and MkDocs add to it, as blocks of text."""

import html
import re
from typing import Literal
from urllib.parse import quote

from markdown_it import MarkdownIt

from seealso.sources.html.blocks import TextBlock
from seealso.sources.html.fragments import public_blocks
from seealso.sources.text_formats import HTML_TAG_NAME

# "plain" may be a vault without its settings; a "site" is a generator's. A "row" is no
# file, so its links give names and not paths.
Flavour = Literal["plain", "obsidian", "site", "mdx", "row"]

BY_NAME = "name:"  # Starts the href of a link that names a note rather than giving its path.

# Indented text is more often an admonition or a list's paragraph than code.
_render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").render

# Code comes first in each pattern, so that nothing inside it is touched.
_CODE = r"""
    (?P<code> ^[ \t>]*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+) (?s:.*?)
              (?:^[ \t>]*+(?P=fence)[`~]*+[ \t]*$|\Z)
            | \\[^\n] | (?<!`)(?P<ticks>`++)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`) )
"""
# Obsidian's comments. Outside a vault, "%%time" and "100%%" are text.
_COMMENTS = {
    flavour: re.compile(f"{_CODE} | {comment}", re.VERBOSE | re.MULTILINE)
    for flavour, comment in {
        "obsidian": r"%%(?s:.*?)(?:%%|\Z)",
        "plain": r"(?<!\d)%%(?:[^%]++|%(?!%))*+%%(?!\w)",
    }.items()
}
_COMMENTS["row"] = _COMMENTS["plain"]
_NO_TAG = re.compile(rf"<(?!/?{HTML_TAG_NAME}|/?\w+-|!)")  # As in List<String>.
_EXTENSIONS = re.compile(
    _CODE
    + r"""
    | (?P<embed>!?)\[\[(?P<wiki>[^\[\]\n]++)\]\]
    | \{\{[<%]\s*+(?:rel)?ref\s++(?:path=)?"?(?P<ref>[^"{}\n<>%]++)"?\s*+[>%]\}\}
    | \{%-?\s*+(?:post_url|link)\s++(?P<post>[^\s%]++)\s*+-?%\}
    | \{\{\s*+["'](?P<path>[^"'{}\n]*+)["']\s*+\|[^{}\n]*+\}\}
    | (?<![^\s])\#(?P<tag>[\w/-]++)
    | (?P<script> ^import\s(?:[^\n]*|\{[^{}]*+\}\s*+from\s*+['"][^\n]*)['"];?\ *$
                | ^export\ (?:const|default|function)\ .*(?:\n.+)*+ | \{/\*(?s:.*?)(?:\*/\}|\Z) )
    | \{%-?\s*+comment\s*+-?%\}(?s:.*?)(?:endcomment\s*+-?%\}|\Z)
    | \{\{[^{}]*+\}\} | \{%[^{}]*%\} | \{(?::|\ ?[\#.])[^{}\n]*+\}
    | \[![\w-]++\][+-]? | \[\^[^\[\]\s]++\]:? | (?<!\S)\^[\w-]++$ | ^\[TOC\]$
    | ^[ \t]*+(?:!!!|\?\?\?\+?|:::++)[ \t]*+[\w-]*+ | (?<![=\s])==(?!=) | (?<!\S)==(?=\w)
    | (?<=[-*]\ )\[[ xX]\](?=\ )
    """,
    re.VERBOSE | re.MULTILINE,
)


def parse_markdown(text: str, name: str, flavour: Flavour) -> tuple[list[TextBlock], list[str]]:
    """The blocks, and the #tags in the text. In a .txt file, angle brackets are not HTML."""
    tags: list[str] = []
    is_mdx = flavour == "mdx" or name.lower().endswith(".mdx")

    def rewrite(match: re.Match[str]) -> str:
        if match["code"] or (match["script"] and not is_mdx):
            return match[0]
        if match["tag"]:
            if not re.fullmatch(r"[\d/-]+|(?=.*\d)[\da-fA-F]{6}", match["tag"]):
                tags.append(match["tag"])
            return match[0]
        if match["wiki"]:
            return _wiki_link(match["wiki"], bool(match["embed"]), is_path=flavour != "row")
        if note := match["ref"] or match["post"]:
            return BY_NAME + quote(note.strip().partition("#")[0])
        return match["path"] or ""

    if flavour in _COMMENTS and "%%" in text:
        text = _COMMENTS[flavour].sub(lambda match: match["code"] or "", text)
    source = _EXTENSIONS.sub(
        rewrite, text.replace("<", "&lt;") if name.lower().endswith(".txt") else text
    )
    rendered = _NO_TAG.sub("&lt;", _render(source)) if flavour == "row" else _render(source)
    return public_blocks(rendered, name), tags


def _wiki_link(inside: str, embed: bool, is_path: bool) -> str:
    """[[A link]] as HTML. An embed copies no text, since the other note may be private."""
    target, _, words = inside.replace("\\|", "|").partition("|")
    note = shown = target
    if is_path:
        note, _, heading = target.partition("#")
        shown = f"{note.rpartition('/')[2]} {'' if heading.startswith('^') else heading}"
    words = words or shown
    words = "" if embed else html.escape(words.strip()).replace("|", "&#124;")
    return f'<a href="{BY_NAME}{quote(note.strip())}">{words}</a>'
