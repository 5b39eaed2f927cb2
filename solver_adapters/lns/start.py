"""A first solution, as soon as possible."""

import time
from contextlib import suppress

import numpy as np

from solver_adapters.lns.corners import corners
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import Repairer
from solver_adapters.problem import Floats, Infeasible, Problem, Solution

_SLIVER = 1e-9
_PROVED = {"infeasible": "infeasible", "unbounded": "unbounded", "inforunbd": "no_optimum"}


class NoStart(Exception):
    """There is nothing to search from. The argument is the status to report."""


def first_solution(problem: Problem, deadline: float) -> Solution:
    """A corner of the bounds if one is feasible, else SCIP's first."""
    for corner in corners(problem.lower, problem.upper):
        with suppress(Infeasible):
            return problem.verify(corner)
    with Repairer(quick=False) as repairer:
        repaired = repairer.solve(whole(problem), None, deadline, pool=10)
    if repaired.status not in _PROVED:
        for point in repaired.points:
            with suppress(Infeasible):
                return problem.verify(point)
    raise NoStart(_PROVED.get(repaired.status, "no_solution"))


def descend(incumbent: Incumbent, deadline: float) -> Floats:
    """Move each integer variable as far as its rows allow, the most gain for each row first."""
    problem, columns, costs = incumbent.problem, incumbent.columns, incumbent.costs
    x = incumbent.x.copy()
    below, above = incumbent.activity - problem.lhs, problem.rhs - incumbent.activity
    reach = np.where(costs > 0, x - problem.lower, problem.upper - x)
    movers = incumbent.integers[((costs != 0) & (reach > 0.5))[incumbent.integers]]
    worth = abs(costs[movers]) / np.diff(columns.indptr)[movers].clip(min=1)
    for j in movers[(-worth).argsort(kind="stable")].tolist():
        if time.monotonic() > deadline:
            break
        entries, way = slice(*columns.indptr[j : j + 2]), -1 if costs[j] > 0 else 1
        rows, change = columns.indices[entries], way * columns.data[entries]
        rooms = np.where(change > 0, above[rows], below[rows]) / abs(change)
        steps = np.floor(rooms.min(initial=reach[j]) + _SLIVER)
        if 0 < steps < np.inf:
            x[j] += way * steps
            above[rows] -= steps * change
            below[rows] += steps * change
    return x
