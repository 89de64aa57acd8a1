"""From a model's weights, or its ONNX export, to the graph that is run."""

import shutil
from pathlib import Path, PurePosixPath

import onnx
from google.protobuf.message import DecodeError

from seealso.text.encoder.graphs import FAMILIES, family_of
from seealso.text.encoder.model_files import EXPORTS, SAFETENSORS, ModelFiles
from seealso.text.encoder.runtime import Session
from seealso.text.encoder.tokeniser import Tokeniser
from seealso.text.encoder.usage import Usage
from seealso.text.encoder.weights import read_weights

_PROBE = "Otter. The otter (Lutra lutra) lives by rivers and coasts, and eats 1 kg of fish a day."
_CLOSE_ENOUGH = 0.97  # A cosine. The built-in models reach 0.99.


def write_model(files: ModelFiles, usage: Usage, out: Path, trusted: bool) -> None:
    """A few huge activations ruin some models at 8 bits, so an unknown one is tried both ways."""
    config = files.described("config.json")
    if family := family_of(config):
        lack = f"it is not a sentence encoder, as it has neither {SAFETENSORS} nor an ONNX export"
        file = files.require([SAFETENSORS, *EXPORTS], lack)
    else:
        lack = f"only plain {', '.join(FAMILIES)} models are converted, and it has no ONNX export"
        file = files.require(EXPORTS, lack)
    if not family or file != SAFETENSORS:
        _copy_export(files, file, out)
        return
    weights = read_weights(files.read[file])
    family(weights, config, quantised=True).write(out / "model.onnx")
    if not trusted:
        family(weights, config, quantised=False).write(out / "exact.onnx")
        probe = next(Tokeniser(out, usage.most_tokens).of([_PROBE], framed=True))
        small, exact = (
            usage.pooled(Session(out / graph).states(probe))
            for graph in ("model.onnx", "exact.onnx")
        )
        for unused in list(out.glob("exact.*" if small @ exact >= _CLOSE_ENOUGH else "model.*")):
            unused.unlink()


def _copy_export(files: ModelFiles, export: str, out: Path) -> None:
    """With the files in which a large export keeps its weights."""
    shutil.copyfile(files.read[export], out / "model.onnx")
    try:
        graph = onnx.load(out / "model.onnx", load_external_data=False).graph
    except DecodeError as error:
        raise ValueError(f"{export} cannot be read as ONNX ({error})") from error
    tensors = [*graph.initializer, *(part.t for node in graph.node for part in node.attribute)]
    notes = (note for tensor in tensors for note in tensor.external_data)
    for place in {PurePosixPath(note.value) for note in notes if note.key == "location"}:
        if place.is_absolute() or ".." in place.parts or (out / place).exists():
            raise ValueError(f"{export} keeps its weights in {place}, which is not beside it")
        file = str(PurePosixPath(export).parent / place)
        files.require([file], f"{export} keeps its weights in {file}, which is missing")
        (out / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(files.read[file], out / place)
