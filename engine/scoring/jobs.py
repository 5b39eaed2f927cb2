"""What is asked of a worker, and what comes back once the host has checked it."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from engine.scoring.instances import Instance

FUNCTION = "myheurdiving"
LP_COMMENT = "# LP settings: "
LP_COMMENT_PATTERN = re.compile(rf"^{LP_COMMENT}([\w-]+)\s*$", re.MULTILINE)
"""The line by which a scorer file names the settings that it was scored under."""
SOLVED = "solved"
UNSOLVED = frozenset({"no_solution", "rejected", "solver_timeout", "solver_error"})
"""The scorer behaved, but there is no solution. Any other status is the scorer's fault."""


@dataclass(frozen=True)
class Scorer:
    """Python source, or the name of a diver of SCIP's."""

    source: str | None = None
    scip_diver: str | None = None

    @property
    def key(self) -> str:
        if self.source is None:
            return f"scip:{self.scip_diver}"
        return hashlib.sha256(self.source.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Target:
    """What a worker keeps warm."""

    instance: Instance
    lp: str


@dataclass(frozen=True)
class Root:
    """An instance at its root LP."""

    maximise: bool
    bound: float | None
    ranges: dict[str, list[float]]
    """Least, greatest and mean absolute value of each feature; empty if nothing is fractional."""


@dataclass(frozen=True)
class Outcome:
    """One dive."""

    status: str
    objective: float | None = None
    message: str = ""
    seconds: float = 0.0
    lp_iterations: int = 0
    path: str = ""
    """Equal for two dives that made the same choices."""
    solution: Any = field(default=None, compare=False)
    """The verified `Solution`, if it was asked for. It is not stored."""

    @property
    def facts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "solution"}

    @property
    def misbehaved(self) -> bool:
        return self.status != SOLVED and self.status not in UNSOLVED
