"""The peers' servers: where they come from, and whom they run as."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
UNPRIVILEGED = 65534  # `nobody`, as OpenSearch and PostgreSQL refuse to run as root.


def install(prefix: Path, *packages: str) -> None:
    """Make `prefix` a conda-forge environment with these packages, unless it is one."""
    if not (prefix / "conda-meta").exists():
        if not shutil.which("micromamba"):
            raise RuntimeError(f"micromamba is needed to install {packages[0]}; see --help")
        create = ["micromamba", "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge"]
        subprocess.run([*create, *packages], check=True)


def owner_of(folder: Path) -> dict[str, Any]:
    """Hand the folder to the user that a server may run as, and return that for `Popen`."""
    if os.geteuid() != 0:
        return {}
    for path in (folder, *folder.rglob("*")):
        os.chown(path, UNPRIVILEGED, UNPRIVILEGED)
    return {"user": UNPRIVILEGED, "group": UNPRIVILEGED, "extra_groups": []}
