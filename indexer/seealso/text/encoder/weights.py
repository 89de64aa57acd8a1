"""A BERT-like model's weights, under the same names whatever its family."""

import re
from pathlib import Path

import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

WORD_VECTORS = "embeddings.word_embeddings.weight"
# The families' names for the same weights, and ours.
_RENAMES = {
    r"^(bert|distilbert|roberta|mpnet|model)\.|(encoder|transformer)\.(?=layer)": "",
    r"tok_embeddings": "word_embeddings",
    r"attention\.(self\.query|q_lin|attn\.q)": "query",
    r"attention\.(self\.key|k_lin|attn\.k)": "key",
    r"attention\.(self\.value|v_lin|attn\.v)": "value",
    r"attention\.(output\.dense|out_lin|attn\.o)": "mix",
    r"attention\.(output\.)?LayerNorm|sa_layer_norm": "mix_norm",
    r"intermediate\.dense|ffn\.lin1": "up",
    r"output\.dense|ffn\.lin2": "down",
    r"output\.LayerNorm|output_layer_norm": "down_norm",
    r"gamma$": "weight",
    r"beta$": "bias",
}


def read_weights(path: Path) -> dict[str, NDArray[np.float32]]:
    """The weights by our names. Raises ValueError for a file of another kind."""
    try:
        found = load_file(path)
    except (SafetensorError, TypeError) as error:
        raise ValueError(f"{path.name} cannot be read as safetensors ({error})") from error
    weights = {}
    for name, array in found.items():
        for theirs, ours in _RENAMES.items():
            name = re.sub(theirs, ours, name)
        weights[name] = array.astype(np.float32, copy=False)
    return weights
