"""Compiles on a second core the kernels that a first build needs last."""

import numpy as np

from seealso.models import exposure
from seealso.models.blend.inputs import fill_inputs
from seealso.models.blend.neighbours import choose_pools, no_contexts
from seealso.models.network import logits
from seealso.sparse import pairs, postings, rows, tables
from seealso.sparse.kernels import compiled_anew
from seealso.workers import Workers


def compile_ahead(workers: Workers) -> None:
    """Nobody waits for it: a build compiles whatever is not ready in time."""
    before = compiled_anew()
    rows.counted(rows.packed(np.zeros(0, np.int64), np.zeros(0, np.int32)), 0)
    if compiled_anew() > before and workers.count > 1 and not workers.remote:
        workers.spare_processes.submit(_compile_late_kernels)


def _compile_late_kernels() -> None:
    """Call each as a build does, on one page or none. Numba leaves the code on disk."""
    own, other = np.zeros(1, np.int64), np.zeros(1, np.int32)
    table = tables.of(rows.packed(own + 1, rows.cells_of(other, 1)))
    postings.nearest(postings.unchanging(table), table, own, 1, 1, np.ones(1, bool))
    postings.heaviest_ids(table, own, 1, np.ones(1, bool))
    pairs.values_at(table, own, other, 1)
    pairs.products(table, own, table, other, 1)
    pairs.cosines(np.ones((1, 1), np.int8), own, np.ones((1, 1), np.int8), other)
    nobody, features, floats = no_contexts(0, 1), np.zeros((1, 0), "f4"), np.zeros(1, "f4")
    choose_pools(features, features, own[:0], other[:0], floats, own, nobody)
    fill_inputs(features, nobody, own[:0], nobody, other[:0], floats, features)
    logits([np.ones((3, 2), np.float32)] * 2, np.ones((2, 2), np.float32))
    exposure.balance(other[None], np.zeros((1, 1), np.float32), 0.0, 0.0)
