"""Numbers with a decimal point or comma, and perhaps marks between the thousands."""

import math
import re
from collections.abc import Iterable

_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ '.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


def shows_decimal_comma(cells: Iterable[str]) -> bool:
    return any(
        re.fullmatch(r"\D{0,4}[\d.' ]*,(\d\d?|\d{4,})\D{0,4}|-?(0|\d{4,}),\d+", cell)
        for cell in cells
    )


def read_number(cell: str, decimal_comma: bool) -> float:
    """A finite number. Raises a ValueError whose message can follow the value's name."""
    text = re.sub(r"\s", " ", cell).replace("−", "-")
    if _COULD_BE_THOUSANDS.fullmatch(text):
        if ("," in text) != decimal_comma:
            raise ValueError(
                f"{cell!r} is ambiguous: its mark may set off decimals or thousands; "
                "write numbers with one decimal mark and no thousands separator"
            )
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise ValueError(f"{cell[:60]!r} is not a number")
    return value
