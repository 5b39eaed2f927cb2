"""Samples as tensors on the training device. A batch is several states of one instance."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from scipy.sparse import csr_array
from torch import Tensor

from lns_model.graph import Graph, Product, build_graph
from lns_model.samples import Samples

# PyG uses parts of torch that are on their way out.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from torch_geometric import EdgeIndex

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)", UserWarning)


@dataclass(frozen=True)
class Batch:
    graph: Graph
    windows: Tensor
    """By incumbent, variable and state."""
    integer: Tensor
    positives: Tensor
    """By state, action and variable. A state with fewer actions is filled up with empty ones."""
    negatives: Tensor


class Instance:
    """All that is known of one instance stays on the device, with the actions still packed."""

    def __init__(self, samples: Samples, device: torch.device) -> None:
        on_device = partial(torch.as_tensor, device=device)
        self._graph = build_graph(samples.milp, torch, on_device, partial(_products, device))
        self._integer = on_device(samples.milp.integer)
        self._windows = on_device(np.stack([state.window for state in samples.states], axis=-1))
        self._actions = [
            torch.nn.utils.rnn.pad_sequence(list(map(on_device, kind)), batch_first=True)
            for kind in zip(*((s.positives, s.negatives) for s in samples.states), strict=True)
        ]
        self._bits = on_device(1 << np.arange(8, dtype=np.uint8)[::-1])
        self.states = len(samples.states)

    def batch(self, states: Tensor) -> Batch:
        count = len(self._integer)
        masks = ((packed[states][..., None] & self._bits) > 0 for packed in self._actions)
        actions = (mask.flatten(2)[..., :count].float() for mask in masks)
        return Batch(self._graph, self._windows[..., states], self._integer, *actions)


def batches(instances: Sequence[Instance], size: int, rng: Generator) -> Iterator[Batch]:
    """Every state once, in a random order."""
    parts = [
        (instance, states)
        for instance in instances
        for states in np.array_split(rng.permutation(instance.states), -(-instance.states // size))
    ]
    for number in rng.permutation(len(parts)):
        instance, states = parts[number]
        yield instance.batch(torch.as_tensor(states))


def _products(device: torch.device, matrix: csr_array) -> tuple[Product, Product]:
    return _product(device, matrix), _product(device, matrix.T.tocsr())


def _product(device: torch.device, matrix: csr_array) -> Product:
    entries = matrix.tocoo()
    pairs = torch.as_tensor(np.stack([entries.row, entries.col]), dtype=torch.int64, device=device)
    # It keeps both compressed forms, so neither the product nor its gradient sorts anything.
    edges = EdgeIndex(pairs, sparse_size=matrix.shape, sort_order="row").fill_cache_()
    values = torch.as_tensor(entries.data, device=device)

    def product(table: Tensor) -> Tensor:
        # Sums over thousands of edges need more digits than mixed precision has.
        with torch.autocast(device.type, enabled=False):
            result: Tensor = edges.matmul(table.float().contiguous(), input_value=values)
        return result

    return product
