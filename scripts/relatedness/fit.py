"""Fits the ranker's networks, with PyTorch.

More in common never lowers a score: a unit either rises with every strength and raises the output,
or falls with them and lowers it. That costs nothing on the sites that it learns from, and makes it
better on other kinds. A page's traits, such as its length, may count either way.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scripts.relatedness.examples import UNJUDGED, Examples
from seealso.models.blend.inputs import INPUTS
from seealso.models.blend.ranker import LEAST_WORTH_OF_SENSE, SENSE, Shipped, by_network
from seealso.models.network import Network


class Lesson(NamedTuple):
    lists_a_step: int
    worth: float


_OF_PAGES = {"editors": Lesson(32, 1), "pools": Lesson(16, 1), "small pools": Lesson(16, 0.4)}
_OF_TEXTS = {"drafts": Lesson(8, 0.3), "small drafts": Lesson(8, 0.1), "strays": Lesson(8, 0.3)}
LESSONS = _OF_PAGES | _OF_TEXTS | {"questions": Lesson(8, 0.2), "invented pools": Lesson(16, 0.6)}
_OF_THE_MIX = _OF_TEXTS | {"questions": Lesson(48, 3)}
_UNITS, _STEPS, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT, _NOISE = 24, 500, 0.006, 0.05, 0.1, 0.3
_MEMBERS = 3
_CALIBRATION = 3.0
# A candidate that no pooled method had in its top 8 is seldom a good one.
_UNJUDGED_GAIN, _UNJUDGED_WEIGHT = 0.1, 0.15
_NO_DUPLICATE = 1.5  # The logit that a question's duplicate should pass, and no other page.


def fit(examples: Sequence[Examples]) -> Shipped:
    torch.set_num_threads(1)  # The batches are too small to share out.
    with_sense = [each for each in examples if each.encoder == "full"]
    network = _network(with_sense)
    plain = _network([each for each in examples if each.encoder != "full"])
    return Shipped(plain, network, _text_mix(with_sense, network))


def _network(examples: Sequence[Examples]) -> Network:
    """The output is the logit of a pair's expected gain. Every site counts about the same.

    It is the mean of several small networks, which stand side by side in one.
    """
    firsts, lasts = zip(*(_member(examples, seed) for seed in range(_MEMBERS)), strict=True)
    outputs = np.vstack([*(last[:-1] for last in lasts), sum(last[-1] for last in lasts)])
    return [np.hstack(firsts).astype("f4"), (outputs / _MEMBERS).astype("f4")]


def _text_mix(examples: Sequence[Examples], network: Network) -> np.ndarray:
    """There are too few sites with questions to learn more than three numbers from them."""
    mix, sharpness = torch.tensor([10, 0.2, -7], requires_grad=True), torch.ones(1).requires_grad_()

    def mixed(inputs: Tensor) -> Tensor:
        found = torch.from_numpy(by_network(network, inputs.numpy()))
        return mix[0] * inputs[:, SENSE] + mix[1] * found + mix[2]

    for step in _descent([mix, sharpness], 0.1, weight_decay=0):
        _learn(examples, _OF_THE_MIX, mixed, sharpness, np.random.default_rng(step))
    return mix.detach().numpy()


def _member(examples: Sequence[Examples], seed: int) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sample = np.vstack([each.inputs[:20][each.pages[:20] >= 0] for each in examples], dtype="f4")
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    scale *= sample.any(axis=0)  # An input that no example has must not count when one does.
    first, last = torch.nn.Linear(len(mean), _UNITS), torch.nn.Linear(_UNITS, 1)
    rising = torch.tensor(["trait" not in name for name in INPUTS])
    signs = (-1.0) ** torch.arange(_UNITS)
    first.weight.data[:, rising] = 0.3 * first.weight.data[:, rising].abs() * signs[:, None]
    last.weight.data = last.weight.data.abs() * signs
    sharpness = torch.ones(1, requires_grad=True)

    def forward(inputs: Tensor) -> Tensor:
        values = (inputs - torch.from_numpy(mean)) * torch.from_numpy(scale)
        noise = rng.random(values.shape, np.float32) - 0.5  # Quicker to draw than a normal one.
        units = torch.relu(first(values + torch.from_numpy(noise) * (_NOISE * 12**0.5)))
        found = last(functional.dropout(units, _DROPOUT))[:, 0]
        return found + LEAST_WORTH_OF_SENSE * inputs[:, SENSE] ** 2

    def constrain() -> None:
        wrong_way = (first.weight.data * signs[:, None] < 0) & rising
        first.weight.data[wrong_way] = last.weight.data[last.weight.data * signs < 0] = 0

    learned = [*first.parameters(), *last.parameters(), sharpness]
    for _ in _descent(learned, _LEARNING_RATE, _WEIGHT_DECAY):
        constrain()
        _learn(examples, LESSONS, forward, sharpness, rng)
    constrain()
    layers = [np.vstack([each.weight.data.T, each.bias.data]) for each in (first, last)]
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return layers


def _descent(learned: list[Tensor], rate: float, weight_decay: float) -> Iterator[int]:
    """Takes a step along the gradients that the caller has left, each time that it goes on."""
    optimiser = torch.optim.AdamW(learned, weight_decay=weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=_STEPS)
    for step in range(_STEPS):
        optimiser.zero_grad()
        yield step
        optimiser.step()
        schedule.step()


def _learn(
    examples: Sequence[Examples],
    lessons: dict[str, Lesson],
    forward: Callable[[Tensor], Tensor],
    sharpness: Tensor,
    rng: np.random.Generator,
) -> None:
    """Editors' lists and duplicates leave related pages out, so they teach order but not scale."""
    for kind, (count, worth) in lessons.items():
        if sets := [each for each in examples if each.kind == kind]:
            inputs, real, gains = _drawn(sets, count, rng)
            logits = torch.full(real.shape, -1e4)
            logits[real] = forward(inputs[real].float())
            if kind == "editors":
                loss = _list_loss(logits * sharpness, gains)
            elif kind == "questions":
                loss = _duplicate_loss((logits - _NO_DUPLICATE) * sharpness, gains)
            else:
                loss = _graded_loss(logits, gains, real)
            (worth * loss).backward()


