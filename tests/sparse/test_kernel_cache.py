import os
import subprocess
import sys

import pytest

PROGRAM = """
from seealso.sparse.kernels import kernel

@kernel
def twice(number):
    return 2 * number

print(twice(21))
"""


@pytest.mark.parametrize("is_shared", [False, True])
def test_kernels_run_on_a_read_only_install_with_no_home(tmp_path, is_shared):
    """Files stand in the place of the folders, since root could write to any folder."""
    (tmp_path / "program.py").write_text(PROGRAM)
    for blocked in ("__pycache__", "home"):
        (tmp_path / blocked).touch()
    kept = tmp_path / f"seealso-kernels-{os.getuid()}"
    if is_shared:
        kept.mkdir()
        kept.chmod(0o777)
    environment = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, tmp_path / "program.py"], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "42\n"
    assert bool(list(kept.rglob("*.nbc"))) != is_shared
    assert ("NUMBA_CACHE_DIR" in done.stderr, done.stderr.count("\n")) == (is_shared, is_shared)
