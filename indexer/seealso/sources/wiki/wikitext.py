"""Wikitext as its reader sees it, with its links and categories. Templates are not expanded."""

import html
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

import mwparserfromhell
from mwparserfromhell import nodes

from seealso.pages import Link, Span
from seealso.sources.paywalls import PAID_TAG
from seealso.sources.wiki.unclosed_markup import balanced

FILE, CATEGORY = 6, 14

# These names work on every wiki, or are older and shorter ones, which dumps do not list.
_NAMES = {
    -2: "media, medium, média, medya, медиа",
    -1: "special, spezial, especial, spécial, özel, служебная",
    1: "talk, discuter, diskussion, discusión, tartışma, обсуждение",
    2: "user, benutzerin, usuaria, usuario, usuária, usuário, utilizador, utilizadora, "
    "utilisatrice, wikipedystka, участница, користувачка",
    3: "user talk",
    4: "project, wp, vp, вп",
    FILE: "file, image, dosya, resim, bild, datei, imagen, archivo, immagine, imagem, arquivo, "
    "ficheiro, imatge, afbeelding, grafika, kuva, kép, billede, bilde, изображение, файл, "
    "зображення, εικόνα, תמונה, صورة, تصویر, 画像, 图像, 圖像, 文件, 檔案, 그림",
    8: "mediawiki",
    10: "template, şablon, vorlage, plantilla, modèle, predefinição, шаблон, 模板",
    12: "help",
    CATEGORY: "category, kategori, kategorie, kategoria, categoría, categoria, catégorie, "
    "categorie, категория, категорія, к, κατηγορία, קטגוריה, تصنيف, رده, "
    "カテゴリ, 分类, 分類, 분류",
}
CANONICAL_NAMESPACES = {name: key for key, names in _NAMES.items() for name in names.split(", ")}
_MEDIA_FILE = re.compile(r"(?i)\S.*\.(jpe?g|png|gif|svg|webp|tiff?|og[gva]|webm|mp[34]|pdf)\s*")
_OTHER_WIKIS = re.compile(
    r"wikt|wiktionary|commons|meta|species|doi|voy|mw|[wsqbnvmcd]"
    r"|wiki(pedia|source|quote|books|news|versity|voyage|data|species)",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
# "Word-sense disambiguation" is a topic; "Place name disambiguation" marks a page.
_MARKS_DISAMBIGUATION = re.compile(
    r"disambiguation|anlam ayrımı|begriffsklärung|homonymie|desambiguación|disambigua"
    r"|desambiguação|ujednoznacznienie|неоднозначность"
    r"|disambig|dab|disamb|hndis|geodis|numberdis|mathdab|disambiguation cleanup"
    r"|(.* )?(disambiguation pages|anlam ayrımı sayfaları)"
    r"|(.* name|.* title|.*number|school|hospital|airport|station|road|genus) disambiguation"
)
# __NOINDEX__ as MediaWiki translates it: a word for "index", and one for "no".
_NOINDEX = re.compile(
    r"__(?=\w{0,30}?(?:IND[EIÉ]|İNDEKS|ENDEKS|DİZİN|[ИІ]НДЕКС|索引|インデックス|색인))"
    r"(?:N[OIEAÃ]|KEIN|AUCUN|GEEN|INTE_|IKKE|INGEN|EI_|FĂRĂ|БЕЗ|НЕ|[无無非不]"
    r"|\w{1,30}?(?:YOK|拒否|안함))\w{0,30}?__"
)
_VERBATIM = re.compile(
    r"<(nowiki|pre|syntaxhighlight|source)\b[^<>]*(?<!/)>(?:[^<]++|<(?!/?\1\b))*+", re.IGNORECASE
)
_CODE_TAGS = {"code", "pre", "syntaxhighlight", "source", "kbd", "tt"}
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e]")  # MediaWiki drops these from titles.
_POINTING_TEMPLATES = {
    "main", "main article", "see also", "further", "details", "ll", "ana", "ana madde",
    "ayrıca bakınız",
}  # fmt: skip
_CITING_TEMPLATE = re.compile(
    r"(cit[ae]r?|citation|ref|note|efn|harv|harvard citation|kaynak)\b.*|sfn\w{0,2}|.* kaynağı"
    r"|harv(nb|txt|p|s|col\w*)|ref(n|list|begin)|note(tag|list)|kaynakça"
)
# Templates that only dress up some words, and the parameters that hold those.
_WORDS_IN_TEMPLATES = {
    "lang": ("2",), "nowrap": ("1",), "small": ("1",), "nihongo": ("1",), "convert": ("1", "2"),
    "quote": ("1", "text"), "blockquote": ("1", "text"), "dil": ("2",),
    "ruby": ("1",), "ルビ": ("1",), "読み仮名": ("1",),
}  # fmt: skip
_UNSEEN_TAGS = (
    "ref|references|math|chem|ce|timeline|score|gallery|imagemap|graph|hiero|templatedata"
    "|includeonly|mapframe|inputbox|categorytree|script|style|rt|rp"
)
_UNSEEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:{_UNSEEN_TAGS})\b[^<>]*/\s*>"
    rf"|<({_UNSEEN_TAGS})(?:\s[^<>]*)?>(?:[^<]++|<(?!/?\1\b))*+(?:</\1\s*>)?",
    re.DOTALL | re.IGNORECASE,
)
_INLINE_TAG = re.compile(r"</?(?:span|small|big|sup|sub|font|[bius]|em|strong)\b[^<>]*>", re.I)
# What is left where markup does not balance, or where a template opens a table.
_DEBRIS = re.compile(
    r"^[ \t]*(?:\{\||\||!).*|'{2,}|__[^\W\d_a-z][^\Wa-z]{1,30}__|\{\{+|\}\}+|\[\[|\]\]"
    r"|</?[a-zA-Z][^<>\n]{0,200}>"
    r"|\b(?:style|class|v?align|colspan|rowspan|bgcolor|width|scope) ?= ?(?:\"[^\"\n]*\"|\S+) *\|?",
    re.MULTILINE,
)
# While a text is made, \x01 opens a heading's line, and \x02 and \x03 enclose an outside link.
_UNLINKABLE = re.compile(r"(\x01.*|\x02[^\x02\x03\n]*+\x03)")
_MARKS = re.compile(r"[\x01-\x03]")
_BLOCK_TAGS = {"br", "p", "div", "li", "dt", "dd", "tr", "table", "blockquote", "hr", "caption"}


