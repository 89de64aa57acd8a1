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

_OPENING = r"\s*(---|\+\+\+)(?:yaml|toml)?[ \t]*(?:#[^\n]*)?\n"
_FENCED = re.compile(rf"{_OPENING}(.*?)^(?:\1|\.\.\.)[ \t]*(?:#[^\n]*)?$", re.DOTALL | re.MULTILINE)
_FIELD_LINE = re.compile(
    r"""(?:^|[{,])[ \t]*"?([\w-]++)"?[ \t]*[:=][ \t]*["']?([^"'#,}\n]*)""", re.M
)
_MAX_SIZE = 2**18
_END_DATES = ("expirydate", "unpublishdate")
_START_DATES = ("date", "publishdate", "pubdate", "published", "publishedat", "tarih")

Fields = dict[str, Any]  # Keys as `header_key` gives them.


def _load(text: str, syntax: str) -> Fields:
    """Raises ValueError. YAML values all stay strings, so that `title: 007` and `no` survive."""
    if len(text) > _MAX_SIZE:
        raise ValueError(f"longer than {_MAX_SIZE >> 10} KiB")
    try:
        value = yaml.load(text, yaml.BaseLoader) or {} if syntax == "yaml" else tomllib.loads(text)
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
    elif re.match(r'\s*\{\s*"', head):
        try:
            value, end = json.JSONDecoder().raw_decode(head, head.index("{"))
            return fields_of(value), text[end:], ""
        except (ValueError, RecursionError) as error:
            head, problem = head.partition("\n}")[0], str(error)
    elif re.match(rf"{_OPENING}[\w-]+ *[:=]", text):
        head, problem = head.lstrip().partition("\n\n")[0], "it is never closed"
    else:
        return {}, text, ""
    if not problem:
        try:
            # The line in front makes a message's line number that of the file.
            return _load("\n" + head, syntax), body, ""
        except ValueError as error:
            problem = str(error)
    # A slip elsewhere in it must not publish a draft.
    salvaged = ({header_key(key): value.strip()} for key, value in _FIELD_LINE.findall(head))
    return {"hidden": any(is_hidden(one) or is_out_of_date(one) for one in salvaged)}, text, problem


def scalar(fields: Mapping[str, Any], *keys: str) -> str:
    for key in keys:
        value = fields.get(key)
        if not isinstance(value, dict | list | None) and (text := str(value).strip()):
            return squeeze(text.encode(errors="replace").decode())
    return ""


def strings(fields: Mapping[str, Any], *keys: str) -> list[str]:
    """The items under these keys, from lists or from values with commas between their items."""
    found = []
    for key in keys:
        value = fields.get(key)
        items = value if isinstance(value, list) else scalar(fields, key).split(",")
        found += [text for item in items[:1000] if 0 < len(text := scalar({"": item}, "")) < 1000]
    return found


def is_hidden(fields: Fields) -> bool:
    build = fields_of(fields.get("build"))
    return (
        any(hides(key, value) for key in fields for value in strings(fields, key)[:20])
        or "noindex" in " ".join(strings(fields, "robots")).lower()
        or any(
            scalar(build, key).lower() in ("never", "false", "link") for key in ("list", "render")
        )
    )


def is_out_of_date(fields: Fields) -> bool:
    """Whether the note's date is in the future, or its expiry date has passed."""
    return any(map(is_future, _moments(fields, *_START_DATES))) or not all(
        map(is_future, _moments(fields, *_END_DATES))
    )


def may_expire(fields: Fields) -> bool:
    return any(key in fields for key in (*_END_DATES, "cascade"))


def hides_folder(stem: str, fields: Fields) -> bool:
    """Whether this index note makes its whole folder a draft, where no generator can be asked."""
    cascade = fields.get("cascade")
    passed_on = map(fields_of, cascade[:100] if isinstance(cascade, list) else [cascade])
    return any(map(is_hidden, passed_on)) or (
        stem.partition(".")[0] == "_index" and is_hidden({"draft": fields.get("draft")})
    )


def image_of(fields: Fields) -> str:
    """The page's picture. Themes have many keys for it, and give a path, a list or a table."""
    for key in ("image", "images", "featuredimage", "cover", "coverimage", "thumbnail", "header"):
        value = fields.get(key)
        value = value[0] if isinstance(value, list) and value else value
        inner = fields_of(value) if isinstance(value, dict) else {"path": value}
        path = scalar(inner, "path", "image", "src", "url", "teaser")
        if re.fullmatch(r"https?://\S+|[^:\[]+\.\w{3,4}", path):
            return path
    return ""


def _moments(fields: Fields, *keys: str) -> list[datetime]:
    """The dates under these keys. 01/02/2030 gives both readings, so either can hide a note."""
    moments = []
    for value in filter(None, (scalar(fields, key) for key in keys)):
        for order in ("dmy", "mdy") if "/" in value else ("dmy",):
            try:
                moments.append(DateReader(order).read(value))
            except ValueError:
                break
    return moments
