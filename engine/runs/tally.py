"""What a run keeps in mind of its candidates. The order of their arrival changes nothing."""

from collections import Counter

from engine.candidate import DROPPED, Candidate

FINALISTS = 6
_FITTEST_KEPT = 48
_TUNED_KEPT = 4


class Tally:
    def __init__(self) -> None:
        self.count = 0
        self.generation = 0
        self.failures: Counter[str] = Counter()
        self.first_failure: Candidate | None = None
        self.dropped: Counter[str] = Counter()
        self.fittest: list[Candidate] = []
        """Best first, no two with the same gap on every training instance."""
        self.front: list[Candidate] = []
        """Those that no other equals or beats on every family."""
        self._tuned: list[Candidate] = []
        self.best_of_first: Candidate | None = None
        self._best_by_generation: dict[int, float] = {}

    @property
    def finalists(self) -> list[Candidate]:
        """The fittest owe some of it to luck, so the latest tuned ones are always among them."""
        return list({c.id: c for c in (*self.fittest[:FINALISTS], *self._tuned)}.values())

    def add(self, candidate: Candidate) -> None:
        self.count += 1
        self.generation = max(self.generation, candidate.generation)
        if candidate.evaluation.status in DROPPED:
            self.dropped[candidate.evaluation.status] += 1
            return
        if not candidate.evaluation.valid:
            self.failures[candidate.evaluation.status] += 1
            self.first_failure = min(self.first_failure or candidate, candidate, key=lambda c: c.id)
            return
        worst_first = sorted([*self.fittest, candidate], key=_rank, reverse=True)
        distinct = {finalist.evaluation.gaps: finalist for finalist in worst_first}
        self.fittest = sorted(distinct.values(), key=_rank)[:_FITTEST_KEPT]
        if candidate.evaluation.tuned:
            self._tuned = sorted([*self._tuned, candidate], key=lambda c: c.id)[-_TUNED_KEPT:]
        if not any(_displaces(member, candidate) for member in self.front):
            kept = [member for member in self.front if not _displaces(candidate, member)]
            self.front = sorted([*kept, candidate], key=_rank)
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


def _displaces(one: Candidate, other: Candidate) -> bool:
    ours, theirs = one.evaluation.families, other.evaluation.families
    if ours == theirs:
        return _rank(one) < _rank(other)
    return all(gap <= theirs[family] for family, gap in ours.items())


def _rank(candidate: Candidate) -> tuple[float, int, int]:
    """Of equals, the shorter program is the easier to read."""
    return candidate.fitness, len(candidate.code), candidate.id
