"""How many items get their page, against a table of the right pages.

    python -m benchmarks.ratings_matching INDEX ITEMS PAGES.tsv

An index in which nearly all pages are of the items' kind is an easier case than all of Wikipedia.
"""

import argparse
from collections import Counter
from pathlib import Path

from seealso.feedback.imports.tables import read_corrections
from seealso.index import Index
from seealso.ratings import Ratings
from seealso.sources.options import DEFAULTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    for name in ("index", "items", "pages"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    right = {item: page for item, (page, _) in read_corrections(args.pages, DEFAULTS).items()}
    with Index(args.index) as index:
        matches = Ratings(index).match(args.items)
    print(f"{len(matches):,} items: {dict(Counter(match.status for match in matches))}")
    found = [match for match in matches if match.item in right and match.page]
    other = sum(match.page != right[match.item] for match in found)
    print(f"Of the {len(right):,} in the table, {len(found) / len(right):.1%} get a page", end=" ")
    print(f"and {other / len(right):.1%} a different one.")


if __name__ == "__main__":
    main()
