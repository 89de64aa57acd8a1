"""A model's files from the Hugging Face hub, or from the hub library's cache."""

import os
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any

from seealso.errors import BadInput, EncoderUnavailable
from seealso.progress import Progress
from seealso.text.encoder.names import hub_address

# A model is run from the first of these that it has.
WEIGHTS = ("model.safetensors", "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_DESCRIPTIONS = ("config.json", "tokenizer.json", "modules.json", "1_Pooling/config.json")
_TIMEOUT = 8  # Seconds until a silent network counts as none.


def needed_files(name: str, present: Container[str]) -> list[str]:
    """Those of a model's files that we read, with the weights last."""
    weights = [file for file in WEIGHTS if file in present]
    if not weights or "config.json" not in present or "tokenizer.json" not in present:
        raise BadInput(
            f"{name} is not a sentence encoder: one has config.json, tokenizer.json, "
            "and either model.safetensors or onnx/model.onnx"
        )
    return [file for file in _DESCRIPTIONS if file in present] + weights[:1]


def files_in(folder: Path) -> list[str]:
    return [file for file in (*_DESCRIPTIONS, *WEIGHTS) if (folder / file).is_file()]


def fetch(name: str, progress: Progress) -> Path:
    """Return the folder that holds the model. The network is used only if it is not cached."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub
    from huggingface_hub import constants, errors
    from huggingface_hub.utils.tqdm import tqdm

    constants.HF_HUB_DISABLE_TELEMETRY = True  # It may have read the environment already.

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: int = 1) -> None:
            self.n += n
            if megabytes := (self.total or 0) >> 20:
                progress(f"Fetching {name} (MB)", self.n >> 20, megabytes)

    repository, revision = hub_address(name)
    try:
        with suppress(errors.LocalEntryNotFoundError, BadInput):
            config = hub.hf_hub_download(
                repository, "config.json", revision=revision, local_files_only=True
            )
            # Another library may have fetched the weights without saying how to pool them.
            if needed_files(name, files_in(Path(config).parent))[:-1] == list(_DESCRIPTIONS):
                return Path(config).parent
        # Unlike a download, this call is not tried again, so it fails fast.
        model = hub.model_info(repository, revision=revision, timeout=_TIMEOUT)
        paths = [
            hub.hf_hub_download(repository, file, revision=revision, tqdm_class=Bar)
            for file in needed_files(name, [file.rfilename for file in model.siblings or ()])
        ]
    except BadInput:
        raise
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise BadInput(f"no encoder is called {name!r}: it is no folder, nor on the hub") from None
    except Exception as error:  # The hub library lets its transports' own errors through.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        if isinstance(error, errors.OfflineModeIsEnabled):
            cause = "HF_HUB_OFFLINE is set"
        raise EncoderUnavailable(
            f"the encoder {name} is not on this machine, and could not be fetched ({cause})"
        ) from error
    return Path(paths[0]).parent
