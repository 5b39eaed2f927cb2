"""A finished offspring."""

from dataclasses import dataclass
from statistics import fmean

from agents.program import Program

VALID = "valid"


@dataclass(frozen=True)
class Evaluation:
    """A failure is a status, never a score."""

    status: str
    message: str = ""
    gaps: tuple[float, ...] = ()
    """One for each training instance, if valid."""

    @property
    def valid(self) -> bool:
        return self.status == VALID

    @property
    def fitness(self) -> float:
        """The mean gap; lower is better. Only a valid evaluation has one."""
        return fmean(self.gaps)


@dataclass(frozen=True)
class Candidate:
    id: int
    generation: int
    code: str
    description: str
    evaluation: Evaluation
    parents: tuple[int, ...]
    trail: tuple[str, ...]
    """The nodes of its chain that it passed."""

    @property
    def fitness(self) -> float:
        return self.evaluation.fitness

    @property
    def program(self) -> Program:
        return Program(self.code, self.description, self.fitness)


def by_fitness(candidate: Candidate) -> tuple[float, int]:
    """A sort key for valid candidates: the older wins a tie."""
    return candidate.fitness, candidate.id
