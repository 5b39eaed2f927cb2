"""Solutions that need neither a solve nor SciPy: corners of the bounds, and a descent from one."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_adapters.problem import Floats, Problem, Solution, bounds_of

_ROUNDING = 1e-9


def corners(lower: Floats, upper: Floats) -> list[Floats]:
    zero = np.zeros(len(lower)).clip(lower, upper)
    return [np.where(np.isfinite(corner), corner, zero) for corner in (zero, lower, upper)]


def feasible_corner(model: Any) -> Solution | None:
    return next(filter(None, (checked(model, c) for c in corners(*bounds_of(model)))), None)


def checked(model: Any, point: Floats) -> Solution | None:
    """By SCIP's check, which need not wait until the model is turned into a sparse matrix."""
    variables, solution = model.getVars(), model.createOrigSol()
    for j in np.flatnonzero(point).tolist():
        model.setSolVal(solution, variables[j], point[j])
    if not model.checkSol(solution, printreason=False, original=True):
        return None
    return Solution(model.getSolObjVal(solution), point, [v.name for v in variables])


def descend(problem: Problem, start: Floats, deadline: float) -> Floats:
    """Move each integer variable as far as its rows allow, the most gain for each row first."""
    x, height = start.copy(), len(problem.lhs)
    ways = np.sign(problem.costs if problem.maximise else -problem.costs)
    reach = np.where(ways < 0, x - problem.lower, problem.upper - x)
    rows, columns, values = _by_column(problem)
    activity = np.bincount(rows, values * x[columns], height)
    # A move uses up the room on one side of a row, and adds to that on the other.
    room = np.concatenate([problem.rhs - activity, activity - problem.lhs])
    rising, sizes = values * ways[columns] > 0, abs(values)
    used, gained = rows + height * ~rising, rows + height * rising
    lengths = np.bincount(columns, None, len(x))
    starts = [0, *lengths.cumsum().tolist()]
    movers = np.flatnonzero(problem.integer & (ways != 0) & (reach > 0.5))
    worth = abs(problem.costs[movers]) / lengths[movers].clip(min=1)
    for j in movers[(-worth).argsort(kind="stable")].tolist():
        if time.monotonic() > deadline:
            break
        entries = slice(starts[j], starts[j + 1])
        most = np.minimum.reduce(room[used[entries]] / sizes[entries], initial=reach[j]) + _ROUNDING
        if 1 <= most < np.inf:
            x[j] += ways[j] * (steps := most // 1)
            room[used[entries]] -= (change := steps * sizes[entries])
            room[gained[entries]] += change
    return x


def _by_column(problem: Problem) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Rows, columns and values. A row may name a variable twice, or with a zero."""
    values, columns, starts = problem.entries
    rows = np.arange(len(starts) - 1).repeat(np.diff(starts))
    places = columns * len(starts) + rows
    order = places.argsort()
    firsts = np.flatnonzero(np.diff(places[order], prepend=-1))
    sums = np.add.reduceat(values[order], firsts)
    kept = order[firsts[sums != 0]]
    return rows[kept], columns[kept], sums[sums != 0]
