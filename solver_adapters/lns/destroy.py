"""Ways to choose which variables are freed."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from solver_adapters.lns.incumbent import Incumbent, Indices
from solver_adapters.lns.reduction import reduce
from solver_adapters.lns.repair import Repairer, within
from solver_adapters.problem import Floats

Scores = Callable[[Sequence[Floats]], Floats]
"""From the window of incumbents to the logarithm of each variable's score."""

_SEARCH_PER_INFERENCE = 4
_SPREAD = 1.8
_MANY_OVER_FEW = 12


@dataclass(frozen=True)
class Neighbourhood:
    freed: Indices
    radius: int | None = None
    """If given, only this many of the freed variables may change."""


@dataclass(frozen=True)
class Workbench:
    incumbent: Incumbent
    repairer: Repairer
    rng: Generator


class Destroy(ABC):
    first_share = 0.1
    """Of the integer variables, in the first neighbourhood."""
    takes_whole_problem = False

    def __init__(self, bench: Workbench) -> None:
        self._bench, self._incumbent, self._rng = bench, bench.incumbent, bench.rng

    @abstractmethod
    def choose(self, size: int, deadline: float) -> Neighbourhood: ...

    def _best(self, keys: Floats, size: int) -> Neighbourhood:
        """`keys` has one for each integer variable."""
        return Neighbourhood(self._incumbent.integers[(-keys).argpartition(size - 1)[:size]])


class Random(Destroy):
    def choose(self, size: int, deadline: float) -> Neighbourhood:
        return Neighbourhood(self._rng.choice(self._incumbent.integers, size, replace=False))


class BreadthFirst(Destroy):
    """From a random variable, through shared rows."""

    def choose(self, size: int, deadline: float) -> Neighbourhood:
        incumbent = self._incumbent
        integers, matrix = incumbent.integers, incumbent.problem.matrix
        depth = np.full(len(incumbent.x), np.inf)
        open_rows = np.ones(matrix.shape[0], bool)
        front, level = self._rng.choice(integers, 1), 0
        depth[front] = level
        while len(front) and np.isfinite(depth[integers]).sum() < size:
            rows = np.unique(incumbent.columns[:, front].indices)
            reached = np.bincount(matrix[rows[open_rows[rows]]].indices, None, len(depth))
            open_rows[rows], level = False, level + 1
            front = np.flatnonzero((reached > 0) & np.isinf(depth))
            depth[front] = level
        return self._best(
            self._rng.random(len(integers)) - depth[integers].clip(max=level + 1), size
        )


class LocalBranching(Destroy):
    """SCIP itself finds the best variables to change."""

    first_share = 0.01
    takes_whole_problem = True

    def choose(self, size: int, deadline: float) -> Neighbourhood:
        return Neighbourhood(self._incumbent.integers, radius=size)


class LocalBranchingRelaxed(Destroy):
    """The variables that move most in local branching's LP. Chance fills up, and breaks ties."""

    takes_whole_problem = True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._value, self._moves = np.inf, np.zeros(len(bench.incumbent.x))

    def choose(self, size: int, deadline: float) -> Neighbourhood:
        incumbent = self._incumbent
        noise = self._rng.random(len(incumbent.integers))
        if self._value == incumbent.value:
            return self._best(noise ** (1 / (self._moves[incumbent.integers] + 0.05)), size)
        sub = reduce(incumbent, incumbent.integers)
        centre = incumbent.x[sub.columns]
        relaxed = replace(within(sub, centre, size), integer=np.zeros_like(sub.integer))
        repaired = self._bench.repairer.solve(relaxed, None, deadline)
        if repaired.status == "optimal":
            self._value, self._moves = incumbent.value, np.zeros_like(self._moves)
            self._moves[sub.columns] = abs(repaired.points[0] - centre)
        return self._best(self._moves[incumbent.integers] + 1e-6 * noise, size)


class Scored(Destroy):
    """A policy's highest scores until they fail to gain; from then on, draws weighted by them."""

    def __init__(self, bench: Workbench, scores: Scores, rest: int = _SEARCH_PER_INFERENCE) -> None:
        """After scoring, it keeps those scores for `rest` times as long as that took."""
        super().__init__(bench)
        self._scores, self._rest = scores, rest
        self._scored: Floats | None = None
        self._due = 0.0
        self._greedy_below = np.inf

    def choose(self, size: int, deadline: float) -> Neighbourhood:
        incumbent, began = self._incumbent, time.monotonic()
        if self._scored is not incumbent.x and began >= self._due:
            self._keys = self._weighed(self._scores(incumbent.window)[incumbent.integers])
            self._scored = incumbent.x
            self._due = began + (1 + self._rest) * (time.monotonic() - began)
            if incumbent.value < self._greedy_below:
                self._greedy_below = incumbent.value
                return self._best(self._keys, size)
        self._greedy_below = -np.inf
        # The highest after Gumbel noise are a draw without replacement.
        return self._best(self._keys + self._rng.gumbel(size=len(self._keys)), size)

    def _weighed(self, log_scores: Floats) -> Floats:
        """Logarithms of weights. Each loss has a scale of its own, so only the shape is kept.

        A solution is made of few variables (the chosen sets, the winning bids). Each of those that
        is freed makes the repair much harder, and needs many of the others to take its place.
        """
        incumbent = self._incumbent
        keys: Floats = _SPREAD * log_scores / (log_scores.std() or 1)
        lowest = (incumbent.x <= incumbent.problem.lower)[incumbent.integers]
        many = lowest if lowest.mean() > 0.5 else ~lowest
        for side, weight in ((many, _MANY_OVER_FEW), (~many, 1)):
            keys[side] += np.log(weight) - np.logaddexp.reduce(keys[side])
        return keys


UNTRAINED: dict[str, Callable[[Workbench], Destroy]] = {
    "random": Random,
    "graph": BreadthFirst,
    "lb": LocalBranching,
    "lb-relax": LocalBranchingRelaxed,
}
