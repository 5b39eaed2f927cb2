"""The choice of parents, from a fixed snapshot of the population."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from statistics import fmean

from engine.candidate import Candidate, by_fitness
from engine.ranking import pareto_keys

_EPSILON = 1e-8


class ParentPool(ABC):
    """Made once for each snapshot."""

    def __init__(self, population: Sequence[Candidate]) -> None:
        self._population = population

    def draw(self, count: int, rng: Random) -> list[Candidate]:
        """Without replacement; all of them, if there are no more than `count`."""
        members, drawn = list(self._population), list[Candidate]()
        while members and len(drawn) < count:
            drawn.append(self.pick(members, rng))
            members.remove(drawn[-1])
        return drawn

    @abstractmethod
    def pick(self, members: list[Candidate], rng: Random) -> Candidate: ...


class Proportional(ParentPool):
    """Equation 2 of LLM4Solver: a member's chance is inversely proportional to its fitness."""

    def __init__(self, population: Sequence[Candidate]) -> None:
        super().__init__(population)
        # A gap is negative where a candidate beats a reference that is not the optimum. Measure
        # from the best that is known on each instance; with true optima this floor is 0.
        by_instance = zip(*(member.evaluation.gaps for member in population), strict=True)
        floor = fmean([min(0.0, *gaps) for gaps in by_instance] or [0.0])
        if any(len(member.evaluation.families) > 1 for member in population):
            floor = min(0.0, *(member.fitness for member in population))  # A ratio, not a gap.
        self.weights = {m.id: 1 / (m.fitness - floor + _EPSILON) for m in population}

    def pick(self, members: list[Candidate], rng: Random) -> Candidate:
        return rng.choices(members, [self.weights[member.id] for member in members])[0]


class Tournament(ParentPool):
    """The better of two drawn at random, by Pareto front and then by crowding."""

    def __init__(self, population: Sequence[Candidate]) -> None:
        super().__init__(population)
        self._keys = pareto_keys(population)

    def pick(self, members: list[Candidate], rng: Random) -> Candidate:
        return min(rng.sample(members, min(2, len(members))), key=lambda m: self._keys[m.id])


class Ranked(ParentPool):
    """A member's chance is inversely proportional to its rank, whatever the scale of fitness."""

    def pick(self, members: list[Candidate], rng: Random) -> Candidate:
        weights = [1 / rank for rank in range(2, len(members) + 2)]
        return rng.choices(sorted(members, key=by_fitness), weights)[0]


class Uniform(ParentPool):
    def pick(self, members: list[Candidate], rng: Random) -> Candidate:
        return rng.choice(members)