def _drawn(sets: list[Examples], count: int, rng: np.random.Generator) -> list[Tensor]:
    lists = []
    for number in rng.integers(len(sets), size=count):
        each, at = sets[number], rng.integers(len(sets[number].pages))
        lists.append((each.inputs[at], each.pages[at] >= 0, each.gains[at]))
    return [torch.from_numpy(np.stack(column)) for column in zip(*lists, strict=True)]


def _list_loss(logits: Tensor, gains: Tensor) -> Tensor:
    wanted, chances = gains.clamp(0), functional.log_softmax(logits, dim=1)
    return -((chances * wanted).sum(dim=1) / wanted.sum(dim=1).clamp(1)).mean()


def _duplicate_loss(logits: Tensor, gains: Tensor) -> Tensor:
    """Any duplicate should win. Where there is none, a last candidate of logit 0 should."""
    logits = functional.pad(logits, (0, 1))
    wanted = torch.hstack([gains > 0, (gains <= 0).all(dim=1, keepdim=True)])
    return (logits.logsumexp(dim=1) - logits.where(wanted, -1e4).logsumexp(dim=1)).mean()


def _graded_loss(logits: Tensor, gains: Tensor, real: Tensor) -> Tensor:
    judged = gains != UNJUDGED
    weights = torch.where(judged, 1.0, _UNJUDGED_WEIGHT) * real
    wanted = torch.where(judged, gains, _UNJUDGED_GAIN)
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    better = (gains[:, :, None] - gains[:, None, :]).clamp(0) * judged[:, None, :]
    lists, ahead, behind = better.nonzero(as_tuple=True)
    margins = logits[lists, behind] - logits[lists, ahead]
    swaps = functional.softplus(margins) @ better[lists, ahead, behind]
    return _CALIBRATION * (errors * weights).sum() / weights.sum() + swaps / better.sum().clamp(1)
