"""all-MiniLM-L6-v2 sentence embeddings, searched exactly. It is here for quality, not speed."""

import os
import time
from pathlib import Path

import numpy as np

from benchmarks.related.measuring import Figures, recall
from benchmarks.related.workload import Workload

MODEL = "Xenova/all-MiniLM-L6-v2"  # The ONNX export of sentence-transformers' model.
MAX_TOKENS = 256  # The model's own setting.
MAX_CHARACTERS = 16 * MAX_TOKENS  # Spares the tokeniser text that would be cut anyway.
DIMENSIONS = 384
BATCH = 16


def build(workload: Workload, folder: Path) -> Figures:
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer, Truncation

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))  # It would count the host's cores.
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    texts = [f"{d.names}. {d.text}"[:MAX_CHARACTERS] for d in workload.documents()]

    start = time.perf_counter()
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    by_length = np.argsort([len(text) for text in texts])  # So that a batch needs little padding.
    for at in range(0, len(texts), BATCH):
        rows = by_length[at : at + BATCH]
        encoded = tokenizer.encode_batch(
            [texts[row] for row in rows], padding=Padding(), truncation=Truncation(MAX_TOKENS)
        )
        tokens = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": 0 * tokens}
        vectors[rows] = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
    np.save(folder / "vectors.npy", vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    return {"build_seconds": time.perf_counter() - start}


def measure(workload: Workload, folder: Path) -> dict[str, Figures]:
    ids = [document.id for document in workload.documents()]
    row_of = {page: row for row, page in enumerate(ids)}
    vectors = np.load(folder / "vectors.npy")

    def ask(page: str, k: int) -> list[str]:
        rows = np.argsort(-(vectors @ vectors[row_of[page]]))[: k + 1]
        return [ids[row] for row in rows if ids[row] != page][:k]

    return {"all-MiniLM-L6-v2": recall(ask, workload)}
