"""Models in the form that we run, made once and kept beside the hub library's downloads."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from huggingface_hub.constants import HF_ASSETS_CACHE

from seealso.errors import BadInput, EncoderUnavailable
from seealso.progress import Progress
from seealso.text.encoder.model_files import Folder, ModelFiles
from seealso.text.encoder.names import STATIC, canonical

_RECIPE = 3  # Raise it when a text's vector changes, so that no stale file or vector is used.
_NO_ENCODER = "it is not a sentence encoder, as it has no {}"

# It adds to a folder that has tokenizer.json, and raises ValueError for a model that it cannot use.
Converter = Callable[[ModelFiles, Path], None]


class ConvertedModel:
    """The base of both kinds of encoder. It converts the model's files on first use."""

    def __init__(self, name: str, convert: Converter, progress: Progress) -> None:
        self.name = canonical(name)
        self.folder = _place(self.name)
        if not self.folder.is_dir():
            try:
                self._make(convert, progress)
            except OSError as error:
                raise EncoderUnavailable(
                    f"the encoder {name} cannot be stored ({error}); "
                    "set HF_HOME to a folder that can be written"
                ) from error
        self.version = (self.folder / "version").read_text()

    def _make(self, convert: Converter, progress: Progress) -> None:
        """Convert the model. One process does it, and the folder appears whole or not at all."""
        import portalocker

        from seealso.text.encoder.hub import Repository

        model, cache = self.name.removesuffix(STATIC), self.folder.parent
        files = Folder(Path(model)) if Path(model).is_absolute() else Repository(model, progress)
        cache.mkdir(parents=True, exist_ok=True)
        with (
            Path(f"{self.folder}.lock").open("w") as lock,
            tempfile.TemporaryDirectory(dir=cache) as scratch,
        ):
            portalocker.lock(lock, portalocker.LOCK_EX)
            if self.folder.is_dir():
                return
            staged = Path(scratch, "staged")
            staged.mkdir()
            try:
                for file in ("config.json", "tokenizer.json"):
                    files.require([file], _NO_ENCODER.format(file))
                shutil.copyfile(files.read["tokenizer.json"], staged / "tokenizer.json")
                progress("Converting the encoder", 0, None)
                convert(files, staged)
            except (BadInput, EncoderUnavailable):
                raise
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                cause = f"its files lack {error}" if isinstance(error, KeyError) else error
                raise BadInput(f"the encoder {model} cannot be used: {cause}") from error
            digest = hashlib.sha256(repr((_RECIPE, model == self.name)).encode())
            for _, path in sorted(files.read.items()):
                with path.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
            (staged / "version").write_text(digest.hexdigest()[:16])
            staged.rename(self.folder)


def _place(name: str) -> Path:
    key: list[object] = [name, _RECIPE]
    if (source := Path(name.removesuffix(STATIC))).is_absolute():
        if not source.is_dir():
            raise BadInput(f"the encoder's folder {source} does not exist")
        kinds = ("*.json", "*.safetensors", "*.onnx*", "*/config.json", "onnx/*")
        statuses = [file.stat() for kind in kinds for file in sorted(source.glob(kind))]
        key += [(status.st_size, status.st_mtime_ns) for status in statuses]
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:12]
    return Path(HF_ASSETS_CACHE, "seealso", f"{Path(name).name[:60]}-{digest}")
