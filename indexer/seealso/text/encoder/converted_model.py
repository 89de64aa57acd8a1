"""Models in the form that we run, made once and kept beside the hub library's downloads."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub.constants import HF_ASSETS_CACHE

from seealso.errors import BadInput, EncoderUnavailable
from seealso.progress import Progress
from seealso.text.encoder import hub
from seealso.text.encoder.names import STATIC, canonical, pages_a_minute

_RECIPE = 2  # Raise it when a text's vector changes, so that no stale file or vector is used.

# Given the file of weights and a folder that has the model's JSON files, it adds to the folder.
# It raises ValueError or KeyError for a model that it cannot use.
Converter = Callable[[Path, Path], None]


class ConvertedModel:
    """The base of both kinds of encoder. It converts the model's files on first use."""

    def __init__(self, name: str, convert: Converter, progress: Progress) -> None:
        self.name = canonical(name)
        self.pages_a_minute = pages_a_minute(self.name)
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

        model = self.name.removesuffix(STATIC)
        source = Path(model) if Path(model).is_absolute() else hub.fetch(model, progress)
        files = hub.needed_files(model, hub.files_in(source))
        cache = self.folder.parent
        cache.mkdir(parents=True, exist_ok=True)
        with (
            Path(f"{self.folder}.lock").open("w") as lock,
            tempfile.TemporaryDirectory(dir=cache) as scratch,
        ):
            portalocker.lock(lock, portalocker.LOCK_EX)
            if self.folder.is_dir():
                return
            progress("Converting the encoder", 0, None)
            staged = Path(scratch, "staged")
            staged.mkdir()
            for file in files[:-1]:
                shutil.copyfile(source / file, staged / file.replace("/", "_"))
            try:
                steps = described(staged, "modules.json")
                if any(step["type"].endswith("Dense") for step in steps):
                    raise ValueError("it has a dense layer after its pooling")
                convert(source / files[-1], staged)
            except (ValueError, KeyError) as error:
                raise BadInput(f"the encoder {model} cannot be used: {error}") from error
            digest = hashlib.sha256(repr((_RECIPE, model == self.name)).encode())
            for file in files:
                with (source / file).open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
            (staged / "version").write_text(digest.hexdigest()[:16])
            staged.rename(self.folder)


def described(folder: Path, file: str) -> Any:
    """One of a model's JSON files, which is empty if the model lacks it."""
    return json.loads((folder / file).read_bytes()) if (folder / file).exists() else {}


def _place(name: str) -> Path:
    key: list[object] = [name, _RECIPE]
    if (source := Path(name.removesuffix(STATIC))).is_absolute():
        if not source.is_dir():
            raise BadInput(f"the encoder's folder {source} does not exist")
        statuses = [(source / file).stat() for file in hub.files_in(source)]
        key += [(status.st_size, status.st_mtime_ns) for status in statuses]
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:12]
    return Path(HF_ASSETS_CACHE, "seealso", f"{Path(name).name[:60]}-{digest}")
