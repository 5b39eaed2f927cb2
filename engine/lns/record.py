"""What a search has achieved so far. It is whole at any moment, so Ctrl-C loses nothing."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from solver_adapters.problem import Solution


@dataclass
class Record:
    began: float
    on_better: Callable[[Solution], None] = lambda _: None
    status: str = "no_solution"
    best: Solution | None = None
    optimal: bool = False
    iterations: int = 0
    trace: list[tuple[float, float]] = field(default_factory=list)

    def add(self, solution: Solution) -> None:
        if self.best and np.array_equal(self.best.values, solution.values):
            return
        self.best, self.status = solution, "solved"
        self.trace.append((time.monotonic() - self.began, solution.objective))
        self.on_better(solution)
