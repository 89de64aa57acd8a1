"""Train the weights that the model `links` ships for sites with few links or none.

    python scripts/train_link_predictor.py INDEX... [--out FILE]

Each index is a well-linked site, shown to the ranker with most, some and none of its links.
seealso/links/predictor/__init__.py names the sites behind the shipped file.
"""

import argparse
from pathlib import Path

import numpy as np

from seealso import learned_arrays
from seealso.generation.parts import Generation
from seealso.links.predictor import training
from seealso.links.predictor.features import DATE, STRENGTHS
from seealso.links.predictor.hidden_links import Hidden, hide_links
from seealso.signals.links import Links
from seealso.storage.store import Store

QUERIES_BY_HIDDEN_SHARE = {0.15: 2_000, 0.7: 2_000, 1.0: 4_000}


def examples_of(index: Path) -> list[training.Examples]:
    rng, found = np.random.default_rng(0), []
    with Store.open(index) as store, store.read() as snapshot:
        folder = snapshot.generation_folder(snapshot.state().generation)
        pairs = Generation(folder)[Links].pairs()
        for share, queries in QUERIES_BY_HIDDEN_SHARE.items():
            hidden = pairs[rng.random(len(pairs)) < share]
            erased = np.repeat(rng.random((len(hidden), 1)) < training.ERASED_SHARE, 2, axis=1)
            site = hide_links(snapshot, folder, Hidden(hidden, erased))
            nobody = np.zeros(len(site.shown), bool)
            asking = training.choose_queries(hidden, nobody, queries, rng)
            found += training.examples_of(site, False, hidden, nobody, asking, rng)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("indexes", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=training.DEFAULT_WEIGHTS)
    args = parser.parse_args()

    examples = training.joined([query for index in args.indexes for query in examples_of(index)])
    examples.features[:, [DATE, STRENGTHS + DATE]] = 0  # What a date means differs between sites.
    weights, outputs = training.fit(examples)
    learned_arrays.write(args.out, {"weights": weights, "outputs": outputs})


if __name__ == "__main__":
    main()
