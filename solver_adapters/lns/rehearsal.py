"""A search that counts work and never reads the clock, so that its result repeats."""

import hashlib
from dataclasses import dataclass
from math import inf

from solver_adapters.lns.bandit import Arm
from solver_adapters.lns.destroy import Destroy, Workbench
from solver_adapters.lns.reduction import reduce

_OVERHEAD, _USUAL_WORK = 150, 1200
"""Of a repair. A unit is an LP iteration, or a row or column of a sub-problem."""


@dataclass(frozen=True)
class Rehearsal:
    mean_objective: float
    """Over the work: the counterpart of the primal integral."""
    steps: int
    path: str
    """Equal for two that freed the same variables."""


def rehearse(bench: Workbench, destroy: Destroy, work: int) -> Rehearsal:
    """Neighbourhoods grow and shrink with the work of their repairs, as a search's do with time.

    The repairer must be `bounded`.
    """
    incumbent, arm, path = bench.incumbent, Arm(destroy, bench.incumbent), hashlib.sha256()
    left, area, steps = work, 0.0, 0
    # The continuous variables are in every repair.
    usual = _USUAL_WORK + sum(reduce(incumbent, incumbent.integers[:0]).matrix.shape)
    while left > 0:
        freed = destroy.choose(round(arm.size), inf).freed
        sub = reduce(incumbent, freed)
        cost, points, finished = _OVERHEAD + sum(sub.matrix.shape), [], True
        if cost > 2 * usual:  # A search would run out of time here.
            finished = False
        elif len(sub.columns):
            repaired = bench.repairer.solve(sub, incumbent.x[sub.columns], inf)
            cost, points, finished = cost + repaired.iterations, repaired.points, repaired.finished
        area += incumbent.best.objective * min(cost, left)
        for values in points:
            incumbent.offer(incumbent.changed(sub.columns, values))
        arm.adapt(usual / cost, finished)
        path.update(sub.columns.tobytes())
        left, steps = left - cost, steps + 1
    return Rehearsal(area / work, steps, path.hexdigest()[:16])
