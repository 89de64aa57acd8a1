"""A model's files from the Hugging Face hub, or from the hub library's cache."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import tqdm

from seealso.errors import BadInput, EncoderUnavailable
from seealso.progress import Progress
from seealso.text.encoder.model_files import ModelFiles
from seealso.text.encoder.names import hub_address

_TIMEOUT = 8  # Seconds until a silent network counts as none.


class Repository(ModelFiles):
    """The network is used only for files of which the cache knows nothing."""

    def __init__(self, name: str, progress: Progress) -> None:
        super().__init__()
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        constants.HF_HUB_DISABLE_TELEMETRY = True  # It has read the environment already.
        self._name, self._progress = name, progress
        self._id, self._revision = hub_address(name)

    def at_hand(self, file: str) -> Path | None:
        known = self._cached(file)
        return Path(known) if isinstance(known, str) else None

    def fetched(self, file: str) -> Path | None:
        if self._cached(file) is not None:  # It may be the cache's note that there is no such file.
            return self.at_hand(file)
        is_listed = file in self._listed
        with self._explained():
            if is_listed:
                return Path(self._download(file))
            with suppress(errors.EntryNotFoundError, errors.HfHubHTTPError):
                self._download(file)  # This leaves that note, for working offline.
        return None

    def _cached(self, file: str) -> object:
        with self._explained():
            return hub.try_to_load_from_cache(self._id, file, revision=self._revision)

    @cached_property
    def _listed(self) -> set[str]:
        """Unlike a download, this call is not tried again, so it fails fast."""
        with self._explained():
            model = hub.model_info(self._id, revision=self._revision, timeout=_TIMEOUT)
        return {file.rfilename for file in model.siblings or ()}

    def _download(self, file: str) -> str:
        step, progress = f"Fetching {self._name} (MB)", self._progress

        class Bar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})

            def update(self, n: int = 1) -> None:
                self.n += n
                if megabytes := (self.total or 0) >> 20:
                    progress(step, self.n >> 20, megabytes)

        return hub.hf_hub_download(self._id, file, revision=self._revision, tqdm_class=Bar)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        name = self._name
        try:
            yield
        except errors.GatedRepoError:
            raise BadInput(
                f"the encoder {name} is gated: ask for access on its page, and set HF_TOKEN"
            ) from None
        except errors.RevisionNotFoundError:
            raise BadInput(f"the encoder {self._id} has no revision {self._revision!r}") from None
        except (errors.HFValidationError, errors.RepositoryNotFoundError):
            raise BadInput(
                f"no encoder is called {name!r}: it is no folder, nor on the hub "
                "(a private model needs HF_TOKEN)"
            ) from None
        except Exception as error:  # The hub library lets its transports' own errors through.
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            if isinstance(error, errors.OfflineModeIsEnabled):
                cause = "HF_HUB_OFFLINE is set"
            raise EncoderUnavailable(
                f"the encoder {name} is not on this machine, and could not be fetched ({cause})"
            ) from error
