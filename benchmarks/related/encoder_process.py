"""Serves a sentence-transformers model on a Unix socket: MODEL REVISION MOST_TOKENS SOCKET.

It imports nothing of seealso, whose `tokenizers` is newer than `transformers` accepts, so that it
can run in an environment of its own. Requests that wait together are encoded as one batch.
"""

import json
import os
import sys
import threading
from itertools import accumulate, chain
from multiprocessing.connection import Connection, Listener, wait

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

SECONDS_TO_NOTICE_A_CLIENT = 0.05

name, revision, most_tokens, address = sys.argv[1:]
torch.set_num_threads(len(os.sched_getaffinity(0)))  # In a container it counts the host's cores.
# bfloat16 is the faster where the processor has it, and several times slower elsewhere.
dtype = torch.bfloat16 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else torch.float32
model = SentenceTransformer(name, revision=revision, model_kwargs={"dtype": dtype})
model.max_seq_length = int(most_tokens)
listener, clients = Listener(address, backlog=64), list[Connection]()
threading.Thread(target=lambda: clients.extend(iter(listener.accept, None)), daemon=True).start()
print("ready", flush=True)
while True:
    asked = {}
    for client in wait(list(clients), SECONDS_TO_NOTICE_A_CLIENT):
        try:
            asked[client] = json.loads(client.recv_bytes())
        except EOFError:
            clients.remove(client)
    if asked:
        texts = list(chain(*asked.values()))
        vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        pieces = np.split(vectors.astype(np.float32), list(accumulate(map(len, asked.values()))))
        for client, piece in zip(asked, pieces, strict=False):
            client.send_bytes(piece.tobytes())
