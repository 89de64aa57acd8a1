"""A BERT of random weights that needs no download, and a plain implementation to check against."""

import json
import string

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

WIDTH = 32


def write_tiny_encoder(folder, seed=0, synonyms=(("trainers", "sneakers"),)):
    """Write a model whose words are spelt letter by letter, but for each group of synonyms."""
    letters = string.ascii_lowercase + string.digits
    marks = ["[UNK]", "[CLS]", "[SEP]"]
    words = [word for group in synonyms for word in group]
    pairs = [a + b for a in "etaoins" for b in "etaoins"]
    tokens = [*marks, *".,+#", *letters, *(f"##{letter}" for letter in letters), *pairs, *words]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            {"id": place, "content": mark, "special": True}
            | dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
            for place, mark in enumerate(marks)
        ],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: place for place, token in enumerate(tokens)},
        },
    }
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(len(tokens), WIDTH))
    for group in synonyms:
        vectors[[tokens.index(word) for word in group]] = vectors[tokens.index(group[0])]
    weights = {
        "embeddings.word_embeddings.weight": vectors,
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (128, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.2, (2, WIDTH)),
    }
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{part}"] = (WIDTH, WIDTH)
        shapes[f"{layer}.intermediate.dense"] = (2 * WIDTH, WIDTH)
        shapes[f"{layer}.output.dense"] = (WIDTH, 2 * WIDTH)
        for part in ("attention.output", "output"):
            shapes[f"{layer}.{part}.LayerNorm"] = (WIDTH,)
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.15, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_attention_heads": 4,
        "num_hidden_layers": 2,
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def plain_vectors(folder, texts, first_token=False):
    """BERT as its paper gives it, in floating point."""
    weights = load_file(folder / "model.safetensors")
    config = json.loads((folder / "config.json").read_text())
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def vector(text):
        ids = tokenizer.encode(text, padding=None).ids
        x = weights["embeddings.word_embeddings.weight"][ids]
        x = x + weights["embeddings.position_embeddings.weight"][: len(ids)]
        x = norm("embeddings", x + weights["embeddings.token_type_embeddings.weight"][0])
        for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
            query, key, value = (
                np.array(
                    np.hsplit(
                        dense(f"{layer}.attention.self.{part}", x), config["num_attention_heads"]
                    )
                )
                for part in ("query", "key", "value")
            )
            heard = softmax(query @ key.transpose(0, 2, 1) / query.shape[2] ** 0.5, -1) @ value
            mixed = dense(f"{layer}.attention.output.dense", np.hstack(heard))
            x = norm(f"{layer}.attention.output", x + mixed)
            wide = dense(f"{layer}.intermediate.dense", x)
            wide = wide * (1 + erf(wide / 2**0.5)) / 2
            x = norm(f"{layer}.output", x + dense(f"{layer}.output.dense", wide))
        pooled = x[0] if first_token else x.mean(0)
        return pooled / np.linalg.norm(pooled)

    return np.array([vector(text) for text in texts])


def write_tiny_modern_bert(folder, activation):
    """With the tiny BERT's tokeniser, and a window that a long text does not fit in."""
    random = np.random.default_rng(0)
    words = load_file(write_tiny_encoder(folder) / "model.safetensors")
    weights = {"embeddings.tok_embeddings": words["embeddings.word_embeddings.weight"]}
    shapes = {"embeddings.norm": (WIDTH,), "final_norm": (WIDTH,)}
    for layer in (f"layers.{n}" for n in range(3)):
        shapes |= {f"{layer}.{part}_norm": (WIDTH,) for part in ("attn", "mlp")}
        shapes |= {f"{layer}.attn.Wqkv": (3 * WIDTH, WIDTH), f"{layer}.attn.Wo": (WIDTH, WIDTH)}
        shapes |= {f"{layer}.mlp.Wi": (4 * WIDTH, WIDTH), f"{layer}.mlp.Wo": (WIDTH, 2 * WIDTH)}
    weights |= {name: random.normal(len(shape) == 1, 0.2, shape) for name, shape in shapes.items()}
    config = {"model_type": "modernbert", "hidden_activation": activation, "norm_eps": 1e-5}
    config |= {"num_attention_heads": 4, "num_hidden_layers": 3, "global_attn_every_n_layers": 2}
    config |= {"local_attention": 8, "local_rope_theta": 100, "global_rope_theta": 10_000}
    weights = {f"{name}.weight": array.astype(np.float32) for name, array in weights.items()}
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def plain_modern_bert_vectors(folder, texts):
    weights = {name[:-7]: array for name, array in load_file(folder / "model.safetensors").items()}
    is_gelu = json.loads((folder / "config.json").read_text())["hidden_activation"] == "gelu"
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()

    def norm(name, x):
        return (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * weights[name]

    def turned(x, theta):
        """A head's two halves are the real and the imaginary parts."""
        angles = np.outer(np.arange(x.shape[1]), theta ** (-np.arange(4) / 4))
        return (x[..., :4] + 1j * x[..., 4:]) * np.exp(1j * angles)

    def vector(text):
        x = weights["embeddings.tok_embeddings"][tokenizer.encode(text, padding=None).ids]
        x, places = norm("embeddings.norm", x), np.arange(len(x))
        for n, (theta, reach) in enumerate([(10_000, 999), (100, 4), (10_000, 999)]):
            name = f"layers.{n}"
            heads = (norm(f"{name}.attn_norm", x) if n else x) @ weights[f"{name}.attn.Wqkv"].T
            query, key, value = heads.reshape(len(x), 3, 4, 8).transpose(1, 2, 0, 3)
            scores = (turned(query, theta) @ turned(key, theta).conj().transpose(0, 2, 1)).real
            scores[:, abs(places - places[:, None]) > reach] = -np.inf
            x = x + np.hstack(softmax(scores / 8**0.5, -1) @ value) @ weights[f"{name}.attn.Wo"].T
            gate, wide = np.hsplit(norm(f"{name}.mlp_norm", x) @ weights[f"{name}.mlp.Wi"].T, 2)
            gate = gate * ((1 + erf(gate / 2**0.5)) / 2 if is_gelu else 1 / (1 + np.exp(-gate)))
            x = x + (gate * wide) @ weights[f"{name}.mlp.Wo"].T
        pooled = norm("final_norm", x).mean(0)
        return pooled / np.linalg.norm(pooled)

    return np.array([vector(text) for text in texts])
