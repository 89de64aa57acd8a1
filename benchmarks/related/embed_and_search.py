"""sentence-transformers with an exact FAISS index: MODEL DOCUMENTS.jsonl VECTORS.npy.

It imports nothing of seealso, whose `tokenizers` is newer than `transformers` accepts, so that it
can run in an environment of its own. Importing and loading the model are not timed.
"""

import json
import os
import sys
import time
from pathlib import Path

import faiss
import numpy as np
import torch
from sentence_transformers import SentenceTransformer

MAX_CHARACTERS = 4_096  # Spares the tokeniser text that would be cut anyway.
K = 10

name, documents, out = sys.argv[1:]
torch.set_num_threads(len(os.sched_getaffinity(0)))  # In a container it counts the host's cores.
model = SentenceTransformer(name)
start = time.perf_counter()
with Path(documents).open(encoding="utf-8", newline="\n") as lines:
    texts = [f"{names}. {text}"[:MAX_CHARACTERS] for _, names, text in map(json.loads, lines)]
vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
index = faiss.IndexFlatIP(vectors.shape[1])
index.add(vectors)
built = time.perf_counter() - start
index.search(vectors, K + 1)
print(json.dumps({"build_seconds": built, "all_lists_seconds": time.perf_counter() - start}))
np.save(out, vectors)
