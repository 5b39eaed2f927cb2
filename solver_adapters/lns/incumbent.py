"""The solution that the search is at, the few before it, and the best so far."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import NDArray

from solver_adapters.problem import Floats, Infeasible, Problem, Solution

WINDOW = 3
_NOISE = 1e-9

Indices = NDArray[np.intp]


class Incumbent:
    """Only a verified solution gets in. `costs` and `value` are for minimising."""

    def __init__(
        self, problem: Problem, first: Solution, on_better: Callable[[Solution], None]
    ) -> None:
        self.problem = problem
        self.columns = problem.matrix.tocsc()
        self.columns.sum_duplicates()
        self.columns.eliminate_zeros()
        self.costs = -problem.costs if problem.maximise else problem.costs
        movable = problem.lower < problem.upper
        self.integers = np.flatnonzero(movable & problem.integer)
        self.continuous = np.flatnonzero(movable & ~problem.integer)
        self.value = self._best_value = inf
        self.best = first
        self.window = [first.values] * WINDOW
        """The present point, then those that the last changes of value replaced."""
        self._on_better = on_better
        self.offer(first.values)

    @property
    def x(self) -> Floats:
        return self.window[0]

    def gain(self, point: Floats) -> float:
        """How much better `point` is. Rounding errors count as nothing."""
        gain = self.value - float(self.costs @ point)
        return gain if abs(gain) >= self._rounding else 0.0

    @property
    def _rounding(self) -> float:
        return _NOISE * max(1, abs(self.value))

    def changed(self, columns: Indices, values: Floats) -> Floats:
        point = self.x.copy()
        point[columns] = values
        return point

    def offer(self, point: Floats, even_if_worse: bool = False) -> bool:
        """Move there if it is feasible and no worse. True if it is better."""
        try:
            solution = self.problem.verify(point)
        except Infeasible:
            return False
        gain = self.gain(solution.values)
        if gain < 0 and not even_if_worse:
            return False
        self.window = [solution.values, *(self.window[:-1] if gain else self.window[1:])]
        self.activity: Floats = self.problem.matrix @ self.x
        if gain:
            self.value = float(self.costs @ self.x)
        if self._best_value - self.value >= self._rounding:
            self.best, self._best_value = solution, self.value
            self._on_better(solution)
        return gain > 0
