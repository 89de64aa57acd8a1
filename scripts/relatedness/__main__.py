"""Train the ranker that the default model ships, and measure it on sites that it has not seen.

    python -m scripts.relatedness SITE... --work FOLDER [--out FILE] [--leave-out NAME,NAME...]...

A site is a folder with pages.jsonl.gz. Its labels are benchmarks/pools/SITE.tsv or, failing that,
the editors' pairs.csv in the folder. Each site is indexed without an encoder, with the static one
and with the full one. For each --leave-out, the lists of those sites are also written to the work
folder, as a ranker trained without them makes them. It needs `pip install -e '.[training]'`.
"""

import argparse
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.pooled_site import Site
from scripts.relatedness.examples import Examples, read_judgements, site_examples
from scripts.relatedness.small_sites import small_sites
from seealso import Index, Settings, build_index, learned_arrays
from seealso.index import engine_of
from seealso.models.blend import ranker
from seealso.models.blend.inputs import INPUTS
from seealso.text.encoder import STATIC, default_encoder


def write_weights(examples: Sequence[Examples], path: Path) -> None:
    """Trains a ranker, writes it, and has this process use it from now on."""
    from scripts.relatedness.fit import fit

    ranker.WEIGHTS = path
    weights, outputs = (layer.astype(np.float32) for layer in fit(examples))
    learned_arrays.write(
        ranker.WEIGHTS, {"inputs": np.array(INPUTS), "weights": weights, "outputs": outputs}
    )
    ranker.shipped_network.cache_clear()


def export(folder: Path) -> None:
    with Index(folder) as index, folder.with_name(f"{folder.name}.jsonl").open("w") as out:
        index.rebuild()
        for listed in index.export():
            related = [{"id": page.id} for page in listed.related]
            print(json.dumps({"id": listed.id, "related": related}), file=out)


def gather(sites: Sequence[Path], work: Path) -> tuple[list[Examples], dict[tuple[str, str], Path]]:
    """The examples, and the indexes by site and encoder. An index that is there is used again."""
    examples, indexes = [], {}
    for site in map(Site, sites):
        full = default_encoder(site.language)
        for name, encoder in (("none", "none"), ("static", full + STATIC), ("full", full)):
            folder = indexes[site.name, name] = work / f"{site.name}.{name}"
            if not folder.exists():
                source, settings = [site.folder / "pages.jsonl.gz"], Settings(encoder=encoder)
                build_index(source, folder, language=site.language, settings=settings)
            with Index(folder) as index, engine_of(index).reading() as reader:
                examples += site_examples(reader, site.name, name, read_judgements(site.folder))
            for pages, judged in small_sites(site.folder, read_judgements(site.folder)):
                small, settings = work / "small", Settings(encoder=encoder)
                shutil.rmtree(small, ignore_errors=True)
                build_index(pages, small, language=site.language, settings=settings)
                with Index(small) as index, engine_of(index).reading() as reader:
                    found = site_examples(reader, site.name, name, judged)
                examples += [each._replace(kind="small") for each in found]
    return examples, indexes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=ranker.WEIGHTS)
    parser.add_argument(
        "--leave-out", action="append", default=[], type=lambda names: names.split(",")
    )
    args = parser.parse_args()

    examples, indexes = gather(args.sites, args.work)
    for left_out in args.leave_out:
        write_weights(
            [each for each in examples if each.site not in left_out], args.work / "left-out.npz"
        )
        for (site_name, _), folder in indexes.items():
            if site_name in left_out:
                export(folder)
    write_weights(examples, args.out)


if __name__ == "__main__":
    main()
