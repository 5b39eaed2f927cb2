"""How hard the expert works. The command line reads this without loading SCIP."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    seconds: float = 20
    """For an instance."""
    expert_seconds: float = 0.4
    """For one step of local branching."""
    radius: int | None = None
    """Default: a twentieth of the integer variables."""
    whole: bool = False
    """Local branching on the whole problem, not inside wide random neighbourhoods."""
