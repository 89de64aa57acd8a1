"""Time `seealso sync` of one changed page against a full `seealso index`, as whole commands.

python -m benchmarks.sync_time foldoc.jsonl.gz --encoder none

The first 10,000 pages of the site are written both as JSON Lines and as a folder of Markdown.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from seealso.sources.reading import read_pages


def timed(
    *arguments: object, start: tuple[str, ...] = ("-m", "seealso_cli")
) -> tuple[float, float]:
    """Wall and CPU seconds."""
    wall, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *start, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - wall, sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("site", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--encoder", default="auto")
    arguments = parser.parse_args()
    pages = islice(read_pages(arguments.site), arguments.pages)
    texts = {page.title: "\n\n".join(entry.text for entry in page.entries) for page in pages}
    with tempfile.TemporaryDirectory() as scratch:
        rows, notes = Path(scratch, "site.jsonl"), Path(scratch, "notes")
        notes.mkdir()
        lines = [json.dumps({"title": title, "text": text}) + "\n" for title, text in texts.items()]
        rows.write_text("".join(lines))
        for number, (title, text) in enumerate(texts.items()):
            (notes / f"{number}.md").write_text(f"---\ntitle: {json.dumps(title)}\n---\n{text}\n")
        for source, edited in ((rows, rows), (notes, notes / "0.md")):
            out = source.with_suffix(".index")
            build = timed("index", source, "--out", out, "--encoder", arguments.encoder)
            edited.write_text(edited.read_text().replace(" the ", " the edited ", 1) + " ")
            sync = timed("sync", out, source)
            for name, whole, one in zip(("wall", "CPU"), build, sync, strict=True):
                print(f"{source.name}, {name}: index {whole:.1f} s, sync {one:.2f} s", end=", ")
                print(f"ratio {one / whole:.2f}")


if __name__ == "__main__":
    main()
