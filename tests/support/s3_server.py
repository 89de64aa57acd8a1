"""SeaweedFS as S3-compatible storage, on loopback and without telemetry."""

import json
import os
import subprocess
from pathlib import Path

import httpx
import psutil

from scripts.free_ports import free_ports
from support.programs import require
from support.server_sites import eventually

KEY, SECRET, BUCKET = "test-key", "test-secret", "lists"
_PARTS = ("master", "volume", "filer", "s3")


def remote_addresses(process):
    """What a process listens on or is connected to, besides loopback."""
    ends = (end for each in psutil.Process(process.pid).net_connections() for end in each[3:5])
    return {end.ip for end in ends if end} - {"127.0.0.1"}


class S3Server:
    def __init__(self, folder):
        require("weed")
        names = [f"{part}.port{kind}" for part in _PARTS for kind in ("", ".grpc")]
        self._folder, self._ports = folder, dict(zip(names, free_ports(len(names)), strict=True))
        identity = {
            "name": "test",
            "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        folder.mkdir()
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    @property
    def env(self):
        """An environment in which the client has these keys and this endpoint, and no others."""
        others = ("AWS_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
        kept = {name: v for name, v in os.environ.items() if not name.upper().startswith(others)}
        return kept | {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports['s3.port']}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        flags = self._ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": self._folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.electionTimeout": "300ms",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command = ["weed", "server", *(f"-{name}={value}" for name, value in flags.items())]
        with (self._folder / "weed.log").open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self._folder, env=self.env, stdout=log, stderr=log
            )
        eventually(self._has_bucket)

    def kill(self):
        self.process.kill()
        self.process.wait()
        for part in _PARTS:  # No flag puts these elsewhere.
            port = self._ports[f"{part}.port.grpc"]
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def _has_bucket(self):
        assert self.process.poll() is None, (self._folder / "weed.log").read_text()[-2000:]
        try:
            with httpx.Client(trust_env=False) as http:
                filer = f"http://127.0.0.1:{self._ports['filer.port']}"
                http.get(f"{self.env['AWS_ENDPOINT_URL']}/status").raise_for_status()
                return http.post(f"{filer}/buckets/{BUCKET}/ready", files={"file": b"1"}).is_success
        except httpx.HTTPError:
            return False
