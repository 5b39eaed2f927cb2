"""What the parts of a search cost: an iteration, an inference, and memory.

    python benchmarks/lns_costs.py POLICY [--work DIR]

An iteration is timed beside copy-and-fix, as CL-LNS's code does it: copy the whole model, fix the
other variables, bound the objective, and solve with SCIP's defaults. Both get the same random
neighbourhoods of the paper's first size, and must find the same optimum.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from lab import print_table
from pyscipopt import Model

from engine.lns.reading import read_problem
from engine.lns.record import Record
from engine.lns.solving import started
from lns_model.graph import Milp, build_graph
from lns_model.policy import Policy
from solver_adapters.generators import write_instance
from solver_adapters.lns.reduction import reduce, whole
from solver_adapters.reading import read_model, read_text

SIZES = {"mvc": 100, "mis": 3000, "ca": 1000, "sc": 150}
REPEATS = 5


def timed(function, *arguments):
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def reduced(bench, freed):
    sub, point = reduce(bench.incumbent, freed), bench.incumbent.x.copy()
    if len(sub.columns):
        deadline = time.monotonic() + 60
        point[sub.columns] = bench.repairer.solve(sub, point[sub.columns], deadline).points[0]
    return bench.incumbent.problem.verify(point).objective


def copy_and_fix(original, incumbent, freed):
    model, problem = Model(sourceModel=original, origcopy=True), incumbent.problem
    model.hideOutput()
    variables = {variable.name: variable for variable in model.getVars()}
    for j in np.setdiff1d(incumbent.integers, freed).tolist():
        model.fixVar(variables[problem.names[j]], incumbent.x[j])
    model.setObjlimit(problem.costs @ incumbent.x + (-1e-3 if problem.maximise else 1e-3))
    model.optimize()
    return model.getObjVal()


def measure(path, size, policy):
    problem, original = read_problem(path), read_model(read_text(path), "lp")
    with started(problem, Record(0), time.monotonic() + 60, 0) as bench:
        incumbent, pairs = bench.incumbent, []
        for _ in range(REPEATS):
            freed = bench.rng.choice(incumbent.integers, size, replace=False)
            value, ours = timed(reduced, bench, freed)
            expected, theirs = timed(copy_and_fix, original, incumbent, freed)
            assert math.isclose(value, expected, rel_tol=1e-6), (value, expected)
            pairs.append((ours, theirs))
        asked = policy.log_scores, build_graph(Milp.like(whole(problem))), incumbent.window
        inference = median(timed(*asked)[1] for _ in range(REPEATS))
    return problem.matrix.nnz, *np.mean(pairs, axis=0), inference


def peak_megabytes(path, policy):
    options = "--destroy", policy, "--destroy", "auto", "--time-limit", "15"
    command = [sys.executable, "-m", "engine", "lns", "solve", path, *options]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policy", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/lns"))
    arguments = parser.parse_args()
    policy, rows, ratios = Policy.load(arguments.policy), [], []
    for family, size in SIZES.items():
        path = write_instance(family, "costs", 0, arguments.work)
        nonzeros, *seconds = measure(path, size, policy)
        rows.append((family, f"{nonzeros:,}", size, *(f"{1000 * s:.1f} ms" for s in seconds)))
        ratios.append(seconds[1] / seconds[0])
    header = "", "Non-zeros", "Freed", "Iteration", "Copy-and-fix", "Inference"
    print_table(f"Geometric mean: {geometric_mean(ratios):.1f}x", header, rows)
    large = write_instance("sc-large", "costs", 0, arguments.work)
    print(f"\nPeak memory on sc-large: {peak_megabytes(large, arguments.policy):.0f} MB")


if __name__ == "__main__":
    main()
