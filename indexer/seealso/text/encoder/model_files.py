"""A model's files, wherever they lie, and which of them hold its weights."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

SAFETENSORS = "model.safetensors"
EXPORTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelFiles(ABC):
    def __init__(self) -> None:
        self.read: dict[str, Path] = {}  # All that were found, which make the model's version.

    @abstractmethod
    def at_hand(self, file: str) -> Path | None:
        """The file, if it is on this machine."""

    def fetched(self, file: str) -> Path | None:
        """The file, or None if the model has none."""
        return self.at_hand(file)

    def find(self, *files: str) -> str | None:
        """The first of these that is at hand, or else the first that the model has."""
        for look in (self.at_hand, self.fetched):
            for file in files:
                if path := look(file):
                    self.read[file] = path
                    return file
        return None

    def require(self, files: Sequence[str], otherwise: str) -> str:
        if not (file := self.find(*files)):
            raise ValueError(otherwise)
        return file

    def described(self, file: str, fetch: bool = True) -> Any:
        """One of the JSON files, which is empty if the model lacks it."""
        if not ((fetch or self.at_hand(file)) and self.find(file)):
            return {}
        try:
            return json.loads(self.read[file].read_bytes())
        except ValueError as error:
            raise ValueError(f"{file} is not JSON ({error})") from error


class Folder(ModelFiles):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def at_hand(self, file: str) -> Path | None:
        return self._path / file if (self._path / file).is_file() else None
