"""Cutting out the text that only members or subscribers may read."""

import re

from seealso.sources.tables.columns import header_key
from seealso.sources.visibility import flag

# Keys as `header_key` gives them.
_FLAGS = {"paywall", "paywalled", "membersonly", "memberonly", "subscribersonly"}
PAYWALL_KEYS = _FLAGS | {"visibility", "access"}
_AUDIENCE = re.compile(r"(paid)?(members?|subscribers?)(only)?|paid|tiers|premium|restricted")
_PAID_CLASSES = (
    "paywall", "paywalled", "paywall-content", "members-only", "member-only", "members-content",
    "subscriber-only", "subscribers-only", "subscriber-content", "premium-content", "paid-content",
    "restricted-content",
)  # fmt: skip
_PAID_ATTRIBUTES = ("data-paywall", "data-members-only", "amp-access")
PAID_ELEMENTS = ", ".join(  # A CSS selector.
    [
        *(f".{name}" for name in _PAID_CLASSES),
        *(f"[{name}]" for name in _PAID_ATTRIBUTES),
        "#paywall, [subscriptions-section=content]",
    ]
)
# The start tag of such an element, where there is no tree to ask.
PAID_TAG = re.compile(
    rf"""<\w++[^<>]{{0,300}}?\s(?:{"|".join(_PAID_ATTRIBUTES)}|(?:class|id)=["']?(?:[\w-]++ ++)*?"""
    rf"""(?:{"|".join(_PAID_CLASSES)}))(?![\w-])"""
)

# What membership plug-ins and themes call their shortcodes, blocks and tags.
_RESTRICTED = re.compile(
    r"member|restrict|paywall|paid|premium|subscri|patre?on|private|protect|passster|logged|secret"
    r"|(?<![a-z])(hide|hidden|access|lock(ed|er)?|unlock|gated|vip|uye\w*)(?![a-z])|sociallocker|^comment$"
    r"|^(mepr|s2|rcp|pmpro|swpm|um[_-]|ihc|wcm|pms|wlm|wpmem|arm_|mm_|memb_|suremembers)",
    re.IGNORECASE,
)
_CUT = re.compile(
    r"<!--(?:kg-card-begin: paywall|\s*+(?:members?[-_]only|paywall)\s*+-->"
    r"|\s*+wp:[\w/-]{0,40}paywall\s[^<>]*/-->)|\{\{[<%]\s*+paywall\s*+/[>%]\}\}",
    re.IGNORECASE,
)
_GATED_CARD = re.compile(  # Ghost's.
    r"<!--\s*+kg-gated-block:begin[^>]{0,200}?nonMember:false.*?(?:kg-gated-block:end\s*+-->|\Z)",
    re.DOTALL,
)
# WordPress's shortcodes and blocks, Hugo's shortcodes and Liquid's tags.
_MARK = re.compile(
    r"\[(?P<end>/?)([a-zA-Z][\w-]*+)[^\[\]]*+\](?!\()"
    r"|<!-- (?P<end_block>/?)wp:([\w/-]++)[^<>]*(?<!/)-->"
    r"|\{\{[<%]\s*+(?P<end_hugo>/?)\s*+([\w/-]++)[^{}]*+\}\}"
    r"|\{%-?\s*+(?P<end_liquid>(?:end)?+)(\w++)[^{}]*+\}"
)
_CLOSER = re.compile(r"\[/|<!-- /wp:|\{\{[<%]\s*+/|\{%-?\s*+end")


def is_paid(key: str, value: object) -> bool:
    """Whether this field says that its page's text is not for everybody."""
    if key in _FLAGS:
        return value not in (None, "") and flag(value) is not False
    return key in PAYWALL_KEYS and bool(_AUDIENCE.fullmatch(header_key(str(value)[:40])))


def public_part(text: str, paid: bool = False) -> str:
    """The text without members' blocks and without all that follows a paywall.

    A page that is `paid` as a whole keeps only a preview that a paywall marks.
    """
    if not paid and "<" not in text and "{" not in text and "[/" not in text:
        return text
    if "kg-gated-block" in text:
        text = _GATED_CARD.sub("", text)
    if cut := _CUT.search(text):
        text = text[: cut.start()]
    elif paid:
        return ""
    if not _CLOSER.search(text):
        return text
    spans: list[tuple[int, int]] = []
    opened: dict[str, list[int]] = {}
    for mark in _MARK.finditer(text):
        closing, name = (group for group in mark.groups() if group is not None)
        if _RESTRICTED.search(name):
            starts = opened.setdefault(name.lower(), [])
            if not closing:
                starts.append(mark.start())
            elif starts:
                spans.append((starts.pop(), mark.end()))
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    return " ".join([*pieces, text[done:]])
