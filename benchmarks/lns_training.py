"""Training samples a second: Fathom's network beside a plain one of PyG's `GATv2Conv`.

    python benchmarks/lns_training.py DATASET... [--batch N] [--seconds S]

Both have the same features, width, heads, loss, optimiser and precision, on CUDA if there is one.
The plain network gets its batch, a disjoint union of graphs, ready-made and for free.
"""

import argparse
import time
from pathlib import Path

import torch
from torch import nn
from torch_geometric.nn import GATv2Conv

from lns_model.batches import Instance
from lns_model.graph import ROW_FEATURES, VARIABLE_FEATURES, features
from lns_model.losses import LOSSES
from lns_model.network import HEADS, WIDTH
from lns_model.samples import Samples, dataset_files
from lns_model.training import Learner

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Plain(nn.Module):
    def __init__(self):
        super().__init__()
        self.variable, self.row, self.output = (
            nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))
            for inputs, outputs in ((VARIABLE_FEATURES, WIDTH), (ROW_FEATURES, WIDTH), (WIDTH, 1))
        )
        options = {"heads": HEADS, "edge_dim": 1, "add_self_loops": False, "residual": True}
        self.to_rows, self.to_variables = (
            GATv2Conv((WIDTH, WIDTH), WIDTH // HEADS, **options) for _ in range(2)
        )

    def forward(self, variables, rows, edges, values):
        variables, rows = self.variable(variables), self.row(rows)
        rows = self.to_rows((variables, rows), edges, values).relu()
        return self.output(self.to_variables((rows, variables), edges.flip(0), values).relu())


def plain_step(samples, batch):
    """For instances whose constraints have one side each."""
    states, entries = batch.windows.shape[-1], samples.milp.matrix.tocoo()
    pairs = torch.stack([torch.as_tensor(ends).long() for ends in (entries.col, entries.row)])
    edges = (pairs[..., None] * states + torch.arange(states)).flatten(1).to(DEVICE)
    values = torch.as_tensor(entries.data).float().repeat_interleave(states)[:, None].to(DEVICE)
    tables, network = features(batch.graph, batch.windows), Plain().to(DEVICE)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)

    def step():
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
            logits = network(*tables, edges, values)
        optimiser.zero_grad()
        LOSSES["cosine"](logits.float().reshape(-1, states).T, batch).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()

    return step


def measure(step, size, seconds):
    def done():
        torch.zeros(1, device=DEVICE).item()
        return time.perf_counter()

    step()
    began, steps = done(), 0
    while time.perf_counter() < began + seconds:
        step()
        steps += 1
    return size * steps / (done() - began)


def compare(dataset, size, seconds):
    samples = Samples.load(dataset_files(dataset)[0])
    instance, learner = Instance(samples, DEVICE), Learner("cosine", 0, DEVICE)
    states = torch.arange(size) % instance.states
    ours = measure(lambda: learner.learn(instance.batch(states)), size, seconds)
    plain = measure(plain_step(samples, instance.batch(states)), size, seconds)
    cells = f"{samples.milp.matrix.nnz:,}", size, f"{ours:,.0f}", f"{plain:,.1f}"
    print("", dataset.name, *cells, f"{ours / plain:.1f}x", "", sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", type=Path)
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()
    print(torch.cuda.get_device_name() if DEVICE.type == "cuda" else "CPU")
    print("| Dataset | Non-zeros | Batch | Fathom | GATv2Conv | Ratio |")
    for dataset in arguments.datasets:
        compare(dataset, arguments.batch, arguments.seconds)


if __name__ == "__main__":
    main()
