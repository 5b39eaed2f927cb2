"""SCIP, solving one sub-problem after another."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from pyscipopt import SCIP_PARAMSETTING, Model
from pyscipopt.scip import Expr, ExprCons, Term
from scipy.sparse import csr_array, vstack

from solver_adapters.lns.reduction import SubProblem
from solver_adapters.problem import Floats

_ROWS_BETWEEN_CLOCKS = 1024
# Strong branching would count as no LP iteration.
_BOUNDED = {"limits/nodes": 30, "branching/pscost/priority": 1_000_000}


@dataclass(frozen=True)
class Repaired:
    points: list[Floats]
    """Values of the sub-problem's columns, best first."""
    status: str
    """SCIP's, or `error`."""
    iterations: int = 0

    @property
    def finished(self) -> bool:
        return self.status == "optimal"


class Repairer:
    """A context manager. It keeps one `Model`, since making one takes longer than most repairs."""

    def __init__(self, quick: bool = True, bounded: bool = False) -> None:
        """If `bounded`, a repair ends after little work, whatever the time."""
        self._model = model = Model()
        model.hideOutput()
        if quick:
            model.setPresolve(SCIP_PARAMSETTING.FAST)
            model.setHeuristics(SCIP_PARAMSETTING.FAST)
            model.setSeparating(SCIP_PARAMSETTING.OFF)
            model.setParams({"conflict/enable": False, "misc/usesymmetry": 0})
        model.setParams({"misc/catchctrlc": False, "timing/statistictiming": False})
        model.setParams(_BOUNDED if bounded else {})
        # SCIP works in another thread, so that this one hears Ctrl-C.
        self._thread = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def solve(
        self, sub: SubProblem, start: Floats | None, deadline: float, pool: int = 1
    ) -> Repaired:
        """With no `start`, an integer problem ends at its first solution."""
        model = self._model
        model.freeProb()
        model.createProbBasic()
        variables = self._build(sub, deadline)
        if variables is None or (seconds := deadline - time.monotonic()) <= 0:
            return Repaired([], "timelimit")
        if start is not None:
            known = model.createOrigSol()
            for j in np.flatnonzero(start).tolist():
                model.setSolVal(known, variables[j], start[j])
            model.addSol(known)
        first_only = start is None and sub.integer.any()
        model.setParam("limits/time", min(seconds, model.infinity()))
        model.setParam("limits/solutions", 1 if first_only else -1)
        job = self._thread.submit(model.optimizeNogil)
        try:
            # PySCIPOpt raises when an LP is numerically too hard, which need not end the search.
            if job.exception():
                return Repaired([], "error")
        finally:
            while not job.done():
                model.interruptSolve()
                wait([job], 0.01)
        found = model.getSols()[:pool]
        points = [np.array([model.getSolVal(s, v) for v in variables], float) for s in found]
        return Repaired(points, model.getStatus(), model.getNLPIterations())

    def _build(self, sub: SubProblem, deadline: float) -> list[Any] | None:
        model = self._model
        kinds = np.where(sub.integer, np.where((sub.lower == 0) & (sub.upper == 1), "B", "I"), "C")
        domains = (part.tolist() for part in (kinds, sub.lower, sub.upper, sub.costs))
        variables = [model.addVar("x", *domain) for domain in zip(*domains, strict=True)]
        terms = np.fromiter(map(Term, variables), object, len(variables))
        members, values = terms[sub.matrix.indices].tolist(), sub.matrix.data.tolist()
        sides = (side.clip(-model.infinity(), model.infinity()) for side in (sub.lhs, sub.rhs))
        rows = zip(pairwise(sub.matrix.indptr.tolist()), *(s.tolist() for s in sides), strict=True)
        for number, ((a, b), lhs, rhs) in enumerate(rows):
            if number % _ROWS_BETWEEN_CLOCKS == 0 and time.monotonic() > deadline:
                return None
            expression = Expr(dict(zip(members[a:b], values[a:b], strict=True)))
            model.addCons(ExprCons(expression, lhs, rhs), "c")
        return variables


def outward(sub: SubProblem, centre: Floats) -> Floats:
    """For each integer variable at a bound, the one way that it can move: 1 or -1. Else 0."""
    ways = (centre <= sub.lower + 0.5).astype(float) - (centre >= sub.upper - 0.5)
    return np.where(sub.integer, ways, 0.0)


def within(sub: SubProblem, centre: Floats, radius: float) -> SubProblem:
    """Local branching: integer variables leave their bounds by `radius` steps in all, at most."""
    ways = outward(sub, centre)
    return replace(
        sub,
        matrix=vstack([sub.matrix, csr_array(ways[None])], "csr"),
        lhs=np.append(sub.lhs, -np.inf),
        rhs=np.append(sub.rhs, radius + ways @ centre),
    )
