"""What `sparse/kernels.py` takes for granted of Numba, beyond what its manual promises."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from seealso.sparse.kernels import allocating_kernel, kernel

CALLER = """
from seealso.sparse.kernels import kernel
from callee import number

@kernel
def doubled():
    return 2 * number()
"""
CALLEE = """
from seealso.sparse.kernels import leaf

@leaf
def number():
    return {}
"""


@allocating_kernel
def may_allocate():
    return len(np.empty(3))


@kernel
def may_not_allocate():
    return len(np.empty(3))


def test_only_an_allocating_kernel_has_a_memory_manager():
    assert may_allocate() == 3
    with pytest.raises(numba.errors.TypingError):
        may_not_allocate()


def test_cached_code_is_used_until_a_function_in_another_file_changes(tmp_path):
    def run(number):
        (tmp_path / "callee.py").write_text(CALLEE.format(number))
        program = "import caller; print(caller.doubled(), len(caller.doubled.stats.cache_hits))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    (tmp_path / "caller.py").write_text(CALLER)
    assert [run(1), run(1), run(21)] == [["2", "0"], ["2", "1"], ["42", "0"]]


def test_cached_code_runs_without_the_compiler():
    program = f"""if True:
        import runpy, sys
        kernel = runpy.run_path({__file__!r})["may_allocate"]
        print(kernel(), "numba.np.linalg" in sys.modules)"""
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True) for _ in range(2)]
    assert runs[1] == "3 False\n"
