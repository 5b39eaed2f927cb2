"""A first solution, as soon as possible."""

from contextlib import suppress

from solver_adapters.lns.greedy import corners
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import Repairer
from solver_adapters.problem import Infeasible, Problem, Solution

_PROVED = {"infeasible": "infeasible", "unbounded": "unbounded", "inforunbd": "no_optimum"}


class NoStart(Exception):
    """There is nothing to search from. The argument is the status to report."""


def first_solution(problem: Problem, deadline: float, known: Solution | None = None) -> Solution:
    """The known one or a corner of the bounds, if that is feasible. Else SCIP's first."""
    for point in [known.values] if known else corners(problem.lower, problem.upper):
        with suppress(Infeasible):
            return problem.verify(point)
    with Repairer(quick=False) as repairer:
        repaired = repairer.solve(whole(problem), None, deadline, pool=10)
    if repaired.status not in _PROVED:
        for point in repaired.points:
            with suppress(Infeasible):
                return problem.verify(point)
    raise NoStart(_PROVED.get(repaired.status, "no_solution"))
