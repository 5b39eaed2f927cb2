"""The built-in population steps."""

from pydantic import Field

from engine.candidate import Candidate, by_fitness
from engine.graph.steps import PopulationStep, StepContext
from engine.ranking import complementary, pareto_keys


class _Survival(PopulationStep):
    size: int = Field(default=10, ge=1, le=10_000)
    distinct: bool = False
    """Of candidates with the same gap on every instance, keep only the shortest."""

    def _entrants(self, context: StepContext) -> list[Candidate]:
        """Parents and offspring, the fittest first."""
        candidates = [*context.population, *context.offspring]
        if self.distinct:
            longest_first = sorted(candidates, key=lambda c: (len(c.code), c.id), reverse=True)
            candidates = list({c.evaluation.gaps: c for c in longest_first}.values())
        return sorted(candidates, key=by_fitness)


class Elitist(_Survival):
    """The fittest survive."""

    async def select(self, context: StepContext) -> list[Candidate]:
        return self._entrants(context)[: self.size]


class NSGA2(_Survival):
    """With each family's gap as an objective: front by front, the least crowded first."""

    async def select(self, context: StepContext) -> list[Candidate]:
        entrants = self._entrants(context)
        keys = pareto_keys(entrants)
        return sorted(entrants, key=lambda candidate: keys[candidate.id])[: self.size]


class Complementary(_Survival):
    """Those survive that do best together, when the best solution of any of them counts."""

    async def select(self, context: StepContext) -> list[Candidate]:
        entrants = self._entrants(context)
        chosen = complementary([candidate.evaluation.gaps for candidate in entrants], self.size)
        return [entrants[index] for index in chosen]
