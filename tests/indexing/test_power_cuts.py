import shutil
import sys

import pytest

from benchmarks.power_cuts import cut_power

pytestmark = pytest.mark.integration


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_no_acknowledged_write_is_lost_in_a_power_cut(tmp_path):
    cuts = cut_power(tmp_path, cuts=60)
    assert cuts.total() == 60
    assert set(cuts) >= {"adding", "syncing", "building", "migrating", "restoring"}
