"""Local search with row weights, in a core of 0/1 variables.

Where columns are long, a repair is slow however little is freed, and single flips get further.
"""

import time
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from solver_adapters.lns.incumbent import Incumbent, Indices
from solver_adapters.lns.reduction import SubProblem, reduce
from solver_adapters.problem import Floats

_CORE_OVER_PAYING = 6
_MOST_CELLS = 4_000_000
"""Of the core's matrix, which is dense."""
_TABU = 3
_SLACK_ERROR = 1e-5


def core_of(incumbent: Incumbent) -> Indices:
    """The variables whose flip would lower the cost, and the cheapest others for their length.

    Empty if that is too large, or there are continuous variables.
    """
    problem, integers = incumbent.problem, incumbent.integers
    binary: Indices = integers[(problem.upper - problem.lower)[integers] == 1]
    change = np.where(incumbent.x > problem.lower, -incumbent.costs, incumbent.costs)[binary]
    size = min(_CORE_OVER_PAYING * int((change < 0).sum()), len(binary))
    if len(incumbent.continuous) or size * len(problem.lhs) > _MOST_CELLS:
        return binary[:0]
    worth = change / np.diff(incumbent.columns.indptr)[binary].clip(min=1)
    return np.asarray(binary[worth.argsort()[:size]])


def walk(incumbent: Incumbent, core: Indices, rng: Generator, until: float) -> None:
    if len((sub := reduce(incumbent, core)).columns):
        for values in _Walk(sub, incumbent.x[sub.columns]).improvements(rng, until):
            incumbent.offer(incumbent.changed(sub.columns, values))


class _Walk:
    """Each finite side of a row has a slack, in units of its largest coefficient, and a weight."""

    def __init__(self, sub: SubProblem, start: Floats) -> None:
        below, above, dense = np.isfinite(sub.rhs), np.isfinite(sub.lhs), sub.matrix.toarray()
        sides = np.concatenate([dense[below], -dense[above]])
        slack = np.concatenate([sub.rhs[below], -sub.lhs[above]]) - sides @ start
        units = abs(sides).max(axis=1).clip(min=1e-9)
        self._sides = (sides / units[:, None]).astype(np.float32)
        self._slack = (slack / units).astype(np.float32)
        self._rows_of = [np.flatnonzero(column) for column in sides.T]
        self._x, self._costs = start.copy(), sub.costs
        self._ways = np.where(start > sub.lower, -1, 1).astype(np.float32)
        self._prices = abs(sub.costs) + 1e-3 * (abs(sub.costs).mean() or 1)
        self._weights = np.ones_like(self._slack)
        self._step, self._flipped_at = 0, np.full(len(start), -_TABU)
        self._harms = self._harm(np.arange(len(slack)), self._weights)
        """For each variable, how much its flip would add to the weighted violations."""

    def improvements(self, rng: Generator, until: float) -> Iterator[Floats]:
        """It keeps below the best cost, and mends rows. One that stays broken gains weight."""
        best, ones = self._costs @ self._x, np.ones_like(self._weights)
        while time.monotonic() < until:
            self._step += 1
            while self._costs @ self._x >= best - 1e-9 * abs(best):
                if not self._flip_one_of(self._costs * self._ways < 0):
                    return
            if len(broken := np.flatnonzero(self._slack < -_SLACK_ERROR)):
                self._harms += self._harm(broken, ones)
                self._weights[broken] += 1
                self._flip_one_of(self._sides[rng.choice(broken)] * self._ways < 0)
            else:
                best = self._costs @ self._x
                yield self._x.copy()

    def _flip_one_of(self, allowed: NDArray[np.bool_]) -> bool:
        """The least harmful for its cost; of equals, the one that has rested longest."""
        rested = allowed & (self._flipped_at + _TABU <= self._step)
        keys = self._harms / self._prices + 1e-9 * self._flipped_at
        j = np.where(rested if rested.any() else allowed, keys, np.inf).argmin()
        if not allowed[j]:
            return False
        rows, own = self._rows_of[j], self._harms[j]
        self._harms -= self._harm(rows, self._weights)
        self._slack[rows] -= self._ways[j] * self._sides[rows, j]
        self._x[j] += self._ways[j]
        self._ways[j], self._flipped_at[j] = -self._ways[j], self._step
        self._harms += self._harm(rows, self._weights)
        self._harms[j] = -own
        return True

    def _harm(self, rows: Indices, weights: NDArray[np.float32]) -> NDArray[np.float32]:
        rows = rows[self._slack[rows] < 1]
        slack = self._slack[rows, None]
        after, now = np.maximum(self._sides[rows] * self._ways - slack, 0), np.maximum(-slack, 0)
        return np.asarray(weights[rows] @ after - weights[rows] @ now)
