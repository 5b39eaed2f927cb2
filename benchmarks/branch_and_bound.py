"""LLM4Solver's Table 2: a diver inside whole solves, beside default and tuned SCIP."""

import json
import time
from random import Random
from statistics import fmean

import numpy as np
from lab import mean_and_error, source_of
from pyscipopt import Model

from engine.scoring.signature import DIVING
from solver_adapters.dive import row_by_row
from solver_adapters.problem import Problem
from solver_adapters.tree import include_divers, sample_tuned_scip

# Frequency and depth offset. Tuned SCIP gets as many draws as there are of these.
SCHEDULES = ((0, 0), (10, 0), (10, 3))


def solve(path, seconds, parameters=None, scorer=None, schedule=None):
    """The primal-dual integral and the wall time, which counts the scorer's too."""
    model = Model()
    model.hideOutput()
    model.readProblem(str(path))
    problem, variables = Problem.from_model(model), model.getVars()
    model.setParams({"limits/time": seconds, **(parameters or {})})
    if scorer:
        namespace, source = {}, source_of(scorer)
        exec(DIVING.pure(source), namespace)  # As its user would import it.
        members = [(row_by_row(namespace[f]), names) for f, names in DIVING.members(source).items()]
        include_divers(model, members, *schedule)
    began = time.perf_counter()
    model.optimize()
    measured = {"seconds": time.perf_counter() - began, "integral": model.getPrimalDualIntegral()}
    if found := model.getNSols() > 0:
        best = model.getBestSol()
        problem.verify(np.array([best[variable] for variable in variables]))
    return measured | {"found": found, "optimal": model.getStatus() == "optimal"}


def compare(work, scorer, validation, test, seconds):
    """Rows of the table. Solves run one at a time, and settings are chosen on `validation`."""
    record = work / "solves.json"
    solves = json.loads(record.read_text()) if record.exists() else {}

    def measure(files, options):
        keys = [repr((file.name, seconds, options, source_of(scorer))) for file in files]
        for file, key in zip(files, keys, strict=True):
            if key not in solves:
                solves[key] = solve(file, seconds, **options)
                record.write_text(json.dumps(solves))
        return [solves[key] for key in keys]

    def chosen(choices):
        return min(choices, key=lambda o: fmean(s["integral"] for s in measure(validation, o)))

    draws = [sample_tuned_scip(Model(), Random(number)) for number in range(len(SCHEDULES))]
    ours = chosen([{"scorer": str(scorer), "schedule": schedule} for schedule in SCHEDULES])
    settings = {
        "Default SCIP": {},
        "Tuned SCIP": chosen([{"parameters": draw} for draw in draws]),
        "With the diver, frequency {} and offset {}".format(*ours["schedule"]): ours,
    }
    results = {name: measure(test, options) for name, options in settings.items()}
    least = [min(s["integral"] for s in column) for column in zip(*results.values(), strict=True)]
    return [
        (
            name,
            *(mean_and_error([s[key] for s in row]) for key in ("integral", "seconds")),
            *(f"{sum(s[key] for s in row)}/{len(row)}" for key in ("found", "optimal")),
            sum(s["integral"] == best for s, best in zip(row, least, strict=True)),
        )
        for name, row in results.items()
    ]
