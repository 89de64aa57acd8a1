"""A site's fields with their values, from which the web page makes controls for conditions."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from seealso.query.reader import Reader

Kind = Literal["number", "date", "boolean", "text"]

_KINDS: dict[type, Kind] = {
    int: "number", float: "number", datetime.date: "date", bool: "boolean", str: "text",
}  # fmt: skip
_PAGES_READ = 20_000  # A larger site is sampled.
_FIELDS, _VALUES = 12, 300
_LONGEST_VALUE = 60


class FieldChoices(NamedTuple):
    name: str
    kind: Kind  # Of most of its values.
    values: list[str]  # The commonest, if they are texts.


def field_choices(reader: Reader) -> list[FieldChoices]:
    """The commonest fields, without texts that no two pages share, such as article numbers."""
    counts: dict[str, Counter[tuple[Kind, Any]]] = defaultdict(Counter)
    for card in reader.cards(reader.table.keys[reader.table.sample(_PAGES_READ)].tolist()):
        for name, value in card.fields.items():
            items = value if isinstance(value, tuple) else [value]
            counts[name].update((_KINDS[type(item)], item) for item in items)
    names = sorted(counts, key=lambda name: (-counts[name].total(), name))
    return sorted([each for name in names for each in _choices(name, counts[name])][:_FIELDS])


def _choices(name: str, counts: Counter[tuple[Kind, Any]]) -> Iterator[FieldChoices]:
    for kind, _ in Counter(kind for kind, _ in counts.elements()).most_common(1):
        texts = [(text, n) for (own, text), n in counts.most_common() if own == "text"]
        if kind != "text":
            yield FieldChoices(name, kind, [])
        elif texts[0][1] > 1 and (short := [t for t, _ in texts if 0 < len(t) <= _LONGEST_VALUE]):
            yield FieldChoices(name, kind, short[:_VALUES])
