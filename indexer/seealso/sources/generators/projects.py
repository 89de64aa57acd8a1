"""Recognising a generator's project, and finding out what it publishes."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.sources.generators.publication import Publication
from seealso.sources.io.trees import VAULT_SETTINGS, Tree


@dataclass(frozen=True)
class Generator:
    """A project has the settings file and one more sign: a file `beside` it, or what it `says`."""

    name: str
    build: str  # The command that builds the site,
    built: tuple[str, ...]  # and the folders to which it usually writes.
    settings: str
    beside: str
    says: str = "(?!)"
    can_be_asked: bool = False


_NPM, _JS, _DATA = "npm run build", r"\.[cm]?[jt]s", r"\.(toml|ya?ml|json)"
DOCUSAURUS = Generator(
    "Docusaurus", _NPM, ("build",), rf"docusaurus\.config{_JS}", "(docs|blog|versioned_docs)/.*"
)
# Hexo and Jupyter Book name their settings as Jekyll does, and so come before it.
_GENERATORS = (
    DOCUSAURUS,
    Generator("Astro", _NPM, ("dist",), rf"astro\.config{_JS}", "src/.*"),
    Generator("Eleventy", _NPM, ("_site",), rf"(\.eleventy|eleventy\.config){_JS}", "package.json",
              r"module\.exports|export default"),
    Generator("Gatsby", _NPM, ("public",), f"gatsby-config{_JS}", "package.json"),
    Generator("Hexo", "hexo generate", ("public",), "_config.yml", "source/_posts/.*"),
    Generator("Jupyter Book", "jupyter-book build .", ("_build/html",), "_toc.yml", "_config.yml"),
    Generator("mdBook", "mdbook build", ("book",), "book.toml", "src/SUMMARY.md"),
    Generator("Quarto", "quarto render", ("_site", "_book"), "_quarto.yml", r".*\.qmd"),
    Generator("Sphinx", "make html", ("_build/html", "build/html", "_build"), "(source/)?conf.py",
              r"(source/)?index\.rst", "html_theme|myst_parser|sphinx"),
    Generator("Zola", "zola build", ("public",), "(config|zola).toml", "(?!)", "^base_url *="),
    Generator("Hugo", "hugo", ("public",), f"(config/_default/(config|hugo)|hugo){_DATA}",
              "content/.*", "contentDir|mounts", can_be_asked=True),
    Generator("Hugo", "hugo", ("public",), f"config{_DATA}", "archetypes/.*|layouts/_default/.*",
              r"baseURL|languageCode|contentDir|^theme *[=:]", can_be_asked=True),
    Generator("MkDocs", "mkdocs build", ("site",), "mkdocs.ya?ml", r"docs/.*\.md",
              "^(docs_dir|INHERIT):", can_be_asked=True),
    Generator("Jekyll", "jekyll build", ("_site",), f"_config{_DATA}",
              r"(.*/)?_posts/(.*/)?\d{4}-.*|_layouts/.*|_includes/.*|Gemfile",
              "^(url|baseurl|permalink|collections|defaults|plugins|source) *[:=]", True),
)  # fmt: skip
_CONTENT_FOLDERS = {"content": "Hugo", "docs": "MkDocs", "_posts": "Jekyll"}
_NEEDED = re.compile(r".*\.(md|markdown|html?|toml|ya?ml|json|rb|py|mod|sum)|Gemfile")


def find_generator(tree: Tree) -> tuple[Generator, str] | None:
    """The generator, and the name of its settings file."""
    names = tree.names + tree.dot_names
    shallow = [name for name in names if name.count("/") < 3]
    for generator in _GENERATORS:
        config = next(filter(re.compile(generator.settings).fullmatch, shallow), None)
        if config and (
            any(map(re.compile(generator.beside).fullmatch, names))
            or (VAULT_SETTINGS not in names and _says(tree, generator, config))
        ):
            return generator, config
    return None


def _says(tree: Tree, generator: Generator, config: str) -> bool:
    """Any program may have a config.json with a base URL, so that needs a folder of content."""
    text = tree.bytes_of(config).decode(errors="replace")
    return bool(re.search(generator.says, text, re.IGNORECASE | re.MULTILINE)) and (
        not config.startswith("config.")
        or "contentdir" in text.lower()
        or any(name.startswith("content/") for name in tree.names)
    )


def roots_above(path: Path) -> Iterator[tuple[Path, str]]:
    """Where a project may lie whose content folder is or holds this path, and its generator."""
    for folder in (path := path.resolve(), *path.parents):
        if name := _CONTENT_FOLDERS.get(folder.name):
            settings = "|".join(g.settings for g in _GENERATORS if g.name == name)
            files = (*folder.parent.glob("*.*"), *folder.parent.glob("config/_default/*"))
            if any(re.fullmatch(settings, str(f.relative_to(folder.parent))) for f in files):
                yield folder.parent, name


def ask(tree: Tree, generator: Generator, config: str) -> Publication:
    """The files that the generator publishes, with paths from the root. Raises `NoAnswer`."""
    module = import_module(f"seealso.sources.generators.{generator.name.lower()}")
    with _on_disk(tree) as root:
        try:
            answer: Publication = module.ask(root, config)
        except BadInput as error:
            raise BadInput(
                f"{tree.path}: {generator.name} cannot read the site: {error}. Mend that, or run "
                f"`{generator.build}` and index the folder that it writes"
            ) from None

    def relative(path: str) -> str:
        return normalize("NFC", os.path.relpath(root / path, root))

    answer.content = f"{relative(answer.content)}/".removeprefix("./")
    for site_file in answer.site_files:
        site_file.file = relative(site_file.file)
    return answer


@contextmanager
def _on_disk(tree: Tree) -> Iterator[Path]:
    if tree.path.is_dir():
        yield tree.path.resolve()
        return
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, data in tree.read(list(filter(_NEEDED.fullmatch, tree.names))):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        yield root
