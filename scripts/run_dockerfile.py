"""Run the Dockerfile's steps in a scratch folder, for machines that have no container engine.

It then indexes the demo's wiki as the image's user, serves it on loopback, and asks for a list.
It must run as root, as a build does, with a `python3` on the PATH that other users may run.
This checks the steps, not the base image.
"""

import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from string import Template
from typing import Any

from free_ports import free_ports

ROOT = Path(__file__).resolve().parents[1]
IMAGE_PATH = re.compile(r"/(opt|srv|var/cache)/seealso")
SAMPLE = ROOT / "cli" / "seealso_cli" / "demo_data" / "wiki.jsonl"


class Image:
    """What the instructions so far have set up."""

    def __init__(self, scratch: Path) -> None:
        self.process: dict[str, Any] = {"cwd": scratch, "env": dict(os.environ)}
        self.settings: dict[str, str] = {}
        text = IMAGE_PATH.sub(lambda path: f"{scratch}{path[0]}", (ROOT / "Dockerfile").read_text())
        for line in text.replace("\\\n", "").splitlines():
            if line.strip() and not line.startswith("#"):
                print(line[:100], flush=True)
                self._follow(*line.split(None, 1))

    def _follow(self, instruction: str, rest: str) -> None:
        match instruction:
            case "RUN":
                self.shell(rest)
            case "COPY":
                *sources, target = rest.split()
                for source in (ROOT / name for name in sources):
                    Path(target).mkdir(parents=True, exist_ok=True)
                    if source.is_dir():
                        ignored = shutil.ignore_patterns("__pycache__")
                        shutil.copytree(source, target, dirs_exist_ok=True, ignore=ignored)
                    else:
                        shutil.copy(source, target)
            case "ENV":
                for name, _, value in (pair.partition("=") for pair in shlex.split(rest)):
                    self.process["env"][name] = Template(value).substitute(self.process["env"])
            case "USER":
                user, group = map(int, rest.split(":"))
                self.process.update(user=user, group=group, extra_groups=[])
            case "WORKDIR":
                self.process["cwd"] = Path(rest)
            case "FROM" | "VOLUME" | "EXPOSE" | "HEALTHCHECK" | "ENTRYPOINT" | "CMD":
                self.settings[instruction] = rest
            case _:
                sys.exit(f"this script cannot run {instruction}")

    def shell(self, command: str) -> None:
        subprocess.run(["/bin/sh", "-c", command], check=True, **self.process)

    def start(self, *arguments: str, **streams: Any) -> "subprocess.Popen[str]":
        """As `docker run IMAGE ARGUMENTS` would."""
        given = arguments or json.loads(self.settings["CMD"])
        command = [*json.loads(self.settings["ENTRYPOINT"]), *given]
        return subprocess.Popen(command, text=True, **self.process, **streams)


def try_out(image: Image) -> None:
    if not image.process.get("user"):
        sys.exit("the image runs as root")
    source = shutil.copy(SAMPLE, image.process["cwd"])
    if image.start("index", str(source), "--out", "wiki.index", "--encoder", "none").wait():
        sys.exit("the image cannot build an index")
    grpc_port, port = free_ports(2)
    key = secrets.token_hex(16)
    image.process["env"].update(
        SEEALSO_HOST="127.0.0.1", SEEALSO_PORT=str(grpc_port), SEEALSO_KEYS=f"read:{key}"
    )
    with image.start(stdout=subprocess.PIPE) as server:
        try:
            print(server.stdout.readline(), end="")
            image.shell(image.settings["HEALTHCHECK"].partition(" CMD ")[2])
            url = f"http://127.0.0.1:{port}/seealso.v1.RelatedService/RelatedTitles?title=Otter"
            request = urllib.request.Request(url, headers={"authorization": f"Bearer {key}"})
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                titles = [page["title"] for page in json.load(reply)["related"]]
        finally:
            server.terminate()
    if "Holt" not in titles or server.returncode:
        sys.exit(f"the server listed {titles}, and ended with status {server.returncode}")
    print(f"As user {image.process['user']}, it lists for Otter: {', '.join(titles)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="seealso-image-") as folder:
        Path(folder).chmod(0o755)
        try_out(Image(Path(folder)))
