"""The loop: destroy, repair, and keep what is no worse."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from solver_adapters.lns.bandit import Arm, Bandit
from solver_adapters.lns.destroy import Destroy, Neighbourhood, Workbench
from solver_adapters.lns.reduction import SubProblem, reduce
from solver_adapters.lns.repair import Repaired, outward, within
from solver_adapters.lns.start import NoStart
from solver_adapters.problem import Floats

_PATIENCE_PER_NONZERO = 1e-4
"""Seconds before a method that hands SCIP the whole problem may compete with the others."""
_RETRY_FACTOR = 4


class Search:
    def __init__(self, bench: Workbench, methods: Sequence[Callable[[Workbench], Destroy]]) -> None:
        self._bench, self._incumbent = bench, bench.incumbent
        self.optimal = self._exhausted = False
        self.iterations = 0
        self._failed: dict[int, float] = {}
        """The seconds that each neighbourhood has had since the last improvement."""
        count, patience = len(bench.incumbent.integers), bench.incumbent.columns.nnz
        destroys = [method(bench) for method in methods]
        self._bandit = Bandit(
            [
                Arm(d, count, d.takes_whole_problem * _PATIENCE_PER_NONZERO * patience)
                for d in destroys
            ]
        )
        costs, continuous = bench.incumbent.costs, bench.incumbent.continuous
        self._whole_costs = (costs == costs.round()).all() and not costs[continuous].any()

    def run(self, deadline: float) -> None:
        """Until `time.monotonic()` reaches the deadline, or the incumbent is shown optimal."""
        while not self._exhausted and (began := time.monotonic()) < deadline:
            arm, seconds = self._bandit.next()
            before = self._incumbent.value
            finished = self._step(arm, seconds, deadline)
            gain = before - self._incumbent.value
            self._bandit.record(arm, gain, time.monotonic() - began, finished)

    def _step(self, arm: Arm, seconds: float, deadline: float) -> bool:
        """False if SCIP did not finish."""
        incumbent, size = self._incumbent, round(arm.size)
        everything = size == len(incumbent.integers)
        if everything:
            chosen = Neighbourhood(incumbent.integers)
        else:
            chosen = arm.destroy.choose(size, min(deadline, time.monotonic() + seconds))
        sub = reduce(incumbent, chosen.freed)
        key = self._key(sub, inf if everything else chosen.radius)
        if _RETRY_FACTOR * self._failed.get(key, 0) > seconds:
            return self._failed[key] == inf
        centre = incumbent.x[sub.columns]
        if chosen.radius:
            sub = within(sub, centre, chosen.radius)
        repaired = Repaired([centre], "optimal")
        if len(sub.columns):
            self.iterations += 1
            until = min(deadline, time.monotonic() + seconds)
            restless = sub if everything else self._restless(sub, centre)
            repaired = self._bench.repairer.solve(restless, centre, until)
        if repaired.status in ("unbounded", "inforunbd"):
            raise NoStart("unbounded")
        self._exhausted = everything and repaired.finished
        self._failed[key] = inf if repaired.finished else seconds
        for values in repaired.points:
            point = incumbent.x.copy()
            point[sub.columns] = values
            if not np.array_equal(values, centre) and incumbent.offer(point):
                self._failed.clear()
            # A better point that fails verification leaves the question open.
            self.optimal = self._exhausted and incumbent.gain(point) <= 0
        return repaired.finished

    def _key(self, sub: SubProblem, radius: float | None) -> int:
        """A neighbourhood is what it keeps fixed, and at which values."""
        fixed = self._incumbent.x + 0.0
        fixed[sub.columns] = inf
        return hash((fixed.tobytes(), radius))

    def _restless(self, sub: SubProblem, centre: Floats) -> SubProblem:
        """Among equal solutions, prefer another. The rewards add up to less than one unit."""
        if not self._whole_costs:
            return sub
        ways = outward(sub, centre) * (sub.upper - sub.lower < 1.5)
        return replace(sub, costs=sub.costs - ways * self._bench.rng.random(len(ways)) / len(ways))
