"""The protocols of steps: the nodes of a graph that are not roles."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from agents.program import Program
from engine.candidate import Candidate, Evaluation
from engine.scoring.diving import DivingTask
from engine.settings import Section


@dataclass(frozen=True)
class ChainContext:
    task: DivingTask
    population: list[Candidate]
    """As it was when this generation began."""
    rng: Random
    announce: Callable[[str], None]


class ChainStep(Section, ABC):
    """Judges one offspring's draft. Its fields are its options in the graph file."""

    @abstractmethod
    async def judge(self, draft: Program, context: ChainContext) -> tuple[Program, Evaluation]:
        """The program that was scored, and how it did. May raise `Misconduct`."""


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
