"""Which files of a tree are notes, under which ids, and in which flavour of Markdown."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from seealso.errors import BadInput
from seealso.sources.formats.documents import MARKDOWN_SUFFIXES
from seealso.sources.generators.publication import Publication, SiteFile
from seealso.sources.io.trees import VAULT_SETTINGS, VAULT_TEMPLATES, Tree, open_tree
from seealso.sources.markdown.syntax import Flavour
from seealso.sources.options import ignore

AS_NOTES = "--format notes reads the Markdown as it lies, unpublished files too"
_NEVER_PUBLISHED = re.compile(r"(^|/)(_drafts|_site|logseq/(bak|version-files))/")
_DOCUSAURUS_PAGE = re.compile(r"(?!.*/_)(docs|blog|versioned_docs|i18n|src/pages)/.*\.mdx?")


@dataclass(frozen=True)
class Shelf:
    tree: Tree
    ids: dict[str, str]  # By path.
    flavour: Flavour
    publication: Publication | None = None
    site_files: dict[str, SiteFile] = field(default_factory=dict)  # By path.

    def read(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        yield from self.tree.read(paths)
        for path in paths:
            if path.startswith("../"):  # The generator's settings lead there.
                beside = open_tree(self.tree.path / path, ignore)
                yield path, beside.bytes_of(beside.names[0])


def without_suffix(name: str) -> str:
    suffix = posixpath.splitext(name)[1]
    return name.removesuffix(suffix) if suffix.lower() in MARKDOWN_SUFFIXES else name


def _ids(names: Iterable[str], root: str, bare: Callable[[str], str]) -> dict[str, str]:
    """Each file's id, which is its path without the suffix. Beside a.md, a.txt keeps its own."""
    stems = {name: bare(name) for name in names}
    shared = Counter(stems.values())
    return {
        name: (stem if name.endswith(".md") or shared[stem] == 1 else name).removeprefix(root)
        for name, stem in stems.items()
    }


def plain(tree: Tree, names: list[str]) -> Shelf:
    is_vault = any(name.startswith(".obsidian/") for name in tree.dot_names)
    left_out = [_NEVER_PUBLISHED, *(_excluded_in_vault(tree) if is_vault else ())]
    names = [name for name in names if not any(pattern.search(name) for pattern in left_out)]
    return Shelf(tree, _ids(names, "", without_suffix), "obsidian" if is_vault else "plain")


def _excluded_in_vault(tree: Tree) -> list[re.Pattern[str]]:
    """Obsidian's templates, and its "Excluded files": starts of paths, or /regular expressions/."""
    patterns = []
    for name in {VAULT_SETTINGS, *VAULT_TEMPLATES}.intersection(tree.dot_names):
        try:
            settings = json.loads(tree.bytes_of(name) or b"{}")
            if path := (settings.get(VAULT_TEMPLATES.get(name)) or "").strip(" /"):
                patterns.append(re.compile(rf"^{re.escape(path)}(/|(\.md)?$)", re.I))
            for text in filter(None, map(str.strip, settings.get("userIgnoreFilters") or ())):
                pattern = text[1:-1] if re.fullmatch("/.+/", text) else f"^{re.escape(text)}"
                patterns.append(re.compile(pattern, re.I))
        except (ValueError, TypeError, AttributeError, re.error, RecursionError) as error:
            raise BadInput(
                f"{tree.place(name)}: cannot tell which files are excluded: {error}"
            ) from None
    return patterns


def unbuilt_docusaurus(tree: Tree) -> Shelf:
    names = filter(_DOCUSAURUS_PAGE.fullmatch, tree.names)
    return Shelf(tree, _ids(names, "", without_suffix), "mdx")


def published(tree: Tree, publication: Publication, part: str) -> Shelf:
    """A generator's pages. If only a `part` of the project is read, ids start there."""
    present = set(tree.names)  # Symbolic links are not among them.
    site_files: dict[str, SiteFile] = {}
    for site_file in publication.site_files:
        path = site_file.file
        if (path in present or (path.startswith("../") and not tree.is_archive)) and (
            not part or f"{path}/".startswith(f"{part}/")
        ):
            site_files.setdefault(path, site_file)
    if not part and not any(site_file.url for site_file in site_files.values()):
        raise BadInput(f"{tree.path}: no pages found; its generator publishes none. {AS_NOTES}")
    root = f"{posixpath.dirname(part) if part in present else part}/" if part else None
    ids = _ids(site_files, root or publication.content, lambda name: posixpath.splitext(name)[0])
    return Shelf(tree, ids, "site", publication, site_files)
