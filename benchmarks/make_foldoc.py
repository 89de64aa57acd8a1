"""Make a corpus of FOLDOC, the Free On-line Dictionary of Computing (editor Denis Howe; GFDL).

apt-get install dict-foldoc
python -m benchmarks.make_foldoc foldoc.jsonl
"""

import argparse
import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DEBIAN_FILE = Path("/usr/share/dictd/foldoc.dict.dz")

# Headwords start in the first column, after an empty line; the definition is indented.
DEFINITION = re.compile(r"(?<=\n\n)((?:\S.*\n)+)\n((?:(?:[ \t].*)?\n)*)")
SUBJECTS = re.compile(r"^ +(?:\d+\. +)?<([a-z][a-zA-Z, \n-]*)>", re.MULTILINE)
DATE = re.compile(r"\(\d{4}-\d\d-\d\d\)")
REFERENCE = re.compile(r"\{([^{}]+)\}")
OUTSIDE_ADDRESS = re.compile(r"\s*\([^\s()]*[:/.][^\s()]*\)$")


@dataclass
class Definition:
    names: list[str]
    text: str
    subjects: list[str]


def read_definitions(path: Path) -> Iterator[Definition]:
    for headwords, body in DEFINITION.findall(gzip.decompress(path.read_bytes()).decode()):
        names = [name.strip() for line in headwords.splitlines() for name in line.split("%%%")]
        subjects = {
            " ".join(s.split()) for group in SUBJECTS.findall(body) for s in group.split(",")
        }
        text = " ".join(DATE.sub("", SUBJECTS.sub("", body)).split())
        if text and not names[0].startswith("00-database"):
            yield Definition(names, text, sorted(subjects - {""}))


def make_pages(definitions: list[Definition]) -> Iterator[dict[str, object]]:
    """A definition that is only a cross-reference becomes an alias, like a wiki's redirect."""
    pages: dict[str, Definition] = {}
    redirects = []
    for definition in definitions:
        if only := REFERENCE.fullmatch(definition.text.rstrip(".")):
            redirects.append((definition.names, only[1]))
        elif (first := pages.setdefault(definition.names[0], definition)) is not definition:
            first.text += " " + definition.text

    exact = {name: page for page in pages.values() for name in page.names[1:]} | pages
    folded = {name.casefold(): page for name, page in exact.items()}

    def find(name: str) -> Definition | None:
        key = name.casefold()
        singulars = (key, key.removesuffix("s"), key.removesuffix("es"))
        return exact.get(name) or next((folded[s] for s in singulars if s in folded), None)

    for names, target in redirects:
        if page := find(target):
            for name in names:
                if exact.setdefault(name, page) is page and name not in page.names:
                    page.names.append(name)
                    folded.setdefault(name.casefold(), page)

    def link(reference: re.Match[str]) -> str:
        words = reference[1]
        page = find(words)
        if page is None or set(page.names[0] + words) & set("[]|"):
            return OUTSIDE_ADDRESS.sub("", words)
        return f"[[{words}]]" if words == page.names[0] else f"[[{page.names[0]}|{words}]]"

    for title, page in pages.items():
        text = REFERENCE.sub(link, page.text)
        yield {"title": title, "aliases": page.names[1:], "text": text, "categories": page.subjects}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path, help="the JSON Lines file to write")
    parser.add_argument("--dictionary", type=Path, default=DEBIAN_FILE, help="foldoc.dict.dz")
    args = parser.parse_args()
    if not args.dictionary.is_file():
        parser.error(f"there is no {args.dictionary}; install Debian's dict-foldoc")
    pages = list(make_pages(list(read_definitions(args.dictionary))))
    with args.out.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(page, ensure_ascii=False) + "\n" for page in pages)
    print(f"{len(pages):,} pages in {args.out}")


if __name__ == "__main__":
    main()
