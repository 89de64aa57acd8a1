"""What Hugo, Jekyll and MkDocs publish of a folder, and at which URLs."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from pathspec import GitIgnoreSpec

from seealso.errors import BadInput
from seealso.sources.io.streams import decode
from seealso.sources.io.trees import Tree
from seealso.sources.markdown.front_matter import (
    Fields,
    fields_of,
    is_hidden,
    load_settings,
    scalar,
    strings,
)
from seealso.sources.options import ReadOptions
from seealso.sources.visibility import flag

DATED_NAME = re.compile(r"(\d{4}-\d\d?-\d\d?)-(.+)")
_JEKYLL_STYLES = {
    "date": "/:categories/:year/:month/:day/:title.html",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title.html",
}


@dataclass(frozen=True)
class Generator:
    name: str = ""  # Empty for a plain folder or an Obsidian vault.
    root: str = ""  # The folder of the pages, with its slash.
    base_url: str = ""
    left_out: tuple[str, ...] = ()  # Patterns as in .gitignore, from the root.
    permalinks: dict[str, str] = field(default_factory=dict)  # By top folder.
    folder_urls: bool = True  # /a/ rather than /a.html

    def published(self, names: list[str]) -> list[str]:
        try:
            spec = GitIgnoreSpec.from_lines(["_drafts/", "_site/", *self.left_out])
        except ValueError as error:
            raise BadInput(f"the {self.name} configuration has a bad pattern: {error}") from None
        return [
            name
            for name in names
            if name.startswith(self.root) and not spec.match_file(name.removeprefix(self.root))
        ]

    def url_path(self, page_id: str, fields: Fields, title: str, date: str | None) -> str:
        """Where the page is served, from the site's root."""
        *folders, stem = page_id.split("/")
        is_index = is_index_name(stem)
        if is_index:
            stem = folders.pop() if folders else ""
        slug = scalar(fields, "slug") if self.name != "mkdocs" else ""
        own = scalar(fields, "permalink", "url") if self.name != "mkdocs" else ""
        is_post = "_posts" in folders
        if is_post and (dated := DATED_NAME.fullmatch(stem)):
            stem = dated[2]
        section = "_posts" if is_post else folders[0] if folders else ""
        pattern = own if "://" not in own else ""
        if not pattern and not page_id.endswith("_index"):
            pattern = self.permalinks.get(section, "")
        if not pattern:
            pattern = ":folders/:name" + ("/" if self.folder_urls or is_index else ".html")
        above = folders[: folders.index("_posts")] if is_post else []
        categories = " ".join(above + strings(fields, "categories", "category")).lower().split()
        hugo = self.name == "hugo"
        year, month, day = (date or "0001-01-01")[:10].split("-")
        parts = {
            "folders": "/".join(folder.lstrip("_") for folder in folders),
            "name": slug or stem,
            "title": title if hugo else slug or stem,
            "slug": slug or (title if hugo else stem),
            "year": year, "month": month, "day": day, "output_ext": ".html",
            "section": section, "collection": section.lstrip("_"), "sections": "/".join(folders),
            "path": "/".join([*folders[1:], stem]), "categories": "/".join(categories),
            "filename": stem, "contentbasename": stem,
            "slugorfilename": slug or stem, "slugorcontentbasename": slug or stem,
        }  # fmt: skip
        path = re.sub(r":([a-z_]+)", lambda match: parts.get(match[1], match[0]), pattern)
        if hugo and not own:
            path = re.sub(r"(?: +-?)+", "-", re.sub(r"[^\w ./~@#-]", "", path)).lower()
        return quote(re.sub(r"/+", "/", f"/{path}"), safe="/%+@")


def is_index_name(stem: str) -> bool:
    return stem.lower() in ("index", "_index", "readme")


def find_generator(tree: Tree, options: ReadOptions) -> Generator:
    names = tree.names
    stems = {PurePosixPath(name).stem for name in names}

    def settings(pattern: str) -> Fields | None:
        found = [name for name in names if re.fullmatch(pattern, name)]
        for name, data in list(tree.read(found[-1:])) if found else ():
            syntax = name.rpartition(".")[2].replace("yml", "yaml")
            try:
                return load_settings(decode(data, tree.place(name), options.encoding), syntax)
            except ValueError as error:  # Without it, drafts could not be told.
                raise BadInput(f"{tree.place(name)}: cannot read the settings: {error}") from None
        return None

    if (config := settings(r"mkdocs\.ya?ml")) is not None:
        return _mkdocs(config)
    in_content = any(name.startswith("content/") for name in names)
    hugo_name = "(hugo|config)" if in_content else "hugo"
    if (config := settings(rf"(config/_default/)?{hugo_name}\.(toml|ya?ml|json)")) is not None:
        return _hugo(config)
    config = settings(r"_config\.ya?ml")
    if config is not None or any("_posts/" in name for name in names):
        return _jekyll(config or {})
    return Generator("hugo") if "_index" in stems else Generator()


def _folder(name: str) -> str:
    return "" if (folder := str(PurePosixPath(name))) == "." else f"{folder}/"


def _mkdocs(config: Fields) -> Generator:
    patterns = "\n".join(
        text for key in ("draftdocs", "excludedocs") if isinstance(text := config.get(key), str)
    )
    return Generator(
        "mkdocs",
        _folder(scalar(config, "docsdir") or "docs"),
        scalar(config, "siteurl"),
        ("*.txt", "/templates/", *(line.partition(" #")[0] for line in patterns.split("\n"))),
        folder_urls=flag(scalar(config, "usedirectoryurls")) is not False,
    )


def _hugo(config: Fields) -> Generator:
    links = config.get("permalinks")
    links = links.get("page", links) if isinstance(links, dict) else None
    return Generator(
        "hugo",
        _folder(scalar(config, "contentdir") or "content"),
        scalar(config, "baseurl"),
        ("*.txt",),
        {key: scalar(links, key) for key in links} if isinstance(links, dict) else {},
        folder_urls=not flag(scalar(config, "uglyurls")),
    )


def _jekyll(config: Fields) -> Generator:
    style = scalar(config, "permalink") or "date"
    permalinks = {"_posts": _JEKYLL_STYLES.get(style, style)}
    left_out = ["*.txt", "/_*/", "!/_posts/", "/vendor/"]
    collections = config.get("collections")
    for name, about in collections.items() if isinstance(collections, dict) else ():
        if flag(scalar(fields_of(about), "output")):
            left_out.append(f"!/_{name}/")
            if pattern := scalar(fields_of(about), "permalink"):
                permalinks[f"_{name}"] = pattern
    left_out += [f"/{name.lstrip('/')}" for name in strings(config, "exclude")]
    defaults = config.get("defaults")
    for default in map(fields_of, defaults if isinstance(defaults, list) else ()):
        scope = fields_of(default.get("scope"))
        path = scalar(scope, "path") or (scalar(scope, "type") and f"_{scalar(scope, 'type')}")
        if path and is_hidden(fields_of(default.get("values"))):
            left_out.append(f"/{path.lstrip('/')}")
    return Generator(
        "jekyll",
        base_url=scalar(config, "url").rstrip("/") + scalar(config, "baseurl"),
        left_out=tuple(left_out),
        permalinks=permalinks,
        folder_urls=permalinks["_posts"].endswith("/"),
    )
