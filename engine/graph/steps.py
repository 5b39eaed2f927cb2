"""Steps: the nodes of a graph that are not roles."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random

from pydantic import Field

from agents.program import Program
from engine.candidate import Candidate, Evaluation, by_fitness
from engine.scoring.diving import DivingTask
from engine.settings import Section


class ChainStep(Section, ABC):
    """Judges one offspring's draft. Its fields are its options in the graph file."""

    @abstractmethod
    async def judge(self, draft: Program, task: DivingTask) -> tuple[Program, Evaluation]:
        """The program that was scored, and how it did."""


@dataclass(frozen=True)
class StepContext:
    population: list[Candidate]
    offspring: list[Candidate]
    """The valid candidates made since the last population step."""
    rng: Random


class PopulationStep(Section, ABC):
    """Decides the next population. Its fields are its options in the graph file."""

    @abstractmethod
    async def select(self, context: StepContext) -> list[Candidate]: ...


class Evaluate(ChainStep):
    """The gate, then one sandboxed dive on every training instance."""

    async def judge(self, draft: Program, task: DivingTask) -> tuple[Program, Evaluation]:
        return await task.evaluate(draft)


class Elitist(PopulationStep):
    """The fittest of parents and offspring survive."""

    size: int = Field(default=10, ge=1, le=10_000)
    distinct: bool = False
    """Of candidates with the same gap on every instance, keep only the shortest."""

    async def select(self, context: StepContext) -> list[Candidate]:
        candidates = [*context.population, *context.offspring]
        if self.distinct:
            longest_first = sorted(candidates, key=lambda c: (len(c.code), c.id), reverse=True)
            candidates = list({c.evaluation.gaps: c for c in longest_first}.values())
        return sorted(candidates, key=by_fitness)[: self.size]
