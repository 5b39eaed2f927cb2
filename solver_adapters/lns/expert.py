"""What a policy learns from: neighbourhoods that improve an incumbent much, and that do not."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solver_adapters.lns.destroy import Random, Workbench
from solver_adapters.lns.effort import Effort
from solver_adapters.lns.incumbent import Indices
from solver_adapters.lns.reduction import reduce
from solver_adapters.lns.repair import outward, within
from solver_adapters.lns.search import Search
from solver_adapters.problem import Floats

# The paper's: shares of the best improvement, and counts.
POSITIVE_SHARE, NEGATIVE_SHARE = 0.5, 0.05
MOST_POSITIVES, NEGATIVES_PER_POSITIVE = 10, 9
_FIRST_SWAP = 0.05
_SOLVES_PER_STEP = 4
_GROWTH, _SHRINKING = 1.1, 0.75
_HEAT = 0.3


@dataclass(frozen=True)
class Lesson:
    window: list[Floats]
    positives: list[Indices]
    """The best first."""
    negatives: list[Indices]


class Expert:
    def __init__(self, bench: Workbench, effort: Effort) -> None:
        self._bench, self._incumbent, self._effort = bench, bench.incumbent, effort
        self._count = len(bench.incumbent.integers)
        self._radius = effort.radius or max(10, self._count // 20)
        self._width = float(self._count if effort.whole else self._count / 4)
        self._stuck = False

    def lessons(self, deadline: float) -> Iterator[Lesson]:
        """Along one walk. It ends early where nothing in the ball is better."""
        search = Search(self._bench, [Random])
        while self._count and not self._stuck and time.monotonic() < deadline:
            until = min(deadline, time.monotonic() + self._effort.expert_seconds)
            points = sorted(self._better_points(until), key=self._incumbent.gain, reverse=True)
            if points:
                if lesson := self._lesson(points):
                    yield lesson
                self._incumbent.offer(points[0])
            elif not self._effort.whole:
                # Off the local optimum, to where there is something to learn again.
                until = min(deadline, time.monotonic() + self._effort.expert_seconds / 2)
                search.anneal(until, _HEAT)

    def _better_points(self, deadline: float) -> Iterator[Floats]:
        incumbent = self._incumbent
        while (now := time.monotonic()) < deadline:
            width = min(max(round(self._width), 1), self._count)
            freed = self._bench.rng.choice(incumbent.integers, width, replace=False)
            whole = self._effort.whole
            seconds = self._effort.expert_seconds / _SOLVES_PER_STEP
            points, finished = self._solve(freed, deadline if whole else now + seconds, True)
            yield from (better := [point for point in points if incumbent.gain(point) > 0])
            if whole or (finished and width == self._count):
                self._stuck = not better
                return
            self._width = min(self._width * (_GROWTH if finished else _SHRINKING), self._count)

    def _solve(self, freed: Indices, deadline: float, ball: bool) -> tuple[list[Floats], bool]:
        """SCIP's pool, and whether it finished."""
        incumbent, repairer = self._incumbent, self._bench.repairer
        sub = reduce(incumbent, freed)
        if not len(sub.columns):
            return [], True
        centre, pool = incumbent.x[sub.columns], 2 * MOST_POSITIVES if ball else 1
        ways, bounded = outward(sub, centre), within(sub, centre, self._radius) if ball else sub
        # The ball's row defeats presolving, so it is added only if the solution leaves the ball.
        began = time.monotonic()
        repaired = repairer.solve(bounded if self._effort.whole else sub, centre, deadline, pool)
        found = [v for v in repaired.points if not ball or ways @ (v - centre) < self._radius + 0.5]
        if repaired.points and not (found and found[0] is repaired.points[0]):
            repaired = repairer.solve(bounded, centre, time.monotonic() + deadline - began, pool)
            found += repaired.points
        points = np.tile(incumbent.x, (len(found), 1))
        points[:, sub.columns] = np.reshape(found, (-1, len(centre)))
        return list(points), repaired.finished

    def _lesson(self, points: list[Floats]) -> Lesson | None:
        incumbent = self._incumbent
        integers, best = incumbent.integers, incumbent.gain(points[0])
        good = (point for point in points if incumbent.gain(point) >= POSITIVE_SHARE * best)
        changes = (integers[abs(point - incumbent.x)[integers] > 0.5] for point in good)
        distinct = {change.tobytes(): change for change in changes if len(change)}
        positives = list(distinct.values())[:MOST_POSITIVES]
        negatives = positives and self._negatives(positives, NEGATIVE_SHARE * best)
        return Lesson(incumbent.window, positives, negatives) if negatives else None

    def _negatives(self, positives: list[Indices], most_gain: float) -> list[Indices]:
        """Swap members of the best action for outsiders: more of them after each try that gains."""
        rng, best = self._bench.rng, positives[0]
        outsiders = np.setdiff1d(self._incumbent.integers, best)
        wanted, share = NEGATIVES_PER_POSITIVE * len(positives), _FIRST_SWAP
        deadline = time.monotonic() + self._effort.expert_seconds / 2
        negatives: list[Indices] = []
        for _ in range(3 * wanted + 10):
            swaps = min(int(np.ceil(share * len(best))), len(outsiders))
            kept = rng.choice(best, len(best) - swaps, replace=False)
            action = np.concatenate([kept, rng.choice(outsiders, swaps, replace=False)])
            points, finished = self._solve(action, deadline, False)
            if finished and all(self._incumbent.gain(point) <= most_gain for point in points):
                negatives.append(action)
            else:
                share = min(1.0, 1.3 * share + _FIRST_SWAP)
            if len(negatives) == wanted or time.monotonic() > deadline:
                break
        return negatives
