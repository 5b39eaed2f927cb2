"""What is asked of a worker, and what comes back once the host has checked it."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engine.scoring.instances import Instance

LP_COMMENT = "# LP settings: "
LP_COMMENT_PATTERN = re.compile(rf"^{LP_COMMENT}([\w-]+)\s*$", re.MULTILINE)
"""The line by which a scorer file names the settings that it was scored under."""
_ITERATIONS_PER_STEP = 20
SOLVED = "solved"
UNSOLVED = frozenset({"no_solution", "rejected", "solver_timeout", "solver_error"})
"""The scorer behaved, but there is no solution. Any other status is the scorer's fault."""


@dataclass(frozen=True)
class Scorer:
    """Python source, or names of a task's own baselines. Several members count as their best."""

    source: str | None = None
    built_in: tuple[str, ...] = ()
    survey: tuple[str, ...] = ()
    """Features whose sizes the trial is to report."""
    seconds: float = 0.0
    """If not 0, the trial is timed. A search then lasts this long."""
    most_work: float = 0.0
    """For a solve. It follows from the instance, so it is no part of the key."""

    @property
    def key(self) -> str:
        timed = f"@{self.seconds}" if self.seconds else ""
        if self.source is None:
            return f"scip:{'+'.join(self.built_in)}{timed}"
        text = "\0".join([self.source, *self.survey])
        return hashlib.sha256(text.encode()).hexdigest()[:32] + timed


@dataclass(frozen=True)
class Target:
    """What a worker keeps warm."""

    instance: Instance
    lp: str


@dataclass(frozen=True)
class Root:
    """An instance at its root LP."""

    maximise: bool
    """Whether a trial with a higher value is the better."""
    bound: float | None
    fractional: bool
    """Whether there is anything for a scorer to choose."""


@dataclass(frozen=True)
class Outcome:
    """One trial."""

    status: str
    objective: float | None = None
    message: str = ""
    seconds: float = 0.0
    lp_iterations: int = 0
    path: str = ""
    """Equal for two trials that made the same choices."""
    steps: int = 0
    steps_up: int = 0
    ranges: dict[str, list[float]] = field(default_factory=dict)
    """What a survey saw."""
    measure: float | None = None
    """What the trial is judged by, if that is not its objective."""
    trace: tuple[tuple[float, float], ...] = ()
    """Of a timed trial: seconds and objective."""
    solution: Any = field(default=None, compare=False)
    """The verified `Solution`, if it was asked for. It is not stored."""

    @property
    def facts(self) -> dict[str, Any]:
        hidden = {"solution", *(key for key in ("ranges", "trace") if not getattr(self, key))}
        hidden |= {"measure"} if self.measure is None else set()
        return {name: value for name, value in vars(self).items() if name not in hidden}

    @property
    def value(self) -> float | None:
        """None without a verified solution."""
        return self.objective if self.objective is None or self.measure is None else self.measure

    @property
    def work(self) -> int:
        """Roughly proportional to its time, and the same on every machine."""
        return self.lp_iterations + _ITERATIONS_PER_STEP * self.steps

    @property
    def misbehaved(self) -> bool:
        return self.status != SOLVED and self.status not in UNSOLVED


def best_of(outcomes: Sequence[Outcome], maximise: bool) -> Outcome:
    """A set's outcome, with the work of all its members. A member's fault is the set's."""

    def rank(outcome: Outcome) -> tuple[bool, bool, float]:
        value = (outcome.value or 0.0) * (-1 if maximise else 1)
        return not outcome.misbehaved, outcome.objective is None, value

    return replace(
        min(outcomes, key=rank),
        seconds=sum(outcome.seconds for outcome in outcomes),
        lp_iterations=sum(outcome.lp_iterations for outcome in outcomes),
    )
