"""Fitness-proportional choice of parents: equation 2 of LLM4Solver."""

from collections.abc import Sequence
from random import Random
from statistics import fmean

from engine.candidate import Candidate

_EPSILON = 1e-8


class ParentPool:
    """A fixed snapshot of the population."""

    def __init__(self, population: Sequence[Candidate]) -> None:
        self._population = population
        # A gap is negative where a candidate beats a reference that is not the optimum. Measure
        # from the best that is known on each instance; with true optima this floor is 0.
        by_instance = zip(*(member.evaluation.gaps for member in population), strict=True)
        floor = fmean([min(0.0, *gaps) for gaps in by_instance] or [0.0])
        self.weights = [1 / (member.fitness - floor + _EPSILON) for member in population]

    def draw(self, count: int, rng: Random) -> list[Candidate]:
        """Without replacement; all of them, if there are no more than `count`."""
        members, weights, drawn = list(self._population), list(self.weights), list[Candidate]()
        while members and len(drawn) < count:
            (index,) = rng.choices(range(len(members)), weights)
            drawn.append(members.pop(index))
            del weights[index]
        return drawn
