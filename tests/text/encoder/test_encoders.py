import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from seealso.errors import BadInput
from seealso.text.encoder import EncoderUnavailable, converted_model, default_encoder, open_encoder
from support.tiny_encoder import (
    plain_modern_bert_vectors,
    plain_vectors,
    write_tiny_encoder,
    write_tiny_modern_bert,
)

TEXTS = ["red trainers", "red sneakers", "a kiln, at 900 degrees.", "C++", "C#", "tea " * 40]
KINDS = pytest.mark.parametrize("kind", ["", "#static"])


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(converted_model, "HF_ASSETS_CACHE", tmp_path / "cache")
    return write_tiny_encoder(tmp_path / "model")


def test_the_language_chooses_the_default():
    assert default_encoder("en") == "granite-embedding-small-english-r2"
    assert default_encoder("tr") == "granite-embedding-97m-multilingual-r2"


@pytest.mark.parametrize("first_token", [False, True])
def test_the_graph_agrees_with_a_plain_bert(model, first_token):
    (model / "1_Pooling").mkdir()
    pooling = json.dumps({"pooling_mode_cls_token": first_token})
    (model / "1_Pooling/config.json").write_text(pooling)
    found = open_encoder(str(model)).encode(TEXTS)
    assert (found * plain_vectors(model, TEXTS, first_token)).sum(axis=1).min() > 0.998


@pytest.mark.parametrize("activation", ["gelu", "silu"])
def test_the_graph_agrees_with_a_plain_modern_bert(model, activation):
    found = open_encoder(str(write_tiny_modern_bert(model, activation))).encode(TEXTS)
    assert (found * plain_modern_bert_vectors(model, TEXTS)).sum(axis=1).min() > 0.995


def test_a_model_that_8_bits_would_ruin_runs_in_floating_point(model):
    weights = load_file(model / "model.safetensors")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        weights[f"{layer}.intermediate.dense.bias"][0] = 5_000
        weights[f"{layer}.output.dense.weight"][:, 0] = 0
    save_file(weights, model / "model.safetensors")
    assert open_encoder(str(model)).encode(TEXTS) == pytest.approx(
        plain_vectors(model, TEXTS), abs=1e-3
    )


@KINDS
def test_a_vector_depends_on_neither_batch_nor_thread(model, kind):
    encoder = open_encoder(f"{model}{kind}")
    together = encoder.encode(TEXTS)
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: encoder.encode([text])[0], TEXTS * 5))
    assert np.array_equal(alone, np.tile(together, (5, 1)))
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)
    assert together[0] @ together[1] == pytest.approx(1, abs=0.01)
    assert together[0] @ together[2] < 0.9


@KINDS
def test_odd_texts(model, kind):
    encoder = open_encoder(f"{model}{kind}")
    assert encoder.encode([]).shape == (0, encoder.dimensions)
    assert np.isfinite(encoder.encode(["", "\0", "\ud800", "." * 5000, "漢" * 5000])).all()
    long = "kiln, glaze. " * 100_000
    whole, start = encoder.encode([long, long[: encoder.max_characters]])
    assert np.array_equal(whole, start)


def test_a_long_text_keeps_the_punctuation_of_its_title(model):
    body = " is a language" * 30
    plus, sharp, commas = open_encoder(str(model)).encode(
        [f"C++{body}", f"C#{body}", f"C++{body[:20]}{body[20:].replace(' ', ', ')}"]
    )
    assert np.array_equal(plus, commas)
    assert not np.array_equal(plus, sharp)


def test_the_version_follows_the_weights(model, monkeypatch):
    monkeypatch.chdir(model.parent)
    first = open_encoder("model")
    assert first.name == str(model)
    assert open_encoder(str(shutil.copytree(model, "copy"))).version == first.version
    assert open_encoder("model#static").version != first.version
    second = open_encoder(str(write_tiny_encoder(model, seed=1)))
    assert second.version != first.version
    assert not np.allclose(second.encode(TEXTS), first.encode(TEXTS))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "not a sentence encoder"),
        ("model.safetensors", "version https://git-lfs", "model.safetensors cannot be read"),
        ("config.json", '{"model_type": "gpt2"}', "ONNX export"),
        ("tokenizer.json", "{}", "tokenizer.json cannot be used"),
        ("modules.json", '[{"type": "models.Dense"}]', "dense layer"),
    ],
)
def test_a_bad_folder_is_refused(model, file, content, message):
    (model / file).unlink() if content is None else (model / file).write_text(content)
    with pytest.raises(BadInput, match=message):
        open_encoder(str(model))


def test_a_missing_folder_is_not_looked_for_on_the_hub(model):
    with pytest.raises(BadInput, match="does not exist"):
        open_encoder("./nowhere")


def test_a_cache_that_cannot_be_written(model, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(EncoderUnavailable, match="HF_HOME"):
        open_encoder(str(model))
