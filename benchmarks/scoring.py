"""Time `engine eval` beside a cold PySCIPOpt harness, on the same scorers, instances and cores.

    python benchmarks/scoring.py [--instances DIR] [--scorers variants|offspring] [FAMILY ...]

`variants` are a textbook rule plus randomly weighted terms, as in the default graph's tuning.
`offspring` are drawn from all that a quickstart run writes, poor and slow ones included.
The engine's time is the whole command: start-up, containers, loading, dives and verification.
"""

import argparse
import asyncio
import math
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import geometric_mean

from harnesses import cold_dive
from lab import CONFIGS, engine, print_table

from engine.scoring.catalogue import returning
from engine.scoring.instances import Instance, find_files
from engine.scoring.jobs import Scorer, Target
from engine.scoring.pool import Pool
from engine.settings import DiveLimits, SandboxSettings, available_cores
from solver_adapters.generators import write_instance
from solver_adapters.settings import DEFAULT_LP_SETTINGS as LP

INSTANCES = {"setcover": 12, "cauctions": 30, "facilities": 2, "indset": 12}
SCORERS = 40
DRAWS = 600
TERMS = ("abs(obj) + 1", "nNonz + 1", "rootsolval + 0.02", "pscostup + 0.02", "pscostdown + 0.02")
# In these, the terms above tell too few variables apart to make 40 different dives.
SCRAMBLED = {"facilities": "obj", "indset": "nNonz"}


def variants(family, _):
    """Of the textbook rules, rounding down suits facilities best, and rounding up the others."""
    rng = Random(0)
    base, roundup = ("-candsfrac", False) if family == "facilities" else ("candsfrac", True)
    for _ in range(DRAWS):
        modulus = rng.uniform(3, 9)
        scrambled = [f"{SCRAMBLED[family]} % {modulus:.3f} + 1"] if family in SCRAMBLED else []
        terms = "".join(f" {rng.gauss(0, 0.2):+.3f} * math.log({t})" for t in (*TERMS, *scrambled))
        yield "import math\n" + returning(f"{base}{terms}, {roundup}").source


def offspring(family, work):
    settings = [f"task.instances=generate:{family}", f"budget.candidates={DRAWS}"]
    settings += ["task.split={train: 2, validation: 1, test: 1}"]
    engine("run", CONFIGS / "quickstart.yaml", "--out", work, *(f"--set={s}" for s in settings))
    with closing(sqlite3.connect(work / "run.sqlite")) as store:
        codes = [code for (code,) in store.execute("SELECT value ->> 'code' FROM candidates")]
    return Random(0).sample(codes, len(codes))


async def distinct(sources, files, pool):
    """The first scorers of which no two dive alike on more than a fifth of the instances."""
    targets = [Target(Instance.open(file, check=False), LP) for file in files]
    chosen = {}
    for source in sources:
        outcomes = await asyncio.gather(*(pool.trial(t, Scorer(source), True) for t in targets))
        paths = set(enumerate(outcome.path for outcome in outcomes))
        if all(len(paths & other) <= len(files) / 5 for other in chosen.values()):
            chosen[source] = paths
        if len(chosen) == SCORERS:
            return list(chosen), len(set().union(*chosen.values()))
    raise SystemExit(f"only {len(chosen)} of {DRAWS} scorers are distinct")


def time_engine(sources, files, options, work):
    for number, source in enumerate(sources):
        (path := work / f"scorer{number}.py").write_text(source)
        options = [*options, "--scorer", path]
    began = time.perf_counter()
    rows = engine("eval", *files, *options)["results"]
    return time.perf_counter() - began, [row["objective"] for row in rows]


def time_harness(lp, sources, files, cores):
    began = time.perf_counter()
    with ProcessPoolExecutor(cores) as processes:
        dives = [processes.submit(cold_dive, s, f, lp) for s in sources for f in files]
        objectives = [future.result() for future in dives]
    return time.perf_counter() - began, objectives


def measure(family, arguments, work):
    """A row of the table, and its two ratios."""
    count, cores = INSTANCES[family], arguments.workers
    if arguments.instances:
        files = find_files(str(arguments.instances / family))[:count]
    else:
        files = [write_instance(family, "benchmark", n, work) for n in range(count)]
    drawn = {"variants": variants, "offspring": offspring}[arguments.scorers](family, work / family)
    with Pool(SandboxSettings(backend="process"), cores, DiveLimits(), lambda _: None) as pool:
        sources, paths = asyncio.run(distinct(drawn, files, pool))
    options = ["--sandbox", arguments.sandbox, "--workers", cores, "--lp", LP]
    time_engine(sources[:1], files[:1], options, work)  # Builds the image, if need be.
    ours, objectives = time_engine(sources, files, options, work)
    theirs = [time_harness(lp, sources, files, cores) for lp in ("scip", LP)]
    same = sum(
        a == b or (None not in (a, b) and math.isclose(a, b, rel_tol=1e-6))
        for a, b in zip(objectives, theirs[1][1], strict=True)
    )
    cells = [f"{seconds:.1f} s, {seconds / ours:.2f}x" for seconds, _ in theirs]
    row = (family, len(objectives), paths, f"{ours:.1f} s", *cells, same)
    print(*row, file=sys.stderr)
    return row, [seconds / ours for seconds, _ in theirs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(INSTANCES))
    parser.add_argument("--instances", type=Path, help="has a folder for each family")
    parser.add_argument("--scorers", default="variants", choices=["variants", "offspring"])
    parser.add_argument("--sandbox", default="docker", choices=["docker", "process"])
    parser.add_argument("--workers", type=int, default=available_cores())
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        measured = [measure(family, arguments, Path(work)) for family in arguments.families]
    rows, ratios = zip(*measured, strict=True)
    means = [f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True)]
    header = ("", "Dives", "Distinct paths", "Fathom", "Plain", "Plain, our LP settings")
    rows = [*rows, ("Geometric mean", "", "", "", *means, "")]
    print_table("Scoring", (*header, "Same objective"), rows)


if __name__ == "__main__":
    main()
