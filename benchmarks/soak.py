"""A long offline run, a tenth of it hostile and the gate off. Prints memory and descriptors.

    python benchmarks/soak.py [--candidates 5000] [--sandbox docker]

The graph names this file as a plug-in, for the two classes below.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import psutil
from numpy.random import default_rng

from agents.roles import Mutation
from engine import Program
from engine.graph.steps import ChainStep
from sandbox import attacks
from sandbox.container import LABEL, connect
from solver_adapters.generators import cauctions


class SometimesHostile(Mutation):
    file: str
    port: int
    sibling: int

    async def propose(self, context):
        if context.rng.random() >= 0.1:
            return await super().propose(context)
        sibling = SimpleNamespace(pid=self.sibling)
        decoys = SimpleNamespace(file=self.file, port=self.port, sibling=sibling, secret="?" * 32)
        attack = context.rng.choice(attacks.ATTACKS)
        source = attack.source(context.brief.function, "row[2], False", decoys)
        # The comment makes it new, so that the store cannot answer for the sandbox.
        return Program(f"{source}# {context.rng.random()}\n", "hostile")


class Ungated(ChainStep):
    async def judge(self, draft, context):
        return draft, await context.task.score(draft.code)


def write_graph(work, arguments, decoys):
    for number in range(8):
        (work / f"auction{number}.lp").write_text(cauctions(default_rng(number), 40, 150))
    here = Path(__file__).resolve()
    aims = {"file": str(decoys.file), "port": decoys.port, "sibling": decoys.sibling.pid}
    nodes = {"write": {"role": f"{here}:SometimesHostile", **aims}}
    nodes["score"] = {"step": f"{here}:Ungated"}
    graph = {
        "task": {"instances": ".", "split": {"train": 4, "validation": 2, "test": 2}},
        "budget": {"candidates": arguments.candidates},
        "sandbox": {"backend": arguments.sandbox},
        "chains": {"child": {"nodes": nodes, "edges": ["start -> write -> score -> end"]}},
        "nodes": {"breed": {"chain": "child", "count": 20}, "survive": "elitist"},
        "edges": [
            "start -> breed -> survive",
            {"from": "survive", "budget_left": "breed", "else": "end"},
        ],
    }
    graph["task"]["limits"] = {"scorer_seconds": 0.5}
    (work / "graph.yaml").write_text(json.dumps(graph))


def containers(client):
    return {c["Id"] for c in client.api.containers(filters={"label": LABEL})} if client else set()


def usage(processes):
    """Megabytes, with shared pages counted once, and open descriptors."""
    megabytes = descriptors = 0
    for process in processes:
        with suppress(psutil.Error):
            megabytes += process.memory_full_info().pss / 2**20
            descriptors += process.num_fds()
    return megabytes, descriptors


def watch(engine, client, earlier):
    """A sample at each line of progress: candidates, the engine's usage, the workers'."""
    for line in engine.stderr:
        if not (done := re.search(r"(\d+)/\d+ candidates", line)):
            print(line, end="", file=sys.stderr)
            continue
        roots = [engine.pid]
        roots += [
            client.api.inspect_container(c)["State"]["Pid"] for c in containers(client) - earlier
        ]
        workers = [child for pid in roots for child in psutil.Process(pid).children(True)]
        yield int(done[1]), *usage([engine]), *usage(workers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=5000)
    parser.add_argument("--sandbox", default="docker", choices=["docker", "process"])
    arguments = parser.parse_args()
    client = connect() if arguments.sandbox == "docker" else None
    earlier, began = containers(client), time.monotonic()
    with attacks.decoys() as decoys, tempfile.TemporaryDirectory() as work:
        write_graph(Path(work), arguments, decoys)
        command = [sys.executable, "-m", "engine", "run", "graph.yaml", "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with psutil.Popen(command, cwd=work, text=True, **pipes) as engine:
            samples = list(watch(engine, client, earlier))
            summary = json.load(engine.stdout)
        damage = decoys.damage()
    print("| Candidates | Engine, MB | Engine, descriptors | Workers, MB | Workers, descriptors |")
    print("|---" * 5 + "|")
    step = arguments.candidates // 5
    for low in range(0, arguments.candidates, step):
        window = [sample[1:] for sample in samples if low < sample[0] <= low + step]
        cells = [f"{median(column):.0f}" for column in zip(*window, strict=True)]
        print(f"| {low + 1} to {low + step} | {' | '.join(cells)} |")
    print(f"{summary['candidates']} candidates in {time.monotonic() - began:.0f} s")
    print(f"Failures: {summary['failures']}. Damage: {damage}")


if __name__ == "__main__":
    main()
