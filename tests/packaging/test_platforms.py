import json
import subprocess
import sys

import pytest

PROGRAM = """
import json, os, sys
sys.platform = sys.argv[1]
import seealso
loaded = [name for name in ("faiss", "sklearn") if name in sys.modules]
print(json.dumps([os.getenv("KMP_DUPLICATE_LIB_OK"), os.getenv("OMP_NUM_THREADS"), loaded]))
"""


@pytest.mark.parametrize(
    ("platform", "given", "expected"),
    [
        ("darwin", {}, ["True", "1", []]),
        ("darwin", {"OMP_NUM_THREADS": "4"}, ["True", "4", []]),
        ("linux", {}, [None, None, []]),
    ],
)
def test_on_a_mac_openmp_is_set_up_before_either_copy_loads(platform, given, expected):
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM, platform], env=given)
    assert json.loads(printed) == expected
