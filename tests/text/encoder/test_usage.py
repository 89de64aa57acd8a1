"""A model is run as its files say. This one's states are just its words' vectors."""

import json
import subprocess
import sys

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from seealso.errors import BadInput
from seealso.text.encoder import converted_model, open_encoder
from support.tiny_encoder import write_tiny_encoder

TABLE = np.random.default_rng(0).normal(size=(200, 16)).astype("f4")


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Of an unknown kind, so its export is run. That keeps its weights in a file beside it."""
    monkeypatch.setattr(converted_model, "HF_ASSETS_CACHE", tmp_path / "cache")
    folder = write_tiny_encoder(tmp_path / "model")
    describe(folder, "config.json", {"model_type": "unheard-of"})
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(TABLE, "table")],
    )
    export = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (folder / "onnx").mkdir()
    onnx.save(export, folder / "onnx/model.onnx", save_as_external_data=True, location="m.data")
    return folder


def describe(model, file, content):
    (model / file).parent.mkdir(exist_ok=True)
    (model / file).write_text(json.dumps(content))


def states(model, text):
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json")).compile()
    return TABLE[tokenizer.encode(text, padding=None).ids]


def assert_encodes(model, wanted, **options):
    (found,) = open_encoder(str(model)).encode(["k i l n"], **options)
    assert found == pytest.approx(wanted / np.linalg.norm(wanted), abs=1e-5)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({}, lambda x: x.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True}, lambda x: x.max(0)),
        ({"pooling_mode_lasttoken": True}, lambda x: x[-1]),
        ({"pooling_mode": "lasttoken", "include_prompt": False}, lambda x: x[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda x: np.arange(1, 7) @ x),
        ({"pooling_mode": ["mean", "cls"]}, lambda x: np.append(x.mean(0), x[0])),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True},
            lambda x: np.append(x[0], x.mean(0)),
        ),
    ],
)
def test_pooling(model, config, pool):
    describe(model, "1_Pooling/config.json", config)
    assert_encodes(model, pool(states(model, "k i l n")))


@pytest.mark.parametrize("pooled", [True, False])
@pytest.mark.parametrize(
    ("config", "of_pages", "of_questions"),
    [
        ({"prompts": {"query": "q ", "passage": "p "}}, "p ", "q "),
        ({"prompts": {"query": "q ", "document": ""}}, "", "q "),
        ({"prompts": {"any": "a ", "other": "o "}, "default_prompt_name": "any"}, "a ", "a "),
    ],
)
def test_prompts(model, config, of_pages, of_questions, pooled):
    describe(model, "config_sentence_transformers.json", config)
    describe(model, "1_Pooling/config.json", {"include_prompt": pooled})
    for prompt, questions in ((of_pages, False), (of_questions, True)):
        first = 2 if prompt and not pooled else 0
        assert_encodes(model, states(model, f"{prompt}k i l n")[first:].sum(0), questions=questions)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode_median_tokens": True}, "median"),
        ("modules.json", [{"type": "models.LayerNorm"}], "layernorm layer"),
        ("onnx/m.data", None, "onnx/m.data, which is missing"),
        ("onnx/model.onnx", "version https://git-lfs", "cannot be read as ONNX"),
    ],
)
def test_a_refusal_gives_the_cause(model, file, content, cause):
    (model / file).unlink() if content is None else describe(model, file, content)
    with pytest.raises(BadInput, match=cause):
        open_encoder(str(model))


def test_bfloat16_is_read_by_a_process_that_has_imported_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    file = write_tiny_encoder(tmp_path / "model") / "model.safetensors"
    save_file({name: w.astype(ml_dtypes.bfloat16) for name, w in load_file(file).items()}, file)
    code = "from seealso.text.encoder import *; print(open_encoder('./model#static').dimensions)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) == b"32\n"
