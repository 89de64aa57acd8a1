"""Fetching, from a hub of our own on loopback. The hub library reads its settings at import."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.tiny_encoder import write_tiny_encoder

PINNED = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
OPEN = """
import sys
from seealso.errors import SeealsoError
from seealso.text.encoder import open_encoder
for name in sys.argv[1:]:
    try:
        print(open_encoder(name, lambda step, *_: print(step)).name)
    except SeealsoError as error:
        print(type(error).__name__, error)
assert "torch" not in sys.modules
"""


@pytest.fixture
def hub(tmp_path):
    model = write_tiny_encoder(tmp_path / "model")
    with (model / "tokenizer.json").open("a") as file:
        file.write(" " * 2**21)  # Large enough for progress to be told.
    (model / "modules.json").write_text("[]")
    files = [file.name for file in model.iterdir()]
    listing = {"id": "", "siblings": [{"rfilename": file} for file in files]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["User-Agent"]))
            is_listing, file = "/api/" in self.path, model / self.path.partition(f"{PINNED}/")[2]
            body = file.read_bytes() if file.is_file() else json.dumps(listing).encode()
            if "gated" in self.path:
                status, error = 200 if is_listing else 401, "GatedRepo"
            elif PINNED in self.path:
                status, error = 200 if is_listing or file.is_file() else 404, "EntryNotFound"
            else:
                status, error = 404, "RepoNotFound"
            self.send_response(status)
            self.send_header("X-Error-Code", error)
            self.send_header("X-Repo-Commit", PINNED)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def opened(hub, home, *names):
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    env |= {"AI_AGENT": "something", "no_proxy": "127.0.0.1"}
    return subprocess.check_output([sys.executable, "-c", OPEN, *names], env=env, text=True)


def test_a_model_is_fetched_once_at_its_pinned_revision(hub, tmp_path):
    said = opened(hub, tmp_path, "sentence-transformers/all-MiniLM-L6-v2")
    assert said.startswith("Fetching all-MiniLM-L6-v2")
    assert said.endswith("\nall-MiniLM-L6-v2\n")
    assert all(PINNED in path and "agent/" not in agent for path, agent in hub.requests)
    hub.requests.clear()
    said = opened(hub, tmp_path, "all-MiniLM-L6-v2", "all-MiniLM-L6-v2#static")
    assert said == "all-MiniLM-L6-v2\nConverting the encoder\nall-MiniLM-L6-v2#static\n"
    shutil.rmtree(tmp_path / "assets")  # The hub's cache also knows which files the model lacks.
    assert opened(hub, tmp_path, "all-MiniLM-L6-v2").endswith("\nall-MiniLM-L6-v2\n")
    assert not hub.requests


def test_an_unknown_name_is_bad_input(hub, tmp_path):
    said = opened(hub, tmp_path, "nothing", "no such/thing/at all", "somebody/gated")
    assert said.count("BadInput no encoder is called") == 2
    assert "somebody/gated is gated: ask for access on its page, and set HF_TOKEN" in said


def test_without_a_network_the_encoder_is_unavailable(hub, tmp_path):
    hub.shutdown()
    hub.socket.close()
    said = opened(hub, tmp_path, "all-MiniLM-L6-v2")
    assert said.startswith("EncoderUnavailable the encoder all-MiniLM-L6-v2 is not on this machine")
