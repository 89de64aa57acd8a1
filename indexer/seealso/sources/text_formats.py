"""Telling whether a text is plain, Markdown, HTML or wiki text.

A parser would damage plain text and code, so doubt means plain. One sign of a format is seldom
enough: `a < b`, `# a comment` and a sentence about the `<p>` tag are all plain.
"""

import re
from collections import Counter

from seealso.errors import BadInput
from seealso.sources.paywalls import PAID_TAG

# "verbatim" is text that has been read already. Nothing in it is parsed or cut.
TEXT_FORMATS = ("plain", "markdown", "html", "wikitext", "verbatim")
_OTHER_NAMES = {
    "text": "plain", "plain_text": "plain", "md": "markdown", "wiki": "wikitext",
    "mediawiki": "wikitext", "basic_html": "html", "full_html": "html", "filtered_html": "html",
    "restricted_html": "html",
}  # fmt: skip

_BLOCK_TAGS = (
    "p|div|h[1-6]|ul|ol|dl|li|dt|dd|table|tr|td|th|thead|tbody|blockquote|pre|figure|figcaption"
    "|section|article|header|footer|main|aside|nav|details|summary|center|html|head|body"
)
_VOID_TAGS = "br|hr|img|meta|link|input|source|wbr|col|embed|track"
_OTHER_TAGS = (
    "a|b|i|u|s|em|strong|span|font|code|kbd|samp|tt|var|small|big|sub|sup|mark|del|ins|strike|abbr"
    "|cite|q|dfn|time|ruby|rt|rp|picture|video|audio|iframe|script|style|noscript|title|caption"
    "|tfoot|colgroup|address|form|label|button|select|option|textarea|svg|path|math|o:p"
)
HTML_TAG_NAME = rf"(?i:{_BLOCK_TAGS}|{_VOID_TAGS}|{_OTHER_TAGS})(?=[\s/>])"
_ATTRIBUTES = r"""(?:\s++[\w:@.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?+)*+\s*+/?>"""
_TAG = re.compile(rf"<(/?)({HTML_TAG_NAME}){_ATTRIBUTES}")
_MAY_STAY_OPEN = re.compile(f"{_VOID_TAGS}|p|li")
_HTML_START = re.compile(
    rf"[\s\ufeff]*+(?:<!--[^<>]*+-->\s*+)*+"
    rf"<(?:(?i:!doctype html|\?xml[^<>]*+>\s*+<(?:!doctype )?html)|(?i:{_BLOCK_TAGS})[\s>])"
)
_SUBJECT_OF_A_SENTENCE = re.compile(r"\s*+<\w++>,? ++[a-z]")
_ABOUT_MARKUP = re.compile(
    r"(?i)(?<![\w./=-])(?:tags?|elements?|x?html|xml|markup|etiket\w*)\b(?![/=-])"
)
# A tag that is only mentioned has spaces around it, and no attributes.
_TAG_IN_USE = re.compile(
    r"(?i)(?<=\S)</\w|(?<=[\w.,:;!?])<(?:br|p|li)\b|<br ?/?>(?:\w|\r?\n)|<(?:img|a|div) \w++="
)
_CODE = re.compile(r"(```)(?s:.*?)(?:```|\Z)|`[^`\n]++`")

