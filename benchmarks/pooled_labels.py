"""Pool the lists of several methods, have the pairs labelled blind, and score lists against them.

    python -m benchmarks.pooled_labels sheets SITE [EXPORT...] [--peers] --work FOLDER
    python -m benchmarks.pooled_labels merge --work FOLDER
    python -m benchmarks.pooled_labels score SITE [EXPORT...] [--peers]

SITE is a folder as pooled_site.py describes it, and an EXPORT a file of `seealso export`.
`sheets` writes SITE.N.sheet.txt for the pairs among each method's top 8 that have no label and
stand on no earlier sheet. `merge` checks each SITE.N.answers.txt, and adds it to pools/SITE.tsv.
The labels in pools/ are model-labelled.
"""

import argparse
import csv
import json
import math
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.pooled_site import Lists, Site
from seealso.evaluation.relatedness import judge

POOLS = Path(__file__).parent / "pools"
DEPTH = 8
SHEET_CHARACTERS = 85_000
INSTRUCTIONS = """\
Each block is a page of a site, followed by candidates for its "See also" box. Label each candidate
as a reader of that page would:
  4  the same specific subject, or its closest sibling
  3  a good suggestion
  2  loosely related
  1  unrelated
Answer in {answers}, with one line a block, such as
7: 1=4 2=1 3=2
"""

Labels = dict[str, dict[str, int]]


def read_labels(site: str) -> Labels:
    labels: Labels = defaultdict(dict)
    if (POOLS / f"{site}.tsv").exists():
        with (POOLS / f"{site}.tsv").open(encoding="utf-8", newline="") as lines:
            for page, candidate, label in list(csv.reader(lines, delimiter="\t"))[1:]:
                labels[page][candidate] = int(label)
    return labels


def read_export(path: Path) -> Lists:
    with path.open(encoding="utf-8") as lines:
        return {
            row["id"]: [item["id"] for item in row["related"]] for row in map(json.loads, lines)
        }


def write_sheets(site: Site, methods: list[Lists], work: Path) -> None:
    keys = [json.loads(path.read_bytes()) for path in work.glob(f"{site.name}.*.key.json")]
    known = {(page, other) for key in keys for page, others in key for other in others}
    known |= {(page, other) for page, others in read_labels(site.name).items() for other in others}
    blocks = []
    for page in site.asked:
        pool = {other for lists in methods for other in lists.get(page, [])[:DEPTH]}
        if new := sorted(other for other in pool if (page, other) not in known):
            random.Random(page).shuffle(new)
            lines = [f"{n} {_summary(site, other, 130)}\n" for n, other in enumerate(new, 1)]
            blocks.append(((page, new), f"{_summary(site, page, 350)}\n{''.join(lines)}"))
    parts = math.ceil(sum(len(text) for _, text in blocks) / SHEET_CHARACTERS)
    for part in range(parts):
        stem, dealt = f"{site.name}.{len(keys) + part + 1}", blocks[part::parts]
        sheet = INSTRUCTIONS.format(answers=f"{stem}.answers.txt")
        sheet += "".join(f"\n== {n}: {text}" for n, (_, text) in enumerate(dealt, 1))
        (work / f"{stem}.key.json").write_text(json.dumps([key for key, _ in dealt]))
        (work / f"{stem}.sheet.txt").write_text(sheet, encoding="utf-8")
        print(f"{stem}.sheet.txt: {sum(len(new) for (_, new), _ in dealt)} pairs")


def _summary(site: Site, page: str, length: int) -> str:
    title = site.titles[page]
    text = " ".join(site.texts[page][: 10 * length].split()).removeprefix(title).strip()
    return f"{title} | {text[:length]}" if text else title


def merge(answers: Path) -> bool:
    """Add a sheet's labels if they are all there; otherwise say which blocks are wrong."""
    stem = answers.name.removesuffix(".answers.txt")
    site, key = (
        stem.rpartition(".")[0],
        json.loads(answers.with_name(f"{stem}.key.json").read_text()),
    )
    given = {
        int(block): {int(n): int(label) for n, label in re.findall(r"(\d+)=([1-4])\b", rest)}
        for block, rest in re.findall(r"^\s*(\d+):(.*)", answers.read_text(), re.MULTILINE)
    }
    labels, wrong = read_labels(site), []
    for block, (page, others) in enumerate(key, 1):
        if sorted(given.get(block, ())) == list(range(1, len(others) + 1)):
            labels[page] |= {others[n - 1]: label for n, label in given[block].items()}
        else:
            wrong.append(f"block {block} needs labels 1 to 4 for candidates 1 to {len(others)}")
    print(f"{answers.name}: {'; '.join(wrong) or 'merged'}")
    if not wrong:
        POOLS.mkdir(exist_ok=True)
        with (POOLS / f"{site}.tsv").open("w", encoding="utf-8", newline="") as out:
            rows = sorted((page, *pair) for page in labels for pair in labels[page].items())
            writer = csv.writer(out, delimiter="\t", lineterminator="\n")
            writer.writerows([("page", "candidate", "label"), *rows])
    return not wrong


def score(site: Site, lists: Lists, labels: Labels) -> dict[str, float]:
    """Unlabelled pages are passed over, so nDCG says less the more there are."""
    figures = defaultdict(list)
    for page, known in labels.items():
        found = lists.get(page, [])
        judged = judge(found, known, graded=True)
        figures["ndcg@5"] += judged["ndcg"]
        figures["unrelated"] += judged["unrelated"]
        figures["unlabelled"] += judged["unlabelled"]
        figures["filled"].append(len(found[:5]) / 5)
    if len(lists) > len(site.asked):
        shown = Counter(other for found in lists.values() for other in found)
        figures["top_share"] = [max(shown.values(), default=0) / len(lists)]
        figures["orphans"] = [page in shown for page in site.orphans] or [1]
    return {name: fmean(values or [0]) for name, values in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("step", choices=["sheets", "merge", "score"])
    parser.add_argument("site", type=Path, nargs="?")
    parser.add_argument("exports", type=Path, nargs="*")
    parser.add_argument("--work", type=Path, default=Path(), help="where the sheets are")
    parser.add_argument("--peers", action="store_true", help="add TF-IDF, the encoder and the sum")
    parser.add_argument("--all", action="store_true", help="make the peers' list for every page")
    args = parser.parse_intermixed_args()
    if args.step == "merge":
        merged = [merge(answers) for answers in sorted(args.work.glob("*.answers.txt"))]
        sys.exit(not all(merged))
    site = Site(args.site)
    methods = {str(path): read_export(path) for path in args.exports}
    if args.peers:
        methods |= site.peer_lists(site.shown if args.all else site.asked)
    if args.step == "sheets":
        write_sheets(site, list(methods.values()), args.work)
        return
    for name, lists in methods.items():
        figures = score(site, lists, read_labels(site.name))
        print(site.name, name, *(f"{key} {value:.3f}" for key, value in figures.items()), sep="  ")


if __name__ == "__main__":
    main()
