"""What a run keeps in mind of its candidates. The order of their arrival changes nothing."""

from collections import Counter

from engine.candidate import Candidate

FINALISTS = 6


class Tally:
    def __init__(self) -> None:
        self.count = 0
        self.generation = 0
        self.failures: Counter[str] = Counter()
        self.first_failure: Candidate | None = None
        self.finalists: list[Candidate] = []
        """The fittest, best first, no two with the same gap on every training instance."""
        self.best_of_first: Candidate | None = None
        self._best_by_generation: dict[int, float] = {}

    def add(self, candidate: Candidate) -> None:
        self.count += 1
        self.generation = max(self.generation, candidate.generation)
        if not candidate.evaluation.valid:
            self.failures[candidate.evaluation.status] += 1
            self.first_failure = min(self.first_failure or candidate, candidate, key=lambda c: c.id)
            return
        worst_first = sorted([*self.finalists, candidate], key=_rank, reverse=True)
        distinct = {finalist.evaluation.gaps: finalist for finalist in worst_first}
        self.finalists = sorted(distinct.values(), key=_rank)[:FINALISTS]
        if candidate.generation == 1:
            self.best_of_first = min(self.best_of_first or candidate, candidate, key=_rank)
        best = self._best_by_generation.get(candidate.generation, candidate.fitness)
        self._best_by_generation[candidate.generation] = min(best, candidate.fitness)

    def improvements(self) -> dict[int, float]:
        """The best fitness so far, at each generation that lowered it."""
        steps: dict[int, float] = {}
        for generation, fitness in sorted(self._best_by_generation.items()):
            if not steps or fitness < next(reversed(steps.values())):
                steps[generation] = fitness
        return steps


def _rank(candidate: Candidate) -> tuple[float, int, int]:
    """Of equals, the shorter program is the easier to read."""
    return candidate.fitness, len(candidate.code), candidate.id
