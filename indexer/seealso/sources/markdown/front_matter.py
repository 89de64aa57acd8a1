"""A note's YAML, TOML or JSON front matter."""

import json
import re
import tomllib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import yaml

from seealso.sources.html.blocks import squeeze
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.dates import DateReader, is_future
from seealso.sources.visibility import hides

_FENCED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD_LINE = re.compile(r"^[ \t]*\"?([\w-]+)\"?[ \t]*[:=][ \t]*[\"']?([^\"'#,\n]*)", re.MULTILINE)
_MAX_SIZE = 2**18
_START_DATES = ("date", "publishdate", "pubdate", "published", "publishedat", "tarih")

Fields = dict[str, Any]  # Keys as `header_key` gives them.


def load_settings(text: str, syntax: str) -> Fields:
    """Raises ValueError. YAML values all stay strings, so that `title: 007` and `no` survive."""
    if len(text) > _MAX_SIZE:
        raise ValueError(f"longer than {_MAX_SIZE >> 10} KiB")
    try:
        if syntax == "yaml":
            value = yaml.load(text, yaml.BaseLoader) or {}
        else:
            value = tomllib.loads(text) if syntax == "toml" else json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise ValueError(f"{getattr(error, 'problem', 'not valid YAML')}{where}") from None
    if not isinstance(value, dict):
        raise ValueError("not a list of names and values")
    return fields_of(value)


def fields_of(value: object) -> Fields:
    items = value.items() if isinstance(value, dict) else ()
    return {header_key(str(key)): item for key, item in items if item not in ("null", "~")}


def split_front_matter(text: str) -> tuple[Fields, str, str]:
    """The fields, the body, and what is wrong if the front matter is broken."""
    head, problem = text[:_MAX_SIZE], ""
    if match := _FENCED.match(text):
        head, body, syntax = match[2], text[match.end() :], "yaml" if match[1] == "---" else "toml"
    elif re.match(r'\{\s*"', text) and (end := text.find("\n}")) > 0:
        head, body, syntax = text[: end + 2], text[end + 2 :], "json"
    elif re.match(r"\s*(---|\+\+\+)[ \t]*\n[\w-]+ *[:=]", text):
        head, problem = head.lstrip().partition("\n\n")[0], "it is never closed"
    else:
        return {}, text, ""
    if not problem:
        try:
            # The line in front makes a message's line number that of the file.
            return load_settings("\n" * (syntax != "json") + head, syntax), body, ""
        except ValueError as error:
            problem = str(error)
    # A slip elsewhere in it must not publish a draft.
    salvaged = ({header_key(key): value.strip()} for key, value in _FIELD_LINE.findall(head))
    return {"hidden": any(map(is_hidden, salvaged))}, text, problem


def scalar(fields: Mapping[str, Any], *keys: str) -> str:
    for key in keys:
        value = fields.get(key)
        if not isinstance(value, dict | list | None) and (text := str(value).strip()):
            return squeeze(text.encode(errors="replace").decode())
    return ""


def strings(fields: Mapping[str, Any], *keys: str) -> list[str]:
    """Lists, or single values with commas between their items."""
    found = []
    for key in keys:
        value = fields.get(key)
        items = value if isinstance(value, list) else scalar(fields, key).split(",")
        found += [text for item in items[:1000] if 0 < len(text := scalar({"": item}, "")) < 1000]
    return found


def is_hidden(fields: Fields) -> bool:
    fields = fields_of(fields.get("params")) | fields
    build = fields_of(fields.get("build"))
    return (
        any(hides(key, value) for key in fields for value in strings(fields, key)[:20])
        or "noindex" in " ".join(strings(fields, "robots")).lower()
        or any(scalar(build, key).lower() in ("never", "false") for key in ("list", "render"))
        or any(map(is_future, _moments(fields, *_START_DATES)))
        or not all(map(is_future, _moments(fields, "expirydate", "unpublishdate")))
    )


def _moments(fields: Fields, *keys: str) -> list[datetime]:
    """Both readings of a date such as 01/02/2030, so that doubt hides."""
    moments = []
    for value in filter(None, (scalar(fields, key) for key in keys)):
        for order in ("dmy", "mdy") if "/" in value else ("dmy",):
            try:
                moments.append(DateReader(order).read(value))
            except ValueError:
                break
    return moments
