"""Asking Jekyll's own reader, in safe mode."""

import json
import os
import re
import shutil
from pathlib import Path

import msgspec

from seealso.errors import BadInput
from seealso.sources.generators.publication import NotInstalled, Publication, check_plugins, run


def ask(root: Path, config: str) -> Publication:
    if not shutil.which("jekyll"):
        raise NotInstalled("jekyll")
    script = Path(__file__).with_suffix(".rb")
    output, complaint = run(["ruby", "-Ku", str(script)], root, os.environ)
    if complaint:
        raise BadInput(complaint)
    plugins, _, answer = output.partition("\n")
    gemfile = (root / "Gemfile").read_text(errors="replace") if (root / "Gemfile").is_file() else ""
    gems = re.findall(r"""^\s*gem\s+["'](jekyll-(?!theme)[\w-]+)""", gemfile, re.MULTILINE)
    check_plugins([*json.loads(plugins), *gems], sorted(root.glob("_plugins/**/*.rb")))
    return msgspec.json.decode(answer, type=Publication)
