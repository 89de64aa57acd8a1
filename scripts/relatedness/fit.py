"""Fits the ranker's network, with PyTorch.

More in common never lowers a score: a unit either rises with every strength and raises the output,
or falls with them and lowers it. That costs nothing on the sites that it learns from, and makes it
better on other kinds. A page's traits, such as its length, may count either way.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scripts.relatedness.examples import UNJUDGED, Examples
from seealso.models.blend.inputs import INPUTS
from seealso.models.network import Network

_UNITS, _STEPS, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT, _NOISE = 24, 500, 0.006, 0.05, 0.1, 0.15
_MEMBERS = 3
_LISTS_A_STEP = {"editors": 32, "pools": 16, "drafts": 8, "small": 16}
_WORTH = {"editors": 1.0, "pools": 1.0, "drafts": 0.3, "small": 0.4}
_CALIBRATION = 3.0
# A candidate that no pooled method had in its top 8 is seldom a good one.
_UNJUDGED_GAIN, _UNJUDGED_WEIGHT = 0.1, 0.15


def fit(examples: Sequence[Examples]) -> Network:
    """The output is the logit of a pair's expected gain. Every site counts about the same.

    It is the mean of several small networks, which stand side by side in one.
    """
    torch.set_num_threads(1)  # The batches are too small to share out.
    firsts, lasts = zip(*(_member(examples, seed) for seed in range(_MEMBERS)), strict=True)
    outputs = np.vstack([*(last[:-1] for last in lasts), sum(last[-1] for last in lasts)])
    return [np.hstack(firsts), outputs / _MEMBERS]


def _member(examples: Sequence[Examples], seed: int) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sample = np.vstack([each.inputs[:100][each.pages[:100] >= 0] for each in examples], dtype="f4")
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    first, last = torch.nn.Linear(len(mean), _UNITS), torch.nn.Linear(_UNITS, 1)
    rising = torch.tensor(["trait" not in name for name in INPUTS])
    signs = (-1.0) ** torch.arange(_UNITS)
    first.weight.data[:, rising] = 0.3 * first.weight.data[:, rising].abs() * signs[:, None]
    last.weight.data = last.weight.data.abs() * signs
    # Editors' lists leave related pages out, so they teach the order but not the scale.
    sharpness = torch.ones(1, requires_grad=True)
    learned = [*first.parameters(), *last.parameters(), sharpness]
    optimiser = torch.optim.AdamW(learned, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=_STEPS)
    kinds = {kind: [each for each in examples if each.kind == kind] for kind in _WORTH}
    for _ in range(_STEPS):
        optimiser.zero_grad()
        for kind in filter(kinds.get, kinds):
            inputs, real, gains = _drawn(kinds[kind], _LISTS_A_STEP[kind], rng)
            values = (inputs[real].float() - torch.from_numpy(mean)) * torch.from_numpy(scale)
            units = torch.relu(first(values + _NOISE * torch.randn(values.shape)))
            logits = torch.full(real.shape, -1e4)
            logits[real] = last(functional.dropout(units, _DROPOUT))[:, 0]
            if kind == "editors":
                (_WORTH[kind] * _list_loss(logits * sharpness, gains)).backward()
            else:
                (_WORTH[kind] * _graded_loss(logits, gains, real)).backward()
        optimiser.step()
        schedule.step()
        wrong_way = (first.weight.data * signs[:, None] < 0) & rising
        first.weight.data[wrong_way] = last.weight.data[last.weight.data * signs < 0] = 0
    layers = [np.vstack([each.weight.data.T, each.bias.data]) for each in (first, last)]
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return layers


def _drawn(sets: list[Examples], count: int, rng: np.random.Generator) -> list[Tensor]:
    lists = []
    for number in rng.integers(len(sets), size=count):
        each, at = sets[number], rng.integers(len(sets[number].pages))
        lists.append((each.inputs[at], each.pages[at] >= 0, each.gains[at]))
    return [torch.from_numpy(np.stack(column)) for column in zip(*lists, strict=True)]


def _list_loss(logits: Tensor, gains: Tensor) -> Tensor:
    wanted, chances = gains.clamp(0), functional.log_softmax(logits, dim=1)
    return -((chances * wanted).sum(dim=1) / wanted.sum(dim=1).clamp(1)).mean()


def _graded_loss(logits: Tensor, gains: Tensor, real: Tensor) -> Tensor:
    judged = gains != UNJUDGED
    weights = torch.where(judged, 1.0, _UNJUDGED_WEIGHT) * real
    wanted = torch.where(judged, gains, _UNJUDGED_GAIN)
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    better = (gains[:, :, None] - gains[:, None, :]).clamp(0) * judged[:, None, :]
    swaps = functional.softplus(logits[:, None, :] - logits[:, :, None]) * better
    return _CALIBRATION * (
        errors * weights
    ).sum() / weights.sum() + swaps.sum() / better.sum().clamp(1)
