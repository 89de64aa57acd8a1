"""Fits the ranker's network, with PyTorch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from scripts.relatedness.examples import UNJUDGED, Examples
from seealso.models.network import Network

_UNITS = (64, 32)
_STEPS, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT, _NOISE = 1_500, 0.006, 0.05, 0.1, 0.15
_LISTS_A_STEP = {"editors": 40, "pools": 16, "drafts": 8}
_WORTH = {"editors": 1.0, "pools": 1.0, "drafts": 0.3}
_CALIBRATION = 3.0
# A candidate that no pooled method had in its top 8 is seldom a good one.
_UNJUDGED_GAIN, _UNJUDGED_WEIGHT = 0.1, 0.15


def fit(examples: Sequence[Examples], seed: int = 0) -> Network:
    """The output is the logit of a pair's expected gain. Every site counts about the same."""
    torch.manual_seed(seed)
    sample = np.concatenate([each.inputs[each.pages >= 0][:20_000] for each in examples]).astype(
        "f4"
    )
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    sizes = (len(mean), *_UNITS, 1)
    layers = torch.nn.ModuleList(map(torch.nn.Linear, sizes, sizes[1:]))
    # Editors' lists leave related pages out, so they teach the order but not the scale.
    sharpness = torch.ones(1, requires_grad=True)
    optimiser = torch.optim.AdamW([*layers.parameters(), sharpness], weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=_STEPS)
    kinds = {kind: [each for each in examples if each.kind == kind] for kind in _WORTH}
    rng = np.random.default_rng(seed)
    for _ in range(_STEPS):
        loss = torch.zeros(())
        for kind in filter(kinds.get, kinds):
            inputs, real, gains = _drawn(kinds[kind], _LISTS_A_STEP[kind], rng)
            values = torch.from_numpy((inputs[real].astype("f4") - mean) * scale)
            values = values + _NOISE * torch.randn(values.shape)
            for layer in layers[:-1]:
                values = functional.dropout(torch.relu(layer(values)), _DROPOUT)
            logits = torch.full(real.shape, -1e4)
            logits[torch.from_numpy(real)] = layers[-1](values)[:, 0]
            step = _losses(kind, logits, sharpness, torch.from_numpy(gains), torch.from_numpy(real))
            loss = loss + _WORTH[kind] * step
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    found = [
        np.vstack([each.weight.detach().numpy().T, each.bias.detach().numpy()]) for each in layers
    ]
    found[0][:-1] *= scale[:, None]
    found[0][-1] -= mean @ found[0][:-1]
    return found


def _drawn(sets: list[Examples], count: int, rng: np.random.Generator) -> list[np.ndarray]:
    chosen = [
        (sets[at], rng.integers(len(sets[at].pages))) for at in rng.integers(len(sets), size=count)
    ]
    lists = [(each.inputs[at], each.pages[at] >= 0, each.gains[at]) for each, at in chosen]
    return list(map(np.stack, zip(*lists, strict=True)))


def _losses(
    kind: str,
    logits: torch.Tensor,
    sharpness: torch.Tensor,
    gains: torch.Tensor,
    real: torch.Tensor,
) -> torch.Tensor:
    if kind == "editors":
        wanted = gains.clamp(0)
        chances = functional.log_softmax(logits * sharpness, dim=1)
        return -((chances * wanted).sum(dim=1) / wanted.sum(dim=1).clamp(1)).mean()
    judged = gains != UNJUDGED
    weights = torch.where(judged, 1.0, _UNJUDGED_WEIGHT) * real
    wanted = torch.where(judged, gains, _UNJUDGED_GAIN)
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    better = (gains[:, :, None] - gains[:, None, :]).clamp(0) * judged[:, None, :]
    swaps = functional.softplus(logits[:, None, :] - logits[:, :, None]) * better
    return _CALIBRATION * (errors * weights).sum() / weights.sum() + swaps.sum() / better.sum()
