"""The loop: destroy and repair, in rounds that anneal and then keep only what is no worse."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import inf

import numpy as np

from solver_adapters.lns.bandit import Arm, Bandit, Outcome
from solver_adapters.lns.destroy import Destroy, Neighbourhood, Workbench
from solver_adapters.lns.reduction import SubProblem, reduce
from solver_adapters.lns.repair import Repaired, outward, within
from solver_adapters.lns.start import NoStart
from solver_adapters.lns.weighting import core_of, walk
from solver_adapters.problem import Floats

_RETRY_FACTOR = 4
_FIRST_ROUND_SECONDS = 1.0
_MOST_SHARE, _LEAST_SHARE = 0.9, 0.2
"""Of what is left of a round, for a walk and then for annealing."""
_HEAT, _STEPS_TO_COOL = 0.25, 400
"""The relative noise on costs, and the steps that it takes to recover from that much."""
_LEAST_STEPS = 40

Step = Callable[[Arm, float], Outcome]


class Search:
    def __init__(self, bench: Workbench, methods: Sequence[Callable[[Workbench], Destroy]]) -> None:
        self._bench = bench
        self._incumbent = incumbent = bench.incumbent
        self.optimal = self._exhausted = False
        self.iterations = 0
        self._failed: dict[int, float] = {}
        """The seconds that each neighbourhood has had since the last improvement."""
        destroys = [method(bench) for method in methods]
        self._improving = Bandit([Arm(d, incumbent) for d in destroys])
        quick = [Arm(d, incumbent) for d in destroys if not d.takes_whole_problem]
        self._annealing = Bandit(quick)
        problem, costs = incumbent.problem, incumbent.costs
        # Noise on the cost of an unbounded variable could leave no optimum.
        self._noisy_costs = costs * (problem.integer & np.isfinite(problem.upper - problem.lower))
        self._anneals = bool(quick) and self._noisy_costs.any()
        self._whole_costs = (costs == costs.round()).all() and not costs[incumbent.continuous].any()

    def run(self, deadline: float, walks: bool = False) -> None:
        """Until `time.monotonic()` reaches the deadline, or the incumbent is shown optimal.

        Each round is twice as long as the last. A walk or annealing gets less after a failure.
        """
        incumbent, began = self._incumbent, time.monotonic()
        seconds, share, walking = _FIRST_ROUND_SECONDS, _MOST_SHARE, _MOST_SHARE
        self.improve(min(began + seconds, deadline), deadline)
        while not self._exhausted and (now := time.monotonic()) < deadline:
            seconds = 2 * seconds if now + 4 * seconds < deadline else deadline - now
            end, before = now + seconds, incumbent.value
            if walks and len(core := core_of(incumbent)):
                walk(incumbent, core, self._bench.rng, now + walking * seconds)
                walking, now = _next_share(walking, incumbent.value < before), time.monotonic()
            steps, before = share * (end - now) * self.iterations / (now - began), incumbent.value
            if steps >= _LEAST_STEPS:
                self.anneal(
                    now + share * (end - now), _HEAT * min(1, steps / _STEPS_TO_COOL) ** 0.5
                )
                incumbent.offer(incumbent.best.values)
                share = _next_share(share, incumbent.value < before)
            self.improve(end, deadline)

    def improve(self, until: float, deadline: float) -> None:
        """Never to a worse solution. The last repair may go on to the deadline."""
        self._repeat(self._improving, partial(self._exact_step, deadline), until)

    def anneal(self, until: float, heat: float) -> None:
        """Repair under noisy costs, and move even if that is worse. The noise falls to nothing."""
        if self._anneals and (seconds := until - time.monotonic()) > 0:
            self._repeat(self._annealing, partial(self._noisy_step, until, heat / seconds), until)

    def _repeat(self, bandit: Bandit, step: Step, until: float) -> None:
        while not self._exhausted and (began := time.monotonic()) < until:
            arm, seconds = bandit.next()
            bandit.record(arm, step(arm, seconds), time.monotonic() - began)

    def _noisy_step(self, until: float, cooling: float, arm: Arm, seconds: float) -> Outcome:
        """The gain is under the noisy costs."""
        incumbent = self._incumbent
        freed = arm.destroy.choose(round(arm.size), until).freed
        began = time.monotonic()
        sub = reduce(incumbent, freed)
        noise = self._bench.rng.normal(0, max(cooling * (until - began), 1e-3), len(sub.columns))
        sub = replace(sub, costs=sub.costs + np.expm1(noise) * self._noisy_costs[sub.columns])
        repaired, gain = self._repair(sub, min(until, time.monotonic() + seconds)), 0.0
        for values in repaired.points:
            gain = max(0.0, float(sub.costs @ (incumbent.x[sub.columns] - values)))
            incumbent.offer(incumbent.changed(sub.columns, values), even_if_worse=True)
        return Outcome(gain, repaired.finished, time.monotonic() - began)

    def _exact_step(self, deadline: float, arm: Arm, seconds: float) -> Outcome:
        incumbent, size = self._incumbent, round(arm.size)
        everything = size == len(incumbent.integers)
        if everything:
            chosen = Neighbourhood(incumbent.integers)
        else:
            chosen = arm.destroy.choose(size, min(deadline, time.monotonic() + seconds))
        began, before = time.monotonic(), incumbent.value
        sub = reduce(incumbent, chosen.freed)
        key = self._key(sub, inf if everything else chosen.radius)
        if _RETRY_FACTOR * self._failed.get(key, 0) > seconds:
            return Outcome(0.0, self._failed[key] == inf, 0.0)
        centre = incumbent.x[sub.columns]
        if chosen.radius:
            sub = within(sub, centre, chosen.radius)
        until = min(deadline, time.monotonic() + seconds)
        repaired = self._repair(sub if everything else self._restless(sub, centre), until)
        self._exhausted = everything and repaired.finished
        self._failed[key] = inf if repaired.finished else seconds
        for values in repaired.points:
            point = incumbent.changed(sub.columns, values)
            if not np.array_equal(values, centre) and incumbent.offer(point):
                self._failed.clear()
            # A better point that fails verification leaves the question open.
            self.optimal = self._exhausted and incumbent.gain(point) <= 0
        return Outcome(before - incumbent.value, repaired.finished, time.monotonic() - began)

    def _repair(self, sub: SubProblem, until: float) -> Repaired:
        centre = self._incumbent.x[sub.columns]
        if not len(centre):
            return Repaired([centre], "optimal")
        self.iterations += 1
        repaired = self._bench.repairer.solve(sub, centre, until)
        if repaired.status in ("unbounded", "inforunbd"):
            raise NoStart("unbounded")
        return repaired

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


def _next_share(share: float, helped: bool) -> float:
    return _MOST_SHARE if helped else max(0.7 * share, _LEAST_SHARE)
