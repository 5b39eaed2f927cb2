"""Scoring without Fathom: no sandbox, no verification, and a new SCIP for every dive."""

import math
from collections import Counter, defaultdict
from statistics import fmean

from pyscipopt import SCIP_LPSOLSTAT, Model

from engine.scoring.signature import FUNCTION
from solver_adapters.root import solve_root


def cold_dive(source, path, lp):
    """Read, presolve, solve the root LP, dive. Returns the objective, if any."""
    namespace = {}
    exec(source, namespace)  # Written a moment ago by this benchmark.
    model = Model()
    model.hideOutput()
    model.readProblem(str(path))
    solve_root(model, lp, lambda heuristic: plain_dive(model, heuristic, namespace[FUNCTION]))
    objective = model.getPrimalbound() if model.getNSols() else None
    model.free()
    return objective


def plain_dive(model, heuristic, function):
    """The same algorithm as one first writes it, asking SCIP about each variable at each step.

    It shares no code with Fathom's dive, so equal results check both.
    """
    variables = model.getVars(transformed=True)
    norm = math.hypot(*(v.getObj() for v in variables))
    root = {id(v): v.getLPSol() for v in variables if v.vtype() != "CONTINUOUS"}
    lengths = Counter(column for row in model.getLPRowsData() for column in row.getCols())
    costs = [defaultdict(list), defaultdict(list)]
    totals, counts = [0.0, 0.0], [0, 0]

    def pseudocost(variable, up):
        if seen := costs[up].get(id(variable)):
            return fmean(seen)
        return totals[up] / counts[up] if counts[up] else 1.0

    def features(v, value, fraction):
        return (
            *(v.varMayRound("down"), v.varMayRound("up"), fraction, value),
            *(v.getNLocksDown(), v.getNLocksUp(), v.getObj(), norm),
            *(fraction * pseudocost(v, False), (1 - fraction) * pseudocost(v, True)),
            *(root[id(v)], lengths[v.getCol()], v.isBinary()),
        )

    model.startProbing()
    going = _solve(model)
    while going:
        candidates, values, fractions = model.getLPBranchCands()[:3]
        rows = list(map(features, candidates, values, fractions))
        _try_rounding(model, heuristic, candidates, rows)
        if not rows or model.getLPSolstat() != SCIP_LPSOLSTAT.OPTIMAL:
            break
        answers = [function(*row) for row in rows]
        best = max(range(len(rows)), key=lambda i: answers[i][0])
        variable, value, before = candidates[best], values[best], model.getLPObjVal()
        depth = model.getProbingDepth()
        for up in (bool(answers[best][1]), not answers[best][1]):
            bound = math.ceil(value) if up else math.floor(value)
            model.newProbingNode()
            (model.chgVarLbProbing if up else model.chgVarUbProbing)(variable, bound)
            if going := not model.propagateProbing(0)[0] and _solve(model):
                cost = (max(model.getLPObjVal() - before, 0) + 1e-4) / max(abs(bound - value), 0.1)
                costs[up][id(variable)].append(cost)
                totals[up] += cost
                counts[up] += 1
                break
            model.backtrackProbing(depth)
    model.endProbing()


def _solve(model):
    return not any(model.solveProbingLP()) and model.getLPSolstat() == SCIP_LPSOLSTAT.OPTIMAL


def _try_rounding(model, heuristic, candidates, rows):
    if not all(down or up for down, up, *_ in rows):
        return
    rounded = [math.floor(r[3]) + (r[1] and not (r[0] and r[6] >= 0)) for r in rows]
    change = sum(row[6] * (value - row[3]) for row, value in zip(rows, rounded, strict=True))
    if model.getLPObjVal() + change < model.getUpperbound():
        solution = model.createSol(heuristic, initlp=True)
        for variable, value in zip(candidates, rounded, strict=True):
            model.setSolVal(solution, variable, value)
        model.trySol(solution, False, checkbounds=False, checkintegrality=False, checklprows=False)
