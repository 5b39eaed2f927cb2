"""The built-in population steps."""

from difflib import get_close_matches

from pydantic import Field

from engine.candidate import Candidate, by_fitness
from engine.errors import InputError, unknown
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


class MapElites(PopulationStep):
    """The fittest of each cell survives. Each dimension's range so far is cut into `bins`."""

    dimensions: list[str] = Field(default=["length"], min_length=1, max_length=8)
    """`length` of the code, `fitness`, or metrics of the task's."""
    bins: int = Field(default=4, ge=1, le=100)

    async def select(self, context: StepContext) -> list[Candidate]:
        entrants = sorted([*context.population, *context.offspring], key=by_fitness)
        columns = [self._bins(name, entrants) for name in self.dimensions] if entrants else []
        elites: dict[tuple[int | None, ...], Candidate] = {}
        for cell, candidate in zip(zip(*columns, strict=True), entrants, strict=True):
            elites.setdefault(cell, candidate)
        return list(elites.values())

    def _bins(self, name: str, entrants: list[Candidate]) -> list[int | None]:
        """Those that lack the metric share a bin."""
        tables = [
            {"length": len(c.code), "fitness": c.fitness, **c.evaluation.metrics} for c in entrants
        ]
        if not (values := [table[name] for table in tables if name in table]):
            # A custom task's later stages may yet report it.
            if get_close_matches(name, tables[0], cutoff=0.8):
                raise InputError(unknown("dimension", name, tables[0]))
            return [None] * len(tables)
        low, span = min(values), (max(values) - min(values)) or 1.0
        shares = ((table[name] - low) / span if name in table else None for table in tables)
        return [None if s is None else min(int(s * self.bins), self.bins - 1) for s in shares]


class Migrate(PopulationStep):
    """The fittest of another population join this one."""

    source: str
    count: int = Field(default=1, ge=1, le=10_000)

    @property
    def reads(self) -> list[str]:
        return [self.source]

    async def select(self, context: StepContext) -> list[Candidate]:
        migrants = sorted(context.populations[self.source], key=by_fitness)[: self.count]
        return [*{c.id: c for c in (*context.population, *context.offspring, *migrants)}.values()]
