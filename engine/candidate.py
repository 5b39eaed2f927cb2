"""A finished offspring."""

from dataclasses import dataclass, field
from math import inf, isfinite

from agents.program import Program

VALID = "valid"
OUTRACED, TWIN, SCREENED = DROPPED = ("outraced", "twin", "screened")
"""Nothing is wrong with these, but they were not worth a whole evaluation."""


@dataclass(frozen=True)
class Evaluation:
    """A failure is a status, never a score."""

    status: str
    message: str = ""
    """What went wrong or, if it is valid, how it behaves."""
    gaps: tuple[float, ...] = ()
    """One for each training instance, if valid."""
    score: float | None = None
    families: dict[str, float] = field(default_factory=dict)
    """The mean gap on each."""
    tuned: bool = False
    """Its constants were fitted on more instances than `gaps` shows."""
    metrics: dict[str, float] = field(default_factory=dict)
    """How it behaves, in numbers that the task names."""

    @property
    def valid(self) -> bool:
        return self.status == VALID

    @property
    def is_sound(self) -> bool:
        """Whether it can be ranked and stored."""
        numbers = self.score or 0.0, *self.gaps, *self.families.values(), *self.metrics.values()
        scored = self.score is not None and bool(self.gaps)
        return all(map(isfinite, numbers)) and (scored or not self.valid)

    @property
    def fitness(self) -> float:
        """Lower is better. One that is not valid ranks last."""
        return inf if self.score is None else self.score

    def of(self, program: Program) -> Program:
        """The program as roles are shown it."""
        return Program(program.code, program.description, self.fitness, self.message, self.gaps)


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
    cost: float = 0.0
    """Of its calls: in dollars if every model has a price, else in tokens."""
    notes: tuple[str, ...] = ()

    @property
    def fitness(self) -> float:
        return self.evaluation.fitness

    @property
    def program(self) -> Program:
        return self.evaluation.of(Program(self.code, self.description))


def by_fitness(candidate: Candidate) -> tuple[float, int]:
    """A sort key for valid candidates: the older wins a tie."""
    return candidate.fitness, candidate.id