@dataclass(frozen=True)
class Wiki:
    """The rules for names on one wiki."""

    namespaces: Mapping[str, int] = field(default_factory=lambda: CANONICAL_NAMESPACES)
    capitalises: bool = True
    turkish: bool = False
    own_prefixes: frozenset[str] = frozenset()  # "v" for "V: The Series", which is no other wiki.
    slashed: frozenset[str] = frozenset()  # Titles such as "/dev/null", which are no subpages.

    def title(self, name: str) -> str:
        name = _INVISIBLE.sub("", html.unescape(unquote(name)))
        name = " ".join(name.partition("#")[0].replace("_", " ").split())
        first = name[:1]
        if self.capitalises and len(first.upper()) == 1:
            first = "İ" if self.turkish and first == "i" else first.upper()
        return first + name[1:]

    def namespace(self, name: str) -> int:
        prefix, colon, rest = name.partition(":")
        if not colon or (key := namespace_key(prefix)) in self.own_prefixes:
            return 0
        # Every language has older names for files, and a file's ending tells them all.
        return self.namespaces.get(key, FILE if _MEDIA_FILE.fullmatch(rest[:300]) else 0)


def namespace_key(name: str) -> str:
    return name.replace("_", " ").strip().replace("İ", "i").lower()


class Article:
    def __init__(self, title: str, source: str, wiki: Wiki) -> None:
        self.links: list[Link] = []
        self.categories: list[str] = []
        source = _UNSEEN.sub("", source)
        if not PAID_TAG.search(source):  # Dropping these first saves the parser much work.
            source = _INLINE_TAG.sub("", source)
        qualifier = title.rpartition(" (")[2].removesuffix(")") if title.endswith(")") else ""
        active = _VERBATIM.sub("", source) if "__" in source else ""
        self.disambiguation = "__DISAMBIG__" in active or _says_disambiguation(qualifier)
        self.noindex = bool(_NOINDEX.search(active))
        self.summary: str | None = None
        self._title, self._wiki = title, wiki
        self._section, self._level, self._shown = "", 7, True
        text = self._render(mwparserfromhell.parse(balanced(source), skip_style_tags=True))
        lines = (_clean(line) for line in text.split("\n"))
        text = "\n".join(line for line in lines if re.search(r"\w", line))
        # A heading goes when nothing is left under it, as with "References".
        text = re.sub(r"\x01.*(?=\n\x01|\Z)\n?", "", text)
        self.text, self.unlinkable = _unmarked(text.strip().replace("\n", "\n\n"))

    def _render(self, code: Any) -> str:
        return "".join(map(self._node, code.nodes)) if code is not None else ""

    def _node(self, node: Any) -> str:
        if isinstance(node, nodes.Text):
            return str(node.value)
        if isinstance(node, nodes.Wikilink):
            return self._link(node)
        if isinstance(node, nodes.Template):
            return self._template(node)
        if isinstance(node, nodes.Tag):
            if node.attributes and PAID_TAG.match(f"<tag{''.join(map(str, node.attributes))}"):
                return ""
            tag, text = str(node.tag).lower(), self._render(node.contents)
            if tag in ("td", "th"):
                return " ".join(_DEBRIS.sub("", text).lstrip("+").split()) + " "
            if tag in _CODE_TAGS:
                text = "\n".join(
                    f"`{line}`" for line in text.replace("`", "'").split("\n") if line.strip()
                )
            return f"\n{text}{chr(10) if text else ''}" if tag in _BLOCK_TAGS else text
        if isinstance(node, nodes.Heading):
            heading = _clean(_MARKS.sub("", self._render(node.title)))
            if node.level <= self._level or node.level == 2:
                self._section, self._level = heading, node.level
            return f"\n\x01{heading}\n"
        if isinstance(node, nodes.HTMLEntity):
            return html.unescape(str(node))
        if isinstance(node, nodes.ExternalLink):
            return _as_outside_link(self._render(node.title))
        return ""

    def _link(self, node: Any) -> str:
        written = str(node.title).strip()
        name, inline = written.lstrip(": "), written.startswith(":")
        name = re.sub(r"(?i)^(special|özel):(MyLanguage|BenimDilim)/", "", name)
        if (
            name.startswith(("/", "../")) and name not in self._wiki.slashed
        ):  # A subpage, or a sibling.
            name = posixpath.normpath(f"{self._title}/{name}")
        prefix, colon, rest = name.partition(":")
        namespace = self._wiki.namespace(name)
        if namespace == CATEGORY and not inline:
            if "{" not in rest and (category := self._wiki.title(rest)):
                self.categories.append(category)
                self.disambiguation |= _says_disambiguation(category)
            return ""
        if namespace == FILE and not inline:
            self._links_only(node.text)
            return ""
        # Editors write another wiki's prefix tight, and a title's colon as in prose.
        own = namespace_key(prefix) in self._wiki.own_prefixes
        own |= rest.startswith(" ") and not prefix.islower()
        colon = "" if own else colon
        foreign = bool(colon and _LANGUAGE.fullmatch(prefix))
        if foreign and not inline and node.text is None:
            return ""
        elsewhere = namespace or foreign or (colon and _OTHER_WIKIS.fullmatch(prefix))
        words = _clean(self._render(node.text or node.title)).lstrip(":")
        if not elsewhere:
            self._add_link(name, words if self._shown else "")
        return _as_outside_link(words) if elsewhere or name.startswith("#") else words

    def _add_link(self, name: str, words: str) -> None:
        target = self._wiki.title(name)
        if target and target != self._title and "{" not in target:
            self.links.append(Link(target, _MARKS.sub("", words), self._section))

    def _template(self, node: Any) -> str:
        name = namespace_key(str(node.name))
        self.disambiguation |= _says_disambiguation(name)
        self.noindex |= name == "noindex"
        if _CITING_TEMPLATE.fullmatch(name):
            return ""
        if name in ("short description", "kısa açıklama") and node.params:
            self.summary = _clean(node.params[0].value.strip_code()).removesuffix("none") or None
        words = []
        for parameter in node.params:
            key = str(parameter.name).strip()
            if key in _WORDS_IN_TEMPLATES.get(name, ()):
                words.append(self._render(parameter.value))
            elif name in _POINTING_TEMPLATES and key.isdecimal() and "[" not in parameter.value:
                if not self._wiki.namespace(target := str(parameter.value).lstrip(": ")):
                    self._add_link(target, "")
            else:
                self._links_only(parameter.value)
        return " ".join(words)

    def _links_only(self, code: Any) -> None:
        """An infobox or a caption adds its links, but no words."""
        shown, self._shown = self._shown, False
        self._render(code)
        self._shown = shown


def _as_outside_link(words: str) -> str:
    return re.sub(r"\w(.*\w)?", "\x02\\g<0>\x03", words)


def _unmarked(text: str) -> tuple[str, list[Span]]:
    pieces = [_MARKS.sub("", piece) for piece in _UNLINKABLE.split(text)]
    edges = list(accumulate(map(len, pieces)))
    return "".join(pieces), list(zip(edges[::2], edges[1::2], strict=False))


def _says_disambiguation(name: str) -> bool:
    return bool(_MARKS_DISAMBIGUATION.fullmatch(name[:80].lower()))


def _clean(text: str) -> str:
    text = " ".join(_DEBRIS.sub("", text).split())
    return re.sub(r" \([ ,;]*\)|(?<=\()[ ,;]+", "", text)  # Brackets that held only templates.
