"""A trained policy: its file, and its scores. It runs on NumPy, so it is ready at once."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lns_model.files import UnusableFile, require_format, write_whole
from lns_model.graph import Graph
from lns_model.network import SHAPES, log_scores

FORMAT = 1
MAX_BYTES = 50_000_000

Floats = NDArray[np.float64]
Tensors = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Policy:
    weights: Tensors
    facts: dict[str, Any]
    """How it was trained."""

    @classmethod
    def load(cls, path: Path) -> Self:
        weights, facts = read_tensors(path, "policy")
        if {name: tensor.shape for name, tensor in weights.items()} != SHAPES:
            raise UnusableFile(f"{path} has the tensors of another network")
        return cls(weights, facts)

    def save(self, path: Path) -> None:
        write_tensors(path, "policy", self.weights, self.facts)

    def log_scores(self, graph: Graph, window: Sequence[Floats]) -> Floats:
        return log_scores(self.weights, graph, window)


def write_tensors(path: Path, kind: str, tensors: Tensors, facts: dict[str, Any]) -> None:
    header = {"kind": kind, "format": str(FORMAT), "facts": json.dumps(facts)}
    write_whole(path, save(dict(tensors), header))


def read_tensors(path: Path, kind: str) -> tuple[Tensors, dict[str, Any]]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UnusableFile(f"{path} is larger than the limit of 50 MB")
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if header.get("kind") != kind:
                raise UnusableFile(f"{path} is not a {kind} of Fathom's")
            require_format(path, header.get("format"), FORMAT)
            names = file.keys()
            tensors = {name: file.get_tensor(name).astype(np.float32) for name in names}
        facts = json.loads(header["facts"])
    except (OSError, SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UnusableFile(f"{path} cannot be read as a {kind}: {reason}") from error
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise UnusableFile(f"{path} has weights that are not finite")
    return tensors, facts
