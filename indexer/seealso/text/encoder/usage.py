"""How a model's files say that it is run: what goes before a text, and how tokens are pooled."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from seealso.text.encoder.limits import MOST_TOKENS
from seealso.text.encoder.model_files import ModelFiles

States = NDArray[np.float32]  # [token, width]
# By sentence-transformers' names, in the order in which it joins several.
_POOLINGS: dict[str, Callable[[States], States]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1, dtype="f4")),
    "lasttoken": lambda states: states[-1],
}
_OLDER_NAMES = {f"{kind}_tokens": kind for kind in _POOLINGS} | {"cls_token": "cls"}
_STEPS = ("Transformer", "Pooling", "Normalize")


class Usage(NamedTuple):
    poolings: list[str]
    page_prompt: str
    question_prompt: str
    pools_prompt: bool
    lower_case: bool
    most_tokens: int

    @classmethod
    def of(cls, files: ModelFiles) -> Self:
        """Raises ValueError for a model that asks for more than this can say."""
        steps = {step["type"].rpartition(".")[2]: step for step in files.described("modules.json")}
        for kind in steps.keys() - _STEPS:
            raise ValueError(f"its modules.json asks for a {kind.lower()} layer, which is not run")
        folder = steps.get("Pooling", {}).get("path", "1_Pooling")
        pooling = files.described(f"{Path(folder).name}/config.json")
        whole, transformer = (
            files.described(file, fetch=bool(steps))
            for file in ("config_sentence_transformers.json", "sentence_bert_config.json")
        )
        prompts = whole.get("prompts") or {}

        def prompt(*names: str) -> str:
            found = map(prompts.get, (*names, whole.get("default_prompt_name")))
            return next(filter(None, found), "")

        return cls(
            _poolings(pooling),
            prompt("document", "passage", "corpus"),
            prompt("query"),
            pooling.get("include_prompt", True),
            transformer.get("do_lower_case", False),
            min(transformer.get("max_seq_length") or MOST_TOKENS, MOST_TOKENS),
        )

    def pooled(self, states: States, prompt_tokens: int = 0) -> States:
        """A unit vector. The first token stands for the text even where a prompt follows it."""
        own = states if self.pools_prompt else states[min(prompt_tokens, len(states) - 1) :]
        found = np.concatenate(
            [_POOLINGS[kind](states if kind == "cls" else own) for kind in self.poolings]
        )
        return found / np.linalg.norm(found)


def _poolings(config: dict[str, object]) -> list[str]:
    named = config.get("pooling_mode")
    if isinstance(named, str | list):
        kinds = [named] if isinstance(named, str) else named
    else:
        marked = (key.partition("pooling_mode_")[2] for key, value in config.items() if value)
        kinds = [_OLDER_NAMES.get(kind, kind) for kind in marked if kind]
        kinds.sort(key=lambda kind: [*_POOLINGS, kind].index(kind))
    for kind in set(kinds) - _POOLINGS.keys():
        raise ValueError(f"it asks for the pooling {kind!r}, which is not known")
    return kinds or ["mean"]
