"""The command that writes pages' vectors for other programs."""

import json
from pathlib import Path

import click

from seealso.queries import SPACES, Space
from seealso_cli.options import PATH, index_argument
from seealso_cli.output import output_path, say


@click.command()
@index_argument
@click.option("--space", required=True, type=click.Choice(SPACES), help="Which vectors to write.")
@click.option("--out", required=True, type=PATH, metavar="FOLDER", help="It is made if need be.")
def vectors(folder: Path, space: Space, out: Path) -> None:
    """Write the visible pages' unit vectors as vectors.npy, ids.json and index.faiss.

    The three files have the pages in one order. The last is an exact inner-product index.
    """
    import faiss
    import numpy as np

    from seealso import Index

    with Index(folder) as index:
        ids, matrix = index.vectors(space)
    searchable = faiss.IndexFlatIP(matrix.shape[1])
    searchable.add(matrix)
    out.mkdir(parents=True, exist_ok=True)
    with (
        output_path(out / "vectors.npy", index=folder) as npy,
        output_path(out / "ids.json") as names,
        output_path(out / "index.faiss") as serialised,
    ):
        np.save(npy, matrix)
        names.write_text(json.dumps(ids, ensure_ascii=False), "utf-8")
        serialised.write_bytes(faiss.serialize_index(searchable).data)
    say(f"Wrote {len(ids):,} vectors of {matrix.shape[1]:,} numbers to {out}.")
