"""What a training is asked for, and what it leaves. The host reads this without torch."""

from dataclasses import dataclass
from typing import Literal

POLICY, CHECKPOINT, PLOT = "policy.safetensors", "checkpoint.safetensors", "loss.svg"

Loss = Literal["cosine", "dot", "imitation"]
Where = Literal["auto", "docker", "local"]


@dataclass(frozen=True)
class Recipe:
    loss: Loss = "dot"
    epochs: int = 4
    batch: int = 2
    seed: int = 0
