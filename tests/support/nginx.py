"""nginx on loopback, with a guide's configuration."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from support.programs import require
from support.server_sites import eventually

_SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def running_nginx(folder, block, port):
    """`block` goes into its `http` section, and must listen on this port of 127.0.0.1."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    require(nginx)
    scratch = " ".join(f"{name}_temp_path {name};" for name in _SCRATCH)
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {scratch} {block} }}"""
    )

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            eventually(listening)
            yield
        finally:
            proxy.terminate()
