"""Asking Hugo, through a theme whose one template lists the pages.

`hugo list` will not do: it names no language, lists the pages of draft sections, and in older
versions lists no section.
"""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from seealso.errors import BadInput
from seealso.sources.generators.publication import NoAnswer, Publication, SiteFile, run

_THEME = Path(__file__).with_name("hugo_theme")
_PROBE = json.dumps({"type": "seealso", "outputs": ["seealso"], "draft": False}) + "\n"
# No program but Go, which finds modules in its cache; no network; no file in the site's folder.
_CONFINED = {
    "HUGO_SECURITY_EXEC_ALLOW": "^go$", "HUGO_SECURITY_HTTP_URLS": "^$", "GOTOOLCHAIN": "local",
    "HUGO_MODULE_PROXY": "off", "HUGO_MODULE_NOPROXY": "none", "HUGO_MODULE_PRIVATE": "none",
    "HUGO_NOBUILDLOCK": "true", "HUGO_ENABLEGITINFO": "false", "HUGO_DISABLEALIASES": "true",
    "HUGO_BUILD_WRITESTATS": "false", "HUGO_BUILD_BUILDSTATS_ENABLE": "false",
}  # fmt: skip


class _Mount(msgspec.Struct):
    source: str
    target: str


class _Module(msgspec.Struct):
    path: str
    mounts: list[_Mount] | None = None


def ask(root: Path, config: str) -> Publication:
    with tempfile.TemporaryDirectory() as folder:
        out, theme = Path(folder, "out"), Path(folder, "theme")
        env = os.environ | _CONFINED | {"HUGO_PUBLISHDIR": str(out), "HUGO_RESOURCEDIR": str(out)}

        def hugo(*arguments: str) -> str:
            output, complaint = run(["hugo", *arguments], root, env)
            if complaint:
                raise BadInput(complaint)
            return output

        settings, modules = hugo("config"), _modules(hugo("config", "mounts"))
        sources = {one.source for one in modules[0].mounts or () if one.target == "content"}
        if adapter := next(_files(root, sources, "_content*.gotmpl"), None):
            name = os.path.relpath(adapter, root)
            raise NoAnswer(f"its pages come from {name}, which is never run")
        shutil.copytree(_THEME, theme, copy_function=shutil.copyfile)
        (theme / "content").mkdir()
        for language in _languages(settings):  # Any of them may be rendered first.
            (theme / f"content/seealso-probe.{language}.md").write_text(_PROBE)
        # --theme replaces the site's own, whose shortcodes and settings are needed.
        themes = [*(module.path for module in modules[1:]), str(theme)]
        env["HUGO_STATICDIR"] = str(theme / "static")  # Nothing to copy.
        _, complaint = run(["hugo", "--theme", ",".join(themes)], root, env)
        if not (answer := next(out.rglob("seealso.json"), None)):
            raise BadInput(complaint or "it renders no page")
        site_files = msgspec.json.decode(answer.read_bytes(), type=list[SiteFile])
    site_files = [one for one in site_files if not Path(one.file).is_relative_to(theme)]
    listed = {one.file for one in site_files}
    files = map(str, _files(root, sources, "*.md"))
    site_files += [SiteFile(file, None) for file in files if file not in listed]
    judged = ("draft", "published", "headless")
    content = _start_of_ids(sources)
    return Publication(content, _setting(settings, "baseurl"), site_files, judged, True)


def _modules(printed: str) -> list[_Module]:
    """The project, and then its themes. Warnings may stand around them."""
    objects = re.findall(r"^\{$.*?^\}", printed, re.MULTILINE | re.DOTALL)
    return [msgspec.json.decode(one, type=_Module) for one in objects] or [_Module("")]


def _files(root: Path, folders: set[str], pattern: str) -> Iterator[Path]:
    return (file for folder in sorted(folders) for file in (root / folder).rglob(pattern))


def _start_of_ids(sources: set[str]) -> str:
    """The folder that holds all content. Each version of Hugo prints another `contentDir`."""
    if len(sources) == 1:
        return min(sources)
    if not sources or any(Path(source).parts[:1] in [("content",), ("/",)] for source in sources):
        return "content"
    return os.path.commonpath(sources)


def _setting(settings: str, name: str) -> str:
    found = re.search(rf"""^{name} = (["'])(.*)\1$""", settings, re.MULTILINE)
    return found[2] if found else ""


def _languages(settings: str) -> set[str]:
    """The site's language codes. New versions of `hugo config` print TOML, and old ones maps."""
    old = "".join(re.findall(r"^languages = .*", settings, re.MULTILINE))
    names = re.findall(r"\[languages\.([\w-]+)\]", settings) + re.findall(r"([\w-]+):map\[", old)
    return {"seealso", *names}