_SAMPLE = 2_000  # A long text is searched for signs only if one may stand so near an end of it.
_FRONT_MATTER = re.compile(r"(?:---|\+\+\+)[ \t]*+\r?\n[\w-]++ *+[:=]")
_MARKDOWN_LINK = re.compile(
    r"\[(?<![\w\])].)[^\[\]\n]*+\]"
    r"(?:\((?:https?://|\.{0,2}/|[^\s()]{1,200}\.(?:md|html|png|jpg)\b)[^()\n]*+\)|: https?://)"
)
# Each sign comes with a piece of text that it needs, which is found far sooner than the pattern.
_Signs = tuple[tuple[str, re.Pattern[str]], ...]
_MARKDOWN_SIGNS: _Signs = (
    ("# ", re.compile(r"(?:\A|\n\r?\n)(?:# \w.*+\n\r?\n|#{2,6} \w.*+\n)")),
    ("**", re.compile(r"\*\*(?<![^\s(]..)[\w`][^*\n]*+(?<=[\w.:!?`])\*\*(?![^\s.,;:!?)])")),
    ("\n```", re.compile(r"\n```")),
)
_MARKDOWN_LIST = re.compile(r"\n([-*]|1\.) \S.*+\n([-*]|2\.) \S")  # Plain text has these too.
_WIKI_SIGNS: _Signs = (
    ("==", re.compile(r"^(={2,6}) ?\w[^=\n]*+\1[ \t\r]*+$", re.MULTILINE)),
    ("'''", re.compile(r"'''(?<![=(\w]...)(?<![ =] ...)\w[^'\n]*+'''[ ,]")),
    ("{{", re.compile(r"\{\{(?:[^\W\d][\w -]*+(?:\s*+\|\s*+[\w ]++=|\|\w)|[A-Z][\w -]*+\}\})")),
    ("<ref", re.compile(r"<ref(?:>| name ?=)")),
    ("[[", re.compile(r"\[\[[^\W\d][^\[\]\n]*+\]\]")),
    ("[[Category:", re.compile(r"\[\[Category:")),
    ("[[Kategori:", re.compile(r"\[\[Kategori:")),
    ("__NO", re.compile(r"__NO(?:INDEX|TOC)__")),
)


def checked_text_format(name: object) -> str:
    key = str(name).strip().lower().removeprefix("text/")
    if (key := _OTHER_NAMES.get(key, key)) not in TEXT_FORMATS:
        raise BadInput(
            f"unknown text format {str(name)[:40]!r}; choose from {', '.join(TEXT_FORMATS)}"
        )
    return key


def may_have_markup(text: str) -> bool:
    """False for most plain texts, at the cost of a few scans for single characters."""
    has_brackets = "<" in text or "[" in text or "{" in text
    return has_brackets or "*" in text or "#" in text or "=" in text or text.startswith("---")


def detect_text_format(text: str) -> str:
    if "<" in text and _starts_as_html(text):
        return "html"
    if _FRONT_MATTER.match(text):
        return "markdown"
    sample = text if len(text) < 2 * _SAMPLE else text[:_SAMPLE] + text[-_SAMPLE:]
    has_link = "](" in text or "]: http" in sample
    markdown, wiki = (
        [sign for piece, sign in signs if piece in sample]
        for signs in (_MARKDOWN_SIGNS, _WIKI_SIGNS)
    )
    if not (has_link or markdown or len(wiki) > 1 or "<" in text):
        return "plain"
    prose = _CODE.sub(lambda code: code[1] or "`x`", text) if "`" in text else text
    if has_link and _MARKDOWN_LINK.search(prose):
        return "markdown"
    if len(wiki) > 1 and sum(bool(sign.search(prose)) for sign in wiki) > 1:
        return "wikitext"
    found = sum(bool(sign.search(prose)) for sign in markdown)
    if found > 1 or (found and _MARKDOWN_LIST.search(prose)):
        return "markdown"
    return "html" if "<" in prose and (_holds_html(prose) or PAID_TAG.search(prose)) else "plain"


def _starts_as_html(text: str) -> bool:
    """Whether it opens with a block, and not with a sentence such as "<p> starts a paragraph"."""
    if not _HTML_START.match(text):
        return False
    ends_in_a_tag = text.rstrip().endswith(">")
    return not (_SUBJECT_OF_A_SENTENCE.match(text) and not ends_in_a_tag) and (
        "</" in text or len(_TAG.findall(text)) > 1
    )


def _holds_html(text: str) -> bool:
    """Whether it is words with tags among them, as forums, shops and classic WordPress have it.

    Its elements must all be closed, and it must not talk about them.
    """
    unclosed: Counter[str] = Counter()
    for closing, name in _TAG.findall(text):
        unclosed[name.lower()] += -1 if closing else 1
    if not unclosed or any(n for name, n in unclosed.items() if not _MAY_STAY_OPEN.fullmatch(name)):
        return False
    words = _TAG.sub(" ", text)
    if re.search(r"<[a-zA-Z?%/]", words):  # HTML would have escaped `List<String>`.
        return False
    return bool(_TAG_IN_USE.search(text)) and not _ABOUT_MARKUP.search(words)
