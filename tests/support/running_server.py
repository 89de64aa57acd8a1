"""Real servers on loopback, for tests."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from seealso_server import Server


def serving(folder, **options):
    """`with serving(folder) as server`: one worker on free ports; see `.address` and `.url`."""
    return Server(folder, **{"port": 0, "workers": 1, "log_level": "warning", **options})


@dataclass
class Command:
    process: subprocess.Popen
    address: str
    url: str
    log: Path


@contextmanager
def serving_by_command(folder, *flags, env=None, log=None):
    """The same through `seealso serve`, whose standard error goes to a file beside the index."""
    log = log or Path(folder).with_suffix(".log")
    command = [sys.executable, "-m", "seealso_cli", "serve", folder, "--port=0", *flags]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env) as run,
    ):
        try:
            ready = re.search(r"gRPC on (\S+), HTTP on (\S+)", run.stdout.readline())
            assert ready, log.read_text()
            yield Command(run, ready[1], ready[2], log)
        finally:
            run.terminate()
