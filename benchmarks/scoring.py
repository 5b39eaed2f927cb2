"""Time `engine eval` beside a plain PySCIPOpt harness, on the same scorers, instances and cores.

    python benchmarks/scoring.py [--instances DIR] [--sandbox docker] [FAMILY ...]

The harness has no sandbox and checks no solution. For each scorer and instance it reads the file,
presolves, solves the root LP and dives, with the engine's own dive code. The engine's time is the
whole command: start-up, containers, loading, dives and verification.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from statistics import geometric_mean
from typing import Any

from pyscipopt import Model

from agents.offline.grammar import Grammar
from agents.offline.operators import invent
from engine.runs.store import Store
from engine.scoring.diving import DivingTask
from engine.scoring.instances import Instance, find_files
from engine.scoring.jobs import FUNCTION, Scorer, Target
from engine.scoring.pool import Pool
from engine.settings import DiveLimits, SandboxSettings, available_cores
from solver_adapters.dive import Diver, row_by_row
from solver_adapters.generators import write_instance
from solver_adapters.root import solve_root

# As many as make each family's share of the run about equal.
INSTANCES = {"setcover": 20, "cauctions": 40, "facilities": 6, "indset": 20}
SCORERS = 40
LIMITS = DiveLimits()


def plain_dive(job: tuple[str, Path, str]) -> float | None:
    source, path, lp = job
    namespace: dict[str, Any] = {}
    exec(source, namespace)  # Made a moment ago by our own grammar.
    scorer = row_by_row(namespace[FUNCTION])
    model = Model()
    model.hideOutput()
    model.readProblem(str(path))

    def dive(heuristic: Any) -> None:
        Diver(model, heuristic).dive(scorer, LIMITS.max_depth, LIMITS.max_lp_iterations)

    solve_root(model, lp, dive)
    objective = model.getPrimalbound() if model.getNSols() else None
    model.free()
    return objective


def time_plain(
    sources: list[str], files: list[Path], lp: str, cores: int
) -> tuple[float, list[Any]]:
    began = time.perf_counter()
    with ProcessPoolExecutor(cores) as processes:
        jobs = [(source, file, lp) for source in sources for file in files]
        objectives = list(processes.map(plain_dive, jobs))
    return time.perf_counter() - began, objectives


def time_engine(
    sources: list[str], files: list[Path], options: list[str], work: Path
) -> tuple[float, list[Any]]:
    command = [sys.executable, "-m", "engine", "eval", *map(str, files), *options, "--json"]
    for number, source in enumerate(sources):
        (path := work / f"scorer{number}.py").write_text(source)
        command += ["--scorer", str(path)]
    began = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - began, [row["objective"] for row in json.loads(output)["results"]]


async def distinct_scorers(files: list[Path], pool: Pool, store: Store) -> tuple[list[str], str]:
    """Random formulas, no two of which dive alike on any instance, and the LP settings of a run."""
    instances = [Instance.open(file, check=False) for file in files]
    task = DivingTask({"train": instances}, {i.name: 0.0 for i in instances}, pool, store)
    await task.prepare("auto")
    grammar = Grammar(task.brief, Random(0))
    sources: list[str] = []
    seen: set[tuple[int, str]] = set()
    while len(sources) < SCORERS:
        source = invent(grammar).as_program(task.brief).code
        dives = (pool.dive(Target(i, task.lp), Scorer(source), keep=True) for i in instances)
        paths = set(enumerate(outcome.path for outcome in await asyncio.gather(*dives)))
        if seen.isdisjoint(paths):
            seen |= paths
            sources.append(source)
    return sources, task.lp


def measure(family: str, arguments: argparse.Namespace, work: Path) -> tuple[float, float]:
    count, cores = INSTANCES[family], arguments.workers
    if arguments.instances:
        files = find_files(str(arguments.instances / family))[:count]
    else:
        files = [write_instance(family, "benchmark", n, work) for n in range(count)]
    settings = SandboxSettings(backend=arguments.sandbox)
    with Pool(settings, cores, LIMITS, lambda _: None) as pool, Store(work / family) as store:
        sources, lp = asyncio.run(distinct_scorers(files, pool, store))
    options = ["--sandbox", arguments.sandbox, "--workers", str(cores), "--lp", lp]
    ours, our_objectives = time_engine(sources, files, options, work)
    tuned, their_objectives = time_plain(sources, files, lp, cores)
    default, _ = time_plain(sources, files, "scip", cores)
    same = sum(
        a == b or (None not in (a, b) and abs(a - b) <= 1e-6 * abs(a))
        for a, b in zip(our_objectives, their_objectives, strict=True)
    )
    print(
        f"| {family} | {len(files)} | {lp} | {ours:.1f} | {default:.1f} | {default / ours:.2f}x "
        f"| {tuned:.1f} | {tuned / ours:.2f}x | {same}/{len(our_objectives)} |",
        flush=True,
    )
    return default / ours, tuned / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(INSTANCES))
    parser.add_argument("--instances", type=Path, help="has a folder for each family")
    parser.add_argument("--sandbox", default="docker", choices=["docker", "process"])
    parser.add_argument("--workers", type=int, default=available_cores())
    arguments = parser.parse_args()
    print(
        "| Family | Instances | LP settings | Engine, s | Plain, s | Speed-up "
        "| Plain with our LP settings, s | Speed-up | Same objective |\n" + "|---" * 9 + "|"
    )
    with tempfile.TemporaryDirectory() as work:
        ratios = [measure(family, arguments, Path(work)) for family in arguments.families]
    default, tuned = map(geometric_mean, zip(*ratios, strict=True))
    print(f"| Geometric mean | | | | | {default:.2f}x | | {tuned:.2f}x | |")


if __name__ == "__main__":
    main()
