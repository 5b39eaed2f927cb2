"""Corners of the bounds, which are often feasible."""

from typing import Any

import numpy as np

from solver_adapters.problem import Floats, Solution, bounds_of


def corners(lower: Floats, upper: Floats) -> list[Floats]:
    zero = np.zeros(len(lower)).clip(lower, upper)
    return [np.where(np.isfinite(corner), corner, zero) for corner in (zero, lower, upper)]


def feasible_corner(model: Any) -> Solution | None:
    """By SCIP's check, which need not wait until the model is turned into arrays."""
    variables = model.getVars()
    for point in corners(*bounds_of(model)):
        solution = model.createOrigSol()
        for j in np.flatnonzero(point).tolist():
            solution[variables[j]] = point[j]
        if model.checkSol(solution, printreason=False, original=True):
            return Solution(model.getSolObjVal(solution), point, [v.name for v in variables])
    return None
