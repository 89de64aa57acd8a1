"""Train the ranker that the default model ships, and measure it on sites that it has not seen.

    python -m scripts.relatedness SITE... --work FOLDER [--out FILE] [--leave-out NAME,NAME...]...

A site is a folder with pages.jsonl.gz. Its labels are benchmarks/pools/SITE.tsv or, failing that,
the editors' pairs.csv in the folder. It may also have asked.jsonl: later questions, each with a
`title`, a `text` and the ids of its duplicates under `same`. Each site is indexed without an
encoder, with the static one and with the full one. For each --leave-out, a ranker that is trained
without those sites is written to the work folder, with the lists that it makes for them.
It needs `pip install -e '.[training]'`.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.pooled_site import Site
from scripts.relatedness.examples import Examples, Gatherer, read_judgements, read_questions
from scripts.relatedness.invented_sites import invented_sites
from scripts.relatedness.small_sites import small_sites
from scripts.relatedness.strays import strays
from seealso import Index, Page, Settings, build_index
from seealso.index import engine_of
from seealso.models.blend import ranker
from seealso.text.encoder import STATIC, default_encoder

_ENCODERS = ("none", "static", "full")


def write_weights(examples: Sequence[Examples], path: Path) -> None:
    """Trains a ranker, writes it, and has this process use it from now on."""
    from scripts.relatedness.fit import fit

    ranker.WEIGHTS = path
    fit(examples).write(path)
    ranker.shipped.cache_clear()


def export(folder: Path) -> None:
    with Index(folder) as index, folder.with_name(f"{folder.name}.jsonl").open("w") as out:
        index.rebuild()
        for listed in index.export():
            related = [{"id": page.id} for page in listed.related]
            print(json.dumps({"id": listed.id, "related": related}), file=out)


def gather(site: Site, encoder: str, unanswerable: list[str], work: Path) -> list[Examples]:
    """An index that is in the work folder is used again."""
    folder, judged = work / f"{site.name}.{encoder}", read_judgements(site.folder)
    if not folder.exists():
        _index([site.folder / "pages.jsonl.gz"], folder, site.language, encoder)
    with Index(folder) as index, engine_of(index).reading() as reader:
        gatherer = Gatherer(reader, site.name, encoder)
        examples = gatherer.of_pages(judged) + gatherer.of_strays(unanswerable)
        examples += gatherer.of_questions(read_questions(site.folder))
    for pages, judged_there in small_sites(site.folder, judged):
        with _small(pages, site.language, site.name, encoder) as gatherer:
            examples += gatherer.of_pages(judged_there, "small ")
            examples += gatherer.of_strays(unanswerable[::5])
    return examples


def gather_invented() -> Iterator[Examples]:
    """Only an encoder can tell which of their pages are related."""
    for pages, judged in invented_sites():
        with _small(pages, "en", "invented", "full") as gatherer:
            yield from gatherer.of_pages(judged, "invented ")


@contextmanager
def _small(pages: list[Page], language: str, name: str, encoder: str) -> Iterator[Gatherer]:
    with TemporaryDirectory() as folder:
        _index(pages, Path(folder), language, encoder)
        with Index(folder) as index, engine_of(index).reading() as reader:
            yield Gatherer(reader, name, encoder)


def _index(sources: list[Path] | list[Page], out: Path, language: str, encoder: str) -> None:
    full = default_encoder(language)
    settings = Settings(encoder={"none": "none", "static": full + STATIC, "full": full}[encoder])
    build_index(sources, out, language=language, settings=settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=ranker.WEIGHTS)
    parser.add_argument(
        "--leave-out", action="append", default=[], type=lambda names: names.split(",")
    )
    args = parser.parse_args()

    sites = list(map(Site, args.sites))
    unanswerable = strays(sites)
    examples = [
        each
        for site, encoder in product(sites, _ENCODERS)
        for each in gather(site, encoder, unanswerable[site.name], args.work)
    ]
    examples += gather_invented()
    for left_out in args.leave_out:
        kept = [each for each in examples if each.site not in left_out]
        write_weights(kept, args.work / f"without-{'-'.join(left_out)}.npz")
        for site, encoder in product(left_out, _ENCODERS):
            export(args.work / f"{site}.{encoder}")
    write_weights(examples, args.out)


if __name__ == "__main__":
    main()
