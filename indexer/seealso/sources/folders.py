"""Choosing the reader for a folder, an archive or a single document."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.generators import find_generator
from seealso.sources.html.site import read_html
from seealso.sources.io.formats import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from seealso.sources.io.trees import Tree
from seealso.sources.markdown.notes import read_markdown
from seealso.sources.options import ReadOptions, Warn
from seealso.workers import Workers

_DATA_FILE = re.compile(r".*\.(jsonl|ndjson|json|csv|tsv|xlsx|parquet|xml)(\.(gz|bz2|xz))?", re.I)
_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)


def _with_suffix(names: list[str], suffixes: set[str]) -> list[str]:
    return [name for name in names if PurePosixPath(name).suffix.lower() in suffixes]


def data_files(tree: Tree) -> list[str]:
    """The files of a folder that holds parts of an export, and no documents."""
    documents = _with_suffix(tree.names, MARKDOWN_SUFFIXES | HTML_SUFFIXES)
    if not tree.path.is_dir() or not all(map(_ABOUT_THE_DATA.match, documents)):
        return []
    return [name for name in tree.names if _DATA_FILE.fullmatch(name) and "/" not in name]


def read_tree(
    tree: Tree, kind: str, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Iterator[Page]:
    names = tree.names
    html, notes = _with_suffix(names, HTML_SUFFIXES), _with_suffix(names, MARKDOWN_SUFFIXES)
    if kind != "folder" and len(names) == 1:
        html = notes = names
    generator = find_generator(tree, options) if kind != "html" else None
    if kind == "folder":
        # A built site may carry its sources in a folder such as `_sources`.
        written = [name for name in notes if not re.search(r"(^|/)_[^/]*/|robots\.txt$", name)]
        is_html = len(html) >= max(len(written), 1) and not (generator and generator.name)
        kind = "html" if is_html else "markdown"
        others, option = (written, "markdown") if is_html else (html, "html")
        if others and not (generator and generator.name):
            warn(f"{tree.path}: read as {kind}; {len(others)} other files need --format {option}")
    if not (html if kind == "html" else notes):
        raise BadInput(f"{tree.path}: no pages found; it holds no Markdown, text or HTML files")
    if kind == "html" or generator is None:
        return read_html(tree, html, options, workers)
    return read_markdown(tree, notes, generator, options, workers, warn)
