"""Time `engine eval` beside cold PySCIPOpt harnesses, on the same scorers, instances and cores.

    python benchmarks/scoring.py [--instances DIR] [--scorers evolved|random] [FAMILY ...]

The engine's time is the whole command: start-up, containers, loading, dives and verification.
"""

import argparse
import asyncio
import json
import math
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import geometric_mean

from harnesses import cold_dive, plain_dive, vectorised_dive

from engine.scoring.instances import Instance, find_files
from engine.scoring.jobs import Scorer, Target
from engine.scoring.pool import Pool
from engine.settings import DiveLimits, SandboxSettings, available_cores
from solver_adapters.generators import write_instance

QUICKSTART = Path(__file__).parents[1] / "configs/quickstart.yaml"
INSTANCES = {"setcover": 15, "cauctions": 30, "facilities": 4, "indset": 15}
SCORERS = 40
COLUMNS = ("Plain", "Plain, our LP settings", "Our dive", "Our dive and LP settings")


def engine(*arguments):
    command = [sys.executable, "-m", "engine", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def candidates_of_a_run(family, kind, work):
    """The programs that a quickstart run scores, shuffled, and the LP settings that it chose."""
    count = 600 if kind == "evolved" else 200  # Offspring are often alike.
    settings = [f"task.instances=generate:{family}", f"budget.candidates={count}"]
    settings += ["task.split={train: 2, validation: 1, test: 1}"]
    settings += [f"nodes.seed.count={count}"] if kind == "random" else []
    summary = engine("run", QUICKSTART, "--out", work, *(f"--set={s}" for s in settings))
    with closing(sqlite3.connect(work / "run.sqlite")) as store:
        codes = [code for (code,) in store.execute("SELECT value ->> 'code' FROM candidates")]
    return Random(0).sample(codes, len(codes)), summary["lp"]


async def distinct(sources, files, lp, pool):
    """The first scorers of which no two dive alike on any instance."""
    targets = [Target(Instance.open(file, check=False), lp) for file in files]
    chosen, seen = [], set()
    for source in sources:
        for sample in (targets[:2], targets):  # Most twins show on the first two.
            outcomes = await asyncio.gather(*(pool.dive(t, Scorer(source), True) for t in sample))
            paths = set(enumerate(outcome.path for outcome in outcomes))
            if not seen.isdisjoint(paths):
                break
        else:
            seen |= paths
            chosen.append(source)
        if len(chosen) == SCORERS:
            return chosen
    raise SystemExit(f"only {len(chosen)} of {len(sources)} scorers are distinct")


def time_engine(sources, files, options, work):
    for number, source in enumerate(sources):
        (path := work / f"scorer{number}.py").write_text(source)
        options = [*options, "--scorer", path]
    began = time.perf_counter()
    rows = engine("eval", *files, *options)["results"]
    return time.perf_counter() - began, [row["objective"] for row in rows]


def time_harness(dive, lp, sources, files, cores):
    began = time.perf_counter()
    with ProcessPoolExecutor(cores) as processes:
        dives = [processes.submit(cold_dive, dive, s, f, lp) for s in sources for f in files]
        objectives = [future.result() for future in dives]
    return time.perf_counter() - began, objectives


def measure(family, arguments, work):
    count, cores = INSTANCES[family], arguments.workers
    if arguments.instances:
        files = find_files(str(arguments.instances / family))[:count]
    else:
        files = [write_instance(family, "benchmark", n, work) for n in range(count)]
    sources, lp = candidates_of_a_run(family, arguments.scorers, work / family)
    with Pool(SandboxSettings(backend="process"), cores, DiveLimits(), lambda _: None) as pool:
        sources = asyncio.run(distinct(sources, files, lp, pool))
    options = ["--sandbox", arguments.sandbox, "--workers", cores, "--lp", lp]
    ours, objectives = time_engine(sources, files, options, work)
    theirs = [
        time_harness(dive, settings, sources, files, cores)
        for dive in (plain_dive, vectorised_dive)
        for settings in ("scip", lp)
    ]
    same = sum(
        a == b or (None not in (a, b) and math.isclose(a, b, rel_tol=1e-6))
        for a, b in zip(objectives, theirs[1][1], strict=True)
    )
    cells = [f"{seconds:.1f} s, {seconds / ours:.2f}x" for seconds, _ in theirs]
    row(family, len(files), lp, f"{ours:.1f} s", *cells, f"{same}/{len(objectives)}")
    return [seconds / ours for seconds, _ in theirs]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(INSTANCES))
    parser.add_argument("--instances", type=Path, help="has a folder for each family")
    parser.add_argument("--scorers", default="evolved", choices=["evolved", "random"])
    parser.add_argument("--sandbox", default="docker", choices=["docker", "process"])
    parser.add_argument("--workers", type=int, default=available_cores())
    arguments = parser.parse_args()
    row("Family", "Instances", "LP settings", "Fathom", *COLUMNS, "Same objective")
    row(*["---"] * 9)
    with tempfile.TemporaryDirectory() as work:
        ratios = [measure(family, arguments, Path(work)) for family in arguments.families]
    means = [f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True)]
    row("Geometric mean", "", "", "", *means, "")


if __name__ == "__main__":
    main()
