"""Choosing the reader for a folder, an archive or a single document."""

import re
from collections.abc import Iterator
from pathlib import Path
from posixpath import splitext

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.formats import data_suffixes
from seealso.sources.formats.documents import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from seealso.sources.generators import projects
from seealso.sources.generators.publication import NoAnswer
from seealso.sources.io.streams import plain_suffix
from seealso.sources.io.trees import Tree, open_tree
from seealso.sources.markdown import shelves
from seealso.sources.markdown.notes import read_notes
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.workers import Workers

_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)

Documents = Iterator[tuple[str, Page]]  # Each page with its file's path in the tree.


def _with_suffix(names: list[str], suffixes: set[str]) -> list[str]:
    return [name for name in names if splitext(name)[1].lower() in suffixes]


def data_files(tree: Tree) -> list[str]:
    """The files of a folder that holds parts of an export, and no documents."""
    documents = _with_suffix(tree.names, MARKDOWN_SUFFIXES | HTML_SUFFIXES)
    if not tree.path.is_dir() or not all(map(_ABOUT_THE_DATA.match, documents)):
        return []
    if projects.find_generator(tree):
        return []
    return [name for name in tree.names if "/" not in name and _is_data_file(name)]


def _is_data_file(name: str) -> bool:
    return plain_suffix(Path(name)) in data_suffixes()


def read_tree(
    tree: Tree, kind: str, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Documents:
    project = None if kind in ("html", "notes") else _project_of(tree)
    if project is None:
        return _read_plain(tree, kind, options, workers, warn)
    root, part, generator, config = project
    try:
        if not generator.can_be_asked:
            raise NoAnswer("only its built site tells which pages it publishes, and where")
        shelf = shelves.published(root, projects.ask(root, generator, config), part)
    except NoAnswer as why:
        about = f"{root.path} is a site of {generator.name}, and {why}"
        if not part and (built := _built_site(tree, generator)):
            warn(f"{about}; read {built.place('')} as it was last built")
            folder = built.place("").removeprefix(tree.place(""))
            documents = _read_plain(built, "html", options, workers, warn)
            return ((folder + name, page) for name, page in documents)
        step = f"`{generator.build}` and index the folder that it writes"
        if generator is not projects.DOCUSAURUS:
            install = f"Install {generator.name}, or run" if why.is_missing else "Run"
            raise BadInput(f"{about}. {install} {step}. {shelves.AS_NOTES}") from None
        warn(f"{about}; read its Markdown, without URLs. To get them, run {step}")
        shelf = shelves.unbuilt_docusaurus(tree)
    return read_notes(shelf, options, workers, warn)


def _project_of(tree: Tree) -> tuple[Tree, str, projects.Generator, str] | None:
    """The project that the tree is or lies in, and the tree's path within it."""
    if found := projects.find_generator(tree):
        return tree, "", *found
    for path, name in () if tree.is_archive else projects.roots_above(tree.path):
        root = open_tree(path, ignore, tree.is_excluded)
        if (found := projects.find_generator(root)) and found[0].name == name:
            return root, tree.path.resolve().relative_to(path).as_posix(), *found
    return None


def _built_site(tree: Tree, generator: projects.Generator) -> Tree | None:
    for built in map(tree.within, generator.built):
        if html := _with_suffix(built.names, HTML_SUFFIXES):
            # A preview server leaves its pages behind, drafts among them.
            return None if b"livereload.js" in built.bytes_of(min(html, key=len)) else built
    return None


def _read_plain(
    tree: Tree, kind: str, options: ReadOptions, workers: Workers | None, warn: Warn
) -> Documents:
    names = tree.names
    html, notes = _with_suffix(names, HTML_SUFFIXES), _with_suffix(names, MARKDOWN_SUFFIXES)
    if kind != "folder" and len(names) == 1:
        html = notes = names
    if kind == "folder":
        # A built site may carry its sources in a folder such as `_sources`.
        written = [name for name in notes if not re.search(r"(^|/)_[^/]*/|robots\.txt$", name)]
        is_html = len(html) >= max(len(written), 1)
        kind = "html" if is_html else "markdown"
        others, option = (written, "markdown") if is_html else (html, "html")
        if others:
            warn(f"{tree.path}: read as {kind}; {len(others)} other files need --format {option}")
    if not (html if kind == "html" else notes):
        hint = "; give the archives in it, or unpack them" * bool(_with_suffix(names, {".zip"}))
        raise BadInput(
            f"{tree.path}: no pages found; it holds no Markdown, text or HTML files{hint}"
        )
    if kind == "html":
        from seealso.sources.html.site import read_html

        return read_html(tree, html, options, workers, warn)
    return read_notes(shelves.plain(tree, notes), options, workers, warn)
