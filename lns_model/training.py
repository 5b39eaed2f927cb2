"""Train a policy on a dataset, on CUDA if there is one. It resumes after its last whole epoch."""

import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.random import default_rng
from torch import Tensor

from lns_model import network
from lns_model.batches import Batch, Instance, batches
from lns_model.files import UnusableFile
from lns_model.losses import LOSSES, ranking
from lns_model.policy import Policy, read_tensors, write_tensors
from lns_model.recipe import CHECKPOINT, POLICY, Recipe
from lns_model.samples import VALIDATION, Samples, dataset_files

_LEARNING_RATE, _DECAY, _LEAST_RATE = 3e-3, 0.6, 2e-4
_FIRST_LOGIT = -3.0
"""Few variables change in a step. From scores of a half, the sigmoid soon saturates."""
_WEIGHT_DECAY = 5e-5
_VALIDATE_ONE_IN = 8
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

Facts = dict[str, Any]


class Learner:
    """The weights and their optimiser."""

    def __init__(self, loss: str, seed: int, device: torch.device) -> None:
        self._loss, self._device = LOSSES[loss], device
        rng = default_rng(seed)
        self.weights = {
            name: torch.tensor(
                rng.normal(0, shape[0] ** -0.5, shape) * (len(shape) > 1),
                dtype=torch.float32,
                device=device,
                requires_grad=True,
            )
            for name, shape in network.SHAPES.items()
        }
        self.weights["output.bias"].data += _FIRST_LOGIT
        self._optimiser = torch.optim.AdamW(
            self.weights.values(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
        )

    def logits(self, batch: Batch) -> Tensor:
        cuda = self._device.type == "cuda"
        with torch.autocast(self._device.type, torch.bfloat16, enabled=cuda):
            logits: Tensor = network.logits(self.weights, batch.graph, batch.windows)
        return logits.float().T

    def begin(self, epoch: int) -> None:
        self._optimiser.param_groups[0]["lr"] = max(_LEARNING_RATE * _DECAY**epoch, _LEAST_RATE)

    def learn(self, batch: Batch) -> Tensor:
        """The loss of each state, before the step."""
        losses = self._loss(self.logits(batch), batch)
        self._optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        self._optimiser.step()
        return losses.detach()

    @torch.no_grad()
    def judge(self, held_out: Iterable[Batch]) -> Facts:
        pairs = ((self.logits(batch), batch) for batch in held_out)
        results = torch.cat([torch.stack([self._loss(*p), ranking(*p)], 1) for p in pairs])
        return dict(zip(("validation_loss", "ranking"), results.mean(0).tolist(), strict=True))

    def arrays(self, with_moments: bool) -> dict[str, Any]:
        tensors = dict(self.weights)
        for name, weight in self.weights.items() if with_moments else ():
            tensors |= {f"{name}/{key}": t for key, t in self._optimiser.state[weight].items()}
        return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}

    @torch.no_grad()
    def restore(self, arrays: Any) -> None:
        tensors = {name: torch.tensor(a, device=self._device) for name, a in arrays.items()}
        for name, weight in self.weights.items():
            weight.copy_(tensors[name])
            # The weights of a sign that no instance has were never stepped.
            if f"{name}/step" in tensors:
                self._optimiser.state[weight] = {key: tensors[f"{name}/{key}"] for key in _MOMENTS}


def train(dataset: Path, out: Path, recipe: Recipe, on_step: Callable[[int, int], None]) -> Facts:
    """Leaves the epoch with the least validation loss as the policy. `on_step` gets done of all."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    files, held_out = dataset_files(dataset), dataset_files(dataset / VALIDATION)
    training, validation = (_instances(group, device) for group in (files, held_out))
    if not held_out:
        Random(recipe.seed).shuffle(training)
        held = -(-len(training) // _VALIDATE_ONE_IN)
        validation, training = training[:held], training[held:]
    if not (training and validation):
        raise UnusableFile(f"{dataset}: training and validation each need an instance with samples")
    states = sum(instance.states for instance in training)
    identity = asdict(recipe) | {"epochs": None, "dataset": _digest(files + held_out)}
    learner = Learner(recipe.loss, recipe.seed, device)
    history = _resume(out / CHECKPOINT, identity, learner)
    facts = identity | {"instances": len(training), "states": states, "device": device.type}
    for epoch in range(len(history), recipe.epochs):
        learner.begin(epoch)
        began, losses, done = time.monotonic(), [], epoch * states
        for batch in batches(training, recipe.batch, default_rng([recipe.seed, epoch])):
            losses.append(learner.learn(batch))
            done += len(losses[-1])
            on_step(done, recipe.epochs * states)
        entry = {"loss": torch.cat(losses).mean().item()}
        entry["samples_per_second"] = states / (time.monotonic() - began)
        entry |= learner.judge(batches(validation, recipe.batch, default_rng(0)))
        history.append(entry)
        if _best(history) == epoch:
            Policy(learner.arrays(False), facts | {"epochs": epoch + 1} | entry).save(out / POLICY)
        saved = {"identity": identity, "history": history}
        write_tensors(out / CHECKPOINT, "checkpoint", learner.arrays(True), saved)
    return facts | {"epochs": len(history), "best_epoch": _best(history) + 1, "history": history}


def _instances(files: list[Path], device: torch.device) -> list[Instance]:
    return [Instance(samples, device) for samples in map(Samples.load, files) if samples.states]


def _best(history: list[Facts]) -> int:
    return int(np.argmin([entry["validation_loss"] for entry in history]))


def _resume(path: Path, identity: Facts, learner: Learner) -> list[Facts]:
    if not path.exists():
        return []
    arrays, saved = read_tensors(path, "checkpoint")
    if changed := [key for key, value in identity.items() if saved["identity"][key] != value]:
        raise UnusableFile(
            f"{path} is from a training with another {changed[0]}; choose another folder with --out"
        )
    learner.restore(arrays)
    return list(saved["history"])


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
