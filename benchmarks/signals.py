"""What each of the blend's signals adds to recall@10 of hidden links.

    python -m benchmarks.signals INDEX...

A tenth of each site's linked pairs is hidden with its words. The ranker is trained without them,
once with every signal and once without each; the candidates stay the same.
"""

import argparse
from pathlib import Path

import numpy as np

from seealso.building import training
from seealso.building.files import load
from seealso.building.hiding import Hidden, hide_links, linked_pairs, partners
from seealso.ranking.blend import Examiner
from seealso.ranking.features import FEATURES, GROUPS
from seealso.ranking.network import logits
from seealso.sparse import rows
from seealso.storage.store import Store

K = 10


def recalls(index: Path) -> dict[str, float]:
    with Store.open(index) as store, store.read() as snapshot:
        folder = snapshot.generation_folder(snapshot.state().generation)
        pairs = linked_pairs(load(folder, "site.links", rows.Rows))
        pairs = pairs[np.random.default_rng(1).random(len(pairs)) < 0.1]
        hidden = Hidden(pairs, np.ones(pairs.shape, bool))
        examples = training.site_examples(snapshot, folder, hidden)
        site, _ = hide_links(snapshot, folder, hidden)
        examine = Examiner(snapshot.settings.is_large(len(site.pages)))
    if examples is None:
        raise SystemExit(f"{index} has too few links to train on")

    sought, queries = partners(pairs, len(site.pages)), []
    for page in np.flatnonzero(rows.lengths(sought)):
        found, ends = examine(site, page), rows.row(sought, page)["id"]
        queries.append((found.features, np.isin(found.pages, ends) / min(len(ends), K)))

    def recall(dropped: list[int]) -> float:
        kept = np.isin(np.arange(FEATURES), dropped, invert=True)
        network = training.fit(examples._replace(features=examples.features * kept))
        found = [hits[np.argsort(-logits(network, x))[:K]].sum() for x, hits in queries]
        return float(np.mean(found))

    whole = recall([])
    return {"all signals": whole} | {name: whole - recall(group) for name, group in GROUPS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("indexes", nargs="+", type=Path)
    indexes = parser.parse_args().indexes
    columns = [recalls(index) for index in indexes]
    print("| Signal |", " | ".join(index.name for index in indexes), "|")
    print("|---" * (1 + len(indexes)) + "|")
    for name in columns[0]:
        sign = "+" if name in GROUPS else ""
        print(f"| {name} |", " | ".join(f"{column[name]:{sign}.3f}" for column in columns), "|")


if __name__ == "__main__":
    main()
