"""Limits on input, set above what real sites bring."""

from seealso.errors import TooLarge

MAX_PAGE_SIZE = 16 * 2**20  # Of one row, line, article or file of a folder.
MAX_NESTING = 2000  # Of elements in XML and HTML.
FREE_EXPANSION = 32 * 2**20  # A compressed file may give this many bytes,
MAX_EXPANSION = 200  # and beyond them this many for each of its own.
FREE_MEMORY = 768 * 2**20  # In the place of FREE_EXPANSION, for a workbook or Parquet in memory.


def page_too_large(place: str) -> TooLarge:
    return TooLarge(f"{place}: larger than the limit of {MAX_PAGE_SIZE >> 20} MiB for one page")


def check_expansion(name: object, packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION + MAX_EXPANSION * packed:
        raise TooLarge(f"{name}: expands to more than the limit of {MAX_EXPANSION} times its size")
