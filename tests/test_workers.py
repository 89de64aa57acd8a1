import subprocess
import sys

_CANCELLING = """
import time
from seealso.workers import Workers

with Workers() as workers:
    jobs = [workers.processes.submit(time.sleep, 600) for _ in range(20 * workers.count)]
    assert jobs[-1].cancel()
"""


def test_ending_with_cancelled_work_is_quiet_and_stops_the_rest():
    ended = subprocess.run([sys.executable, "-c", _CANCELLING], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (0, b"")
