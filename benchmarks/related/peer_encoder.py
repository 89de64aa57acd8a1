"""The peers' encoder: seealso's model for the language, run by sentence-transformers."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Client
from pathlib import Path

import numpy as np

from benchmarks.related.workload import Document, Workload
from seealso.text.encoder.limits import CHARACTERS_A_TOKEN, MOST_TOKENS
from seealso.text.encoder.names import default_encoder, hub_address

SCRIPT = Path(__file__).with_name("encoder_process.py")
# Spares the tokeniser text that would be cut anyway.
MOST_CHARACTERS = CHARACTERS_A_TOKEN * MOST_TOKENS


@contextmanager
def running_encoder(workload: Workload) -> Iterator[str]:
    """Yield its address once the model is loaded and warm, which is never timed."""
    model = hub_address(default_encoder(workload.language))
    with tempfile.TemporaryDirectory() as scratch:
        address = str(Path(scratch, "encoder"))
        python = workload.peer_python or sys.executable
        command = [python, "-P", SCRIPT, *model, str(MOST_TOKENS), address]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            try:
                if not process.stdout.readline():
                    raise RuntimeError("sentence-transformers did not start; see --peer-python")
                PeerEncoder(address).texts(["a"])
                yield address
            finally:
                process.terminate()


class PeerEncoder:
    def __init__(self, address: str) -> None:
        self._process = Client(address)

    def texts(self, texts: list[str]) -> np.ndarray:
        self._process.send_bytes(json.dumps([text[:MOST_CHARACTERS] for text in texts]).encode())
        return np.frombuffer(self._process.recv_bytes(), np.float32).reshape(len(texts), -1)

    def pages(self, pages: Iterable[Document]) -> np.ndarray:
        return self.texts([f"{page.names}. {page.text}" for page in pages])
