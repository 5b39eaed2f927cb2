"""The protocols of steps: the nodes of a graph that are not roles."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from agents.program import Program
from engine.candidate import Candidate, Evaluation
from engine.settings import Section
from engine.tasks.base import Task


@dataclass(frozen=True)
class ChainContext:
    task: Task
    population: list[Candidate]
    """As it was when this generation began."""
    rng: Random
    announce: Callable[[str], None]
    history: list[Candidate]
    """The last 100 offspring before this generation, valid or not, the oldest first."""


class ChainStep(Section, ABC):
    """Judges one offspring's draft. Its fields are its options in the graph file."""

    @property
    def needs_instances(self) -> bool:
        """True if it cannot serve a custom task."""
        return False

    @abstractmethod
    async def judge(self, draft: Program, context: ChainContext) -> tuple[Program, Evaluation]:
        """The program that was scored, and how it did. May raise `Misconduct`."""


class Router(Section, ABC):
    """Decides where in its chain an offspring goes next. Its fields are its options."""

    @abstractmethod
    async def choose(self, targets: list[str], context: ChainContext) -> str:
        """One of the nodes that its edge lists under `to`."""


@dataclass(frozen=True)
class StepContext:
    population: list[Candidate]
    offspring: list[Candidate]
    """The valid candidates made since the last population step."""
    rng: Random
    populations: dict[str, list[Candidate]] = field(default_factory=dict)
    """All of them, by name."""


class PopulationStep(Section, ABC):
    """Decides the next population. Its fields are its options in the graph file."""

    @property
    def reads(self) -> list[str]:
        """The other populations that it needs, so that a misspelt one is refused."""
        return []

    @abstractmethod
    async def select(self, context: StepContext) -> list[Candidate]: ...
