"""Asking Hugo, through a theme whose one template lists the pages.

`hugo list` will not do: it names no language, lists the pages of draft sections, and in older
versions lists no section.
"""

import json
import os
import re
import shutil
import tempfile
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


def ask(root: Path, config: str) -> Publication:
    with tempfile.TemporaryDirectory() as folder:
        out, theme = Path(folder, "out"), Path(folder, "theme")
        env = os.environ | _CONFINED | {"HUGO_PUBLISHDIR": str(out), "HUGO_RESOURCEDIR": str(out)}

        def hugo(*arguments: str) -> str:
            output, complaint = run(["hugo", *arguments], root, env)
            if complaint:
                raise BadInput(complaint)
            return output

        settings = hugo("config")
        content = _setting(settings, "contentdir") or "content"
        if adapter := next((root / content).rglob("_content*.gotmpl"), None):
            raise NoAnswer(f"its pages come from {adapter.relative_to(root)}, which is never run")
        shutil.copytree(_THEME, theme, copy_function=shutil.copyfile)
        (theme / "content").mkdir()
        for language in _languages(settings):  # Any of them may be rendered first.
            (theme / f"content/seealso-probe.{language}.md").write_text(_PROBE)
        # --theme replaces the site's own, whose shortcodes and settings are needed.
        modules = re.findall(r'^ {3}"path": (".*"),$', hugo("config", "mounts"), re.MULTILINE)
        themes = [*map(json.loads, modules[1:]), str(theme)]
        env["HUGO_STATICDIR"] = str(theme / "static")  # Nothing to copy.
        _, complaint = run(["hugo", "--theme", ",".join(themes)], root, env)
        if not (answer := next(out.rglob("seealso.json"), None)):
            raise BadInput(complaint or "it renders no page")
        site_files = msgspec.json.decode(answer.read_bytes(), type=list[SiteFile])
    site_files = [one for one in site_files if not Path(one.file).is_relative_to(theme)]
    listed = {one.file for one in site_files}
    files = map(str, (root / content).rglob("*.md"))
    site_files += [SiteFile(file, None) for file in files if file not in listed]
    judged = ("draft", "published", "headless")
    return Publication(content, _setting(settings, "baseurl"), site_files, judged, True)


def _setting(settings: str, name: str) -> str:
    found = re.search(rf"""^{name} = (["'])(.*)\1$""", settings, re.MULTILINE)
    return found[2] if found else ""


def _languages(settings: str) -> set[str]:
    """The site's language codes. New versions of `hugo config` print TOML, and old ones maps."""
    old = "".join(re.findall(r"^languages = .*", settings, re.MULTILINE))
    names = re.findall(r"\[languages\.([\w-]+)\]", settings) + re.findall(r"([\w-]+):map\[", old)
    return {"seealso", *names}
