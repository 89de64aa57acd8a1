"""Asking MkDocs as a library, with no plug-in, hook, theme or extension of the site's."""

import logging
from pathlib import Path
from typing import Any

import yaml
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.structure.files import get_files
from mkdocs.structure.nav import get_navigation
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from seealso.errors import BadInput
from seealso.sources.generators.publication import Publication, SiteFile, check_plugins

_ABOUT_PAGES = ("site_url", "docs_dir", "use_directory_urls", "exclude_docs", "draft_docs", "nav")

logging.getLogger("mkdocs").addHandler(logging.NullHandler())


def ask(root: Path, config: str) -> Publication:
    try:
        return _publication(root, config)
    except (MkDocsException, ValueError, TypeError, RecursionError) as error:
        raise BadInput(" ".join(str(error).split())) from None


def _publication(root: Path, name: str) -> Publication:
    loader = get_yaml_loader(yaml.SafeLoader)
    loader.add_multi_constructor("", lambda *_: None)  # Python's tags would import and call.
    with (root / name).open("rb") as file:
        given: Any = yaml_load(file, loader)
    check_plugins(
        map(_plugin_name, given.get("plugins") or ()), (root / h for h in given.get("hooks") or ())
    )
    config = MkDocsConfig(config_file_path=str(root / name))
    settings = {key: given[key] for key in _ABOUT_PAGES if given.get(key) is not None}
    config.load_dict({"site_name": "-", "site_dir": "/nowhere", "plugins": [], **settings})
    for key, error in config.validate()[0]:
        raise ValueError(f"{key}: {error}")
    files, base = get_files(config), (config.site_url or "").rstrip("/")
    get_navigation(files, config)
    site_files = []
    for source in files:
        site_file = SiteFile(str(source.abs_src_path), None)
        if source.page and source.inclusion.is_included():
            source.page.markdown = ""  # Then its title comes from `nav`, or the file's name.
            site_file.url, site_file.name = f"{base}/{source.page.url}", str(source.page.title)
        if source.is_documentation_page():
            site_files.append(site_file)
    return Publication(config.docs_dir, base, site_files)


def _plugin_name(plugin: object) -> str:
    return str(next(iter(plugin), "") if isinstance(plugin, dict) else plugin)
