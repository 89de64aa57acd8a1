"""A worker waits for its indexes to be warm, but not for the compiler."""

import threading
from contextlib import nullcontext
from types import SimpleNamespace

import numba

from seealso_server.process.warming import warm_up


def served(load):
    index = SimpleNamespace(frozen=nullcontext)
    turns = {"writes": threading.Semaphore()}
    return SimpleNamespace(index=index, turns=turns, unattended=nullcontext, warm_up=load)


def test_without_compiling_it_returns_warm(tmp_path):
    loaded = []
    warm_up([served(lambda: loaded.append(threading.Event().wait(0.05)))], tmp_path)
    assert loaded


def test_while_it_compiles_only_writes_wait(tmp_path):
    may_end = threading.Event()
    index = served(lambda: (numba.njit(lambda: 1)(), may_end.wait(60)))
    thread = warm_up([index], tmp_path)
    assert thread.is_alive()
    assert not index.turns["writes"].acquire(blocking=False)
    may_end.set()
    thread.join()
    assert index.turns["writes"].acquire(blocking=False)
